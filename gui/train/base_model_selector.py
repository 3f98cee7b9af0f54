"""Selects the model to fine-tune: the user's choice if it fits the corpus, or else the best."""

from copy import replace
from pathlib import Path

from PySide6.QtCore import Signal

from dragoman.core.common.types import LanguagePair
from dragoman.core.models.metadata import ModelMetadata
from dragoman.core.models.registry import ModelEntry, read_model_entry
from dragoman.core.models.routes import list_hops
from dragoman.gui.app_context import AppContext
from dragoman.gui.form_widgets import ValueComboBox
from dragoman.gui.train.preferences import BASE_MODEL_PATH


class BaseModelSelector(ValueComboBox):
    changed = Signal()

    def __init__(self, context: AppContext) -> None:
        super().__init__("Model to adapt")
        self._context = context
        self._languages: LanguagePair = ("", "")
        self._external_entries: list[ModelEntry] = []  # Outside the models directory.
        self._preferred_path = context.settings.read(BASE_MODEL_PATH)
        self.entry: ModelEntry | None = None
        self.activated.connect(lambda: self.prefer_model(self.get_value()))
        context.models_changed.connect(self._update_items)
        context.model_renamed.connect(self._on_model_renamed)
        self._update_items()

    @property
    def metadata(self) -> ModelMetadata | None:
        """In the corpus's direction, which a multilingual model need not have as its default."""
        if self.entry and all(self._languages):
            return replace(self.entry.metadata, languages=self._languages)
        return self.entry.metadata if self.entry else None

    def set_languages(self, languages: LanguagePair) -> None:
        self._languages = languages
        self._update_items()

    def prefer_model(self, path: Path | None) -> None:
        """None selects the best model. Raises `DragomanError` or `OSError` if `path` is invalid."""
        is_external = path is not None and not self._context.get_model_entry(path)
        self._external_entries = [read_model_entry(path)] if path and is_external else []
        self._preferred_path = path
        self._context.settings.write(BASE_MODEL_PATH, path)
        self._update_items()

    def _on_model_renamed(self, old_path: Path, new_path: Path) -> None:
        if self._preferred_path == old_path:
            self._preferred_path = new_path
            self._context.settings.write(BASE_MODEL_PATH, new_path)

    def _update_items(self) -> None:
        entries, best_entry = [*self._context.models, *self._external_entries], None
        if all(self._languages):
            entries = [hop.entry for hop in list_hops(self._languages, entries)]
            best_entry = next(iter(entries), None)
        entry = next((e for e in entries if e.path == self._preferred_path), best_entry)
        self.setPlaceholderText("Selected from your pairs" if entries else "None installed")
        self.set_items((entry.name, entry.path) for entry in entries)
        self.select_value(entry.path if entry else None)
        if entry != self.entry:
            self.entry = entry
            self.changed.emit()
