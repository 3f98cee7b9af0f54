"""Characters that a published vocabulary lacks.

T5 has no "Ç", "œ" or "ï". As published, it generates the unknown token for them, and the adjacent
letters determine which is meant. Fine-tuning trains it on "ça", "coeur" and "naif" instead, and the
corpus's spelling is restored in its output.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Protocol

import regex

from dragoman.core.common.languages import get_language_code
from dragoman.core.common.types import Span
from dragoman.core.text.edits import Edit
from dragoman.core.text.protected_spans import ProtectedSpan, SpanType, blank_spans
from dragoman.core.text.unicode import LETTER, WORD, normalize_nfc, normalize_quotes

UNKNOWN_TEXT = "\ufffd"  # The text of the unknown token.

# Letters that have no Unicode decomposition.
_DECOMPOSITIONS = dict(zip("œæßøłđðþı", "oe ae ss o l d d th i".split(), strict=True))
# For T5's languages: a letter, and patterns for the text before and after the unknown token.
_UNKNOWN_TOKEN_RULES = {
    "fr": (
        ("œ", "", "u|il"),
        ("ë", "No|ra|gu", r"l|\b"),
        ("ï", "[aou]", ""),
        ("Ç", r"^|\W", r"a\b"),
        ("Ê", r"^|\W", "t[er]"),
        ("Ô", r"^|\W", "t"),
        ("À", r"^|\W", r" \w"),
    ),
    "de": (("Ö", r"^|\W", "l|ff|st|k|rt|sen"), ("Ä", r"^|\W", r"\w")),
    "ro": (("Ț", r"^|\W", "[aă]r|in"), ("Ș", r"^|\W", r"\w")),
}
_WORD_OR_CHARACTER = regex.compile(rf"{WORD.pattern}|(?!\s)\X", regex.V1)


class Vocabulary(Protocol):
    def has_character(self, character: str) -> bool: ...

    def find_unknown_spans(self, text: str) -> list[Span]:
        """The spans that would be encoded as the unknown token."""


def resolve_unknown_characters(
    text: str, spans: list[ProtectedSpan], vocabulary: Vocabulary
) -> tuple[list[Edit], list[ProtectedSpan]]:
    """Outside `spans`: the edits that respell ordinary words, and the names and symbols to mask."""
    unknown_offsets = {*range(*span) for span in vocabulary.find_unknown_spans(text)}
    unknown_offsets -= {*range(start, end) for start, end, _ in spans}
    edits: list[Edit] = []
    masked: list[ProtectedSpan] = []
    for match in _WORD_OR_CHARACTER.finditer(blank_spans(text, spans)) if unknown_offsets else ():
        if unknown_offsets.isdisjoint(range(*match.span())):
            continue
        word = normalize_nfc(match[0])
        is_first_word = not LETTER.search(text, 0, match.start())
        spellings = [normalize_quotes(word)]
        if is_first_word:
            spellings.append(word.lower())
        if word.islower() and not vocabulary.find_unknown_spans(simple := _strip_accents(word)):
            spellings.append(simplify_spelling(word, vocabulary) or simple)
        readable = [
            spelling for spelling in spellings if not vocabulary.find_unknown_spans(spelling)
        ]
        if readable:
            edits.append((match.span(), readable[0]))
            continue
        start, kind = match.start(), SpanType.NAME if LETTER.match(word) else SpanType.MARK
        if masked and masked[-1].kind == kind and not text[masked[-1].end : start].strip():
            start = masked.pop().start
        masked.append(ProtectedSpan(start, match.end(), kind))
    return edits, masked


def simplify_spelling(text: str, vocabulary: Vocabulary) -> str:
    """The nearest text that has no unknown token."""
    if not (spans := vocabulary.find_unknown_spans(text)):
        return text
    characters = {*text[start:end] for start, end in spans}
    unknown = (character for character in characters if not vocabulary.has_character(character))
    return text.translate({ord(c): _get_nearest_spelling(c, vocabulary) for c in unknown})


def fit_spelling_map(texts: Iterable[str], vocabulary: Vocabulary) -> dict[str, str]:
    """Maps each simplified word to the word that it most often stands for, if that differs."""
    most_common: dict[str, str] = {}
    for word, _ in Counter(WORD.findall("\n".join(texts))).most_common():
        most_common.setdefault(simplify_spelling(word, vocabulary), word)
    # An opening capital is restored by its position in the sentence.
    return {key: word for key, word in most_common.items() if key not in ("", word, word.lower())}


def find_spelling_edits(text: str, spelling_map: Mapping[str, str]) -> Iterator[Edit]:
    words = WORD.finditer(text) if spelling_map else ()
    return ((word.span(), spelling_map[word[0]]) for word in words if word[0] in spelling_map)


def find_unknown_token_edits(text: str, language: str) -> Iterator[Edit]:
    """Replaces each unknown token with the letter that a rule gives, or else removes it."""
    for match in regex.finditer(UNKNOWN_TEXT, text) if UNKNOWN_TEXT in text else ():
        letters = (
            letter
            for letter, before, after in _UNKNOWN_TOKEN_RULES.get(
                get_language_code(language) or "", ()
            )
            if regex.match(f"(?<={before}).(?={after})", text, pos=match.start())
        )
        yield match.span(), next(letters, "")


def _strip_accents(word: str) -> str:
    letters = (_DECOMPOSITIONS.get(letter, letter) for letter in word)
    return regex.sub(r"\p{M}", "", unicodedata.normalize("NFKD", "".join(letters)))


def _get_nearest_spelling(character: str, vocabulary: Vocabulary) -> str:
    lower = normalize_quotes(character.lower())
    if all(map(vocabulary.has_character, lower)):
        return lower
    known = "".join(filter(vocabulary.has_character, _strip_accents(lower)))
    return known.capitalize() if character.isupper() else known
