import shutil

import pytest
from training_driver import (
    LARGE_STEP_COUNT,
    TrainingDriver,
    click,
    get_cells,
    get_titles,
    select_item,
    write_text,
)
from window_driver import wait_until

from dragoman.core.evaluation.metrics import compute_d2l_bleu
from dragoman.core.inference.translator import Translator
from dragoman.core.models.registry import list_models, rename_model
from dragoman.core.models.serialization import load_model
from dragoman.core.training.run_store import get_runs_directory, list_resumable_runs, list_runs
from dragoman.gui.train.goals import FROM_SCRATCH, STUDY
from dragoman.gui.train.training_controller import ControllerState


@pytest.fixture
def driver(window):
    driver = TrainingDriver(window)
    driver.open_goal(STUDY)
    return driver


def pause_run(driver):
    wait_until(lambda: driver.controller.latest_step)
    click(driver.page.progress_bar.pause_button)
    wait_until(lambda: driver.controller.state is ControllerState.PAUSED)
    assert driver.page.progress_bar.status.text().startswith("Paused")


def get_series(card):
    return {series.label: series for series in card.chart.series}


def test_textbook_run_shows_the_fault_and_saves_its_model(driver, qtbot, tmp_path):
    snapshots, saved_paths = [], []
    driver.context.snapshot_taken.connect(snapshots.append)
    driver.context.run_saved.connect(saved_paths.append)
    driver.page.form.name.setText("Mön & co")
    click(driver.page.form.decoders.check_boxes["v1"])
    driver.page.form.hyperparameters.number_fields["learning_rate"].setText("0,02")
    path, overview = driver.train(300).metadata.model_path, driver.page.overview

    assert saved_paths == [path]
    assert driver.page.title.text() == driver.context.get_model_entry(path).name == "Mön & co"
    assert (snapshots[0].metadata.decoders, snapshots[-1]) == (("original", "v2"), None)
    score_labels = overview.scores.score_labels
    assert [name for name, label in score_labels.items() if label.isVisible()] == ["original", "v2"]
    assert overview.scores.caption.text() == "chrF on 601 training pairs"
    losses, scores = map(get_series, (overview.curves.loss_card, overview.curves.score_card))
    assert list(losses) == ["Original and V2"]
    loss_values = losses["Original and V2"].y_values
    assert loss_values[-1] < loss_values[0] - 1
    assert list(scores) == ["Original", "V2"]
    assert len(scores["V2"].x_values) > 1
    assert scores["Original"].y_values != scores["V2"].y_values

    table, translator = overview.samples.table, Translator(load_model(path), "float32")
    assert get_titles(table) == ["Source", "Reference", "Original", "V2"]
    rows = {row[0]: row for row in get_cells(table)}
    assert list(rows)[-4:] == ["go .", "i lost .", "he's calm .", "i'm home ."]
    contrasting_rows = [row for source, row in rows.items() if source.startswith("≠")]
    assert contrasting_rows
    assert all(row[2] != row[3] for row in contrasting_rows)
    [result] = translator.translate(["i lost ."], "v2")
    bleu = compute_d2l_bleu(result.text, "j'ai perdu .")
    assert rows["i lost ."][3] == f"{result.text}  [{bleu:.2f}]"

    overview.samples.source_field.setText("i won .")
    overview.samples.source_field.returnPressed.emit()
    [result] = translator.translate(["i won ."], "v2")
    wait_until(lambda: ["i won .", result.text] in [row[::3] for row in get_cells(table)])
    table.selectRow(table.rowCount() - 1)
    click(overview.samples.remove_button)
    old_path, path = path, rename_model(driver.context.get_model_entry(path), "Renamed")
    driver.context.model_renamed.emit(old_path, path)
    driver.context.refresh_models()
    wait_until(driver.page.translate_button.isVisible)
    with qtbot.waitSignal(driver.context.translation_requested) as request:
        click(driver.page.translate_button)
    assert request.args == [path]

    driver.window.tabs.setCurrentWidget(driver.window.train_tab)
    driver.open_goal(STUDY)
    driver.use_small_corpus(tmp_path)
    driver.train(1)
    sources = [source for source, _ in overview.samples.get_fixed_pairs()]
    assert sources == ["i won .", "go .", "i lost .", "he's calm ."]


