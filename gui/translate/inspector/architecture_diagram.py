"""A diagram of where a decoder's initial state and context come from."""

from itertools import pairwise

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from dragoman.gui import theme
from dragoman.gui.plots.figure import ALIGN_CENTER, ALIGN_LEFT, Figure
from dragoman.gui.translate.inspector.attention_view import ATTENTION_DECODERS

type Point = tuple[float, float]

_WIDTH, _HEIGHT, _MAX_SCALE = 380, 118, 1.3  # The logical size, which is scaled to fit.
_ENCODER_RECT = QRectF(2, 40, 66, 30)
_STEP_RECTS = [QRectF(x, 40, 58, 30) for x in (132, 226, 320)]
_CONTEXT_Y = 94


class ArchitectureDiagram(Figure):
    def __init__(self) -> None:
        super().__init__()
        self.decoder = "original"
        self.setMinimumSize(_WIDTH * 3 // 4, _HEIGHT * 3 // 4)
        self.setAccessibleName("Decoder architecture")

    def set_decoder(self, decoder: str) -> None:
        self.decoder = decoder
        self.update()

    def draw(self, painter: QPainter) -> None:
        scale = min(self.width() / _WIDTH, self.height() / _HEIGHT, _MAX_SCALE)
        painter.translate(0, (self.height() - scale * _HEIGHT) / 2)
        painter.scale(scale, scale)
        font = painter.font()
        font.setPixelSize(12)
        painter.setFont(font)
        self._draw_steps(painter)
        if self.decoder not in ("transformer", "pretrained"):
            self._draw_hidden_states(painter)
        self._draw_contexts(painter)

    def _draw_steps(self, painter: QPainter) -> None:
        _draw_box(painter, _ENCODER_RECT, "Encoder")
        for number, rect in enumerate(_STEP_RECTS, 1):
            _draw_box(painter, rect, f"Step {number}")
            _draw_arrow(painter, [(rect.center().x(), rect.top()), (rect.center().x(), 22)])
            label_rect = QRectF(rect.left(), 2, rect.width(), 18)
            painter.drawText(label_rect, ALIGN_CENTER, f"token {number}")

    def _draw_hidden_states(self, painter: QPainter) -> None:
        start, end, y = _ENCODER_RECT.right(), _STEP_RECTS[0].left(), _ENCODER_RECT.center().y()
        if self.decoder == "v1":
            painter.drawText(QRectF(end - 56, y - 9, 36, 18), ALIGN_CENTER, "zeros")
            start = end - 18
        else:
            painter.drawText(QRectF(start, y - 20, end - start, 18), ALIGN_CENTER, "state")
        _draw_arrow(painter, [(start, y), (end, y)])
        for rect, next_rect in pairwise(_STEP_RECTS):
            _draw_arrow(painter, [(rect.right(), y), (next_rect.left(), y)])

    def _draw_contexts(self, painter: QPainter) -> None:
        """A context that is not the encoder's is dashed."""
        color, drifts = theme.get_decoder_color(self.decoder), self.decoder == "original"
        for index, rect in enumerate(_STEP_RECTS):
            if drifts and index:
                start = rect.left() - 22, rect.center().y()
                pen = QPen(color, 1.5, Qt.PenStyle.DashLine)
            else:
                start, pen = (_ENCODER_RECT.center().x(), _ENCODER_RECT.bottom()), QPen(color, 1.5)
            x = rect.center().x()
            path = [start, (start[0], _CONTEXT_Y), (x, _CONTEXT_Y), (x, rect.bottom())]
            _draw_arrow(painter, path, pen)
        has_attention = self.decoder in ATTENTION_DECODERS
        origin = "attention over every source token" if has_attention else "the summary"
        painter.drawText(QRectF(35, _CONTEXT_Y + 4, 340, 18), ALIGN_LEFT, f"context: {origin}")
        if drifts:
            label_rect = QRectF(_STEP_RECTS[1].left() - 22, _CONTEXT_Y + 4, 176, 18)
            painter.drawText(label_rect, ALIGN_LEFT, "context: its own last state")


def _draw_box(painter: QPainter, rect: QRectF, text: str) -> None:
    colors = theme.get_colors()
    painter.setPen(QColor(colors.control_border))
    painter.setBrush(QColor(colors.subtle))
    painter.drawRoundedRect(rect, 6, 6)
    painter.setPen(QColor(colors.text))
    painter.drawText(rect, ALIGN_CENTER, text)


def _draw_arrow(painter: QPainter, path: list[Point], pen: QPen | None = None) -> None:
    pen = pen or QPen(QColor(theme.get_colors().secondary_text), 1.5)
    points = [QPointF(*point) for point in path]
    angle = QLineF(points[-1], points[-2]).angle()
    corners = [points[-1] + QLineF.fromPolar(8, angle + offset).p2() for offset in (-25, 25)]
    painter.save()
    painter.setPen(pen)
    painter.drawPolyline(points)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(pen.color())
    painter.drawPolygon([points[-1], *corners])
    painter.restore()
