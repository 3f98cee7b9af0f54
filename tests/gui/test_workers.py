import itertools
import threading

import pytest
from window_driver import wait_until

from dragoman.core.common.logging import get_log_path
from dragoman.gui.workers import Worker


@pytest.fixture
def create_worker(qapp):
    """Returns a worker, and the list of (signal name, argument) that it emits."""

    def create(**options):
        worker, emissions = Worker(**options), []
        for name in ("progress_reported", "succeeded", "failed"):
            getattr(worker, name).connect(lambda value, name=name: emissions.append((name, value)))
        return worker, emissions

    yield create
    Worker.cancel_and_join_all()


def test_generator_events_and_result_become_signals(create_worker):
    def generate_events(task):
        yield from (1, None, 2)
        return threading.current_thread()

    worker, emissions = create_worker()
    worker.start(generate_events)
    wait_until(lambda: not worker.is_busy)
    *events, (name, thread) = emissions
    assert events == [("progress_reported", 1), ("progress_reported", 2)]
    assert (name, thread is threading.current_thread()) == ("succeeded", False)


def test_paused_task_blocks_until_resumed_and_cancelling_closes_it(create_worker, qtbot):
    calls, closed = [], threading.Event()

    def generate_events(task):
        task.before_pause = lambda: calls.append("before_pause")
        try:
            for index in itertools.count():
                closed.wait(0.001)
                yield index
        finally:
            closed.set()

    worker, emissions = create_worker()
    worker.paused.connect(lambda: calls.append("paused"))
    worker.start(generate_events)
    worker.pause()
    wait_until(lambda: calls == ["before_pause", "paused"])
    event_count = len(emissions)
    assert not closed.wait(0.03)
    assert wait_until(lambda: len(emissions)) == event_count
    worker.resume()
    wait_until(lambda: len(emissions) > event_count)
    worker.pause()
    worker.cancel()
    emissions.clear()
    wait_until(closed.is_set)
    assert (emissions, worker.is_busy) == ([], False)


def test_superseded_serial_task_emits_nothing_and_shares_its_thread(create_worker):
    started, released, threads = threading.Event(), threading.Event(), []

    def run_first_task(task):
        started.set()
        released.wait()
        threads.append(threading.current_thread())

    worker, emissions = create_worker(serial=True)
    worker.start(run_first_task)
    started.wait()
    worker.start(lambda task: threads == [threading.current_thread()])
    released.set()
    wait_until(lambda: not worker.is_busy)
    assert emissions == [("succeeded", True)]


def test_traceback_is_logged_without_the_message(create_worker):
    error = ValueError("private text")

    def raise_error(task):
        raise error

    worker, emissions = create_worker()
    worker.start(raise_error)
    assert wait_until(lambda: emissions) == [("failed", error)]
    log = get_log_path().read_text()
    assert "in raise_error" in log
    assert "private text" not in log
