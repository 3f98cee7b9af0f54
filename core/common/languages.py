"""A language is a string: a BCP 47 tag ("en", "zh-Hant"), a free name, or "" for unknown."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

lazy from babel import Locale
lazy from babel.core import get_global

_TAG_PATTERN = re.compile(r"[a-z]{2,3}(?:[-_@][a-z0-9]{1,8})*")
_QUALIFIED_NAME_PATTERN = re.compile(r"(?P<name>[^()]+?) ?\((?P<qualifiers>.+)\)")
_SPECIAL_CODES = {"mis", "mul", "und", "zxx"}
# Column headers name languages in their author's language: "Anglais", "Deutsch", "中文".
_NAMING_LOCALES = "ar cs da de el es fa fi fr he hi hu id it ja ko nl pl pt ro ru sv th tr uk vi zh"
# Corpora and models use these codes interchangeably.
_EQUIVALENT_CODES = {"no": "nb", "fil": "tl"}


class _Tag(NamedTuple):
    code: str
    script: str = ""
    region: str = ""

    def __str__(self) -> str:
        return "-".join(filter(None, self))


def get_language_code(language: str) -> str | None:
    """The base code of a tag ("en-GB", "eng") or of a name ("English", "anglais")."""
    tag = _parse_language(language)
    return tag.code if tag else None


def get_language_name(language: str) -> str:
    """The English name, such as "Portuguese (Brazil)". A free name is returned unchanged."""
    tag = _parse_language(language)
    if not tag:
        return language.strip()
    name, locale = _get_english_names()[tag.code], Locale("en")
    qualifiers = [
        *filter(None, (locale.scripts.get(tag.script), locale.territories.get(tag.region)))
    ]
    return f"{name} ({', '.join(qualifiers)})" if qualifiers else name


def normalize_language(language: str) -> str:
    """The stored form: a tag that keeps script and region ("pt-BR"), or else the free name."""
    return str(_parse_language(language) or unicodedata.normalize("NFC", language.strip()))


def get_base_language(language: str) -> str:
    """Like `normalize_language`, but without script and region."""
    return get_language_code(language) or normalize_language(language)


def get_language_key(language: str) -> str:
    """A dictionary key that all spellings and variants of a language share."""
    base_language = _fold_case(get_base_language(language))
    return _EQUIVALENT_CODES.get(base_language, base_language)


def is_same_language(first: str, second: str) -> bool:
    """Ignores script and region. An unknown language equals no other."""
    return bool(first.strip()) and get_language_key(first) == get_language_key(second)


def get_language_distance(available: str, requested: str) -> int | None:
    """How well `available` serves `requested`: 0 is exact, and None is not at all.

    A bare code serves every variant, and any region serves another. Two variants in different
    scripts (zh-Hans and zh-TW) do not match.
    """
    if not is_same_language(available, requested):
        return None
    first, second = _parse_language(available), _parse_language(requested)
    if not first or not second or first[1:] == second[1:]:
        return 0
    if get_script(available) != get_script(requested):
        return None if any(first[1:]) and any(second[1:]) else 3
    return 2 if first.region and first.region != second.region else 1


def get_script(language: str) -> str:
    """The ISO 15924 code of the stated or most likely script ("Hant" for zh-TW), or ""."""
    tag = _parse_language(language)
    if not tag:
        return ""
    likely_tags = get_global("likely_subtags")
    likely_tag = likely_tags.get(f"{tag.code}_{tag.region}") or likely_tags.get(tag.code) or "_"
    return tag.script or str(likely_tag).split("_")[1]


def list_languages() -> dict[str, str]:
    """English names by base code, sorted by name."""
    return dict(sorted(_get_english_names().items(), key=lambda item: _fold_case(item[1])))


@lru_cache(maxsize=1024)
def _parse_language(language: str) -> _Tag | None:
    text = _fold_case(language)
    if _TAG_PATTERN.fullmatch(text) and (tag := _parse_tag(text)):
        return tag
    # Most candidates are sentences: reject them without loading the name tables.
    if not text or re.search(r"[!?\d]|\.(?!.*\)$)", text):
        return None
    if tag := _get_tags_by_english_name().get(text) or _parse_qualified_name(text):
        return tag
    return _get_tags_by_foreign_name().get(text)


def _parse_tag(text: str) -> _Tag | None:
    """Subtags other than a known script and a known region are dropped."""
    code, *subtags = re.split("[-_@]", text)
    code, *implied_subtags = _resolve_alias(code).split("_")
    if code not in _get_english_names():
        return None
    if "x" in subtags:  # The rest is for private use.
        del subtags[subtags.index("x") :]
    subtags += implied_subtags
    locale = Locale("en")
    # gettext spells scripts out, as in sr@latin.
    scripts = ({"latin": "Latn", "cyrillic": "Cyrl"}.get(s, s.title()) for s in subtags)
    script = next((s for s in scripts if s in locale.scripts), "")
    region = next((s for s in map(str.upper, subtags) if s in locale.territories), "")
    return _Tag(code, script, region)


def _parse_qualified_name(text: str) -> _Tag | None:
    """The inverse of `get_language_name` for a language with a script or a region."""
    match = _QUALIFIED_NAME_PATTERN.fullmatch(text)
    if not match or not (tag := _get_tags_by_english_name().get(match["name"])):
        return None
    subtags = [_get_subtags_by_name().get(name, "") for name in match["qualifiers"].split(", ")]
    return _parse_tag("-".join([tag.code, *subtags])) if all(subtags) else None


def _fold_case(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip()).casefold()


def _resolve_alias(code: str) -> str:
    """Replaces a three-letter or deprecated code: "fra" with "fr", "sh" with "sr_Latn"."""
    # CLDR lists Tagalog under "fil"; corpora use "tl".
    if code in ("tl", "tgl"):
        return "tl"
    return str(get_global("language_aliases").get(code) or code)


@cache
def _get_english_names() -> dict[str, str]:
    return {
        code: name
        for code, name in Locale("en").languages.items()
        if code not in _SPECIAL_CODES and "_" not in code and _resolve_alias(code) == code
    }


@cache
def _get_tags_by_english_name() -> dict[str, _Tag]:
    tags = {_fold_case(name): tag for tag, name in Locale("en").languages.items()}
    tags |= {"farsi": "fa", "mandarin": "zh", "mandarin chinese": "zh"}
    return {name: parsed for name, tag in tags.items() if (parsed := _parse_tag(tag))}


@cache
def _get_subtags_by_name() -> dict[str, str]:
    locale = Locale("en")
    return {
        _fold_case(name): subtag
        for subtag, name in {**locale.scripts, **locale.territories}.items()
    }


@cache
def _get_tags_by_foreign_name() -> dict[str, _Tag]:
    """Only languages with two-letter codes: the names of rarer ones are often common words."""
    return {
        _fold_case(name): _Tag(code)
        for locale in _NAMING_LOCALES.split()
        for code, name in Locale(locale).languages.items()
        if len(code) == 2 and code in _get_english_names()
    }
