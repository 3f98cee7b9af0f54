"""Recognizes the salutation, closing and signature of a letter or an e-mail."""

import re
from collections.abc import Iterator

import regex

from dragoman.core.common.types import Span
from dragoman.core.text.function_words import SENTENCE_OPENERS
from dragoman.core.text.given_names import is_given_name

_SALUTATION_WORDS = r"""
    hi|hello|hey|dear|greetings|good\ (?:morning|afternoon|evening|day)|to\ whom|ladies
    |bonjour|bonsoir|salut|coucou|ch[eè]re?s?|madame|monsieur|mesdames
    |hallo|sehr\ geehrte\w*|liebe\w*|guten|hola|estimad\w+|querid\w+|ciao"""
_CLOSING_WORDS = r"""
    thanks|thank\ you|best|regards|wishes|sincerely|yours|cheers|love|warmly|respectfully|cordially
    |take\ care|see\ you|soon|hugs|gratefully|merci|cordialement|salutations|amicalement|amitiés
    |bises|bisous|à\ (?:bientôt|vous|toi)|bonne\ \w+ée|grüßen?|gruß|saludos?|atentamente|saluti"""
_FORMULA = re.compile(
    rf"(?:{_SALUTATION_WORDS}|(?:\w+\ ){{0,2}}(?:{_CLOSING_WORDS}))(?:,?\ \S+){{0,5}},",
    re.VERBOSE | re.IGNORECASE,
)
_CLOSING = re.compile(
    rf"[\s>]*+(?:\w+\ ){{0,3}}(?:{_CLOSING_WORDS})(?:\ [\w'’]+){{0,4}}"
    r"\ ?(?P<punctuation>[,.!]?)\s*",
    re.VERBOSE | re.IGNORECASE,
)
_MAX_CLOSING_LENGTH = 60
# A cheap filter for the lines that `_NAME` may match, with the blank line before them.
_SHORT_LINE = re.compile(r"\n(?:[ \t>\r]*+\n)?[ \t>]*+([^\n]{1,40}+)(?![^\n])(?<!\w\w[.?!])")
_NAME_WORD = r"(?:\p{Lu}\p{Ll}?\.|\p{Lu}[\p{L}\p{M}'’-]*+)"
_NAME = regex.compile(rf"{_NAME_WORD}(?: (?:(?:d[eu]|v[ao]n) )?{_NAME_WORD}){{0,2}}\s*")
_ORGANIZATION_WORDS = frozenset("team support service services équipe management".split())


def is_salutation_or_closing(line: str) -> bool:
    """Whether `line` is a formula that ends in a comma, such as "Dear Sir,"."""
    return bool(_FORMULA.fullmatch(line))


def find_signatures(text: str) -> Iterator[Span]:
    """The lines that consist of a name and follow a closing such as "Best regards,"."""
    for line in _SHORT_LINE.finditer(text):
        if not _NAME.fullmatch(line[1]):
            continue
        preceding_text = text[max(line.start() - _MAX_CLOSING_LENGTH, 0) : line.start()]
        closing = _CLOSING.fullmatch(preceding_text.rpartition("\n")[2])
        words = line[1].lower().split()
        if not closing or words[0] in SENTENCE_OPENERS or _ORGANIZATION_WORDS.intersection(words):
            continue
        if closing["punctuation"] == "," or is_given_name(words[0]):
            yield line.span(1)
