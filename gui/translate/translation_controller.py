"""The commands that the tab's widgets issue, and the signal that tells them to redraw."""

from dataclasses import replace

from PySide6.QtCore import QObject, QTimer, Signal

from dragoman.gui.translate.token_animator import TokenAnimator
from dragoman.gui.translate.translation_config import TranslationConfig
from dragoman.gui.translate.translation_scheduler import (
    PipelineFunction,
    ResultCallback,
    TranslationScheduler,
)
from dragoman.gui.translate.translation_service import FRAME_INTERVAL_MS, TextAnalysis
from dragoman.gui.translate.translation_state import TranslationState

_SENTENCES_PER_EXTRA_MS = 50  # A long text is redrawn less often.


class TranslationController(QObject):
    changed = Signal()  # `state` changed. Within a task, at most once per frame.
    failed = Signal(object)
    output_replacing = Signal()  # A user's command is about to replace the output.

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.state = TranslationState()
        self.animator = TokenAnimator(self)
        self.scheduler = TranslationScheduler(self, self.state, self.animator)
        self._has_unemitted_changes = False
        self._frame_timer = QTimer(self, singleShot=True)
        self._frame_timer.timeout.connect(self._emit_changed)
        self.animator.advanced.connect(self._update)
        self.scheduler.state_changed.connect(self._on_state_changed)
        self.scheduler.failed.connect(self.failed)

    @property
    def is_idle(self) -> bool:
        """Whether everything requested is visible."""
        is_working = self.scheduler.is_busy or self.animator.is_running
        is_working |= self.scheduler.analysis_timer.isActive()
        return not (is_working or self._has_unemitted_changes)

    @property
    def is_loading(self) -> bool:
        """Whether the user is waiting for a newly selected route's models."""
        config, loaded_config = self.state.config, self.state.document_config
        if not (config and self.scheduler.replays_all and self.scheduler.is_busy):
            return False
        return not loaded_config or loaded_config.route != config.route

    @property
    def is_stepping(self) -> bool:
        return self.animator.is_stepping

    def set_config(self, config: TranslationConfig | None, replay: bool = True) -> None:
        """Without `replay`, as for a run's next snapshot, only what differs is animated."""
        previous_config, self.state.config = self.state.config, config
        if replay and config and previous_config and config.route != previous_config.route:
            self.state.analysis = TextAnalysis()
        self.scheduler.is_halted = False
        if replay:
            self.scheduler.replays_all, self.animator.is_stepping = True, False
        if not config:
            self.state.clear_results()
            self.animator.queue = []
        self._update(interrupt=replay or not config)

    def set_text(self, text: str, caret_position: int) -> None:
        state = self.state
        state.text, state.caret_position = text, caret_position
        state.analysis = replace(state.analysis, alternatives=(), close_matches=())
        self.scheduler.analysis_timer.start()
        self.animator.is_stepping = False
        self._update(interrupt=True)

    def set_caret_position(self, position: int) -> None:
        """Focuses the sentence at `position` in the source pane."""
        state = self.state
        state.caret_position, index = position, state.document.find_occurrence_index(position)
        if state.is_current and state.focus_index != index:
            state.focus_index, state.analysis = index, replace(state.analysis, close_matches=())
            self._update()

    def set_inspection(self, is_inspecting: bool, is_comparing: bool) -> None:
        """Requests a trace of the focused sentence, and one from every decoder."""
        self.state.is_inspecting, self.state.is_comparing = is_inspecting, is_comparing
        self.animator.is_stepping &= is_inspecting
        self._update()

    def set_reference(self, reference: str) -> None:
        self.state.reference, self.state.comparison.scores = reference.strip(), {}
        self._update(interrupt=self.state.is_current)

    def set_token_interval(self, interval_ms: int) -> None:
        self.animator.set_interval(interval_ms)
        self._update()

    def run_with_pipeline(self, function: PipelineFunction, callback: ResultCallback) -> None:
        """Calls `function(pipeline)` on the worker thread once the focused sentence is decoded.

        `callback(result)` is called on the GUI thread, unless a later request supersedes this one.
        """
        self.scheduler.pending_request = function, callback
        self.scheduler.start_next_task()

    def force_prefix(self, ids: tuple[int, ...], kept_count: int) -> None:
        """Decodes the focused sentence again from `ids`, of which `kept_count` are unchanged."""
        if (segment := self.state.focused_segment) and self.state.is_current:
            self.output_replacing.emit()
            segment.force_prefix(ids, kept_count)
            self.animator.move_to_front(segment)
            self._update(interrupt=True)

    def select_suggestion(self, text: str) -> None:
        """Shows `text` as the translation of the focused sentence."""
        if (segment := self.state.focused_segment) and self.state.is_current:
            self.output_replacing.emit()
            segment.override_text, segment.is_from_memory = text, False
            self._update()

    def step(self) -> None:
        """Suspends the animation and shows one more token. A complete sentence starts again."""
        segment, animator = self.state.focused_segment, self.animator
        if segment:
            self.output_replacing.emit()
            if not animator.list_incomplete() or (segment.is_complete and not self.is_stepping):
                animator.rewind(segment)
            animator.is_stepping = True
            animator.advance()

    def resume(self) -> None:
        self.animator.is_stepping = False
        self._update()

    def skip_animation(self) -> None:
        """Shows everything decoded so far, and emits `changed` before returning."""
        self.animator.skip_queue()
        self.resume()
        self._emit_changed()

    def _on_state_changed(self, has_task_ended: bool) -> None:
        """The end of a sentence never waits for a frame, unless the text is long."""
        is_short = len(self.state.document.occurrences) < _SENTENCES_PER_EXTRA_MS
        if has_task_ended and is_short:
            self._frame_timer.stop()
        self._update()
        if not self.scheduler.is_busy:
            self._emit_changed()

    def _update(self, interrupt: bool = False) -> None:
        if interrupt:
            self._frame_timer.stop()
            self.scheduler.interrupt()
        self.state.update_comparison()
        self.animator.compared = list(self.state.comparison.states.values())
        self.scheduler.start_next_task()
        self.animator.update(self.scheduler.is_halted)
        self._has_unemitted_changes = True
        if not self._frame_timer.isActive():
            self._emit_changed()

    def _emit_changed(self) -> None:
        if not self._has_unemitted_changes:
            return
        self._has_unemitted_changes = False
        state, segment = self.state, self.state.focused_segment
        delay_ms = len(state.document.occurrences) // _SENTENCES_PER_EXTRA_MS
        if state.is_current and segment and segment.trace:  # A first token never waits.
            delay_ms += FRAME_INTERVAL_MS
        if delay_ms:
            self._frame_timer.start(delay_ms)
        self.changed.emit()
