"""Keeps the line structure of a text file."""

import re
from collections.abc import Sequence

from dragoman.core.text.line_wrapping import find_proportional_breaks

LINE_ENDING = re.compile(r"\r\n?|\n")


def normalize_line_endings(text: str) -> tuple[str, str]:
    """Returns `text` with LF line endings, and the line ending that it used first."""
    return LINE_ENDING.sub("\n", text), match[0] if (match := LINE_ENDING.search(text)) else "\n"


def distribute_over_lines(text: str, source_lengths: Sequence[int]) -> list[str]:
    """Splits `text` between words, in proportion to `source_lengths`. Surplus lines are empty."""
    lines, offset = [], 0
    for start, end in find_proportional_breaks(text, [max(1, each) for each in source_lengths]):
        lines.append(text[offset:start])
        offset = end
    return [*lines, text[offset:]]
