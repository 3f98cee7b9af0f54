"""Asks for the sheet, columns, languages or encoding that an imported file leaves open."""

from copy import replace
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from dragoman.core.common.character_encoding import ENCODINGS
from dragoman.core.corpus.corpus import AmbiguousCorpusError, CorpusReadOptions
from dragoman.gui import theme
from dragoman.gui.form_widgets import ValueComboBox
from dragoman.gui.widgets import create_button, create_label, create_row_layout


class ReadOptionsDialog(QDialog):
    options_chosen = Signal(object)  # The completed `CorpusReadOptions`.

    def __init__(
        self, parent: QWidget, read_options: CorpusReadOptions, error: AmbiguousCorpusError
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(read_options.paths[0].name)
        self._read_options, self._missing_option = read_options, error.missing_option
        available = error.available_options
        items: list[tuple[str, Any]]
        match error.missing_option:
            case "part":
                labels, items = ["Sheet or file"], [(name, name) for name in available.member_names]
            case "columns":
                labels = ["Source column", "Target column"]
                items = [(f"{n}: {text}", n) for n, text in enumerate(available.columns, 1)]
            case "languages":
                labels = ["Source language", "Target language"]
                items = [(tag, tag) for tag in available.languages]
            case "encoding":
                labels, items = ["Encoding"], [(label, name) for name, label in ENCODINGS.items()]
        self.combo_boxes = [ValueComboBox(label, items, width=32) for label in labels]
        form = QFormLayout(self)
        form.setSpacing(theme.SPACING_M)
        form.addRow(create_label(str(error), wrap=True))
        for index, combo_box in enumerate(self.combo_boxes):
            combo_box.setCurrentIndex(min(index, len(items) - 1))
            form.addRow(labels[index], combo_box)
        self.confirm_button = create_button("Continue", self._confirm, variant="primary")
        self.confirm_button.setDefault(True)
        form.addRow(
            create_row_layout(None, create_button("Cancel", self.reject), self.confirm_button)
        )

    def _confirm(self) -> None:
        values: Any = tuple(combo_box.get_value() for combo_box in self.combo_boxes)
        field_name = "member_name" if self._missing_option == "part" else self._missing_option
        changes: dict[str, Any] = {field_name: values[0] if len(values) == 1 else values}
        self.options_chosen.emit(replace(self._read_options, **changes))
        self.accept()
