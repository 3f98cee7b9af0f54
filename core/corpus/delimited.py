"""Text delimited by tabs, commas, semicolons or pipes.

Quotation marks are ambiguous. A spreadsheet encloses cells in them, whereas a corpus such as
Tatoeba uses them only as punctuation, and a sentence may open one without closing it.
"""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, dropwhile, islice

from dragoman.core.common.errors import DragomanError
from dragoman.core.corpus.corpus import CorpusReadOptions
from dragoman.core.corpus.identifiers import is_metadata_cell
from dragoman.core.corpus.pair_cleaning import ParsedFile
from dragoman.core.corpus.table_reader import SAMPLE_ROW_COUNT, Record, read_table

_DELIMITERS = "\t;,|"
_MAX_CELL_LINE_COUNT = 200
_MAX_DIALOGUE_ROW_COUNT = 2
_SEPARATOR_HINT = re.compile(r'"?sep=(\\t|[^"])"?[\t;,]*', re.IGNORECASE)  # Excel's convention.
_QUOTED_CELL = re.compile(r'(?<![^\t\n])"((?:[^"]|"")*+)"(?![^\t\n])')
_ESCAPED_CONTENT = re.compile(r'""|[\t\n]')


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    uses_quoting: bool = True  # If False, quotation marks enclose a cell only where it needs them.
    column_count: int = 0  # 0 if unknown.


def read_delimited(lines: Iterator[str], suffix: str, options: CorpusReadOptions) -> ParsedFile:
    sample = list(islice(lines, SAMPLE_ROW_COUNT))
    preamble: list[Record] = []
    delimiters, min_row_ratio = _DELIMITERS, 0.4 if suffix in (".csv", ".tsv") else 0.7
    first_index = next((index for index, line in enumerate(sample) if line.strip()), 0)
    if sample and (hint := _SEPARATOR_HINT.fullmatch(sample[first_index])):
        preamble = [*((n, "empty") for n in range(1, first_index + 1)), (first_index + 1, "header")]
        sample = sample[first_index + 1 :]
        delimiters, min_row_ratio = hint[1].replace(r"\t", "\t"), 0
    dialect = detect_dialect(sample, delimiters, min_row_ratio, prefer_tabs=suffix != ".csv")
    if dialect is None:
        if not "".join(sample).strip():
            raise DragomanError("The file is empty.")
        if preamble:
            raise DragomanError(f"The file declares sep={delimiters}, but no row contains it.")
        raise DragomanError(
            "The file has no columns delimited by tabs, commas, semicolons or pipes. "
            "If it is in one language, open it together with its aligned translation."
        )
    records = _split_records(chain(sample, lines), dialect, len(preamble) + 1)
    return read_table(chain(preamble, records), options)


def detect_dialect(
    lines: list[str], delimiters: str, min_row_ratio: float, prefer_tabs: bool = True
) -> Dialect | None:
    """The delimiter that gives the most rows one column count. Sentences mislead `csv.Sniffer`.

    Prose has commas too, but not equally many in `min_row_ratio` of its lines.
    """
    best_dialect, best_ratio = None, 0.0
    line_count = sum(map(bool, lines))
    for delimiter in delimiters:
        rows = (cells for _, cells in _split_records(lines, Dialect(delimiter)) if any(cells))
        row_counts = Counter(map(len, dropwhile(lambda cells: len(cells) < 2, rows)))
        if not (column_counts := sorted(row_counts.keys() - {1})):
            continue
        mode, row_count = max(column_counts, key=row_counts.__getitem__), row_counts.total()
        is_tabular = row_counts[1] <= row_count / 2 and (prefer_tabs or row_count > line_count / 4)
        if delimiter == "\t" and is_tabular:
            # Sentences rarely contain tabs, so a longer row usually ends in a note.
            frequent_counts = [count for count in row_counts if row_counts[count] > row_count / 20]
            return Dialect("\t", _uses_quoting(lines), max([mode, *frequent_counts]))
        ratio = row_counts[mode] / max(row_count, line_count / 2)
        if ratio > best_ratio:
            best_dialect, best_ratio = Dialect(delimiter, column_count=mode), ratio
    return best_dialect if best_ratio >= min_row_ratio else None


