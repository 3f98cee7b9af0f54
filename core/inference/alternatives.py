"""Several distinct translations of a word or a short phrase."""

from collections.abc import Iterator

import regex
from rapidfuzz.distance import Prefix

from dragoman.core.common.languages import get_language_code
from dragoman.core.inference.pipeline import Pipeline
from dragoman.core.inference.text_translator import ProgressCallback
from dragoman.core.text.segments import Sentence
from dragoman.core.text.unicode import WORD, fold_case_and_quotes

MAX_WORD_COUNT = 4
_MAX_ALTERNATIVE_COUNT = 5
_BEAM_SIZE = 10
# Limits on a translation's log-probability.
_MIN_LOG_PROBABILITY = -5.4
_MAX_GAP_TO_BEST = 4.6
_MAX_GAP_TO_SIMILAR = 1.5  # An unlikely variant of a better one is often a misspelling of it.
_MIN_SIMILAR_PREFIX_LENGTH = 4
_SYMBOL = regex.compile(r"[^\p{L}\p{M}\s'’-]|(?<!\p{L})-")
_LEADING_ARTICLE = regex.compile(r"^\p{L}{1,3}[ '’]")  # Or another word as short.
_FINAL_PUNCTUATION = regex.compile(r"(?r)[\s\p{Sentence_Terminal}]+$")


def find_alternatives(
    pipeline: Pipeline,
    text: str,
    decoder: str | None = None,
    report_progress: ProgressCallback = lambda fraction: None,
) -> list[str]:
    """The plausible translations, best first. Empty unless `text` is one short phrase."""
    text = text.strip()
    if not 0 < len(WORD.findall(text)) <= MAX_WORD_COUNT or "\n" in text:
        return []
    pipeline = pipeline.without_memory()
    if [segment.sentence.text for segment in pipeline.split(text)] != [text]:
        return []
    candidates = sorted(
        _generate_candidates(pipeline, text, decoder, report_progress), key=lambda c: -c[1]
    )
    selected: dict[str, tuple[str, float]] = {}  # By comparison key.
    for translation, log_probability in candidates:
        if candidates[0][1] - log_probability > _MAX_GAP_TO_BEST:
            break
        key = _get_comparison_key(translation)
        is_redundant = any(
            other_key in (key, _get_comparison_key(_LEADING_ARTICLE.sub("", translation)))
            or (_is_similar(key, other_key) and other - log_probability > _MAX_GAP_TO_SIMILAR)
            for other_key, (_, other) in selected.items()
        )
        is_untranslated = bool(selected) and key == _get_comparison_key(text)
        if not (is_redundant or is_untranslated):
            selected[key] = translation, log_probability
    return [translation for translation, _ in selected.values()][:_MAX_ALTERNATIVE_COUNT]


def _generate_candidates(
    pipeline: Pipeline, text: str, decoder: str | None, report_progress: ProgressCallback
) -> Iterator[tuple[str, float]]:
    """Also decodes a bare phrase as a sentence, the form that models are trained on."""
    is_bare = text[-1].isalpha() and WORD.findall(text)[-1] != text[-1]
    sentence_text = f"{text[0].upper()}{text[1:]}."
    for source in [text, sentence_text] if is_bare else [text]:
        for entry in pipeline.get_n_best(Sentence(source), decoder, _BEAM_SIZE, report_progress):
            translation = _FINAL_PUNCTUATION.sub("", entry.text) if is_bare else entry.text
            if source != text and text[0].islower() and not _capitalizes_nouns(pipeline):
                translation = translation[:1].lower() + translation[1:]
            log_probability = entry.score * len(entry.ids)
            if log_probability >= _MIN_LOG_PROBABILITY and _is_well_formed(translation, text):
                yield translation, log_probability


def _capitalizes_nouns(pipeline: Pipeline) -> bool:
    return get_language_code(pipeline.languages[1]) in ("de", "lb")


def _is_well_formed(translation: str, source: str) -> bool:
    """Rejects the degenerate outputs that short inputs elicit: lists, loops and long sentences."""
    words = fold_case_and_quotes(translation).split()
    return (
        any(map(str.isalpha, translation))
        and len(words) <= 2 * len(WORD.findall(source)) + 2
        and len(set(words)) >= len(words) - (len(words) > 2)
        and len(_SYMBOL.findall(translation)) <= 2 * len(_SYMBOL.findall(source))
    )


def _get_comparison_key(text: str) -> str:
    return regex.sub(r"[^\p{L}\p{M}\p{N}]", "", fold_case_and_quotes(text))


def _is_similar(first: str, second: str) -> bool:
    prefix_length = Prefix.similarity(first, second)
    return prefix_length >= max(_MIN_SIMILAR_PREFIX_LENGTH, 0.6 * min(len(first), len(second)))
