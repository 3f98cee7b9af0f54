"""The Train tab. It is empty until it is shown or requested, so that the window opens quickly."""

from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from dragoman.gui.app_context import AppContext
from dragoman.gui.workers import Worker
lazy from dragoman.core.training.run_store import update_model_path
lazy from dragoman.gui.train.workspace import TrainingWorkspace


class TrainTab(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._workspace: TrainingWorkspace | None = None
        self._rename_worker = Worker(self)
        self._rename_worker.succeeded.connect(self._on_model_path_updated)
        context.model_renamed.connect(self._on_model_renamed)
        context.fine_tuning_requested.connect(self._on_fine_tuning_requested)
        context.evaluation_requested.connect(self._on_evaluation_requested)

    @property
    def workspace(self) -> TrainingWorkspace:
        if not self._workspace:
            self._workspace = TrainingWorkspace(self._context)
            layout = QVBoxLayout(self)
            layout.setContentsMargins(0, 0, 0, 0)
            layout.addWidget(self._workspace)
        return self._workspace

    def show_lesson(self) -> None:
        self.workspace.show_page(self.workspace.lesson_page)

    def shutdown(self) -> None:
        """Stops any run, and blocks until its checkpoint and model are saved."""
        self._rename_worker.join()
        if self._workspace:
            self._workspace.shutdown()

    def showEvent(self, event: QShowEvent) -> None:
        self.workspace.show()

    def _on_model_renamed(self, old_path: Path, new_path: Path) -> None:
        self._rename_worker.join()  # Starting a task would cancel one that has not begun.
        self._rename_worker.start(lambda _: update_model_path(old_path, new_path))

    def _on_model_path_updated(self) -> None:
        if self._workspace:
            self._workspace.history.reload()

    def _on_fine_tuning_requested(self, model_path: Path, decoder: str) -> None:
        self.workspace.set_up_fine_tuning(model_path, decoder)

    def _on_evaluation_requested(self, model_path: Path) -> None:
        self.workspace.set_up_evaluation(model_path)
