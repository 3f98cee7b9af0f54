"""Connects the two editors to the controller, and highlights spans in each."""

from collections.abc import Iterator
from itertools import accumulate

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QTextCharFormat

from dragoman.core.common.types import Span
from dragoman.gui import theme
from dragoman.gui.translate.editors import Editor, Highlight, OutputEditor
from dragoman.gui.translate.segmented_text import SegmentOccurrence, get_utf16_length
from dragoman.gui.translate.translation_controller import TranslationController

_DEBOUNCE_LENGTH = 20_000  # Characters. A longer text is read only when typing pauses.
_DEBOUNCE_MS = 300
_MIN_RELATIVE_WEIGHT = 0.1  # Of the largest attention weight.


class EditorPair(QObject):
    source_edited = Signal()
    token_selected = Signal(int)  # In the focused sentence, by a click or the caret.
    token_hovered = Signal(object)  # In the focused sentence, or None.

    def __init__(self, controller: TranslationController) -> None:
        super().__init__(controller)
        self._controller, self._state = controller, controller.state
        self._shows_probabilities = self._shows_attention = False
        self._highlighted_token: tuple[int, int] | None = None  # Occurrence and token indices.
        self.source, self.output = Editor("Source text"), OutputEditor()
        self.output.setReadOnly(True)  # A correction needs a source.
        self._debounce_timer = QTimer(self, singleShot=True, interval=_DEBOUNCE_MS)
        self._debounce_timer.timeout.connect(self._submit_text)
        for editor in (self.source, self.output):
            editor.viewport_changed.connect(
                self._update_highlights, Qt.ConnectionType.QueuedConnection
            )
        self.source.textChanged.connect(self._on_source_changed)
        self.source.cursorPositionChanged.connect(self._on_source_caret_moved)
        self.output.caret_moved.connect(self._on_output_caret_moved)
        self.output.position_hovered.connect(self._on_output_hovered)
        controller.changed.connect(self._update_output)

    @property
    def is_debouncing(self) -> bool:
        return self._debounce_timer.isActive()

    def set_font_size(self, point_size: int) -> None:
        self.source.set_font_size(point_size)
        self.output.set_font_size(point_size)

    def set_highlighting(self, shows_probabilities: bool, shows_attention: bool) -> None:
        self._shows_probabilities, self._shows_attention = shows_probabilities, shows_attention
        self._update_highlights()

    def highlight_token(self, token_index: int | None) -> None:
        """`token_index` refers to the focused sentence."""
        focus_index = self._state.focus_index
        self._highlighted_token = None if token_index is None else (focus_index, token_index)
        self._update_highlights()

    def _on_source_changed(self) -> None:
        self.source_edited.emit()
        self.output.setReadOnly(self.source.document().isEmpty())
        if self.source.document().characterCount() > _DEBOUNCE_LENGTH:
            self._debounce_timer.start()
        else:
            self._submit_text()

    def _submit_text(self) -> None:
        self._debounce_timer.stop()
        self._highlighted_token = None
        self._controller.set_text(self.source.text(), self.source.textCursor().position())

    def _on_source_caret_moved(self) -> None:
        self._controller.set_caret_position(self.source.textCursor().position())

    def _on_output_caret_moved(self, position: int) -> None:
        if indices := self._find_token(position):
            self._controller.set_caret_position(self._state.document.occurrences[indices[0]].start)
            self.token_selected.emit(indices[1])
            self.highlight_token(indices[1])

    def _on_output_hovered(self, position: int | None) -> None:
        if not self._shows_attention:
            return
        indices = None if position is None else self._find_token(position)
        if indices != self._highlighted_token:
            self._highlighted_token = indices
            is_focused = indices and indices[0] == self._state.focus_index
            self.token_hovered.emit(indices[1] if indices and is_focused else None)
            self._update_highlights()

    def _find_token(self, position: int) -> tuple[int, int] | None:
        index = self.output.find_chunk_index(position)
        if self.output.is_edited or index >= len(self._state.document.occurrences):
            return None
        spans = enumerate(self._get_token_spans(index))
        return index, next((token_index for token_index, span in spans if position <= span[1]), 0)

    def _get_token_spans(self, index: int) -> list[Span]:
        """The positions of an occurrence's tokens in the output, without leading spaces."""
        separator, _, segment = self._state.document.occurrences[index]
        texts = [] if segment.override_text else [token.text for token in segment.visible_tokens]
        start = self.output.get_chunk_start(index) + get_utf16_length(separator)
        ends = list(accumulate(map(get_utf16_length, texts), initial=start))[1:]
        return [
            (end - get_utf16_length(text.lstrip()), end)
            for text, end in zip(texts, ends, strict=True)
        ]

    def _update_output(self) -> None:
        self.output.set_chunks(self._state.document.get_output_chunks())
        self._update_highlights()

    def _update_highlights(self) -> None:
        if not self._state.config:
            self.source.set_highlights(())
        elif self._state.is_current and not self.is_debouncing:
            self.source.set_highlights(self._iterate_source_highlights())
        self.output.set_highlights(
            () if self.output.is_edited else self._iterate_output_highlights()
        )

    def _iterate_source_highlights(self) -> Iterator[Highlight]:
        document = self._state.document
        first, last = map(document.find_occurrence_index, self.source.get_visible_span())
        wave = _create_underline(QTextCharFormat.UnderlineStyle.WaveUnderline)
        for occurrence in document.occurrences[first : last + 1]:
            for span in occurrence.state.unknown_spans:
                yield occurrence.get_source_span(span), wave
        if self._shows_attention and self._highlighted_token:
            index, token_index = self._highlighted_token
            if index < len(document.occurrences):
                yield from _iterate_attention_highlights(document.occurrences[index], token_index)

    def _iterate_output_highlights(self) -> Iterator[Highlight]:
        occurrences, colors = self._state.document.occurrences, theme.get_colors()
        first, last = map(self.output.find_chunk_index, self.output.get_visible_span())
        for index in range(first, min(last + 1, len(occurrences))):
            segment, end = occurrences[index].state, self.output.get_chunk_start(index + 1)
            sentence_span = end - get_utf16_length(segment.override_text or segment.text), end
            if segment.is_from_memory:
                yield sentence_span, _create_background(QColor(colors.success_subtle))
            elif segment.is_truncated and segment.is_complete and not segment.override_text:
                yield sentence_span, _create_underline(QTextCharFormat.UnderlineStyle.DashUnderline)
            if self._shows_probabilities or self._shows_attention:
                yield from self._iterate_token_highlights(index)

    def _iterate_token_highlights(self, index: int) -> Iterator[Highlight]:
        tokens = self._state.document.occurrences[index].state.visible_tokens
        for token_index, span in enumerate(self._get_token_spans(index)):
            if self._highlighted_token == (index, token_index):
                yield span, _create_accent_background(0.35)
            elif self._shows_probabilities:
                color = theme.get_probability_color(tokens[token_index].probability)
                yield span, _create_background(color)


def _iterate_attention_highlights(
    occurrence: SegmentOccurrence, token_index: int
) -> Iterator[Highlight]:
    tokens, trace = occurrence.state.visible_tokens, occurrence.state.trace
    if not trace or trace.pivot_text or token_index >= len(tokens):
        return  # On a pivot route, the spans refer to the pivot text.
    if weights := tokens[token_index].attention:
        for span, weight in zip(trace.source_spans, weights, strict=True):
            if (relative_weight := weight / max(weights)) >= _MIN_RELATIVE_WEIGHT:
                background = _create_accent_background(0.5 * relative_weight)
                yield occurrence.get_source_span(span), background


def _create_accent_background(opacity: float) -> QTextCharFormat:
    return _create_background(theme.get_translucent_color(theme.get_colors().accent, opacity))


def _create_background(color: QColor) -> QTextCharFormat:
    text_format = QTextCharFormat()
    text_format.setBackground(color)
    return text_format


def _create_underline(style: QTextCharFormat.UnderlineStyle) -> QTextCharFormat:
    text_format = QTextCharFormat()
    text_format.setUnderlineStyle(style)
    text_format.setUnderlineColor(QColor(theme.get_colors().error))
    return text_format
