"""Infers languages from file names."""

import re
from typing import NamedTuple

from dragoman.core.common.languages import get_language_code
from dragoman.core.common.types import LanguagePair

# A code with its region or script, or else the last word alone.
_LANGUAGE_SUFFIX_PATTERNS = [
    re.compile(rf"(?:(?P<stem>.*?)[./_ -])??(?P<tag>{tag})(?i:\.txt)?(?i:\.gz|\.zip)?")
    for tag in (r"[a-z]{2,3}[-_](?:[A-Z]{2}|Arab|Cyrl|Deva|Han[st]|Latn)", r"[^\W\d_]+")
]
_TATOEBA_EXPORT_PATTERN = re.compile(r"Sentence pairs in (.+?)-(.+?) - \d{4}")
_MANYTHINGS_PATTERN = re.compile(r"([a-z]{3})\.txt")
_CODE_PAIR_PATTERN = re.compile(r"(?:^|[._ ])([a-z]{2})[-_]([a-z]{2})\.")


class LanguageSuffix(NamedTuple):
    stem: str
    tag: str


def parse_language_suffix(name: str) -> LanguageSuffix | None:
    """The language of one of two aligned files: "news.fr", "news_fr.txt" or "French.txt"."""
    for pattern in _LANGUAGE_SUFFIX_PATTERNS:
        match = pattern.fullmatch(name)
        if match and get_language_code(match["tag"]):
            return LanguageSuffix(match["stem"] or "", match["tag"])
    return None


def parse_language_pair(name: str, archive_name: str) -> LanguagePair:
    """The languages of a table's two sides, if its name follows a known convention."""
    if match := _TATOEBA_EXPORT_PATTERN.match(name):
        return match[1], match[2]
    if match := _MANYTHINGS_PATTERN.fullmatch(name):
        # English is the first column, although the archive is named "fra-eng.zip". Outside such an
        # archive the language must also have a two-letter code, or "new.txt" would be Newari.
        code = get_language_code(match[1]) or ""
        if archive_name.startswith(f"{match[1]}-eng") or (len(code) == 2 and code != "en"):
            return "en", match[1]
    if (match := _CODE_PAIR_PATTERN.search(name)) and all(map(get_language_code, match.groups())):
        return match[1], match[2]
    return "", ""
