"""Each recipe's tokenizer, and what it declares to the text pipeline."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from dragoman.core.common.languages import get_script
from dragoman.core.common.types import LanguagePair, SentencePair
from dragoman.core.models.codec import SentenceCodec
from dragoman.core.text.named_entities import Lexicon
from dragoman.core.text.placeholders import PRIVATE_USE_SYMBOLS
from dragoman.core.text.profile import TextProfile
from dragoman.core.text.protected_spans import ProtectedSpanDetector, SpanType
from dragoman.core.text.segmentation import SentenceSegmenter
from dragoman.core.text.truecasing import TargetOrthography
from dragoman.core.text.unicode import collapse_whitespace, fold_case_and_quotes, normalize_nfc
from dragoman.core.text.word_frequency import find_frequent_words
from dragoman.core.tokenizers.pretrained import PretrainedTokenizer
from dragoman.core.tokenizers.subword import SubwordTokenizer
from dragoman.core.tokenizers.word import RESERVED_WORDS, UNK_ID, WordTokenizer

_MAX_PRETRAINED_WORD_COUNT = 80
# A pretrained model has no placeholders, but it copies these. It may spell out a round number.
_NUMBER_SYMBOLS = [f"{tens}{units}" for units in "7346" for tens in "345678" if tens != units]
_SURNAME_SYMBOLS = ["Smith", "Jones", "Miller", "Wilson", "Taylor", "Johnson"]
_LETTER_SYMBOLS = ["X", "Y", "Z"]


def train_word_codec(pairs: Sequence[SentencePair]) -> SentenceCodec:
    return create_word_codec(WordTokenizer.train(pairs))


def create_word_codec(tokenizer: WordTokenizer) -> SentenceCodec:
    profile = TextProfile(
        languages=("", ""),
        detector=ProtectedSpanDetector(),
        segmenter=SentenceSegmenter(""),
        placeholder_symbols=dict.fromkeys(SpanType, (RESERVED_WORDS[UNK_ID],)),
    )
    return SentenceCodec(tokenizer, profile)


def train_subword_codec(
    pairs: Sequence[SentencePair], languages: LanguagePair, vocab_size: int
) -> SentenceCodec:
    sources, frequent_words = [source for source, _ in pairs], find_frequent_words(pairs)
    orthography = TargetOrthography.fit(pairs, frequent_words)
    segmenter = SentenceSegmenter.fit(sources, languages[0], orthography.uses_word_spacing)
    texts = (
        collapse_whitespace(text)
        for source, target in pairs
        for text in (
            fold_case_and_quotes(source),
            orthography.remove_opening_capital(normalize_nfc(target)),
        )
    )
    symbols = sorted({*symbols for symbols in PRIVATE_USE_SYMBOLS.values()})
    return create_subword_codec(
        SubwordTokenizer.train(texts, vocab_size, symbols, frequent_words),
        languages,
        ProtectedSpanDetector.fit(sources, languages[0], frequent_words),
        replace(segmenter, abbreviations=segmenter.abbreviations & frequent_words),
        orthography,
        Lexicon.fit(pairs, frequent_words),
    )


def create_subword_codec(
    tokenizer: SubwordTokenizer,
    languages: LanguagePair,
    detector: ProtectedSpanDetector,
    segmenter: SentenceSegmenter,
    orthography: TargetOrthography,
    lexicon: Lexicon,
) -> SentenceCodec:
    profile = TextProfile(
        languages=languages,
        detector=detector,
        segmenter=segmenter,
        placeholder_symbols=PRIVATE_USE_SYMBOLS,
        folds_case=True,
        orthography=orthography,
        lexicon=lexicon,
    )
    return SentenceCodec(tokenizer, profile)


def create_pretrained_codec(
    tokenizer: PretrainedTokenizer, languages: LanguagePair, spelling_map: Mapping[str, str]
) -> SentenceCodec:
    def select_single_tokens(symbols: Sequence[str]) -> tuple[str, ...]:
        sides = tokenizer.source.text_ids, tokenizer.target.text_ids
        return tuple(
            s for s in symbols if any(all(p in ids for ids in sides) for p in (s, f"▁{s}"))
        )

    short_numbers = select_single_tokens([str(number) for number in range(100)])
    numbers = select_single_tokens(_NUMBER_SYMBOLS) or short_numbers
    # A surname would be transliterated into another script.
    is_latin = all(get_script(language) == "Latn" for language in languages)
    names = (
        select_single_tokens(_SURNAME_SYMBOLS if is_latin else [])
        or select_single_tokens(_LETTER_SYMBOLS)
        or numbers
    )
    orthography = TargetOrthography.from_languages(*languages)
    profile = TextProfile(
        languages=languages,
        detector=ProtectedSpanDetector(languages[0]),
        segmenter=SentenceSegmenter(
            languages[0], orthography.uses_word_spacing, _MAX_PRETRAINED_WORD_COUNT
        ),
        placeholder_symbols={
            **dict.fromkeys([SpanType.NUMBER, SpanType.MEASURE, SpanType.NUMERIC_ID], numbers),
            # "At 37" would be translated as an age.
            **dict.fromkeys([SpanType.NAME, SpanType.CODE, SpanType.TIME], names),
            SpanType.MARK: select_single_tokens(["|"]) or numbers[-1:],
        },
        single_token_numbers=frozenset(short_numbers),
        can_copy=True,
        orthography=orthography,
        vocabularies=(tokenizer.source, tokenizer.target),
        spelling_map=spelling_map,
    )
    return SentenceCodec(tokenizer, profile)


def get_pretrained_parts(codec: SentenceCodec) -> tuple[PretrainedTokenizer, dict[str, str]]:
    """The tokenizer and the spelling map that `create_pretrained_codec` takes."""
    assert isinstance(codec.tokenizer, PretrainedTokenizer)
    return codec.tokenizer, dict(codec.profile.spelling_map)
