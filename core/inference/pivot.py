"""Translates with two models, by way of a pivot language."""

import re
from collections.abc import Iterable, Iterator, Sequence
from copy import replace

from dragoman.core.common.types import Span
from dragoman.core.inference.results import DecodingTrace, NBestEntry, TranslationResult
from dragoman.core.inference.text_translator import ProgressCallback, TextTranslator
from dragoman.core.inference.translator import Translator
from dragoman.core.text.segments import Segment, Sentence, Term


class PivotTranslator(TextTranslator):
    """The first hop uses its best decoder. Tags and line breaks travel in the pivot text."""

    def __init__(self, first: Translator, second: Translator) -> None:
        self._first, self._second = first, second
        first_segmenter, second_segmenter = (t.codec.profile.segmenter for t in (first, second))
        self._segmenter = replace(
            first_segmenter,
            target_uses_word_spacing=second_segmenter.target_uses_word_spacing,
            max_word_count=min(first_segmenter.max_word_count, second_segmenter.max_word_count),
        )

    def split(self, text: str, join_lines: bool = True) -> Iterator[Segment]:
        return self._segmenter.split(text, self._first.codec.profile.detector, join_lines)

    def stream_translation(
        self, sentence: Sentence, decoder: str | None = None, forced: Sequence[int] = ()
    ) -> Iterator[DecodingTrace]:
        """Traces the second hop."""
        pivot_sentence, is_truncated = self._translate_first_hop(sentence)
        for trace in self._second.stream_translation(pivot_sentence, decoder, forced):
            is_trace_truncated = trace.truncated or is_truncated
            yield replace(trace, pivot_text=pivot_sentence.text, truncated=is_trace_truncated)

    def get_n_best(
        self,
        sentence: Sentence,
        decoder: str | None,
        beam_size: int,
        report_progress: ProgressCallback = lambda fraction: None,
    ) -> list[NBestEntry]:
        """Starts from the pivot text of `stream_translation`, so that an entry can be forced."""
        pivot_sentence, _ = self._translate_first_hop(sentence)
        return self._second.get_n_best(pivot_sentence, decoder, beam_size, report_progress)

    def translate_sentences(
        self,
        sentences: Iterable[Sentence],
        decoder: str | None = None,
        beam_size: int = 1,
        report_progress: ProgressCallback = lambda fraction: None,
        *,
        with_confidence: bool = False,
    ) -> dict[Sentence, TranslationResult]:
        first_results = self._first.translate_sentences(
            sentences,
            None,
            beam_size,
            lambda fraction: report_progress(fraction / 2),
            with_confidence=with_confidence,
        )
        pivot_sentences = {
            sentence: _build_pivot_sentence(sentence, result.text)
            for sentence, result in first_results.items()
        }
        second_results = self._second.translate_sentences(
            pivot_sentences.values(),
            decoder,
            beam_size,
            lambda fraction: report_progress((1 + fraction) / 2),
            with_confidence=with_confidence,
        )
        return {
            sentence: _combine_results(result, second_results[pivot_sentences[sentence]])
            for sentence, result in first_results.items()
        }

    def _translate_first_hop(self, sentence: Sentence) -> tuple[Sentence, bool]:
        result = self._first.translate_sentences([sentence])[sentence]
        return _build_pivot_sentence(sentence, result.text), result.truncated


def _build_pivot_sentence(sentence: Sentence, pivot_text: str) -> Sentence:
    """The first hop has inserted each term's final target, which the second hop must copy."""
    if not pivot_text.strip():  # An untrained network can produce nothing.
        return sentence
    terms: list[Term] = []
    for target in sorted((term.target for term in sentence.terms), key=len, reverse=True):
        free_spans = (
            (start, end)
            for start, end in _find_occurrences(pivot_text, target)
            if all(end <= term.start or term.end <= start for term in terms)
        )
        if span := next(free_spans, None):
            terms.append(Term(*span, target))
    return Sentence(pivot_text, sentence.is_continuation, tuple(sorted(terms)))


def _find_occurrences(text: str, phrase: str) -> Iterator[Span]:
    """Whole words first. `phrase` may have been capitalized, or wrapped at any character."""
    pattern = r"[\s>]*".join(map(re.escape, "".join(phrase.split())))
    for candidate in (rf"(?<!\w){pattern}(?!\w)", rf"(?i)(?<!\w){pattern}(?!\w)", f"(?i){pattern}"):
        yield from (match.span() for match in re.finditer(candidate, text))


def _combine_results(first: TranslationResult, second: TranslationResult) -> TranslationResult:
    confidences = [result.confidence for result in (first, second)]
    return replace(
        second,
        truncated=first.truncated or second.truncated,
        confidence=min((value for value in confidences if value is not None), default=None),
    )
