"""The rotating log file. It records where errors occurred, never the user's text."""

import traceback
from pathlib import Path
lazy import logging
lazy from logging.handlers import RotatingFileHandler

from dragoman.core.common.directories import get_data_directory

_MAX_LOG_BYTES = 500_000
_BACKUP_COUNT = 2


def get_log_path() -> Path:
    return get_data_directory() / "logs" / "dragoman.log"


def log_exception(error: BaseException) -> None:
    """Appends the traceback of `error` and its causes, or nothing if the log is not writable.

    Exception messages are omitted, because any of them may quote the user's text.
    """
    path = get_log_path()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(path, "a", _MAX_LOG_BYTES, _BACKUP_COUNT, "utf-8")
    except OSError:
        return
    handler.setFormatter(logging.Formatter("%(asctime)s %(threadName)s %(message)s"))
    message = _format_without_messages(traceback.TracebackException.from_exception(error))
    handler.handle(logging.makeLogRecord({"msg": message}))
    handler.close()


def _format_without_messages(error: traceback.TracebackException) -> str:
    text = f"{error.exc_type_str}\n{''.join(error.stack.format())}"
    cause = error.__cause__ or error.__context__
    return f"{text}Caused by {_format_without_messages(cause)}" if cause else text
