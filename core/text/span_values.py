"""Decides a sentence's protected spans, what each becomes in the translation, and which to mask."""

import regex

from dragoman.core.text.markup import PlainText
from dragoman.core.text.numbers import localize_number
from dragoman.core.text.placeholders import SpanValue, assign_symbols
from dragoman.core.text.profile import TextProfile
from dragoman.core.text.protected_spans import ProtectedSpan, SpanType, blank_spans, merge_spans
from dragoman.core.text.quotes import (
    find_punctuation_marks,
    get_attachments,
    is_double_quote,
    is_opening_quote,
)
from dragoman.core.text.segments import Sentence
from dragoman.core.text.times import localize_time


def find_source_spans(
    plain: PlainText, sentence: Sentence, profile: TextProfile, include_learned_names: bool = False
) -> tuple[list[ProtectedSpan], dict[ProtectedSpan, str]]:
    """The protected spans of the plain text, and the targets of those that are terms."""
    text, spans = plain.content.text, plain.spans
    if spans and spans[-1].kind == SpanType.TIME and text[spans[-1].end - 1 :].strip() == ".":
        spans = [
            *spans[:-1],
            spans[-1]._replace(end=spans[-1].end - 1),
        ]  # "p.m." ends the sentence.
    term_targets: dict[ProtectedSpan, str] = {}
    for term in sorted(sentence.terms):
        span = ProtectedSpan(*plain.content.map_from_original(term[:2]), SpanType.NAME)
        if _is_term_allowed(span, [*spans, *term_targets], text):
            term_targets[span] = term.target
    spans = merge_spans(list(term_targets), spans)
    if profile.folds_case:
        spans = merge_spans(spans, find_punctuation_marks(text))
    if profile.can_copy:  # A name such as "Smith" must be told from the placeholder that it spells.
        matches = profile.name_symbol_pattern.finditer(text)
        spans = merge_spans(spans, [ProtectedSpan(*m.span(), SpanType.NAME) for m in matches])
    if profile.lexicon:
        names = profile.lexicon.find_named_entities(blank_spans(text, spans), include_learned_names)
        spans = merge_spans(spans, names)
    return spans, term_targets


def get_span_values(
    plain: PlainText,
    spans: list[ProtectedSpan],
    term_targets: dict[ProtectedSpan, str],
    profile: TextProfile,
) -> list[SpanValue]:
    text, languages, orthography = plain.content.text, profile.languages, profile.orthography
    escapes = str.maketrans(plain.entities)
    values = []
    for span in spans:
        source = target = text[span.start : span.end]
        is_verbatim = True
        if span in term_targets:
            target = term_targets[span]
        elif span.kind == SpanType.TIME:
            target, is_verbatim = localize_time(text, span[:2], languages), False
        elif span.kind in (SpanType.NUMBER, SpanType.MEASURE):
            target, is_verbatim = localize_number(text, span[:2], languages), False
        elif orthography and is_double_quote(source):
            is_opening = is_opening_quote(text, span)
            target = (
                orthography.opening_quote if is_opening else orthography.closing_quote
            ) or source
        target = plain.code_by_offset.get(span.start) or target.translate(escapes)
        attachments = get_attachments(text, span)
        values.append(
            SpanValue(
                span.kind, source, target, "", *attachments, is_verbatim, span in term_targets
            )
        )
    return values


def mask_values(
    spans: list[ProtectedSpan],
    values: list[SpanValue],
    profile: TextProfile,
    mask_all: bool,
    is_all_caps: bool,
) -> list[SpanValue]:
    """Gives a placeholder symbol to each value that the network is not to read."""
    indices = [
        index
        for index, value in enumerate(values)
        if mask_all or _needs_placeholder(value, profile, is_all_caps)
    ]
    if not indices:
        return values
    literals = (
        i for i, v in enumerate(values) if profile.name_symbol_pattern.fullmatch(v.source_text)
    )
    indices = sorted({*indices, *literals})
    own_symbols = {values[index].source_text for index in indices} & profile.single_token_numbers
    choices = {
        kind: tuple(symbol for symbol in symbols if symbol not in own_symbols) or tuple(symbols)
        for kind, symbols in profile.placeholder_symbols.items()
    }
    values = list(values)
    for index, symbol in zip(
        indices, assign_symbols([spans[i] for i in indices], choices), strict=True
    ):
        source = values[index].source_text
        values[index] = values[index]._replace(symbol=source if source in own_symbols else symbol)
    return values


def _needs_placeholder(value: SpanValue, profile: TextProfile, is_all_caps: bool) -> bool:
    if value.kind == SpanType.CODE or (is_all_caps and not value.kind.is_numeric):
        return True
    if is_all_caps and regex.search(r"\p{Ll}", value.target_text):
        return True
    if not profile.vocabularies:
        return not value.is_term
    source, target = profile.vocabularies
    return bool(
        source.find_unknown_spans(value.source_text) or target.find_unknown_spans(value.target_text)
    )


def _is_term_allowed(term: ProtectedSpan, spans: list[ProtectedSpan], text: str) -> bool:
    """A term may contain whole spans other than code, but not split one such as a URL."""
    overlapping = (span for span in spans if span.start < term.end and term.start < span.end)
    return bool(text[term.start : term.end].strip()) and all(
        term.start <= span.start and span.end <= term.end and span.kind != SpanType.CODE
        for span in overlapping
    )
