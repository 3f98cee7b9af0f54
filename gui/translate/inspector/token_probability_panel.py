"""Confidence: each token's probability, and alternatives that the user can force."""

from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPen, QShortcut
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QProgressBar, QVBoxLayout

from dragoman.core.inference.results import Token
from dragoman.gui import theme
from dragoman.gui.plots.figure import ALIGN_CENTER, ALIGN_RIGHT, Table
from dragoman.gui.translate.inspector.base_panel import Panel, create_scroll_area
from dragoman.gui.translate.inspector.token_chart import TokenChart
from dragoman.gui.translate.translation_controller import TranslationController
from dragoman.gui.widgets import create_button, create_label, create_row_layout

_ALTERNATIVE_COUNT = 5
_BAR_MAXIMUM = 1000


class ProbabilityChart(TokenChart):
    min_step_width = 36
    tick_format = ".0%"
    token_selected = Signal(int)  # By a click or the arrow keys.

    def __init__(self) -> None:
        super().__init__("Token probabilities")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.tokens: tuple[Token, ...] = ()
        self.selected_index, self._decoder = 0, "original"

    def set_tokens(self, tokens: tuple[Token, ...], step_count: int, decoder: str) -> None:
        self.tokens, self._decoder = tokens, decoder
        labels = [token.label for token in tokens]
        self.set_axes("Probability of each output token", labels, step_count, 1.0)

    def get_table(self) -> Table:
        rows: Table = [
            (number, token.label, token.probability) for number, token in enumerate(self.tokens, 1)
        ]
        return [("Position", "Token", "Probability"), *rows]

    def draw_values(self, painter: QPainter) -> None:
        line_height, color = self.fontMetrics().height(), theme.get_decoder_color(self._decoder)
        offset = QPointF(0.3 * self.step_width, 0)
        for index, token in enumerate(self.tokens):
            top = self.get_point(index, token.probability)
            painter.fillRect(QRectF(top - offset, self.get_point(index, 0) + offset), color)
            label_rect = QRectF(top.x() - 30, top.y() - line_height - 1, 60, line_height)
            painter.drawText(label_rect, ALIGN_CENTER, f"{token.probability:.0%}")

    def draw_overlay(self, painter: QPainter) -> None:
        if self.tokens:
            left = self.get_point(self.selected_index, 0).x() - self.step_width / 2
            top = self.fontMetrics().height() + 4
            bottom = self.get_point(0, 0).y() + 4
            painter.setPen(QPen(self.palette().text(), 2 if self.hasFocus() else 1))
            painter.drawRoundedRect(QRectF(left, top, self.step_width, bottom - top), 5, 5)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._select_token(self.find_token_index(event.position().x()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if offset := {Qt.Key.Key_Left.value: -1, Qt.Key.Key_Right.value: 1}.get(event.key()):
            self._select_token(self.selected_index + offset)
        else:
            super().keyPressEvent(event)

    def _select_token(self, token_index: int) -> None:
        if 0 <= token_index < len(self.tokens):
            self.token_selected.emit(token_index)


class TokenProbabilityPanel(Panel):
    title = "Confidence"

    def __init__(self, controller: TranslationController) -> None:
        super().__init__(controller)
        self._requested_index = 0  # May exceed the tokens that are visible so far.
        self.figure = self.chart = ProbabilityChart()
        self.chart.token_selected.connect(self.select_token)
        self.setFocusProxy(self.chart)
        self._chart_area = create_scroll_area(self.chart)
        self.undo_button = create_button(
            "Undo my choices", lambda: controller.force_prefix((), 0), icon="undo", variant="link"
        )
        hint = create_label(
            "Click a token, here or in the output, or use ← and →.", wrap=True, variant="secondary"
        )
        chart_layout = QVBoxLayout()
        chart_layout.addWidget(self._chart_area, stretch=1)
        chart_layout.addLayout(create_row_layout(hint, self.undo_button, stretched=hint))

        self.heading = create_label(wrap=True)
        ranks = range(_ALTERNATIVE_COUNT)
        self.alternative_buttons = [
            create_button("", partial(self._force_alternative, rank), variant="chip")
            for rank in ranks
        ]
        self._bars = [QProgressBar(textVisible=False, maximum=_BAR_MAXIMUM) for _ in ranks]
        self.probability_labels = [create_label() for _ in ranks]
        layout = QHBoxLayout(self)
        layout.setSpacing(theme.SPACING_XL)
        layout.addLayout(chart_layout, stretch=2)
        layout.addLayout(self._create_alternatives_layout(), stretch=1)

    def _create_alternatives_layout(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setSpacing(theme.SPACING_XS)
        grid.addWidget(self.heading, 0, 0, 1, 4)
        rows = zip(self.alternative_buttons, self._bars, self.probability_labels, strict=True)
        for number, (button, bar, label) in enumerate(rows, 1):
            key_label = create_label(str(number), variant="secondary")
            for column, widget in enumerate((key_label, button, bar, label)):
                grid.addWidget(widget, number, column)
            button.setMinimumWidth(120)
            bar.setAccessibleName("Probability")
            label.setAlignment(ALIGN_RIGHT)
            shortcut = QShortcut(str(number), self)
            shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            shortcut.activated.connect(button.click)
        grid.setColumnStretch(2, 1)
        grid.setRowStretch(_ALTERNATIVE_COUNT + 1, 1)
        return grid

    def select_token(self, token_index: int) -> None:
        self._requested_index = token_index
        self.refresh()

    def refresh(self) -> None:
        config, segment, chart = self._state.config, self._state.focused_segment, self.chart
        if not (config and segment):
            return
        tokens = segment.visible_tokens
        last_index = max(len(tokens) - 1, 0)
        if self._controller.is_stepping and len(tokens) != len(chart.tokens):
            self._requested_index = last_index
        chart.set_tokens(tokens, len(segment.trace.tokens) if segment.trace else 0, config.decoder)
        if (index := min(self._requested_index, last_index)) != chart.selected_index:
            chart.selected_index = index
            self._chart_area.ensureVisible(int(chart.get_point(index, 0).x()), 0)
        self.undo_button.setVisible(bool(segment.forced_ids))
        self.heading.setText(f"Likeliest as token {index + 1}. Choose one to force it:")
        self._show_alternatives(tokens[index] if tokens else None)

    def _show_alternatives(self, token: Token | None) -> None:
        alternatives = token.alternatives if token else ()
        self.chart.setAccessibleDescription(
            f"{token.label}: {_format_probability(token.probability)}" if token else ""
        )
        for rank, button in enumerate(self.alternative_buttons):
            alternative = alternatives[rank] if rank < len(alternatives) else None
            label = alternative.label if alternative else ""
            probability = alternative.probability if alternative else 0
            is_current = alternative and token and alternative.id == token.id
            button.setText(("✓ " if is_current else "") + label.replace("&", "&&"))
            button.setAccessibleName(f"Force {label}" if alternative else "No alternative")
            button.setEnabled(alternative is not None)
            self._bars[rank].setValue(round(_BAR_MAXIMUM * probability))
            self.probability_labels[rank].setText(label and _format_probability(probability))

    def _force_alternative(self, rank: int) -> None:
        *kept_tokens, token = self.chart.tokens[: self.chart.selected_index + 1]
        ids = *(kept_token.id for kept_token in kept_tokens), token.alternatives[rank].id
        self._controller.force_prefix(ids, len(kept_tokens))


def _format_probability(probability: float) -> str:
    return f"{probability:.1%}" if probability >= 0.001 else "<0.1%"
