"""Errors whose cause the user can address."""


class DragomanError(Exception):
    """Its message is one line that names the cause."""


class OperationCancelledError(Exception):
    """Raised by a progress callback to abort the operation that calls it."""


def format_error(error: BaseException) -> str:
    """A one-line message for any exception."""
    if isinstance(error, DragomanError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    detail = " ".join(str(error).split())
    # torch reports exhausted memory as a RuntimeError, whose message depends on the device.
    if isinstance(error, MemoryError) or "allocate memory" in detail or "out of memory" in detail:
        return "Out of memory. Close other programs, or choose a smaller model or batch size."
    return f"Unexpected {type(error).__name__}: {detail}"
