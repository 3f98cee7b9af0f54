"""Two aligned files, in which each line of one translates the same line of the other."""

from collections.abc import Iterator
from itertools import zip_longest

from dragoman.core.common.character_encoding import EncodedText
from dragoman.core.common.errors import DragomanError
from dragoman.core.corpus.archives import InputFile
from dragoman.core.corpus.filename_languages import parse_language_suffix
from dragoman.core.corpus.pair_cleaning import ParsedFile, Row


def read_aligned_files(source: InputFile, target: InputFile, encoding: str | None) -> ParsedFile:
    texts = [source.open_text(encoding), target.open_text(encoding)]
    return ParsedFile(
        _zip_lines(texts, source.name, target.name),
        languages=(_get_language(source), _get_language(target)),
        encoding=next((text.encoding for text in texts if text.encoding != "utf-8"), "utf-8"),
    )


def _get_language(file: InputFile) -> str:
    suffix = parse_language_suffix(file.name)
    return suffix.tag if suffix else ""


def _zip_lines(texts: list[EncodedText], source_name: str, target_name: str) -> Iterator[Row]:
    line_counts = [0, 0]
    for line_number, lines in enumerate(zip_longest(*(text.read_lines() for text in texts)), 1):
        if None not in lines:
            line_counts = [line_number, line_number]
            yield line_number, (lines[0], lines[1])
            continue
        # Blank lines at the end of one file do not affect the alignment.
        longer_index = 0 if lines[1] is None else 1
        if lines[longer_index].strip():
            line_counts[longer_index] = line_number
        yield line_number, "empty"
    if line_counts[0] != line_counts[1]:
        raise DragomanError(
            f"Aligned files must have equal line counts, but {source_name} has "
            f"{line_counts[0]:,} lines and {target_name} has {line_counts[1]:,}."
        )
