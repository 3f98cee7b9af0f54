"""Context drift: the book's decoder bug, measured at each token beside the architecture."""

import math
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QHBoxLayout, QMenu, QPushButton, QVBoxLayout

from dragoman.core.inference.results import Token
from dragoman.core.networks.decoder_variants import DECODER_VARIANTS
from dragoman.gui import theme
from dragoman.gui.plots.export import ExportButton
from dragoman.gui.plots.figure import ALIGN_LEFT, Table
from dragoman.gui.translate.inspector.architecture_diagram import ArchitectureDiagram
from dragoman.gui.translate.inspector.base_panel import (
    NO_SENTENCE,
    EmptyMessage,
    Panel,
    create_scroll_area,
)
from dragoman.gui.translate.inspector.token_chart import TokenChart
from dragoman.gui.translate.segmented_text import SegmentState
from dragoman.gui.translate.translation_controller import TranslationController
from dragoman.gui.widgets import create_action, create_label, create_row_layout

_DRIFT_DECODERS = ("v1", "v2", "original")  # In drawing order.
_EXPLANATIONS = {
    "original": "It was trained with the encoder's summary as its context at every step. "
    "Translating, it has that for the first token only, and from then on takes its own last "
    "state. It never met such a context in training, and so it stutters.",
    "v1": "The context is the encoder's summary at every step, as in training, so it never "
    "drifts. Choose Original to see the fault that this repairs.",
    "v2": "These are Original's own weights, but the context stays the encoder's summary, as in "
    "training, so it never drifts. Choose Original to see the fault that this repairs.",
}
_ATTENTION_EXPLANATION = (
    "It computes a new context from the source at every step, in training too, so it has no "
    "summary to drift from. Choose Original to see a decoder that drifts."
)
# Sentences on which Original differs from V2: in most textbook models, and in the bundled one.
_TEXTBOOK_EXAMPLES = ("He won.", "I'm lost.", "It's late.", "Don't be sad.")
_STANDARD_EXAMPLES = (
    "I don't know where my brother lives.",
    "I would like to know where you bought this book.",
    "We have to leave early tomorrow morning.",
)
_LEGEND_ENTRY_WIDTH = 70


class DriftChart(TokenChart):
    def __init__(self) -> None:
        super().__init__("Context drift")
        self.tokens: dict[str, tuple[Token, ...]] = {}  # By decoder.

    def set_segments(self, segments: dict[str, SegmentState], axis_decoder: str) -> None:
        """The x axis is labelled with the tokens of `axis_decoder`."""
        self.tokens = {decoder: segment.visible_tokens for decoder, segment in segments.items()}
        decoded = [segment.trace.tokens for segment in segments.values() if segment.trace]
        max_drift = max([1.0, *(token.drift or 0.0 for tokens in decoded for token in tokens)])
        axis_label = DECODER_VARIANTS[axis_decoder].label
        self.set_axes(
            f"Relative distance from the summary, at {axis_label}'s tokens",
            [token.label for token in self.tokens.get(axis_decoder, ())],
            max([4, *map(len, decoded)]),
            math.ceil(2 * max_drift) / 2,
        )

    def get_table(self) -> Table:
        rows: Table = [
            (DECODER_VARIANTS[decoder].label, number, token.label, token.drift)
            for decoder, tokens in self.tokens.items()
            for number, token in enumerate(tokens, 1)
        ]
        return [("Decoder", "Position", "Token", "Drift"), *rows]

    def draw_values(self, painter: QPainter) -> None:
        line_height = self.fontMetrics().height()
        for index, (decoder, tokens) in enumerate(self.tokens.items()):
            legend_rect = QRectF(72 + _LEGEND_ENTRY_WIDTH * index, line_height + 2, 99, line_height)
            painter.drawText(legend_rect, ALIGN_LEFT, DECODER_VARIANTS[decoder].label)
            points = [self.get_point(i, token.drift or 0.0) for i, token in enumerate(tokens)]
            painter.save()
            painter.setPen(QPen(theme.get_decoder_color(decoder), 2))
            painter.drawPolyline(points)
            for point in (QPointF(legend_rect.left() - 12, legend_rect.center().y()), *points):
                _draw_marker(painter, decoder, point)
            painter.restore()


