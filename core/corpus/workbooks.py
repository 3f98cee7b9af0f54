"""Spreadsheets: xlsx, xlsm, xls and ods."""

import io
from collections.abc import Iterator
from dataclasses import replace

lazy import python_calamine as calamine

from dragoman.core.common.errors import DragomanError
from dragoman.core.corpus.archives import InputFile
from dragoman.core.corpus.corpus import (
    AmbiguousCorpusError,
    AvailableReadOptions,
    CorpusReadOptions,
)
from dragoman.core.corpus.pair_cleaning import ParsedFile
from dragoman.core.corpus.table_reader import Record, has_two_columns, read_table
from dragoman.core.corpus.workbook_extent import check_workbook_extent


def read_workbook(file: InputFile, options: CorpusReadOptions) -> ParsedFile:
    sheets = _load_visible_sheets(file)
    names = tuple(name for name, sheet in sheets.items() if has_two_columns(_read_records(sheet)))
    if not names:
        raise DragomanError(f"No sheet of {file.name} has two columns of sentences.")
    name = names[0] if options.member_name is None and len(names) == 1 else options.member_name
    if name is None or name not in names:
        problem = "has several sheets" if name is None else f"has no sheet of pairs named {name}"
        message = f"{file.name} {problem}. Choose one of: {', '.join(names)}."
        raise AmbiguousCorpusError(message, AvailableReadOptions(member_names=names), "part")
    try:
        parsed = read_table(_read_records(sheets[name]), options)
    except AmbiguousCorpusError as error:
        error.available_options = replace(error.available_options, member_names=names)
        raise
    available_options = replace(parsed.available_options, member_names=names)
    return replace(parsed, member_name=name, available_options=available_options)


def _load_visible_sheets(file: InputFile) -> dict[str, calamine.CalamineSheet]:
    check_workbook_extent(file)
    try:
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(file.data)) as workbook:
            return {
                sheet.name: workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
                for sheet in workbook.sheets_metadata
                if sheet.typ == calamine.SheetTypeEnum.WorkSheet
                and sheet.visible == calamine.SheetVisibleEnum.Visible
            }
    except calamine.PasswordError:
        raise DragomanError(f"{file.name} is protected by a password.") from None
    except calamine.CalamineError, OSError, ValueError:
        raise DragomanError(f"{file.name} is damaged, or is not a workbook.") from None


def _read_records(sheet: calamine.CalamineSheet) -> Iterator[Record]:
    """Rows and columns keep the numbers that they have in the spreadsheet."""
    if sheet.start is None:
        return
    for row_number, row in enumerate(sheet.iter_rows(), 1):
        padding = [""] * (sheet.total_width + 1 - len(row))
        yield row_number, [*padding, *map(_format_cell, row)]


def _format_cell(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
