"""Renaming and deleting the selected runs, with their dialogs."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QInputDialog, QMessageBox, QWidget

from dragoman.core.training.run_store import StoredRun
from dragoman.gui.train.run_history import RunHistory
from dragoman.gui.widgets import create_action


class RunActions(QObject):
    def __init__(self, history: RunHistory, parent: QWidget) -> None:
        super().__init__(parent)
        self._history, self._dialog_parent = history, parent
        self._runs: list[StoredRun] = []
        self.rename = create_action(self, "&Rename…", self._request_name, "F2", "edit")
        self.delete = create_action(self, "&Delete…", self._confirm_deletion, "Del", "delete")
        self.discard = create_action(
            self, "Discard &checkpoint…", self._confirm_discarding, "Ctrl+Shift+Del"
        )
        self.all_actions = [self.rename, self.discard, self.delete]
        self.set_runs([])

    def set_runs(self, runs: list[StoredRun]) -> None:
        self._runs = runs
        is_editable = bool(runs) and all(run.status != "running" for run in runs)
        self.rename.setEnabled(is_editable and len(runs) == 1)
        self.delete.setEnabled(is_editable)
        self.discard.setVisible(len(runs) == 1 and runs[0].is_resumable)

    def _request_name(self) -> None:
        [run] = self._runs
        dialog = QInputDialog(self._dialog_parent)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("Rename run")
        dialog.setLabelText("Name of the run")
        dialog.setTextValue(run.name)
        dialog.resize(400, dialog.sizeHint().height())
        dialog.textValueSelected.connect(partial(self._history.rename_run, run))
        dialog.open()

    def _confirm_deletion(self) -> None:
        runs = self._runs
        subject = f"“{runs[0].name}”" if len(runs) == 1 else f"these {len(runs)} runs"
        self._request_confirmation(
            f"Delete {subject}? The curves, samples and any checkpoint are deleted.",
            "Delete",
            partial(self._history.delete_runs, runs),
        )

    def _confirm_discarding(self) -> None:
        [run] = self._runs
        self._request_confirmation(
            f"Discard the checkpoint of “{run.name}”? The run can then no longer be resumed.",
            "Discard",
            partial(self._history.discard_checkpoint, run),
        )

    def _request_confirmation(self, text: str, verb: str, callback: Callable[[], object]) -> None:
        dialog = QMessageBox(self._dialog_parent)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle(verb)
        dialog.setTextFormat(Qt.TextFormat.PlainText)
        dialog.setText(f"{text} Saved models are kept.")
        dialog.addButton(verb, QMessageBox.ButtonRole.AcceptRole).clicked.connect(
            lambda: callback()
        )
        dialog.setDefaultButton(dialog.addButton(QMessageBox.StandardButton.Cancel))
        dialog.open()
