"""Distinguishes the lines of a hard-wrapped sentence from a list of separate lines.

Each line break gets a score from the words and line lengths around it. A run of breaks with
positive scores gets one more point for starting like a sentence, and one for ending like one.
"""

import re
from collections.abc import Iterable, Iterator

import regex

from dragoman.core.common.types import Span
from dragoman.core.text.abbreviations import AbbreviationType, classify_abbreviation
from dragoman.core.text.function_words import (
    ARTICLES_AND_POSSESSIVES,
    NON_FINAL_WORDS,
    RARELY_FINAL_WORDS,
    SENTENCE_OPENERS,
)
from dragoman.core.text.inline_tags import TagType
from dragoman.core.text.letter_formulas import is_salutation_or_closing
from dragoman.core.text.line_wrapping import HYPHENS, LINE_BREAK
from dragoman.core.text.structure import Passage
from dragoman.core.text.unicode import UNSPACED

_JOIN_SCORE = 3
_MIN_WRAP_WIDTH = 40  # In columns. The length of a shorter line is no evidence of wrapping.
_MIN_FILL_RATIO = 0.8  # Of the next line's width.
_MIN_WORD_COUNT = 3

_CLOSERS = rf"""(?:\s?[\p{{Pe}}\p{{Pf}}"'*_]|</\w+>|{TagType.CLOSE}.){{0,8}}"""
_FINAL_PUNCTUATION = regex.compile(rf"(?r)[\p{{Sentence_Terminal}}…:：]{_CLOSERS}")
_SENTENCE_END = regex.compile(
    rf"\p{{Sentence_Terminal}}(?<!\.\.){_CLOSERS}(?:$|\s(?<!\b(?:\p{{Lu}}|[DM]rs?|Ms)\.\s))"
    r"|[。！？]|:$"
)
_FIRST_WORD = re.compile(r"(?:<[^<>]{1,500}>|[\W_]){0,20}+([^\W_]*)")
_UNSPACED_CHARACTER = regex.compile(f"[{UNSPACED}]")


def join_wrapped_passages(
    text: str, passages: Iterable[Passage], language_code: str
) -> Iterator[Span]:
    """Merges the consecutive `passages` that a line break divides in the middle of a sentence."""
    run: list[Span] = []
    scores: list[int] = []  # One per line break of `run`.
    previous_depth = None
    for start, end, quote_depth in passages:
        if run:
            previous_start, previous_end = run[-1]
            score = 0
            if quote_depth is not None and quote_depth == previous_depth:
                line, next_line = text[previous_start:previous_end], text[start:end]
                score = _score_line_break(line, next_line, bool(scores), language_code)
            if score and LINE_BREAK.fullmatch(text, previous_end, start):
                scores.append(score)
            elif scores:
                yield from _join_run(text, run, scores)
                run, scores = [], []
            else:
                yield run.pop()
        run.append((start, end))
        previous_depth = quote_depth
    if run:
        yield from _join_run(text, run, scores)


def _join_run(text: str, run: list[Span], scores: list[int]) -> Iterator[Span]:
    lines = [text[start:end] for start, end in run]
    has_sentence_end = [bool(_SENTENCE_END.search(line)) for line in lines]
    is_capitalized = [_get_first_word(line)[:1].isupper() and not line.isupper() for line in lines]
    last_end_index = max((index for index, flag in enumerate(has_sentence_end) if flag), default=0)
    start = run[0][0]
    has_started = False
    for index, score in enumerate(scores):
        line = lines[index]
        has_started = has_started or has_sentence_end[index] or not _get_first_word(line).islower()
        # A distant period says little about capitalized list items, or lower-case menu items.
        is_list = all(is_capitalized[index : index + 3]) or (
            not has_started and len(line) < _MIN_WRAP_WIDTH
        )
        will_end = has_sentence_end[index + 1] or (index < last_end_index and not is_list)
        extends_paragraph = start < run[index][0] and lines[index + 1][0].islower()
        if score + has_started + (will_end or extends_paragraph) < _JOIN_SCORE:
            yield start, run[index][1]
            start = run[index + 1][0]
    yield start, run[-1][1]


