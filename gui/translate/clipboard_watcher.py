"""Copies the output, and feeds text that other applications copy into the source."""

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QGuiApplication

from dragoman.gui.translate.editor_pair import EditorPair

# Password managers mark their copies with these formats, on Linux, Windows and macOS.
_SECRET_FORMATS = (
    "x-kde-passwordManagerHint",
    "ExcludeClipboardContentFromMonitorProcessing",
    "org.nspasteboard.ConcealedType",
)


class ClipboardWatcher(QObject):
    def __init__(self, editors: EditorPair, enabling_action: QAction) -> None:
        super().__init__(editors)
        self._editors, self._enabling_action = editors, enabling_action
        # Clipboard managers announce the app's own copy again, as theirs.
        self._own_text = ""
        QGuiApplication.clipboard().dataChanged.connect(self._on_clipboard_changed)

    def copy_text(self, text: str) -> None:
        self._own_text = text
        QGuiApplication.clipboard().setText(text)

    def _on_clipboard_changed(self) -> None:
        if not self._enabling_action.isChecked():
            return
        clipboard, source = QGuiApplication.clipboard(), self._editors.source
        mime_data = clipboard.mimeData()
        formats = " ".join(mime_data.formats()) if mime_data else ""
        if any(name in formats for name in _SECRET_FORMATS):
            return
        text = clipboard.text()
        selections = source.get_selected_text(), self._editors.output.get_selected_text()
        if clipboard.ownsClipboard() or text in selections:
            self._own_text = text
        elif text.strip() and text not in (self._own_text, source.text()):
            source.replace_text(text)
