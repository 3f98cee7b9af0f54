"""Measures latency, event-loop gaps and memory from inside the running app."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
lazy from harness import report_figures

from dragoman.gui.translate.tab import TranslateTab

_TIMEOUT_SECONDS = 300


def wait_until(predicate: Callable[[], object]) -> None:
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    loop, timer = QEventLoop(), QTimer(interval=2)
    timer.timeout.connect(lambda: (predicate() or time.monotonic() > deadline) and loop.quit())
    timer.start()
    loop.exec()
    if time.monotonic() > deadline:
        raise TimeoutError(f"The predicate was false for {_TIMEOUT_SECONDS} s.")


def get_percentile_ms(durations: Sequence[float], fraction: float) -> float:
    return 1000 * sorted(durations)[round(fraction * (len(durations) - 1))]


def get_resident_megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6


@contextmanager
def measure_gaps(title: str) -> Iterator[dict[str, float]]:
    """Reports the block's duration and event-loop gaps, after any figures that the block adds."""
    tick_times, figures = [time.perf_counter()], {}
    timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: tick_times.append(time.perf_counter()))
    timer.start()
    yield figures
    timer.stop()
    tick_times.append(time.perf_counter())
    gaps = [after - before for before, after in pairwise(tick_times)]
    report_figures(
        title,
        **figures,
        seconds=tick_times[-1] - tick_times[0],
        p99_gap_ms=get_percentile_ms(gaps, 0.99),
        max_gap_ms=get_percentile_ms(gaps, 1),
        megabytes=get_resident_megabytes(),
    )


def measure_sentences(tab: TranslateTab, title: str, sentences: Sequence[str]) -> None:
    """Enters each sentence in an empty pane. Reports median times to its first and last token."""
    change_times, first_durations, last_durations = [], [], []

    def record_change() -> None:
        change_times.append(time.perf_counter())

    wait_until(lambda: tab.is_idle)
    tab.output.textChanged.connect(record_change)
    with measure_gaps(title) as figures:
        for sentence in sentences:
            tab.source.replace_text("")
            wait_until(lambda: tab.is_idle)
            change_times.clear()
            start_time = time.perf_counter()
            tab.source.replace_text(sentence)
            wait_until(lambda: tab.is_idle)
            first_durations.append(change_times[0] - start_time)
            last_durations.append(change_times[-1] - start_time)
        figures["first_token_ms"] = get_percentile_ms(first_durations, 0.5)
        figures["sentence_ms"] = get_percentile_ms(last_durations, 0.5)
        figures["mean_sentence_ms"] = 1000 * sum(last_durations) / len(last_durations)
    tab.output.textChanged.disconnect(record_change)
