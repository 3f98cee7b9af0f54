"""Lossless byte-pair encoding: case, accents and spacing are kept, and no token is unknown."""

import codecs
import io
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Self

import regex
import sentencepiece

from dragoman.core.common.types import Span
from dragoman.core.text.word_frequency import (
    MIN_PAIR_COUNT,
    find_unspaced_ngrams,
    has_only_frequent_words,
)
from dragoman.core.tokenizers.base import Tokenizer

_SPACE = "▁"
_BYTE_COUNT = 256
_MAX_CHUNK_COUNT = 150_000
# No piece crosses a chunk boundary. Digits and marks inside a word count as letters.
_CHUNK = regex.compile(r"\s?(?:[\p{L}\p{M}\d'’-]{1,60}|[^\s\p{Co}])")
_CONTROL_CHARACTER = regex.compile(r"[\x00-\x1f\x7f]")


class SubwordTokenizer(Tokenizer):
    bos_id = 1
    eos_id = 2

    def __init__(self, model_proto: bytes) -> None:
        self.model_proto = model_proto
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=model_proto)
        self._token_bytes = [self._get_bytes(token_id) for token_id in range(len(self._processor))]
        texts = (token.decode(errors="replace") for token in self._token_bytes)
        self.target_texts = ["" if _CONTROL_CHARACTER.fullmatch(text) else text for text in texts]

    @classmethod
    def train(
        cls,
        texts: Iterable[str],
        vocab_size: int,
        symbols: Sequence[str],
        frequent_words: frozenset[str],
    ) -> Self:
        """Each of `symbols` gets its own token. Rare words contribute only their characters."""
        chunks = _count_chunks(texts, frequent_words).most_common(_MAX_CHUNK_COUNT) or [(" ", 1)]
        alphabet = {*chunk for chunk, _ in chunks}
        model_proto = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=(f"{chunk}\t{count}" for chunk, count in chunks),
            input_format="tsv",
            model_writer=model_proto,
            model_type="bpe",
            vocab_size=max(vocab_size, int(1.2 * len(alphabet)) + _BYTE_COUNT + len(symbols) + 10),
            hard_vocab_limit=False,
            character_coverage=0.99995,
            byte_fallback=True,
            user_defined_symbols=list(symbols),
            normalization_rule_name="identity",
            add_dummy_prefix=False,
            remove_extra_whitespaces=False,
            split_by_unicode_script=False,
            split_by_number=False,
            num_threads=1,
            minloglevel=2,
        )
        return cls(model_proto.getvalue())

    def encode_source(self, text: str) -> list[int]:
        """A space is prepended, so that the first word is encoded like any other."""
        ids: list[int] = self._processor.encode(f" {text.replace(_SPACE, ' ')}") if text else []
        return ids

    encode_target = encode_source

    def get_source_offsets(self, text: str) -> list[Span]:
        lengths = map(len, self.decode_tokens(self.encode_source(text)))
        return list(pairwise(max(end - 1, 0) for end in accumulate(lengths, initial=0)))

    def decode_tokens(self, ids: Sequence[int]) -> list[str]:
        """A character of several bytes is the text of its last token."""
        decoder = codecs.getincrementaldecoder("utf-8")(errors="ignore")
        return [decoder.decode(self._token_bytes[token_id]) for token_id in ids]

    def _get_bytes(self, token_id: int) -> bytes:
        piece: str = self._processor.id_to_piece(token_id)
        if self._processor.is_byte(token_id):
            return bytes.fromhex(piece[3:5])
        return b"" if token_id <= self.eos_id else piece.replace(_SPACE, " ").encode()


def _count_chunks(texts: Iterable[str], frequent_words: frozenset[str]) -> Counter[str]:
    word_counts = Counter(*text.split(" ") for text in texts)
    chunk_counts, counts = Counter[str](), Counter[str]()
    for word, count in word_counts.items():
        for chunk in _CHUNK.findall(f" {word}"):
            chunk_counts[chunk] += count
    for chunk, count in chunk_counts.items():
        ngrams = [ngram for ngram in find_unspaced_ngrams(chunk) if ngram in frequent_words]
        is_frequent = count >= MIN_PAIR_COUNT and has_only_frequent_words(chunk, frequent_words)
        is_unspaced = bool(find_unspaced_ngrams(chunk))
        for part in [chunk] if is_frequent and not is_unspaced else [*chunk, *ngrams]:
            counts[part] += count
    return counts
