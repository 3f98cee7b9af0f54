"""Holds out pairs, so that a score measures sentences that the model was not trained on."""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import regex

from dragoman.core.common.types import SentencePair
from dragoman.core.text.unicode import fold_case_and_quotes

BUCKET_COUNT = 50
MIN_VALIDATION_PAIR_COUNT = 10  # A corpus that cannot spare this many is not split.
_TARGET_VALIDATION_PAIR_COUNT = 200
_MAX_VALIDATION_BUCKET_COUNT = 10

_NON_WORD_CHARACTERS = regex.compile(r"\W+")


@dataclass(frozen=True)
class ValidationSplit:
    training: list[SentencePair]
    validation: list[SentencePair]  # In hash order, so that any prefix is a random sample.
    is_hash_split: bool  # Whether bucket 0, which every hash split holds out, was held out.


def get_validation_bucket_count(pair_count: int) -> int:
    """Enough buckets for a significance test: at least 2% of the pairs, and at most 20%."""
    bucket_count = math.ceil(BUCKET_COUNT * _TARGET_VALIDATION_PAIR_COUNT / max(pair_count, 1))
    return min(bucket_count, _MAX_VALIDATION_BUCKET_COUNT)


def split_by_hash(pairs: Sequence[SentencePair], validation_bucket_count: int) -> ValidationSplit:
    """Holds out the first buckets. A pair's bucket depends only on the words of its source."""
    training, validation = list[SentencePair](), list[SentencePair]()
    for pair in pairs:
        is_held_out = _hash_source(pair) % BUCKET_COUNT < validation_bucket_count
        (validation if is_held_out else training).append(pair)
    if not MIN_VALIDATION_PAIR_COUNT <= len(validation) <= len(training):
        return ValidationSplit(list(pairs), [], is_hash_split=False)
    return ValidationSplit(training, sorted(validation, key=_hash_source), is_hash_split=True)


def exclude_validation_pairs(
    pairs: Sequence[SentencePair], validation: Sequence[SentencePair]
) -> ValidationSplit:
    """Trains on the pairs whose source does not occur in `validation`."""
    excluded_sources = {_normalize_source(pair) for pair in validation}
    training = [pair for pair in pairs if _normalize_source(pair) not in excluded_sources]
    return ValidationSplit(training, sorted(validation, key=_hash_source), is_hash_split=False)


def _normalize_source(pair: SentencePair) -> str:
    return _NON_WORD_CHARACTERS.sub("", fold_case_and_quotes(pair[0]))


def _hash_source(pair: SentencePair) -> int:
    return zlib.crc32(_normalize_source(pair).encode())
