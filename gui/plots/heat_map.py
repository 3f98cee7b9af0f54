"""A heat map of attention weights."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter

from dragoman.gui.plots.figure import ALIGN_CENTER, ALIGN_LEFT, ALIGN_RIGHT, Figure, Table

_MAX_LABEL_WIDTH = 110
_MAX_CELL_WIDTH, _MAX_CELL_HEIGHT = 72, 30
_PADDING = 8
_MIN_ANNOTATED_INTENSITY = 0.15


class _Grid(NamedTuple):
    left: float
    top: float
    cell_width: float
    cell_height: float
    rotates_labels: bool


class AttentionHeatMap(Figure):
    """One row per query token and one column per key token.

    Cells shrink to one text line, which sets the minimum size: use it inside a scroll area.
    """

    row_highlighted = Signal(object)  # A row index or None, on hover and on the arrow keys.
    scroll_requested = Signal(int)  # The y coordinate of a row that the arrow keys reached.

    def __init__(self, accessible_name: str = "Attention heat map") -> None:
        super().__init__()
        self.setAccessibleName(accessible_name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.highlighted_row: int | None = None
        self.set_weights([], [], [])

    def set_weights(
        self,
        row_labels: Sequence[str],
        column_labels: Sequence[str],
        weights: Sequence[Sequence[float]],
    ) -> None:
        """`weights[row][column]`. Rows beyond `len(weights)` are laid out but not drawn."""
        self.row_labels, self.column_labels, self.weights = row_labels, column_labels, weights
        self._row_label_width = self._measure_labels(row_labels)
        self._column_label_width = self._measure_labels(column_labels)
        self._update_minimum_size()
        self.update()

    def highlight_row(self, row: int | None) -> None:
        self.highlighted_row = row
        self.update()

    def get_table(self) -> Table:
        labeled_weights = zip(self.row_labels, self.weights, strict=False)
        rows: Table = [[label, *weights] for label, weights in labeled_weights]
        return [["", *self.column_labels], *rows]

    def draw(self, painter: QPainter) -> None:
        grid = self._compute_grid()
        for column, label in enumerate(self.column_labels):
            self._draw_column_label(painter, grid, column, self._elide(label))
        for row, label in enumerate(self.row_labels[: len(self.weights)]):
            top = grid.top + row * grid.cell_height
            rect = QRectF(0, top, grid.left - _PADDING, grid.cell_height)
            painter.drawText(rect, ALIGN_RIGHT, self._elide(label))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        self._draw_cells(painter, grid)

    def draw_overlay(self, painter: QPainter) -> None:
        if self.highlighted_row is not None and self.highlighted_row < len(self.weights):
            grid = self._compute_grid()
            width = self._row_label_width + len(self.column_labels) * grid.cell_width
            top = grid.top + self.highlighted_row * grid.cell_height
            rect = QRectF(grid.left - self._row_label_width, top, width, grid.cell_height)
            painter.drawRoundedRect(rect.adjusted(0.5, -0.5, -0.5, -0.5), 3, 3)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        grid = self._compute_grid()
        row = int((event.position().y() - grid.top) // grid.cell_height)
        self._select_row(row if 0 <= row < len(self.weights) else None)

    def leaveEvent(self, event: QEvent) -> None:
        self._select_row(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        offset = {Qt.Key.Key_Up.value: -1, Qt.Key.Key_Down.value: 1}.get(event.key())
        if not (offset and self.weights):
            return super().keyPressEvent(event)
        previous, grid = self.highlighted_row, self._compute_grid()
        row = 0 if previous is None else (previous + offset) % len(self.weights)
        self._select_row(row)
        self.scroll_requested.emit(int(grid.top + row * grid.cell_height))
        return None

    def resizeEvent(self, event: QEvent) -> None:
        self._update_minimum_size()

    def _select_row(self, row: int | None) -> None:
        if row != self.highlighted_row:
            self.highlight_row(row)
            self.row_highlighted.emit(row)

    def _update_minimum_size(self) -> None:
        line_height = self.fontMetrics().height()
        self.setMinimumSize(
            self._row_label_width + len(self.column_labels) * line_height,
            int(self._compute_grid().top) + len(self.row_labels) * line_height,
        )

    def _compute_grid(self) -> _Grid:
        line_height, column_count = self.fontMetrics().height(), max(len(self.column_labels), 1)
        available_width = self.width() - self._row_label_width
        max_cell_width = max(_MAX_CELL_WIDTH, self._column_label_width)
        cell_width = max(min(available_width // column_count, max_cell_width), line_height)
        rotates_labels = cell_width < self._column_label_width - _PADDING
        top = self._column_label_width if rotates_labels else line_height + _PADDING // 2
        cell_height = (self.height() - top) // max(len(self.row_labels), 1)
        cell_height = max(min(cell_height, _MAX_CELL_HEIGHT), line_height)
        left = self._row_label_width + max(available_width - column_count * cell_width, 0) // 2
        return _Grid(left, top, cell_width, cell_height, rotates_labels)

    def _draw_column_label(self, painter: QPainter, grid: _Grid, column: int, label: str) -> None:
        left = grid.left + column * grid.cell_width
        if not grid.rotates_labels:
            painter.drawText(QRectF(left, 0, grid.cell_width, grid.top), ALIGN_CENTER, label)
            return
        painter.save()
        painter.translate(QPointF(left, grid.top - _PADDING / 2))
        painter.rotate(-90)
        painter.drawText(QRectF(0, 0, grid.top, grid.cell_width), ALIGN_LEFT, label)
        painter.restore()

    def _draw_cells(self, painter: QPainter, grid: _Grid) -> None:
        background, accent = self.palette().base().color(), self.palette().highlight().color()
        max_weight = max((max(row, default=0) for row in self.weights), default=0) or 1
        annotates = grid.cell_width >= self.fontMetrics().horizontalAdvance("100%") + 2
        colors = [_blend(background, accent, 0.06 + 0.94 * level / 64) for level in range(65)]
        for row, weights in enumerate(self.weights):
            top = grid.top + row * grid.cell_height
            for column, weight in enumerate(weights):
                left, intensity = grid.left + column * grid.cell_width, weight / max_weight
                cell = QRectF(left, top, grid.cell_width - 1, grid.cell_height - 1)
                painter.fillRect(cell, color := colors[round(64 * intensity)])
                if annotates and intensity >= _MIN_ANNOTATED_INTENSITY:
                    painter.setPen(_get_contrasting_color(color))
                    painter.drawText(cell, ALIGN_CENTER, f"{weight:.0%}")

    def _measure_labels(self, labels: Sequence[str]) -> int:
        widths = map(self.fontMetrics().horizontalAdvance, map(self._elide, labels))
        return max(widths, default=0) + _PADDING + 2

    def _elide(self, label: str) -> str:
        return self.fontMetrics().elidedText(label, Qt.TextElideMode.ElideMiddle, _MAX_LABEL_WIDTH)


def _blend(start: QColor, end: QColor, fraction: float) -> QColor:
    channels = (
        (start.red(), end.red()),
        (start.green(), end.green()),
        (start.blue(), end.blue()),
    )
    return QColor(*(round(low + fraction * (high - low)) for low, high in channels))


def _get_contrasting_color(background: QColor) -> Qt.GlobalColor:
    """Black and white have equal contrast, 4.58:1, at a relative luminance of 0.179."""
    red, green, blue = background.redF(), background.greenF(), background.blueF()
    luminance = 0.2126 * red**2.2 + 0.7152 * green**2.2 + 0.0722 * blue**2.2
    return Qt.GlobalColor.black if luminance > 0.179 else Qt.GlobalColor.white
