"""The progress of a model download: its event, its reporter and its bar."""

import math
import time
from typing import NamedTuple

from PySide6.QtWidgets import QProgressBar

from dragoman.core.models.catalog import format_size
from dragoman.gui.workers import Task

_REPORT_INTERVAL_SECONDS = 0.1
_BAR_RESOLUTION = 1000


class DownloadProgress(NamedTuple):
    done_bytes: int = 0
    total_bytes: int = 0  # 0 while connecting, and while the model is verified.

    def __str__(self) -> str:
        if not self.total_bytes:
            return "Preparing…"
        return f"{format_size(self.done_bytes)} of {format_size(self.total_bytes)}"


class ProgressReporter:
    """A progress callback for `task`. It checks for cancellation always, and emits at most 10/s."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._reported_at, self._total_bytes = -math.inf, 0

    def __call__(self, done_bytes: int, total_bytes: int) -> None:
        self._task.raise_if_cancelled()
        now = time.monotonic()
        if total_bytes != self._total_bytes or now - self._reported_at >= _REPORT_INTERVAL_SECONDS:
            self._reported_at, self._total_bytes = now, total_bytes
            self._task.report_progress(DownloadProgress(done_bytes, total_bytes))


class DownloadProgressBar(QProgressBar):
    def __init__(self) -> None:
        super().__init__(textVisible=False)
        self.setAccessibleName("Download progress")

    def set_progress(self, progress: DownloadProgress) -> None:
        self.setMaximum(_BAR_RESOLUTION if progress.total_bytes else 0)
        self.setValue(_BAR_RESOLUTION * progress.done_bytes // max(progress.total_bytes, 1))
