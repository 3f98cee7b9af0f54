"""The `dragoman` command."""

import io
import os
import sys

from dragoman.cli.progress_output import EXIT_INTERRUPTED
from dragoman.core.common.errors import DragomanError, format_error
lazy from dragoman.cli.parser import parse_arguments
lazy from dragoman.core.common.logging import log_exception
lazy from dragoman.gui.app import run_window


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        return _run_command(arguments) if arguments else run_window()
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except BrokenPipeError:  # As under `| head`. The flush at exit would raise it again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as error:
        if not isinstance(error, DragomanError | OSError):
            log_exception(error)
        print(f"dragoman: {format_error(error)}", file=sys.stderr)
        return 1


def _run_command(arguments: list[str]) -> int:
    options = parse_arguments(arguments)
    exit_status: int = options.run(options)
    sys.stdout.flush()
    return exit_status
