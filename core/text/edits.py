"""Replaces spans of a text, and maps offsets between the text before and after."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Self

from dragoman.core.common.types import Span

type Edit = tuple[Span, str]  # A span and its replacement. Lists of edits are sorted and disjoint.
type _Resize = tuple[int, int, int]  # The start and end of a span, and its new length.


@dataclass(frozen=True, slots=True)
class EditedText:
    """A text and the rounds of edits that produced it."""

    text: str
    history: tuple[Sequence[Edit], ...] = ()

    def apply(self, edits: Sequence[Edit]) -> Self:
        return type(self)(apply_edits(self.text, edits), (*self.history, edits)) if edits else self

    def map_to_original(self, span: Span) -> Span:
        for edits in reversed(self.history):
            span = _map_span(_invert_edits(edits), span)
        return span

    def map_from_original(self, span: Span) -> Span:
        for edits in self.history:
            span = _map_span(_get_resizes(edits), span)
        return span


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    parts, offset = [], 0
    for (start, end), replacement in edits:
        parts += [text[offset:start], replacement]
        offset = end
    return "".join(parts) + text[offset:]


def edit_tokens(tokens: list[str], find_edits: Callable[[str], Iterable[Edit]]) -> list[str]:
    """Edits the joined `tokens`. A replacement belongs to the token in which its span starts."""
    text = "".join(tokens)
    if not (edits := list(find_edits(text))):
        return tokens
    text, resizes = apply_edits(text, edits), _get_resizes(edits)
    ends = [_map_offset(resizes, end, is_end=True) for end in accumulate(map(len, tokens[:-1]))]
    return [text[start:end] for start, end in pairwise([0, *ends, len(text)])]


def _get_resizes(edits: Sequence[Edit]) -> list[_Resize]:
    return [(start, end, len(replacement)) for (start, end), replacement in edits]


def _invert_edits(edits: Sequence[Edit]) -> list[_Resize]:
    resizes, shift = [], 0
    for start, end, length in _get_resizes(edits):
        resizes.append((start + shift, start + shift + length, end - start))
        shift += length - (end - start)
    return resizes


def _map_span(resizes: list[_Resize], span: Span) -> Span:
    start = _map_offset(resizes, span[0], is_end=False)
    return start, max(_map_offset(resizes, span[1], is_end=True), start)


def _map_offset(resizes: list[_Resize], offset: int, is_end: bool) -> int:
    """An offset inside a replaced span maps to the start or the end of the replacement."""
    shift = 0
    for start, end, length in resizes:
        if offset < start or (offset == start and is_end):
            break
        if offset < end:
            return start + shift + length * is_end
        shift += length - (end - start)
    return offset + shift
