import shutil
from pathlib import Path

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QInputDialog
from training_driver import TrainingDriver, click, get_cells, get_titles, write_text

from dragoman.core.training.options import Budget
from dragoman.core.training.run_store import list_runs
from dragoman.gui import theme
from dragoman.gui.train.goals import ADAPT, FROM_SCRATCH, STUDY

VERSION_1_HOME = Path(__file__).parents[1] / "fixtures" / "version-1-home"


def test_runs_are_repeated_overlaid_renamed_and_deleted(open_window, run_cli, tmp_path):
    model_path = tmp_path / "first.dragoman"
    arguments = "--recipe", "textbook", "--steps", 3, "--set", "width=16", "--out", model_path
    corpus_path = write_text(tmp_path / "pairs.tsv", "Go.\tVa !\nRun.\tCours !\n" * 2)
    assert run_cli("train", corpus_path, *arguments)[0] == 0
    driver = TrainingDriver(open_window())
    driver.click_run("first")
    assert ["Width", "16"] in get_cells(driver.page.settings_table)
    click(driver.page.repeat_button)
    driver.wait_until_corpora_read()
    form = driver.page.form
    assert (form.name.text(), form.budget.get_budget()) == ("first 2", Budget(3, "steps"))
    assert form.hyperparameters.get_overrides() == {"width": 16}
    form.hyperparameters.number_fields["dropout"].setText("0.3")
    driver.train(3)
    driver.sidebar.rename_button.click()
    dialog = driver.find_dialog(QInputDialog)
    dialog.setTextValue("=<b>second")
    dialog.accept()
    driver.wait_until_history_loaded()
    driver.window.close()

    driver = TrainingDriver(open_window())
    for name in ("=<b>second", "first"):
        driver.click_run(name, on_check_box=True)
    table, card = driver.page.table, driver.page.curves.loss_card
    assert get_titles(table) == ["", "first", "=<b>second"]
    assert [row for row in get_cells(table) if "score" not in row[0]] == [["Dropout", "0.1", "0.3"]]
    assert [(series.label, series.dash_index) for series in card.chart.series[::2]] == [
        ("first: V1", 0),
        ("=<b>second: V1", 1),
    ]
    legend = [entry.label for entry in card.chart.legend]
    assert legend == ["first", "=<b>second", "V1", "Original and V2"]
    theme.apply_color_scheme("Dark")
    driver.wait_until_history_loaded()
    assert card.chart.series[0].color == theme.get_decoder_color("v1")
    for file_format in ("png", "csv"):
        card.export_button.format_actions[file_format].trigger()
        driver.answer_file_dialog(tmp_path / f"loss.{file_format}")
    assert QImage(tmp_path / "loss.png").pixelColor(0, 0).lightness() < 60
    assert '"\'=<b>second: V1",3,' in (tmp_path / "loss.csv").read_text("utf-8")

    driver.click_run("=<b>second", on_check_box=True)
    assert driver.page.title.text() == "first"
    click(driver.sidebar.delete_button)
    driver.answer_confirmation("Cancel")
    assert len(list_runs()) == 2
    click(driver.sidebar.delete_button)
    driver.answer_confirmation("Delete")
    assert [run.name for run in list_runs()] == ["=<b>second"]
    assert driver.page is driver.workspace.start_page
    assert model_path.exists()


def test_version_1_settings_and_runs_still_apply(open_window, home):
    shutil.copytree(VERSION_1_HOME, home)
    settings = (home / "settings.ini").read_text("utf-8")
    (home / "settings.ini").write_text(
        settings.replace("/home/user/dragoman", home.as_posix()), "utf-8"
    )
    driver = TrainingDriver(open_window())
    assert [run.is_resumable for run in driver.workspace.history.runs] == [True] * 3
    driver.click_run("stopped standard")
    assert driver.page.resume_button.isVisible()
    assert len(driver.page.overview.curves.loss_card.chart.series) == 2

    page = driver.open_goal(FROM_SCRATCH)
    options = page.form.get_options()
    assert (options.size_preset, options.overrides) == (
        "small",
        {"vocabulary": 2000, "dropout": 0.2},
    )
    assert (options.decoders, options.seed) == (("attention", "transformer"), 7)
    assert options.budget == Budget(3, "minutes")
    assert page.form.hyperparameters.grid_widget.isVisible()
    assert [corpus.name for corpus in page.corpora.get_corpora()] == ["pairs.tsv"]

    options = driver.open_goal(ADAPT).form.get_options()
    assert (options.base_model_path.stem, options.overrides) == (
        "stopped standard",
        {"dropout": 0.2},
    )
    options = driver.open_goal(STUDY).form.get_options()
    assert (options.decoders, options.budget) == (("original", "v2"), Budget(120, "epochs"))
    assert options.overrides == {}
    driver.drop_files(home / "pairs.tsv")
    driver.train(1)
    assert ("I am tired.", "Je suis fatigué.") in driver.page.overview.samples.get_fixed_pairs()
