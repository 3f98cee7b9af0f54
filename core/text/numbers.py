"""Writes a quantity as the target language does, and leaves other numbers as typed."""

from functools import cache
from typing import NamedTuple

import regex
lazy from babel import Locale, UnknownLocaleError

from dragoman.core.common.languages import get_language_code
from dragoman.core.common.types import LanguagePair, Span

UNIT_PATTERN = r"""(?-i: °[ ]?[CF]? | (?: km/h | m/s | mph | rpm | dpi | fps | ppm | px | pt
    | min | ms | [kmµμ]?g | mcg | [cdm]?[lL] | [kcmµμn]?m[²³]? | ha | oz | lbs? | ft | k?cal
    | IU | mmol | mmHg | [kKMGT]i?[Bb](?:ps)? | [KMGT]o | [kMG]?Hz | [kMG]?Wh? | mAh?
    | k?V | dB )(?:/[a-zA-Z]{1,3})?
    (?![\w@'’]|\.\w|-\p{L}) )"""

_SHORT_DECIMAL = regex.compile(r"\d\d?\.\d\d?")  # May be a quantity or a version.
_VERSION_CONTEXT = regex.compile(
    r"""(?i: \b(?:(?:up|down)grad\w+|updat\w+|install\w*|releases?d?|versions?|firmware)\b.{0,40}
           | (?:\b(?:article|build|chapter|clause|exercise|fig\.|figure|item|lesson|paragraph|patch
                     |point|rule|section|step|table)s?|§)\ ?(?:[\d.]+(?:,|\ and|\ or|\ to)\ )* )$
      | \w\ \p{Lu}[\p{L}.]+\ $""",
    regex.VERBOSE,
)
_QUANTITY_PREFIX = regex.compile(
    r"\b(?:about|add|are|around|by|costs?|is|nearly|of|only|over|than|was|were) $", regex.I
)
_QUANTITY_SUFFIX = regex.compile(r"[ -](?:\p{Ll}{3,}s|[bm]illion|per ?cent|feet|hour|inch|year)\b")
_PRODUCT_SUFFIX = regex.compile(r" (?:adds|fixes|has|is|was|will)\b")
_PART_SEPARATOR = regex.compile(r"(, |(?<=\d)[–-])")
_CODE_LIKE = regex.compile(r"^\+\d+ |[(/]|-\d+-")
_DIGIT_GROUP = regex.compile(r"\d{1,3}(?:[\s,.'’]\d{3})+(?!\d)|\d+")
_AMOUNT = regex.compile(
    r"(?P<sign>[-−+]?)(?:(?P<symbol>\p{Sc})(?P<digits>\d(?:.*\d)?)"
    r"|(?P<digits>\d(?:.*\d)?)\s?(?P<symbol>[\p{Sc}%]))"
)
_MAGNITUDE_SUFFIX = regex.compile(r"[ -](?:thousand|(?:[bm]|tr)illion)", regex.I)
_POSITIONAL_PARAMETER = regex.compile(r"\$\d")  # May be a price or a field, as in "Welcome, $1".
_PRICE_PREFIX = regex.compile(r"\b(?:costs?|only|owes?(?: \w+)?|paid|pay|spent) $", regex.I)
_CLDR_NUMBER = regex.compile(r"[#0][#0,.]*")


class _NumberFormat(NamedTuple):
    group: str
    decimal: str
    currency: str = "¤#"  # "¤" stands for the symbol and "#" for the digits, here and in `percent`.
    percent: str = "#¤"


def uses_space_grouping(language: str) -> bool:
    number_format = _get_number_format(language)
    return number_format is not None and number_format.group.isspace()


