"""What document formats record about a language: its tag, region and direction."""

from dataclasses import dataclass
from functools import cache

lazy from babel.core import get_global, parse_locale

from dragoman.core.common.languages import get_language_code, normalize_language

_RIGHT_TO_LEFT_SCRIPTS = {"Adlm", "Arab", "Hebr", "Mand", "Nkoo", "Rohg", "Samr", "Syrc", "Thaa"}
_EAST_ASIAN_SCRIPTS = {"Hans", "Hant", "Jpan", "Kore"}


@dataclass(frozen=True)
class DocumentLocale:
    tag: str  # BCP 47, as specific as the model states it: "fr", "pt-BR".
    language: str
    script: str  # Stated or likeliest.
    region: str  # Stated or likeliest. Empty if the language has none.

    @property
    def regional_tag(self) -> str:
        """Office applications select a spelling dictionary by language and region."""
        is_complete = not self.region or self.tag.endswith(self.region)
        prefix = self.language if self.is_east_asian else self.tag
        return self.tag if is_complete else f"{prefix}-{self.region}"

    @property
    def posix_name(self) -> str:
        is_regional = self.tag.endswith(self.region) or (self.is_east_asian and "-" in self.tag)
        return f"{self.language}_{self.region}" if self.region and is_regional else self.language

    @property
    def is_right_to_left(self) -> bool:
        return self.script in _RIGHT_TO_LEFT_SCRIPTS

    @property
    def is_east_asian(self) -> bool:
        return self.script in _EAST_ASIAN_SCRIPTS


@cache
def get_locale(language: str) -> DocumentLocale | None:
    """Returns None if `language` is unknown or has no code."""
    if not get_language_code(language):
        return None
    tag = normalize_language(language)
    code, region, script, *_ = parse_locale(tag, "-")
    likely_subtags = get_global("likely_subtags")
    likely = likely_subtags.get(tag.replace("-", "_")) or likely_subtags.get(code, code)
    _, likely_region, likely_script, *_ = parse_locale(likely)
    region = region or (likely_region if likely_region and likely_region.isalpha() else "")
    return DocumentLocale(tag, code, script or likely_script or "", region)
