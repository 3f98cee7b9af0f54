"""Elision and ordinal suffixes, which depend on text that the network could not foresee."""

from collections.abc import Iterator, Sequence

import regex

from dragoman.core.common.languages import get_language_code
from dragoman.core.text.edits import Edit
from dragoman.core.text.placeholders import SpanValue, find_placeholder_offsets
from dragoman.core.text.protected_spans import SpanType

_ENGLISH_ORDINAL = regex.compile(r"(?:st|nd|rd|th)\b")
_FRENCH_ORDINAL = regex.compile(r"(?:er|ère|re|ème|e)\b")
_FRENCH_MONTH = regex.compile(
    r" (?:janvier|février|mars|avril|mai|juin|juillet|août|septembre|octobre|novembre|décembre)\b"
)
_FRENCH_VOWEL = regex.compile(r"[aàâeéèêiîoôuœ]\p{Ll}+(?: |$)", regex.I)
_FRENCH_FULL_FORM = regex.compile(r"(?r)(?<![\w-])(?:(?:[DdLl]|[Qq]u)(e )|[Ll](a ))\Z")
_FRENCH_ELIDED_FORM = regex.compile(r"(?r)\b(?:[DdLl]|[Qq]u)(['’])\Z")
_FRENCH_MISSING_ELISION = regex.compile(
    r"(?<=(?<![\w'’-])(?:[DdJjLlMmNnSsTt]|[Qq]u))(?:e|(?<=[Ll])a) "
    r"(?=[aàâeéèêiîoôuœ])(?!onz|oui|ou\b|une?\b(?<=[Ll][ae] une?))"
)


def find_agreement_edits(text: str, values: Sequence[SpanValue], language: str) -> Iterator[Edit]:
    """Edits next to the placeholders of `text`, which are to become `values`."""
    find_edit = {"en": _find_english_edit, "fr": _find_french_edit}.get(
        get_language_code(language) or ""
    )
    for offset, value in zip(find_placeholder_offsets(text), values, strict=True):
        if find_edit and (edit := find_edit(text, offset, value)):
            yield edit


def find_elision_edits(text: str, language: str) -> Iterator[Edit]:
    """Greedy search commits to "la" before it has chosen "écharpe"."""
    if get_language_code(language) == "fr":
        yield from ((match.span(), "'") for match in _FRENCH_MISSING_ELISION.finditer(text))


def _find_english_edit(text: str, offset: int, value: SpanValue) -> Edit | None:
    number = value.target_text
    if number.isdecimal() and (suffix := _ENGLISH_ORDINAL.match(text, offset + 1)):
        suffixes = {} if number[-2:-1] == "1" else {"1": "st", "2": "nd", "3": "rd"}
        return suffix.span(), suffixes.get(number[-1], "th")
    return None


def _find_french_edit(text: str, offset: int, value: SpanValue) -> Edit | None:
    word, end = value.target_text, offset + 1
    if word.isdecimal():
        suffix = _FRENCH_ORDINAL.match(text, end)
        span = suffix.span() if suffix else (end, end)
        if _FRENCH_MONTH.match(text, span[1]):
            return span, "er" * (word == "1")
        if suffix and (word == "1") != (suffix[0] in ("er", "ère", "re")):
            return span, "er" if word == "1" else "e"
    if value.kind == SpanType.NAME and _FRENCH_VOWEL.match(word):
        match = _FRENCH_FULL_FORM.match(text, 0, offset)
        return ((offset - 2, offset), "'") if match else None
    if value.kind != SpanType.MARK and word[:1].lower() not in "hy":
        match = _FRENCH_ELIDED_FORM.match(text, 0, offset)
        return (match.span(1), "e ") if match and not _FRENCH_VOWEL.match(word) else None
    return None
