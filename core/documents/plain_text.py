"""Plain text: one output line per input line, with the original line endings."""

import re
from collections.abc import Iterator

from dragoman.core.common.languages import get_language_code
from dragoman.core.common.types import Span
from dragoman.core.documents.filter_context import FilterContext
from dragoman.core.documents.lines import LINE_ENDING, distribute_over_lines
from dragoman.core.text.protected_spans import ProtectedSpanDetector
from dragoman.core.text.structure import StructureParser
from dragoman.core.text.wrap_detection import join_wrapped_passages

_REST_OF_LINE = re.compile(r"[^\r\n]*")


def rewrite_plain_text(text: str, context: FilterContext) -> str:
    parts, offset, line_number = [], 0, 1
    for start, end in _find_units(text, context):
        source, separator = text[start:end], text[offset:start]
        line_number += len(LINE_ENDING.findall(separator))
        line_endings = LINE_ENDING.findall(source)
        lines = LINE_ENDING.split(context.translate_text(source, line_number))
        if len(lines) != len(line_endings) + 1:
            lengths = [len(line) for line in LINE_ENDING.split(source)]
            lines = distribute_over_lines(" ".join(lines), lengths)
        parts.append(separator + "".join(map(str.__add__, lines, [*line_endings, ""], strict=True)))
        offset, line_number = end, line_number + len(line_endings)
    return "".join(parts) + text[offset:]


def _find_units(text: str, context: FilterContext) -> Iterator[Span]:
    """A unit is a line, or the lines over which a sentence is wrapped. Code blocks are in none."""
    passages = StructureParser(text, ProtectedSpanDetector()).find_passages()
    language_code = get_language_code(context.languages[0]) or "en"
    spans = passages if context.per_line else join_wrapped_passages(text, passages, language_code)
    unit_start = unit_end = 0
    for start, end, *_ in spans:
        if start >= unit_end:
            if unit_end:
                yield unit_start, unit_end
            unit_start = max(text.rfind(character, unit_end, start) for character in "\r\n") + 1
        if end > unit_end and (rest := _REST_OF_LINE.match(text, end)):
            unit_end = rest.end()
    if unit_end:
        yield unit_start, unit_end
