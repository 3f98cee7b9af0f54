"""Writes a run's checkpoint and history on a background thread."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from dragoman.core.models.serialization import write_tensors
from dragoman.core.training.events import SamplesTranslated
from dragoman.core.training.run_store import (
    CHECKPOINT_FILE,
    METADATA_FILE,
    SAMPLES_FILE,
    write_json,
)
from dragoman.core.training.training_state import RunState

CHECKPOINT_INTERVAL_SECONDS = 25.0


class CheckpointWriter:
    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._executor = ThreadPoolExecutor(1, "dragoman-checkpoint")
        self._pending_write: Future[None] | None = None
        self._last_write_time = time.monotonic()

    def is_due(self, lookahead_seconds: float = 0.0) -> bool:
        if self._pending_write and self._pending_write.done():
            self.wait_for_write()  # Raises a failure without delay.
        interval = time.monotonic() + lookahead_seconds - self._last_write_time
        return interval > CHECKPOINT_INTERVAL_SECONDS

    def start_write(self, state: RunState, sample_history: list[SamplesTranslated]) -> None:
        self.wait_for_write()
        self._last_write_time = time.monotonic()
        (header, tensors), samples = state.build_checkpoint(), list(sample_history)

        def write_files() -> None:
            write_tensors(self._directory / CHECKPOINT_FILE, header, tensors)
            write_json(self._directory / SAMPLES_FILE, samples)
            write_json(self._directory / METADATA_FILE, header["run"])

        self._pending_write = self._executor.submit(write_files)

    def wait_for_write(self) -> None:
        """Raises the error of a failed write."""
        pending_write, self._pending_write = self._pending_write, None
        if pending_write:
            pending_write.result()

    def close(self) -> None:
        self._executor.shutdown()
