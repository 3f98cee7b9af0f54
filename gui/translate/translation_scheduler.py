"""Selects and runs the tab's background tasks.

Tasks are small and run one at a time. When one ends, the next is selected from the state at that
moment, so the newest request wins and nothing queues up.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from dragoman.core.common.types import Span
from dragoman.core.inference.results import DecodingTrace, TranslationResult
from dragoman.gui.translate.segment_cache import SegmentCache
from dragoman.gui.translate.segmented_text import ALL_TOKENS, SegmentedText, SegmentState
from dragoman.gui.translate.token_animator import TokenAnimator
from dragoman.gui.translate.translation_config import TranslationConfig
from dragoman.gui.translate.translation_service import (
    SegmentAnalysis,
    TextAnalysis,
    TranslationService,
)
from dragoman.gui.translate.translation_state import TranslationState
from dragoman.gui.workers import TaskFunction, Worker
lazy from dragoman.core.inference.pipeline import Pipeline

type PipelineFunction = Callable[[Pipeline], object]
type ResultCallback = Callable[[Any], None]

_MAX_ANIMATED_COUNT = 12  # More new sentences than this are translated in batches.
_BATCH_SIZE = 200  # Sentences.
_ANALYSIS_DELAY_MS = 400  # A half-typed word must not raise a warning or start a beam search.
_SPLIT_TIMEOUT_SECONDS = 0.003
_IDLE_UNLOAD_MS = 10 * 60_000


class TranslationScheduler(QObject):
    state_changed = Signal(bool)  # True if a task has ended.
    failed = Signal(object)

    def __init__(self, parent: QObject, state: TranslationState, animator: TokenAnimator) -> None:
        super().__init__(parent)
        self.is_halted = False  # After a failure, until the next request.
        self.replays_all = False  # The next document inherits no visible text.
        self.pending_request: tuple[PipelineFunction, ResultCallback] | None = None
        self.analysis_timer = QTimer(self, singleShot=True, interval=_ANALYSIS_DELAY_MS)
        self.unload_timer = QTimer(self, singleShot=True, interval=_IDLE_UNLOAD_MS)
        self._state, self._animator = state, animator
        self._service, self._cache = TranslationService(), SegmentCache()
        self._analyzed: tuple[SegmentedText, int] | None = None  # A document and a focus index.
        self._on_result: ResultCallback = lambda result: None
        self._on_event: ResultCallback = lambda event: None
        self._on_error: Callable[[], None] | None = None
        self._worker = Worker(self, serial=True)
        self._worker.progress_reported.connect(self._on_progress)
        self._worker.succeeded.connect(self._on_succeeded)
        self._worker.failed.connect(self._on_failed)
        self.analysis_timer.timeout.connect(self.start_next_task)
        self.unload_timer.timeout.connect(self.unload_models)

    @property
    def is_busy(self) -> bool:
        return self._worker.is_busy

    def interrupt(self) -> None:
        self.is_halted = False
        self._worker.cancel()

    def unload_models(self) -> None:
        """The next task that needs a model loads it again."""
        if not self.is_busy:
            self._start_task(lambda task: self._service.unload_models(), lambda result: None)
            self.unload_timer.stop()

    def start_next_task(self) -> None:
        """Starts the most urgent task, unless one is running or none is needed."""
        state = self._state
        config, focused, comparison = state.config, state.focused_segment, state.comparison
        if not config or self.is_busy or self.is_halted:
            return
        compared = [name for name, other in comparison.states.items() if not other.is_translated]
        if not state.is_current:
            self._split_text(config)
        elif animated := next((s for s in self._animator.queue if not s.is_translated), None):
            self._stream_segment(config, animated, consults_memory=True)
        elif state.is_inspecting and focused and not (focused.is_translated and focused.trace):
            self._stream_segment(config, focused, consults_memory=not focused.is_translated)
        elif compared:
            compared_config = replace(config, decoder=compared[0])
            self._stream_segment(compared_config, comparison.states[compared[0]], False)
        elif state.reference and comparison.states and not comparison.scores:
            self._score_comparison(config)
        elif self.pending_request:
            self._run_request(config, *self.pending_request)
        elif focused and self._is_analysis_due():
            self._analyze_text(config, focused)
        else:
            self._translate_batch(config)

    def _is_analysis_due(self) -> bool:
        is_analyzed = self._analyzed == (self._state.document, self._state.focus_index)
        return not (is_analyzed or self.analysis_timer.isActive())

    def _split_text(self, config: TranslationConfig) -> None:
        state, text = self._state, self._state.text
        cache = self._cache if config == state.document_config else SegmentCache()

        def set_document(document: SegmentedText) -> None:
            incomplete = [s for s in document.states.values() if not s.is_complete]
            if len(incomplete) > _MAX_ANIMATED_COUNT:
                del incomplete[1:]
                incomplete[0].show_tokens(ALL_TOKENS)
            elif not self.replays_all:
                document.inherit_visible_text(state.document)
            cache.update(document)
            self._animator.queue, self._cache, self.replays_all = incomplete, cache, False
            state.document, state.document_config = document, config
            state.focus_index = document.find_occurrence_index(state.caret_position)
            if not document.occurrences:
                state.analysis = TextAnalysis()

        self._start_task(
            lambda task: self._service.split_text(task, config, text, cache), set_document
        )
        # If the result precedes the repaint that the edit causes, decoding overlaps that repaint.
        self._worker.join(_SPLIT_TIMEOUT_SECONDS)

    def _stream_segment(
        self, config: TranslationConfig, segment: SegmentState, consults_memory: bool
    ) -> None:
        def apply_event(event: SegmentAnalysis | DecodingTrace) -> None:
            if isinstance(event, SegmentAnalysis):
                segment.unknown_spans, segment.n_best = event.unknown_spans, event.n_best
            else:
                segment.update_trace(event)
                self.state_changed.emit(False)

        def apply_result(result: DecodingTrace | TranslationResult) -> None:
            if isinstance(result, TranslationResult):
                segment.set_result(result)
            else:
                segment.update_trace(result, is_final=True)

        if segment not in self._animator.list_incomplete():
            segment.show_tokens(ALL_TOKENS)
        segment.start_decoding()
        sentence, forced_ids = segment.sentence, segment.forced_ids
        consults_memory = consults_memory and not (forced_ids or segment.override_text)
        self._start_task(
            lambda task: self._service.stream_sentence(
                config, sentence, forced_ids, consults_memory
            ),
            apply_result,
            apply_event,
        )

    def _score_comparison(self, config: TranslationConfig) -> None:
        comparison, reference = self._state.comparison, self._state.reference
        outputs = {name: s.trace.text for name, s in comparison.states.items() if s.trace}
        self._start_task(
            lambda task: self._service.score_outputs(config, outputs, reference),
            comparison.scores.update,
        )

    def _run_request(
        self, config: TranslationConfig, function: PipelineFunction, callback: ResultCallback
    ) -> None:
        request = self.pending_request

        def clear_request() -> None:
            if self.pending_request is request:
                self.pending_request = None

        def deliver_result(result: object) -> None:
            if self.pending_request is request:
                self.pending_request = None
                callback(result)

        self._start_task(
            lambda task: function(self._service.get_pipeline(config)),
            deliver_result,
            on_error=clear_request,
        )

    def _analyze_text(self, config: TranslationConfig, focused: SegmentState) -> None:
        state = self._state
        document, focus_index = state.document, state.focus_index

        def set_analysis(analysis: TextAnalysis) -> None:
            state.analysis, self._analyzed = analysis, (document, focus_index)

        self._start_task(
            lambda task: self._service.analyze_text(task, config, document.text, focused.sentence),
            set_analysis,
            on_error=lambda: set_analysis(TextAnalysis()),
        )

    def _translate_batch(self, config: TranslationConfig) -> None:
        pending = (s for s in self._state.document.states.values() if not s.is_translated)
        segments = list(islice(pending, _BATCH_SIZE))
        sentences = [segment.sentence for segment in segments]

        def apply_results(results: list[tuple[TranslationResult, tuple[Span, ...]]]) -> None:
            for segment, (result, unknown_spans) in zip(segments, results, strict=True):
                segment.unknown_spans = () if result.from_memory else unknown_spans
                segment.set_result(result)

        if segments:
            self._start_task(
                lambda task: self._service.translate_batch(task, config, sentences), apply_results
            )

    def _start_task(
        self,
        function: TaskFunction,
        on_result: ResultCallback,
        on_event: ResultCallback = lambda event: None,
        on_error: Callable[[], None] | None = None,  # By default a failure halts the scheduler.
    ) -> None:
        self._on_result, self._on_event = on_result, on_event
        self._on_error, self._service.shares_cpu = on_error, Worker.count_busy() > 0
        self._worker.start(function)
        self.unload_timer.start()

    def _on_progress(self, event: object) -> None:
        self._on_event(event)

    def _on_succeeded(self, result: object) -> None:
        self._on_result(result)
        self.state_changed.emit(True)

    def _on_failed(self, error: Exception) -> None:
        if self._on_error:
            self._on_error()
        else:
            self.is_halted = True
            if not self._state.is_current:
                self._state.clear_results()
                self._animator.queue = []
        self.failed.emit(error)
        self.state_changed.emit(True)
