"""Puts a sentence's tags around the target words that are aligned with the words they enclose."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
import regex
from numpy.typing import NDArray

from dragoman.core.common.types import Span
from dragoman.core.text.edits import Edit
from dragoman.core.text.markup import Element, PlainText
from dragoman.core.text.protected_spans import ProtectedSpan, SpanType
from dragoman.core.text.unicode import SPACED_LETTER

type Matrix = NDArray[np.float32]

# An elided word such as the "l'" of "l'eau" is a word, and so is each unspaced character.
_WORD = regex.compile(
    rf"""(?i:(?:[cdjlmnst]|\w*qu)['’])(?=\w) | \x00\x01*
       | (?:{SPACED_LETTER}|\d)+(?:['’-](?:{SPACED_LETTER}|\d)+)* | (?=\p{{L}})\X""",
    regex.V1 | regex.VERBOSE,
)
_LEADING_PUNCTUATION = regex.compile(r"(?r)(?:[«‹]\s|[^\s])*\Z")
_TRAILING_PUNCTUATION = regex.compile(r"(?:\s[!?:;»›]|[^\s])*")
_DIAGONAL_WIDTH = 0.3  # As a fraction of the sentence.
_THRESHOLD = 0.5  # A target word is inside an element if this much of its alignment is.


def needs_alignment(plain: PlainText) -> bool:
    """False if every tag is before the first word or after the last."""
    text = plain.content.text

    def is_inner(element: Element) -> bool:
        offsets = element.start, element.end
        return any(text[:i].strip() and text[i:].strip() for i in offsets) or any(
            map(is_inner, element.children)
        )

    return any(map(is_inner, plain.elements))


def find_tag_edits(
    plain: PlainText,
    source_offsets: Sequence[Span],
    tokens: Sequence[str],
    target_spans: list[ProtectedSpan],
    token_alignment: Matrix | None,
) -> list[Edit]:
    """Insertions into the joined `tokens`, whose `target_spans` are never split.

    `token_alignment` has a row for each of `tokens` and a column for each of `source_offsets`.
    Without it, words are aligned by position.
    """
    source, target = plain.content.text, "".join(tokens)
    source_words, target_words = _find_words(source, plain.spans), _find_words(target, target_spans)
    alignment = _get_diagonal_prior(len(target_words), len(source_words))
    if token_alignment is not None:
        target_offsets = list(pairwise(accumulate(map(len, tokens), initial=0)))
        rows, columns = (
            _get_overlaps(target_words, target_offsets),
            _get_overlaps(source_words, source_offsets),
        )
        alignment = (rows @ token_alignment @ columns.T + 1e-6) * (alignment + 0.5)
    source_texts = [
        plain.code_by_offset.get(start, source[start:end]) for start, end in source_words
    ]
    alignment = _normalize_rows(alignment)
    is_copy = np.array(
        [[target[a:b] == text for text in source_texts] for a, b in target_words], bool
    ).reshape(alignment.shape)
    is_distinctive = np.array([len(text) > 3 or not text.islower() for text in source_texts], bool)
    alignment = _normalize_rows(alignment + (is_copy & is_distinctive) * (2 + 10 * alignment))
    projector = _Projector(source, target, source_words, target_words, alignment)
    insertions = projector.project(plain.elements, range(len(target_words)), (0, len(target)))
    return [((offset, offset), tag) for offset, tag in sorted(insertions, key=lambda item: item[0])]


@dataclass(frozen=True)
class _Projector:
    source: str
    target: str
    source_words: list[Span]
    target_words: list[Span]
    alignment: Matrix  # [target words, source words]. Rows sum to 1.

    def project(self, elements: list[Element], words: range, bounds: Span) -> list[tuple[int, str]]:
        """The offset of each tag of sibling `elements`, whose parent has `words` and `bounds`."""
        word_ranges = self._assign_words(elements, words)
        insertions_by_span: list[tuple[Span, list[tuple[int, str]]]] = []
        anchor_offset = bounds[0]
        for index, element in enumerate(elements):
            word_range = word_ranges.get(index, range(0))
            if word_range:
                start, end = self._get_span(element, word_range)
            elif not element.opening:
                start = end = bounds[0]
            elif not element.closing and not element.is_anchor:
                start = end = bounds[1]
            else:
                start = end = anchor_offset = max(self._get_anchor_offset(element), anchor_offset)
            start = min(max(start, bounds[0]), bounds[1]) if element.opening else bounds[0]
            is_unclosed = not element.closing and not element.is_anchor
            end = bounds[1] if is_unclosed else min(max(end, start), bounds[1])
            inner = self.project(element.children, word_range, (start, end))
            insertions = [(start, element.opening), *inner, (end, element.closing)]
            insertions_by_span.append(((start, end), insertions))
        return [*tags for _, tags in sorted(insertions_by_span, key=lambda item: item[0])]

    def _assign_words(self, elements: list[Element], words: range) -> dict[int, range]:
        """A range of `words` for each element that encloses a source word, by index."""
        is_free = np.zeros(len(self.target_words), bool)
        is_free[words.start : words.stop] = True
        scores = {i: s for i, e in enumerate(elements) if (s := self._score_words(e)) is not None}
        # Siblings inside one copied word, as in a chemical formula, share that word.
        ranges = {i: r for i in scores if (r := self._find_copied_word(elements[i], words))}
        for word_range in ranges.values():
            is_free[word_range.start] = False

        def get_priority(index: int) -> tuple[bool, float]:
            """An element that continues in another sentence is the most constrained."""
            return bool(elements[index].opening and elements[index].closing), -float(
                scores[index].max()
            )

        for index in sorted(scores.keys() - ranges.keys(), key=get_priority):
            max_length = max(int(is_free.sum()) - (len(scores) - len(ranges) - 1), 1)
            ranges[index] = self._find_best_range(
                elements[index], scores[index], is_free, words, max_length
            )
            is_free[ranges[index].start : ranges[index].stop] = False
        return ranges

    def _find_copied_word(self, element: Element, words: range) -> range | None:
        """The target word that equals the source word of which `element` is a proper part."""
        for start, end in self.source_words:
            if (
                start <= element.start
                and element.end <= end
                and element.end - element.start < end - start
            ):
                copies = (
                    i
                    for i in words
                    if self.target[slice(*self.target_words[i])] == self.source[start:end]
                )
                return next((range(index, index + 1) for index in copies), None)
        return None

    def _score_words(self, element: Element) -> Matrix | None:
        """How far each target word is inside `element`. None if that encloses no word."""
        is_inside = np.array(
            [a < element.end and element.start < b for a, b in self.source_words], bool
        )
        if element.start == element.end or not is_inside.any() or not self.target_words:
            return None
        return np.asarray(self.alignment[:, is_inside].sum(1) - _THRESHOLD)

    def _find_best_range(
        self,
        element: Element,
        scores: Matrix,
        is_free: NDArray[np.bool],
        words: range,
        max_length: int,
    ) -> range:
        """The run of free words with the highest total score."""
        totals = np.concatenate([[0], np.where(is_free, scores, -1e4).cumsum()])
        best_range, best_total = range(0), -1e3
        for start in words if element.opening else words[:1]:
            stops = range(start + 1, min(start + max_length, words.stop) + 1)
            for stop in stops if element.closing else [words.stop]:
                if (total := totals[stop] - totals[start]) > best_total:
                    best_range, best_total = range(start, stop), total
        return best_range

    def _get_span(self, element: Element, words: range) -> Span:
        """The span of `words`, with the adjacent punctuation if the element encloses any."""
        start, end = self.target_words[words[0]][0], self.target_words[words[-1]][1]
        inside = [(a, b) for a, b in self.source_words if a < element.end and element.start < b]
        (first_start, _), (_, last_end) = inside[0], inside[-1]
        if (
            self.source[first_start:last_end] == self.target[start:end]
        ):  # Tags may be inside a word.
            start, end = (
                start + max(element.start - first_start, 0),
                end + min(element.end - last_end, 0),
            )
        if self.source[element.start : first_start].strip():
            previous_end = self.target_words[words[0] - 1][1] if words[0] else 0
            start = _match_start(self.target, previous_end, start) if words[0] else 0
        if self.source[last_end : element.end].strip():
            end = self._skip_punctuation(words[-1])
        return start, end

    def _get_anchor_offset(self, element: Element) -> int:
        """After the target word that is aligned with the source word before `element`."""
        offset = element.start
        index = sum(start < offset for start, _ in self.source_words) - 1
        if not self.source[offset:].strip():
            return len(self.target)
        if index < 0 or not self.target_words:
            return 0
        word_index = int(self.alignment[:, index].argmax())
        if self.source[self.source_words[index][1] : offset].strip():
            return self._skip_punctuation(word_index)
        return self.target_words[word_index][1]

    def _skip_punctuation(self, word_index: int) -> int:
        if word_index + 1 == len(self.target_words):
            return len(self.target.rstrip())
        end, next_start = self.target_words[word_index][1], self.target_words[word_index + 1][0]
        match = _TRAILING_PUNCTUATION.match(self.target, end, next_start)
        return match.end() if match else end


def _match_start(text: str, min_offset: int, offset: int) -> int:
    match = _LEADING_PUNCTUATION.match(text, min_offset, offset)
    return match.start() if match and match.start() > min_offset else offset


def _find_words(text: str, spans: list[ProtectedSpan]) -> list[Span]:
    """A protected span counts as one word, unless it is a bracket."""
    characters = list(text)
    for start, end, kind in spans:
        if kind != SpanType.MARK or text[start:end] not in "()[]":
            characters[start:end] = "\x00" + "\x01" * (end - start - 1)
    return [match.span() for match in _WORD.finditer("".join(characters))]


def _get_overlaps(words: list[Span], tokens: Sequence[Span]) -> Matrix:
    word_spans, token_spans = np.array(words).reshape(-1, 2), np.array(tokens).reshape(-1, 2)
    return np.asarray(
        (word_spans[:, :1] < token_spans[:, 1]) & (token_spans[:, 0] < word_spans[:, 1:]),
        np.float32,
    )


def _get_diagonal_prior(row_count: int, column_count: int) -> Matrix:
    rows, columns = (
        (np.arange(count) + 0.5) / max(count, 1) for count in (row_count, column_count)
    )
    return np.asarray(np.exp(-(((rows[:, None] - columns) / _DIAGONAL_WIDTH) ** 2)), np.float32)


def _normalize_rows(matrix: Matrix) -> Matrix:
    return np.asarray(matrix / (matrix.sum(1, keepdims=True) + 1e-12), np.float32)
