"""Runs training on a worker, and throttles its events so that the window costs it little."""

import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

from PySide6.QtCore import QObject, Signal

from dragoman.core.common.types import SentencePair
from dragoman.core.corpus.corpus import Corpus
from dragoman.core.training.events import (
    PhaseStarted,
    RunFinished,
    SamplesTranslated,
    StepCompleted,
    TrainingEvent,
)
from dragoman.core.training.options import TrainingOptions
from dragoman.core.training.run_store import StoredRun
from dragoman.gui.train.preferences import SampleEdits
from dragoman.gui.workers import Task, Worker
lazy from dragoman.core.models.model import Model
lazy from dragoman.core.training.training_run import TrainingRun

_REPORT_INTERVAL_SECONDS = 0.5
_MIN_SNAPSHOT_INTERVAL_SECONDS = 2.0
_MAX_SNAPSHOT_TIME_FRACTION = 0.01


class ControllerState(Enum):
    IDLE = auto()
    RUNNING = auto()
    PAUSING = auto()
    PAUSED = auto()  # The checkpoint is written.
    STOPPING = auto()


@dataclass(frozen=True)
class _Report:
    event: TrainingEvent
    stored_run: StoredRun | None


class TrainingController(QObject):
    """Its attributes describe the current run or, while idle, the last one."""

    state_changed = Signal()
    progressed = Signal()  # `stored_run`, `latest_step` or `phase` changed.
    samples_translated = Signal(object)  # A `SamplesTranslated`.
    snapshot_taken = Signal(object)  # A `Model`, or None when the run ends.
    ended = Signal(object)  # A `RunFinished`, an exception, or None if no step was taken.

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.state = ControllerState.IDLE
        self.stored_run: StoredRun | None = None
        self.latest_step: StepCompleted | None = None
        self.phase = ""  # Empty while it takes steps.
        self.snapshot: Model | None = None
        self.sample_history: list[SamplesTranslated] = []
        self._run: TrainingRun | None = None
        self._worker = Worker(self)
        self._worker.progress_reported.connect(self._on_progress_reported)
        self._worker.paused.connect(self._on_paused)
        self._worker.succeeded.connect(self._on_ended)
        self._worker.failed.connect(self._on_ended)

    @property
    def is_active(self) -> bool:
        return self.state is not ControllerState.IDLE

    def start_run(
        self,
        options: TrainingOptions,
        corpora: Sequence[Corpus],
        sample_edits: SampleEdits,
    ) -> None:
        def create_run() -> TrainingRun:
            sample_pairs = sample_edits.get_pairs(corpora, str(options.recipe))
            return TrainingRun(options, *corpora, sample_pairs=sample_pairs)

        self._start_worker(create_run, None)

    def resume_run(self, stored_run: StoredRun) -> None:
        self._start_worker(lambda: TrainingRun.resume(stored_run), stored_run)

    def set_sample_pairs(self, pairs: list[SentencePair]) -> None:
        if run := self._run:
            run.sample_pairs = pairs

    def toggle_pause(self) -> None:
        if self.state is ControllerState.RUNNING:
            self._worker.pause()
            self._set_state(ControllerState.PAUSING)
        elif self.state in (ControllerState.PAUSING, ControllerState.PAUSED):
            self._worker.resume()
            self._set_state(ControllerState.RUNNING)

    def stop_run(self) -> None:
        """The run then writes a checkpoint and saves its model."""
        if self.is_active:
            self._set_state(ControllerState.STOPPING)
            if run := self._run:
                run.stop()
            self._worker.resume()

    def shutdown(self) -> None:
        self.stop_run()
        self._worker.join()

    def _start_worker(
        self, create_run: Callable[[], TrainingRun], stored_run: StoredRun | None
    ) -> None:
        self.stored_run, self.latest_step, self.phase = stored_run, None, "Starting"
        self.sample_history = []
        self._set_state(ControllerState.RUNNING)
        self._worker.start(partial(self._iterate_reports, create_run))

    def _set_state(self, state: ControllerState) -> None:
        self.state = state
        self.state_changed.emit()

    def _on_paused(self) -> None:
        if self.state is ControllerState.PAUSING:
            self._set_state(ControllerState.PAUSED)

    def _on_progress_reported(self, report: _Report | Model) -> None:
        if not isinstance(report, _Report):
            self.snapshot = report
            self.snapshot_taken.emit(report)
            return
        self.stored_run = report.stored_run or self.stored_run
        match event := report.event:
            case StepCompleted():
                self.latest_step, self.phase = event, ""
            case PhaseStarted(phase):
                self.phase = phase
            case SamplesTranslated():
                self.sample_history.append(event)
                self.samples_translated.emit(event)
        self.progressed.emit()

    def _on_ended(self, outcome: RunFinished | Exception | None) -> None:
        self._run = self.snapshot = None
        self._set_state(ControllerState.IDLE)
        self.snapshot_taken.emit(None)
        self.ended.emit(outcome)

    def _iterate_reports(
        self, create_run: Callable[[], TrainingRun], task: Task
    ) -> Generator[_Report | Model | None, None, RunFinished | None]:
        """Runs on the worker's thread. It yields after every step, so that it can be paused."""
        run = self._run = create_run()
        if self.state is ControllerState.STOPPING:
            return None
        task.before_pause = run.save_checkpoint
        finished, next_report_time, next_snapshot_time = None, 0.0, 0.0
        with closing(run.iterate_events()) as events:
            for event in events:
                now = time.monotonic()
                is_step = isinstance(event, StepCompleted)
                if isinstance(event, RunFinished):
                    finished = event
                if is_step and now < next_report_time and not self._worker.is_paused:
                    yield None
                    continue
                if is_step:
                    next_report_time = now + _REPORT_INTERVAL_SECONDS
                yield _Report(event, run.get_stored_run())
                if is_step and (now := time.monotonic()) >= next_snapshot_time:
                    snapshot = run.get_model_snapshot()
                    interval = (time.monotonic() - now) / _MAX_SNAPSHOT_TIME_FRACTION
                    next_snapshot_time = now + max(interval, _MIN_SNAPSHOT_INTERVAL_SECONDS)
                    yield snapshot
        return finished
