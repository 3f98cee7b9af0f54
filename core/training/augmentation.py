"""Synthetic pairs derived from a corpus, for what people type and corpora lack.

These are single words, fragments, placeholders, brackets and quotes, and longer sentences.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import count, pairwise

import regex

from dragoman.core.common.types import SentencePair, Span
from dragoman.core.models.codec import SentenceCodec
from dragoman.core.text.punctuation import FULL_STOPS
from dragoman.core.text.truecasing import TargetOrthography
from dragoman.core.text.unicode import SPACED_LETTER
from dragoman.core.training.word_alignment import UNALIGNED, align_words

# An elided word, such as the "l'" of "l'eau", is a separate word. So is each unspaced character.
_WORD = regex.compile(
    rf"\p{{Ll}}{{1,2}}['’](?=\p{{L}}{{3}})|(?:{SPACED_LETTER}|\d)+(?:['’]{SPACED_LETTER}+)?|\p{{L}}",
    regex.V1,
)
_MAX_LINK_COUNT = 9_000_000  # Bounds the time and memory of word alignment.
_MAX_PAIR_LINK_COUNT = 2_500
_MAX_OCCURRENCE_COUNT = 8  # Per word.
_MARK_TEMPLATES = ("({})", "({})", '"{}"', "{} ★", "★ {}")


def create_augmenter(
    codec: SentenceCodec, pairs: Sequence[SentencePair], raise_if_cancelled: Callable[[], None]
) -> DataAugmenter | None:
    """None unless the model is case-folded: the others train on the corpus alone."""
    profile = codec.profile
    if profile.folds_case and profile.orthography:
        return DataAugmenter(pairs, profile.orthography, raise_if_cancelled)
    return None


class DataAugmenter:
    def __init__(
        self,
        pairs: Sequence[SentencePair],
        orthography: TargetOrthography,
        raise_if_cancelled: Callable[[], None],
    ) -> None:
        self._orthography = orthography
        self._pairs: list[SentencePair] = []
        word_ids = defaultdict[str, int](count().__next__)
        sources, targets, link_count = [], [], 0
        for pair in random.Random(0).sample(pairs, len(pairs)):
            raise_if_cancelled()
            source, target = ([word_ids[w.lower()] for w in _WORD.findall(side)] for side in pair)
            if 0 < len(source) * len(target) <= _MAX_PAIR_LINK_COUNT:
                self._pairs.append(pair)
                sources.append(source)
                targets.append(target)
                link_count += len(source) * len(target)
                if link_count > _MAX_LINK_COUNT:
                    break
        self._sources = sources
        self._alignments = align_words(sources, targets, raise_if_cancelled) if sources else []
        occurrences = defaultdict[int, list[tuple[int, int]]](list)
        for row, alignment in enumerate(self._alignments):
            for index in set(alignment) - {UNALIGNED}:
                if (
                    len(word_occurrences := occurrences[sources[row][index]])
                    < _MAX_OCCURRENCE_COUNT
                ):
                    word_occurrences.append((row, index))
        self._occurrences = [rows for rows in occurrences.values() if len(rows) > 1]
        word_counts = Counter(*source for source in sources)
        self._function_words = {
            word for word, _ in word_counts.most_common(len(word_counts) // 100)
        }
        digit_ids = {word_id for word, word_id in word_ids.items() if word.isdecimal()}
        self._number_words = _find_number_words(sources, word_counts, digit_ids)
        self._number_rows = [row for row, s in enumerate(sources) if self._number_words & set(s)]

    def sample_synthetic_pairs(self, pair_count: int, rng: random.Random) -> list[SentencePair]:
        """The synthetic pairs that accompany `pair_count` pairs of the corpus."""
        fractions = {
            self._sample_word: 0.07,
            self._sample_fragment: 0.04,
            self._sample_with_fields: 0.04,
            self._sample_with_numbers: 0.012,
            self._sample_with_marks: 0.03,
            self._sample_with_parenthesis: 0.02,
            self._sample_joined: 0.04,
        }
        pairs = (
            sample(rng)
            for sample, fraction in fractions.items()
            for _ in range(int(pair_count * fraction + rng.random()) if self._pairs else 0)
        )
        return [pair for pair in pairs if pair]

    def _sample_word(self, rng: random.Random) -> SentencePair | None:
        """Uniform over the vocabulary, since rare words need the most training."""
        if not self._occurrences:
            return None
        row, index = rng.choice(rng.choice(self._occurrences))
        return self._extract_phrase(row, index, index + 1)

    def _sample_fragment(self, rng: random.Random) -> SentencePair | None:
        row = rng.randrange(len(self._pairs))
        source = self._sources[row]
        end = rng.randint(1, len(source))
        if source[end - 1] in self._function_words:
            end = len(source)
        return self._extract_phrase(row, max(end - rng.randint(2, 4), 0), end)

    def _sample_with_fields(self, rng: random.Random) -> SentencePair | None:
        row = rng.randrange(len(self._pairs))
        indices = self._find_content_words(row)
        indices = rng.sample(indices, min(len(indices), rng.choice((1, 1, 1, 2, 2, 3, 5))))
        weights = 12, 1 if self._number_rows else 2, 1, 1
        templates = rng.choices(("field_{}", "{}", "{} kg", "1.2.{}"), weights, k=len(indices))
        return self._replace_phrases(
            row, {(i, i + 1): (templates.pop().format(i + 17),) * 2 for i in indices}
        )

    def _sample_with_numbers(self, rng: random.Random) -> SentencePair | None:
        if not self._number_rows:
            return None
        row = rng.choice(self._number_rows)
        indices = (i for i, word in enumerate(self._sources[row]) if word in self._number_words)
        return self._replace_phrases(row, {(i, i + 1): (f"{i + 17}",) * 2 for i in indices})

    def _sample_with_marks(self, rng: random.Random) -> SentencePair | None:
        row = rng.randrange(len(self._pairs))
        indices = self._find_content_words(row)
        last_indices = sorted(rng.sample(indices, min(len(indices), rng.choice((1, 1, 2)))))
        phrases = [
            (max(last - rng.choice((0, 0, 1, 2, 3, 5)), previous + 1), last + 1)
            for previous, last in pairwise([-1, *last_indices])
        ]
        return self._replace_phrases(
            row, {phrase: (rng.choice(_MARK_TEMPLATES),) * 2 for phrase in phrases}
        )

    def _sample_with_parenthesis(self, rng: random.Random) -> SentencePair | None:
        """Inserts a fragment or a short sentence, in brackets, after a content word."""
        row, other = (
            rng.randrange(len(self._pairs)),
            min(rng.choices(self._pairs, k=3), key=lambda pair: len(pair[0])),
        )
        indices, inserted = self._find_content_words(row), self._sample_fragment(rng) or other
        if not indices or any(brace in "".join(inserted) for brace in "{}"):
            return None
        source, target = inserted[0], self._orthography.remove_opening_capital(inserted[1])
        index = rng.choice(indices)
        templates = (
            f"{{}} ({source.rstrip(FULL_STOPS).lower()})",
            f"{{}} ({target.rstrip(FULL_STOPS)})",
        )
        return self._replace_phrases(row, {(index, index + 1): templates})

    def _sample_joined(self, rng: random.Random) -> SentencePair | None:
        (source, target), (next_source, next_target) = rng.choices(self._pairs, k=2)
        if source[-1] not in FULL_STOPS or target[-1] not in FULL_STOPS:
            return None
        orthography = self._orthography
        comma = orthography.comma + " " * orthography.uses_word_spacing
        separators = rng.choices([(", ", comma), (" — ", " — ")], (6, 1))[0]
        next_target = orthography.remove_opening_capital(next_target)
        return source[:-1] + separators[0] + next_source, target[:-1] + separators[1] + next_target

    def _find_content_words(self, row: int) -> list[int]:
        aligned = sorted(set(self._alignments[row]) - {UNALIGNED})
        return [index for index in aligned if self._sources[row][index] not in self._function_words]

    def _find_phrase(self, row: int, start: int, end: int) -> tuple[Span, Span] | None:
        """The spans of source words `start:end` and of their translation, if that is contiguous."""
        alignment = self._alignments[row]
        if start not in alignment or end - 1 not in alignment:
            return None
        linked = [
            index for index, source_index in enumerate(alignment) if start <= source_index < end
        ]
        enclosed = alignment[linked[0] : linked[-1] + 1]
        has_other_words = any(index != UNALIGNED and not start <= index < end for index in enclosed)
        if len(enclosed) > len(linked) + 1 or has_other_words:
            return None
        source, target = (
            [word.span() for word in _WORD.finditer(side)] for side in self._pairs[row]
        )
        return (source[start][0], source[end - 1][1]), (target[linked[0]][0], target[linked[-1]][1])

    def _extract_phrase(self, row: int, start: int, end: int) -> SentencePair | None:
        spans = self._find_phrase(row, start, end)
        source, target = self._pairs[row]
        return spans and (source[slice(*spans[0])], target[slice(*spans[1])])

    def _replace_phrases(
        self, row: int, templates: dict[Span, tuple[str, ...]]
    ) -> SentencePair | None:
        """Formats ranges of source words, and their translations, with a template for each side."""
        phrases = [
            (spans, pair)
            for words, pair in templates.items()
            if (spans := self._find_phrase(row, *words))
        ]
        sides = list(self._pairs[row])
        for side, text in enumerate(sides):
            for (start, end), template in sorted(
                ((s[side], t[side]) for s, t in phrases), reverse=True
            ):
                text = text[:start] + template.format(text[start:end]) + text[end:]
            sides[side] = text
        return (sides[0], sides[1]) if phrases else None


def _find_number_words(
    sources: list[list[int]], word_counts: Counter[int], digit_ids: set[int]
) -> set[int]:
    """Words such as "three", which precede the same words that digits precede."""
    bigram_counts = Counter(*pairwise(source) for source in sources)
    after_digits, before_counted = Counter[int](), Counter[int]()
    for (word, next_word), bigram_count in bigram_counts.items():
        if word in digit_ids:
            after_digits[next_word] += bigram_count
    counted_words = {
        w for w, total in after_digits.items() if total > max(2, 0.03 * word_counts[w])
    }
    for (word, next_word), bigram_count in bigram_counts.items():
        if next_word in counted_words:
            before_counted[word] += bigram_count
    return {w for w, total in before_counted.items() if total > max(4, 0.12 * word_counts[w])}
