"""Background tasks whose events and results arrive as signals on the GUI thread."""

import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing
from functools import cache
from typing import ClassVar
lazy from concurrent.futures import ThreadPoolExecutor

from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

from dragoman.core.common.errors import OperationCancelledError
from dragoman.core.common.logging import log_exception
lazy from dragoman.core.common.hardware import release_free_memory

type TaskFunction = Callable[[Task], object]
type _Delivery = Callable[[Worker], object]

_MAX_THREAD_COUNT = 8
_LONG_TASK_SECONDS = 2  # A longer task may have left hundreds of megabytes in the allocator.


class Task:
    """One call of a task function, which receives this handle as its argument."""

    def __init__(self) -> None:
        self.before_pause: Callable[[], object] | None = None  # Called on the task's thread.
        self._cancelled = threading.Event()
        self._resumed = threading.Event()
        self._returned = threading.Event()
        self._resumed.set()
        self._function: TaskFunction | None = None

    @property
    def is_cancelled(self) -> bool:
        return self._cancelled.is_set()

    def raise_if_cancelled(self) -> None:
        if self.is_cancelled:
            raise OperationCancelledError

    def report_progress(self, event: object) -> None:
        """Emits `progress_reported`, then blocks while paused. Raises if cancelled."""
        self._post(lambda worker: worker.progress_reported.emit(event))
        self.wait_while_paused()

    def wait_while_paused(self) -> None:
        """Raises if cancelled."""
        if not self._resumed.is_set():
            if self.before_pause:
                self.before_pause()
            self._post(lambda worker: worker.paused.emit())
            self._resumed.wait()
        self.raise_if_cancelled()

    def _cancel(self) -> None:
        self._cancelled.set()
        self._resumed.set()

    def _post(self, delivery: _Delivery, is_last: bool = False) -> None:
        _get_dispatcher().posted.emit(self, delivery, is_last)

    def _run(self) -> None:
        start_time = time.monotonic()
        try:
            result = self._call_function()
            if time.monotonic() - start_time > _LONG_TASK_SECONDS:
                release_free_memory()
        except OperationCancelledError:
            self._post(lambda worker: None, is_last=True)
        except Exception as error:
            log_exception(error)
            failure = error
            self._post(lambda worker: worker.failed.emit(failure), is_last=True)
        else:
            self._post(lambda worker: worker.succeeded.emit(result), is_last=True)
        finally:
            self._returned.set()

    def _call_function(self) -> object:
        self.raise_if_cancelled()
        assert self._function
        result = self._function(self)
        if not isinstance(result, Generator):
            return result
        with closing(result):
            while True:
                try:
                    event = next(result)
                except StopIteration as stop:
                    return stop.value
                if event is None:
                    self.wait_while_paused()
                else:
                    self.report_progress(event)


class Worker(QObject):
    """Runs one task at a time off the GUI thread. Import torch in a task, never outside one.

    A task function may return a generator. Each event that it yields, except None, is emitted as
    `progress_reported`, it can be paused or cancelled at each yield, and its return value is the
    result. A cancelled task emits nothing more.

    Python threads are used because destroying a running QThread aborts the process, and its stack
    is too small for BLAS on macOS.
    """

    progress_reported = Signal(object)
    paused = Signal()  # The task has blocked after `pause`.
    busy_changed = Signal(bool)  # False precedes `succeeded` and `failed`.
    succeeded = Signal(object)  # The result.
    failed = Signal(object)  # The exception, which has been logged.

    # Both are released on the GUI thread, so that no other thread destroys a Qt object.
    _owners: ClassVar[dict[Task, Worker]] = {}
    _executors: ClassVar[dict[Worker, ThreadPoolExecutor]] = {}

    def __init__(self, parent: QObject | None = None, serial: bool = False) -> None:
        """With `serial`, all tasks share one thread, so each waits for a cancelled predecessor."""
        super().__init__(parent)
        self._thread_count = 1 if serial else _MAX_THREAD_COUNT
        self._is_serial = serial
        self._task: Task | None = None
        _get_dispatcher()

    @property
    def is_busy(self) -> bool:
        return self._task is not None

    @property
    def is_paused(self) -> bool:
        return self._task is not None and not self._task._resumed.is_set()

    def start(self, function: TaskFunction) -> None:
        """Cancels the current task, if any, and calls `function(task)`."""
        previous_task, task = self._task, Task()
        if previous_task:
            previous_task._cancel()
        task._function = function
        self._task, self._owners[task] = task, self
        if self not in self._executors:
            self._executors[self] = ThreadPoolExecutor(self._thread_count, "dragoman-worker")
        self._executors[self].submit(task._run)
        if not previous_task:
            self.busy_changed.emit(True)

    def pause(self) -> None:
        if self._task:
            self._task._resumed.clear()

    def resume(self) -> None:
        if self._task:
            self._task._resumed.set()

    def cancel(self) -> None:
        if task := self._task:
            task._cancel()
            self._task = None
            self.busy_changed.emit(False)

    def join(self, timeout_seconds: float | None = None) -> None:
        """Resumes the current task, and blocks the GUI thread until it returns."""
        if self._task:
            self.resume()
            self._task._returned.wait(timeout_seconds)

    @classmethod
    def count_busy(cls) -> int:
        return sum(not task.is_cancelled for task in cls._owners)

    @classmethod
    def cancel_and_join_all(cls) -> None:
        """Cancels every task and waits for every thread. No more signals are emitted."""
        for task, worker in cls._owners.items():
            task._cancel()
            worker._task = None
        for executor in cls._executors.values():
            executor.shutdown()
        for task in cls._owners:
            task._function = None
        cls._owners.clear()
        cls._executors.clear()

    @classmethod
    def _deliver(cls, task: Task, delivery: _Delivery, is_last: bool) -> None:
        worker = cls._owners.get(task)
        if worker is None:
            return
        if not isValid(worker):  # Its parent was destroyed.
            task._cancel()
        if is_last:
            worker._release(task)
        if task.is_cancelled:
            return
        if is_last:
            worker._task = None
            worker.busy_changed.emit(False)
        delivery(worker)

    def _release(self, task: Task) -> None:
        task._function = task.before_pause = None
        del self._owners[task]
        if not self._is_serial and self not in self._owners.values():
            self._executors.pop(self).shutdown()


class _Dispatcher(QObject):
    posted = Signal(object, object, bool)

    def __init__(self) -> None:
        super().__init__()
        self.posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def _deliver(self, task: Task, delivery: _Delivery, is_last: bool) -> None:
        Worker._deliver(task, delivery, is_last)


@cache
def _get_dispatcher() -> _Dispatcher:
    """First called on the GUI thread, by `Worker.__init__`."""
    return _Dispatcher()
