"""Quotation marks and other punctuation that a small network sees only as placeholders."""

from collections import Counter
from collections.abc import Iterable

import regex

from dragoman.core.text.protected_spans import ProtectedSpan, SpanType
from dragoman.core.text.unicode import SPACED_LETTER

_QUOTES = '"“”„‟«»「」'
# French quotes include their inner space. A quote inside a word, or after inches, is no quote.
_DOUBLE_QUOTE = regex.compile(
    rf"""(?<!\w)«\s|\s»(?!\w)|(?=[{_QUOTES}])(?<!^[^{_QUOTES}]*\d(?="))
         (?:(?<!{SPACED_LETTER}).|.(?!{SPACED_LETTER}))""",
    regex.V1 | regex.VERBOSE,
)
_ANY_DOUBLE_QUOTE = regex.compile(f"[{_QUOTES}]")
# Only in pairs, which tells them from apostrophes.
_SINGLE_QUOTES = regex.compile(r"(?<![^\s(\[])(['‘])(?=\w).{1,300}?(?<=\S)(['’])(?!\w)")
_CONNECTOR = regex.compile(r"[&/\\#@•·—–]|(?<= )--?(?= )|(?:\.\.\.+|…)(?=\s*\w)")
_ANY_PUNCTUATION_MARK = regex.compile(rf"[{_QUOTES}&/\\#@•·—–…‘]|(?<!\w)['-]|\.\.\.")
_OPENER = regex.compile(r"[(\[“„«「‘]")
_CLOSER = regex.compile(r"\s?[)\]”」]")
_WORD_CHARACTER = regex.compile(rf"{SPACED_LETTER}|[\d$%{{\ufffc]", regex.V1)
_PAUSE = regex.compile(r"[\s\p{Terminal_Punctuation}]|$")


def find_quotes(text: str) -> list[ProtectedSpan]:
    """The double quotes of `text`."""
    matches = _DOUBLE_QUOTE.finditer(text) if _ANY_DOUBLE_QUOTE.search(text) else ()
    return [ProtectedSpan(*match.span(), SpanType.MARK) for match in matches]


def find_punctuation_marks(text: str) -> list[ProtectedSpan]:
    """Quotes, slashes, ampersands, dashes and inner ellipses."""
    if not _ANY_PUNCTUATION_MARK.search(text):
        return []
    spans = [match.span() for match in _CONNECTOR.finditer(text)]
    spans += [match.span(group) for match in _SINGLE_QUOTES.finditer(text) for group in (1, 2)]
    return sorted([*find_quotes(text), *(ProtectedSpan(*span, SpanType.MARK) for span in spans)])


def is_double_quote(mark: str) -> bool:
    return len(mark.strip()) == 1 and mark.strip() in _QUOTES


def is_opening_quote(text: str, quote: ProtectedSpan) -> bool:
    """Decided by the adjacent characters, or else by the number of earlier quotes."""
    if get_attachments(text, quote) == (False, True):
        return True
    if _CLOSER.match(text, quote.start) or _PAUSE.match(text, quote.end):
        return False
    return len(find_quotes(text[: quote.start])) % 2 == 0


def get_attachments(text: str, span: ProtectedSpan) -> tuple[bool, bool]:
    """Whether `span` is attached to the word before it, and to the word after it."""
    before, after = text[: span.start][-1:], text[span.end :][:1]
    is_opener = bool(after.strip() and _OPENER.match(text, span.start))
    to_next = is_opener or bool(_WORD_CHARACTER.match(after))
    to_previous = bool(_WORD_CHARACTER.match(before) if to_next else before.strip())
    return to_previous, to_next


def find_most_common_quotes(texts: Iterable[str]) -> tuple[str, str]:
    """The opening and the closing quote. Both are empty if `texts` have none."""
    quote_lists = ([text[start:end] for start, end, _ in find_quotes(text)] for text in texts)
    pair_counts = Counter((quotes[0], quotes[1]) for quotes in quote_lists if len(quotes) == 2)
    # French quotes occur with several kinds of space, which are counted together first.
    totals = Counter(opening.strip() for opening, _ in pair_counts.elements())
    return max(
        pair_counts, key=lambda pair: (totals[pair[0].strip()], pair_counts[pair]), default=("", "")
    )
