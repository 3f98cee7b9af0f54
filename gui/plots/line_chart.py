"""A line chart with a legend and a readout of the values under the pointer."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import batched
from statistics import fmean

from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QToolTip

from dragoman.gui.plots.axis import Axis, format_value
from dragoman.gui.plots.figure import ALIGN_CENTER, ALIGN_LEFT, ALIGN_RIGHT, Figure, Table
from dragoman.gui.widgets import format_tooltip

_MAX_DRAWN_POINTS = 120
_MARKERS_PER_LINE = 6
_SWATCH_WIDTH, _MAX_LEGEND_LABEL_WIDTH, _MAX_LEGEND_ROWS = 24, 320, 4
_DASH_PATTERNS: list[list[float]] = [[], [3, 2.5], [0.5, 2], [5, 2, 0.5, 2]]
# Vertices around the origin: circle, square, triangle, diamond, inverted triangle.
_MARKER_SHAPES: list[list[tuple[float, float]]] = [
    [(3.7 * math.cos(i * math.tau / 12), 3.7 * math.sin(i * math.tau / 12)) for i in range(12)],
    [(3.2, 3.2), (3.2, -3.2), (-3.2, -3.2), (-3.2, 3.2)],
    [(0, -4.6), (4.4, 3.4), (-4.4, 3.4)],
    [(0, -4.6), (4.6, 0), (0, 4.6), (-4.6, 0)],
    [(0, 4.6), (4.4, -3.4), (-4.4, -3.4)],
]


@dataclass(frozen=True)
class Series:
    """The marker and dash pattern identify a series without its color."""

    label: str
    x_values: Sequence[float]  # Ascending.
    y_values: Sequence[float]
    color: QColor = field(default_factory=QColor)
    marker_index: int | None = 0
    dash_index: int = 0


class LineChart(Figure):
    def __init__(self, y_label: str, x_label: str = "Step") -> None:
        super().__init__()
        self.x_label = x_label
        self.placeholder = "No data yet"
        self.series: list[Series] = []
        self.legend: Sequence[Series] = ()
        self.is_logarithmic = False
        self.cursor_x: float | None = None  # Marked by a vertical line.
        self._drawn_points: list[list[tuple[float, float]]] = []
        self.set_y_label(y_label)
        self.setMouseTracking(True)
        self.setMinimumSize(200, 130)

    def set_y_label(self, y_label: str) -> None:
        self.y_label = y_label
        self.setAccessibleName(y_label)

    def set_series(self, series: Sequence[Series], legend: Sequence[Series] = ()) -> None:
        """`legend` holds the labels and styles to list, if not those of `series`."""
        if (nonempty := [line for line in series if line.x_values]) != self.series:
            self.series, self.legend = nonempty, legend or nonempty
            self._drawn_points = [_downsample(line) for line in nonempty]
            self.update()

    def set_logarithmic(self, is_logarithmic: bool) -> None:
        if is_logarithmic != self.is_logarithmic:
            self.is_logarithmic = is_logarithmic
            self.update()

    def set_cursor(self, cursor_x: float | None) -> None:
        if cursor_x != self.cursor_x:
            self.cursor_x = cursor_x
            self.update()

    def get_table(self) -> Table:
        rows: Table = [
            (line.label, x, y)
            for line in self.series
            for x, y in zip(line.x_values, line.y_values, strict=True)
        ]
        return [("Series", self.x_label, self.y_label), *rows]

    def draw(self, painter: QPainter) -> None:
        if not self.series:
            painter.setPen(self.palette().placeholderText().color())
            painter.drawText(self.rect(), ALIGN_CENTER | Qt.TextFlag.TextWordWrap, self.placeholder)
            return
        area, x_axis, y_axis = self._compute_layout()
        for line, label, rect in self._compute_legend():
            self._draw_legend_entry(painter, line, label, rect)
        self._draw_axes(painter, area, x_axis, y_axis)
        left, bottom, width, height = area.left(), area.bottom(), area.width(), area.height()
        for line, values in zip(self.series, self._drawn_points, strict=True):
            points = [
                QPointF(left + width * x_axis.normalize(x), bottom - height * y_axis.normalize(y))
                for x, y in values
            ]
            _draw_line(painter, line, points, points[:: -max(len(points) // _MARKERS_PER_LINE, 1)])

    def draw_overlay(self, painter: QPainter) -> None:
        if self.series and self.cursor_x is not None:
            area, x_axis, _ = self._compute_layout()
            x = area.left() + area.width() * x_axis.normalize(self.cursor_x)
            painter.setPen(QPen(self.palette().placeholderText(), 1, Qt.PenStyle.DashLine))
            painter.drawLine(QLineF(x, area.top(), x, area.bottom()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.series:
            area, x_axis, _ = self._compute_layout()
            fraction = (event.position().x() - area.left()) / area.width()
            readout = self.format_readout(fraction * x_axis.maximum)
            QToolTip.showText(event.globalPosition().toPoint(), format_tooltip(readout), self)

    def leaveEvent(self, event: QEvent) -> None:
        QToolTip.hideText()

    def format_readout(self, x: float) -> str:
        """One line per series, with its first point at or after `x`."""
        lines = []
        for line in self.series:
            index = min(bisect_left(line.x_values, x), len(line.x_values) - 1)
            position = f"{self.x_label.lower()} {format_value(line.x_values[index])}"
            lines.append(f"{line.label}: {format_value(line.y_values[index])} ({position})")
        return "\n".join(lines).replace(" ", "\N{NO-BREAK SPACE}")

    def _compute_layout(self) -> tuple[QRectF, Axis, Axis]:
        metrics = self.fontMetrics()
        bottom = self._compute_legend()[0][2].top() - metrics.height() - 8
        top = metrics.height() * 1.5 + 4
        values = [y for points in self._drawn_points for _, y in points] or [0]
        if self.is_logarithmic and (positive_values := [y for y in values if y > 0]):
            y_axis = Axis.create_logarithmic(min(positive_values), max(positive_values))
        else:
            y_axis = Axis.create_linear(min(values), max(values), max(int(bottom - top) // 26, 3))
        left = max(metrics.horizontalAdvance(format_value(tick)) for tick in y_axis.ticks) + 10
        area = QRectF(left, top, self.width() - left - 20, max(bottom - top, 1))
        max_x = max(line.x_values[-1] for line in self.series)
        return area, Axis.create_linear(0, max_x, int(area.width()) // 56), y_axis

    def _compute_legend(self) -> list[tuple[Series, str, QRectF]]:
        """Flows the entries into rows, and shortens labels until `_MAX_LEGEND_ROWS` hold them."""
        metrics, padding = self.fontMetrics(), _SWATCH_WIDTH + 18
        column_count = -(-len(self.legend) // _MAX_LEGEND_ROWS)
        max_width = min(self.width() // column_count - padding, _MAX_LEGEND_LABEL_WIDTH)
        entries, x, y = [], 0, 0
        for line in self.legend:
            label = metrics.elidedText(line.label, Qt.TextElideMode.ElideMiddle, max_width)
            width = metrics.horizontalAdvance(label) + padding
            if x and x + width > self.width():
                x, y = 0, y + metrics.height()
            entries.append((line, label, QRectF(x, y, width, metrics.height())))
            x += width
        offset = self.height() - y - metrics.height() - 2
        return [(line, label, rect.translated(4, offset)) for line, label, rect in entries]

    def _draw_legend_entry(self, painter: QPainter, line: Series, label: str, rect: QRectF) -> None:
        start = QPointF(rect.left(), rect.center().y())
        end = start + QPointF(_SWATCH_WIDTH, 0)
        _draw_line(painter, line, [start, end], [(start + end) / 2])
        painter.setPen(self.palette().text().color())
        painter.drawText(rect.adjusted(_SWATCH_WIDTH + 6, 0, 0, 0), ALIGN_LEFT, label)

    def _draw_axes(self, painter: QPainter, area: QRectF, x_axis: Axis, y_axis: Axis) -> None:
        line_height, grid_color = self.fontMetrics().height(), self.palette().text().color()
        grid_color.setAlphaF(0.12)
        painter.setPen(self.palette().placeholderText().color())
        title = f"{self.y_label} by {self.x_label.lower()}"
        painter.drawText(QRectF(2, 0, self.width(), line_height), ALIGN_LEFT, title)
        for tick in x_axis.ticks:
            x = area.left() + area.width() * x_axis.normalize(tick)
            rect = QRectF(x - 40, area.bottom() + 4, 80, line_height)
            painter.drawText(rect, ALIGN_CENTER, format_value(tick))
        for tick in y_axis.ticks:
            y = round(area.bottom() - area.height() * y_axis.normalize(tick))
            rect = QRectF(0, y - line_height / 2, area.left() - 7, line_height)
            painter.drawText(rect, ALIGN_RIGHT, format_value(tick))
            painter.fillRect(QRectF(area.left(), y, area.width(), 1), grid_color)


def _downsample(line: Series) -> list[tuple[float, float]]:
    """Averages consecutive points, which also smooths per-batch noise."""
    bin_size = -(-len(line.x_values) // _MAX_DRAWN_POINTS)
    x_bins = batched(line.x_values, bin_size, strict=False)
    y_bins = batched(line.y_values, bin_size, strict=False)
    points = zip(map(fmean, x_bins), map(fmean, y_bins), strict=True)
    return [(x, y) for x, y in points if math.isfinite(y)]


def _draw_line(
    painter: QPainter, line: Series, points: list[QPointF], marker_points: list[QPointF]
) -> None:
    pen = QPen(line.color, 2, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.BevelJoin)
    if dash_pattern := _DASH_PATTERNS[line.dash_index % len(_DASH_PATTERNS)]:
        pen.setDashPattern(dash_pattern)
    painter.setPen(pen)
    painter.drawPolyline(points)
    if line.marker_index is None:
        return
    vertices = _MARKER_SHAPES[line.marker_index % len(_MARKER_SHAPES)]
    marker = QPolygonF([QPointF(x, y) for x, y in vertices])
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(line.color)
    for point in marker_points:
        painter.drawPolygon(marker.translated(point))
