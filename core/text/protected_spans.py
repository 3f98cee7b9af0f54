"""Detects the spans that translation must preserve: numbers, identifiers, code and markup."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import NamedTuple, Self

import regex

from dragoman.core.common.languages import get_language_code
from dragoman.core.text.edits import apply_edits
from dragoman.core.text.inline_tags import TAG_PATTERN, TagType
from dragoman.core.text.numbers import UNIT_PATTERN, is_numeric_id, uses_space_grouping
from dragoman.core.text.times import get_time_pattern
from dragoman.core.text.unicode import OBJECT_REPLACEMENT


class SpanType(IntEnum):
    NAME = 0  # Stands where a noun would.
    NUMBER = 1
    MARK = 2  # Stands between words: markup, a bracket, a symbol.
    TIME = 3
    MEASURE = 4  # A number with its unit or currency symbol.
    NUMERIC_ID = 5  # A number that is no quantity: a version, a date, a telephone number.
    CODE = 6  # Like a name, but no network ever reads it.

    @property
    def is_numeric(self) -> bool:
        return self not in (SpanType.NAME, SpanType.MARK, SpanType.CODE)


class ProtectedSpan(NamedTuple):
    start: int
    end: int
    kind: SpanType


# In these patterns, @L@ is a Latin letter and @URL@ is the character class of a URL.
_CODE = rf"""
    (?:<kbd>[^<>]{{1,20}}</kbd>[ ]?\+[ ]?)+<kbd>[^<>]{{1,20}}</kbd>
  | (?P<ticks>`{{1,3}})(?!`)[\s\S]{{1,500}}?(?<!`)(?P=ticks)
  | <(?P<element>(?:code|kbd|samp|tt|var)\b
               |\w+\b(?=[^<>]{{0,500}}?(?:\btranslate=["']?no\b|\bnotranslate\b)))[^<>]{{0,500}}>
        (?:<(?P=element)\b[\s\S]{{0,500}}?</(?P=element)>|[\s\S]){{0,2000}}?</(?P=element)\s*>
  | (?={TagType.FIELD}){TAG_PATTERN} | {OBJECT_REPLACEMENT}
"""
_TELEPHONE_NUMBER = r"""
    (?<![@L@\d])(?: (?:\+\d{1,3}[ .-]?)?\(\d{1,3}\)[ .-]?\d{2,4}(?:[ .-]\d{2,})+
                  | \+\d+(?:[ ](?:\(0\)[ ]?)?\d+)+(?:-\d+)* )
"""
_UNDERSCORED_NAME = r"""
    (?<!\w)(?: __(?:all|call|class|dict|doc|file|future|init|len|main|name|pycache|repr|str)__
             | (?P<lead>_++)[@L@\d]\w*+(?<!_)(?![^\n]{0,300}?[^\s_](?P=lead)(?!\w)) )
"""
_MARK = rf"""
    </?[a-z][\w:.-]*(?:\s[^<>]{{0,500}})?/?> | <!--[\s\S]{{0,500}}?--> | {TAG_PATTERN}
  | &\#?[a-z0-9]{{1,31}}; | \x1b\[[0-9;]*m
  | \[/?(?:[bius]|url|code|quote|color|size)(?:=[^\[\]]{{1,500}})?\]
  | !\[(?=[^\[\]]{{0,200}}\][(\[]) | \]\[[^\[\]]{{0,100}}\]
  | \]\((?:[^\s()]|\([^\s()]*\))*(?:\s+(?:"[^"]*"|'[^']*'))?\)
  | [()\[\]] | \*+ | ~~ | (?<![@L@\d])_+ | _+(?![@L@\d_]) | \\[nrt*_\[\]]
  | [0-9\#]\ufe0f?\u20e3 | (?<!\S)[:;]-?[()dp](?!\w)
  | (?!(?<![\w)])[+−]\d)
        (?=[\p{{Extended_Pictographic}}\p{{Regional_Indicator}}\p{{Co}}\p{{So}}\p{{Sm}}\p{{No}}^])\X
"""
_NAME = r"""
    (?<![@L@\d])(?:[a-z]{2,12}://|www\.|mailto:)(?:[@URL@]|\([@URL@]*\))+(?<![.,;:!?'’*_])
  | (?<![@L@\d.%+-])[@L@\d][@L@\d.%+_-]*+@[@L@\d-]+(?:\.[@L@\d-]+)+
  | [$%]?\{\{?[^{}]{0,100}\}\}? | \$[a-z_]\w* | (?<![^\s("']):[a-z_]{2,}+(?::(?!\w))?
  | (?<!\d)%(?: [a-z_]{2,}% | (?:\d+\$|\(\w+\))?[-+\#0]?\d*(?:\.\d+)?l{0,2}[cdfginrsux@]
              | l?\d+ | % )
  | (?<![@L@\d])(?:(?:ctrl|control|alt|shift|cmd|command|option|win|meta|super|fn|maj)[ ]?\+[ ]?
                  |(?:ctrl|cmd)-)+(?:[@L@\d]+|\S)
  | (?<![@L@\d])(?:[@\#][@L@_][@L@\d_]*|(?-i:\p{Lu})(?:\+\+|\#))
  | (?<![@L@\d/])(?:[a-z]:\\|[~.]{0,2}/)[\w./\\-]*[\w/]
  | (?<![@L@\d.-])[@L@\d][@L@\d_-]++(?:\.[@L@\d_-]+)*
        \.(?!(?:@SENTENCE_STARTERS@)\b)(?-i:[a-z]{2,4}|[A-Z]{3,4})(?![@L@\d])(?:/[@URL@]*[\w/])?
  | (?<![@L@\d])\d+(?:\.\d+)+[@L@][@L@\d]*
  | (?<![@L@\d])(?=[@L@]{1,40}-?\d|[@L@\d]{1,40}_+[@L@\d]|(?-i:[@L@]{0,40}\p{Ll}\p{Lu})
                 |\d{1,40}(?!(?:@SUFFIXES@)(?![@L@\d]))[@L@])
        [@L@\d]+(?:(?:_+|[-./:](?=[@L@]{0,40}\d))[@L@\d]+)*
"""
_SIGN = r"(?:(?<![\w)])[-−+])?"
_DIGITS = r"""
    (?: \d+(?:[ ]\d{2,}){2,} | 0\d+[ ]\d{3,} | \d{1,3}(?:[@GROUP@]\d{3})+(?!\d) | \d+
      | (?<![\w.)])\.\d+ )
    (?:[.,:/'’–-]\d+)*+
"""
_MEASURE = rf"""
    (?<![@L@\d]) {_SIGN} (?: \p{{Sc}}{_DIGITS}(?:(?:k|m|bn)\b)?
                       | {_DIGITS}[ \u00a0\u202f]?(?:%(?![a-z(])|\p{{Sc}}(?!\d)|{UNIT_PATTERN}) )
"""
# A list of three or more numbers is one span, unless it starts with a day and a year.
_NUMBER = rf"""
    (?!\d\d?,[ ]\d{{4}})\d+(?:\.\d+)?+(?:,[ ]\d+(?:\.\d+)?+(?![\w%:/-]|,\d)){{2,}}
  | {_SIGN}{_DIGITS} | [€£¥₹₽₩₺] | (?<![^\s(])\#(?![^\s.,:;!?)])
"""
# After a full stop with no space, these begin a sentence: they are no file extension.
_SENTENCE_STARTERS = """and but can he her his how if my our she so that the then they this we what
    when who why yes you your elle et il ils je la le les mais nous tu une vous""".split()
# These follow a number without making it an identifier: "13th", "13e", "1990s".
_ORDINAL_SUFFIXES = frozenset("e er ers es ème ère nd rd re s st th ª º".split())
_SPAN_INDICATOR = regex.compile(r"""[^\p{L}\p{M}\s,.'’?!"«»-]|\w\.\w|\p{Ll}\p{Lu}|(?i:ctrl|cmd)-""")
_DIGIT_IN_WORD = regex.compile(r"(?<=[\p{Latin}\p{M}])\d(?=\p{Ll})")
_NUMBER_SUFFIX = regex.compile(r"(?<=\d)\p{Latin}{1,4}\b")


@dataclass(frozen=True)
class ProtectedSpanDetector:
    language: str = ""
    letter_digits: str = ""  # Digits that the language uses as letters, as in "Sḵwx̱wú7mesh".
    number_suffixes: frozenset[str] = frozenset()  # In addition to the usual ordinal suffixes.

    @classmethod
    def fit(cls, sentences: Sequence[str], language: str, frequent_words: frozenset[str]) -> Self:
        digit_counts, suffix_counts = Counter[str](), Counter[str]()
        for sentence in filter(regex.compile(r"\d").search, sentences):
            digit_counts.update(_DIGIT_IN_WORD.findall(sentence))
            suffix_counts.update(map(str.lower, _NUMBER_SUFFIX.findall(sentence)))
        min_count = max(len(sentences) // 100, 2)
        digits = sorted(digit for digit, count in digit_counts.items() if count >= min_count)
        suffixes = frozenset(suffix for suffix, count in suffix_counts.items() if count > 1)
        return cls(language, "".join(digits), suffixes & frequent_words)

    def find(self, text: str) -> list[ProtectedSpan]:
        if not _SPAN_INDICATOR.search(text):
            return []
        if self.letter_digits:
            digit, letter = f"[{self.letter_digits}]", r"[\p{L}\p{M}]"
            text = regex.sub(rf"(?<={letter}){digit}|(?<!\d){digit}(?={letter})", "ʔ", text)
        matches = _compile_pattern(self.language, self.number_suffixes).finditer(text)
        return [ProtectedSpan(*match.span(), self._get_span_type(match)) for match in matches]

    def _get_span_type(self, match: regex.Match[str]) -> SpanType:
        kind = SpanType[str(match.lastgroup)]
        is_id = kind == SpanType.NUMBER and is_numeric_id(match.string, match.span(), self.language)
        return SpanType.NUMERIC_ID if is_id else kind


def blank_spans(text: str, spans: Sequence[ProtectedSpan]) -> str:
    """Replaces each character of the sorted `spans` with an underscore."""
    return apply_edits(text, (((start, end), "_" * (end - start)) for start, end, _ in spans))


def merge_spans(spans: list[ProtectedSpan], others: list[ProtectedSpan]) -> list[ProtectedSpan]:
    """The sorted `spans`, and those of `others` that overlap none of them."""
    if not spans or not others:
        return spans or others
    covered = {*range(start, end) for start, end, _ in spans}
    return sorted([*spans, *(s for s in others if covered.isdisjoint(range(s.start, s.end)))])


@cache
def _compile_pattern(language: str, number_suffixes: frozenset[str]) -> regex.Pattern[str]:
    alternatives = (
        (SpanType.CODE, _CODE),
        (SpanType.TIME, get_time_pattern(get_language_code(language))),
        (SpanType.NUMBER, _TELEPHONE_NUMBER),
        (SpanType.NAME, _UNDERSCORED_NAME),
        (SpanType.MEASURE, _MEASURE),
        (SpanType.MARK, _MARK),
        (SpanType.NAME, _NAME),
        (SpanType.NUMBER, _NUMBER),
    )
    pattern = "|".join(f"(?P<{kind.name}>{alternative})" for kind, alternative in alternatives)
    for macro, expansion in {
        "@L@": r"\p{Latin}\p{M}",
        "@URL@": r'^\s<>"“”«»()\[\]`\u3000-\u303f\uff00-\uffff\ufdd0-\ufdef',
        "@SENTENCE_STARTERS@": "|".join(_SENTENCE_STARTERS),
        "@SUFFIXES@": "|".join(map(regex.escape, sorted(_ORDINAL_SUFFIXES | number_suffixes))),
        "@GROUP@": r"\u00a0\u202f\u2009" + r"\x20" * uses_space_grouping(language),
    }.items():
        pattern = pattern.replace(macro, expansion)
    # No span starts at a space or inside a word, which spares most positions the alternatives.
    start = r"(?!\s|(?<=\p{Latin})\p{Latin})"
    return regex.compile(f"{start}(?:{pattern})", regex.VERBOSE | regex.IGNORECASE)
