"""JSON Lines or JSON arrays, with one record per pair, read as the rows of a table."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from dragoman.core.common.character_encoding import EncodedText
from dragoman.core.common.errors import DragomanError
from dragoman.core.corpus.corpus import CorpusReadOptions
from dragoman.core.corpus.pair_cleaning import ParsedFile, SkipReason
from dragoman.core.corpus.table_reader import SAMPLE_ROW_COUNT, Record, read_table

type KeyPath = tuple[str, ...]  # Through nested objects and arrays.
type JsonRecord = tuple[int, dict[KeyPath, str] | SkipReason]  # With its first line number.

_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)  # Numbers stay text.
_ARRAY_OF_RECORDS = re.compile(r"\s*\[\s*(?:[\[{]|\])")
# Commas, and the boundaries between concatenated arrays.
_RECORD_SEPARATOR = re.compile(r"(?:[\s,]++|\][\s,]*+\[)*+")
_ARRAY_END = re.compile(r"\]\s*+\Z")


def read_json(text: EncodedText, file_name: str, options: CorpusReadOptions) -> ParsedFile:
    if _ARRAY_OF_RECORDS.match(text.read_prefix()):
        records = _parse_arrays("".join(text.read_chunks()), file_name)
    else:
        records = _parse_lines(text.read_lines())
    sample = list(islice(records, SAMPLE_ROW_COUNT))
    # The record with the most fields determines the column order.
    field_sets = sorted(
        (each for _, each in sample if isinstance(each, dict)), key=len, reverse=True
    )
    keys = list(dict.fromkeys(*fields for fields in field_sets))
    if not keys:
        raise DragomanError(f"{file_name} is neither JSON Lines nor a JSON array of records.")
    return read_table(_convert_to_cells(chain(sample, records), keys), options, _get_titles(keys))


def _parse_lines(lines: Iterable[str]) -> Iterator[JsonRecord]:
    for line_number, line in enumerate(lines, 1):
        text = line.strip().removesuffix(",")  # Lines that were copied from an array end in commas.
        try:
            yield line_number, dict(_flatten_value(_DECODER.decode(text))) if text else "empty"
        except ValueError, RecursionError:
            yield line_number, "not valid JSON"


def _parse_arrays(text: str, file_name: str) -> Iterator[JsonRecord]:
    """Parses one record at a time, which gives each a line number and lets other threads run."""
    line_number, start, end = 1, 0, text.index("[") + 1
    while separator := _RECORD_SEPARATOR.match(text, end):
        line_number += text.count("\n", start, separator.end())
        start = separator.end()
        if _ARRAY_END.match(text, start):
            return
        try:
            record, end = _DECODER.raw_decode(text, start)
            yield line_number, dict(_flatten_value(record))
        except ValueError, RecursionError:
            raise DragomanError(
                f"{file_name} is not valid JSON from line {line_number:,} on."
            ) from None


def _flatten_value(value: object, key: KeyPath = ()) -> Iterator[tuple[KeyPath, str]]:
    if isinstance(value, dict | list):
        for name, child in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from _flatten_value(child, (*key, str(name)))
    elif key:
        yield key, value if isinstance(value, str) else ""


def _get_titles(keys: list[KeyPath]) -> list[str]:
    """The innermost name if it is unique: "en" for {"translation": {"en": …}}."""
    names = [key[-1] for key in keys]
    return [
        name if names.count(name) == 1 and not name.isdecimal() else ".".join(key)
        for name, key in zip(names, keys, strict=True)
    ]


def _convert_to_cells(records: Iterable[JsonRecord], keys: list[KeyPath]) -> Iterator[Record]:
    for line_number, fields in records:
        if isinstance(fields, str):
            yield line_number, fields
        else:
            yield line_number, [fields.get(key, "") for key in keys]
