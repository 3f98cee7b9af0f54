"""Limits on documents, in addition to the file size and unpacked size of `core.corpus.limits`."""

from dragoman.core.common.errors import DragomanError

MAX_MARKUP_BYTES = 200_000_000  # Of each file or archive member that is parsed into a tree.
MAX_NESTING_DEPTH = 256  # Of HTML elements. libxml2 applies the same limit to XML.
MAX_PDF_PAGE_COUNT = 10_000


def check_markup_size(name: str, size: int) -> None:
    if size > MAX_MARKUP_BYTES:
        raise DragomanError(
            f"{name} is over the limit of {MAX_MARKUP_BYTES / 1e6:,g} MB of markup."
        )