def test_replay_shows_translation_and_attention_at_each_step(driver, tmp_path):
    driver.use_small_corpus(tmp_path)
    driver.train(1)
    driver.page.tabs.setCurrentWidget(replay := driver.page.replay)
    click(replay.attention_button)
    driver.wait_until_corpora_read()
    run = driver.train(8)
    driver.page.tabs.setCurrentWidget(replay)
    select_item(replay.sentence_combo_box, "i lost .")
    select_item(replay.decoder_combo_box, "Transformer")
    history = run.read_sample_history()
    assert replay.slider.value() == len(history) - 1 > 0
    for index in (0, len(history) - 1):
        replay.slider.setValue(index)
        expected = history[index].samples[1].translations["transformer"]
        assert replay.position.text().startswith(f"Step {history[index].step},")
        assert replay.table.get_cell(1, 1).startswith(expected.text[:30])
        assert replay.heat_map.weights == expected.attention != []
    replay.heat_map_export_button.format_actions["csv"].trigger()
    driver.answer_file_dialog(tmp_path / "attention.csv")
    assert '"lost"' in (tmp_path / "attention.csv").read_text("utf-8").splitlines()[0]
    click(replay.play_button)
    assert replay.slider.value() == 0
    wait_until(lambda: replay.slider.value() == 1)


def test_standard_run_plots_held_out_scores(driver, tmp_path):
    form = driver.open_goal(FROM_SCRATCH).form
    driver.use_small_corpus(tmp_path)
    select_item(form.hyperparameters.choice_fields["size"], "Tiny")
    run, overview = driver.train(3), driver.page.overview
    assert overview.scores.caption.text().endswith("held-out pairs")
    select_item(overview.curves.loss_card.metric_combo_box, "Held-out loss")
    [series] = overview.curves.loss_card.chart.series
    assert series.y_values == [result.loss for result in run.metadata.validation_results]
    assert overview.curves.score_card.chart.y_label == "chrF"


def test_pause_resume_stop_and_discard(driver, qtbot):
    driver.start_run(LARGE_STEP_COUNT)
    pause_run(driver)
    progress_bar, step = driver.page.progress_bar, driver.controller.latest_step.step
    qtbot.wait(600)
    assert driver.controller.latest_step.step == step
    assert not driver.sidebar.delete_button.isEnabled()
    assert not driver.open_goal(STUDY).start_button.isEnabled()
    driver.click_run("English-French textbook")
    click(progress_bar.pause_button)
    wait_until(lambda: driver.controller.latest_step.step > step)
    assert "left" in progress_bar.status.text()
    click(progress_bar.stop_button)
    run = driver.wait_until_run_ended()
    assert "Stopped at 0%" in driver.page.subtitle.text()
    assert driver.page.resume_button.isVisible()

    driver.workspace.run_actions.discard.trigger()
    driver.answer_confirmation("Discard")
    assert not driver.page.resume_button.isVisible()
    assert (len(list_runs()), list_resumable_runs()) == (1, [])
    assert run.metadata.model_path.exists()


@pytest.mark.parametrize("is_paused", [False, True])
def test_closing_the_window_saves_the_run(driver, is_paused):
    driver.start_run(LARGE_STEP_COUNT)
    wait_until(lambda: driver.controller.latest_step)
    if is_paused:
        pause_run(driver)
    driver.window.close()
    [run] = list_resumable_runs()
    assert run.metadata.model_path in [entry.path for entry in list_models()]


def test_killed_run_resumes_to_the_same_weights(driver, open_window, tmp_path):
    driver.use_small_corpus(tmp_path)
    click(driver.page.form.decoders.check_boxes["v1"])
    driver.start_run(100)
    pause_run(driver)
    shutil.copytree(get_runs_directory(), tmp_path / "killed")
    click(driver.page.progress_bar.pause_button)
    path = driver.wait_until_run_ended().metadata.model_path
    expected = load_model(path).weights["v2"]
    driver.window.close()
    path.unlink()
    shutil.rmtree(get_runs_directory())
    shutil.copytree(tmp_path / "killed", get_runs_directory())
    assert 0 < list_resumable_runs()[0].metadata.step < 100

    driver = TrainingDriver(open_window())
    click(driver.page.banner.action_button)
    assert driver.wait_until_run_ended().status == "finished"
    actual = load_model(path).weights["v2"]
    assert all(actual[name].equal(expected[name]) for name in expected)
    [series] = driver.page.overview.curves.loss_card.chart.series
    assert (series.x_values[0], series.x_values[-1]) == (1, 100)


def test_failure_is_reported_and_the_next_run_works(driver, home, tmp_path):
    driver.use_small_corpus(tmp_path)
    setup_page = driver.page
    write_text(home / "runs", "a file instead of a directory")
    driver.start_run(2)
    driver.wait_until_run_ended()
    assert driver.page is setup_page
    assert driver.workspace.banner.text().startswith("Cannot write")
    (home / "runs").unlink()
    assert driver.train(2).metadata.model_path.exists()


def test_stopping_before_the_first_step_saves_nothing(driver):
    setup_page = driver.page
    driver.start_run(LARGE_STEP_COUNT)
    click(driver.page.progress_bar.stop_button)
    driver.wait_until_run_ended()
    assert driver.page is setup_page
    assert list_runs() == [entry for entry in list_models() if not entry.is_bundled] == []
