"""Splits a sentence that consists of alternatives, such as "Yes/No", into its words."""

import regex

from dragoman.core.common.types import Span

_WORD = r"(?P<word>\p{L}[\p{L}\p{M}-]{1,30}+)"
_ALTERNATIVES = regex.compile(rf"[(\[]?{_WORD}(?:\s?/\s?{_WORD})++[)\]]?\s?[.?!:]?")
_CONSONANTS = regex.compile(r"[b-df-hj-np-tv-xz]+", regex.IGNORECASE)
# Conjunctions, units, acronyms and directory names, which a slash joins into one term.
_TERM_COMPONENTS = frozenset(
    """and or et ou und oder min sec mol ha oz mi gal ac ip io os ui ux ci
    usr bin etc var lib dev opt docs api app""".split()
)


def split_alternatives(text: str, sentence_span: Span) -> list[Span]:
    """The span of each alternative, or `sentence_span` alone for any other sentence."""
    match = _ALTERNATIVES.fullmatch(text, *sentence_span)
    if not match or any(
        word.lower() in _TERM_COMPONENTS or _CONSONANTS.fullmatch(word)
        for word in match.captures("word")
    ):
        return [sentence_span]
    return match.spans("word")
