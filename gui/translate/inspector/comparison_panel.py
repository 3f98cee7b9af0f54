"""Compare: every decoder's translation, and where each first differs from the selected one's."""

import html
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from dragoman.core.inference.results import Token
from dragoman.core.networks.decoder_variants import DECODER_VARIANTS
from dragoman.gui import theme
from dragoman.gui.icons import get_icon
from dragoman.gui.translate.inspector.base_panel import Panel, create_scroll_area
from dragoman.gui.translate.segmented_text import SegmentState
from dragoman.gui.translate.translation_controller import TranslationController
from dragoman.gui.widgets import IconLabel, create_label, create_row_layout


class DecoderCard(theme.Card):
    def __init__(self, decoder: str) -> None:
        super().__init__()
        self._decoder = decoder
        title = create_label(DECODER_VARIANTS[decoder].label)
        theme.set_bold_font(title)
        self.output, self.scores = create_label(wrap=True), create_label(wrap=True)
        self.status = create_label(wrap=True, variant="secondary")
        self.output.setTextFormat(Qt.TextFormat.RichText)
        self.output.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.output.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.output.setAccessibleName(f"{title.text()}'s translation")
        font = self.output.font()
        font.setPointSizeF(1.2 * font.pointSizeF())
        self.output.setFont(font)
        swatch = IconLabel(get_icon("dot", decoder), 14)
        self.column.addLayout(create_row_layout(swatch, title, None))
        self.column.addWidget(self.output, stretch=1)
        self.column.addWidget(self.status)
        self.column.addWidget(self.scores)

    def show_segment(
        self, segment: SegmentState, baseline: SegmentState, scores: tuple[float, float] | None
    ) -> None:
        """`baseline` is the selected decoder's translation."""
        tokens = segment.visible_tokens
        fragments = [html.escape(token.text) for token in tokens] or [html.escape(segment.text)]
        if (index := _find_first_difference(tokens, baseline.visible_tokens)) is not None:
            fragments[index] = self._format_difference(tokens[index])
            status = f"Differs at token {index + 1}"
        elif segment is baseline:
            status = "The selected decoder"
        else:
            status = "Identical" if segment.is_complete and baseline.is_complete else "…"
        if segment.is_truncated and segment.is_complete:
            status += "\nStopped at the maximum length"
        self.output.setText("".join(fragments))
        self.status.setText(status)
        self.scores.setText("BLEU {:.3f} · chrF {:.1f}".format(*scores) if scores else "")
        self.scores.setVisible(bool(scores))

    def _format_difference(self, token: Token) -> str:
        color = theme.get_translucent_color(theme.get_decoder_color(self._decoder), 0.25)
        space = " " if token.text[:1] in ("", " ") else ""
        text = html.escape(token.text.lstrip() or token.label)
        background = color.name(QColor.NameFormat.HexArgb)
        return f'{space}<b style="background:{background}"><u>{text}</u></b>'


class ComparisonPanel(Panel):
    title = "Compare"
    needs_comparison = True

    def __init__(self, controller: TranslationController) -> None:
        super().__init__(controller)
        self.reference = QLineEdit()
        self.reference.setAccessibleName("Reference translation")
        self.reference.setPlaceholderText(
            "Type a correct translation of this sentence to see the book's BLEU, and chrF"
        )
        self.reference.setClearButtonEnabled(True)
        self.reference.textChanged.connect(controller.set_reference)
        self.setFocusProxy(self.reference)
        self.cards = {decoder: DecoderCard(decoder) for decoder in DECODER_VARIANTS}
        card_row = QWidget()
        card_layout = QHBoxLayout(card_row)
        card_layout.setContentsMargins(0, 0, 0, 0)
        for card in self.cards.values():
            card_layout.addWidget(card, stretch=1)
        layout = QVBoxLayout(self)
        layout.addWidget(create_scroll_area(card_row), stretch=1)
        layout.addLayout(create_row_layout(create_label("Reference"), self.reference))

    def refresh(self) -> None:
        comparison, config = self._state.comparison, self._state.config
        baseline = comparison.states.get(config.decoder) if config else None
        for decoder, card in self.cards.items():
            card.setVisible(decoder in comparison.states)
            if baseline and (segment := comparison.states.get(decoder)):
                card.show_segment(segment, baseline, comparison.scores.get(decoder))


def _find_first_difference(tokens: Sequence[Token], others: Sequence[Token]) -> int | None:
    pairs = enumerate(zip(tokens, others, strict=False))
    return next((index for index, (token, other) in pairs if token.id != other.id), None)
