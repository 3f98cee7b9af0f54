from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox
from window_driver import wait_until

from dragoman.core.inference.resources.corrections import save_correction


def drop_file(widget, path):
    """Sends the events to the native window, which routes them as it does a real drop."""
    mime_data, window = QMimeData(), widget.window()
    mime_data.setUrls([QUrl.fromLocalFile(path)])
    position = QPointF(widget.mapTo(window, widget.rect().center()))
    arguments = Qt.CopyAction, mime_data, Qt.LeftButton, Qt.NoModifier
    for event_type in (QDragEnterEvent, QDragMoveEvent, QDropEvent):
        QApplication.sendEvent(window.windowHandle(), event_type(position, *arguments))


def test_file_dropped_on_the_source_is_translated_with_the_memory(translation_driver, tmp_path):
    tab = translation_driver.tab
    save_correction(("en", "fr"), "I lost.", "Me voilà perdant.")
    (tmp_path / "notes.txt").write_text("I lost.\n", "utf-8")
    drop_file(tab.source, tmp_path / "notes.txt")
    assert (tab.documents.is_running, tab.source.text()) == (True, "")
    wait_until(lambda: not tab.documents.is_running)
    assert (tmp_path / "notes.fr.txt").read_text("utf-8") == "Me voilà perdant.\n"


def test_quitting_during_a_document_needs_confirmation(translation_driver, tmp_path):
    window, path = translation_driver.window, tmp_path / "long.txt"
    path.write_text("".join(f"I have {count} books.\n" for count in range(20_000)), "utf-8")
    window.translate_tab.documents.add_files([path])
    translation_driver.press_keys("Ctrl+Q")
    assert window.isVisible()
    buttons = window.findChild(QMessageBox).buttons()
    next(button for button in buttons if button.text() == "Quit").click()
    assert not window.isVisible()
    assert list(tmp_path.glob("*long*")) == [path]


def test_file_keeps_its_decoder_while_typing_continues(translation_driver, tmp_path):
    driver, text = translation_driver, "I think that the children are playing in the garden."
    expected = driver.translate_text(text)
    (tmp_path / "notes.txt").write_text(text, "utf-8")
    driver.press_keys("Ctrl+O")
    [dialog] = [dialog for dialog in driver.window.findChildren(QFileDialog) if dialog.isVisible()]
    dialog.focusWidget().setText(str(tmp_path / "notes.txt"))
    dialog.accept()
    driver.tab.decoder_selector.decoder_actions["original"].trigger()
    assert driver.wait_until_idle() != expected
    wait_until(lambda: not driver.tab.documents.is_running)
    assert (tmp_path / "notes.fr.txt").read_text("utf-8") == expected
