"""Helpers that operate the real window."""

import time

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest

from dragoman.core.models.registry import import_model


def wait_until(predicate, timeout_seconds=30):
    """Runs the event loop until `predicate()` is truthy, and returns that value.

    `QTest.qWait` is not used, because it holds the GIL and so starves worker threads.
    """
    deadline, loop = time.monotonic() + timeout_seconds, QEventLoop()
    while True:
        QTimer.singleShot(2, loop.quit)
        loop.exec()
        if value := predicate():
            return value
        assert time.monotonic() < deadline, f"Timed out after {timeout_seconds} s."


class TranslationDriver:
    """Operates the Translate tab, without token animation or the delay before hints."""

    def __init__(self, window):
        self.window, self.tab = window, window.translate_tab
        self.tab.options.pace_actions[0].trigger()
        self.tab.controller.scheduler.analysis_timer.setInterval(0)
        self.activate_window()

    def get_output(self):
        return self.tab.output.text()

    def wait_until_idle(self):
        """Returns the output."""
        wait_until(lambda: self.tab.is_idle)
        return self.get_output()

    def select_model(self, path):
        """Imports the model at `path` and selects it. Returns its path in the registry."""
        path = import_model(path)
        self.window.context.translation_requested.emit(path)
        return path

    def translate_text(self, text):
        self.tab.source.replace_text(text)
        return self.wait_until_idle()

    def press_keys(self, keys):
        QTest.keySequence(self.window.focusWidget(), QKeySequence(keys))

    def get_highlighted_texts(self, editor):
        return [selection.cursor.selectedText() for selection in editor.extraSelections()]

    def record_outputs(self):
        """Returns a list to which each later state of the output is appended."""
        outputs = []
        self.tab.output.textChanged.connect(lambda: outputs.append(self.get_output()))
        return outputs

    def select_language(self, picker, query):
        """Opens `picker`, types `query` and presses Enter."""
        picker.click()
        QTest.keyClicks(picker.popup.search_field, query)
        QTest.keyClick(picker.popup.search_field, Qt.Key.Key_Return)
        self.activate_window()

    def select_model_menu_item(self, prefix):
        picker = self.tab.language_bar.model_picker
        picker.open_menu()
        [action] = [a for a in picker.model_menu.actions() if a.text().startswith(prefix)]
        picker.model_menu.hide()
        action.trigger()
        self.activate_window()

    def activate_window(self):
        self.window.activateWindow()
        assert QTest.qWaitForWindowActive(self.window)
