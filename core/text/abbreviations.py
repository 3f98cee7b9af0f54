"""Classifies the word before a period as an abbreviation."""

from collections import Counter
from collections.abc import Iterable
from enum import Enum, auto
from functools import lru_cache

import regex
import sentencex

from dragoman.core.text.unicode import fold_case_and_quotes

_MAX_INNER_PERIOD_COUNT = 2  # A source with more is a paragraph, whose periods end sentences.
_MAX_LEARNED_LENGTH = 5
_MIN_LEARNED_PERIOD_RATIO = 0.8


class AbbreviationType(Enum):
    PREFIX = auto()  # Never ends a sentence: "Mr.", "e.g."
    GENERAL = auto()  # May precede a name: "U.S. Army", "St. John".
    SUFFIX = auto()  # Ends the sentence if a capital follows: "etc.", "p.m."
    NUMBER_PREFIX = auto()  # An ordinary word unless a number follows: "No. 5", "Mar. 3".


_WORDS_BY_TYPE = {
    AbbreviationType.PREFIX: """
        mr mrs messrs prof mme mmes mlle mlles mgr sra srta capt lt sgt cpl hon pres
        e.g eg i.e ie vs cf viz approx incl excl esp attn env p.ex c.-à-d c-à-d z.b bzw""",
    AbbreviationType.GENERAL: """
        dr ms sr jr st ste mt ft gen gov sen rep rev col maj adm fr pr mm av bd boul
        inc ltd co corp bros univ assn intl natl""",
    AbbreviationType.SUFFIX: """
        a.m p.m etc al dept depts govt misc ave blvd rd hwy apt bldg appt asst acct admin amt avg
        qty pkg mfg mgmt doz tsp tbsp oz lb lbs gal pt qt sq yd hr hrs min mins sec secs yr yrs
        wk wks ibid ed eds resp ref tel ext encl feb apr aug sep sept oct nov dec tue tues thu
        thur thurs fri janv févr avr juil déc tél réf dép dépt éd hab sté cie éq suiv""",
    AbbreviationType.NUMBER_PREFIX: """
        no nos nr num art fig figs vol vols pp ch chap sect para eq ex op ca est max temp tab ver
        jan mar jun jul mon wed sat sun""",
}
_TYPE_BY_WORD = {word: kind for kind, words in _WORDS_BY_TYPE.items() for word in words.split()}
_DOTTED_ABBREVIATION = regex.compile(r"\p{L}{1,2}(?:\.-?\p{L}{1,2})+")


@lru_cache(maxsize=4096)
def classify_abbreviation(word: str, language_code: str) -> AbbreviationType | None:
    """`word` excludes its final period. Returns None for an ordinary word."""
    folded_word = fold_case_and_quotes(word)
    if language_code == "fr" and folded_word in ("m", "mm") and word.isupper():
        return AbbreviationType.PREFIX
    if folded_word in _TYPE_BY_WORD:
        return _TYPE_BY_WORD[folded_word]
    if _DOTTED_ABBREVIATION.fullmatch(word):
        return AbbreviationType.GENERAL
    # sentencex has a list for each language, but exposes it only through segmentation. Its English
    # and French lists include ordinary words, so the lists above replace them.
    if language_code not in ("en", "fr") and len(word) > 1 and word.isalpha():
        probe = f"Xxxx {folded_word}. Xxxx xxxx."
        if len(sentencex.get_sentence_boundaries(language_code, probe)) == 1:
            return AbbreviationType.GENERAL
    return None


def learn_abbreviations(sentences: Iterable[str]) -> frozenset[str]:
    """The short words that nearly always occur with a period in the middle of a sentence."""
    period_counts, word_counts = Counter[str](), Counter[str]()
    for sentence in sentences:
        word_counts.update(words := sentence.lower().split())
        inner_words = [word[:-1] for word in words[:-1] if word[-1] == "."]
        if len(inner_words) <= _MAX_INNER_PERIOD_COUNT:
            period_counts.update(inner_words)
    return frozenset(
        fold_case_and_quotes(word)
        for word, count in period_counts.items()
        if word.isalpha()
        and len(word) <= _MAX_LEARNED_LENGTH
        and count > 1
        and count > _MIN_LEARNED_PERIOD_RATIO * (word_counts[word] + word_counts[f"{word}."])
    )
