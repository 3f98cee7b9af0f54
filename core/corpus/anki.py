"""Anki's "Notes in Plain Text" export, which begins with directives such as "#separator:tab"."""

import csv
import re
from collections.abc import Iterable, Iterator
from html import unescape
from itertools import chain, islice

from dragoman.core.common.errors import DragomanError
from dragoman.core.corpus.corpus import CorpusReadOptions
from dragoman.core.corpus.delimited import detect_dialect
from dragoman.core.corpus.pair_cleaning import ParsedFile
from dragoman.core.corpus.table_reader import SAMPLE_ROW_COUNT, Record, read_table

DIRECTIVE_PATTERN = re.compile(
    r"#(separator|html|columns|tags|deck|notetype|if matches|\w+ column):(.*)", re.IGNORECASE
)

_SEPARATORS = {"tab": "\t", "comma": ",", "semicolon": ";", "space": " ", "pipe": "|", "colon": ":"}
_CLOZE = re.compile(r"\{\{c\d+::(.*?)(?:::.*?)?\}\}")
_SOUND = re.compile(r"\[sound:[^\]]*\]")
_BLOCK_TAG = re.compile(r"</?(?:br|div|p|li|tr|td|hr)\b[^<>]*>", re.IGNORECASE)
_MARKUP = re.compile(r"<(rt|style|script)\b.*?</\1>|</?[a-z!][^<>]*>", re.IGNORECASE | re.DOTALL)


def read_anki(lines: Iterator[str], options: CorpusReadOptions) -> ParsedFile:
    directives: dict[str, str] = {}
    preamble: list[Record] = []
    sample: list[str] = []
    for line in lines:
        if directive := DIRECTIVE_PATTERN.fullmatch(line):
            directives[directive[1].lower()] = directive[2]
        elif line.strip():
            sample = [line, *islice(lines, SAMPLE_ROW_COUNT)]
            break
        preamble.append((len(preamble) + 1, "header" if directive else "empty"))
    separator = _get_separator(directives, sample)
    is_html = directives.get("html", "").strip().lower() == "true"
    notes = _parse_notes(chain(sample, lines), separator, is_html, len(preamble) + 1)
    return read_table(chain(preamble, notes), options, _get_column_titles(directives, separator))


def _get_separator(directives: dict[str, str], sample: list[str]) -> str:
    if "separator" not in directives:
        if dialect := detect_dialect(sample, "\t|;,:", min_row_ratio=0.7):
            return dialect.delimiter
        raise DragomanError("The Anki export's separator is not clear. Add a #separator: line.")
    name = directives["separator"]
    separator = _SEPARATORS.get(name.strip().lower(), name)
    if len(separator) != 1 or separator in '"\r':
        raise DragomanError(f"The Anki export declares an unknown separator, {name!r}.")
    return separator


def _get_column_titles(directives: dict[str, str], separator: str) -> list[str]:
    """Unless the fields are named, a note's first two fields are its front and back."""
    if "columns" in directives:
        return directives["columns"].split(separator)
    metadata_titles = {
        int(number): name.removesuffix(" column").title()
        for name, number in directives.items()
        if name.endswith(" column") and re.fullmatch(r"\s*\d{1,3}\s*", number)
    }
    field_titles = iter(["Front", "Back"])
    column_count = max([len(metadata_titles) + 2, *metadata_titles])
    return [metadata_titles.get(n) or next(field_titles, "") for n in range(1, column_count + 1)]


def _parse_notes(
    lines: Iterable[str], separator: str, is_html: bool, first_line_number: int
) -> Iterator[Record]:
    """Anki always quotes correctly, so its quotation marks are not ambiguous."""
    csv_lines = (line.replace("\r", " ") + "\n" for line in lines)
    reader = csv.reader(csv_lines, delimiter=separator, strict=True)
    line_number = first_line_number
    try:
        for fields in reader:
            yield line_number, [_strip_markup(field, is_html) for field in fields]
            line_number = first_line_number + reader.line_num
    except csv.Error:
        raise DragomanError(f"The note on line {line_number:,} has invalid quoting.") from None


def _strip_markup(field: str, is_html: bool) -> str:
    field = _CLOZE.sub(r"\1", _SOUND.sub("", field))
    return unescape(_MARKUP.sub("", _BLOCK_TAG.sub("\n", field))) if is_html else field
