"""Removes the line breaks from a hard-wrapped sentence, and restores them in its translation."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

import regex

from dragoman.core.common.types import Span
from dragoman.core.text.unicode import UNSPACED

SOFT_HYPHEN = "\u00ad"
HYPHENS = f"-\u2010{SOFT_HYPHEN}"
# Includes trailing whitespace, and the next line's indentation and e-mail quote prefix.
LINE_BREAK = regex.compile(r"(?:(?<![^\S\r\n])[^\S\r\n]++)?(?:\r\n?|\n)(?:[^\S\r\n]|>)*+")

_UNSPACED_CHARACTER = rf"[{UNSPACED}\u3001-\u303f\u30fc\uff01-\uff60]"
_UNSPACED_PAIR = regex.compile(f"{_UNSPACED_CHARACTER}{{2}}")
_TRAILING_WORD = regex.compile(r"(?r)[\w\u2010-]{1,60}")
_LEADING_WORD = regex.compile(r"[\w\u2010-]{1,60}")
# Words that are frequent in hyphenated compounds, and rare as a syllable of a longer word.
_COMPOUND_FIRST_WORDS = frozenset(
    """well self half ill full high low long short world twenty thirty forty fifty sixty seventy
    eighty ninety peut demi vice arrière après grand belle beau rendez dix vingt trente
    quarante cinquante soixante celui celle ceux celles""".split()
)
_COMPOUND_LAST_WORDS = frozenset(
    """known based term class free friendly related owned made scale year old up source quality
    specific oriented driven level looking être même mêmes là dessus dessous delà midi je moi toi
    lui nous vous il ils elle elles""".split()
)
_COMPOUNDS = frozenset(
    """est-ce as-tu es-tu peux-tu veux-tu vas-tu sais-tu part-time real-time first-time one-way
    two-way one-third two-thirds decision-making e-mail x-ray""".split()
)
# These complete a word from `_COMPOUND_FIRST_WORDS`: "high-est", "beau-coup".
_SUFFIX = regex.compile(
    r"e[rdn]|est|ly|y|ish|ing|ness(?:es)?|age|ways?|lights?|wide|coup|tés?|ti\w+|eur"
    r"|i[èe]me|aine|ment|father|mother|parents?|child\w*|sons?|daughter"
)
_CONJUNCTIONS = frozenset("and or et ou und oder".split())  # As in "pre- and post-war".

# Matches a position at which a line may break. The first alternative skips markup.
_BREAK_OPPORTUNITY = regex.compile(
    rf"""(?:<[^<>]{{1,500}}> | `[^`]{{1,200}}` | \{{[^{{}}]{{1,100}}\}} | \]\([^()]{{1,500}}\))
         (*SKIP)(*FAIL)
       | (?<=[^\s«‹“(\[]) (?!(?<=\d)\ \d) \ ++
         (?![\s:;!?»›”%)\]>|\p{{Sc}}] | (?:[-–—*+•\#]|\d+[.)])\s)
       | (?<={_UNSPACED_CHARACTER})(?<![\p{{Ps}}\p{{Pi}}เ-ไ])(?=[{UNSPACED}])(?![\p{{M}}\p{{Lm}}])
    """,
    regex.VERBOSE,
)


def find_unwrap_edits(sentence_text: str) -> list[tuple[Span, str]]:
    """The replacements, in order, that put `sentence_text` on one line."""
    return [
        _get_unwrap_edit(sentence_text, *line_break.span())
        for line_break in _find_line_breaks(sentence_text)
    ]


def find_rewrap_edits(source_text: str, translation: str) -> list[tuple[Span, str]]:
    """The replacements, in order, that give `translation` the line breaks of `source_text`.

    If `translation` has too few word boundaries, the remaining line breaks are appended to it.
    """
    line_breaks = _find_line_breaks(source_text)
    if not line_breaks:
        return []
    line_lengths = [len(line) for line in LINE_BREAK.split(source_text)]
    spans = find_proportional_breaks(translation, line_lengths)
    return [(span, line_break[0]) for span, line_break in zip(spans, line_breaks, strict=True)]


def find_proportional_breaks(text: str, part_lengths: Sequence[int]) -> list[Span]:
    """The word boundaries that divide `text` into parts in proportion to `part_lengths`.

    Each span covers the spaces at a boundary. If `text` has too few boundaries, the remaining
    spans are empty and at its end.
    """
    break_count = len(part_lengths) - 1
    candidates = [match.span() for match in _BREAK_OPPORTUNITY.finditer(text)]
    candidates += [(len(text), len(text))] * (break_count - len(candidates))
    offsets = [start for start, _ in candidates]
    scale = len(text) / (sum(part_lengths) or 1)

    spans = []
    min_index = 0
    for break_index, cumulative_length in enumerate(accumulate(part_lengths[:-1])):
        ideal_offset = cumulative_length * scale
        max_index = len(candidates) - break_count + break_index
        index = bisect_left(offsets, ideal_offset, min_index, max_index)
        if index > min_index and ideal_offset - offsets[index - 1] <= offsets[index] - ideal_offset:
            index -= 1
        spans.append(candidates[index])
        min_index = index + 1
    return spans


def _find_line_breaks(text: str) -> list[regex.Match[str]]:
    return list(LINE_BREAK.finditer(text)) if "\n" in text or "\r" in text else []


def _get_unwrap_edit(text: str, start: int, end: int) -> tuple[Span, str]:
    previous_character = text[start - 1 : start]
    if previous_character == SOFT_HYPHEN:
        return (start - 1, end), ""
    if previous_character and previous_character in HYPHENS:
        left = _TRAILING_WORD.match(text, 0, start - 1)
        right = _LEADING_WORD.match(text, end)
        if left and right and right[0] not in _CONJUNCTIONS:
            return (start if _is_compound(left[0], right[0]) else start - 1, end), ""
    is_unspaced = _UNSPACED_PAIR.match(previous_character + text[end : end + 1])
    return (start, end), "" if is_unspaced else " "


def _is_compound(left: str, right: str) -> bool:
    """Whether the hyphen between `left` and `right` is part of the spelling."""
    if not (left + right).isalpha():  # A digit, or a second hyphen as in "mother-in-law".
        return True
    if right[0].isupper() != left.isupper() and len(left) > 1:  # "Jean-Paul", "EU-wide".
        return True
    left, right = left.lower(), right.lower()
    if f"{left}-{right}" in _COMPOUNDS:
        return True
    has_compound_word = left in _COMPOUND_FIRST_WORDS or right in _COMPOUND_LAST_WORDS
    return has_compound_word and not _SUFFIX.fullmatch(right)
