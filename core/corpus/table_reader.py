"""Finds the title rows, the header and the sentence columns, for every tabular format."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from dragoman.core.common.errors import DragomanError
from dragoman.core.corpus.column_detection import Column, list_column_options, select_columns
from dragoman.core.corpus.corpus import CorpusReadOptions
from dragoman.core.corpus.header_detection import get_header_confidence, parse_header
from dragoman.core.corpus.identifiers import is_metadata_cell
from dragoman.core.corpus.pair_cleaning import ParsedFile, Row, SkipReason

type Record = tuple[int, list[str] | SkipReason]  # The cells, with their first line number.

SAMPLE_ROW_COUNT = 1000
_MAX_TITLE_ROW_COUNT = 10


def read_table(
    records: Iterable[Record], options: CorpusReadOptions, header: list[str] | None = None
) -> ParsedFile:
    """`header` is given for formats that store it apart from the rows."""
    records = iter(records)
    sample = list(islice(records, SAMPLE_ROW_COUNT))
    rows = [(n, cells) for n, cells in sample if isinstance(cells, list) and _count_values(cells)]
    if not rows:
        raise DragomanError("The file contains no sentence pairs.")
    preamble: dict[int, SkipReason] = {}
    if header is None:
        start_index, has_header = _find_table_start([cells for _, cells in rows])
        preamble = {line_number: "title" for line_number, _ in rows[:start_index]}
        header = []
        if has_header:
            header_line_number, header = rows[start_index]
            preamble[header_line_number] = "header"
    columns = _build_columns(header, [cells for n, cells in rows if n not in preamble])
    source, target = select_columns(columns, options)
    records = chain(((n, preamble.get(n, cells)) for n, cells in sample), records)
    return ParsedFile(
        _extract_pairs(records, source, target, "header" in preamble.values()),
        languages=(source.heading.language, target.heading.language),
        columns=(source.index + 1, target.index + 1),
        available_options=list_column_options(columns),
    )


def has_two_columns(records: Iterable[Record]) -> bool:
    sample = islice(records, SAMPLE_ROW_COUNT)
    return any(isinstance(cells, list) and _count_values(cells) > 1 for _, cells in sample)


def _count_values(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _find_table_start(rows: list[list[str]]) -> tuple[int, bool]:
    """The index of the first row after any title, and whether that row is a header."""
    indices = [
        i for i, cells in enumerate(rows) if _count_values(cells) > 1 and cells[0][:2] != "# "
    ]
    if not indices:
        return 0, False
    first_index = indices[0]
    for index in indices:
        # A title may have several cells too: "Exported on", "3 May".
        is_candidate = index == first_index or index < _MAX_TITLE_ROW_COUNT
        if is_candidate and get_header_confidence(rows[index]) == "certain":
            return index, True
    first_row, *other_rows = rows[first_index:]
    is_likely_header = bool(get_header_confidence(first_row))
    return first_index, is_likely_header or _has_metadata_heading(first_row, other_rows)


def _has_metadata_heading(row: list[str], following_rows: list[list[str]]) -> bool:
    """Whether `row` has a word above a column of ids or dates, as only a header does."""
    return _count_values(row) > 2 and any(
        cell.strip()
        and not is_metadata_cell(cell)
        and column.sample
        and all(map(is_metadata_cell, column.sample))
        for cell, column in zip(row, _build_columns([], following_rows), strict=False)
    )


def _build_columns(header: list[str], rows: list[list[str]]) -> list[Column]:
    column_count = max(map(len, [header, *rows]))
    titles = [title.strip() for title in header] + [""] * (column_count - len(header))
    return [
        Column(index, title, heading, [cell for row in rows if (cell := _get_cell(row, index))])
        for index, (title, heading) in enumerate(zip(titles, parse_header(titles), strict=True))
    ]


def _get_cell(row: list[str], index: int) -> str:
    return row[index].strip() if index < len(row) else ""


def _extract_pairs(
    records: Iterable[Record], source: Column, target: Column, has_header_row: bool
) -> Iterator[Row]:
    source_index, target_index = source.index, target.index
    max_index = max(source_index, target_index)
    titles = (source.title, target.title) if has_header_row else None
    for line_number, cells in records:
        if isinstance(cells, str):
            yield line_number, cells
        elif len(cells) <= max_index:
            yield line_number, (_get_cell(cells, source_index), _get_cell(cells, target_index))
        else:
            pair = cells[source_index], cells[target_index]
            # Concatenated files repeat their header.
            yield line_number, "header" if pair == titles else pair
