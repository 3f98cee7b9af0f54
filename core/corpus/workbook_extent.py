"""Measures a workbook's sheets before they are loaded.

calamine allocates the whole rectangle around a sheet's cells, and aborts if memory runs out.
"""

import re
import struct
import zipfile
from collections.abc import Iterator
from functools import partial
from string import ascii_uppercase
from typing import NamedTuple

from dragoman.core.common.errors import DragomanError
from dragoman.core.corpus import limits
from dragoman.core.corpus.archives import ZIP_SIGNATURE, InputFile, open_zip
from dragoman.core.corpus.xml_parsing import align_chunks_to_tags

_CHUNK_BYTES = 1 << 16
_XLSX_FILLED_CELL = re.compile(
    rb"""<(?:\w+:)?c [^>]*?\br=["']([A-Z]{1,7})(\d{1,18})["'][^>]*(?<!/)>"""
)
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(?![\w-])([^>]*)>")
_ODS_REPEAT_COUNT = re.compile(rb"""-repeated=["'](\d{1,18})""")
_ODS_CELL_CONTENT = re.compile(rb"value(?:-type)?=|formula=")
# BIFF8's DIMENSIONS record. The groups are the row count and the column count.
_XLS_DIMENSIONS = re.compile(rb"\x00\x02\x0e\x00..\0\0(..[\0\1]\0).\0(.[\0\1])\0\0", re.DOTALL)


class _Extent(NamedTuple):
    row_count: int
    column_count: int

    @property
    def cell_count(self) -> int:
        return self.row_count * self.column_count


def check_workbook_extent(file: InputFile) -> None:
    extents = list(_measure_sheets(file))
    if sum(extent.cell_count for extent in extents) > limits.MAX_WORKBOOK_CELL_COUNT:
        largest = max(extents, key=lambda extent: extent.cell_count)
        raise DragomanError(
            f"{file.name} spans more than {limits.MAX_WORKBOOK_CELL_COUNT:,} cells: a sheet "
            f"extends to {_format_column(largest.column_count)}{largest.row_count}. "
            "Delete any stray cell far from the table, or save the table as CSV."
        )


def _measure_sheets(file: InputFile) -> Iterator[_Extent]:
    if not file.data.startswith(ZIP_SIGNATURE):
        for row_count, column_count in _XLS_DIMENSIONS.findall(file.data):
            yield _Extent(*struct.unpack("<IH", row_count + column_count))
        return
    with open_zip(file.name, file.data) as archive:
        for name in archive.namelist():
            if name == "content.xml":
                yield from _measure_ods_sheets(_read_chunks(archive, name))
            elif "worksheets/" in name.lower():
                yield _measure_xlsx_sheet(_read_chunks(archive, name))


def _read_chunks(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    with archive.open(name) as stream:
        yield from align_chunks_to_tags(iter(partial(stream.read, _CHUNK_BYTES), b""))


def _measure_xlsx_sheet(chunks: Iterator[bytes]) -> _Extent:
    row_count, column_names = 0, set()
    for chunk in chunks:
        for column_name, row_number in _XLSX_FILLED_CELL.findall(chunk):
            column_names.add(column_name)
            row_count = max(row_count, int(row_number))
    return _Extent(row_count, max(map(_parse_column, column_names), default=0))


def _measure_ods_sheets(chunks: Iterator[bytes]) -> Iterator[_Extent]:
    extent, row_number, column_number = _Extent(0, 0), 0, 0
    for name, attributes in (*_ODS_TAG.findall(chunk) for chunk in chunks):
        repeat_count = int(match[1]) if (match := _ODS_REPEAT_COUNT.search(attributes)) else 1
        if name == b"table":
            yield extent
            extent, row_number = _Extent(0, 0), 0
        elif name == b"table-row":
            row_number, column_number = row_number + repeat_count, 0
        else:
            column_number += repeat_count
            if _ODS_CELL_CONTENT.search(attributes):
                extent = _Extent(row_number, max(extent.column_count, column_number))
    yield extent


def _parse_column(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number


def _format_column(number: int) -> str:
    quotient, remainder = divmod(number - 1, 26)
    return (_format_column(quotient) if quotient else "") + ascii_uppercase[remainder]
