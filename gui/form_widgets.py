"""Headings, message labels and combo boxes for forms."""

from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLabel, QWidget

from dragoman.gui.theme import set_bold_font
from dragoman.gui.widgets import create_label


def set_accessible_name[W: QWidget](widget: W, name: str) -> W:
    widget.setAccessibleName(name)
    return widget


def create_heading(text: str = "") -> QLabel:
    heading = create_label(text)
    set_bold_font(heading)
    return heading


class MessageLabel(QLabel):
    """Wrapped plain text, hidden when empty."""

    def __init__(self) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setWordWrap(True)
        self.setMinimumWidth(1)  # A long word, such as a path, must not widen the window.
        self.hide()

    def set_message(self, *lines: str) -> None:
        self.setText("\n".join(filter(None, lines)))
        self.setVisible(any(lines))


class ValueComboBox(QComboBox):
    """A list of labelled values. A long label does not widen it."""

    def __init__(self, name: str, options: Iterable[tuple[str, Any]] = (), width: int = 8) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(width)
        self._values: list[Any] = []  # Qt would turn tuples into lists.
        self.set_items(options)

    def set_items(self, options: Iterable[tuple[str, Any]]) -> None:
        """Keeps the current value if it is still listed. Emits nothing."""
        selected_value, items = self.get_value(), list(options)
        self._values = [value for _, value in items]
        self.blockSignals(True)
        self.clear()
        self.addItems([text for text, _ in items])
        if selected_value in self._values:
            self.select_value(selected_value)
        self.blockSignals(False)

    def get_value(self) -> Any:
        return self._values[self.currentIndex()] if self.currentIndex() >= 0 else None

    def select_value(self, value: Any) -> None:
        """A value that is not listed clears the selection."""
        self.setCurrentIndex(self._values.index(value) if value in self._values else -1)
