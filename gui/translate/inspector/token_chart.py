"""The base class of charts whose x axis is the output tokens."""

from abc import abstractmethod
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from dragoman.gui import theme
from dragoman.gui.plots.figure import ALIGN_CENTER, ALIGN_LEFT, ALIGN_RIGHT, Figure

_LEFT_MARGIN, _MAX_LABEL_WIDTH, _MAX_STEP_WIDTH = 52, 70, 110
_MIN_WIDTH, _MIN_HEIGHT = 360, 150


class TokenChart(Figure):
    """Its minimum width grows with the token count: use it inside a scroll area."""

    min_step_width = 18
    tick_format = "g"

    def __init__(self, accessible_name: str) -> None:
        super().__init__()
        self.setAccessibleName(accessible_name)
        self.set_axes("", [], 1, 1.0)

    def set_axes(self, title: str, labels: Sequence[str], step_count: int, max_y: float) -> None:
        """`step_count` includes tokens that are not visible yet, so that the axis is stable."""
        elide = self.fontMetrics().elidedText
        self._labels = [
            elide(text, Qt.TextElideMode.ElideRight, _MAX_LABEL_WIDTH) for text in labels
        ]
        self._label_width = max(map(self.fontMetrics().horizontalAdvance, self._labels), default=0)
        self._title, self._step_count, self._max_y = title, max(step_count, 1), max_y
        min_width = _LEFT_MARGIN + self.min_step_width * step_count + theme.SPACING_S
        self.setMinimumSize(max(min_width, _MIN_WIDTH), _MIN_HEIGHT)
        self.update()

    @property
    def step_width(self) -> float:
        available_width = self.width() - _LEFT_MARGIN - theme.SPACING_S
        return min(available_width / self._step_count, _MAX_STEP_WIDTH)

    @property
    def _rotates_labels(self) -> bool:
        return self._label_width + 4 > self.step_width

    def get_point(self, token_index: int, y: float) -> QPointF:
        line_height = self.fontMetrics().height()
        top = 2 * line_height + 10
        bottom = self.height() - line_height - 10 - 0.7 * self._label_width * self._rotates_labels
        x = _LEFT_MARGIN + (token_index + 0.5) * self.step_width
        return QPointF(x, bottom - (bottom - top) * y / self._max_y)

    def find_token_index(self, x: float) -> int:
        return int((x - _LEFT_MARGIN) // self.step_width)

    @abstractmethod
    def draw_values(self, painter: QPainter) -> None: ...

    def draw(self, painter: QPainter) -> None:
        colors, line_height = theme.get_colors(), self.fontMetrics().height()
        painter.setPen(QColor(colors.secondary_text))
        painter.drawText(QRectF(2, 0, self.width(), line_height), ALIGN_LEFT, self._title)
        for tick in (0, self._max_y / 2, self._max_y):
            y = round(self.get_point(0, tick).y())
            rect = QRectF(0, y - line_height / 2, _LEFT_MARGIN - 6, line_height)
            painter.drawText(rect, ALIGN_RIGHT, format(tick, self.tick_format))
            grid_line = QRectF(_LEFT_MARGIN, y, self.step_width * self._step_count, 1)
            painter.fillRect(grid_line, QColor(colors.border))
        painter.setPen(QColor(colors.text))
        for index, label in enumerate(self._labels):
            painter.save()
            painter.translate(self.get_point(index, 0) + QPointF(0, 8))
            if self._rotates_labels:
                painter.rotate(-45)
                painter.drawText(QRectF(-80, -line_height / 4, 78, line_height), ALIGN_RIGHT, label)
            else:
                painter.drawText(QRectF(-40, 0, 80, line_height), ALIGN_CENTER, label)
            painter.restore()
        self.draw_values(painter)
