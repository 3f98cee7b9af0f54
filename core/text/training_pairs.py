"""Prepares a training pair the way that `preparation` prepares a sentence to be translated."""

import zlib

import regex

from dragoman.core.common.types import SentencePair
from dragoman.core.text.edits import apply_edits
from dragoman.core.text.markup import remove_markup
from dragoman.core.text.numbers import get_digit_groups
from dragoman.core.text.oov_characters import simplify_spelling
from dragoman.core.text.placeholders import PRIVATE_USE_SYMBOL, assign_symbols, find_mask_edits
from dragoman.core.text.preparation import (
    Strategy,
    get_input_terminal,
    normalize_source,
    strip_boundary_marks,
)
from dragoman.core.text.profile import TextProfile
from dragoman.core.text.protected_spans import ProtectedSpan, SpanType, blank_spans, merge_spans
from dragoman.core.text.punctuation import find_terminal_start, normalize_terminal
from dragoman.core.text.quotes import find_punctuation_marks, is_double_quote
from dragoman.core.text.segments import Sentence
from dragoman.core.text.span_values import find_source_spans
from dragoman.core.text.times import parse_time
from dragoman.core.text.unicode import LETTER_OR_DIGIT, collapse_whitespace, normalize_nfc

_UNIT_INITIAL = regex.compile(r"[%°\p{Sc}\p{L}]")
_QUOTE_KEY = '"'


def prepare_pair(pair: SentencePair, profile: TextProfile) -> SentencePair:
    source, target = map(normalize_nfc, pair)
    if profile.vocabularies:
        source, target = map(simplify_spelling, (source, target), profile.vocabularies, strict=True)
    if profile.folds_case:
        source, target = _mask_pair(source, target, profile)
        source, target = _strip_case_and_terminals(source, target, profile)
    return normalize_source(source, profile), collapse_whitespace(target)


def _mask_pair(source: str, target: str, profile: TextProfile) -> SentencePair:
    """Masks only the spans that occur on both sides."""
    # Varies by pair, so that every symbol is trained, also with names that the network knows.
    pair_hash = zlib.crc32(source.encode())
    plain_source = remove_markup(PRIVATE_USE_SYMBOL.sub("", source), profile.detector)
    plain_target = remove_markup(PRIVATE_USE_SYMBOL.sub("", target), profile.target_detector)
    source, target = plain_source.content.text, plain_target.content.text
    spans, _ = find_source_spans(plain_source, Sentence(source), profile, pair_hash % 5 == 0)
    if not spans:
        return source, target
    target_spans = merge_spans(plain_target.spans, find_punctuation_marks(target))
    aligned = _align_spans(source, spans, target, target_spans)
    symbols = assign_symbols(list(aligned), profile.placeholder_symbols, pair_hash // 5 % 12)
    return (
        _mask_spans(source, dict(zip(aligned, symbols, strict=True))),
        _mask_spans(target, dict(zip(aligned.values(), symbols, strict=True))),
    )


def _strip_case_and_terminals(source: str, target: str, profile: TextProfile) -> SentencePair:
    """The target keeps only the terminal punctuation that no rule would restore."""
    assert profile.orthography
    source_end, target_end = (
        find_terminal_start(source) or len(source),
        find_terminal_start(target) or len(target),
    )
    source_body = source[:source_end]
    source_terminal = get_input_terminal(source_body, source[source_end:], profile, Strategy.FREE)
    target_terminal = normalize_terminal(target[target_end:], profile.languages[1])
    is_kept = "?" in target_terminal or (
        "!" in target_terminal and "!" in normalize_terminal(source_terminal)
    )
    if profile.orthography.full_stop and not is_kept:
        target = target[:target_end]
    return source_body + source_terminal, profile.orthography.remove_opening_capital(target)


def _align_spans(
    source: str, spans: list[ProtectedSpan], target: str, target_spans: list[ProtectedSpan]
) -> dict[ProtectedSpan, ProtectedSpan]:
    """Maps each source span that also occurs in the target to its span there."""
    source_keys = [_get_canonical_form(source, span) for span in spans]
    candidates = {span: _get_canonical_form(target, span) for span in target_spans}
    if source_keys.count(_QUOTE_KEY) != list(candidates.values()).count(_QUOTE_KEY):
        candidates = {span: key for span, key in candidates.items() if key != _QUOTE_KEY}
    unmatched_text, aligned = blank_spans(target, target_spans), {}
    for span, key in zip(spans, source_keys, strict=True):
        text = source[span.start : span.end]
        if match := next(
            (other for other, other_key in candidates.items() if other_key == key), None
        ):
            del candidates[match]
            aligned[span] = match
        elif (offset := _find_word(unmatched_text, text)) >= 0:
            aligned[span] = ProtectedSpan(offset, offset + len(text), span.kind)
            unmatched_text = blank_spans(unmatched_text, [aligned[span]])
    return aligned


def _get_canonical_form(text: str, span: ProtectedSpan) -> object:
    """Equal for two spans that mean the same, each written in its own language's way."""
    text = text[span.start : span.end]
    if span.kind == SpanType.TIME:
        return parse_time(text)
    if span.kind.is_numeric:
        unit = _UNIT_INITIAL.search(text)
        return "".join(get_digit_groups(text)), unit and unit[0].lower()
    return _QUOTE_KEY if is_double_quote(text) or text in "'‘’" else text


def _find_word(text: str, word: str) -> int:
    offset = text.find(word)
    while offset >= 0 and LETTER_OR_DIGIT.search(
        text[offset - 1 : offset] + text[offset + len(word) :][:1]
    ):
        offset = text.find(word, offset + 1)
    return offset


def _mask_spans(text: str, symbol_by_span: dict[ProtectedSpan, str]) -> str:
    start, end = strip_boundary_marks(text, spans := sorted(symbol_by_span))
    spans = [span for span in spans if start <= span.start < end]
    edits = find_mask_edits(text, spans, [symbol_by_span[span] for span in spans])
    return apply_edits(text[:end], [((0, start), ""), *edits])
