"""Decides which of several files are aligned, and which are corpora of their own."""

import gzip
import zlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from dragoman.core.corpus.archives import GZIP_SIGNATURE, ZIP_SIGNATURE, InputFile
from dragoman.core.corpus.delimited import detect_dialect
from dragoman.core.corpus.filename_languages import parse_language_suffix
from dragoman.core.corpus.format_detection import (
    PREFIX_BYTES,
    CorpusFormat,
    decode_prefix,
    detect_format,
)

_SAMPLE_LINE_COUNT = 50
_MIN_TABLE_ROW_RATIO = 0.7


def group_corpus_paths(paths: Sequence[Path]) -> list[tuple[Path, ...]]:
    """The paths of each corpus, in the given order. Reads only the beginning of each file."""
    if len(paths) == 1:
        return [tuple(paths)]
    monolingual_paths = [path for path in paths if is_monolingual(_read_prefix(path))]
    paths_by_stem = defaultdict(list)
    for path in monolingual_paths:
        suffix = parse_language_suffix(path.name)
        stem = (path.parent, suffix.stem) if suffix and len(monolingual_paths) > 2 else None
        paths_by_stem[stem].append(path)
    aligned = {
        path: tuple(each) for each in paths_by_stem.values() if len(each) == 2 for path in each
    }
    return list(dict.fromkeys(aligned.get(path, (path,)) for path in paths))


def is_monolingual(file: InputFile) -> bool:
    """Whether `file` can be one of two aligned files: plain text that is not a table."""
    if detect_format(file) is not CorpusFormat.PLAIN_TEXT:
        return False
    suffix = parse_language_suffix(file.name)
    if suffix and file.name.removesuffix(".zip").endswith(f".{suffix.tag}"):
        return True
    if file.data.startswith(ZIP_SIGNATURE):
        return False
    lines = [line for line in decode_prefix(file).splitlines()[:_SAMPLE_LINE_COUNT] if line]
    is_named_table = file.suffix in (".csv", ".tsv")
    delimiters = "\t;,|" if is_named_table else "\t;|"  # Most sentences may contain a comma.
    dialect = detect_dialect(lines, delimiters, _MIN_TABLE_ROW_RATIO)
    return dialect is None or sum(dialect.delimiter in line for line in lines) <= len(lines) / 2


def _read_prefix(path: Path) -> InputFile:
    try:
        with path.open("rb") as stream:
            is_compressed = stream.peek().startswith(GZIP_SIGNATURE)
            data = (gzip.GzipFile(fileobj=stream) if is_compressed else stream).read(PREFIX_BYTES)
    except OSError, EOFError, zlib.error:  # Reported when the corpus is read.
        data = b""
    return InputFile(path.name.removesuffix(".gz"), data)
