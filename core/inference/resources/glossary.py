"""Finds glossary terms in a sentence."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import regex

from dragoman.core.inference.resources.matching_text import FORMATTING_TAG, TOKEN
from dragoman.core.text.line_wrapping import find_unwrap_edits
from dragoman.core.text.segments import Term
from dragoman.core.text.unicode import fold_case_and_quotes

# Match at an edge of a span that is part of a compound ("e-mail") or a contraction ("won't").
_JOINED_START = regex.compile(r"(?<=\p{L}[-‐‑])")
_JOINED_END = regex.compile(r"[-‐‑]\p{L}|['’][tT]\b")
_INSIDE_HANGUL_WORD = regex.compile(r"(?<=\p{Hangul})\p{Hangul}")


class GlossaryEntry(NamedTuple):
    source: str
    target: str

    @property
    def is_untranslated(self) -> bool:
        """A do-not-translate term is its own target, in files too."""
        return self.source == self.target


class Glossary:
    """Immutable, so threads can share it. Of two entries with one source, the later applies."""

    def __init__(self, entries: Iterable[GlossaryEntry] = ()) -> None:
        self._entries: dict[tuple[str, ...], list[GlossaryEntry]] = {}
        self._max_token_counts: dict[str, int] = {}  # By first token.
        for entry in entries:
            if key := tuple(TOKEN.findall(fold_case_and_quotes(entry.source))):
                self._entries.setdefault(key, []).insert(0, entry)
                if len(key) > self._max_token_counts.get(key[0], 0):
                    self._max_token_counts[key[0]] = len(key)

    def find_terms(self, text: str) -> tuple[Term, ...]:
        """Whole-word matches in text order. Where two overlap, the longer one applies."""
        if not self._entries:
            return ()
        plain_text, offsets = _remove_formatting(text)
        terms: list[Term] = []
        for term in sorted(self._find_matches(plain_text), key=lambda t: t.start - t.end):
            if all(term.end <= other.start or other.end <= term.start for other in terms):
                terms.append(term)
        return tuple(Term(offsets[s], offsets[e - 1] + 1, target) for s, e, target in sorted(terms))

    def _find_matches(self, text: str) -> Iterator[Term]:
        tokens = list(TOKEN.finditer(text))
        keys = [fold_case_and_quotes(token[0]) for token in tokens]
        for first, key in enumerate(keys):
            for last in range(first, min(first + self._max_token_counts.get(key, 0), len(keys))):
                if entries := self._entries.get(tuple(keys[first : last + 1])):
                    start, end = tokens[first].start(), tokens[last].end()
                    if target := _select_target(entries, text, start, end):
                        yield Term(start, end, target)


def _select_target(entries: list[GlossaryEntry], text: str, start: int, end: int) -> str | None:
    """The target of the most specific entry that accepts `text[start:end]`."""
    matched_text = text[start:end]
    capitals = _find_capitals(matched_text)
    # A capital in an entry is required: "IT" does not match "it", but "invoice" matches "Invoice".
    accepted = [entry for entry in entries if _find_capitals(entry.source) <= capitals]
    if not accepted or _INSIDE_HANGUL_WORD.match(text, start):
        return None
    entry = max(accepted, key=lambda entry: len(_find_capitals(entry.source)))
    if entry.is_untranslated:
        return " ".join(matched_text.split())
    is_joined = _JOINED_START.match(text, start) or _JOINED_END.match(text, end)
    if is_joined and entry.source.islower():
        return None
    is_uppercased = matched_text.isupper() and len(capitals) > 1 and not entry.source.isupper()
    return entry.target.upper() if is_uppercased else entry.target


def _find_capitals(text: str) -> set[int]:
    """The indices of uppercase letters, counting letters only."""
    return {index for index, letter in enumerate(filter(str.isalpha, text)) if letter.isupper()}


def _remove_formatting(text: str) -> tuple[str, list[int]]:
    """`text` unwrapped and without formatting tags, and each character's offset in `text`."""
    removed_spans = [match.span() for match in FORMATTING_TAG.finditer(text)]
    spaces = set()
    for (start, end), replacement in find_unwrap_edits(text):
        removed_spans.append((start + len(replacement), end))
        if replacement:
            spaces.add(start)
    removed = {offset for span in removed_spans for offset in range(*span)}
    offsets = [i for i, character in enumerate(text) if i not in removed and character != "\u00ad"]
    return "".join(" " if offset in spaces else text[offset] for offset in offsets), offsets
