"""The supported formats, and the detection of a file's format. Cheap enough for the GUI thread."""

import re
from enum import Enum
from pathlib import Path

from dragoman.core.common.errors import DragomanError


class DocumentFormat(Enum):
    """Each value lists the format's suffixes."""

    OFFICE = ".docx .docm .dotx .pptx .pptm .ppsx .potx .xlsx .xlsm .xltx"
    OPEN_DOCUMENT = ".odt .ott .odp"
    EPUB = ".epub"
    PDF = ".pdf"
    HTML = ".html .htm .xhtml"
    MARKDOWN = ".md .markdown .mdx"
    SUBTITLES = ".srt .vtt"
    GETTEXT = ".po .pot"
    XLIFF = ".xlf .xliff .sdlxliff .mqxliff"
    QT_LINGUIST = ".ts"
    PLAIN_TEXT = ".txt"

    @property
    def suffixes(self) -> list[str]:
        return self.value.split()

    @property
    def is_package(self) -> bool:
        return self in (DocumentFormat.OFFICE, DocumentFormat.OPEN_DOCUMENT, DocumentFormat.EPUB)


# Text formats that have no filter. Translating them as plain text changes their keys and markup.
_STRUCTURED_TEXT_SUFFIXES = frozenset(
    """.csv .json .jsonl .xml .yaml .yml .toml .ini .properties .strings .resx .tex .svg .tmx .ass
    .ssa .fodt .eml .css .js .ts .py""".split()
)

_FORMATS_BY_SUFFIX = {suffix: each for each in DocumentFormat for suffix in each.suffixes}
_REPLACEMENTS = {".doc": "docx", ".rtf": "docx", ".pages": "docx", ".ppt": "pptx", ".pot": "pptx"}
_REPLACEMENTS |= {".xls": "xlsx", ".xlsb": "xlsx", ".ods": "xlsx", ".mobi": "epub", ".azw3": "epub"}
_HEADER_BYTES = 1 << 16
_ZIP_SIGNATURE, _COMPOUND_FILE_SIGNATURE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# Content that identifies a format whose suffix other files also use, or that has another suffix.
_TEXT_SIGNATURES = {
    DocumentFormat.QT_LINGUIST: re.compile(rb"(<[?!][^>]*>\s*)*+<TS[\s>]"),
    DocumentFormat.XLIFF: re.compile(rb"(<[?!][^>]*>\s*)*+<xliff[\s>]"),
}


def detect_format(path: Path, encoding: str | None = None) -> DocumentFormat:
    """Raises `DragomanError` for an unsupported file. A file of unknown suffix is plain text."""
    suffix = path.suffix.lower()
    document_format = _FORMATS_BY_SUFFIX.get(suffix, DocumentFormat.PLAIN_TEXT)
    if path.exists() and not path.is_file() and not path.is_dir():
        return document_format  # A pipe can be read only once.
    try:
        with path.open("rb") as file:
            header = file.read(_HEADER_BYTES)
    except OSError as error:
        raise DragomanError(f"Cannot read {path}: {error.strerror}.") from None

    if header.startswith(b"%PDF-") or document_format is DocumentFormat.PDF:
        return DocumentFormat.PDF
    if document_format.is_package:
        _check_package_signature(path.name, header)
        return document_format
    if header.startswith(b"{\\rtf") or (not encoding and _is_binary(header)):
        replacement = _REPLACEMENTS.get(suffix)
        advice = f"Save it as {replacement} first." if replacement else "It is not a text file."
        raise DragomanError(f"{path.name} is not in a supported format. {advice}")
    ascii_header = header.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    for text_format, signature in _TEXT_SIGNATURES.items():
        if suffix != ".txt" and signature.match(ascii_header):
            return text_format
    is_typescript = document_format is DocumentFormat.QT_LINGUIST and b"<TS" not in ascii_header
    return DocumentFormat.PLAIN_TEXT if is_typescript else document_format


def check_filter_exists(path: Path) -> None:
    """Like `detect_format`, but also refuses structured text, which plain text would damage."""
    if is_unfiltered(path, detect_format(path)):
        raise DragomanError(f"{path.name} is not in a supported format: its markup would change.")


def is_unfiltered(path: Path, document_format: DocumentFormat) -> bool:
    is_plain_text = document_format is DocumentFormat.PLAIN_TEXT
    return is_plain_text and path.suffix.lower() in _STRUCTURED_TEXT_SUFFIXES


def _check_package_signature(file_name: str, header: bytes) -> None:
    if header.startswith(_COMPOUND_FILE_SIGNATURE):  # Office wraps an encrypted package in one.
        raise DragomanError(
            f"{file_name} is protected by a password, or is in a binary format of Office 97-2003."
        )
    if not header.startswith(_ZIP_SIGNATURE):
        raise DragomanError(
            f"{file_name} is {'damaged: it is no zip archive' if header else 'empty'}."
        )


def _is_binary(header: bytes) -> bool:
    """UTF-16 and UTF-32 contain null bytes, but not the variety of control bytes that others do."""
    if header.startswith((b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")):
        return False
    control_bytes = set(header) & (set(range(1, 32)) - set(b"\t\n\v\f\r\x1a\x1b"))
    has_null_run = b"\0" * 4 in header
    return (
        header.startswith(_ZIP_SIGNATURE)
        or has_null_run
        or (b"\0" in header and len(control_bytes) > 16)
    )
