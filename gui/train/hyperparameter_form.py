"""The settings that are automatic unless overridden. It is expanded whenever any is overridden."""

from collections.abc import Collection, Mapping

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from dragoman.core.training.hyperparameters import HYPERPARAMETERS, parse_override
from dragoman.core.training.options import SIZE_PRESETS
from dragoman.gui import theme
from dragoman.gui.form_widgets import ValueComboBox, set_accessible_name
from dragoman.gui.icons import get_icon
from dragoman.gui.train.formatting import format_setting_value
from dragoman.gui.train.page import create_column_layout
from dragoman.gui.train.preferences import Overrides
from dragoman.gui.widgets import create_button, create_label, create_row_layout, format_tooltip

_AUTOMATIC = "Automatic"
_COLUMN_COUNT = 2
# A batch is measured in pairs or in tokens, so only one of these resolves to a number.
_BATCH_UNITS = {"batch_size": "by tokens", "batch_tokens": "by pairs"}
_CHOICES = {
    "size": ("Size", {size.title(): size for size in SIZE_PRESETS}),
    "device": ("Device", {"CPU": "cpu", "CUDA": "cuda"}),
}


class HyperparameterForm(QWidget):
    changed = Signal()

    def __init__(self, is_expanded: bool) -> None:
        super().__init__()
        self._is_expanded = is_expanded
        self._keys: list[str] = []  # Those that apply, and are displayed.
        self._cells: dict[str, QWidget] = {}
        self.number_fields: dict[str, QLineEdit] = {}
        self.choice_fields: dict[str, ValueComboBox] = {}
        self.toggle_button = create_button(
            "Advanced",
            self._toggle_expansion,
            "Ctrl+Shift+A",
            "Set the size and training by number",
            "chevron-right",
            "flat",
        )
        self.reset_button = create_button(
            "Reset",
            self._reset_values,
            "Ctrl+0",
            "Make every value automatic",
            variant="link",
        )
        self.grid_widget = QWidget()
        self._grid = QGridLayout(self.grid_widget)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(theme.SPACING_S)
        for key, parameter in HYPERPARAMETERS.items():
            field = self.number_fields[key] = set_accessible_name(QLineEdit(), parameter.label)
            field.setToolTip(format_tooltip(parameter.description))
            field.textChanged.connect(self._on_value_changed)
            self._add_cell(key, field)
        for key, (label, choices) in _CHOICES.items():
            combo_box = ValueComboBox(label, [(_AUTOMATIC, None), *choices.items()])
            combo_box.currentIndexChanged.connect(self._on_value_changed)
            self.choice_fields[key] = combo_box
            self._add_cell(key, combo_box)
        self.setLayout(column := create_column_layout(self.grid_widget, spacing=theme.SPACING_XS))
        column.insertLayout(0, create_row_layout(self.toggle_button, None, self.reset_button))
        self.set_automatic_values({})

    def get_overrides(self) -> Overrides:
        """Only the displayed values. Raises `DragomanError` for an invalid number."""
        overrides: Overrides = {}
        for key in self._get_overridden_keys():
            if key in self.choice_fields:
                overrides[key] = self.choice_fields[key].get_value()
            else:
                overrides[key] = _parse_number(key, self.number_fields[key].text())
        return overrides

    def set_overrides(self, overrides: Mapping[str, str | float]) -> None:
        """Emits nothing."""
        with QSignalBlocker(self):
            for key, field in self.number_fields.items():
                field.setText(str(overrides.get(key, "")).removesuffix(".0"))
            for key, combo_box in self.choice_fields.items():
                combo_box.select_value(overrides.get(key))
                combo_box.setCurrentIndex(max(combo_box.currentIndex(), 0))
        self._update_header()

    def set_applicable_keys(self, applicable_keys: Collection[str]) -> None:
        all_keys = ["size", *self.number_fields, "device"]
        keys = [key for key in all_keys if key in applicable_keys or key == "device"]
        if keys != self._keys:
            self._keys = keys
            for key, cell in self._cells.items():
                self._grid.removeWidget(cell)
                cell.setVisible(key in keys)
            for index, key in enumerate(keys):
                self._grid.addWidget(self._cells[key], *divmod(index, _COLUMN_COUNT))
            self._update_header()

    def set_automatic_values(self, values: Mapping[str, str | float]) -> None:
        """`values` are the resolved settings. Those of overridden keys are not automatic."""
        overridden_keys = self._get_overridden_keys()
        values = {**_BATCH_UNITS, **values} if values else {}
        for key in self._cells:
            is_known = key in values and key not in overridden_keys
            text = f"{_AUTOMATIC} ({format_setting_value(values[key])})" if is_known else _AUTOMATIC
            if key in self.choice_fields:
                self.choice_fields[key].setItemText(0, text)
            else:
                self.number_fields[key].setPlaceholderText(text)

    def _add_cell(self, key: str, field: QWidget) -> None:
        cell = self._cells[key] = QWidget(self.grid_widget)
        label = create_label(field.accessibleName(), variant="secondary")
        cell.setLayout(create_column_layout(label, field, spacing=2))

    def _get_overridden_keys(self) -> list[str]:
        keys = {key for key, field in self.number_fields.items() if field.text().strip()}
        keys |= {key for key, combo_box in self.choice_fields.items() if combo_box.get_value()}
        return [key for key in self._keys if key in keys]

    def _on_value_changed(self) -> None:
        self._update_header()
        self.changed.emit()

    def _reset_values(self) -> None:
        self.set_overrides({})
        self.changed.emit()

    def _toggle_expansion(self) -> None:
        self._is_expanded = not self._is_expanded
        self._update_header()

    def _update_header(self) -> None:
        has_overrides = bool(self._get_overridden_keys())
        self._is_expanded |= has_overrides
        self.grid_widget.setVisible(self._is_expanded)
        self.toggle_button.setIcon(
            get_icon("chevron-down" if self._is_expanded else "chevron-right")
        )
        self.toggle_button.setEnabled(not has_overrides)
        self.reset_button.setVisible(has_overrides)


def _parse_number(key: str, text: str) -> float:
    """A comma groups an integer's digits, and is a fraction's decimal separator."""
    text = text.replace(",", "" if HYPERPARAMETERS[key].is_integer else ".")
    return parse_override(f"{key}={text}")[1]
