"""Converts multilingual translation units to the rows of two languages."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dragoman.core.common.errors import DragomanError
from dragoman.core.corpus.corpus import AvailableReadOptions, CorpusReadOptions
from dragoman.core.corpus.language_selection import get_common_tag, get_tag_key, select_tags
from dragoman.core.corpus.pair_cleaning import (
    ParsedFile,
    ProgressCallback,
    Row,
    SkipReason,
    track_progress,
)

type _Strings = tuple[str, ...]


class TranslationUnit(NamedTuple):
    line_number: int
    tags: _Strings  # The source language is first, if the file declares one.
    texts: _Strings | SkipReason  # One per tag.


def create_unit(
    line_number: int, variants: list[tuple[str, str]], source_language: str
) -> TranslationUnit:
    """`variants` are pairs of a language tag and a text, in any order."""
    source_key = get_tag_key(source_language)

    def get_source_distance(variant: tuple[str, str]) -> tuple[bool, bool]:
        key = get_tag_key(variant[0])  # The header may declare "en" where the units have "en-US".
        return key != source_key, key.partition("-")[0] != source_key.partition("-")[0]

    variants = sorted(variants, key=get_source_distance)
    tags, texts = zip(*variants, strict=True) if variants else ((), ())
    return TranslationUnit(line_number, tags, texts)


def read_units(
    units: Iterable[TranslationUnit], options: CorpusReadOptions, report_progress: ProgressCallback
) -> ParsedFile:
    """Reads all `units` first, because the last one may add a language."""
    spellings: dict[str, str] = {}
    tag_sets: dict[_Strings, _Strings] = {}
    # Plain tuples, which the garbage collector does not track.
    queue: deque[tuple[int, _Strings, _Strings | SkipReason]] = deque()
    for line_number, tags, texts in track_progress(units, report_progress):
        if tags not in tag_sets:
            tag_sets[tags] = tuple(spellings.setdefault(get_tag_key(tag), tag) for tag in tags)
        queue.append((line_number, tag_sets[tags], texts))
    if not queue:
        raise DragomanError("The file contains no translation units.")
    available_options = AvailableReadOptions(languages=tuple(filter(None, spellings.values())))
    distinct_tag_sets = [tuple(dict.fromkeys(tags)) for tags in tag_sets.values()]
    source_tags, target_tags = select_tags(distinct_tag_sets, options.languages, available_options)

    def generate_rows() -> Iterator[Row]:
        while queue:  # Freeing all units at once would block other threads.
            line_number, tags, texts = queue.popleft()
            if isinstance(texts, str):
                yield line_number, texts
                continue
            source, target = (
                _find_text(source_tags, tags, texts),
                _find_text(target_tags, tags, texts),
            )
            yield (
                line_number,
                "untranslated" if source is None or target is None else (source, target),
            )

    languages = get_common_tag(source_tags), get_common_tag(target_tags)
    return ParsedFile(generate_rows(), languages, available_options=available_options)


def _find_text(selected_tags: list[str], tags: _Strings, texts: _Strings) -> str | None:
    for tag in selected_tags:
        if tag in tags:
            return texts[tags.index(tag)]
    return None
