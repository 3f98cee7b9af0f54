"""The state and signals that the tabs and dialogs share. They have no other coupling."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal

from dragoman.core.models.registry import ModelEntry, list_models
from dragoman.gui.settings import Settings


class AppContext(QObject):
    models_changed = Signal()  # `models` was reloaded.
    model_renamed = Signal(object, object)  # The old and new paths. Precedes `models_changed`.
    snapshot_taken = Signal(object)  # A `Model` of the run in progress, or None when it ends.
    run_saved = Signal(object)  # The path of the model that a run saved.
    pair_saved = Signal()  # The user's saved pairs changed.
    resources_changed = Signal()  # A translation memory or glossary changed.

    # Requests. The main window raises the tab or dialog that handles each.
    translation_requested = Signal(object)  # A model's path.
    comparison_requested = Signal(object, str, str)  # A model's path, a source and a reference.
    fine_tuning_requested = Signal(object, str)  # A model's path, and a decoder or "" for its best.
    evaluation_requested = Signal(object)  # A model's path.
    model_manager_requested = Signal()
    model_installation_requested = Signal(object, bool)  # `languages` and `for_training`.

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.settings = Settings(self)
        self.models: list[ModelEntry] = list_models()

    def refresh_models(self) -> None:
        self.models = list_models()
        self.models_changed.emit()

    def get_model_entry(self, path: Path | None) -> ModelEntry | None:
        return next((entry for entry in self.models if entry.path == path), None)
