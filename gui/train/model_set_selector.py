"""Selects the models to compare."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from dragoman.core.models.registry import ModelEntry
from dragoman.gui.app_context import AppContext
from dragoman.gui.form_widgets import ValueComboBox
from dragoman.gui.widgets import create_row_layout


class ModelSetSelector(QWidget):
    """One combo box per model. The last one is empty, and adds a model."""

    changed = Signal()

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._paths: list[Path] = []
        self.combo_boxes: list[ValueComboBox] = []
        self.setLayout(row := create_row_layout())
        self._row = row
        context.models_changed.connect(self._on_models_changed)
        context.model_renamed.connect(self._on_model_renamed)
        self.set_paths([entry.path for entry in context.models[:1]])

    def get_entries(self) -> list[ModelEntry]:
        return list(filter(None, map(self._context.get_model_entry, self._paths)))

    def set_paths(self, paths: Sequence[Path | None]) -> None:
        """Omits repeated paths and those of models that are not installed."""
        entries = filter(None, map(self._context.get_model_entry, dict.fromkeys(paths)))
        previous_paths, self._paths = self._paths, [entry.path for entry in entries]
        while len(self.combo_boxes) <= len(self._paths):
            combo_box = ValueComboBox(f"Model {len(self.combo_boxes) + 1}", width=4)
            combo_box.activated.connect(self._on_activated)
            self.combo_boxes.append(combo_box)
            self._row.addWidget(combo_box, stretch=1)
        models = [(entry.name, entry.path) for entry in self._context.models]
        for index, combo_box in enumerate(self.combo_boxes):
            path = self._paths[index] if index < len(self._paths) else None
            empty_item = ("Remove this model" if path else "Add a model…", None)
            combo_box.set_items([empty_item, *models] if index or not path else models)
            combo_box.select_value(path)
            combo_box.setVisible(index <= len(self._paths))
        if self._paths != previous_paths:
            self.changed.emit()

    def _on_activated(self) -> None:
        self.set_paths([combo_box.get_value() for combo_box in self.combo_boxes])

    def _on_models_changed(self) -> None:
        self.set_paths(self._paths)

    def _on_model_renamed(self, old_path: Path, new_path: Path) -> None:
        self._paths = [new_path if path == old_path else path for path in self._paths]
