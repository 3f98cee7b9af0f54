"""Reads a corpus path, and extracts its files from a zip or gzip archive."""

import gzip
import io
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from dragoman.core.common.character_encoding import EncodedText, detect_encoding
from dragoman.core.common.errors import DragomanError
from dragoman.core.corpus import limits
from dragoman.core.corpus.corpus import AmbiguousCorpusError, AvailableReadOptions
from dragoman.core.corpus.filename_languages import parse_language_suffix

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
ZIP_SIGNATURE = b"PK\x03\x04"
GZIP_SIGNATURE = b"\x1f\x8b"

_ENCRYPTION_FLAG = 1
_CHUNK_BYTES = 1 << 20
_IGNORED_STEMS = {"about", "citation", "copying", "licence", "license", "readme"}
_IGNORED_SUFFIXES = {
    ".doc",
    ".docx",
    ".dtd",
    ".html",
    ".ids",
    ".jpg",
    ".md",
    ".pdf",
    ".png",
    ".scores",
}
# Corrupt headers also raise ValueError, OSError (a negative seek) and NotImplementedError.
_ARCHIVE_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
    OSError,
    ValueError,
)


@dataclass(frozen=True)
class InputFile:
    name: str
    data: bytes

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def open_text(self, encoding: str | None) -> EncodedText:
        """With a given `encoding`, invalid bytes are escaped, so that their rows can be skipped."""
        if encoding:
            return EncodedText(self.data, encoding, errors="surrogateescape")
        return EncodedText(self.data, detect_encoding(self.data))


@dataclass(frozen=True)
class ExtractedFiles:
    files: list[InputFile]  # One file, or two aligned files.
    member_name: str | None = None
    available_member_names: tuple[str, ...] = ()


def extract_files(path: Path, member_name: str | None = None) -> ExtractedFiles:
    """The file itself or its content. `member_name` selects among the corpora in a zip."""
    try:
        check_size(path.name, path.stat().st_size)
        file = _decompress_gzip(InputFile(path.name, path.read_bytes()))
    except OSError as error:
        raise DragomanError(f"Cannot read {path}: {error.strerror or error}.") from None
    if not file.data:
        raise DragomanError(f"{path.name} is empty.")
    if file.suffix in WORKBOOK_SUFFIXES or not file.data.startswith(ZIP_SIGNATURE):
        return ExtractedFiles([file])
    return _extract_zip(file, member_name)


@contextmanager
def open_zip(name: str, data: bytes) -> Iterator[zipfile.ZipFile]:
    """Refuses an encrypted or oversized archive, and reports corruption found inside the block."""
    with _convert_archive_errors(name), zipfile.ZipFile(io.BytesIO(data)) as archive:
        _check_members(name, archive.infolist())
        yield archive


def check_size(name: str, size_bytes: int) -> None:
    if size_bytes > limits.MAX_FILE_BYTES:
        raise DragomanError(f"{name} is over the limit of {limits.MAX_FILE_BYTES / 1e6:,g} MB.")


@contextmanager
def _convert_archive_errors(name: str) -> Iterator[None]:
    try:
        yield
    except _ARCHIVE_ERRORS:
        raise DragomanError(f"{name} is damaged or truncated, and cannot be extracted.") from None


def _check_members(name: str, members: list[zipfile.ZipInfo]) -> None:
    if any(member.flag_bits & _ENCRYPTION_FLAG for member in members):
        raise DragomanError(f"{name} is protected by a password.")
    check_size(f"{name}, uncompressed,", sum(member.file_size for member in members))


def _read_with_size_limit(name: str, stream: IO[bytes] | gzip.GzipFile) -> bytes:
    content = io.BytesIO()
    with stream:
        while chunk := stream.read(_CHUNK_BYTES):
            content.write(chunk)
            check_size(f"{name}, uncompressed,", content.tell())
    return content.getvalue()


def _decompress_gzip(file: InputFile) -> InputFile:
    if not file.data.startswith(GZIP_SIGNATURE):
        return file
    with _convert_archive_errors(file.name):
        data = _read_with_size_limit(file.name, gzip.GzipFile(fileobj=io.BytesIO(file.data)))
    return InputFile(file.name[:-3] if file.suffix == ".gz" else file.name, data)


def _extract_zip(file: InputFile, member_name: str | None) -> ExtractedFiles:
    # Not `open_zip`: the limits apply to the selected members only.
    with _convert_archive_errors(file.name), zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        groups = _group_aligned_members([*filter(_is_corpus_candidate, archive.namelist())])
        member_name = _select_member(file.name, tuple(groups), member_name)
        members = [archive.getinfo(name) for name in groups[member_name]]
        _check_members(file.name, members)
        files = [
            InputFile(
                PurePosixPath(member.filename).name,
                _read_with_size_limit(file.name, archive.open(member)),
            )
            for member in members
        ]
    return ExtractedFiles(list(map(_decompress_gzip, files)), member_name, tuple(groups))


def _select_member(archive_name: str, names: tuple[str, ...], requested_name: str | None) -> str:
    if not names:
        raise DragomanError(f"{archive_name} contains no file of sentence pairs.")
    # In a zip of one workbook, `requested_name` is one of its sheets.
    if len(names) == 1 and (requested_name is None or names[0].lower().endswith(WORKBOOK_SUFFIXES)):
        return names[0]
    if requested_name in names:
        return requested_name
    problem = f"has no member {requested_name}" if requested_name else "contains several files"
    raise AmbiguousCorpusError(
        f"{archive_name} {problem}. Choose one of: {', '.join(names)}.",
        AvailableReadOptions(member_names=names),
        "part",
    )


def _is_corpus_candidate(member_name: str) -> bool:
    path = PurePosixPath(member_name.lower())
    return not (
        member_name.endswith("/")
        or "__macosx" in path.parts
        or path.name.startswith((".", "~$", "thumbs.db", "desktop.ini"))
        or path.name.strip("_").partition(".")[0] in _IGNORED_STEMS
        or path.suffix in _IGNORED_SUFFIXES
    )


def _group_aligned_members(names: list[str]) -> dict[str, list[str]]:
    """Member names by corpus. Two names that differ only in their language are one corpus."""
    members_by_stem = defaultdict(list)
    for name in names:
        if suffix := parse_language_suffix(name):
            # In "news.fr-en.en", English is the second language.
            position = suffix.stem.lower().rfind(suffix.tag.lower())
            members_by_stem[suffix.stem].append((position, name))
    groups = {name: [name] for name in names}
    for stem, members in members_by_stem.items():
        if len(members) == 2:
            aligned_names = [name for _, name in sorted(members)]
            for name in (*aligned_names, f"{stem}.xml"):  # OPUS adds the alignment as XML.
                groups.pop(name, None)
            groups[" + ".join(aligned_names)] = aligned_names
    return groups
