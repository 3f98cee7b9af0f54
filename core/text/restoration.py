"""Turns a network's tokens into the translation: placeholders, letter case and punctuation."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence

import regex

from dragoman.core.text.agreement import find_agreement_edits, find_elision_edits
from dragoman.core.text.edits import Edit, edit_tokens
from dragoman.core.text.oov_characters import find_spelling_edits, find_unknown_token_edits
from dragoman.core.text.placeholders import (
    PRIVATE_USE_SYMBOL,
    SpanValue,
    find_placeholder_offsets,
    find_spacing_edits,
)
from dragoman.core.text.preparation import PreparedSentence, Strategy
from dragoman.core.text.profile import TextProfile
from dragoman.core.text.protected_spans import SpanType
from dragoman.core.text.punctuation import find_terminal_edits
from dragoman.core.text.truecasing import TargetOrthography
from dragoman.core.text.unicode import OBJECT_REPLACEMENT

_EXTRA_SPACES = regex.compile(r"^ +| +\Z|(?<= ) +")
_RESERVED_CHARACTER = regex.compile(
    rf"{PRIVATE_USE_SYMBOL.pattern}|[{OBJECT_REPLACEMENT}\ufdd0-\ufdd3]"
)
_WORD_START = regex.compile(rf"[\p{{L}}\d{OBJECT_REPLACEMENT}]")
_QUOTED_TEXT = regex.compile(r"""(?<![^\s('’])(["“] ?)[^"“”]+?( ?["”])(?!\w)""")
_CAMEL_CASE = regex.compile(r"\p{Ll}+\p{Lu}")


def restore_tokens(
    prepared: PreparedSentence,
    tokens: list[str],
    symbols: Sequence[str | None],
    is_finished: bool,
    profile: TextProfile,
) -> list[str]:
    """The text that each of `tokens` adds to the translation, before tags are projected.

    `symbols` gives the placeholder symbol of each token that is one.
    """
    if is_finished and profile.can_copy and _is_lost(prepared, tokens):
        source = prepared.plain.content.text.translate(str.maketrans(prepared.plain.entities))
        return [source, *[""] * (len(tokens) - 1)]
    tokens, values = _match_placeholders(prepared, tokens, symbols)
    language, orthography, terminal = profile.languages[1], profile.orthography, prepared.terminal
    if profile.vocabularies:
        tokens = edit_tokens(tokens, lambda text: find_unknown_token_edits(text, language))
        tokens = edit_tokens(tokens, lambda text: find_spelling_edits(text, profile.spelling_map))
    tokens[0] = tokens[0].lstrip(" ")
    tokens = edit_tokens(
        tokens, lambda text: ((m.span(), "") for m in _EXTRA_SPACES.finditer(text))
    )
    if is_finished and terminal is not None:
        tokens = edit_tokens(tokens, lambda text: find_terminal_edits(text, terminal))
    if profile.can_copy and prepared.values:
        tokens = edit_tokens(tokens, lambda text: _find_separator_edits(text, prepared.values))
    if profile.can_copy and orthography and orthography.opening_quote:
        tokens = edit_tokens(tokens, lambda text: _find_quote_edits(text, orthography))
        if is_finished and _lacks_closing_quote(prepared.text, "".join(tokens), orthography):
            tokens[-1] += orthography.closing_quote
    if profile.folds_case:
        tokens = edit_tokens(tokens, lambda text: find_elision_edits(text, language))
    if values:
        is_spaced = not orthography or orthography.uses_word_spacing
        tokens = edit_tokens(tokens, lambda text: find_spacing_edits(text, values, is_spaced))
        tokens = edit_tokens(tokens, lambda text: find_agreement_edits(text, values, language))
    if orthography and prepared.is_all_caps:
        tokens = list(map(orthography.to_upper, tokens))
    elif orthography and orthography.capitalizes_sentences and prepared.opens_with_capital:
        tokens = edit_tokens(tokens, lambda text: _capitalize_first_word(text, values, orthography))
    if prepared.plain.entities:
        tokens = [token.translate(str.maketrans(prepared.plain.entities)) for token in tokens]
    if values:
        tokens = edit_tokens(tokens, lambda text: _find_fill_edits(text, values))
    tokens[0] = prepared.prefix + tokens[0]
    if is_finished:
        tokens[-1] += prepared.suffix
    return tokens


def _is_lost(prepared: PreparedSentence, tokens: list[str]) -> bool:
    """Whether even the last attempt has no word, so that the source is the better output."""
    if prepared.strategy != Strategy.MASKED or prepared.values or prepared.plain.code_by_offset:
        return False
    return bool(prepared.text) and not any(map(str.isalnum, "".join(tokens)))


def _match_placeholders(
    prepared: PreparedSentence, tokens: list[str], symbols: Sequence[str | None]
) -> tuple[list[str], list[SpanValue]]:
    """Marks each placeholder with the object replacement character, and lists their values."""
    if _RESERVED_CHARACTER.search("".join(tokens)):
        tokens = [_RESERVED_CHARACTER.sub("", token) for token in tokens]
    queues = defaultdict[str | None, deque[SpanValue]](deque)
    for value in prepared.values:
        queues[value.symbol].append(value)
    tokens, values = list(tokens), []
    for index, symbol in enumerate(symbols):
        if symbol and queues[symbol]:
            values.append(queues[symbol].popleft())
            tokens[index] = " " * tokens[index].startswith(" ") + OBJECT_REPLACEMENT
    return tokens, values


def _find_separator_edits(text: str, values: list[SpanValue]) -> Iterator[Edit]:
    """Localizes quantities that the network copied unchanged: "1,500" means 1.5 in French."""
    localized = {
        value.source_text: value.target_text
        for value in values
        if value.kind in (SpanType.NUMBER, SpanType.MEASURE)
        and value.source_text != value.target_text
    }
    # A number that is also the localized form of another may already be right.
    typed = [source for source in localized if source not in localized.values()]
    for match in (
        regex.finditer(r"(?<![\d.,])\L<typed>(?![.,]?\d)", text, typed=typed) if typed else ()
    ):
        yield match.span(), localized[match[0]]


def _find_quote_edits(text: str, orthography: TargetOrthography) -> Iterator[Edit]:
    for match in _QUOTED_TEXT.finditer(text):
        yield match.span(1), orthography.opening_quote
        yield match.span(2), orthography.closing_quote


def _lacks_closing_quote(source: str, translation: str, orthography: TargetOrthography) -> bool:
    """Whether the network stopped at the full stop of a quotation that ends the source."""
    opening, closing = orthography.opening_quote.strip(), orthography.closing_quote.strip()
    return source.endswith(('"', "”")) and translation.rfind(opening) > translation.rfind(closing)


def _capitalize_first_word(
    text: str, values: list[SpanValue], orthography: TargetOrthography
) -> list[Edit]:
    """Returns the edit, or capitalizes the term in `values` that opens the sentence."""
    for index, match in enumerate(_WORD_START.finditer(text)):
        if match[0] != OBJECT_REPLACEMENT:
            is_lower = match[0].islower() and not _CAMEL_CASE.match(text, match.start())
            return [(match.span(), orthography.to_upper(match[0]))] if is_lower else []
        value = values[index]
        if value.kind != SpanType.MARK:
            target = value.target_text
            if value.is_term and target.islower() and target != value.source_text:
                values[index] = value._replace(
                    target_text=orthography.to_upper(target[0]) + target[1:]
                )
            break
    return []


def _find_fill_edits(text: str, values: list[SpanValue]) -> Iterator[Edit]:
    for offset, value in zip(find_placeholder_offsets(text), values, strict=True):
        repeats_stop = value.target_text.endswith(".") and text[offset + 1 :] == "."
        yield (offset, offset + 1 + repeats_stop), value.target_text
