"""Scores over several seeds: a dot per seed, and a bar for the mean and standard deviation."""

from collections.abc import Iterator

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from dragoman.core.networks.decoder_variants import DECODER_VARIANTS
from dragoman.gui import theme
from dragoman.gui.plots.figure import ALIGN_CENTER, ALIGN_LEFT, ALIGN_RIGHT, Figure, Table
lazy from dragoman.core.training.seed_experiment import ExperimentResult, SeedScores

_TICKS = (0, 0.2, 0.4, 0.6, 0.8, 1)


class SeedScorePlot(Figure):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Scores by seed")
        self._groups: dict[str, dict[str, SeedScores]] = {}

    def set_result(self, result: ExperimentResult) -> None:
        groups = {
            "The book’s four sentences": result.book_scores,
            "All training sources": result.corpus_scores,
        }
        self._groups = {title: scores for title, scores in groups.items() if scores}
        row_count = sum(len(scores) + 1 for scores in self._groups.values()) + 1
        self.setFixedHeight(row_count * self._get_row_height())
        self.setAccessibleDescription(
            "; ".join(f"{title}, {name}: {s}" for title, name, s in self._iterate_rows())
        )
        self.update()

    def get_table(self) -> Table:
        rows: Table = [
            (title, decoder, seed, value, scores.mean, scores.standard_deviation)
            for title, decoder, scores in self._iterate_rows()
            for seed, value in enumerate(scores.values)
        ]
        return [
            ("Sentences", "Decoder", "Seed", "Book’s BLEU", "Mean", "Standard deviation"),
            *rows,
        ]

    def draw(self, painter: QPainter) -> None:
        colors, metrics, height = theme.get_colors(), self.fontMetrics(), self._get_row_height()
        left = metrics.horizontalAdvance("Transformer") + theme.SPACING_L
        width = self.width() - left - metrics.horizontalAdvance("0.00 ± 0.00") - theme.SPACING_XL
        top = 0
        for title, scores_by_decoder in self._groups.items():
            painter.setPen(QColor(colors.secondary_text))
            painter.drawText(QRectF(0, top, self.width(), height), ALIGN_LEFT, title)
            for decoder, scores in scores_by_decoder.items():
                top += height
                row = QRectF(0, top, self.width() - 2, height)
                painter.setPen(QColor(colors.text))
                painter.drawText(row, ALIGN_LEFT, DECODER_VARIANTS[decoder].label)
                painter.drawText(row, ALIGN_RIGHT, str(scores))
                _draw_scores(painter, QRectF(left, top, width, height), decoder, scores)
            top += height
        painter.setPen(QColor(colors.secondary_text))
        for tick in _TICKS:
            rect = QRectF(left + width * tick - 20, top, 40, height)
            painter.drawText(rect, ALIGN_CENTER, f"{tick:g}")

    def _get_row_height(self) -> int:
        return self.fontMetrics().height() + theme.SPACING_S

    def _iterate_rows(self) -> Iterator[tuple[str, str, SeedScores]]:
        for title, scores_by_decoder in self._groups.items():
            for decoder, scores in scores_by_decoder.items():
                yield title, decoder, scores


def _draw_scores(painter: QPainter, area: QRectF, decoder: str, scores: SeedScores) -> None:
    def get_x(value: float) -> float:
        return area.left() + area.width() * min(max(value, 0), 1)

    color, y = theme.get_decoder_color(decoder), area.center().y()
    for tick in _TICKS:
        grid_line = QRectF(round(get_x(tick)), area.top(), 1, area.height())
        painter.fillRect(grid_line, QColor(theme.get_colors().border))
    low, high = (get_x(scores.mean + sign * scores.standard_deviation) for sign in (-1, 1))
    painter.fillRect(QRectF(low, y - 7, high - low, 14), theme.get_translucent_color(color, 0.22))
    painter.fillRect(QRectF(get_x(scores.mean) - 1, y - 9, 2, 18), color)
    painter.setPen(QPen(color, 1.5))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for value in scores.values:
        painter.drawEllipse(QPointF(get_x(value), y), 3, 3)