def localize_number(text: str, span: Span, languages: LanguagePair) -> str:
    """The number at `span` of `text`, as the target language writes it."""
    start, end = span
    number = text[start:end]
    source, target = map(_get_number_format, languages)
    if number.isdecimal() or not source or not target:
        return number
    is_quantity = _QUANTITY_PREFIX.search(text, 0, start) or _QUANTITY_SUFFIX.match(text, end)
    if _SHORT_DECIMAL.fullmatch(number) and not is_quantity:
        return number
    localized = "".join(
        _convert_separators(part, source, target) for part in _PART_SEPARATOR.split(number)
    )
    may_be_field = _POSITIONAL_PARAMETER.fullmatch(number) and not _PRICE_PREFIX.search(
        text, 0, start
    )
    if may_be_field or _MAGNITUDE_SUFFIX.match(text, end):
        return localized
    return _position_symbol(localized, target)


def is_numeric_id(text: str, span: Span, language: str) -> bool:
    """Whether the number at `span` is a version, a date or a telephone number: no quantity."""
    start, end = span
    number = text[start:end]
    if number.isdecimal() or not any(map(str.isdecimal, number)):
        return False
    if _SHORT_DECIMAL.fullmatch(number):
        follows_product = text[:start].istitle() and _PRODUCT_SUFFIX.match(text, end)
        is_labeled = _VERSION_CONTEXT.search(text, max(start - 60, 0), start) or follows_product
        return bool(is_labeled) and not _QUANTITY_SUFFIX.match(text, end)
    pattern = _get_quantity_pattern(_get_number_format(language) or _NumberFormat(",", "."))
    parts = _PART_SEPARATOR.split(number)[::2]
    return bool(_CODE_LIKE.search(number)) or not all(map(pattern.fullmatch, parts))


def get_digit_groups(text: str) -> list[str]:
    """The runs of digits in ASCII, without thousands separators or leading zeros."""
    return [
        "".join(str(int(digit)) for digit in group if digit.isdecimal()).lstrip("0") or "0"
        for group in _DIGIT_GROUP.findall(text)
    ]


@cache
def _get_number_format(language: str) -> _NumberFormat | None:
    def simplify_pattern(pattern: str) -> str:
        """Omits the negative subpattern and the direction marks of a CLDR pattern."""
        positive = pattern.partition(";")[0].replace("%", "¤")
        return _CLDR_NUMBER.sub("#", regex.sub(r"\p{Cf}", "", positive))

    try:
        locale = Locale(get_language_code(language) or "unknown")
    except UnknownLocaleError, ValueError:
        return None
    symbols = locale.number_symbols["latn"]
    return _NumberFormat(
        symbols["group"],
        symbols["decimal"],
        simplify_pattern(locale.currency_formats["standard"].pattern),
        simplify_pattern(locale.percent_formats[None].pattern),
    )


@cache
def _get_quantity_pattern(number_format: _NumberFormat) -> regex.Pattern[str]:
    """Captures the prefix, the integer part, the fraction and the unit."""
    group = r"\s" if number_format.group.isspace() else regex.escape(number_format.group)
    decimal = regex.escape(number_format.decimal)
    integer = rf"[1-9]\d{{0,2}}(?:{group}\d{{3}})+|\d+"
    return regex.compile(rf"([^\d.]*)({integer})(?:{decimal}(\d+))?(\D*)")


def _convert_separators(number: str, source: _NumberFormat, target: _NumberFormat) -> str:
    if not (match := _get_quantity_pattern(source).fullmatch(number)):
        return number
    prefix, integer, fraction, unit = match.groups()
    decimals = target.decimal + fraction if fraction else ""
    return f"{prefix}{regex.sub(r'\D', target.group, integer)}{decimals}{unit}"


def _position_symbol(number: str, target: _NumberFormat) -> str:
    """Moves a currency or percent sign to where the target language writes it: "5 $", "50 %"."""
    if not (match := _AMOUNT.fullmatch(number)):
        return number
    pattern = target.percent if match["symbol"] == "%" else target.currency
    return match["sign"] + pattern.replace("#", match["digits"]).replace("¤", match["symbol"])
