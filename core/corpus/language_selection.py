"""Selects two languages among those that a file labels, and their direction."""

from collections import defaultdict
from collections.abc import Collection
from typing import NoReturn

from dragoman.core.common.errors import DragomanError
from dragoman.core.common.languages import (
    get_language_code,
    get_language_distance,
    get_language_key,
    get_script,
    is_same_language,
    normalize_language,
)
from dragoman.core.common.types import LanguagePair
from dragoman.core.corpus.corpus import (
    AmbiguousCorpusError,
    AvailableReadOptions,
    CorpusReadOptions,
)


def get_tag_key(tag: str) -> str:
    """Tags that differ only in letter case or separator have the same key."""
    return tag.strip().casefold().replace("_", "-")


def select_tags(
    tag_sets: Collection[tuple[str, ...]],
    requested: LanguagePair | None,
    available_options: AvailableReadOptions,
) -> tuple[list[str], list[str]]:
    """The source tags and the target tags, given each set of tags that occur in one unit.

    Regional variants such as en-US and en-GB are one language, unless a unit has both.
    """

    def raise_ambiguity(problem: str) -> NoReturn:
        message = f"{problem}. Choose two of: {', '.join(available_options.languages)}."
        raise AmbiguousCorpusError(message, available_options, "languages")

    tags = list(dict.fromkeys(*tag_set for tag_set in tag_sets))
    if len(tags) < 2:
        raise DragomanError("The file contains no translations: it has fewer than two languages.")
    sides = [_find_matching_tags(language, tags) for language in requested or ()]
    for language, side in zip(requested or (), sides, strict=True):
        if not side and all(map(get_language_code, (language, *tags))):
            raise_ambiguity(f"The file has no {language}")
    if len(tags) == 2:
        return tags[:1], tags[1:]
    if not (sides and all(sides)):
        sides = _group_variants(tags)
        if len(sides) != 2:
            raise_ambiguity("The file contains several languages")
    requested_keys = set(map(get_tag_key, requested or ()))
    for side in sides:
        if any(sum(tag in side for tag in tag_set) > 1 for tag_set in tag_sets):
            exact_tags = [tag for tag in side if get_tag_key(tag) in requested_keys]
            if len(exact_tags) != 1:
                raise_ambiguity(f"The file contains both {' and '.join(side)}")
            side[:] = exact_tags
    source_tags, target_tags = sides
    if set(source_tags) & set(target_tags):
        raise_ambiguity("The source and the target are the same language")
    return source_tags, target_tags


def get_common_tag(tags: list[str]) -> str:
    """The subtags that all `tags` share: "en" for en-US and en-GB."""
    columns = zip(*(normalize_language(tag).split("-") for tag in tags), strict=False)
    return "-".join(column[0] for column in columns if len(set(column)) == 1) or tags[0]


def resolve_direction(
    file_languages: LanguagePair, options: CorpusReadOptions
) -> tuple[bool, LanguagePair]:
    """Whether to exchange the file's two sides, and the languages of the result."""
    requested = options.languages or ("", "")
    forward = _score_agreement(requested, file_languages)
    backward = _score_agreement(requested, file_languages[::-1])
    is_swapped = options.swap_direction if forward == backward else backward > forward
    source, target = file_languages[::-1] if is_swapped else file_languages
    languages = map(normalize_language, (requested[0] or source, requested[1] or target))
    return is_swapped, (next(languages), next(languages))


def _score_agreement(requested: LanguagePair, file_languages: LanguagePair) -> int:
    """One point per side in the same language, and two if it is also the same variant."""
    return sum(
        1 + (normalize_language(first) == normalize_language(second))
        for first, second in zip(requested, file_languages, strict=True)
        if is_same_language(first, second)
    )


def _group_variants(tags: list[str]) -> list[list[str]]:
    """Variants in different scripts, such as zh-CN and zh-TW, stay apart."""
    groups = defaultdict(list)
    for tag in tags:
        groups[get_language_key(tag), get_script(tag)].append(tag)
    return list(groups.values())


def _find_matching_tags(language: str, tags: list[str]) -> list[str]:
    """A variant that the file has matches only itself. Otherwise all compatible variants match."""
    exact_tags = [tag for tag in tags if get_tag_key(tag) == get_tag_key(language)]
    if exact_tags and "-" in get_tag_key(language):
        return exact_tags
    distances = {tag: get_language_distance(tag, language) for tag in tags}
    matching_tags = [tag for tag in tags if distances[tag] is not None]
    if "-" in normalize_language(language):  # The same variant may be spelled as a name.
        return [tag for tag in tags if distances[tag] == 0] or matching_tags
    return matching_tags
