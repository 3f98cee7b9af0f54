"""The source words that a corpus contained, and which other words are names to be copied."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import regex

from dragoman.core.common.types import SentencePair, Span
from dragoman.core.text.given_names import is_unambiguous_given_name
from dragoman.core.text.protected_spans import ProtectedSpan, SpanType
from dragoman.core.text.unicode import WORD, fold_case_and_quotes, get_script
from dragoman.core.text.word_frequency import hash_word

_MIN_LEARNED_NAME_COUNT = 10  # A network learns a name this frequent, including its gender.
_MIN_COPIED_WORD_LENGTH = 6  # A shorter unknown lower-case word is probably a typo, like "dont".
_MIN_COPIED_FRACTION = 0.95  # Of a word's occurrences, in either case: "Nice" is also "nice".
_MAX_WORD_COUNT = 60_000
_CAPITALIZED_WORD = regex.compile(r"\b\p{Lu}\p{Ll}+\b")
_SENTENCE_START = regex.compile(r"""(?<=(?:^|[.!?:"“„«…—–])[\W\d_]*)""")
_ASCII_CANDIDATE = regex.compile(
    rf"(?<![A-Za-z])(?:(?:O')?[A-Z][A-Za-z]*|[a-z]{{{_MIN_COPIED_WORD_LENGTH},}})"
)
_NAME_SEPARATOR = regex.compile(r"\s+|-")
# Not "I.", which ends English sentences, nor "M.", which is a French title.
_INITIALS = regex.compile(r"(?<![\w.])(?![IM]\. )(?:\p{Lu}\. ?){1,4}$")
_AFTER_TITLE = regex.compile(
    r"(?<=\b(?:(?:Mrs?|Ms|Miss|Dr|Prof|Mme|Mlle)\.?|M\.|Captain|Doct(?:o|eu)r|Profess(?:o|eu)r) )"
)
_FULL_NAME = regex.compile(r"\W*((\p{Lu}\p{Ll}+) \p{Lu}\p{Ll}+)\W*")
_AFTER_GREETING = regex.compile(
    r"(?<=^(?i:hi|hello|hey|dear|thanks|bonjour|bonsoir|salut|cher|chère|merci),? )"
    r"\p{Lu}\p{Ll}+\s?(?:[,!]|\.?$)"
)
_VOCATIVE = regex.compile(r"(?<=, )\w+\s?[!.?]$")
_FORMS_OF_ADDRESS = frozenset(
    """all client colleague colleagues customer dad doctor everybody everyone friend friends madam
    again daddy father grandma grandpa guys mom mother mum please sir team there world ami client
    docteur madame mademoiselle maman mesdames messieurs monsieur papa""".split()
)
_SINGLE_LETTER = regex.compile(
    r"(?<=[\p{Ll}_]\p{P}?\s?[\s_])[B-HJ-Z](?![\w'’]|\.\s?\w|-\p{Ll})|(?<=\p{Ll} )A\b"
)


class _WordCounts(NamedTuple):
    """Of a corpus's sources."""

    total: Counter[str]
    translated: Counter[str]  # Capitalized inside a sentence, and absent from the target.
    copied: Counter[str]  # Capitalized, and present in the target.
    comma_terminated_texts: set[str]

    @classmethod
    def from_pairs(cls, pairs: Sequence[SentencePair]) -> Self:
        counts = cls(Counter(), Counter(), Counter(), set())
        for source, target in pairs:
            words = WORD.findall(source)
            counts.total.update(words)
            if source.endswith(","):
                counts.comma_terminated_texts.add(fold_case_and_quotes(source[:-1]))
            for index, word in enumerate(words):
                if word[0].isupper():
                    if len(word) > 1 and word in target and word in WORD.findall(target):
                        counts.copied[word] += 1
                    elif index:
                        counts.translated[word] += 1
        return counts

    def find_homographs(self) -> set[str]:
        """Names that are also ordinary words, like "Green": only the capital tells them apart."""
        return {
            fold_case_and_quotes(word)
            for word, count in self.copied.items()
            if count > self.translated[word]
            and self.total[word.lower()] > (1 - _MIN_COPIED_FRACTION) * count
            and not is_unambiguous_given_name(word)  # Lower-case in e-mail addresses.
        }


@dataclass(frozen=True)
class Lexicon:
    """The source language of a corpus. Words are case-folded."""

    common_words: frozenset[str]  # Words that the corpus translates.
    proper_nouns: frozenset[str]  # Capitalized words that are frequent enough to be learned.
    scripts: frozenset[str]
    copies_names: bool
    capitalizes_nouns: bool  # As in German, where a capital does not indicate a name.
    has_low_oov_rate: bool  # If so, the networks have not learned to translate unknown words.
    rare_word_hashes: frozenset[int]  # Of the words that are too rare to be stored as text.
    copied_names: frozenset[str]  # The proper nouns that the corpus copies, unlike "London".
    letter_formulas: frozenset[str]  # Words that are a whole source with a comma, like "Love,".

    @classmethod
    def fit(cls, pairs: Sequence[SentencePair], frequent_words: frozenset[str]) -> Self:
        return cls._from_counts(_WordCounts.from_pairs(pairs), frequent_words)

    @classmethod
    def _from_counts(cls, word_counts: _WordCounts, frequent_words: frozenset[str]) -> Self:
        counts, translated, copied, formulas = word_counts
        capitalized = translated + copied
        rare_names = [word for word in capitalized if counts[word] < _MIN_LEARNED_NAME_COUNT]
        copied_fraction = sum(word in copied for word in rare_names) / max(len(rare_names), 1)
        capitalizes_nouns = sum(w not in copied for w in translated) > 0.2 * max(len(counts), 50)
        script_counts = Counter[str]()
        for word, count in counts.items():
            script_counts[get_script(word[0])] += count
        common = {
            fold_case_and_quotes(w) for w, _ in (counts - copied).most_common(_MAX_WORD_COUNT)
        }
        proper = {
            fold_case_and_quotes(word)
            for word, count in capitalized.items()
            if translated[word] > 1 or count >= _MIN_LEARNED_NAME_COUNT
        } - word_counts.find_homographs()
        copied_names = {
            fold_case_and_quotes(word)
            for word, count in copied.items()
            if count >= _MIN_COPIED_FRACTION * (counts[word] + counts[word.lower()])
        }
        singleton_count = list(counts.values()).count(1)
        return cls(
            frequent_words & common,
            frequent_words & proper,
            frozenset(
                name for name, count in script_counts.items() if count > counts.total() / 100
            ),
            copies_names=copied_fraction > (0.01 if capitalizes_nouns else 0.2),
            capitalizes_nouns=capitalizes_nouns,
            has_low_oov_rate=len(counts) > 5_000 and singleton_count < 0.015 * counts.total(),
            rare_word_hashes=frozenset(map(hash_word, common - frequent_words)),
            copied_names=frequent_words & proper & copied_names,
            letter_formulas=frequent_words & formulas,
        )

    def adapt_to_corpus(
        self, pairs: Sequence[SentencePair], frequent_words: frozenset[str]
    ) -> Self:
        word_counts = _WordCounts.from_pairs(pairs)
        other = self._from_counts(word_counts, frequent_words)
        return replace(
            self,
            common_words=self.common_words | other.common_words,
            proper_nouns=self.proper_nouns - word_counts.find_homographs() | other.proper_nouns,
            has_low_oov_rate=self.has_low_oov_rate or other.has_low_oov_rate,
            rare_word_hashes=self.rare_word_hashes | other.rare_word_hashes,
            copied_names=self.copied_names - other.common_words | other.copied_names,
            letter_formulas=self.letter_formulas | other.letter_formulas,
        )

    def is_known(self, word: str) -> bool:
        folded = fold_case_and_quotes(word)
        return self._is_common(folded) or folded in self.proper_nouns

    def find_named_entities(self, text: str, include_learned: bool = False) -> list[ProtectedSpan]:
        """Names, and words in a script that the corpus lacks. Adjacent ones form one span."""
        full_name = _FULL_NAME.fullmatch(text)
        if full_name and self.copies_names and is_unambiguous_given_name(full_name[2]):
            return [ProtectedSpan(*full_name.span(1), SpanType.NAME)]
        spans: list[ProtectedSpan] = []
        for start, end in self._find_entity_words(text, include_learned):
            if initials := _INITIALS.search(
                text, max(start - 12, spans[-1].end if spans else 0), start
            ):
                start = initials.start()
            if spans and (
                spans[-1].end == start or _NAME_SEPARATOR.fullmatch(text, spans[-1].end, start)
            ):
                start = spans.pop().start
            spans.append(ProtectedSpan(start, end, SpanType.NAME))
        return spans

    def find_copied_names(self, text: str) -> list[ProtectedSpan]:
        """Names that the network reads as words, and that a translation must nevertheless have."""
        return [
            ProtectedSpan(*match.span(), SpanType.NAME)
            for match in _CAPITALIZED_WORD.finditer(text)
            if fold_case_and_quotes(match[0]) in self.copied_names
        ]

    def _find_entity_words(self, text: str, include_learned: bool) -> Iterator[Span]:
        is_plain_latin = text.isascii() and "LATIN" in self.scripts
        for match in (_ASCII_CANDIDATE if is_plain_latin else WORD).finditer(text):
            word = match[0]
            is_foreign = not is_plain_latin and get_script(word[0]) not in self.scripts
            if (is_foreign and not self.is_known(word)) or (
                self.copies_names and self._is_entity(match, include_learned)
            ):
                yield match.span()

    def _is_entity(self, match: regex.Match[str], include_learned: bool) -> bool:
        word, text = match[0], match.string
        if len(word) == 1:
            return word.isupper() and _SINGLE_LETTER.match(text, match.start()) is not None
        folded, is_capitalized = fold_case_and_quotes(word), word[0].isupper()
        if is_capitalized and _AFTER_TITLE.match(text, match.start()):
            return folded not in ("president", "le", "la")
        if _AFTER_GREETING.match(text, match.start()):
            return folded not in _FORMS_OF_ADDRESS
        if folded in self.proper_nouns:
            return is_capitalized and include_learned
        if self._is_oov(folded):
            is_copyable = is_capitalized or len(word) >= _MIN_COPIED_WORD_LENGTH
            return (is_capitalized and not text.isupper()) or (
                self.has_low_oov_rate and is_copyable
            )
        return is_capitalized and self._is_entity_capitalization(match)

    def _is_common(self, folded: str) -> bool:
        return folded in self.common_words or hash_word(folded) in self.rare_word_hashes

    def _is_oov(self, folded: str) -> bool:
        """Neither a known word, nor one with a frequent suffix, nor a compound of two."""
        return not self._is_common(folded) and not any(
            folded[index:] in self._suffixes
            or (
                self.capitalizes_nouns
                and index < len(folded) - 3
                and folded[index:] in self.common_words
            )
            for index in range(4, min(len(folded), 40))
            if folded[:index] in self.common_words
        )

    def _is_entity_capitalization(self, match: regex.Match[str]) -> bool:
        """Whether a known word's capital is not due to position, emphasis, a heading or grammar."""
        word, text = match[0], match.string
        if self.capitalizes_nouns or _SENTENCE_START.match(text, match.start()):
            return False
        if word.isupper() and self.is_known(word):
            return False
        if _VOCATIVE.match(text, match.start()):
            return word.lower() not in _FORMS_OF_ADDRESS
        words = WORD.findall(text)
        return sum(map(str.islower, words)) > 0.3 * len(words)

    @cached_property
    def _suffixes(self) -> frozenset[str]:
        counts = Counter(
            word[-length:]
            for word in self.common_words
            for length in range(1, 5)
            if len(word) - length >= 4 and word[:-length] in self.common_words
        )
        return frozenset(s for s, count in counts.items() if count > len(self.common_words) / 150)
