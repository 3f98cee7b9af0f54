"""The first stage of the text pipeline: divides a text into sentences and separators."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import regex

from dragoman.core.common.languages import get_language_code
from dragoman.core.common.types import Span
from dragoman.core.text.abbreviations import learn_abbreviations
from dragoman.core.text.alternatives import split_alternatives
from dragoman.core.text.clause_splitting import count_words, find_clauses, is_within_word_limit
from dragoman.core.text.line_wrapping import HYPHENS, LINE_BREAK, SOFT_HYPHEN
from dragoman.core.text.protected_spans import ProtectedSpanDetector
from dragoman.core.text.segments import Segment, Sentence
from dragoman.core.text.sentence_boundaries import SentenceBoundaryFinder, find_enclosures
from dragoman.core.text.structure import StructureParser
from dragoman.core.text.wrap_detection import join_wrapped_passages

_FIT_SAMPLE_SIZE = 10_000
_FIT_LENGTH_QUANTILE = 0.995
_FIT_LENGTH_MARGIN = 1.25
_MIN_WORD_LIMIT, _MAX_WORD_LIMIT = 12, 100

# Matches a passage that has no terminal punctuation before its end, and no slash.
_SINGLE_SENTENCE = re.compile(r"""[\w\s,:'’"“”«»()-]*+[.!?]*+""")


@dataclass(frozen=True)
class SentenceSegmenter:
    language: str
    target_uses_word_spacing: bool = True
    max_word_count: int = 60  # A longer sentence is translated clause by clause.
    abbreviations: frozenset[str] = frozenset()

    @classmethod
    def fit(cls, sources: Sequence[str], language: str, target_uses_word_spacing: bool) -> Self:
        """Limits sentence length, since a network drops words from inputs longer than `sources`."""
        sample = sources[:: len(sources) // _FIT_SAMPLE_SIZE + 1]
        word_counts = sorted(map(count_words, sample))
        limit = int(_FIT_LENGTH_MARGIN * word_counts[int(_FIT_LENGTH_QUANTILE * len(word_counts))])
        max_word_count = min(max(limit, _MIN_WORD_LIMIT), _MAX_WORD_LIMIT)
        return cls(language, target_uses_word_spacing, max_word_count, learn_abbreviations(sources))

    def split(
        self, text: str, detector: ProtectedSpanDetector, join_lines: bool = True
    ) -> Iterator[Segment]:
        """With `join_lines`, a hard-wrapped sentence is one segment that keeps its line breaks."""
        language_code = self._language_code
        passages = StructureParser(text, detector).find_passages()
        spans = (
            join_wrapped_passages(text, passages, language_code)
            if join_lines
            else (passage[:2] for passage in passages)
        )
        offset = 0
        for passage_start, passage_end in spans:
            passage = text[passage_start:passage_end]
            if _SINGLE_SENTENCE.fullmatch(passage) and is_within_word_limit(
                passage, self.max_word_count
            ):
                yield Segment(text[offset:passage_start], passage_start, Sentence(passage))
                offset = passage_end
                continue
            for (start, end), is_continuation in self._split_passage(passage, detector):
                start, end = passage_start + start, passage_start + end
                separator = text[offset:start]
                if offset > passage_start:
                    separator = self._adapt_separator(separator)
                yield Segment(separator, start, Sentence(text[start:end], is_continuation))
                offset = end
        if offset < len(text):
            yield Segment(text[offset:], len(text), Sentence(""))

    @cached_property
    def _language_code(self) -> str:
        return get_language_code(self.language) or "en"

    def _adapt_separator(self, separator: str) -> str:
        """The separator of two sentences of one passage, as the target language writes it."""
        if self.target_uses_word_spacing:
            return separator or " "
        is_inline_space = separator.isspace() and not LINE_BREAK.search(separator)
        return "" if is_inline_space else separator

    def _split_passage(
        self, passage: str, detector: ProtectedSpanDetector
    ) -> Iterator[tuple[Span, bool]]:
        """Yields the span of each sentence or clause, and whether it continues the previous one."""
        if "\n" in passage or "\r" in passage:
            passage = LINE_BREAK.sub(_mask_line_break, passage)
        protected_spans = detector.find(passage)
        enclosures = find_enclosures(passage)
        short_enclosures = [
            (start, end)
            for start, end in enclosures
            if is_within_word_limit(passage[start:end], self.max_word_count)
        ]
        finder = SentenceBoundaryFinder(
            passage, self._language_code, self.abbreviations, protected_spans, short_enclosures
        )
        for span in finder.find_sentences():
            if is_within_word_limit(passage[span[0] : span[1]], self.max_word_count):
                for alternative in split_alternatives(passage, span):
                    yield alternative, False
            else:
                clauses = find_clauses(
                    passage, span, self.max_word_count, protected_spans, enclosures
                )
                for index, clause in enumerate(clauses):
                    yield clause, index > 0


def _mask_line_break(line_break: regex.Match[str]) -> str:
    """Filler of the same length, which keeps a hyphenated word in one piece."""
    start = line_break.start()
    previous_characters = line_break.string[max(start - 2, 0) : start]
    is_hyphenated = previous_characters[:1].isalnum() and previous_characters[-1] in HYPHENS
    return (SOFT_HYPHEN if is_hyphenated else " ") * len(line_break[0])
