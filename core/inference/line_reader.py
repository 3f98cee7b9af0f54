"""Reads a pipe or a terminal in batches of the whole lines that are waiting."""

import codecs
import io
import threading
import time
from collections.abc import Buffer, Callable, Iterator
from contextlib import suppress
from queue import Empty, Queue
from typing import NamedTuple

from dragoman.core.common.character_encoding import decode_text
from dragoman.core.common.errors import DragomanError

MAX_LINE_LENGTH = 50_000_000
_READ_SIZE = 1 << 16
_MAX_BATCH_BYTES = 1 << 20
_MAX_QUEUED_CHUNK_COUNT = 1_000
_BATCH_TIMEOUT_SECONDS = 0.005  # Lines that are pasted or written together arrive within it.


class LineBatch(NamedTuple):
    text: str  # Each line ends in LF.
    is_last: bool


class LineReader:
    """Starts reading at once, on a daemon thread. With no `encoding`, it is detected."""

    def __init__(self, read: Callable[[int], bytes], encoding: str | None = None) -> None:
        """`read` must be unbuffered: it returns the available bytes, and b"" at the end."""
        self._encoding = encoding
        decoder = codecs.getincrementaldecoder(encoding)() if encoding else _DetectingDecoder()
        self._decoder = io.IncrementalNewlineDecoder(decoder, translate=True)
        self._chunks = Queue[bytes | Exception](_MAX_QUEUED_CHUNK_COUNT)
        threading.Thread(target=self._read_chunks, args=(read,), daemon=True).start()

    def __iter__(self) -> Iterator[LineBatch]:
        text, is_last = "", False
        while not is_last:
            data, is_last = self._take_waiting_bytes()
            try:
                text += self._decoder.decode(data, is_last)
            except UnicodeError:
                raise DragomanError(f"The input is not {self._encoding} text.") from None
            if is_last and text and not text.endswith("\n"):
                text += "\n"
            end = text.rfind("\n") + 1
            if not is_last and len(data) >= _MAX_BATCH_BYTES:
                # More is waiting, so end at a paragraph break, which no sentence spans.
                end = text.rfind("\n\n", len(text) // 2) + 1 or end
            if end:
                yield LineBatch(text[:end].removeprefix("\ufeff"), is_last)
            text = text[end:]
            _check_line_length(len(text))

    def _read_chunks(self, read: Callable[[int], bytes]) -> None:
        try:
            while chunk := read(_READ_SIZE):
                self._chunks.put(chunk)
        except Exception as error:  # Raised again on the consumer's thread.
            self._chunks.put(error)
        else:
            self._chunks.put(b"")

    def _take_waiting_bytes(self) -> tuple[bytes, bool]:
        """Blocks for the first chunk only. Returns the bytes, and whether the input has ended."""
        data = bytearray()
        chunk = self._chunks.get()
        deadline = time.monotonic() + _BATCH_TIMEOUT_SECONDS
        while isinstance(chunk, bytes) and chunk:
            data += chunk
            if len(data) >= _MAX_BATCH_BYTES:
                return bytes(data), False
            try:
                chunk = self._chunks.get(timeout=max(deadline - time.monotonic(), 0))
            except Empty:
                return bytes(data), False
        if isinstance(chunk, Exception):
            raise chunk
        return bytes(data), True


class _DetectingDecoder(codecs.BufferedIncrementalDecoder):
    """Decodes whole lines as UTF-8, or else in their detected encoding."""

    def _buffer_decode(self, input: Buffer, errors: str, final: bool) -> tuple[str, int]:
        data = bytes(input)
        is_wide = b"\0" in data  # In UTF-16 and UTF-32, byte 10 does not end a line.
        end = len(data) if final else 0 if is_wide else data.rfind(b"\n") + 1
        _check_line_length(len(data) - end)
        if not (is_wide and end):
            with suppress(UnicodeDecodeError):
                return data[:end].decode(), end
        return decode_text(data[:end]), end


def _check_line_length(length: int) -> None:
    if length > MAX_LINE_LENGTH:
        raise DragomanError(f"The input has no line break in {MAX_LINE_LENGTH // 10**6} MB.")
