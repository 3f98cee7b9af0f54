"""Operates the Train tab of the real window."""

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox
from window_driver import wait_until

from dragoman.core.models.registry import import_model
from dragoman.core.training.options import Budget

LARGE_STEP_COUNT = 1_000_000


class TrainingDriver:
    def __init__(self, window):
        self.window, self.context = window, window.context
        window.tabs.setCurrentWidget(window.train_tab)
        self.workspace = window.train_tab.workspace
        self.sidebar, self.controller = self.workspace.sidebar, self.workspace.controller
        self.wait_until_history_loaded()

    @property
    def page(self):
        return self.workspace.pages.currentWidget()

    @property
    def corpus_view(self):
        return self.page.corpora.tabs.currentWidget()

    def wait_until_history_loaded(self):
        wait_until(lambda: not self.workspace.history.is_busy)

    def wait_until_corpora_read(self):
        wait_until(lambda: not self.page.corpora.is_busy)

    def wait_until_run_ended(self, timeout_seconds=30):
        """Returns the displayed run."""
        wait_until(lambda: not self.controller.is_active, timeout_seconds)
        self.wait_until_history_loaded()
        wait_until(lambda: not self.workspace.run_page.sample_worker.is_busy)
        return self.workspace.run_page.run

    def open_goal(self, goal):
        click(self.sidebar.new_run_button)
        click(self.page.goal_buttons[goal])
        self.wait_until_corpora_read()
        return self.page

    def drop_files(self, *paths):
        mime_data = QMimeData()
        mime_data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        arguments = mime_data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        for event_type in (QDragEnterEvent, QDropEvent):
            event = event_type(QPointF(5, 5), Qt.DropAction.CopyAction, *arguments)
            QApplication.sendEvent(self.page, event)
        self.wait_until_corpora_read()

    def use_small_corpus(self, directory):
        """Replaces the starter corpus by a prefix of it, which is quicker to score."""
        pairs = [("English", "French"), *self.corpus_view.corpus.pairs[:80]]
        self.drop_files(write_pairs(directory / "small.tsv", pairs))

    def select_languages(self, *languages):
        for picker, language in zip(self.corpus_view.form.languages, languages, strict=True):
            picker.select_language(language)
        self.wait_until_corpora_read()

    def install_model(self, path):
        installed_path = import_model(path)
        self.context.refresh_models()
        return installed_path

    def start_run(self, amount, unit="steps"):
        self.page.form.budget.set_budget(Budget(amount, unit))
        click(self.page.start_button)

    def train(self, step_count):
        self.start_run(step_count)
        run = self.wait_until_run_ended()
        assert self.page is self.workspace.run_page, self.workspace.banner.text()
        assert run.status == "finished", self.workspace.banner.text()
        return run

    def click_run(self, name, on_check_box=False):
        run_list = self.sidebar.run_list
        [item] = run_list.findItems(name, Qt.MatchFlag.MatchExactly)
        center = run_list.visualItemRect(item).center()
        position = QPoint(15, center.y()) if on_check_box else center
        QTest.mouseClick(run_list.viewport(), Qt.MouseButton.LeftButton, pos=position)
        wait_until(lambda: not self.workspace.run_page.sample_worker.is_busy)

    def find_dialog(self, dialog_type):
        [dialog] = [d for d in self.window.findChildren(dialog_type) if d.isVisible()]
        return dialog

    def answer_file_dialog(self, path):
        dialog = self.find_dialog(QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    def answer_confirmation(self, button_text):
        buttons = self.find_dialog(QMessageBox).buttons()
        click(next(button for button in buttons if button_text in button.text()))
        self.wait_until_history_loaded()


def click(button):
    assert button.isVisible()
    assert button.isEnabled()
    button.click()


def select_item(combo_box, text):
    index = combo_box.findText(text, Qt.MatchFlag.MatchContains)
    assert index >= 0
    combo_box.setCurrentIndex(index)
    combo_box.activated.emit(index)


def get_cells(table):
    columns = range(table.columnCount())
    return [[table.get_cell(row, column) for column in columns] for row in range(table.rowCount())]


def get_titles(table):
    return [table.horizontalHeaderItem(column).text() for column in range(table.columnCount())]


def write_text(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def write_pairs(path, pairs):
    return write_text(path, "".join(f"{source}\t{target}\n" for source, target in pairs))
