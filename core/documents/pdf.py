"""Extracts the text of a PDF file, and joins its lines into paragraphs."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import NamedTuple

lazy import pypdfium2 as pdfium

from dragoman.core.common.errors import DragomanError
from dragoman.core.documents.inline import has_letters
from dragoman.core.documents.limits import MAX_PDF_PAGE_COUNT
from dragoman.core.documents.office.word_export import Paragraph
from dragoman.core.text.line_wrapping import find_unwrap_edits

_LIST_MARKER = re.compile(r"[•◦▪‣●○■–*\uf0a7\uf0b7-]\s|\(?\d{1,3}[.)]\s|\[\d+\]\s")
_INVALID_CHARACTER = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_HEADING_SIZE_RATIO = 1.15
_MIN_RUNNING_LINE_COUNT = 3


class _Line(NamedTuple):
    text: str
    left: float
    right: float
    bottom: float
    height: float  # Proportional to the font size.


@dataclass(frozen=True)
class PdfText:
    paragraphs: list[Paragraph]
    scanned_page_count: int  # Pages with an image and no text.

    def to_plain_text(self) -> str:
        return "\n\n".join(paragraph.text for paragraph in self.paragraphs) + "\n"


def extract_pdf_text(file_name: str, data: bytes) -> PdfText:
    pages: list[list[_Line]] = []
    scanned_page_count = 0
    try:
        with closing(pdfium.PdfDocument(data)) as document:
            if len(document) > MAX_PDF_PAGE_COUNT:
                raise DragomanError(
                    f"{file_name} is over the limit of {MAX_PDF_PAGE_COUNT:,} pages."
                )
            for page in document:
                with closing(page):
                    page_lines = list(_read_lines(page.get_textpage()))
                    if not any(has_letters(line.text) for line in page_lines):
                        scanned_page_count += any(True for _ in page.get_objects())
                    pages.append(page_lines)
    except pdfium.PdfiumError as error:
        is_encrypted = error.err_code in (
            pdfium.raw.FPDF_ERR_PASSWORD,
            pdfium.raw.FPDF_ERR_SECURITY,
        )
        cause = "protected by a password" if is_encrypted else "damaged, or is not a PDF file"
        raise DragomanError(f"{file_name} is {cause}.") from None
    lines = list(_remove_running_lines(pages))
    if not any(has_letters(line.text) for line in lines):
        raise DragomanError(
            f"{file_name} has no text: it is probably a scan. "
            "Run text recognition (OCR) on it first."
        )
    return PdfText(list(_join_paragraphs(lines)), scanned_page_count)


def _read_lines(page: pdfium.PdfTextPage) -> Iterator[_Line]:
    # Reading by index keeps offsets and character boxes aligned. U+0002 is a line-final hyphen.
    code_points = (pdfium.raw.FPDFText_GetUnicode(page, i) for i in range(page.count_chars()))
    text = "".join(chr(min(code_point, 0x10FFFF)) for code_point in code_points)
    for match in re.finditer(r"[^\s\x02](?:[^\r\n\x02]*[^\s\x02])?\x02?", text):
        indices = match.start(), (match.start() + match.end()) // 2, match.end() - 1
        boxes = [page.get_charbox(index, loose=True) for index in indices]
        _, bottom, _, top = sorted(boxes, key=lambda box: box[3] - box[1])[1]
        line = match[0].replace("\x02", "-").encode("utf-16", "surrogatepass")
        line_text = _INVALID_CHARACTER.sub("", line.decode("utf-16", "replace"))
        if line_text:
            yield _Line(line_text, boxes[0][0], boxes[-1][2], bottom, max(top - bottom, 1))


def _remove_running_lines(pages: Sequence[list[_Line]]) -> Iterator[_Line]:
    """Page numbers, headers and footers would interrupt a sentence that spans two pages."""
    edge_keys = [
        {line: _get_repetition_keys(line, page_index) for line in _get_edge_lines(page)}
        for page_index, page in enumerate(pages)
    ]
    counts = Counter(key for page in edge_keys for keys in page.values() for key in keys)
    seen_keys: set[tuple[str, int]] = set()
    for page, keys_by_line in zip(pages, edge_keys, strict=True):
        for line in page:
            keys = keys_by_line.get(line, set())
            is_repeat = any(counts[key] >= _MIN_RUNNING_LINE_COUNT for key in keys & seen_keys)
            seen_keys |= keys
            if not is_repeat and not (keys and line.text.isdecimal()):
                yield line


def _get_edge_lines(page: list[_Line]) -> list[_Line]:
    return [min(page, key=_get_bottom), max(page, key=_get_bottom)] if len(page) > 1 else []


def _get_repetition_keys(line: _Line, page_index: int) -> set[tuple[str, int]]:
    """Two lines share a key if they are equal, apart from a number that counts the pages."""
    texts = [
        f"{line.text[: match.start()]}#{int(match[0]) - page_index}{line.text[match.end() :]}"
        for match in re.finditer(r"\d{1,5}", line.text[:200])
    ]
    return {(text, round(line.bottom)) for text in (line.text, *texts)}


def _get_bottom(line: _Line) -> float:
    return line.bottom


def _join_paragraphs(lines: Sequence[_Line]) -> Iterator[Paragraph]:
    heights = Counter[float]()
    for line in lines:
        heights[round(line.height, 1)] += len(line.text)
    body_height = heights.most_common(1)[0][0]
    # Relative to the line height. A sentence that continues shows the spacing inside a paragraph.
    spacings = [
        spacing
        for previous, line in pairwise(lines)
        if line.text[0].islower()
        and 0.5 < (spacing := (previous.bottom - line.bottom) / line.height) < 3
    ]
    line_spacing = median(spacings or [1.2])
    start = 0
    for end in range(1, len(lines) + 1):
        if end == len(lines) or not _is_continuation(
            lines[max(start, end - 2) : end], lines[end], line_spacing
        ):
            text = "\n".join(line.text for line in lines[start:end])
            for (edit_start, edit_end), replacement in reversed(find_unwrap_edits(text)):
                text = text[:edit_start] + replacement + text[edit_end:]
            yield Paragraph(text, lines[start].height > _HEADING_SIZE_RATIO * body_height)
            start = end


def _is_continuation(previous_lines: Sequence[_Line], line: _Line, line_spacing: float) -> bool:
    """`previous_lines` are the last two lines of the paragraph so far, or its only one."""
    previous = previous_lines[-1]
    if abs(line.height - previous.height) > 0.12 * line.height or _LIST_MARKER.match(line.text):
        return False
    is_sentence_open = previous.text[-1] not in ".!?:。！？" and line.text[0].islower()
    distance = previous.bottom - line.bottom
    if distance < 0.5 * line.height:  # The next column or page.
        return is_sentence_open
    if distance > 1.15 * line_spacing * line.height:
        return is_sentence_open and distance < 2.5 * line.height
    # The line was wrapped if the next word would not have fitted on it.
    character_width = (line.right - line.left) / len(line.text)
    word_width = character_width * min(len(line.text.split()[0]) + 3, 20)
    right_margin = max(line.right, *(each.right for each in previous_lines))
    is_full = previous.right + word_width > right_margin and len(previous.text) > 25
    is_long_fragment = len(previous.text) > 60 and re.search(r"(,|\b[a-z]+)$", previous.text)
    return is_sentence_open or is_full or bool(is_long_fragment)
