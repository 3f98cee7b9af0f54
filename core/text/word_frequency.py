"""Keeps rare words, which may be private, out of everything that a model file stores as text."""

import zlib
from collections import Counter
from collections.abc import Iterable

import regex

from dragoman.core.common.types import SentencePair
from dragoman.core.text.unicode import UNSPACED, WORD, fold_case_and_quotes

MIN_PAIR_COUNT = 3  # A word from fewer distinct pairs is rare.
HASH_BIT_COUNT = 20  # So few that every hash is shared by many possible words.

_WORD_OR_NUMBER = regex.compile(rf"{WORD.pattern}|\d+", regex.V1)
_UNSPACED_NGRAM = regex.compile(rf"(?=(?:([{UNSPACED}]{{2}})))(?=([{UNSPACED}]{{3,4}})?)")


def find_frequent_words(pairs: Iterable[SentencePair]) -> frozenset[str]:
    """The folded words and numbers, and n-grams of unspaced scripts, that are not rare."""
    pair_counts = Counter[str]()
    for source, target in set(pairs):
        text = fold_case_and_quotes(f"{source} {target}")
        pair_counts.update({*_WORD_OR_NUMBER.findall(text), *find_unspaced_ngrams(text)})
    return frozenset(word for word, count in pair_counts.items() if count >= MIN_PAIR_COUNT)


def has_only_frequent_words(text: str, frequent_words: frozenset[str]) -> bool:
    return frequent_words.issuperset(_WORD_OR_NUMBER.findall(fold_case_and_quotes(text)))


def find_unspaced_ngrams(text: str) -> list[str]:
    """Overlapping sequences of two to four characters, in scripts without word spacing."""
    if max(text, default="") < "\u0e00":
        return []
    return [ngram for ngrams in _UNSPACED_NGRAM.findall(text) for ngram in ngrams if ngram]


def hash_word(word: str) -> int:
    return zlib.crc32(word.encode()) % (1 << HASH_BIT_COUNT)
