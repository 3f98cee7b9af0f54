"""Placeholders: tokens that stand for protected spans, and are filled in after decoding."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle, islice
from typing import NamedTuple

import regex

from dragoman.core.text.edits import Edit
from dragoman.core.text.protected_spans import ProtectedSpan, SpanType
from dragoman.core.text.unicode import LETTER_OR_DIGIT, OBJECT_REPLACEMENT

# Private-use characters. Names and numbers may be reordered, so each has several symbols. Marks
# share one, which keeps their order and nesting.
PRIVATE_USE_SYMBOLS: Mapping[SpanType, Sequence[str]] = {
    SpanType.NAME: "\ue000\ue001\ue002\ue003",
    SpanType.CODE: "\ue000\ue001\ue002\ue003",
    SpanType.NUMBER: "\ue004\ue005",
    SpanType.NUMERIC_ID: "\ue006",
    SpanType.TIME: "\ue007",
    SpanType.MEASURE: "\ue007",
    SpanType.MARK: "\ue008",
}
PRIVATE_USE_SYMBOL = regex.compile("[\ue000-\ue008]")

_PLACEHOLDER_GAP = regex.compile(
    rf"(?<=\S) *(?={OBJECT_REPLACEMENT})|(?<={OBJECT_REPLACEMENT}) *(?=\S)"
)
_ELISION_OR_OPENER = regex.compile(r"(?r)(?:(?:\b\p{L}|qu)['’]|[(\[])\Z")


class SpanValue(NamedTuple):
    """What the translation must contain for one protected span."""

    kind: SpanType
    source_text: str
    target_text: str
    symbol: str = ""  # Its placeholder, or empty if the network reads the text itself.
    attaches_left: bool = False
    attaches_right: bool = False
    is_verbatim: bool = True  # Otherwise it is a quantity or time that may be written another way.
    is_term: bool = False


def assign_symbols(
    spans: Sequence[ProtectedSpan], symbols: Mapping[SpanType, Sequence[str]], first_index: int = 0
) -> list[str]:
    """A symbol for each span, cycling through those of its type from `first_index`."""
    cycles = {choices: islice(cycle(choices), first_index, None) for choices in symbols.values()}
    return [next(cycles[symbols[span.kind]]) for span in spans]


def find_mask_edits(
    text: str, spans: Sequence[ProtectedSpan], symbols: Sequence[str]
) -> Iterator[Edit]:
    """Replaces `spans` with `symbols`, spaced so that adjacent words are tokenized as usual."""
    word_starts = {span.start for span in spans if span.kind != SpanType.MARK}
    for (start, end, kind), symbol in zip(spans, symbols, strict=True):
        precedes_word = end in word_starts or LETTER_OR_DIGIT.match(text, end) is not None
        prefix = "" if PRIVATE_USE_SYMBOL.match(symbol) else " "
        yield (start, end), prefix + symbol + " " * (precedes_word and kind != SpanType.NUMBER)


def find_spacing_edits(
    text: str, values: Sequence[SpanValue], uses_word_spacing: bool
) -> Iterator[Edit]:
    """Corrects the spaces around the placeholders of `text`, which are to become `values`."""
    value_by_offset = dict(zip(find_placeholder_offsets(text), values, strict=True))
    previous_end = -1
    for gap in _PLACEHOLDER_GAP.finditer(text):
        start, end = gap.span()
        if end == previous_end:
            continue
        previous_end = end
        left, right = value_by_offset.get(start - 1), value_by_offset.get(end)
        left_character = left.target_text[-1:] if left else text[start - 1]
        right_character = right.target_text[:1] if right else text[end]
        left_is_mark, right_is_mark = (bool(v and v.kind == SpanType.MARK) for v in (left, right))
        if (
            (left and left_is_mark and left.attaches_right)
            or (right and right_is_mark and right.attaches_left)
            or (right and not left and _ELISION_OR_OPENER.match(text, 0, start))
            or (right and right.attaches_left and left_character in '"“/-')
        ):
            space = ""
        elif gap[0]:
            space = " "
        elif left and left.kind == SpanType.NUMBER and not right and right_character.isalpha():
            space = ""  # A suffix, as in "13th".
        else:
            is_left_word = left_is_mark or bool(left) or LETTER_OR_DIGIT.match(left_character)
            is_right_word = right_is_mark or bool(right) or LETTER_OR_DIGIT.match(right_character)
            space = " " * bool(
                is_left_word and is_right_word and (uses_word_spacing or (left and right))
            )
        if space != gap[0]:
            yield (start, end), space


def find_placeholder_offsets(text: str) -> list[int]:
    return [match.start() for match in regex.finditer(OBJECT_REPLACEMENT, text)]
