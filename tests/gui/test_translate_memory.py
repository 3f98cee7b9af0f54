import pytest
from PySide6.QtWidgets import QAbstractButton, QDialog
from window_driver import TranslationDriver, wait_until

from dragoman.core.common.errors import DragomanError
from dragoman.core.corpus.loader import read_corpus
from dragoman.core.inference.resources.corrections import save_correction
from dragoman.core.inference.resources.glossary import GlossaryEntry
from dragoman.core.inference.resources.glossary_store import GlossaryStore
from dragoman.core.inference.resources.loading import open_user_database
from dragoman.core.inference.resources.memory import TranslationMemory
from dragoman.core.inference.resources.saved_pairs import export_saved_corpus

LANGUAGES = "en", "fr"
SOURCE = "The children are playing in the garden."
CORRECTION = "Les gamins s'amusent au jardin."


def list_saved_pairs():
    return sorted(map(tuple, read_corpus(export_saved_corpus(LANGUAGES)).pairs))


def test_saved_correction_is_returned_with_model_output_one_click_away(driver, tab, open_window):
    model_output = driver.translate_text(SOURCE)
    assert not tab.output_pane.memory_badge.isVisible()
    tab.output.replace_text(CORRECTION)
    driver.press_keys("Ctrl+S")
    assert driver.wait_until_idle() == CORRECTION
    assert tab.output_pane.memory_badge.isVisible()
    assert list_saved_pairs() == [(SOURCE, CORRECTION)]
    driver.window.close()

    driver = TranslationDriver(open_window())
    pane = driver.tab.output_pane
    assert not driver.tab.post_edits.isVisible()
    assert driver.translate_text(SOURCE) == CORRECTION
    assert (pane.memory_badge.isVisible(), pane.memory_badge.text()) == (True, "From memory")
    pane.memory_button.click()
    assert (driver.wait_until_idle(), pane.memory_badge.isVisible()) == (model_output, False)
    assert driver.translate_text(f"{SOURCE} Thank you.").startswith(CORRECTION)
    assert pane.memory_badge.text() == "1 of 2 from memory"
    assert driver.get_highlighted_texts(driver.tab.output) == [CORRECTION]


def test_stale_output_is_not_saved_for_a_new_source(driver, tab):
    driver.translate_text("Thank you.")
    tab.source.replace_text(SOURCE)
    tab.save_action.trigger()
    assert "jardin" in driver.wait_until_idle()
    assert "Nothing was saved" in tab.banner.text()


def test_batches_use_the_memory(driver):
    save_correction(LANGUAGES, SOURCE, CORRECTION)
    lines = [*(f"I have {count} books." for count in range(2, 16)), SOURCE]
    assert driver.translate_text("\n".join(lines)).splitlines()[-1] == CORRECTION
    assert driver.tab.output_pane.memory_badge.text() == "1 of 15 from memory"


def test_inspection_decodes_a_sentence_that_the_memory_holds(driver, tab):
    model_output = driver.translate_text(SOURCE)
    save_correction(LANGUAGES, SOURCE, CORRECTION)
    tab.context.resources_changed.emit()
    driver.wait_until_idle()
    driver.press_keys("F5")
    assert driver.wait_until_idle() == CORRECTION
    assert tab.controller.state.focused_segment.trace.text == model_output


def test_close_match_is_applied_only_by_a_click(driver, tab):
    similar_source = SOURCE.replace("garden", "street")
    model_output = driver.translate_text(similar_source)
    save_correction(LANGUAGES, SOURCE, CORRECTION)
    tab.context.resources_changed.emit()
    assert driver.wait_until_idle() == model_output
    matches = tab.output_pane.close_matches
    [button] = [b for b in matches.findChildren(QAbstractButton) if b.isVisible()]
    button.click()
    assert driver.wait_until_idle() == CORRECTION
    assert not tab.output_pane.memory_badge.isVisible()
    driver.translate_text("Thank you.")
    assert not matches.isVisible()
    assert driver.translate_text(similar_source) == model_output


def test_word_has_alternatives_and_a_sentence_has_none(driver, tab):
    alternatives = tab.output_pane.alternatives
    output = driver.translate_text("good")
    text, chip = next((text, chip) for text, chip in alternatives.chips.items() if text != output)
    assert chip.isVisible()
    chip.click()
    assert driver.wait_until_idle() == text
    driver.translate_text(SOURCE)
    assert not alternatives.isVisible()
    assert not tab.post_edits.isVisible()


def test_failed_suggestion_does_not_stop_the_translation(driver, tab, monkeypatch):
    def raise_error(*arguments):
        raise DragomanError("The lookup failed.")

    monkeypatch.setattr(TranslationMemory, "find_close_matches", raise_error)
    output = driver.translate_text("\n".join(f"I have {count} books." for count in range(2, 20)))
    assert (len(output.splitlines()), tab.banner.text()) == (18, "The lookup failed.")


def test_glossary_change_retranslates_the_text(driver, tab):
    assert "potager" not in driver.translate_text(SOURCE)
    store = GlossaryStore(open_user_database(), LANGUAGES)
    store.save_entries([GlossaryEntry("garden", "potager")])
    tab.context.resources_changed.emit()
    assert driver.wait_until_idle().count("potager") == 1


@pytest.mark.parametrize(("keys", "title"), [("Ctrl+G", "glossary"), ("Ctrl+Shift+Y", "memory")])
def test_resource_dialogs_open(driver, keys, title):
    driver.press_keys(keys)
    [dialog] = [dialog for dialog in driver.window.findChildren(QDialog) if dialog.isVisible()]
    assert title in dialog.windowTitle().lower()


def test_unsaved_correction_is_never_discarded(driver, tab, open_window):
    driver.translate_text("I lost.")
    tab.output.replace_text("Perdu !")
    driver.press_keys("Ctrl+2")
    assert driver.wait_until_idle() != "Perdu !"
    assert "Perdu !" in tab.post_edits.summary.text()
    driver.translate_text("Go.")
    tab.output.replace_text("File !")
    tab.post_edits.restore_button.click()
    assert (driver.wait_until_idle(), tab.source.text()) == ("Perdu !", "I lost.")
    driver.window.close()

    post_edits = open_window().translate_tab.post_edits
    for _ in range(2):
        post_edits.save_button.click()
        wait_until(lambda: not post_edits.is_saving)
    assert list_saved_pairs() == [("Go.", "File !"), ("I lost.", "Perdu !")]
    assert not post_edits.isVisible()


def test_restored_correction_keeps_its_languages(driver, tab):
    driver.translate_text("I lost.")
    tab.output.replace_text("Perdu !")
    tab.routes.select_languages(("en", "de"))
    tab.post_edits.restore_button.click()
    driver.press_keys("Ctrl+S")
    driver.wait_until_idle()
    assert list_saved_pairs() == [("I lost.", "Perdu !")]


def test_damaged_database_loses_neither_translation_nor_correction(home, open_window):
    open_user_database()
    [path] = home.glob("*.sqlite*")
    path.unlink()
    path.write_bytes(b"Not a database. " * 100)
    driver = TranslationDriver(open_window())
    assert "jardin" in driver.translate_text(SOURCE)
    assert "not applied" in driver.tab.route_banners.hint.text()
    driver.tab.output.replace_text(CORRECTION)
    driver.press_keys("Ctrl+S")
    assert driver.wait_until_idle() == CORRECTION
    assert path.name in driver.tab.banner.text()
    driver.translate_text("Go.")
    assert CORRECTION in driver.tab.post_edits.summary.text()
