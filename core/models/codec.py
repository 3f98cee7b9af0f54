"""Connects the text pipeline to a model's tokenizer: sentences to token ids, and back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import regex

from dragoman.core.common.errors import DragomanError
from dragoman.core.common.types import SentencePair, Span
from dragoman.core.text.edits import edit_tokens
from dragoman.core.text.line_wrapping import find_rewrap_edits
from dragoman.core.text.oov_characters import Vocabulary, fit_spelling_map
from dragoman.core.text.preparation import (
    PreparedSentence,
    Strategy,
    map_to_plain_text,
    prepare_sentence,
)
from dragoman.core.text.profile import TextProfile
from dragoman.core.text.protected_spans import blank_spans
from dragoman.core.text.restoration import restore_tokens
from dragoman.core.text.segments import Segment, Sentence
from dragoman.core.text.tag_projection import Matrix, find_tag_edits
from dragoman.core.text.training_pairs import prepare_pair
from dragoman.core.text.unicode import LETTER, WORD, normalize_nfc
from dragoman.core.text.verification import get_ordered_symbols, is_translation_valid
from dragoman.core.text.word_frequency import find_frequent_words
from dragoman.core.tokenizers.base import Tokenizer

type EncodedPair = tuple[list[int], list[int]]  # Source and target ids, each ending with EOS.

_MAX_UNKNOWN_LETTER_FRACTION = 0.2
_DIGIT = regex.compile(r"\d")
_DIGIT_AS_LETTER = regex.compile(r"(?<=[\p{L}\p{M}])\d(?=\p{L})")


@dataclass(frozen=True, slots=True)
class EncodedSource:
    prepared: PreparedSentence
    ids: list[int]  # Ends with EOS.
    suppressed_token_ids: tuple[int, ...]
    required_token_ids: tuple[int, ...]
    ordered_token_ids: tuple[int, ...]


@dataclass(frozen=True)
class SentenceCodec:
    tokenizer: Tokenizer
    profile: TextProfile

    @property
    def bos_id(self) -> int:
        return self.tokenizer.bos_id

    @property
    def eos_id(self) -> int:
        return self.tokenizer.eos_id

    @property
    def vocab_sizes(self) -> tuple[int, int]:
        """Of the source and the target. The first is 0 if both share the target's embeddings."""
        return self.tokenizer.source_vocab_size, len(self.tokenizer.target_texts)

    def split(self, text: str, join_lines: bool = True) -> Iterator[Segment]:
        return self.profile.segmenter.split(text, self.profile.detector, join_lines)

    def iterate_encodings(self, sentence: Sentence) -> Iterator[EncodedSource]:
        """Ever stricter encodings of `sentence`, each for when the one before fails."""
        previous_text = None
        for strategy in Strategy:
            if strategy == Strategy.SUBSTITUTED and not self.profile.can_copy:
                continue
            prepared = prepare_sentence(sentence, self.profile, strategy)
            if prepared.text != previous_text or strategy == Strategy.MASKED:
                yield self._encode(prepared)
            previous_text = prepared.text

    def encode(self, sentence: Sentence) -> EncodedSource:
        return next(self.iterate_encodings(sentence))

    def encode_pairs(self, pairs: Sequence[SentencePair]) -> list[EncodedPair]:
        tokenizer, length = self.tokenizer, self.tokenizer.max_training_length
        return [
            (
                [*tokenizer.encode_source(source), self.eos_id][:length],
                [*tokenizer.encode_target(target), self.eos_id][:length],
            )
            for source, target in (prepare_pair(pair, self.profile) for pair in pairs)
        ]

    def decode_tokens(self, source: EncodedSource, ids: Sequence[int]) -> list[str]:
        """The text that each id adds to the translation, without tags and line breaks."""
        symbols = [self._symbol_by_id.get(token_id) for token_id in ids]
        tokens = self.tokenizer.decode_tokens(ids)
        return restore_tokens(
            source.prepared, tokens, symbols, ids[-1] == self.eos_id, self.profile
        )

    def get_token_label(self, source: EncodedSource, previous_ids: list[int], token_id: int) -> str:
        """The text of `token_id` after `previous_ids`. That of a placeholder is its value."""
        symbol = self._symbol_by_id.get(token_id)
        values = [value.target_text for value in source.prepared.values if value.symbol == symbol]
        if (index := previous_ids.count(token_id)) < len(values):
            return values[index]
        return self.tokenizer.decode_tokens([*previous_ids[-3:], token_id])[-1] or "…"

    def is_valid(self, source: EncodedSource, ids: Sequence[int], tokens: list[str]) -> bool:
        symbols = [self._symbol_by_id[i] for i in ids if i in self._symbol_by_id]
        return is_translation_valid(source.prepared, "".join(tokens), symbols, self.profile)

    def restore_markup(
        self, source: EncodedSource, tokens: list[str], alignment: Matrix | None
    ) -> list[str]:
        """Adds tags and line breaks to finished `tokens`. `alignment` is [target, source]."""
        prepared = source.prepared
        if prepared.plain.elements:
            spans = self.profile.target_detector.find("".join(tokens))
            edits = find_tag_edits(
                prepared.plain, self._get_plain_offsets(source), tokens, spans, alignment
            )
            tokens = edit_tokens(tokens, lambda _: edits)
        return edit_tokens(tokens, lambda text: find_rewrap_edits(prepared.sentence.text, text))

    def get_token_offsets(self, source: EncodedSource) -> list[Span]:
        """The span of the sentence as typed for each source id. That of EOS is empty."""
        return list(
            map(source.prepared.plain.content.map_to_original, self._get_plain_offsets(source))
        )

    def find_unknown_spans(self, text: str) -> list[Span]:
        """The words that the model never saw in training, or that its vocabulary cannot spell."""
        text = blank_spans(text, self.profile.detector.find(text))
        if lexicon := self.profile.lexicon:
            return [word.span() for word in WORD.finditer(text) if not lexicon.is_known(word[0])]
        offsets = {*range(*span) for span in self.tokenizer.find_unknown_spans(text)}
        return [
            word.span()
            for word in WORD.finditer(text)
            if not offsets.isdisjoint(range(*word.span()))
        ]

    def normalize_reference(self, target: str) -> str:
        return self.tokenizer.normalize_reference(target)

    def adapt_to_corpus(self, pairs: Sequence[SentencePair]) -> Self:
        """The same vocabulary, for a model that is fine-tuned on `pairs`."""
        profile = self.profile
        if profile.vocabularies:
            for index, side in enumerate(("sources", "targets")):
                _check_coverage(
                    [pair[index] for pair in pairs[:2_000]], profile.vocabularies[index], side
                )
            spelling_map = fit_spelling_map(
                (normalize_nfc(t) for _, t in pairs), profile.vocabularies[1]
            )
            profile = replace(profile, spelling_map={**profile.spelling_map, **spelling_map})
        if profile.lexicon and profile.orthography:
            frequent_words = find_frequent_words(pairs)
            profile = replace(
                profile,
                lexicon=profile.lexicon.adapt_to_corpus(pairs, frequent_words),
                orthography=profile.orthography.adapt_to_corpus(pairs, frequent_words),
            )
        return replace(self, profile=profile)

    def _encode(self, prepared: PreparedSentence) -> EncodedSource:
        symbols = [value.symbol for value in prepared.values if value.symbol]
        is_masked = prepared.strategy == Strategy.MASKED
        suppressed_ids = self._control_ids
        if is_masked or not self.profile.can_copy:
            suppressed_ids = self._control_symbol_and_digit_ids
        elif symbols:
            suppressed_ids = self._control_and_symbol_ids
        ordered_symbols = get_ordered_symbols(prepared, self.profile) if is_masked else []
        return EncodedSource(
            prepared,
            [*self.tokenizer.encode_source(prepared.text), self.eos_id],
            suppressed_ids,
            tuple(self._id_by_symbol[symbol] for symbol in symbols),
            tuple(self._id_by_symbol[symbol] for symbol in ordered_symbols),
        )

    def _get_plain_offsets(self, source: EncodedSource) -> list[Span]:
        prepared, length = source.prepared, len(source.prepared.plain.content.text)
        offsets = self.tokenizer.get_source_offsets(prepared.text)
        return [*map_to_plain_text(prepared, offsets, self.profile), (length, length)]

    @cached_property
    def _symbol_by_id(self) -> dict[int, str]:
        symbols = {*symbols for symbols in self.profile.placeholder_symbols.values()}
        symbols |= self.profile.single_token_numbers
        texts = (text.removeprefix(" ") for text in self.tokenizer.target_texts)
        return {token_id: text for token_id, text in enumerate(texts) if text in symbols}

    @cached_property
    def _id_by_symbol(self) -> dict[str, int]:
        """Prefers the token that begins with a space."""
        ids = sorted(
            self._symbol_by_id, key=lambda token_id: len(self.tokenizer.target_texts[token_id])
        )
        return {self._symbol_by_id[token_id]: token_id for token_id in ids}

    @cached_property
    def _control_ids(self) -> tuple[int, ...]:
        texts = self.tokenizer.target_texts
        return tuple(i for i, text in enumerate(texts) if not text and i != self.eos_id)

    @cached_property
    def _control_and_symbol_ids(self) -> tuple[int, ...]:
        """The textbook's placeholder is its unknown token, which stays available."""
        symbols = self._symbol_by_id.items()
        return *self._control_ids, *(i for i, s in symbols if not s.isdecimal() and s != "<unk>")

    @cached_property
    def _control_symbol_and_digit_ids(self) -> tuple[int, ...]:
        """Where every number is a placeholder, any other digit would be invented."""
        texts = self.tokenizer.target_texts
        letter_digits = (
            set() if self.profile.can_copy else {*_DIGIT_AS_LETTER.findall(" ".join(texts))}
        )
        digit_ids = (
            i
            for i, text in enumerate(texts)
            if _DIGIT.search(text) and not letter_digits.issuperset(_DIGIT.findall(text))
        )
        return *self._control_and_symbol_ids, *digit_ids


def _check_coverage(texts: list[str], vocabulary: Vocabulary, side: str) -> None:
    text = normalize_nfc(" ".join(texts)).lower()
    unknown = "".join(text[start:end] for start, end in vocabulary.find_unknown_spans(text))
    fraction = len(LETTER.findall(unknown)) / max(len(LETTER.findall(text)), 1)
    if fraction > _MAX_UNKNOWN_LETTER_FRACTION:
        raise DragomanError(
            f"This model's vocabulary lacks {fraction:.0%} of the letters in the {side}. "
            "Choose a model made for that language."
        )