def _draw_marker(painter: QPainter, decoder: str, center: QPointF) -> None:
    """The curves of V1 and V2 coincide, so V2's marker fits inside V1's."""
    painter.setBrush(Qt.BrushStyle.NoBrush if decoder == "v1" else painter.pen().color())
    if decoder == "v1":
        painter.drawRect(QRectF(center.x() - 6, center.y() - 6, 12, 12))
    elif decoder == "v2":
        painter.drawPolygon([center + QPointF(x, y) for x, y in ((0, -3), (3, 2), (-3, 2))])
    else:
        painter.drawEllipse(center, 2.5, 2.5)


class ContextDriftPanel(Panel):
    title = "Context drift"
    needs_comparison = True
    example_selected = Signal(str)

    def __init__(self, controller: TranslationController) -> None:
        super().__init__(controller)
        self.chart, self.diagram = DriftChart(), ArchitectureDiagram()
        self.heading = create_label()
        self.explanation = create_label(wrap=True, variant="secondary")
        theme.set_bold_font(self.heading)
        self.example_menu = QMenu(self)
        self.example_menu.aboutToShow.connect(self._populate_example_menu)
        self._example_button = theme.set_variant(QPushButton("Try an example"), "menu")
        self._example_button.setAccessibleName("Try an example")
        self._example_button.setMenu(self.example_menu)
        self.setFocusProxy(self._example_button)
        self.diagram_export_button = ExportButton(lambda: self.diagram, "Ctrl+Alt+S")
        self.diagram_export_button.setText("Export diagram")
        self.diagram_export_button.setAccessibleName("Export diagram")

        diagram_layout = QVBoxLayout()
        diagram_layout.addLayout(
            create_row_layout(self.heading, None, self._example_button, self.diagram_export_button)
        )
        diagram_layout.addWidget(self.diagram, stretch=1)
        self._chart_area = create_scroll_area(self.chart)
        figure_layout = QHBoxLayout()
        figure_layout.setSpacing(theme.SPACING_XL)
        figure_layout.addLayout(diagram_layout, stretch=1)
        figure_layout.addWidget(self._chart_area, stretch=1)
        layout = QVBoxLayout(self)
        layout.addLayout(figure_layout, stretch=1)
        layout.addWidget(self.explanation)

    def get_empty_message(self) -> EmptyMessage | None:
        return None if self._state.config else NO_SENTENCE

    def refresh(self) -> None:
        """A model without Original, V1 or V2 shows only the diagram."""
        config, focused_segment = self._state.config, self._state.focused_segment
        assert config
        decoders = [name for name in _DRIFT_DECODERS if name in config.metadata.decoders]
        self.figure = self.chart if decoders else self.diagram
        self._chart_area.setVisible(bool(decoders))
        if decoders:
            segments = self._state.comparison.states | {config.decoder: focused_segment}
            self.chart.set_segments(
                {name: segment for name in decoders if (segment := segments.get(name))},
                config.decoder if config.decoder in decoders else decoders[-1],
            )
        self.heading.setText(DECODER_VARIANTS[config.decoder].label)
        self.explanation.setText(_EXPLANATIONS.get(config.decoder, _ATTENTION_EXPLANATION))
        self.diagram.set_decoder(config.decoder)
        self._example_button.setVisible(
            "original" in decoders and config.languages[0] in ("en", "")
        )

    def _populate_example_menu(self) -> None:
        config = self._state.config
        is_textbook = config and not config.metadata.has_subword_vocabulary
        self.example_menu.clear()
        for text in _TEXTBOOK_EXAMPLES if is_textbook else _STANDARD_EXAMPLES:
            select_example = partial(self.example_selected.emit, text)
            self.example_menu.addAction(create_action(self.example_menu, text, select_example))
