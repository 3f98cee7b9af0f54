"""Messages and progress bars, on stderr."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

lazy from tqdm import tqdm

EXIT_INTERRUPTED = 130


def print_message(text: str) -> None:
    tqdm.write(text, file=sys.stderr)


@contextmanager
def open_progress_bar(task: str, unit: str) -> Iterator[Callable[[float, float], None]]:
    """Yields a callback for (completed, total). Shown only on a terminal, after one second."""
    with tqdm(desc=task, unit=unit, unit_scale=True, delay=1, leave=False, disable=None) as bar:

        def report_progress(completed: float, total: float) -> None:
            bar.total = total
            bar.update(completed - bar.n)

        yield report_progress
