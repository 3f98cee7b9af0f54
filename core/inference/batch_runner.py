"""Runs batches on worker threads, while the calling thread reports progress."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from threading import Event, Lock

import torch

from dragoman.core.common import hardware
from dragoman.core.common.errors import OperationCancelledError

type StepCallback = Callable[[], None]

_MAX_WORKER_COUNT = 4
_PROGRESS_INTERVAL_SECONDS = 0.1


def get_worker_count() -> int:
    return min(torch.get_num_threads(), _MAX_WORKER_COUNT)


def run_batches[ResultT](
    process_batch: Callable[[list[int], StepCallback], Sequence[ResultT]],
    batches: list[list[int]],
    worker_count: int,
    report_progress: Callable[[float], None],
) -> list[ResultT]:
    """The results of all `batches`, which partition a range of indices, in index order.

    `process_batch` must call its second argument after each step. The workers then pause while
    `report_progress` blocks, and stop if it raises.
    """
    hardware.set_thread_count(thread_count := torch.get_num_threads())
    results: dict[int, ResultT] = {}
    item_count = sum(map(len, batches))
    worker_count = min(worker_count, len(batches))

    def report_results() -> None:
        report_progress(len(results) / item_count)

    if worker_count <= 1:
        for batch in batches:
            results |= zip(batch, process_batch(batch, report_results), strict=True)
            report_results()
        return [results[index] for index in range(item_count)]

    progress_lock, is_stopping = Lock(), Event()

    def check_for_stop() -> None:
        with progress_lock:
            if is_stopping.is_set():
                raise OperationCancelledError

    with hardware.open_thread_pool(worker_count, thread_count) as pool:
        try:
            pending = {pool.submit(process_batch, b, check_for_stop): b for b in batches}
            while pending:
                for future in wait(pending, _PROGRESS_INTERVAL_SECONDS, FIRST_COMPLETED).done:
                    results |= zip(pending.pop(future), future.result(), strict=True)
                with progress_lock:
                    report_results()
        finally:
            is_stopping.set()
    return [results[index] for index in range(item_count)]
