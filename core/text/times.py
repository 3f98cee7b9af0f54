"""Times of day: their patterns, and how the target language writes them."""

from functools import cache
from typing import NamedTuple

import regex
lazy from babel import Locale, UnknownLocaleError

from dragoman.core.common.languages import get_language_code
from dragoman.core.common.types import LanguagePair, Span

_CLOCK_FACE = r"(?:1[0-2]|0?[1-9])(?:[:.][0-5]\d)?"
_TWELVE_HOUR = rf"{_CLOCK_FACE}\s?[ap](?:\.[ ]?m\b\.?|m\b)"
# In "from 3 to 5 pm", "pm" applies to both times.
_RANGE_START = rf"(?<=\b(?i:between|from)[ ]){_CLOCK_FACE}"
_RANGE_WORD = r"[ ](?:and|till?|to|until)[ ]"
_ENGLISH = rf"{_TWELVE_HOUR}|{_RANGE_START}(?={_RANGE_WORD}{_TWELVE_HOUR})"
_RANGE = regex.compile(rf"{_RANGE_START}{_RANGE_WORD}({_TWELVE_HOUR})", regex.I)
_HOUR = r"(?:2[0-4]|[01]?\d)"
_FRENCH = rf"""{_HOUR}\s?h(?:\s?[0-5]\d)?\b
  | (?<=\b(?:à|vers|dès)[ ]){_HOUR}\sheures?\b(?:\s[0-5]\d\b)?(?![ ](?:d[eu'’]|et[ ]|moins|par))"""
_PARTS = regex.compile(r"(\d+)(?:\D*?(\d\d))?\s?(?:([ap])\.? ?m)?", regex.I)
# The "3" of "at 3 or 5 pm" is read as a number, so the time after it must keep its "pm".
_AFTER_AMBIGUOUS_HOUR = regex.compile(
    rf"\d(?:\s?(?:[–-]|or)\s?|(?<!{_RANGE_START}){_RANGE_WORD})$", regex.I
)
_RESCHEDULING = regex.compile(
    r"\b(?:br(?:ing|ought)|chang|mov|push|reschedul|shift|switch).{0,60} from $", regex.I
)
_FRENCH_PREPOSITION = regex.compile(r"\b(?:à|vers|dès) $", regex.I)


class TimeOfDay(NamedTuple):
    hour: int  # On the 24-hour clock.
    minute: int


def get_time_pattern(language_code: str | None) -> str:
    """A verbose pattern. "am" and "h" mark a time only in some languages."""
    forms = {"en": _ENGLISH, "fr": _FRENCH, None: _TWELVE_HOUR}.get(language_code, "(?!)")
    return rf"(?<![\p{{Latin}}\d.:])(?:{forms}|{_HOUR}:[0-5]\d(?!\d|[.,:–-]\d))"


def parse_time(text: str) -> TimeOfDay:
    """`text` is a match of `get_time_pattern`."""
    [(hour, minute, period), *_] = _PARTS.findall(text)
    hour = int(hour) % 12 + 12 * (period.lower() == "p") if period else int(hour)
    return TimeOfDay(hour, int(minute or 0))


def has_day_period(text: str) -> bool:
    return regex.search(r"(?<![\p{L}.])[ap]\.? ?m\b", text, regex.I) is not None


def localize_time(text: str, span: Span, languages: LanguagePair) -> str:
    """The time at `span` of `text`, as the target language writes it."""
    start, end = span
    typed, target = text[start:end], get_language_code(languages[1])
    hour, minute = parse_time(typed)
    if time_range := _RANGE.match(text, start):
        # A duration starts before its end. A rescheduled time is the nearest, before or after.
        max_hours_after_end = 5 if _RESCHEDULING.search(text, 0, start) else 0
        latest_hour = parse_time(time_range[1]).hour + max_hours_after_end
        hour = (latest_hour - (latest_hour - hour) % 12) % 24
    if time_range or has_day_period(typed):
        if not uses_24_hour_clock(languages[1]) or _AFTER_AMBIGUOUS_HOUR.search(text, 0, start):
            return typed
        if target == "fr":
            return f"{hour}\u00a0h" + f"\u00a0{minute:02}" * bool(minute)
        return f"{hour}:{minute:02}"
    if "h" not in typed.lower() or target in ("fr", None):
        return typed
    if typed[-1].isdecimal():
        return f"{hour}:{minute:02}"
    if not _FRENCH_PREPOSITION.search(text, 0, start):  # "2 h" may be a duration.
        return typed
    if target != "en":
        return f"{hour}:00"
    return f"{hour - 12} pm" if 12 < hour < 24 else f"{hour} o'clock"


@cache
def uses_24_hour_clock(language: str) -> bool:
    try:
        return "H" in Locale(get_language_code(language) or "en").time_formats["short"].pattern
    except UnknownLocaleError, ValueError:
        return False
