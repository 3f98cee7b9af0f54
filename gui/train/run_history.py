"""The stored runs, read and changed on a worker, with the active run's record kept current."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from dragoman.core.training.run_store import StoredRun, list_runs
from dragoman.gui.train.training_controller import TrainingController
from dragoman.gui.workers import Worker
lazy from dragoman.core.inference.resources.saved_pairs import delete_unused_snapshots

_POLL_INTERVAL_MS = 5_000


class RunHistory(QObject):
    changed = Signal()
    failed = Signal(object)

    def __init__(self, controller: TrainingController) -> None:
        super().__init__(controller)
        self.runs: list[StoredRun] = []  # Newest first.
        self._controller = controller
        self._reader = Worker(self)
        self._reader.succeeded.connect(self._on_runs_listed)
        self._reader.failed.connect(self.failed)
        self._writer = Worker(self)
        self._writer.succeeded.connect(self.reload)
        self._writer.failed.connect(self.failed)
        self._poll_timer = QTimer(self, singleShot=True, interval=_POLL_INTERVAL_MS)
        self._poll_timer.timeout.connect(self.reload)
        controller.progressed.connect(lambda: self._set_runs(self.runs))
        controller.ended.connect(self.reload)
        self._writer.start(lambda _: _delete_unused_snapshots())  # Then loads the runs.

    @property
    def is_busy(self) -> bool:
        return self._reader.is_busy or self._writer.is_busy

    @property
    def active_directory(self) -> Path | None:
        """The directory of the run that this window is training."""
        run = self._controller.stored_run
        return run.directory if run and self._controller.is_active else None

    def reload(self) -> None:
        self._reader.start(lambda _: list_runs())

    def shutdown(self) -> None:
        self._poll_timer.stop()
        self._writer.join()

    def rename_run(self, run: StoredRun, name: str) -> None:
        self._apply_change(partial(run.rename, name))

    def discard_checkpoint(self, run: StoredRun) -> None:
        self._apply_change(run.discard_checkpoint)

    def delete_runs(self, runs: list[StoredRun]) -> None:
        def delete_all() -> None:
            for run in runs:
                run.delete()

        self._apply_change(delete_all)

    def _apply_change(self, change: Callable[[], object]) -> None:
        self._writer.join()  # Starting a task would cancel one that has not begun.
        self._writer.start(lambda _: change())

    def _on_runs_listed(self, runs: list[StoredRun]) -> None:
        self._set_runs(runs)
        if any(run.status == "running" and run.directory != self.active_directory for run in runs):
            self._poll_timer.start()  # Another process is training it.

    def _set_runs(self, runs: list[StoredRun]) -> None:
        if self._controller.is_active and (active_run := self._controller.stored_run):
            runs = [active_run, *(run for run in runs if run.directory != active_run.directory)]
        self.runs = sorted(runs, key=lambda run: run.started_at, reverse=True)
        self.changed.emit()


def _delete_unused_snapshots() -> None:
    delete_unused_snapshots(corpus for run in list_runs() for corpus in run.metadata.corpora)
