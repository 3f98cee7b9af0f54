"""The base class of every plot and diagram."""

from abc import abstractmethod
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

type Table = Sequence[Sequence[str | float | None]]

ALIGN_CENTER = Qt.AlignmentFlag.AlignCenter
ALIGN_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
ALIGN_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Figure(QWidget):
    """Paints with `draw` on any device, so an exported file matches the screen."""

    @abstractmethod
    def draw(self, painter: QPainter) -> None:
        """Paints the content within `rect()`. The pen starts in the text color."""

    def draw_overlay(self, painter: QPainter) -> None:
        """Paints hover and focus feedback, which is not exported."""

    def get_table(self) -> Table:
        """The data for CSV export, header row first. Empty for a diagram without data."""
        return []

    def draw_with_background(self, painter: QPainter) -> None:
        painter.fillRect(self.rect(), self.palette().base())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self.font())
        painter.setPen(self.palette().text().color())
        painter.save()
        self.draw(painter)
        painter.restore()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.draw_with_background(painter)
            self.draw_overlay(painter)
