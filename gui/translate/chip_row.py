"""A captioned row of texts to click."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from dragoman.gui import theme
from dragoman.gui.widgets import create_button, create_label, create_row_layout


class ChipRow(QWidget):
    """Hidden when empty. Chips that do not fit are omitted, not clipped."""

    text_selected = Signal(str)

    def __init__(self, caption: str) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.chips: dict[str, QPushButton] = {}
        self._caption = create_label(caption, variant="secondary")
        self._layout = create_row_layout(self._caption, None)
        self.setLayout(self._layout)
        self.hide()

    def set_texts(self, texts: Sequence[str]) -> None:
        if list(texts) == list(self.chips):
            return
        for chip in self.chips.values():
            chip.hide()
            chip.deleteLater()
        self.chips = {}
        for text in texts:
            select = partial(self.text_selected.emit, text)
            chip = self.chips[text] = create_button(text.replace("&", "&&"), select, variant="chip")
            chip.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            self._layout.insertWidget(self._layout.count() - 1, chip)
        self.setVisible(bool(texts))
        self._hide_overflow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._hide_overflow()

    def _hide_overflow(self) -> None:
        right_edge = self._caption.sizeHint().width()
        for index, chip in enumerate(self.chips.values()):
            right_edge += theme.SPACING_S + chip.sizeHint().width()
            chip.setVisible(index == 0 or right_edge <= self.width())
