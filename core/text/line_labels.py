"""Recognizes a label at the start of a line: "Mary:", "Speaker 1:", "Note:"."""

from typing import NamedTuple

import regex

from dragoman.core.text.function_words import (
    ARTICLES_AND_POSSESSIVES,
    CLAUSE_OPENERS,
    NON_FINAL_WORDS,
)
from dragoman.core.text.given_names import is_given_name

_LABEL = regex.compile(
    r"""(?P<emphasis>\*\*|__|<b>|<strong>|)
        (?P<name>(?P<first_word>\p{L}[\w'’-]{0,30}+)\.?
            (?:\ (?:\#?[\p{Lu}\d][\w'’-]{0,30}+\.?(?:\ \p{Lu}[\w'’-]{0,30}+)?|\p{Ll}{1,15}+))?)
        (?:\ \([^()]{1,30}\))?
        (?:\*\*|__|</b>|</strong>)?\s?:(?:\*\*|__|</b>|</strong>)?+(?=\s|$)""",
    regex.VERBOSE,
)
_SPEAKER = regex.compile(
    r"(?i:speaker|locuteur|locutrice|intervenante?)[ _]?(?:\#?\d+|\p{Lu})|\p{Lu}\d*"
    r"|(?i:mr|mrs|ms|miss|dr|prof|m|mme|mlle)\.? \p{Lu}.*"
)
_PREVIOUS_LINE_END = regex.compile(r"(?r)(\w+) *\r?\n[ >]*")
_LOG_LEVELS = frozenset(
    """note notice info warning error debug alert reminder update status important
    remarque attention avertissement erreur alerte rappel""".split()
)


class Label(NamedTuple):
    end: int  # The offset after the colon.
    is_speaker: bool  # False if the label may be an ordinary word, which must be translated.


def match_label(text: str, start: int, end: int, follows_timestamp: bool) -> Label | None:
    """The label with which `text[start:end]` begins."""
    match = _LABEL.match(text, start, end)
    if not match:
        return None
    name, first_word = match["name"], match["first_word"].lower()
    is_capitalized = all(not word[0].islower() for word in name.split())
    has_given_name = is_given_name(first_word)
    is_user_name = follows_timestamp and (is_capitalized or " " not in name)
    if (
        _SPEAKER.fullmatch(name)
        or (has_given_name and is_capitalized)
        or (is_user_name and first_word not in _LOG_LEVELS)
    ):
        return Label(match.end(), is_speaker=True)
    is_clause = has_given_name or (
        not is_capitalized
        and (first_word in CLAUSE_OPENERS or first_word in ARTICLES_AND_POSSESSIVES)
    )
    if name[0].islower() or is_clause or _continues_previous_line(text, start):
        return None
    return Label(match.end(), is_speaker=False)


def _continues_previous_line(text: str, start: int) -> bool:
    match = _PREVIOUS_LINE_END.match(text, max(start - 40, 0), start)
    return match is not None and (match[1] in NON_FINAL_WORDS or match[1] == "of")
