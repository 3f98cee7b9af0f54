"""Infers the role and language of each column from a table's header."""

import re
from dataclasses import dataclass
from typing import Literal

from dragoman.core.common.languages import get_language_code

type Role = Literal["source", "target", "text", "metadata"]

_WORDS_BY_ROLE: dict[Role, str] = {
    "source": "source src original input front question prompt term origen quelle ausgangstext",
    "target": (
        "target tgt trg translation translated output back answer reference meaning definition "
        "cible traduction traducción destino ziel zieltext übersetzung"
    ),
    "text": "text texte texto sentence phrase word segment string expression mot satz wort",
    "metadata": (
        "# id guid uuid key index idx no nr num number row line note comment remark context tag "
        "label category topic level lesson unit chapter page type pos status score date created "
        "modified author user translator reviewer attribution license licence copyright url link "
        "file audio image pronunciation romanization transliteration pinyin romaji ipa domain "
        "split lang unnamed deck notetype list"
    ),
}
_ROLES_BY_WORD = {word: role for role, words in _WORDS_BY_ROLE.items() for word in words.split()}
_MAX_HEADING_LENGTH = 50

# Usually row numbers, and rarely the codes of Indonesian and Norwegian.
AMBIGUOUS_CODES = ("id", "no")


@dataclass(frozen=True)
class Heading:
    role: Role | None = None
    language: str = ""
    is_code: bool = False  # "it" and "is" are language codes, but more often words.

    @property
    def is_recognized(self) -> bool:
        return bool(self.role or self.language)


def parse_header(cells: list[str]) -> list[Heading]:
    headings = [_parse_heading(cell) for cell in cells]
    # "id" is a language in "en, id", but not in "id, en, fr".
    if sum(heading.role != "metadata" for heading in headings) == 1:
        return [_parse_heading(cell, prefer_codes=True) for cell in cells]
    return headings


def get_header_confidence(cells: list[str]) -> Literal["certain", "likely"] | None:
    """The confidence that a row is a header, from its words alone."""
    titles = [cell for cell in cells if cell.strip()]
    if len({title.strip().casefold() for title in titles}) < 2:
        return None
    recognized = [heading for heading in parse_header(titles) if heading.is_recognized]
    with_language = [heading for heading in recognized if heading.language]
    roles = {heading.role for heading in recognized}
    codes = {get_language_code(heading.language) for heading in with_language}
    if len(titles) == len(with_language) == 2 and len(codes) == 1:
        # "French, français" is a word and its translation, unlike "en-GB, en-US".
        return "likely" if all(heading.is_code for heading in with_language) else None
    language_names = [heading.language for heading in with_language if not heading.is_code]
    if len(language_names) >= 2 or roles >= {"source", "target"}:
        return "certain"
    if len(codes) >= 2:
        return "certain" if "en" in codes else "likely"
    if any(len(get_language_code(name) or "") == 2 for name in language_names):
        return "likely"  # The other language may have no code: "English, Sḵwx̱wú7mesh".
    if "target" in roles and len(recognized) >= 2:
        return "likely"
    return "likely" if len(titles) > 2 and len(recognized) >= 2 and "metadata" in roles else None


def _parse_heading(cell: str, prefer_codes: bool = False) -> Heading:
    """Accepts "fr-CA", "English words/sentences", "target_text", "Source (German)", "Notes"."""
    cell = cell.strip().removesuffix(":")
    if not cell or len(cell) > _MAX_HEADING_LENGTH or cell[-1] in ".!?":
        return Heading("metadata" if cell.lower() in ("no.", "nr.") else None)
    if _get_role(cell) is None or prefer_codes:
        for name in (cell, cell.partition("(")[0].strip()):
            if get_language_code(name):
                return Heading(language=name, is_code=len(re.split("[-_]", name)[0]) <= 3)
    words = re.findall(r"#|[^\s\d_/().,:\[\]-]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", cell))
    roles = [_get_role(word) for word in words]
    other_words = [word for word, role in zip(words, roles, strict=True) if role is None]
    if "metadata" in roles and len(other_words) <= 1:
        return Heading("metadata")
    is_language_column = words[-1:] in (["language"], ["Language"]) and len(other_words) == 1
    language = "" if is_language_column else " ".join(other_words)
    if language and not get_language_code(language):
        return Heading()
    return Heading(next((role for role in _WORDS_BY_ROLE if role in roles), None), language)


def _get_role(word: str) -> Role | None:
    word = word.lower()
    return _ROLES_BY_WORD.get(word) or _ROLES_BY_WORD.get(word.removesuffix("s"))
