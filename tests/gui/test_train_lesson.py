import csv
import statistics

import pytest
from training_driver import TrainingDriver, click, get_cells
from window_driver import wait_until

from dragoman.core.training.run_store import list_runs
from dragoman.gui.train.experiments import TRAINING_EXPERIMENTS


@pytest.fixture
def driver(window):
    window.lesson_action.trigger()
    return TrainingDriver(window)


def click_experiment(driver, key):
    click(driver.sidebar.lesson_button)
    click(driver.page.experiment_buttons[key])


def test_each_button_sets_up_its_experiment(driver, qtbot, tmp_path):
    assert list(driver.page.experiment_buttons) == [
        "fault",
        "inspect",
        "significance",
        "width",
        "attention",
    ]
    for key, expected in TRAINING_EXPERIMENTS.items():
        click_experiment(driver, key)
        driver.wait_until_corpora_read()
        actual = driver.page.form.get_options()
        assert (actual.decoders, actual.budget) == (expected.decoders, expected.budget)
        assert actual.overrides == expected.overrides
        assert driver.page.start_button.isEnabled()

    click_experiment(driver, "inspect")
    assert "train it first" in driver.workspace.banner.text()
    driver.use_small_corpus(tmp_path)
    run = driver.train(30)
    click_experiment(driver, "significance")
    wait_until(lambda: driver.page.has_results)
    assert [row[0] for row in get_cells(driver.page.results.table)] == ["Original", "V1", "V2"]
    with qtbot.waitSignal(driver.context.comparison_requested) as request:
        click_experiment(driver, "inspect")
    model_path, source, _ = request.args
    assert model_path == run.metadata.model_path
    assert source in [sample.source for sample in run.read_sample_history()[-1].samples]


def test_seed_experiment_shows_mean_and_spread(driver, tmp_path):
    panel = driver.page.seed_experiment
    click(panel.start_button)
    click(panel.cancel_button)
    panel.seed_count.setValue(2)
    panel.epoch_count.setValue(2)
    click(panel.start_button)
    wait_until(lambda: not panel.worker.is_busy)
    assert "over 2 seeds" in panel.caption.text()
    panel.export_button.format_actions["csv"].trigger()
    driver.answer_file_dialog(tmp_path / "seeds.csv")
    with (tmp_path / "seeds.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 2 * 3 * 2
    values = [float(row["Book’s BLEU"]) for row in rows[-2:]]
    expected = f"v2: {statistics.mean(values):.2f} ± {statistics.stdev(values):.2f}"
    assert panel.plot.accessibleDescription().endswith(expected)
    assert list_runs() == []
