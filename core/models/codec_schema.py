"""The stored form of a codec: the "tokenizer" object of a model's or a checkpoint's header.

Field names here are the stored keys. Their order is that of the corresponding `core.text` class.
"""

from dataclasses import astuple
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from dragoman.core.common.errors import DragomanError
from dragoman.core.common.schema import convert_stored
from dragoman.core.models.codec import SentenceCodec
from dragoman.core.models.codec_factory import (
    create_pretrained_codec,
    create_subword_codec,
    create_word_codec,
)
from dragoman.core.text.named_entities import Lexicon
from dragoman.core.text.profile import TextProfile
from dragoman.core.text.protected_spans import ProtectedSpanDetector
from dragoman.core.text.segmentation import SentenceSegmenter
from dragoman.core.text.truecasing import TargetOrthography
from dragoman.core.tokenizers.pretrained import PretrainedTokenizer
from dragoman.core.tokenizers.subword import SubwordTokenizer
from dragoman.core.tokenizers.word import RESERVED_WORDS, WordTokenizer

_Words = Annotated[list[str], Meta(min_length=len(RESERVED_WORDS))]


class _Detector(Struct):
    letter_digits: Annotated[str, Meta(pattern=r"^\d*$")]
    suffixes: frozenset[str]


class _Lexicon(Struct):
    common: frozenset[str]
    proper: frozenset[str]
    scripts: frozenset[str]
    copies_names: bool
    capitalises_nouns: bool
    ample: bool = False
    rare_word_hashes: frozenset[int] = frozenset()  # Since version 2.
    copied_names: frozenset[str] = frozenset()
    letter_formulas: frozenset[str] = frozenset()


class _Orthography(Struct):
    capitals: bool
    proper: frozenset[str]
    dotted_i: bool
    stop: str
    comma: str
    spaced: bool
    opening_quote: str = ""
    closing_quote: str = ""


class _Segmenter(Struct):
    language: str
    target_spaced: bool
    longest: Annotated[int, Meta(ge=6, le=1_000)]
    abbreviations: frozenset[str]


class _SubwordCodec(Struct):
    languages: tuple[str, str]
    subwords: bytes
    finder: _Detector
    lexicon: _Lexicon
    style: _Orthography
    splitter: _Segmenter


class _WordCodec(Struct):
    source_words: _Words
    target_words: _Words


class _PretrainedVocabulary(Struct):
    settings: dict[str, str | Annotated[int, Meta(ge=0, le=2_000_000)] | None]
    files: dict[str, bytes]


class _PretrainedCodec(Struct):
    languages: tuple[str, str]
    vocabulary: _PretrainedVocabulary
    spellings: dict[str, str]


def serialize_codec(codec: SentenceCodec) -> dict[str, Any]:
    tokenizer, profile = codec.tokenizer, codec.profile
    stored: Struct
    match tokenizer:
        case WordTokenizer():
            stored = _WordCodec(tokenizer.source_words, tokenizer.target_words)
        case PretrainedTokenizer():
            vocabulary = _PretrainedVocabulary(tokenizer.settings, tokenizer.files)
            stored = _PretrainedCodec(profile.languages, vocabulary, dict(profile.spelling_map))
        case SubwordTokenizer():
            stored = _store_subword_codec(tokenizer, profile)
    return dict(msgspec.to_builtins(stored, order="deterministic"))


def deserialize_codec(stored: dict[str, Any], file_name: str = "The model") -> SentenceCodec:
    try:
        if "vocabulary" in stored:
            pretrained = convert_stored(stored, _PretrainedCodec, file_name)
            tokenizer = PretrainedTokenizer(
                pretrained.vocabulary.settings, pretrained.vocabulary.files
            )
            return create_pretrained_codec(tokenizer, pretrained.languages, pretrained.spellings)
        if "subwords" in stored:
            return _load_subword_codec(convert_stored(stored, _SubwordCodec, file_name))
    except LookupError, RuntimeError, TypeError, ValueError:
        raise DragomanError(f"{file_name} is damaged: its vocabulary cannot be parsed.") from None
    words = convert_stored(stored, _WordCodec, file_name)
    return create_word_codec(WordTokenizer(words.source_words, words.target_words))


def _store_subword_codec(tokenizer: SubwordTokenizer, profile: TextProfile) -> _SubwordCodec:
    lexicon, orthography, segmenter = profile.lexicon, profile.orthography, profile.segmenter
    assert lexicon
    assert orthography
    return _SubwordCodec(
        profile.languages,
        tokenizer.model_proto,
        _Detector(profile.detector.letter_digits, profile.detector.number_suffixes),
        _Lexicon(*astuple(lexicon)),
        _Orthography(*astuple(orthography)),
        _Segmenter(*astuple(segmenter)),
    )


def _load_subword_codec(stored: _SubwordCodec) -> SentenceCodec:
    return create_subword_codec(
        SubwordTokenizer(stored.subwords),
        stored.languages,
        ProtectedSpanDetector(
            stored.languages[0], stored.finder.letter_digits, stored.finder.suffixes
        ),
        SentenceSegmenter(*msgspec.structs.astuple(stored.splitter)),
        TargetOrthography(*msgspec.structs.astuple(stored.style)),
        Lexicon(*msgspec.structs.astuple(stored.lexicon)),
    )