def _score_line_break(line: str, next_line: str, follows_wrap: bool, language_code: str) -> int:
    """Returns 0 if the lines are separate, and `_JOIN_SCORE` if they are certainly one sentence."""
    if line[-1] == ".":
        return _score_period(line, next_line, language_code)
    if not line[-1].isalnum():
        if line[-1] in "?!" or _FINAL_PUNCTUATION.match(line):
            return 0
        if line[-1] in HYPHENS and line[-2:-1].isalnum() and next_line[0].isalnum():
            return _JOIN_SCORE
        if line[-1] == "," and not follows_wrap and is_salutation_or_closing(line):
            return 0

    words = line.split()
    is_all_capitals = line.isupper() and next_line.isupper()
    last_word = words[-1].lower() if is_all_capitals else words[-1]
    next_word = _get_first_word(next_line)
    is_next_capitalized = next_word[:1].isupper() and not is_all_capitals
    if last_word in NON_FINAL_WORDS and len(words) >= _MIN_WORD_COUNT:
        return 2 + (not is_next_capitalized and (follows_wrap or len(words) > _MIN_WORD_COUNT))
    is_dangling = last_word in RARELY_FINAL_WORDS or last_word in NON_FINAL_WORDS

    if is_next_capitalized:  # A name, or the start of a separate line.
        if next_word.lower() in SENTENCE_OPENERS and next_word != "I":
            return 0
        is_prose = (
            line[0].islower()
            or ". " in line
            or (len(line) >= _MIN_WRAP_WIDTH and (follows_wrap or not _is_title_case(words)))
        )
        score = int(is_dangling or (is_prose and _is_line_full(line, next_line)))
    else:
        is_lower_case = next_word[:1].islower()
        is_wide = _get_width(line) >= _MIN_WRAP_WIDTH or (follows_wrap and not is_lower_case)
        is_full = is_wide and _is_line_full(line, next_line)
        score = is_lower_case + is_dangling + is_full + (line[-1] in "，、")
    return score if score and _are_phrases(line, next_line, follows_wrap or is_dangling) else 0


def _is_line_full(line: str, next_line: str) -> bool:
    """Whether `line` has no room for the next word, judging by the width of `next_line`."""
    next_word_width = 0 if _UNSPACED_CHARACTER.match(next_line) else len(next_line.split()[0]) + 1
    return _get_width(line) + next_word_width >= _MIN_FILL_RATIO * _get_width(next_line)


def _are_phrases(line: str, next_line: str, is_continuation_likely: bool) -> bool:
    """Whether both lines are longer than a typical list item."""
    if not line.isascii() and _UNSPACED_CHARACTER.search(line):
        return True
    words, next_words = line.split(), next_line.split()
    min_word_count = _MIN_WORD_COUNT - is_continuation_likely
    is_phrase = (
        len(words) >= min_word_count
        or len(line) >= _MIN_WRAP_WIDTH / 2
        or (len(words) > 1 and words[0].lower() in SENTENCE_OPENERS)
    )
    return is_phrase and (
        len(next_words) >= min_word_count
        or len(next_line) >= _MIN_WRAP_WIDTH / 2
        or next_words[0] in ARTICLES_AND_POSSESSIVES
        or next_line[-1] in HYPHENS
        or bool(_SENTENCE_END.search(next_line))
    )


def _score_period(line: str, next_line: str, language_code: str) -> int:
    """A line that ends in an abbreviation may continue."""
    word = line[line.rfind(" ") + 1 : -1].lstrip("(")
    match classify_abbreviation(word, language_code):
        case None:
            return int(len(word) == 1 and word.isupper() and next_line[0].islower())
        case AbbreviationType.NUMBER_PREFIX:
            return int(next_line[0].isdigit())
        case AbbreviationType.PREFIX:
            return 2
        case _:
            return int(word in ("Dr", "Ms") or not next_line[0].isupper())


def _get_first_word(line: str) -> str:
    match = _FIRST_WORD.match(line)
    return match[1] if match else ""


def _get_width(line: str) -> int:
    return len(line) if line.isascii() else len(line) + len(_UNSPACED_CHARACTER.findall(line))


def _is_title_case(words: list[str]) -> bool:
    return all(not word[0].islower() for word in words if len(word) > 4)
