"""Adjusts a text's segments to the entries of a translation memory.

An entry can cover more than one segment: several sentences, the clauses of a long sentence, or a
sentence with structure that the segmenter carries by rule, such as a label or a signature.
"""

import re
from collections.abc import Iterator, Sequence
from copy import replace

from dragoman.core.inference.resources.memory import TranslationMemory
from dragoman.core.text.segments import Segment, Sentence

_MAX_PREFIX_WORD_COUNT = 8  # Of a separator, at the start of an entry.
_WORD = re.compile(r"\S+")
# A line break divides blocks or list items, unless it is one break after punctuation.
_BLOCK_BOUNDARY = re.compile(r"(?<![\s.!?…,;:。！？\"”»)])\s*\n|\n\s*\n")


def merge_stored_segments(
    text: str, segments: Sequence[Segment], memory: TranslationMemory, join_lines: bool
) -> Iterator[Segment]:
    """Replaces each longest run of `segments` that `memory` holds with one segment."""
    if not segments or segments[-1].sentence.text:
        segments = [*segments, Segment("", len(text), Sentence(""))]
    index = 0
    offset = 0  # The end of the last sentence that was yielded.
    is_separator_cut = False
    while index < len(segments):
        segment = segments[index]
        start, end, last_index = _find_longest_entry(
            text, segments, index, offset, memory, join_lines
        ) or (segment.start, _get_end(segment), index)
        if is_separator_cut or start != segment.start:
            segment = replace(segment, leading_separator=text[offset:start])
        if (start, end) != (segment.start, _get_end(segment)):
            segment = Segment(segment.leading_separator, start, Sentence(text[start:end]))
        if segment.leading_separator or segment.sentence.text:
            yield segment
        is_separator_cut = end != _get_end(segments[last_index])
        index, offset = last_index + 1, end


def _find_longest_entry(
    text: str,
    segments: Sequence[Segment],
    index: int,
    min_offset: int,
    memory: TranslationMemory,
    join_lines: bool,
) -> tuple[int, int, int] | None:
    """The start, end and last segment index of the longest entry that begins at `index`."""
    first = segments[index]
    if not first.sentence.text:
        return None
    word_starts = [word.start() for word in _WORD.finditer(text, min_offset, first.start)]
    for start in [*word_starts[-_MAX_PREFIX_WORD_COUNT:], first.start]:
        longest = None
        for end, last_index in _iterate_ends(text, segments, index):
            candidate = text[start:end]
            if "\t" in candidate:  # An entry never spans table cells.
                break
            if (pair := memory.find_exact_match(candidate)) and (
                pair[0].count("\n") == candidate.count("\n")
                or (join_lines and _is_wrapped_passage(text, start, end, segments, index))
            ):
                longest = start, end, last_index
            if not memory.has_longer_source(candidate):
                break
        if longest:
            return longest
    return None


def _iterate_ends(text: str, segments: Sequence[Segment], index: int) -> Iterator[tuple[int, int]]:
    """Each offset at which an entry can end, with the index of the last segment before it."""
    for last_index in range(index, len(segments) - 1):
        end = _get_end(segments[last_index])
        yield end, last_index
        for word in _WORD.finditer(text, end, segments[last_index + 1].start):
            yield word.end(), last_index


def _is_wrapped_passage(
    text: str, start: int, end: int, segments: Sequence[Segment], index: int
) -> bool:
    """Whether no separator in `text[start:end]` is a boundary between blocks or list items."""
    while start < end:
        segment = segments[index]
        if _BLOCK_BOUNDARY.search(text, start, min(segment.start, end)):
            return False
        start, index = _get_end(segment), index + 1
    return True


def _get_end(segment: Segment) -> int:
    return segment.start + len(segment.sentence.text)
