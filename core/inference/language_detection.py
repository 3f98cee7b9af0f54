"""Detects text that is written in the target language instead of the source language."""

import math
from functools import cache

import regex
lazy from py3langid.langid import MODEL_FILE, LanguageIdentifier

from dragoman.core.common.languages import get_script, is_same_language
from dragoman.core.common.types import LanguagePair
from dragoman.core.text.unicode import WORD

_SAMPLE_LENGTH = 1_000
_MIN_WORD_COUNT = 3  # A shorter text may be a loan phrase: "déjà vu".
_MIN_MARGIN = 2.0  # The log-likelihood ratio, divided by the square root of the byte count.
_MAX_TARGET_RANK = 3  # Among all languages: text in a third language gets no offer.
# Markup, addresses, identifiers and names do not indicate the language.
_NEUTRAL_TEXT = regex.compile(
    r"""<[^<>]*> | `[^`]*` | (?<!\S)\S*(?:[@/\\_=][a-z]|[a-z]\.[a-z])[!-~]*
      | (?<=[\w,]\ )\p{Lu}\p{Ll}+ | \p{Lu}\p{Ll}+(?=[ -]\p{Lu}\p{Ll})""",
    regex.VERBOSE,
)
_NON_LATIN_LETTER = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)


def should_swap_languages(text: str, languages: LanguagePair) -> bool:
    """True only on strong evidence. The first call loads a model: keep it off the GUI thread."""
    sample = " ".join(_NEUTRAL_TEXT.sub(" ", text[:_SAMPLE_LENGTH]).split())
    words = WORD.findall(sample)
    # Latin words also occur in text of every other script, but the converse is rare.
    has_other_script = get_script(languages[0]) != get_script(languages[1]) and (
        len(_NON_LATIN_LETTER.findall(sample)) > max(len("".join(words)) / 2, 1)
    )
    if len(words) < _MIN_WORD_COUNT and not has_other_script:
        return False
    ranking = _load_identifier().rank(sample)
    source_score = _find_score(ranking, languages[0])

    target_score = _find_score(ranking[:_MAX_TARGET_RANK], languages[1])
    if source_score is None or target_score is None:
        return False
    byte_count = len(sample.encode(errors="replace"))
    return target_score - source_score >= _MIN_MARGIN * math.sqrt(byte_count)


def _find_score(ranking: list[tuple[str, float]], language: str) -> float | None:
    return next((score for code, score in ranking if is_same_language(code, language)), None)


@cache
def _load_identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE)
