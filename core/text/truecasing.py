"""How the target language capitalizes, ends and quotes sentences.

A case-folded model is trained without the opening capital and the full stop, so a sentence gives
the same words however it is typed. These rules restore both.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import regex

from dragoman.core.common.languages import get_language_code
from dragoman.core.common.types import SentencePair
from dragoman.core.text.punctuation import COMMAS, FULL_STOPS
from dragoman.core.text.quotes import find_most_common_quotes
from dragoman.core.text.unicode import WORD, normalize_nfc
from dragoman.core.text.word_frequency import has_only_frequent_words

_FIRST_WORD = regex.compile(r"[\p{P}\s]*(\p{Lu}[\p{Ll}\p{M}]*)(?!\p{Lu})")
_INNER_WORD = regex.compile(r"(?<=[\p{L}\p{M},][ '’-])[\p{L}\p{M}]+")
_UNSPACED_LANGUAGES = ("ja", "km", "lo", "my", "th", "yue", "zh")
_FULL_STOP_BY_LANGUAGE = {
    **dict.fromkeys(["ja", "yue", "zh"], "。"),
    **dict.fromkeys(["bn", "hi", "ne"], "।"),
    **dict.fromkeys(["km", "lo", "my", "th"], ""),
    "am": "።",
    "hy": "։",
    "ur": "۔",
}
_COMMA_BY_LANGUAGE = {"ja": "、", "yue": "，", "zh": "，", "ar": "،", "fa": "،", "ur": "،"}
_QUOTES_BY_LANGUAGE = {"de": ("„", "“"), "fr": ("«\u00a0", "\u00a0»"), "ro": ("„", "”")}


@dataclass(frozen=True)
class TargetOrthography:
    capitalizes_sentences: bool
    proper_nouns: frozenset[str]  # Words that are capitalized in any position.
    has_dotted_i: bool  # As in Turkish, where "i" pairs with "İ", and "ı" with "I".
    full_stop: str  # Empty unless both languages use one.
    comma: str
    uses_word_spacing: bool
    opening_quote: str = ""  # Empty if unknown.
    closing_quote: str = ""

    @classmethod
    def from_languages(cls, source_language: str, target_language: str) -> Self:
        source, target = (
            get_language_code(tag) or "" for tag in (source_language, target_language)
        )
        opening_quote, closing_quote = _QUOTES_BY_LANGUAGE.get(target, ("", ""))
        return cls(
            capitalizes_sentences=True,
            proper_nouns=frozenset(),
            has_dotted_i=target in ("az", "tr"),
            full_stop=_FULL_STOP_BY_LANGUAGE.get(source, ".")
            and _FULL_STOP_BY_LANGUAGE.get(target, "."),
            comma=_COMMA_BY_LANGUAGE.get(target, ","),
            uses_word_spacing=target not in _UNSPACED_LANGUAGES,
            opening_quote=opening_quote,
            closing_quote=closing_quote,
        )

    @classmethod
    def fit(cls, pairs: Sequence[SentencePair], frequent_words: frozenset[str]) -> Self:
        sample = "\n".join(target for _, target in pairs[:: len(pairs) // 2_000 + 1])
        stop_counts = Counter(
            t[-1] for s, t in pairs if s[-1] in FULL_STOPS and t[-1] in FULL_STOPS
        )
        comma_counts = Counter(regex.findall(f"[{COMMAS}]", sample))
        capital_count = sum(bool(_FIRST_WORD.match(t)) and not s[0].islower() for s, t in pairs)
        return cls(
            capitalizes_sentences=capital_count > len(pairs) / 2,
            proper_nouns=frozenset(),
            has_dotted_i=sample.count("ı") > len(sample) / 1000,
            full_stop=stop_counts.most_common(1)[0][0]
            if stop_counts.total() > len(pairs) / 4
            else "",
            comma=comma_counts.most_common(1)[0][0] if comma_counts else ",",
            uses_word_spacing=sample.count(" ") > len(WORD.findall(sample)) / 10
            or sample.isascii(),
        ).adapt_to_corpus(pairs, frequent_words)

    def adapt_to_corpus(
        self, pairs: Sequence[SentencePair], frequent_words: frozenset[str]
    ) -> Self:
        nouns = _find_proper_nouns(pairs) if self.capitalizes_sentences else set()
        nouns = {noun for noun in nouns if has_only_frequent_words(noun, frequent_words)}
        opening, closing = find_most_common_quotes(target for _, target in pairs)
        return replace(
            self,
            proper_nouns=self.proper_nouns | nouns,
            opening_quote=opening or self.opening_quote,
            closing_quote=closing or self.closing_quote,
        )

    def remove_opening_capital(self, target: str) -> str:
        first_word = _FIRST_WORD.match(target) if self.capitalizes_sentences else None
        if first_word and first_word[1] not in self.proper_nouns:
            index = first_word.start(1)
            lower = self._to_lower(target[index])
            if self.to_upper(lower) == target[index]:
                return target[:index] + lower + target[index + 1 :]
        return target

    def to_upper(self, text: str) -> str:
        return (text.replace("i", "İ") if self.has_dotted_i else text).upper()

    def _to_lower(self, letter: str) -> str:
        dotted = {"İ": "i", "I": "ı"} if self.has_dotted_i else {}
        return dotted.get(letter, letter.lower())


def _find_proper_nouns(pairs: Sequence[SentencePair]) -> set[str]:
    counts = Counter[str]()
    for source, target in pairs:
        counts.update(_INNER_WORD.findall(target))
        if (first_word := _FIRST_WORD.match(target)) and source.startswith(f"{first_word[1]} "):
            counts[first_word[1]] += len(first_word[1]) > 2  # Copied, so probably a name.
    return {
        normalize_nfc(word)
        for word, count in counts.items()
        if word[0].isupper() and count > counts[word.lower()]
    }
