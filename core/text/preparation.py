"""Turns a sentence into the text that a network reads, and records how to restore its output."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

import regex

from dragoman.core.common.languages import get_language_code
from dragoman.core.common.types import Span
from dragoman.core.text.edits import Edit, EditedText, apply_edits
from dragoman.core.text.markup import PlainText, remove_markup
from dragoman.core.text.oov_characters import resolve_unknown_characters
from dragoman.core.text.placeholders import SpanValue, find_mask_edits
from dragoman.core.text.profile import TextProfile
from dragoman.core.text.protected_spans import ProtectedSpan, SpanType, blank_spans, merge_spans
from dragoman.core.text.punctuation import (
    ends_with_quoted_terminal,
    find_terminal_start,
    localize_terminal,
    normalize_terminal,
)
from dragoman.core.text.segments import Sentence
from dragoman.core.text.span_values import find_source_spans, get_span_values, mask_values
from dragoman.core.text.unicode import (
    LETTER,
    WORD,
    collapse_whitespace,
    fold_case_and_quotes,
    is_all_caps,
    normalize_nfc,
)

_FIRST_CHARACTER = regex.compile(r"[\p{L}\d]")
_SPACE_OR_GRAPHEME = regex.compile(r"\s+|\X")


class Strategy(Enum):
    """How much is left to the network. A sentence that fails verification moves to the next."""

    FREE = auto()  # Only what the model cannot read or copy is masked.
    SUBSTITUTED = auto()  # Terms and times stand in the source as the target language writes them.
    MASKED = auto()  # Every protected span is a placeholder, and numbers keep their order.


@dataclass(frozen=True, slots=True, kw_only=True)
class PreparedSentence:
    sentence: Sentence
    strategy: Strategy
    plain: PlainText
    masked: EditedText  # Derived from the plain text.
    text: str  # What the network reads. Empty if there is nothing to translate.
    values: list[SpanValue]  # Of the spans in `text`, in source order.
    prefix: str  # Marks before the first word, or the whole translation if `text` is empty.
    terminal: str | None  # The terminal punctuation, or None to keep what the network generates.
    suffix: str  # Marks after the terminal punctuation.
    opens_with_capital: bool
    is_all_caps: bool


def prepare_sentence(
    sentence: Sentence, profile: TextProfile, strategy: Strategy
) -> PreparedSentence:
    remove_asides = strategy == Strategy.MASKED and not profile.can_copy and not sentence.terms
    plain = remove_markup(sentence.text, profile.detector, remove_asides)
    text = plain.content.text
    spans, term_targets = find_source_spans(plain, sentence, profile)
    if strategy == Strategy.MASKED and profile.lexicon:
        spans = merge_spans(spans, profile.lexicon.find_copied_names(text))
    edits: list[Edit] = []
    if profile.vocabularies:
        edits, unknown_spans = resolve_unknown_characters(text, spans, profile.vocabularies[0])
        spans = merge_spans(spans, unknown_spans)
    words = blank_spans(text, spans)
    has_all_caps = is_all_caps(words)
    values = get_span_values(plain, spans, term_targets, profile)
    has_words = bool(LETTER.search(words))
    if has_words:
        values = mask_values(spans, values, profile, strategy == Strategy.MASKED, has_all_caps)
    value_by_span = dict(zip(spans, values, strict=True))
    masked_spans = [span for span in spans if value_by_span[span].symbol]

    start, end = strip_boundary_marks(text, masked_spans) if has_words else (len(text),) * 2
    inner_spans = [span for span in spans if start <= span.start < end]
    terminal_start = find_terminal_start(text, inner_spans[-1].end if inner_spans else start, end)
    terminal = text[terminal_start:end]
    masked_spans = [span for span in masked_spans if start <= span.start < end]
    edits = [edit for edit in edits if start <= edit[0][0] < terminal_start]
    if has_all_caps and profile.can_copy:
        edits = sorted((dict(_find_lower_case_edits(words, profile)) | dict(edits)).items())
    edits += find_mask_edits(text, masked_spans, [value_by_span[s].symbol for s in masked_spans])
    if strategy == Strategy.SUBSTITUTED:
        edits += [(s[:2], v.target_text) for s in inner_spans if not (v := value_by_span[s]).symbol]
    body = text[start:terminal_start]
    input_terminal = get_input_terminal(body, terminal, profile, strategy) if has_words else ""
    if start:
        edits.append(((0, start), ""))
    if input_terminal != text[terminal_start:]:
        edits.append(((terminal_start, len(text)), input_terminal))
    masked = EditedText(text).apply(sorted(edits))

    def fill_values(region_start: int, region_end: int) -> str:
        fills = [
            ((s.start - region_start, s.end - region_start), value_by_span[s].target_text)
            for s in spans
            if region_start <= s.start < region_end
        ]
        return apply_edits(text[region_start:region_end], fills)

    first_character = _FIRST_CHARACTER.search(text, start)
    return PreparedSentence(
        sentence=sentence,
        strategy=strategy,
        plain=plain,
        masked=masked,
        text=normalize_source(masked.text, profile),
        values=[value_by_span[span] for span in inner_spans],
        prefix=fill_values(0, start),
        terminal=_get_output_terminal(text[:end], terminal, profile) if has_words else None,
        suffix=fill_values(end, len(text)),
        opens_with_capital=not sentence.is_continuation
        and not (first_character and first_character[0].islower()),
        is_all_caps=has_all_caps,
    )


def normalize_source(text: str, profile: TextProfile) -> str:
    return collapse_whitespace(_normalize_characters(text, profile))


def map_to_plain_text(
    prepared: PreparedSentence, spans: list[Span], profile: TextProfile
) -> list[Span]:
    """Maps `spans` of the network's input to the sentence's plain text, without leading spaces."""
    masked, plain = prepared.masked.text, prepared.plain.content.text
    edits = []
    for match in _SPACE_OR_GRAPHEME.finditer(masked):
        is_space = match[0].isspace()
        normalized = (
            " " * bool(match.start()) if is_space else _normalize_characters(match[0], profile)
        )
        if len(normalized) != len(match[0]):
            edits.append((match.span(), normalized))
    edited = prepared.masked.apply(edits)
    mapped = []
    for start, end in spans:
        start = end - len(prepared.text[start:end].lstrip())
        start, end = edited.map_to_original((start, end))
        mapped.append((min(start, len(plain)), min(end, len(plain))))
    return mapped


def strip_boundary_marks(text: str, spans: list[ProtectedSpan]) -> Span:
    """The part of `text` without the marks and spaces at its ends."""
    marks = apply_edits(
        text,
        ((span[:2], " " * (span.end - span.start)) for span in spans if span.kind == SpanType.MARK),
    )
    start = len(marks) - len(marks.lstrip())
    return start, start + len(marks.strip())


def get_input_terminal(body: str, terminal: str, profile: TextProfile, strategy: Strategy) -> str:
    """What the network reads in place of the `terminal` punctuation that follows `body`."""
    language = profile.languages[0]
    normalized = normalize_terminal(terminal, language)
    is_plain = len(normalized) <= 1 or normalized == "..."
    if profile.can_copy and is_plain and strategy == Strategy.FREE:
        return terminal
    if mood := next((mark for mark in "?!" if mark in normalized), ""):
        return (
            terminal if len(normalized) == 1 and not language else localize_terminal(mood, language)
        )
    if profile.folds_case:
        # Only the comma distinguishes the closing "Love," from the noun. After any other text, it
        # would make the network invent a continuation.
        formulas = profile.lexicon.letter_formulas if profile.lexicon else ()
        return "," if terminal == "," and fold_case_and_quotes(body) in formulas else ""
    # A fragment is what makes a pretrained model invent a continuation.
    return "." if profile.can_copy or normalized not in ("", ",") else terminal


def _get_output_terminal(text: str, terminal: str, profile: TextProfile) -> str | None:
    orthography, normalized = (
        profile.orthography,
        normalize_terminal(terminal, profile.languages[0]),
    )
    if not orthography:
        return None if normalized in ("", ".", ",", "!", "?") else terminal
    if normalized in ("", "."):
        is_open = not orthography.full_stop or (not terminal and ends_with_quoted_terminal(text))
        return None if is_open else normalized and orthography.full_stop
    if normalized == ",":
        return orthography.comma
    if "?" in normalized or normalized[0] in "!:;":
        return localize_terminal(normalized, profile.languages[1])
    return terminal


def _normalize_characters(text: str, profile: TextProfile) -> str:
    if profile.folds_case:
        return fold_case_and_quotes(text)
    return normalize_nfc(text).replace("\u00ad", "")


def _find_lower_case_edits(words: str, profile: TextProfile) -> Iterator[Edit]:
    """Sentence case for an all-caps sentence, which a pretrained model translates badly."""
    is_english = get_language_code(profile.languages[0]) == "en"
    for index, word in enumerate(WORD.finditer(words)):
        keeps_capital = index == 0 or (is_english and word[0] == "I")
        yield word.span(), word[0].capitalize() if keeps_capital else word[0].lower()
