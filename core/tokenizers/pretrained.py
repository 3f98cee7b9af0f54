"""The tokenizers of T5 and Marian models, from their publishers' files."""

import json
import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import sentencepiece
lazy import tokenizers

from dragoman.core.common.types import Span
from dragoman.core.text.oov_characters import UNKNOWN_TEXT
from dragoman.core.tokenizers.base import Tokenizer

_SPACE = "▁"
_CONTROL_PIECE = re.compile(r"</?s>|<(?:pad|unk|eo[pd]|extra_id_\d+)>|>>\w+<<")
_SETTING_KEYS = (
    "model_type",
    "decoder_start_token_id",
    "pad_token_id",
    "eos_token_id",
    "vocab_size",
    "decoder_vocab_size",
)

type _TokenizeFunction = Callable[[str], Iterable[tuple[str, Span]]]  # Pieces and their offsets.


class PieceVocabulary:
    """The pieces of the source language or of the target language."""

    def __init__(self, tokenize: _TokenizeFunction, ids: dict[str, int]) -> None:
        self._tokenize, self.ids = tokenize, ids
        self.unk_id = ids["<unk>"]
        self.text_ids = {
            piece: i for piece, i in ids.items() if not _CONTROL_PIECE.fullmatch(piece)
        }
        self._has_character = cache(lambda character: self.unk_id not in self.encode(character))

    def encode(self, text: str) -> list[int]:
        """Text that spells a control token is encoded as unknown."""
        return [self.text_ids.get(piece, self.unk_id) for piece, _ in self._tokenize(text)]

    def get_offsets(self, text: str) -> list[Span]:
        return [(a, a if piece == _SPACE else b) for piece, (a, b) in self._tokenize(text)]

    def has_character(self, character: str) -> bool:
        return self._has_character(character)

    def find_unknown_spans(self, text: str) -> list[Span]:
        """A character may be unknown alone, and still be part of a longer piece."""
        if all(map(self._has_character, set(text))):
            return []
        return [span for piece, span in self._tokenize(text) if piece not in self.text_ids]


class PretrainedTokenizer(Tokenizer):
    def __init__(self, config: dict[str, Any], files: dict[str, bytes]) -> None:
        self.files = files
        self.settings = {key: config.get(key) for key in _SETTING_KEYS}
        is_t5 = config["model_type"] == "t5"
        self.source, self.target = (
            (_load_t5_vocabulary(files),) * 2 if is_t5 else _load_marian_vocabularies(files)
        )
        bos_id = config.get("decoder_start_token_id")
        self.bos_id = config["pad_token_id"] if bos_id is None else bos_id
        self.eos_id = config["eos_token_id"]
        texts = [""] * config[
            "decoder_vocab_size" if "target_vocab.json" in files else "vocab_size"
        ]
        for piece, token_id in self.target.text_ids.items():
            texts[token_id] = piece.replace(_SPACE, " ")
        texts[self.target.unk_id] = UNKNOWN_TEXT
        self.target_texts = texts

    def encode_source(self, text: str) -> list[int]:
        return self.source.encode(text)

    def encode_target(self, text: str) -> list[int]:
        return self.target.encode(text)

    def get_source_offsets(self, text: str) -> list[Span]:
        return self.source.get_offsets(text)

    def find_unknown_spans(self, text: str) -> list[Span]:
        return self.source.find_unknown_spans(text)


def _load_t5_vocabulary(files: dict[str, bytes]) -> PieceVocabulary:
    """Older directories have only sentencepiece's file, and newer ones only `tokenizer.json`."""
    if "spiece.model" in files:
        return _load_sentencepiece_vocabulary(files["spiece.model"])
    tokenizer = tokenizers.Tokenizer.from_buffer(files["tokenizer.json"])
    tokenizer.no_padding()
    tokenizer.no_truncation()

    def tokenize(text: str) -> Iterable[tuple[str, Span]]:
        encoding = tokenizer.encode(text, add_special_tokens=False)
        return zip(encoding.tokens, encoding.offsets, strict=True)

    return PieceVocabulary(tokenize, tokenizer.get_vocab())


def _load_marian_vocabularies(files: dict[str, bytes]) -> tuple[PieceVocabulary, PieceVocabulary]:
    """Marian stores its ids in a separate file, usually one for both languages."""
    source_ids = json.loads(files["vocab.json"])
    target_ids = (
        json.loads(files["target_vocab.json"]) if "target_vocab.json" in files else source_ids
    )
    return (
        _load_sentencepiece_vocabulary(files["source.spm"], source_ids),
        _load_sentencepiece_vocabulary(files["target.spm"], target_ids),
    )


def _load_sentencepiece_vocabulary(
    model_proto: bytes, ids: dict[str, int] | None = None
) -> PieceVocabulary:
    processor = sentencepiece.SentencePieceProcessor(model_proto=model_proto)

    def tokenize(text: str) -> Iterable[tuple[str, Span]]:
        encoding = processor.encode(text, return_type="offset_mapping")
        return zip(encoding["pieces"], encoding["offsets"], strict=True)

    return PieceVocabulary(
        tokenize, ids or {processor.id_to_piece(i): i for i in range(len(processor))}
    )
