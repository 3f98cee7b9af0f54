"""A run's corpora, and their split into training and validation pairs."""

from collections.abc import Sequence
from functools import cached_property

from dragoman.core.common.errors import DragomanError
from dragoman.core.common.types import SentencePair
from dragoman.core.corpus.corpus import Corpus
from dragoman.core.corpus.loader import read_corpus
from dragoman.core.corpus.validation_split import (
    ValidationSplit,
    exclude_validation_pairs,
    get_validation_bucket_count,
    split_by_hash,
)
from dragoman.core.training.corpus_merging import merge_corpora, orient_corpus
from dragoman.core.training.recipes import Recipe, get_recipe
from dragoman.core.training.run_schema import RunMetadata
from dragoman.core.training.training_config import TrainingConfig


class RunData:
    def __init__(
        self,
        recipe: Recipe,
        corpora: Sequence[Corpus],
        validation_corpus: Corpus | None = None,
        validation_bucket_count: int | None = None,
    ) -> None:
        self._recipe, self.corpora, self.validation_corpus = recipe, corpora, validation_corpus
        self.corpus = merge_corpora(corpora)
        self.validation_bucket_count = validation_bucket_count or get_validation_bucket_count(
            len(self.corpus.pairs)
        )

    @cached_property
    def split(self) -> ValidationSplit:
        pairs = self.corpus.pairs[: self._recipe.max_pair_count]
        if self.validation_corpus:
            validation = orient_corpus(self.validation_corpus, self.corpus.languages)
            split = exclude_validation_pairs(pairs, validation.pairs)
        elif self._recipe.max_pair_count:
            split = ValidationSplit(pairs, [], is_hash_split=False)
        else:
            split = split_by_hash(pairs, self.validation_bucket_count)
        if not split.training:
            raise DragomanError("No pairs are left to train on: every source is held out.")
        return split

    def get_scored_pairs(self, config: TrainingConfig) -> list[SentencePair]:
        return (self.split.validation or self.split.training)[: config.validation_pair_count]

    def compute_fingerprint(self) -> str:
        corpora = filter(None, [*self.corpora, self.validation_corpus])
        return "".join(corpus.compute_fingerprint() for corpus in corpora)


def read_run_data(metadata: RunMetadata, corpora: Sequence[Corpus] = ()) -> RunData:
    """Reads those of the run's corpora that are not given, and checks that none has changed."""
    data = RunData(
        get_recipe(metadata.options),
        [*corpora, *map(read_corpus, metadata.corpora[len(corpora) :])],
        read_corpus(metadata.validation_corpus) if metadata.validation_corpus else None,
        metadata.config.validation_bucket_count,
    )
    if data.compute_fingerprint() != metadata.corpus_fingerprint:
        raise DragomanError(
            f"The pairs in {data.corpus.name} have changed since this run started. "
            "Restore them, or start a new run."
        )
    return data


def subsample_pairs(pairs: Sequence[SentencePair], max_count: int) -> Sequence[SentencePair]:
    """Evenly spaced pairs."""
    return pairs[:: -(-len(pairs) // max_count)]
