"""Finds the sentences of a passage that has no structure and no line break."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter

import regex

from dragoman.core.common.types import Span
from dragoman.core.text.abbreviations import AbbreviationType, classify_abbreviation
from dragoman.core.text.function_words import CLAUSE_OPENERS, SENTENCE_OPENERS
from dragoman.core.text.inline_tags import TagType
from dragoman.core.text.protected_spans import ProtectedSpan, SpanType
from dragoman.core.text.unicode import fold_case_and_quotes

_TERMINAL = regex.compile(r"[\p{Sentence_Terminal}…]+")
_GREEK_TERMINAL = regex.compile(r"[\p{Sentence_Terminal}…;\u037e]+")
_ENCLOSURE = regex.compile(
    r"""\([^()]{1,600}\) | \[[^\[\]]{1,600}\] | （[^（）]{1,600}） | 「[^「」]{1,600}」
      | “(?<!\S“)[^“”]{1,600}” | “(?<=[\p{Han}：]“|^“)[^“”]{1,600}” | „[^„“”]{1,600}[“”]
      | «(?<![\w.!?]«)[^«»]{1,600}» | "(?<![\w.!?]")[^\s"][^"]{0,600}"(?!\w)
      | "(?<!\S")\s[^"]{1,600}\s"(?!\w)""",
    regex.VERBOSE,
)
_CLOSING_PUNCTUATION = regex.compile(
    r"""(?:[\p{Pe}”’]|["'»«“›*_~]++(?![\p{Latin}\p{Cyrillic}\p{Han}\d])|\s[»›](?!\w))*+"""
)
_CLOSING_MARKUP = regex.compile(
    rf"</|\[/|\]|\x1b\[0?m|{TagType.CLOSE}|&(?:r[sd]quo|raquo);|:-?[()]"
    r"|[\p{Extended_Pictographic}\p{Regional_Indicator}]"
)
_WHITESPACE = re.compile(r"\s*")
_PREVIOUS_WORDS = regex.compile(r"(?r)(?:(\p{L}+)\s+)?([\w'’]+(?:\.-?[\w-]+)*)")
_MARKUP = r"<[^<>]{1,500}>|&\w{2,8};|\[(?:[bius]|url|code|quote)\]|\x1b\[[\d;]*m|\\[nrt]"
_NEXT_WORD = regex.compile(rf"(?:{_MARKUP}|[^\w,;]|_){{0,40}}+([^\W_]+)([.-]?)")
_FIRST_LETTER = regex.compile(rf"(?:{_MARKUP}|\P{{L}}){{0,40}}+(\p{{L}})")
_LIST_NUMBER_CONTEXT = regex.compile(rf"(?:.{{1,200}}: )?(?:{_MARKUP}|[\W_]){{0,8}}")
_STRAY_PUNCTUATION = re.compile(r"[!?:]|\.(?!\d)")
_REPORTING_CLAUSE = regex.compile(
    r"(?:[\w.]+\s+){1,2}(?:said|says|asks|asked|cried|replied|shouted|whispered|yelled)\s*[.,]",
    regex.IGNORECASE,
)
_FRONTED_TIME = regex.compile(
    r"(?:at|by|around|about|after|before|from|until|since|between|on|(?:today|tomorrow|yesterday)"
    r",?)\s+(?:\S+\s+){0,3}[\d:]*[ap]\.m",
    regex.IGNORECASE,
)
# Capitalized words that continue a sentence after a time.
_TIME_QUALIFIERS = frozenset(
    """monday tuesday wednesday thursday friday saturday sunday eastern central pacific mountain
    utc gmt bst cet cest est edt cst cdt mst mdt pst pdt et pt ct""".split()
)
# A single letter after one of these is a word of its own, not an initial.
_LETTER_INTRODUCERS = frozenset(
    """a an plan vitamin vitamine type grade class classe group groupe option point section
    appendix annex annexe exhibit gate porte terminal room salle building bâtiment block size
    taille row column colonne drive letter lettre key touche press hepatitis hépatite""".split()
)
_PRONOUN_I_INTRODUCERS = frozenset("do did am was have had can will would than as and".split())
# These languages write an ordinal number with a period: "am 3. Oktober".
_ORDINAL_PERIOD_LANGUAGES = frozenset("bs cs da de et fi hr hu is lv nb nn no sk sl sr tr".split())


def find_enclosures(text: str) -> list[Span]:
    """The pairs of brackets or quotation marks, in order and without overlap."""
    return [match.span() for match in _ENCLOSURE.finditer(text)]


def is_inside_span(spans: Sequence[Span | ProtectedSpan], offset: int) -> bool:
    """Whether a split at `offset` would divide one of the ordered, disjoint `spans`."""
    index = bisect_left(spans, offset, key=itemgetter(0))
    return index > 0 and spans[index - 1][1] > offset


@dataclass
class SentenceBoundaryFinder:
    text: str
    language_code: str
    learned_abbreviations: frozenset[str]
    protected_spans: list[ProtectedSpan]
    enclosures: list[Span]  # No sentence ends inside one of these.

    def __post_init__(self) -> None:
        self._has_mixed_case = not (self.text.islower() or self.text.isupper())
        self._enclosure_ends = {end for _, end in self.enclosures}
        self._markup_ends = {
            start: end for start, end, kind in self.protected_spans if kind == SpanType.MARK
        }

    def find_sentences(self) -> Iterator[Span]:
        text = self.text
        start = end = 0
        for terminal in (_GREEK_TERMINAL if self.language_code == "el" else _TERMINAL).finditer(
            text
        ):
            if terminal.start() <= start or terminal.start() < end:
                continue
            if is_inside_span(self.protected_spans, terminal.end()):
                continue
            end = self._skip_closers(terminal.end())
            next_start = self._skip_whitespace(end)
            if (
                next_start < len(text)
                and not is_inside_span(self.enclosures, end)
                and not is_inside_span(self.protected_spans, end)
                and self._is_boundary(start, terminal, end, next_start)
            ):
                yield start, end
                start = next_start
        yield start, len(text)

    def _skip_whitespace(self, offset: int) -> int:
        match = _WHITESPACE.match(self.text, offset)
        return match.end() if match else offset

    def _skip_closers(self, offset: int) -> int:
        """The end of the quotation marks, closing tags and emoji that start at `offset`."""
        while True:
            start = self._skip_whitespace(offset)
            is_attached_anchor = self.text.startswith(TagType.ANCHOR, offset)
            if start in self._markup_ends and (
                is_attached_anchor or _CLOSING_MARKUP.match(self.text, start)
            ):
                offset = self._markup_ends[start]
            elif self.text.startswith('"', start) and start + 1 in self._enclosure_ends:
                offset = start + 1
            elif (match := _CLOSING_PUNCTUATION.match(self.text, offset)) and match[0]:
                offset = match.end()
            else:
                return offset

    def _is_boundary(
        self, start: int, terminal: regex.Match[str], end: int, next_start: int
    ) -> bool:
        """`terminal` and its closers run to `end`, in a sentence that begins at `start`."""
        text, punctuation = self.text, terminal[0]
        following = _NEXT_WORD.match(text, next_start)
        if not following or _STRAY_PUNCTUATION.match(text, next_start):
            return False
        next_word, is_initial = following[1], len(following[1]) == 1 and bool(following[2])
        if not punctuation.isascii() and punctuation[-1] != "…":  # Unambiguous, such as "。".
            return end > terminal.end() or not (punctuation == "．" and next_word[0].isdigit())

        is_capitalized = self._has_mixed_case and next_word[0].isupper()
        openers = SENTENCE_OPENERS if is_capitalized else CLAUSE_OPENERS
        is_opener = next_word.lower() in openers and not is_initial
        previous = _PREVIOUS_WORDS.match(text, max(start, terminal.start() - 60), terminal.start())
        word = previous[2] if previous else ""

        if end == next_start and text[end].isalnum():  # The space may be missing: "red.The".
            follows_initial = punctuation == "." and len(word) == 1 and word.isalpha()
            if next_word[0].isdigit() or is_initial or follows_initial:
                return False
            is_lone_word = not (previous and previous[1]) and not is_opener  # As in "java.Util".
            is_new_word = is_capitalized and next_word.istitle() and word.islower()
            is_opener = is_opener or (next_word.lower() in SENTENCE_OPENERS and len(next_word) > 2)
            if punctuation == "." and (is_lone_word or not (is_opener or is_new_word)):
                return False
        if punctuation.endswith(("..", "…")):
            return next_word != "I" if is_capitalized else is_opener and not self._has_mixed_case
        is_lower_case = next_word[0].islower()
        if punctuation != "." and text[end - 1] in "\"'”’»“)":  # As in: "Why?" Tom asked.
            return not is_lower_case and not _REPORTING_CLAUSE.match(text, next_start)
        if is_lower_case and not is_opener and next_word.islower() and self._is_capitalized(start):
            # The writer capitalizes sentences, so this is an unlisted abbreviation or "Yahoo! is".
            is_ordinary_word = len(word) > 6 or next_word in ("the", "this", "my", "le", "la")
            if not (is_ordinary_word and text[end - 1] == "."):
                return False
        if punctuation != "." or not previous:
            return True

        if word.isdigit():
            is_list_number = _LIST_NUMBER_CONTEXT.fullmatch(text, start, previous.start(2))
            is_ordinal = self.language_code in _ORDINAL_PERIOD_LANGUAGES
            return len(word) > 2 or not (is_ordinal or is_list_number)
        match self._classify_word(word):
            case AbbreviationType.PREFIX:
                return False
            case AbbreviationType.NUMBER_PREFIX:
                return not next_word[0].isdigit()
            case AbbreviationType.SUFFIX if _FRONTED_TIME.fullmatch(text, start, terminal.start()):
                return False
            case AbbreviationType.SUFFIX if is_capitalized and word.lower().endswith(".m"):
                return next_word.lower() not in _TIME_QUALIFIERS
            case AbbreviationType.SUFFIX:
                return is_opener or (is_capitalized and word.islower())
            case AbbreviationType.GENERAL:
                return is_opener and previous.start(2) > start
        if len(word) == 1 and word.lower() != word.upper():
            if previous.start(2) == start or is_initial:
                return False
            return is_opener or (is_capitalized and _is_letter_a_word(word, previous[1] or ""))
        return True

    def _classify_word(self, word: str) -> AbbreviationType | None:
        abbreviation_type = classify_abbreviation(word, self.language_code)
        if not abbreviation_type and fold_case_and_quotes(word) in self.learned_abbreviations:
            return AbbreviationType.GENERAL
        return abbreviation_type

    def _is_capitalized(self, start: int) -> bool:
        match = _FIRST_LETTER.match(self.text, start)
        return match is not None and match[1].isupper()


def _is_letter_a_word(letter: str, previous_word: str) -> bool:
    """Distinguishes "plan B", "so do I" and "solve for x" from an initial."""
    if letter.islower():
        return letter.isascii() and letter != "v"  # "Roe v. Wade", "г. Москва".
    previous_word = previous_word.lower()
    return previous_word in _LETTER_INTRODUCERS or (
        letter == "I" and previous_word in _PRONOUN_I_INTRODUCERS
    )