def _split_records(
    lines: Iterable[str], dialect: Dialect, first_line_number: int = 1
) -> Iterator[Record]:
    delimiter, column_count = dialect.delimiter, dialect.column_count
    numbered_lines = enumerate(lines, first_line_number)
    lookahead: deque[tuple[int, str]] = deque()  # Read in search of a closing quotation mark.

    def peek_lines(first_line: str) -> Iterator[str]:
        yield first_line
        for index in range(_MAX_CELL_LINE_COUNT):
            if index == len(lookahead):
                lookahead.extend(islice(numbered_lines, 1))
            if index == len(lookahead):
                return
            yield lookahead[index][1]

    while entry := (lookahead.popleft() if lookahead else next(numbered_lines, None)):
        line_number, line = entry
        cells = line.split(delimiter)
        if '"' in line and (quoted_row := _parse_quoted_row(peek_lines(line), dialect)):
            cells, line_count = quoted_row
            for _ in range(line_count - 1):
                lookahead.popleft()
        if len(cells) > column_count > 0 and "".join(cells[column_count:]).strip():
            yield line_number, "more cells than the other rows"
        else:
            yield line_number, cells


def _parse_quoted_row(lines: Iterator[str], dialect: Dialect) -> tuple[list[str], int] | None:
    """The next row's cells and line count, or None if its quotation marks are punctuation."""
    consumed_lines: list[str] = []

    def consume_lines() -> Iterator[str]:
        for line in lines:
            consumed_lines.append(line)
            yield line.replace("\r", " ") + "\n"  # `csv` refuses a stray CR.

    is_tab = dialect.delimiter == "\t"
    try:
        reader = csv.reader(
            consume_lines(), delimiter=dialect.delimiter, strict=True, skipinitialspace=not is_tab
        )
        cells = next(reader)
    except csv.Error:
        return None
    if is_tab:
        first_count, last_count = (consumed_lines[index].count("\t") + 1 for index in (0, -1))
        column_count, is_multiline = max(dialect.column_count, 2), len(consumed_lines) > 1
        # Two unbalanced marks can match by chance, across a tab or across complete rows.
        has_complete_rows = min(first_count, last_count) >= column_count
        if has_complete_rows and (is_multiline or len(cells) < column_count):
            return None
        needs_quoting = is_multiline or len(cells) != first_count or '""' in consumed_lines[0]
        if not (dialect.uses_quoting or needs_quoting):
            return None
    return cells, len(consumed_lines)


def _uses_quoting(lines: list[str]) -> bool:
    """Whether tab-delimited `lines` come from a program that encloses cells in quotation marks."""
    text = "\n".join(line for line in lines if "\t" in line or '"' in line)
    quoted_cells, remainder = _QUOTED_CELL.findall(text), _QUOTED_CELL.sub("\0", text)
    if not quoted_cells or ('"' in remainder and len(lines) < SAMPLE_ROW_COUNT):
        return False
    if any("\t" in cell and "\n" in cell for cell in quoted_cells):  # Unbalanced, across rows.
        return False
    # For each row, whether each of its text cells is quoted.
    rows = [
        [cell == "\0" for cell in line.split("\t") if cell == "\0" or _is_text(cell)]
        for line in remainder.split("\n")
    ]
    if not re.search(r"[.!?]", remainder.partition("\n")[0]) and not any(rows[0]):
        del rows[0]  # The header may be unquoted.
    if all(map(all, rows)):
        return True
    # Otherwise the program quotes exactly the cells that have a special character.
    if not all(re.search(r'[",;\t\n]', cell) for cell in quoted_cells):
        return False
    if any(map(_ESCAPED_CONTENT.search, quoted_cells)):
        return True
    if "," in remainder and "," in "".join(quoted_cells):
        return False
    # Dialogue is quoted on both sides of its row, and coincides with the commas only in a few rows.
    quoted_rows = [row for row in rows if any(row)]
    return len(quoted_rows) > _MAX_DIALOGUE_ROW_COUNT or any(sum(row) < 2 for row in quoted_rows)


def _is_text(cell: str) -> bool:
    return bool(cell.strip()) and not is_metadata_cell(cell)
