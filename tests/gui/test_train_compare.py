import json

import pytest
from sacrebleu import corpus_chrf
from training_driver import TrainingDriver, click, get_cells, select_item, write_pairs, write_text
from window_driver import wait_until

from dragoman.core.corpus.loader import STARTER_READ_OPTIONS, read_corpus
from dragoman.core.inference.translator import Translator
from dragoman.core.models.registry import rename_model
from dragoman.core.models.serialization import load_model
from dragoman.core.training.options import Budget


@pytest.fixture
def driver(window, textbook_path):
    driver = TrainingDriver(window)
    driver.context.evaluation_requested.emit(driver.install_model(textbook_path))
    return driver


def compare_on_file(driver, path):
    click(driver.page.file_button)
    driver.answer_file_dialog(path)
    wait_until(driver.page.file_dialog.accept_button.isEnabled)
    click(driver.page.file_dialog.accept_button)
    wait_until(lambda: not driver.page.worker.is_busy)


def test_decoders_are_compared_on_any_file(driver, qtbot, tmp_path):
    pairs = dict(read_corpus(STARTER_READ_OPTIONS).pairs[200:260])
    compare_on_file(driver, write_pairs(tmp_path / "t.tsv", pairs.items()))
    page, results = driver.page, driver.page.results
    [entry] = page.models.get_entries()
    translator = Translator(load_model(entry.path))
    outputs = [result.text for result in translator.translate(list(pairs), "v2")]
    references = list(map(translator.codec.normalize_reference, pairs.values()))
    chrf = corpus_chrf(outputs, [references]).score
    original, _, v2 = get_cells(results.table)
    assert v2[3].startswith(f"{chrf:.1f} ± ")
    assert (original[2], v2[2][:2]) == ("baseline", "0.")
    assert "trained on" in results.notes.text()
    click(results.details_button)
    assert "tok:13a" in results.details.text()

    select_item(page.baseline, "V2")
    wait_until(lambda: page.has_results)
    assert [row[2] == "baseline" for row in get_cells(results.table)] == [False, False, True]
    click(page.export_button)
    driver.answer_file_dialog(tmp_path / "scores.json")
    exported = json.loads((tmp_path / "scores.json").read_text("utf-8"))
    assert exported["baseline"] == "v2"
    assert exported["decoders"]["v2"]["chrf"]["score"] == pytest.approx(chrf)

    renamed_path = rename_model(entry, "Other")
    driver.context.model_renamed.emit(entry.path, renamed_path)
    driver.context.refresh_models()
    select_item(results.candidate, "Original")
    source, reference, v2_cell, original_cell = get_cells(results.differences)[0]
    assert v2_cell.startswith(outputs[list(pairs).index(source)])
    assert v2_cell != original_cell
    with qtbot.waitSignal(driver.context.comparison_requested) as request:
        results.differences.cellActivated.emit(0, 2)
    assert request.args == [renamed_path, source, reference]


def test_models_are_compared_with_a_verdict(driver, train, tmp_path):
    [*_, finished] = train(recipe="textbook", budget=Budget(1, "steps"), decoders=("v2",))
    driver.install_model(finished.path.rename(tmp_path / "untrained.dragoman"))
    page, pairs = driver.page, read_corpus(STARTER_READ_OPTIONS).pairs
    select_item(page.models.combo_boxes[1], "untrained")
    compare_on_file(driver, write_pairs(tmp_path / "many.tsv", pairs[:80]))
    assert [row[0] for row in get_cells(page.results.table)] == ["model", "untrained"]
    assert page.results.verdict.headline.text() == "Worse"
    select_item(page.baseline, "untrained")
    wait_until(lambda: page.has_results)
    assert page.results.verdict.headline.text() == "Better"
    compare_on_file(driver, write_pairs(tmp_path / "few.tsv", pairs[:5]))
    assert page.results.verdict.headline.text() == "Too few pairs to tell"
    select_item(page.models.combo_boxes[1], "Remove")
    assert not page.has_results


def test_scoring_refuses_other_languages_and_can_be_cancelled(driver, tmp_path):
    compare_on_file(driver, write_text(tmp_path / "de.csv", "English,German\nDog,Hund\n"))
    assert "not English → German" in driver.page.banner.text()
    assert not driver.page.has_results
    click(driver.page.compare_button)
    click(driver.page.cancel_button)
    assert driver.page.compare_button.isEnabled()
