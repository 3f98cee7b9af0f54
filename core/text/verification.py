"""Checks that a translation preserves its source's protected spans and invents nothing."""

from collections import Counter
from collections.abc import Sequence

import regex

from dragoman.core.common.languages import get_language_code
from dragoman.core.text.numbers import get_digit_groups
from dragoman.core.text.placeholders import SpanValue
from dragoman.core.text.preparation import PreparedSentence
from dragoman.core.text.profile import TextProfile
from dragoman.core.text.protected_spans import SpanType
from dragoman.core.text.times import has_day_period, parse_time, uses_24_hour_clock
from dragoman.core.text.unicode import LETTER, SPACED_LETTER, UNSPACED, collapse_whitespace

# To or from these languages, a correct translation often changes the order of numbers.
_REORDERING_LANGUAGES = frozenset(
    "am az bn eu fa gu hi hu ja kk kn ko ml mn mr my ne pa si ta te tr ur uz yue zh".split()
)
# These count in units of 10,000 and number their months, so the digits may differ.
_MYRIAD_LANGUAGES = frozenset(["ja", "ko", "yue", "zh"])
_MAGNITUDE = regex.compile(r"\d\s?(?:[万萬亿億月만억월]|(?:[bm]|tr)illi[oa])")
# Words that a translation may write in digits.
_NUMBER_WORDS = {
    "en": regex.compile(
        r"""\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twel|thir|forty|fift|hundred
                 |thousand|million|billion|dozen|first|second|half|quarter|decade|noon|midnight|fortnight)""",
        regex.I | regex.VERBOSE,
    ),
    "fr": regex.compile(
        r"""\b(?:deux|trois|quat|cinq|six|sept|huit|neu[fv]|dix|onz|douz|treiz|quinz|seiz|vingt|trent
                 |quarant|soixant|cent|mill|premi|demi|midi|minuit|(?-i:[IVX]+e))""",
        regex.I | regex.VERBOSE,
    ),
}
_DEFAULT_NUMBER_WORD_COUNT = 3
_UNSPACED_CHARACTER = regex.compile(rf"[{UNSPACED}\p{{Hangul}}]")
_CURRENCY = regex.compile(r"\p{Sc}")
_NEGATIVE_NUMBER = regex.compile(r"(?<![\w)])[-−]\p{Sc}?\d")
_ROMAN_NUMERAL = regex.compile(r"\b(?:[IVX]+(?=(?:er?|ème)\b)|[IVX]{2,}\b)")
_ROMAN_VALUES = {
    "X" * (value // 10) + " I II III IV V VI VII VIII IX".split(" ")[value % 10]: value
    for value in range(1, 40)
}
_MAX_LENGTH_RATIO, _LENGTH_MARGIN = 2.0, 16


def is_translation_valid(
    prepared: PreparedSentence, translation: str, symbols: Sequence[str], profile: TextProfile
) -> bool:
    """`symbols` are the placeholders that the network generated, in order."""
    ordered = get_ordered_symbols(prepared, profile)
    if ordered and [symbol for symbol in symbols if symbol in ordered] != ordered:
        return False
    if not _has_each_term(prepared.values, translation):
        return False
    if not prepared.text:
        return True
    body = translation.removeprefix(prepared.prefix).removesuffix(prepared.suffix)
    # The textbook recipe is exempt, since its repetitions are what its lesson shows.
    if (profile.can_copy or profile.folds_case) and not _has_plausible_length(prepared, body):
        return False
    if profile.can_copy:
        return _has_each_value(prepared, body, profile)
    has_each_name = _has_each_name(prepared, translation, profile)
    return has_each_name and not _ends_at_parenthesis(prepared, translation)


def get_ordered_symbols(prepared: PreparedSentence, profile: TextProfile) -> list[str]:
    """The placeholders of numbers, if there are several and they must keep their order."""
    numeric = {value.symbol for value in prepared.values if value.symbol and value.kind.is_numeric}
    if len(numeric) < 2 or not _REORDERING_LANGUAGES.isdisjoint(
        map(get_language_code, profile.languages)
    ):
        return []
    return [value.symbol for value in prepared.values if value.symbol in numeric]


def _ends_at_parenthesis(prepared: PreparedSentence, translation: str) -> bool:
    """Whether the words after the source's last parenthesis are omitted."""
    source_tail = prepared.plain.content.text.rpartition(")")
    has_source_tail = source_tail[1] and LETTER.search(source_tail[2])
    return bool(has_source_tail) and not LETTER.search(translation.rpartition(")")[2])


def _has_each_name(prepared: PreparedSentence, translation: str, profile: TextProfile) -> bool:
    source = prepared.masked.text
    names = profile.lexicon.find_copied_names(source) if profile.lexicon else []
    return all(source[start:end] in translation for start, end, _ in names)


def _has_each_term(values: list[SpanValue], translation: str) -> bool:
    """Each term occurs as often as in the source. Only an opening capital may differ."""
    for target in {value.target_text for value in values if value.is_term}:
        capitalized = target[:1].upper() + target[1:]
        term = rf"(?:{regex.escape(target)}|^\W*{regex.escape(capitalized)})"
        if not _UNSPACED_CHARACTER.search(target):
            term = rf"(?<!{SPACED_LETTER}){term}(?!{SPACED_LETTER})"
        pattern = regex.compile(term, regex.V1)
        expected_count = sum(len(pattern.findall(value.target_text)) for value in values)
        if len(pattern.findall(translation)) != expected_count:
            return False
    return True


def _has_plausible_length(prepared: PreparedSentence, translation: str) -> bool:
    def measure_length(text: str) -> int:
        return len(text) + 3 * len(_UNSPACED_CHARACTER.findall(text))

    source_length = measure_length(prepared.plain.content.text) + sum(
        len(v.target_text) for v in prepared.values if v.is_term or v.kind == SpanType.CODE
    )
    is_too_long = measure_length(translation) > _MAX_LENGTH_RATIO * source_length + _LENGTH_MARGIN
    return not is_too_long and any(map(str.isalnum, translation))


def _has_each_value(prepared: PreparedSentence, translation: str, profile: TextProfile) -> bool:
    source = prepared.plain.content.text
    remainder = collapse_whitespace(translation)
    for value in sorted(prepared.values, key=lambda value: -len(value.target_text)):
        target = collapse_whitespace(value.target_text)
        if value.is_verbatim:
            if target not in remainder and not value.is_term:
                return False
            remainder = remainder.replace(target, " \0 ", 1)
    quantities = [value for value in prepared.values if not value.is_verbatim]
    counts_myriads = not _MYRIAD_LANGUAGES.isdisjoint(map(get_language_code, profile.languages))
    if counts_myriads and _MAGNITUDE.search(f"{source} {translation}"):
        return True
    if remainder.count("(") != remainder.count(")"):
        return False
    if not set(_CURRENCY.findall(remainder)) <= set(_CURRENCY.findall(source)) and _CURRENCY.search(
        source
    ):
        return False
    negative_count = sum(bool(_NEGATIVE_NUMBER.match(value.source_text)) for value in quantities)
    return negative_count <= len(_NEGATIVE_NUMBER.findall(remainder)) and (
        _has_same_digits(quantities, source, remainder, profile)
        or _has_same_digits(quantities, source, _replace_roman_numerals(remainder, source), profile)
    )


def _replace_roman_numerals(translation: str, source: str) -> str:
    """French writes "19th century" as "XIXe siècle". A numeral in `source` is left alone."""

    def format_digits(match: regex.Match[str]) -> str:
        value = _ROMAN_VALUES.get(match[0])
        return str(value) if value and match[0] not in source else match[0]

    return _ROMAN_NUMERAL.sub(format_digits, translation)


def _has_same_digits(
    quantities: list[SpanValue], source: str, translation: str, profile: TextProfile
) -> bool:
    groups: list[str | None] = [*get_digit_groups(translation)]
    source_groups = Counter[str | None]()
    for value in sorted(quantities, key=lambda value: -len(value.source_text)):
        variants = _get_digit_variants(value, translation, profile.languages[1])
        source_groups.update(*variant for variant in variants)
        matches = (
            slice(index, index + len(variant))
            for variant in variants
            for index in range(len(groups) - len(variant) + 1)
            if groups[index : index + len(variant)] == variant
        )
        if (match := next(matches, None)) is None:
            return False
        groups[match] = [None]
    if not (extra_groups := [group for group in groups if group]):
        return True
    number_words = _NUMBER_WORDS.get(get_language_code(profile.languages[0]) or "")
    allowed_count = (
        len(number_words.findall(source)) if number_words else _DEFAULT_NUMBER_WORD_COUNT
    )
    return len(extra_groups) <= allowed_count and source_groups.keys().isdisjoint(extra_groups)


def _get_digit_variants(value: SpanValue, translation: str, language: str) -> list[list[str]]:
    """The sequences of digit groups that render `value` correctly, longest first."""
    typed = get_digit_groups(value.source_text)
    variants = [get_digit_groups(value.target_text)]
    if value.kind == SpanType.TIME:
        hour, minute = parse_time(value.target_text)
        variants += [[str(hour), str(minute)], [str(hour)] if not minute else variants[0]]
        is_period_kept = has_day_period(translation) or not uses_24_hour_clock(language)
        if is_period_kept:
            variants += [
                typed,
                [str(hour % 12 or 12), str(minute)],
                [str(hour % 12 or 12)] if not minute else typed,
            ]
    elif regex.fullmatch(r"19\d0", value.source_text) and value.attaches_right:
        variants.append([value.source_text[2:]])  # "The 1990s" may become "les années 90".
    return sorted(variants, key=len, reverse=True)
