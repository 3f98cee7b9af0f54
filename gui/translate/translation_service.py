"""The tab's work on the worker thread: loading models and calling the pipeline."""

import time
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dragoman.core.common.errors import DragomanError
from dragoman.core.common.types import Span
from dragoman.core.inference.results import DecodingTrace, NBestEntry, TranslationResult
from dragoman.core.models.routes import Hop
from dragoman.core.text.segments import Sentence
from dragoman.gui.translate.segment_cache import SegmentCache
from dragoman.gui.translate.segmented_text import (
    PARAGRAPH_SEPARATOR,
    SegmentedText,
    SegmentOccurrence,
    SegmentState,
    get_utf16_length,
)
from dragoman.gui.translate.translation_config import ModelSource, TranslationConfig
from dragoman.gui.workers import Task
lazy from dragoman.core.common import hardware
lazy from dragoman.core.evaluation.metrics import compute_d2l_bleu, compute_sentence_chrf
lazy from dragoman.core.inference.alternatives import find_alternatives
lazy from dragoman.core.inference.oov_warnings import get_oov_warning
lazy from dragoman.core.inference.pipeline import Pipeline
lazy from dragoman.core.inference.resources.loading import open_user_resources
lazy from dragoman.core.inference.translator import Translator
lazy from dragoman.core.models.serialization import load_model

if TYPE_CHECKING:  # A dataclass would resolve a lazy import that a field's annotation names.
    from dragoman.core.inference.oov_warnings import OovWarning
    from dragoman.core.inference.resources.fuzzy_matching import CloseMatch

_MAX_PARAGRAPH_LENGTH = 10_000  # Characters.
FRAME_INTERVAL_MS = 16  # Also between trace events, since each takes the GIL from decoding.


@dataclass(frozen=True)
class SegmentAnalysis:
    """What is known about a sentence before its first token."""

    unknown_spans: tuple[Span, ...]
    n_best: tuple[NBestEntry, ...]


@dataclass(frozen=True)
class TextAnalysis:
    """Hints and suggestions, computed after the translation so that they never delay it."""

    oov_warning: OovWarning | None = None
    alternatives: Sequence[str] = ()  # If the text is a word or short phrase.
    close_matches: Sequence[CloseMatch] = ()  # For the focused sentence.
    resource_error: str = ""  # Why the memory and glossary were not applied.


