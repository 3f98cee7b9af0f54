"""Translates with one model: encode, search, verify, retry and restore."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from dragoman.core.inference.alignment import compute_alignment
from dragoman.core.inference.constraints import SearchInput
from dragoman.core.inference.engine import DecodingEngine, Precision
from dragoman.core.inference.results import (
    EOS_LABEL,
    Alternative,
    DecodingTrace,
    NBestEntry,
    Token,
    TranslationResult,
)
from dragoman.core.inference.search import GreedyStep, Hypothesis, find_top_k
from dragoman.core.inference.text_translator import ProgressCallback, TextTranslator
from dragoman.core.models.codec import EncodedSource
from dragoman.core.models.model import Model
from dragoman.core.networks.base import Network
from dragoman.core.text.markup import list_asides
from dragoman.core.text.preparation import Strategy
from dragoman.core.text.segments import Segment, Sentence
from dragoman.core.text.tag_projection import needs_alignment

ALTERNATIVE_COUNT = 5
# Greedy search places a required token badly once it has started down the wrong path.
_MIN_CONSTRAINED_BEAM_SIZE = 4


@dataclass(frozen=True)
class _Candidate:
    source: EncodedSource
    hypothesis: Hypothesis
    tokens: list[str]  # The text of each id.


class Translator(TextTranslator):
    """Belongs to one thread. Any number of them can share a model."""

    def __init__(self, model: Model, precision: Precision | None = None) -> None:
        self.model, self.codec = model, model.codec
        self.engine = DecodingEngine(model, precision)

    def get_network(self, decoder: str | None) -> Network[Any]:
        """A `decoder` of None means the model's best, here and below."""
        return self.engine.get_network(decoder)

    def split(self, text: str, join_lines: bool = True) -> Iterator[Segment]:
        return self.codec.split(text, join_lines)

    def translate_sentences(
        self,
        sentences: Iterable[Sentence],
        decoder: str | None = None,
        beam_size: int = 1,
        report_progress: ProgressCallback = lambda fraction: None,
        *,
        with_confidence: bool = False,
    ) -> dict[Sentence, TranslationResult]:
        encodings = [
            self.codec.iterate_encodings(sentence) for sentence in dict.fromkeys(sentences)
        ]
        n_best_lists = self._search_until_valid(
            encodings, decoder, beam_size, report_progress, with_confidence, max_count=1
        )
        candidates = [best for best, *_ in n_best_lists]
        return {
            best.source.prepared.sentence: TranslationResult(
                "".join(best.tokens),
                _is_truncated(best.source, best.hypothesis.ids),
                math.exp(best.hypothesis.score) if with_confidence else None,
            )
            for best in self._restore_markup(candidates, decoder, report_progress)
        }

    def get_n_best(
        self,
        sentence: Sentence,
        decoder: str | None,
        beam_size: int,
        report_progress: ProgressCallback = lambda fraction: None,
    ) -> list[NBestEntry]:
        """Beam search's distinct translations, best first."""
        encodings = [self.codec.iterate_encodings(sentence)]
        [candidates] = self._search_until_valid(
            encodings, decoder, beam_size, report_progress, max_count=beam_size
        )
        entries: dict[str, NBestEntry] = {}
        for candidate in self._restore_markup(candidates, decoder, report_progress):
            text, hypothesis = "".join(candidate.tokens), candidate.hypothesis
            entries.setdefault(text, NBestEntry(text, tuple(hypothesis.ids), hypothesis.score))
        return list(entries.values())

    def stream_translation(
        self, sentence: Sentence, decoder: str | None = None, forced: Sequence[int] = ()
    ) -> Iterator[DecodingTrace]:
        """The trace after each token, beginning with the `forced` ids.

        Each trace replaces the one before: a retry starts again, and the last adds the tags.
        """
        encodings = self.codec.iterate_encodings(sentence)
        source, prefix = next(encodings), tuple(forced)
        is_retry = False
        while True:
            for trace in self._stream_tokens(source, decoder, prefix):
                if not trace.finished:
                    yield trace
            candidate = _Candidate(
                source, Hypothesis(list(trace.ids), math.nan), [t.text for t in trace.tokens]
            )
            if is_retry or self.codec.is_valid(source, trace.ids, candidate.tokens):
                break
            [[candidate]] = self._search_until_valid(
                [encodings], decoder, 1, max_count=1, prefix=prefix
            )
            source, prefix, is_retry = candidate.source, tuple(candidate.hypothesis.ids), True
        [candidate] = self._restore_markup([candidate], decoder)
        yield replace(trace, tokens=_replace_texts(trace.tokens, candidate.tokens))

    def _search_until_valid(
        self,
        encodings: Sequence[Iterator[EncodedSource]],
        decoder: str | None,
        beam_size: int,
        report_progress: ProgressCallback = lambda fraction: None,
        with_scores: bool = True,
        *,
        max_count: int,
        prefix: tuple[int, ...] = (),
    ) -> list[list[_Candidate]]:
        """Decodes each sentence with its next encoding until the result passes verification."""
        results: dict[int, list[_Candidate]] = {}
        pending, is_first_round = list(range(len(encodings))), True
        while pending:
            sources = {index: next(encodings[index]) for index in pending}
            report = report_progress if is_first_round else lambda _: report_progress(1.0)
            found = self._search(sources, decoder, beam_size, report, with_scores, prefix)
            for index, source in sources.items():
                candidates = (
                    _Candidate(source, h, self.codec.decode_tokens(source, h.ids))
                    for h in found[index]
                )
                if valid := self._select_valid(candidates, max_count):
                    results[index] = valid
            pending, is_first_round = [index for index in pending if index not in results], False
        return [results[index] for index in range(len(encodings))]

    def _select_valid(self, candidates: Iterator[_Candidate], max_count: int) -> list[_Candidate]:
        """If the best fails there is a retry, except for the strictest encoding, which is final."""

        def is_valid(candidate: _Candidate) -> bool:
            return self.codec.is_valid(candidate.source, candidate.hypothesis.ids, candidate.tokens)

        best = next(candidates)
        if is_valid(best):
            return [best, *islice(filter(is_valid, candidates), max_count - 1)]
        if best.source.prepared.strategy == Strategy.MASKED:
            return list(islice(filter(is_valid, candidates), max_count)) or [best]
        return []

    def _search(
        self,
        sources: dict[int, EncodedSource],
        decoder: str | None,
        beam_size: int,
        report_progress: ProgressCallback,
        with_scores: bool,
        prefix: tuple[int, ...],
    ) -> dict[int, list[Hypothesis]]:
        found = {index: [Hypothesis([self.codec.eos_id], 0.0)] for index in sources}
        indices_by_beam_size = {beam_size: list[int]()}
        for index, source in sources.items():
            if source.prepared.text:
                is_masked = source.prepared.strategy == Strategy.MASKED
                size = max(beam_size, _MIN_CONSTRAINED_BEAM_SIZE) if is_masked else beam_size
                indices_by_beam_size.setdefault(size, []).append(index)
        for size, indices in indices_by_beam_size.items():
            inputs = [self._create_search_input(sources[index], prefix) for index in indices]
            found |= zip(
                indices,
                self.engine.search(inputs, decoder, size, report_progress, with_scores),
                strict=True,
            )
        return found

    def _restore_markup(
        self,
        candidates: list[_Candidate],
        decoder: str | None,
        report_progress: ProgressCallback = lambda fraction: None,
    ) -> list[_Candidate]:
        self._translate_asides(candidates, decoder, lambda _: report_progress(1.0))
        tagged = {
            i: c
            for i, c in enumerate(candidates)
            if c.source.prepared.text and needs_alignment(c.source.prepared.plain)
        }
        source_ids, target_ids = (
            [c.source.ids for c in tagged.values()],
            [c.hypothesis.ids for c in tagged.values()],
        )
        attention_maps = (
            self.engine.compute_attention(source_ids, target_ids, decoder) if tagged else None
        )
        alignments = (
            dict(zip(tagged, map(compute_alignment, attention_maps), strict=True))
            if attention_maps
            else {}
        )
        return [
            _Candidate(
                c.source,
                c.hypothesis,
                self.codec.restore_markup(c.source, c.tokens, alignments.get(index)),
            )
            for index, c in enumerate(candidates)
        ]

    def _translate_asides(
        self, candidates: list[_Candidate], decoder: str | None, report_progress: ProgressCallback
    ) -> None:
        """Replaces the text of each parenthesis that was removed from its sentence."""
        asides = {
            id(aside): aside  # The candidates of one sentence share its elements.
            for candidate in candidates
            for aside in list_asides(candidate.source.prepared.plain.elements)
        }
        if not asides:
            return
        sentences = [Sentence(a.opening[2:-1], is_continuation=True) for a in asides.values()]
        results = self.translate_sentences(sentences, decoder, 1, report_progress)
        for aside, sentence in zip(asides.values(), sentences, strict=True):
            aside.opening = f" ({results[sentence].text})"

    def _create_search_input(self, source: EncodedSource, prefix: tuple[int, ...]) -> SearchInput:
        return SearchInput(
            source.ids,
            _get_max_output_length(source),
            suppressed_token_ids=source.suppressed_token_ids,
            required_token_ids=source.required_token_ids,
            ordered_token_ids=source.ordered_token_ids,
            target_prefix_ids=prefix if source.prepared.text else (self.codec.eos_id,),
        )

    def _stream_tokens(
        self, source: EncodedSource, decoder: str | None, prefix: tuple[int, ...]
    ) -> Iterator[DecodingTrace]:
        text, spans = source.prepared.sentence.text, tuple(self.codec.get_token_offsets(source))
        labels = (*(_format_label(text[start:end]) for start, end in spans[:-1]), EOS_LABEL)
        ids: list[int] = []
        tokens: tuple[Token, ...] = ()
        for step in self.engine.stream(self._create_search_input(source, prefix), decoder):
            ids += step.tokens
            texts = self.codec.decode_tokens(source, ids)
            tokens = _replace_texts((*tokens, self._describe_token(source, ids, step)), texts)
            is_finished = ids[-1] == self.codec.eos_id
            yield DecodingTrace(
                spans,
                labels,
                tokens,
                is_finished,
                _is_truncated(source, ids),
                source_ids=tuple(source.ids),
            )

    def _describe_token(self, source: EncodedSource, ids: list[int], step: GreedyStep) -> Token:
        """Describes the last of `ids`."""

        def get_label(token_id: int) -> str:
            is_eos = token_id == self.codec.eos_id
            return (
                EOS_LABEL
                if is_eos
                else _format_label(self.codec.get_token_label(source, ids[:-1], token_id))
            )

        output = step.step
        probabilities = output.logits.softmax(1)
        top_probabilities, top_ids = find_top_k(probabilities, ALTERNATIVE_COUNT)
        alternatives = tuple(
            Alternative(token_id, get_label(token_id), probability)
            for token_id, probability in zip(
                top_ids.tolist()[0], top_probabilities.tolist()[0], strict=True
            )
            if probability > 0
        )
        attention = None if output.attention is None else tuple(output.attention[0].tolist())
        drift = None if output.drift is None else output.drift.item()
        return Token(
            ids[-1],
            "",
            get_label(ids[-1]),
            probabilities[0, ids[-1]].item(),
            alternatives,
            attention,
            drift,
        )


def _get_max_output_length(source: EncodedSource) -> int:
    return 3 * len(source.ids) + 10


def _is_truncated(source: EncodedSource, ids: Sequence[int]) -> bool:
    return len(ids) > _get_max_output_length(source)


def _replace_texts(tokens: Sequence[Token], texts: list[str]) -> tuple[Token, ...]:
    return tuple(
        token if token.text == text else replace(token, text=text)
        for token, text in zip(tokens, texts, strict=True)
    )


def _format_label(text: str) -> str:
    return text.strip() or "␣"
