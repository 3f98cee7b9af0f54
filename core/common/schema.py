"""Validation of stored data against msgspec schemas, with one-line errors."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from dragoman.core.common.errors import DragomanError


def convert_stored[T](stored: object, schema: type[T], source_name: str) -> T:
    """Converts parsed JSON to `schema`. `source_name` names the file in the error message."""
    with _convert_errors(source_name):
        return msgspec.convert(stored, schema)


def decode_json[T](content: bytes | str, schema: type[T], source_name: str) -> T:
    """Parses JSON into `schema`. `source_name` names the file in the error message."""
    with _convert_errors(source_name):
        if isinstance(content, bytes):  # An editor may have added a BOM, or saved it as UTF-16.
            content = content.decode(json.detect_encoding(content))
        return msgspec.json.decode(content, type=schema)


@contextmanager
def _convert_errors(source_name: str) -> Iterator[None]:
    try:
        yield
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        detail = " ".join(str(error).split())[:200]
        raise DragomanError(f"{source_name} is damaged: {detail}.") from None
