import sys
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QFileDialog, QInputDialog, QLineEdit, QMessageBox
from stored_fixtures import TEXTBOOK_MODEL, VERSION_1_MODELS

from dragoman.core.models.registry import get_models_directory, import_model

NAME = "modèle 模型"


@pytest.fixture
def path():
    return import_model(TEXTBOOK_MODEL).rename(get_models_directory() / f"{NAME}.dragoman")


@pytest.fixture
def dialog(window, path):
    window.context.model_manager_requested.emit()
    window.models_dialog.table.select_path(path)
    return window.models_dialog


def get_selected_cells(dialog):
    table = dialog.table
    return [table.get_cell(table.currentRow(), column) for column in range(table.columnCount())]


def find_visible(dialog, widget_type):
    [widget] = (child for child in dialog.findChildren(widget_type) if child.isVisible())
    return widget


def select_file(dialog, path):
    file_dialog = find_visible(dialog, QFileDialog)
    file_dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    file_dialog.accept()


def test_row_and_details_describe_the_model(dialog, path):
    name, languages, decoders, size, score, saved = get_selected_cells(dialog)
    assert (name, languages, decoders) == (NAME, "English → French", "Original, V1, V2")
    assert size == f"{path.stat().st_size / 1e6:.1f} MB"
    assert (score[:4], score[-8:], saved[:2]) == ("BLEU", "training", "20")
    assert dialog.details_label.text().count("training pairs") == 2
    assert not dialog.isModal()
    assert all(
        button.accessibleName()
        for button in dialog.findChildren(QAbstractButton)
        if button.isVisible()
    )


def test_bundled_model_can_be_exported_but_not_changed(dialog):
    dialog.table.selectRow(0)
    buttons = dialog.export_button, dialog.rename_button, dialog.delete_button
    assert [button.isEnabled() for button in buttons] == [True, False, False]


@pytest.mark.parametrize(
    ("button", "signal", "extra_arguments"),
    [
        ("translate_button", "translation_requested", []),
        ("fine_tune_button", "fine_tuning_requested", [""]),
        ("evaluate_button", "evaluation_requested", []),
    ],
)
def test_button_sends_the_model_to_a_tab(
    qtbot, window, dialog, path, button, signal, extra_arguments
):
    with qtbot.waitSignal(getattr(window.context, signal)) as emission:
        getattr(dialog, button).click()
    assert emission.args == [path, *extra_arguments]
    assert not dialog.isVisible()


def test_enter_translates_with_the_selected_model(qtbot, window, dialog):
    with qtbot.waitSignal(window.context.translation_requested):
        qtbot.keyClick(dialog.table, Qt.Key.Key_Return)


def test_model_renamed_precedes_models_changed(window, dialog, path):
    dialog.rename_button.click()
    input_dialog = find_visible(dialog, QInputDialog)
    input_dialog.setTextValue("a &amp; نموذج")
    emissions = []
    window.context.model_renamed.connect(lambda *paths: emissions.append(paths))
    window.context.models_changed.connect(lambda: emissions.append("changed"))
    input_dialog.accept()
    assert emissions == [(path, path.with_stem("a &amp; نموذج")), "changed"]
    assert get_selected_cells(dialog)[0] == "a &amp; نموذج"


def test_invalid_name_shows_an_error(dialog, path):
    dialog.rename_model(dialog.table.selected_entry, " ")
    assert "needs a name" in dialog.banner.text()
    assert path.exists()


def test_export_warns_of_the_vocabulary_and_import_reads_it_back(qtbot, dialog, path, tmp_path):
    dialog.export_button.click()
    warning = find_visible(dialog, QMessageBox)
    assert "vocabulary reveals" in warning.informativeText()
    warning.defaultButton().click()
    with qtbot.waitSignal(dialog.copy_worker.succeeded):
        select_file(dialog, tmp_path / "копия")
    assert (tmp_path / "копия.dragoman").read_bytes() == path.read_bytes()
    dialog.import_button.click()
    with qtbot.waitSignal(dialog.copy_worker.succeeded):
        select_file(dialog, tmp_path / "копия.dragoman")
    assert get_selected_cells(dialog)[0] == "копия"


def test_fine_tuned_model_is_exported_and_imported_as_one_file(qtbot, window, dialog, tmp_path):
    with qtbot.waitSignal(dialog.copy_worker.succeeded):
        dialog.import_model(VERSION_1_MODELS / "fine-tuned t5.dragoman")
    metadata = dialog.table.selected_entry.metadata
    dialog.export_button.click()
    find_visible(dialog, QMessageBox).defaultButton().click()
    with qtbot.waitSignal(dialog.copy_worker.succeeded):
        select_file(dialog, tmp_path / "shared")
    dialog.import_button.click()
    with qtbot.waitSignal(dialog.copy_worker.succeeded):
        select_file(dialog, tmp_path / "shared.zip")
    assert (dialog.table.selected_entry.name, dialog.table.selected_entry.metadata) == (
        "shared",
        metadata,
    )


def test_importing_another_file_type_shows_an_error(qtbot, dialog):
    with qtbot.waitSignal(dialog.copy_worker.failed):
        dialog.import_model(Path(__file__))
    assert "is not a Dragoman model" in dialog.banner.text()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a test cannot have its own trash")
def test_deleting_asks_and_then_uses_the_trash(window, dialog, path, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    dialog.delete_button.click()
    find_visible(dialog, QMessageBox).button(QMessageBox.StandardButton.Cancel).click()
    assert path.exists()
    dialog.delete_button.click()
    find_visible(dialog, QMessageBox).defaultButton().click()
    assert (tmp_path / "Trash" / "files" / path.name).exists()
    assert window.context.get_model_entry(path) is None
    assert dialog.table.selected_entry.is_bundled


def test_failed_deletion_shows_an_error(dialog, path):
    path.unlink()
    dialog.delete_model(dialog.table.selected_entry)
    assert "Cannot move" in dialog.banner.text()


def test_invalid_model_is_listed_with_its_reason(window, dialog, path):
    path.write_bytes(path.read_bytes()[:100])
    window.context.refresh_models()
    assert get_selected_cells(dialog)[:2] == [NAME, "⚠ Cannot be opened"]
    assert "truncated" in dialog.details_label.text()
    assert (dialog.translate_button.isEnabled(), dialog.delete_button.isEnabled()) == (False, True)
