"""Tracks a run's progress, its throughput and its remaining time."""

import time
from collections import deque
from copy import replace
from statistics import fmean
from typing import NamedTuple

from dragoman.core.training.batch_iterator import Batch
from dragoman.core.training.events import StepCompleted
from dragoman.core.training.run_schema import RunMetadata

_SUSPEND_THRESHOLD_SECONDS = 120.0  # A longer interval means that the system was suspended.
_MAX_HISTORY_LENGTH = 500
_THROUGHPUT_WINDOW_STEPS = 100


class Stopwatch:
    """Measures working time, without pauses and system suspension."""

    def __init__(self) -> None:
        self.elapsed_seconds = 0.0
        self.resume_timing()

    def resume_timing(self) -> None:
        """Discards the time since the last reading."""
        self._last_time = time.monotonic()

    def read_seconds(self) -> float:
        interval = time.monotonic() - self._last_time
        self._last_time += interval
        self.elapsed_seconds += interval if interval < _SUSPEND_THRESHOLD_SECONDS else 0
        return self.elapsed_seconds


class _Reading(NamedTuple):
    seconds: float
    token_count: int
    progress_fraction: float


class ProgressTracker:
    def __init__(self, metadata: RunMetadata, stopwatch: Stopwatch) -> None:
        self._metadata, self._stopwatch = metadata, stopwatch
        self._first_reading = _Reading(
            stopwatch.read_seconds(), metadata.token_count, metadata.progress_fraction
        )
        self._readings = deque([self._first_reading], maxlen=_THROUGHPUT_WINDOW_STEPS)
        self._unrecorded_losses: list[dict[str, float]] = []

    def record_step(
        self, batch: Batch, losses: dict[str, float], reserved_seconds: float
    ) -> StepCompleted:
        """Updates the metadata. A budget in minutes ends its steps `reserved_seconds` early."""
        metadata, now = self._metadata, self._stopwatch.read_seconds()
        budget, oldest, previous = metadata.config.budget, self._readings[0], self._readings[-1]
        metadata.step += 1
        metadata.data_cursor, metadata.elapsed_seconds = batch.next_cursor, now
        if budget.unit == "minutes":
            duration = now - previous.seconds
            available = 60 * budget.amount - reserved_seconds - previous.seconds
            fraction = previous.progress_fraction
            fraction = (
                fraction + (1 - fraction) * duration / available if duration < available else 1
            )
            remaining_seconds = max(60 * budget.amount - now, 0)
        else:
            amount = metadata.step if budget.unit == "steps" else batch.completed_epochs
            fraction = min(amount / budget.amount, 1.0)
            seconds_per_run = (now - oldest.seconds) / max(
                fraction - oldest.progress_fraction, 1e-12
            )
            remaining_seconds = (1 - fraction) * seconds_per_run
        metadata.progress_fraction = fraction
        metadata.token_count += batch.token_count
        token_count = len(losses) * (metadata.token_count - oldest.token_count)
        throughput = token_count / max(now - oldest.seconds, 1e-6)
        if oldest is self._first_reading:  # Its interval includes encoding the first shard.
            self._readings.clear()
        self._readings.append(_Reading(now, metadata.token_count, fraction))
        event = StepCompleted(
            metadata.step,
            batch.completed_epochs,
            fraction,
            remaining_seconds,
            throughput,
            losses,
            now,
            metadata.token_count,
        )
        self._append_to_history(event)
        return event

    def _append_to_history(self, event: StepCompleted) -> None:
        """Each point has the mean losses of the steps since the previous point."""
        history, span = self._metadata.loss_history, self._unrecorded_losses
        span.append(event.losses)
        if event.progress_fraction * _MAX_HISTORY_LENGTH > len(history):
            means = {name: fmean(losses[name] for losses in span) for name in event.losses}
            history.append(replace(event, losses=means))
            span.clear()
