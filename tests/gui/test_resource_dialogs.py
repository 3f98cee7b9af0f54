"""The memory and glossary dialogs and the close matches, through the real window."""

import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QLineEdit
from window_driver import wait_until

from dragoman.core.corpus.corpus import CorpusReadOptions
from dragoman.core.corpus.loader import read_corpus
from dragoman.core.inference.resources.corrections import save_correction
from dragoman.core.inference.resources.loading import open_user_resources
from dragoman.gui.resources.glossary_dialog import GlossaryDialog
from dragoman.gui.resources.memory_dialog import PAGE_SIZE, MemoryDialog
from dragoman.gui.resources.read_options_dialog import ReadOptionsDialog

EN_FR = "en", "fr"


def open_dialog(window, dialog_type):
    tab = window.translate_tab
    (tab.memory_action if dialog_type is MemoryDialog else tab.glossary_action).trigger()
    dialog = window.findChildren(dialog_type)[-1]
    get_rows(dialog)
    return dialog


def get_rows(dialog):
    """Waits for pending work, and returns the displayed cells."""
    wait_until(lambda: dialog.is_idle)
    model = dialog.model
    return [
        (model.index(row, 0).data(), model.index(row, 1).data()) for row in range(model.rowCount())
    ]


def edit_cell(dialog, row, column, text):
    dialog.table.edit(dialog.model.index(row, column))
    editor = dialog.table.indexWidget(dialog.model.index(row, column))
    assert isinstance(editor, QLineEdit)
    editor.setText(text)
    QTest.keyClick(editor, Qt.Key.Key_Return)
    wait_until(lambda: dialog.table.state() != dialog.table.State.EditingState)


def choose_file(dialog, path):
    file_dialog = next(child for child in dialog.findChildren(QFileDialog) if child.isVisible())
    file_dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    file_dialog.accept()
    return get_rows(dialog)


def test_editing_and_deleting_a_saved_pair_changes_the_translation(window, translation_driver):
    save_correction(EN_FR, "I lost.", "Perdu <b>!")
    assert translation_driver.translate_text("I lost.") == "Perdu <b>!"
    dialog = open_dialog(window, MemoryDialog)
    edit_cell(dialog, 0, 1, "Battu.")
    assert get_rows(dialog) == [("I lost.", "Battu.")]
    assert translation_driver.wait_until_idle() == "Battu."

    edit_cell(dialog, 0, 1, "")
    assert get_rows(dialog) == [("I lost.", "Battu.")]
    assert "needs both" in dialog.banner.text()

    dialog.table.selectRow(0)
    dialog.delete_button.click()
    assert get_rows(dialog) == []
    assert dialog.empty_state.isVisible()
    assert "perd" in translation_driver.wait_until_idle()
    dialog.banner.action_button.click()
    assert get_rows(dialog) == [("I lost.", "Battu.")]


def test_a_memory_is_attached_paged_searched_exported_and_detached(window, tmp_path):
    pairs = [(f"Open file {n}.", f"Ouvrez le fichier n° {n}.") for n in range(PAGE_SIZE + 50)]
    path = tmp_path / "client.tsv"
    path.write_text("French\tEnglish\n" + "".join(f"{t}\t{s}\n" for s, t in pairs), "utf-8")
    dialog = open_dialog(window, MemoryDialog)
    dialog.choose_import_files()
    assert choose_file(dialog, path) == pairs[::-1][:PAGE_SIZE]
    dialog.table.scrollToBottom()
    assert get_rows(dialog) == pairs[::-1]

    QTest.keyClicks(dialog.search_field, "FILE 17.")
    assert get_rows(dialog) == [pairs[17]]
    dialog.export_button.click()
    choose_file(dialog, tmp_path / "exported.tmx")
    assert read_corpus(CorpusReadOptions((tmp_path / "exported.tmx",))).pairs == pairs

    memory, _ = open_user_resources(EN_FR)
    dialog.detach_button.click()
    assert get_rows(dialog)
    assert not memory.is_empty()
    dialog.banner.action_button.click()
    assert (get_rows(dialog), memory.is_empty(), path.exists()) == ([], True, True)


