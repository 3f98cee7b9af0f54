"""The source text as segments, each with its translation and how much of that is visible."""

import sys
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress, count
from operator import ne
from typing import NamedTuple

from dragoman.core.common.types import Span
from dragoman.core.inference.results import DecodingTrace, NBestEntry, Token, TranslationResult
from dragoman.core.text.segments import Sentence

ALL_TOKENS = sys.maxsize
# Qt lays out a whole paragraph at each change, so the output pane breaks up a very long one.
PARAGRAPH_SEPARATOR = "\u2029"  # Replaces the space at such a break.


def get_utf16_length(text: str) -> int:
    """Qt's positions count UTF-16 code units."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def find_differing_indices(first: Iterable[str], second: Iterable[str]) -> Iterator[int]:
    return compress(count(), map(ne, first, second, strict=False))


@dataclass(eq=False, slots=True)
class SegmentState:
    """One sentence's translation. Decoding runs ahead of the display."""

    sentence: Sentence
    text: str = ""  # The visible part of the model's output.
    override_text: str = ""  # Shown instead: a memory match, or a suggestion that was selected.
    is_from_memory: bool = False  # `override_text` is an exact match.
    visible_count: int = 0  # How many tokens may be visible.
    trace: DecodingTrace | None = None  # None if it came from a batch or only from the memory.
    is_translated: bool = False
    is_truncated: bool = False
    forced_ids: tuple[int, ...] = ()  # The prefix that the user selected.
    n_best: tuple[NBestEntry, ...] = ()
    unknown_spans: tuple[Span, ...] = ()
    _previous_text: str = ""  # Stays visible for as long as a new decoding repeats it.
    _received_count: int = 0  # The length of the current decoding's latest trace.

    @property
    def visible_tokens(self) -> tuple[Token, ...]:
        return self.trace.tokens[: self.visible_count] if self.trace else ()

    @property
    def is_complete(self) -> bool:
        """Whether it is translated and fully visible."""
        return self.is_translated and (
            not self.trace or self.visible_count >= len(self.trace.tokens)
        )

    @property
    def has_user_selection(self) -> bool:
        return bool(self.forced_ids or (self.override_text and not self.is_from_memory))

    def start_decoding(self) -> None:
        self.is_translated, self._previous_text, self._received_count = False, self.text, 0

    def update_trace(self, trace: DecodingTrace, is_final: bool = False) -> None:
        if len(trace.tokens) < self._received_count:  # A retry has started.
            self._previous_text = self.text
        self._received_count = len(trace.tokens)
        if self._previous_text:
            if not is_final and self._previous_text.startswith(trace.text):
                return
            self._previous_text = ""
            self.visible_count = max(self.visible_count, len(trace.tokens))
        self.trace, self.is_truncated, self.is_translated = trace, trace.truncated, is_final
        self.show_tokens(self.visible_count)

    def set_result(self, result: TranslationResult) -> None:
        self.is_from_memory = result.from_memory
        self.text, self.override_text = (
            ("", result.text) if result.from_memory else (result.text, "")
        )
        self.trace, self.visible_count = None, ALL_TOKENS
        self.is_translated, self.is_truncated = True, result.truncated

    def show_tokens(self, visible_count: int) -> None:
        self.visible_count = visible_count
        if self.trace:
            self.text = "".join(token.text for token in self.visible_tokens)

    def show_next_token(self) -> None:
        if self.visible_count <= len(self.trace.tokens if self.trace else ()):
            self.show_tokens(self.visible_count + 1)

    def force_prefix(self, ids: tuple[int, ...], kept_count: int) -> None:
        """Requests a decoding that starts with `ids`, of which `kept_count` stay visible."""
        self.forced_ids, self.override_text, self.is_from_memory = ids, "", False
        self.is_translated = self.is_truncated = False
        if self.trace:
            self.trace = replace(self.trace, tokens=self.trace.tokens[:kept_count], finished=False)
        self.show_tokens(kept_count + 1)


class SegmentOccurrence(NamedTuple):
    """A sentence's position in the text. Equal sentences share a state."""

    leading_separator: str
    start: int  # A position in the source pane.
    state: SegmentState

    def get_source_span(self, span: Span) -> Span:
        """Converts offsets in the sentence to positions in the source pane."""
        start, end = (get_utf16_length(self.state.sentence.text[:offset]) for offset in span)
        return self.start + start, self.start + end


class SegmentedText:
    """A whole text. It may have tens of thousands of sentences, and is read at every frame."""

    def __init__(
        self,
        text: str = "",
        occurrences: Sequence[SegmentOccurrence] = (),
        trailing_separator: str = "",
    ) -> None:
        self.text, self.occurrences = text, occurrences
        self._trailing_separator = trailing_separator
        self._ordered_states = [occurrence.state for occurrence in occurrences]
        self.states = {state.sentence: state for state in self._ordered_states}
        self._texts, self._chunks = [""] * len(occurrences), [""] * len(occurrences)
        self.get_output_chunks()

    def find_occurrence_index(self, position: int) -> int:
        """The index of the sentence at, or else before, `position` in the source pane."""
        index = bisect_right(self.occurrences, position, key=lambda occurrence: occurrence.start)
        return max(index - 1, 0)

    def inherit_visible_text(self, previous: SegmentedText) -> None:
        """Gives each new state the text of the one it replaces, so that an edit blanks nothing."""
        for state, old_state in zip(self._ordered_states, previous._ordered_states, strict=False):
            if state is old_state or state.text or state.is_translated:
                continue
            if state.sentence == old_state.sentence:
                state.forced_ids = old_state.forced_ids
            elif old_state.sentence in self.states:
                continue
            state.text = old_state.override_text or old_state.text

    def get_output_chunks(self) -> list[str]:
        """The visible output: one chunk for each occurrence, then the trailing separator."""
        previous_texts = self._texts
        self._texts = [state.override_text or state.text for state in self._ordered_states]
        for index in find_differing_indices(previous_texts, self._texts):
            text = self._texts[index]
            self._chunks[index] = text and self.occurrences[index].leading_separator + text
        shows_trailing_separator = not self._chunks or self._chunks[-1]
        return [*self._chunks, self._trailing_separator if shows_trailing_separator else ""]
