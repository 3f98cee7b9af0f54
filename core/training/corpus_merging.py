"""Combines a run's corpora into one, in one translation direction."""

from collections.abc import Sequence
from copy import replace
from itertools import chain

from dragoman.core.common.errors import DragomanError
from dragoman.core.common.languages import is_same_language
from dragoman.core.common.types import LanguagePair
from dragoman.core.corpus.corpus import Corpus
from dragoman.core.models.metadata import format_direction


def get_common_languages(corpora: Sequence[Corpus]) -> LanguagePair:
    """The first known direction. Raises `DragomanError` if a corpus has other languages."""
    labelled = (corpus.languages for corpus in corpora if all(corpus.languages))
    languages = next(labelled, corpora[0].languages)
    for corpus in corpora:
        _is_reversed(corpus, languages)
    return languages


def orient_corpus(corpus: Corpus, languages: LanguagePair) -> Corpus:
    """`corpus` in the direction of `languages`."""
    if not _is_reversed(corpus, languages):
        return corpus
    return replace(
        corpus,
        pairs=[(target, source) for source, target in corpus.pairs],
        languages=corpus.languages[::-1],
        read_options=corpus.read_options.swapped(),
    )


def merge_corpora(corpora: Sequence[Corpus]) -> Corpus:
    """The concatenated pairs. A corpus that is given twice has twice the weight."""
    languages = get_common_languages(corpora)
    return replace(
        corpora[0],
        name=", ".join(dict.fromkeys(corpus.name for corpus in corpora)),
        pairs=list(chain(*(orient_corpus(corpus, languages).pairs for corpus in corpora))),
        languages=languages,
    )


def _is_reversed(corpus: Corpus, languages: LanguagePair) -> bool:
    for is_reversed, own_languages in enumerate([corpus.languages, corpus.languages[::-1]]):
        sides = zip(own_languages, languages, strict=True)
        if all(not own or not other or is_same_language(own, other) for own, other in sides):
            return bool(is_reversed)
    raise DragomanError(
        f"{corpus.name} is {format_direction(corpus.languages)}, not {format_direction(languages)}."
    )