def test_edits_made_just_before_closing_are_all_saved(window):
    save_correction(EN_FR, "One\nTwo\nThree", "Un\nDeux\nTrois")
    dialog = open_dialog(window, MemoryDialog)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, False)
    for row in range(3):
        dialog.model.setData(dialog.model.index(row, 1), f"Ligne {row}")
    dialog.close()
    wait_until(dialog.isHidden)
    memory, _ = open_user_resources(EN_FR)
    targets = [memory.find_exact_match(source)[1] for source in ("Three", "Two", "One")]
    assert targets == ["Ligne 0", "Ligne 1", "Ligne 2"]


def test_glossary_terms_are_added_edited_and_applied(window, translation_driver):
    translation_driver.translate_text("The cat is in the garden.")
    dialog = open_dialog(window, GlossaryDialog)
    QTest.keyClicks(dialog.source_field, "cat")
    QTest.keyClicks(dialog.target_field, "matou\r")
    assert get_rows(dialog) == [("cat", "matou")]
    QTest.keyClicks(dialog.source_field, "garden")
    dialog.untranslated_check_box.click()
    dialog.add_button.click()
    assert get_rows(dialog) == [("cat", "matou"), ("garden", "Do not translate")]
    output = translation_driver.wait_until_idle()
    assert (output.count("matou"), output.count("garden")) == (1, 1)

    edit_cell(dialog, 1, 1, "potager")
    assert get_rows(dialog)[1] == ("garden", "potager")
    edit_cell(dialog, 1, 0, "cat")
    assert get_rows(dialog) == [("cat", "matou"), ("garden", "potager")]
    assert "already has" in dialog.banner.text()


def test_a_glossary_is_imported_from_a_chosen_sheet_and_round_trips_as_csv(window, tmp_path):
    workbook = openpyxl.Workbook()
    entries = [("-like", "-esque"), ("Acme", "Acme"), ("invoice", "facture, détaillée")]
    for sheet, rows in [(workbook.active, [("a", "b")]), (workbook.create_sheet("Terms"), entries)]:
        for row in [("English", "French"), *rows]:
            sheet.append(row)
    workbook.save(tmp_path / "terms.xlsx")
    dialog = open_dialog(window, GlossaryDialog)
    dialog.import_files([tmp_path / "terms.xlsx"])
    question = wait_until(lambda: dialog.findChild(ReadOptionsDialog))
    question.combo_boxes[0].select_value("Terms")
    question.confirm_button.click()
    rows = get_rows(dialog)
    assert dialog.model.rows == entries

    dialog.export_button.click()
    choose_file(dialog, tmp_path / "terms.csv")
    assert "'-like" in (tmp_path / "terms.csv").read_text("utf-8")
    dialog.table.selectAll()
    dialog.delete_button.click()
    assert get_rows(dialog) == []
    dialog.import_files([tmp_path / "terms.csv"])
    assert get_rows(dialog) == rows


@pytest.mark.parametrize("dialog_type", [MemoryDialog, GlossaryDialog])
def test_a_failed_import_is_reported(window, tmp_path, dialog_type):
    dialog = open_dialog(window, dialog_type)
    dialog.import_files([tmp_path / "missing.csv"])
    assert get_rows(dialog) == []
    assert "missing.csv" in dialog.banner.text()


def test_a_close_match_shows_its_differences_and_applies_only_on_request(
    window, translation_driver
):
    save_correction(EN_FR, "Press the <s>red button now.", "Enfoncez le <s>poussoir.")
    assert "poussoir" not in translation_driver.translate_text("Press the <s>blue button now.")
    match_list = wait_until(lambda: window.translate_tab.output_pane.close_matches)
    _, label, use_button = match_list.rows[0]
    displayed_text = QTextDocumentFragment.fromHtml(label.text()).toPlainText()
    assert displayed_text == "Press the <s>redblue button now.\nEnfoncez le <s>poussoir."
    use_button.click()
    assert translation_driver.wait_until_idle() == "Enfoncez le <s>poussoir."
