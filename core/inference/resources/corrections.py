"""Saves a corrected translation in the memory, sentence by sentence where it can be aligned."""

import re
import sys
from collections.abc import Iterator

from dragoman.core.common.types import LanguagePair, SentencePair
from dragoman.core.inference.resources.loading import open_user_database
from dragoman.core.inference.resources.matching_text import unwrap_text
from dragoman.core.inference.resources.memory_store import MemoryStore
from dragoman.core.text.protected_spans import ProtectedSpanDetector
from dragoman.core.text.segmentation import SentenceSegmenter

_BLOCK_SEPARATORS = r"\n\s*\n", r"\n"  # Paragraphs, then lines.
_MAX_LENGTH_RATIO = 2.0
_LENGTH_SMOOTHING = 10  # In characters. Short sentences vary more in relative length.


def save_correction(languages: LanguagePair, source_text: str, corrected_text: str) -> int:
    """Returns the number of pairs saved."""
    source_text, corrected_text = source_text.strip(), corrected_text.strip()
    blocks = list(_align_blocks(languages, source_text, corrected_text))
    pairs = [pair for _, block_pairs in blocks for pair in block_pairs]
    store = MemoryStore(open_user_database())
    with store.database.write():
        # A lookup prefers the longest entry, so an older one for a whole block must not remain.
        for block_source, _ in blocks:
            store.delete_saved_source(languages, block_source)
        store.save_pairs(languages, pairs)
    return len(pairs)


def _align_blocks(
    languages: LanguagePair, source: str, target: str
) -> Iterator[tuple[str, list[SentencePair]]]:
    """Yields the source of each block, at every level, with the pairs that are saved for it."""
    if pairs := _align_sentences(languages, source, target):
        yield source, pairs
        return
    for separator in _BLOCK_SEPARATORS:
        sources, targets = re.split(separator, source), re.split(separator, target)
        # A wrapped sentence, a signature or a code block is not independent of the other blocks.
        are_independent = _split_text(source, languages[0])[0] == [
            sentence for block in sources for sentence in _split_text(block, languages[0])[0]
        ]
        if len(sources) > 1 and are_independent and _is_parallel(sources, targets):
            yield source, []
            for source_block, target_block in zip(sources, targets, strict=True):
                if source_block.strip():
                    yield from _align_blocks(languages, source_block.strip(), target_block.strip())
            return
    yield source, [(source, target)]


def _align_sentences(languages: LanguagePair, source: str, target: str) -> list[SentencePair]:
    """Empty unless translating `source` with the pairs would reproduce `target`."""
    sources, source_structure = _split_text(source, languages[0])
    targets, target_structure = _split_text(target, languages[1])
    if source_structure != target_structure or not _is_parallel(sources, targets):
        return []
    pairs = list(zip(map(unwrap_text, sources), map(unwrap_text, targets), strict=True))
    has_conflict = len(dict(pairs)) != len(set(pairs))  # One source with two targets.
    return [] if has_conflict else list(dict(pairs).items())


def _split_text(text: str, language: str) -> tuple[list[str], list[str]]:
    """The sentences of `text`, and the separators around them, without their spaces."""
    segmenter = SentenceSegmenter(language, True, sys.maxsize)
    segments = list(segmenter.split(text, ProtectedSpanDetector()))
    sentences = [segment.sentence.text for segment in segments if segment.sentence.text]
    return sentences, [segment.leading_separator.replace(" ", "") for segment in segments]


def _is_parallel(sources: list[str], targets: list[str]) -> bool:
    """Whether the counts are equal, and each target has a plausible length for its source."""
    if len(sources) != len(targets) or not all(
        bool(source.strip()) == bool(target.strip())
        for source, target in zip(sources, targets, strict=True)
    ):
        return False
    scale = sum(map(len, sources)) / max(sum(map(len, targets)), 1)
    ratios = (
        (len(source) + _LENGTH_SMOOTHING) / (len(target) * scale + _LENGTH_SMOOTHING)
        for source, target in zip(sources, targets, strict=True)
    )
    return all(1 / _MAX_LENGTH_RATIO <= ratio <= _MAX_LENGTH_RATIO for ratio in ratios)
