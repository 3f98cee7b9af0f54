"""Decodes bytes to text, in a given or a detected character encoding."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TextIO

lazy import chardet

from dragoman.core.common.errors import DragomanError

# Display names by Python codec name: the choices in the window, and the detector's candidates.
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-8-sig": "UTF-8 with byte-order mark",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16 little-endian",
    "utf-16-be": "UTF-16 big-endian",
    "utf-32": "UTF-32",
    "cp1252": "Western European (Windows-1252)",
    "iso8859-15": "Western European (ISO 8859-15)",
    "mac-roman": "Western European (Mac Roman)",
    "cp1250": "Central European (Windows-1250)",
    "iso8859-2": "Central European (ISO 8859-2)",
    "cp1251": "Cyrillic (Windows-1251)",
    "koi8-r": "Cyrillic (KOI8-R)",
    "koi8-u": "Cyrillic (KOI8-U)",
    "iso8859-5": "Cyrillic (ISO 8859-5)",
    "cp1253": "Greek (Windows-1253)",
    "iso8859-7": "Greek (ISO 8859-7)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "iso8859-6": "Arabic (ISO 8859-6)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1258": "Vietnamese (Windows-1258)",
    "cp874": "Thai (Windows-874)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "big5hkscs": "Traditional Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "euc_jis_2004": "Japanese (EUC-JP)",
    "iso2022_jp_2": "Japanese (ISO-2022-JP)",
    "cp949": "Korean (EUC-KR)",
}

_CHUNK_LENGTH = 1 << 16
_MIN_CONFIDENCE_MARGIN = 0.025
_MAX_CONFIDENCE_RATIO = 0.8
_RARE_ENCODING = "mac-roman"  # It is detected, but never makes another encoding ambiguous.
_MAX_COINCIDENTAL_UTF8_RATIO = 0.2  # Short lines in an East Asian encoding can be valid UTF-8.
_WORD = re.compile(r"[^\0-@]+")  # Between ASCII spaces, digits and punctuation.
_C1_CONTROL_BYTE = re.compile(rb"[\x80-\x9f]")
_UTF8_IN_LATIN_WORD = re.compile(rb"[a-z](?:[\xc3-\xc5]|\xe2\x80)")


class EncodingError(DragomanError):
    """The encoding is wrong or cannot be detected. `cause` is the message without its advice."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause} Save the file as UTF-8, or give its encoding with --encoding.")
        self.cause = cause


@dataclass(frozen=True)
class EncodedText:
    """Decodes incrementally, so that a large file does not block other threads."""

    data: bytes
    encoding: str
    errors: str = "strict"

    def read_chunks(self) -> Iterator[str]:
        """The text without its byte-order mark, with its line terminators unchanged."""
        with self._open(newline="") as stream:
            chunk = stream.read(_CHUNK_LENGTH).removeprefix("\ufeff")
            while chunk:
                yield chunk
                chunk = stream.read(_CHUNK_LENGTH)

    def read_prefix(self) -> str:
        return next(self.read_chunks(), "")

    def read_lines(self) -> Iterator[str]:
        """LF and CRLF end a line. A lone CR does so only if it is the file's usual terminator."""
        prefix = self.read_prefix()
        uses_carriage_returns = prefix.count("\r") > 2 * prefix.count("\n")
        with self._open(newline=None if uses_carriage_returns else "\n") as stream:
            if first_line := stream.readline().removeprefix("\ufeff"):
                yield first_line.rstrip("\r\n")
            for line in stream:
                yield line.rstrip("\r\n")

    @contextmanager
    def _open(self, newline: str | None) -> Iterator[TextIO]:
        encoding = normalize_encoding(self.encoding)
        try:
            yield io.TextIOWrapper(io.BytesIO(self.data), encoding, self.errors, newline)
        except UnicodeError:
            raise EncodingError(_describe_invalid_text(self.data, encoding)) from None


def decode_text(data: bytes, encoding: str | None = None) -> str:
    """With no `encoding`, it is detected. The byte-order mark is removed."""
    return "".join(EncodedText(data, encoding or detect_encoding(data)).read_chunks())


def normalize_encoding(name: str) -> str:
    """The Python codec name. Raises `DragomanError` unless `name` is a text encoding."""
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except LookupError, ValueError:
        raise DragomanError(f"{name} is not a text encoding.") from None
    return codecs.lookup(name).name


def detect_encoding(data: bytes) -> str:
    """Raises `EncodingError` if `data` mixes encodings, or fits two about equally well."""
    candidates = chardet.detect_all(
        data,
        ignore_threshold=True,
        max_bytes=len(data) + 1,
        prefer_superset=False,
        compat_names=False,
        include_encodings=["ascii", *ENCODINGS],
    )
    if _C1_CONTROL_BYTE.search(data):  # ISO 8859 has no printable characters in this range.
        candidates = [each for each in candidates if "8859" not in str(each["encoding"])]
    if not candidates or not (encoding := candidates[0]["encoding"]):
        raise DragomanError("The file is not text.")
    if encoding.startswith(("utf", "ascii")):
        return encoding.replace("ascii", "utf-8")
    _check_not_mixed(data)
    best, *alternatives = candidates
    threshold = best["confidence"] - _MIN_CONFIDENCE_MARGIN
    if data.decode(encoding, "replace") == data.decode("cp1252", "replace"):
        encoding = "cp1252"  # By far the most common, so a relative margin suffices.
        threshold = max(threshold, _MAX_CONFIDENCE_RATIO * best["confidence"])
    for alternative in alternatives:
        name = alternative["encoding"]
        # Among the encodings of one language, chardet decides by the bytes that differ.
        is_plausible = alternative["language"] != best["language"] and name != _RARE_ENCODING
        if name and is_plausible and alternative["confidence"] > threshold:
            _check_same_text(data, encoding, name)
    return encoding


def _check_not_mixed(data: bytes) -> None:
    """`data`, which is not UTF-8 as a whole, must have no lines in UTF-8."""
    lines = [line for line in data.splitlines() if not line.isascii()]
    utf8_lines = [line for line in lines if line.decode(errors="ignore").encode() == line]
    is_frequent = len(utf8_lines) > _MAX_COINCIDENTAL_UTF8_RATIO * len(lines)
    if len(utf8_lines) < len(lines) and (
        is_frequent or any(map(_UTF8_IN_LATIN_WORD.search, utf8_lines))
    ):
        raise EncodingError(f"The file mixes encodings. {_describe_invalid_text(data, 'utf-8')}")


def _check_same_text(data: bytes, encoding: str, alternative: str) -> None:
    text, alternative_text = (data.decode(name, "replace") for name in (encoding, alternative))
    if text != alternative_text:
        word_pairs = zip(_WORD.findall(text), _WORD.findall(alternative_text), strict=False)
        word, alternative_word = next((each for each in word_pairs if each[0] != each[1]), ("", ""))
        raise EncodingError(
            f'The encoding is ambiguous: "{word[:30]}" in {encoding} '
            f'is "{alternative_word[:30]}" in {alternative}.'
        )


def _describe_invalid_text(data: bytes, encoding: str) -> str:
    with suppress(UnicodeError):  # Some codecs report no offset.
        try:
            data.decode(encoding)
        except UnicodeDecodeError as error:
            line_number = data[: error.start].decode(encoding, "replace").count("\n") + 1
            return f"Line {line_number:,} is not {encoding} text."
    return f"The file is not {encoding} text."