class TranslationService:
    """Belongs to one thread."""

    def __init__(self) -> None:
        self.shares_cpu = False  # Whether another worker, such as a training run's, is busy.
        self._translators: list[tuple[ModelSource, Translator]] = []
        self._pipeline: tuple[object, Pipeline] | None = None  # With its cache key.
        self._resource_error = ""

    def get_pipeline(self, config: TranslationConfig) -> Pipeline:
        """Loads the models of `config.route`, after unloading all others."""
        self._set_thread_count(is_large=config.metadata.is_pretrained)
        key = config.route, config.languages, config.resource_version
        if not self._pipeline or self._pipeline[0] != key:
            self._pipeline = None
            self._translators = [item for item in self._translators if item[0] in config.route]
            translators = list(map(self._get_translator, config.route))
            if isinstance(config.route[0], Hop):  # A run's snapshots change too often.
                hardware.release_free_memory()
            try:
                pipeline = Pipeline(translators, *open_user_resources(config.languages))
                self._resource_error = ""
            except DragomanError as error:
                pipeline, self._resource_error = Pipeline(translators), str(error)
            self._pipeline = key, pipeline
        pipeline = self._pipeline[1]
        return pipeline if config.uses_memory else pipeline.without_memory()

    def unload_models(self) -> None:
        self._translators, self._pipeline = [], None
        hardware.release_free_memory()

    def split_text(
        self, task: Task, config: TranslationConfig, text: str, cache: SegmentCache
    ) -> SegmentedText:
        pipeline = self.get_pipeline(config)
        pipeline.translators[-1].get_network(config.decoder)  # Ready before the first keystroke.
        occurrences, states, trailing_separator = [], dict[Sentence, SegmentState](), ""
        offset = position = paragraph_position = 0
        for segment in pipeline.split(text):
            task.raise_if_cancelled()
            sentence, separator = segment.sentence, segment.leading_separator
            if not sentence.text:
                trailing_separator = separator
                continue
            position += get_utf16_length(text[offset : segment.start])
            offset = segment.start
            if separator == " " and position - paragraph_position > _MAX_PARAGRAPH_LENGTH:
                separator = PARAGRAPH_SEPARATOR
            if separator == PARAGRAPH_SEPARATOR or "\n" in separator:
                paragraph_position = position
            state = states.setdefault(sentence, cache.get_state(sentence))
            occurrences.append(SegmentOccurrence(separator, position, state))
        return SegmentedText(text, occurrences, trailing_separator)

    def stream_sentence(
        self,
        config: TranslationConfig,
        sentence: Sentence,
        forced_ids: tuple[int, ...],
        consults_memory: bool,
    ) -> Generator[SegmentAnalysis | DecodingTrace | None, None, DecodingTrace | TranslationResult]:
        """Returns the memory's exact match, or else the final trace."""
        pipeline = self.get_pipeline(config)
        if consults_memory and (memory_text := pipeline.lookup_memory(sentence)):
            return TranslationResult(memory_text, from_memory=True)
        n_best: tuple[NBestEntry, ...] = ()
        if config.beam_size > 1:
            n_best = tuple(pipeline.get_n_best(sentence, config.decoder, config.beam_size))
        yield SegmentAnalysis(_find_unknown_spans(pipeline, sentence), n_best)
        forced_ids = forced_ids or (n_best[0].ids if n_best else ())
        next_report_time = 0.0
        for trace in pipeline.stream_translation(sentence, config.decoder, forced_ids):
            if is_due := time.monotonic() >= next_report_time:
                next_report_time = time.monotonic() + FRAME_INTERVAL_MS / 1000
            yield trace if is_due else None
        return trace

    def translate_batch(
        self, task: Task, config: TranslationConfig, sentences: Sequence[Sentence]
    ) -> list[tuple[TranslationResult, tuple[Span, ...]]]:
        """Each sentence's translation and unknown spans."""
        pipeline = self.get_pipeline(config)
        self._set_thread_count(is_large=True)
        results = pipeline.translate_sentences(
            sentences, config.decoder, config.beam_size, lambda _: task.raise_if_cancelled()
        )
        return [(results[s], _find_unknown_spans(pipeline, s)) for s in sentences]

    def analyze_text(
        self, task: Task, config: TranslationConfig, text: str, focused_sentence: Sentence
    ) -> TextAnalysis:
        pipeline = self.get_pipeline(config)
        oov_warning = get_oov_warning(pipeline.translators[0].model, text)
        task.raise_if_cancelled()
        matches = (
            pipeline.memory.find_close_matches(focused_sentence.text) if pipeline.memory else ()
        )
        task.raise_if_cancelled()
        alternatives = find_alternatives(
            pipeline, text, config.decoder, report_progress=lambda _: task.raise_if_cancelled()
        )
        return TextAnalysis(oov_warning, alternatives, matches, self._resource_error)

    def score_outputs(
        self, config: TranslationConfig, outputs: Mapping[str, str], reference: str
    ) -> dict[str, tuple[float, float]]:
        """The d2l BLEU and the chrF of each output."""
        reference = self.get_pipeline(config).translators[-1].codec.normalize_reference(reference)
        return {
            decoder: (
                compute_d2l_bleu(output, reference),
                compute_sentence_chrf(output, [reference]),
            )
            for decoder, output in outputs.items()
        }

    def _set_thread_count(self, is_large: bool) -> None:
        """A small model's single sentence gains nothing from more threads."""
        uses_all = is_large and not self.shares_cpu
        hardware.set_thread_count(hardware.get_max_thread_count() if uses_all else 1)

    def _get_translator(self, source: ModelSource) -> Translator:
        for loaded_source, translator in self._translators:
            if loaded_source == source:
                return translator
        translator = _load_translator(source)
        self._translators.append((source, translator))
        return translator


def create_pipeline(config: TranslationConfig) -> Pipeline:
    """A pipeline that shares nothing with the tab's, for another thread."""
    translators = list(map(_load_translator, config.route))
    return Pipeline(translators, *open_user_resources(config.languages))


def _load_translator(source: ModelSource) -> Translator:
    if isinstance(source, Hop):
        return Translator(load_model(source.entry.path, source.languages))
    return Translator(source)


def _find_unknown_spans(pipeline: Pipeline, sentence: Sentence) -> tuple[Span, ...]:
    return tuple(pipeline.translators[0].codec.find_unknown_spans(sentence.text))
