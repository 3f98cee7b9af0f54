"""Splits a sentence that is too long for a network into clauses."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import chain
from math import ceil
from operator import attrgetter

import regex

from dragoman.core.common.types import Span
from dragoman.core.text.protected_spans import ProtectedSpan
from dragoman.core.text.sentence_boundaries import is_inside_span
from dragoman.core.text.unicode import UNSPACED

_MAX_WORD_LENGTH = 30  # A longer word counts as several.
_MIN_CLAUSE_WORD_COUNT = 3
_MAX_OVERRUN_RATIO = 1.5  # Up to this multiple of the limit, only punctuation justifies a split.

_WORD = regex.compile(
    rf"[{UNSPACED}]\p{{M}}*\p{{P}}{{0,{_MAX_WORD_LENGTH}}}"
    rf"|(?:(?![\s{UNSPACED}])\X\u00ad*){{1,{_MAX_WORD_LENGTH}}}"
)
_CLAUSE_PUNCTUATION = ",;:，、；：،؛—–"
_BOUND_WORD_GAP = regex.compile(
    r"(?<=\d[,;]?)\s*(?:(?:and|or|et|ou)\s+)?[-+\p{Sc}]?\d"  # A list of numbers.
    r"|(?<=\d,?\s(?:and|or|et|ou))\s+\d|\s*[:;!?»%)]|(?<=[«(])"
)


def count_words(text: str) -> int:
    """Each character of an unspaced script counts as a word."""
    return len(_WORD.findall(text))


def is_within_word_limit(text: str, max_word_count: int) -> bool:
    """May return False for a text that is just within `max_word_count`."""
    if len(text) <= max_word_count:
        return True
    if text.isascii():
        return text.count(" ") + len(text) // _MAX_WORD_LENGTH < max_word_count
    return count_words(text) <= max_word_count


def find_clauses(
    text: str,
    sentence_span: Span,
    max_word_count: int,
    protected_spans: list[ProtectedSpan],
    enclosures: list[Span],
) -> Iterator[Span]:
    """Splits into parts of similar length, never inside one of `protected_spans`."""
    words = [match.span() for match in _WORD.finditer(text, *sentence_span)]
    words = _merge_protected_words(words, protected_spans)

    def is_free_boundary(word_index: int) -> bool:
        offset = words[word_index - 1][1]
        return not is_inside_span(enclosures, offset) and not _BOUND_WORD_GAP.match(text, offset)

    first_index = 0
    while (remaining_count := len(words) - first_index) > max_word_count:
        even_index = first_index + remaining_count // ceil(remaining_count / max_word_count)
        last_index = min(first_index + max_word_count, len(words) - _MIN_CLAUSE_WORD_COUNT)
        candidates = sorted(
            range(first_index + _MIN_CLAUSE_WORD_COUNT, last_index + 1),
            key=lambda index: abs(index - even_index),
        )
        punctuated = [i for i in candidates if text[words[i - 1][1] - 1] in _CLAUSE_PUNCTUATION]
        split_index = next(filter(is_free_boundary, punctuated), None)
        if split_index is None:
            if remaining_count <= _MAX_OVERRUN_RATIO * max_word_count:
                break
            split_index = next(chain(filter(is_free_boundary, candidates), punctuated), even_index)
        yield words[first_index][0], words[split_index - 1][1]
        first_index = split_index
    yield words[first_index][0], words[-1][1]


def _merge_protected_words(words: list[Span], protected_spans: list[ProtectedSpan]) -> list[Span]:
    """Merges the `words` that one protected span overlaps."""
    merged_words: list[Span] = []
    span_index = bisect_left(protected_spans, words[0][0], key=attrgetter("end"))
    protected_end = 0
    for start, end in words:
        merged_words.append((merged_words.pop()[0] if start < protected_end else start, end))
        while span_index < len(protected_spans) and protected_spans[span_index].start < end:
            protected_end = protected_spans[span_index].end
            span_index += 1
    return merged_words
