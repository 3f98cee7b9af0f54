"""Turns a shard of the corpus into batches of token ids. The result depends only on the seed."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import batched, pairwise

import numpy as np

from dragoman.core.common.errors import DragomanError
from dragoman.core.common.types import LanguagePair, SentencePair
from dragoman.core.models.codec import EncodedPair, SentenceCodec
from dragoman.core.text.protected_spans import ProtectedSpanDetector
from dragoman.core.text.segmentation import SentenceSegmenter
from dragoman.core.training.augmentation import create_augmenter
from dragoman.core.training.run_data import subsample_pairs
from dragoman.core.training.training_config import TrainingConfig

type EncodedBatch = Sequence[Sequence[EncodedPair]]  # The pairs of each micro-batch.

MAX_TOKEN_COUNT = 256  # On either side of a training pair.
_SHARD_PAIR_COUNT = 16_384  # Encoded at a time, so that start-up time is independent of size.
_MAX_CACHED_PAIR_COUNT = 300_000


@dataclass(frozen=True)
class Shard:
    batches: Sequence[EncodedBatch]
    split_pair_count: int  # Pairs over `MAX_TOKEN_COUNT` that were split into sentences.
    skipped_pair_count: int  # Those that could not be.


def get_shard_count(pair_count: int) -> int:
    return -(-pair_count // _SHARD_PAIR_COUNT)


class ShardEncoder:
    def __init__(
        self,
        pairs: Sequence[SentencePair],
        codec: SentenceCodec,
        config: TrainingConfig,
        seed: int,
        raise_if_cancelled: Callable[[], None] = lambda: None,
    ) -> None:
        self._pairs, self._codec, self._config, self._seed = pairs, codec, config, seed
        self._raise_if_cancelled = raise_if_cancelled
        sample = subsample_pairs(pairs, config.tokenizer_sample_size)
        self._augmenter = create_augmenter(codec, sample, raise_if_cancelled)
        # By pair index: the pair's ids, those of its sentences, or nothing if it is too long.
        self._cache: dict[int, tuple[EncodedPair, ...]] = {}

    def encode_shard(self, epoch: int, shard_index: int) -> Shard:
        order = np.random.default_rng([self._seed, epoch]).permutation(len(self._pairs))
        parts = self._encode_pairs(order[shard_index :: get_shard_count(len(order))].tolist())
        examples = [*part for part in parts]
        if not examples:
            raise DragomanError(
                f"The pairs have over {MAX_TOKEN_COUNT} tokens, and their sentences do not align."
            )
        rng = random.Random(f"{self._seed} {epoch} {shard_index}")
        if self._augmenter:
            synthetic_pairs = self._augmenter.sample_synthetic_pairs(len(examples), rng)
            examples += filter(_is_within_limit, self._codec.encode_pairs(synthetic_pairs))
        return Shard(
            self._create_batches(examples, rng),
            split_pair_count=sum(len(part) > 1 for part in parts),
            skipped_pair_count=sum(not part for part in parts),
        )

    def _encode_pairs(self, indices: list[int]) -> list[tuple[EncodedPair, ...]]:
        if len(self._cache) > _MAX_CACHED_PAIR_COUNT:
            self._cache.clear()
        uncached_indices = [index for index in indices if index not in self._cache]
        for chunk in batched(uncached_indices, 1_000, strict=False):
            self._raise_if_cancelled()
            examples = self._codec.encode_pairs([self._pairs[index] for index in chunk])
            for index, example in zip(chunk, examples, strict=True):
                self._cache[index] = (
                    (example,)
                    if _is_within_limit(example)
                    else self._encode_sentences(self._pairs[index])
                )
        return [self._cache[index] for index in indices]

    def _encode_sentences(self, pair: SentencePair) -> tuple[EncodedPair, ...]:
        examples = self._codec.encode_pairs(align_sentences(pair, self._codec.profile.languages))
        return tuple(examples) if all(map(_is_within_limit, examples)) else ()

    def _create_batches(
        self, examples: list[EncodedPair], rng: random.Random
    ) -> list[EncodedBatch]:
        config = self._config
        rng.shuffle(examples)
        if config.batch_size_pairs:
            batches = batched(examples, config.batch_size_pairs, strict=False)
            return [_split_batch(batch, config.micro_batch_count) for batch in batches]
        groups = group_by_length(examples, config.batch_size_tokens // config.micro_batch_count)
        rng.shuffle(groups)
        return list(batched(groups, config.micro_batch_count, strict=False))


def align_sentences(pair: SentencePair, languages: LanguagePair) -> list[SentencePair]:
    """The pair's sentences, if both sides agree on their number and on their relative lengths."""
    sources, targets = map(_split_sentences, pair, languages, strict=True)
    if len(sources) != len(targets) or len(sources) < 2:
        return []
    aligned, scale = list(zip(sources, targets, strict=True)), len(pair[0]) / len(pair[1])
    # The offset allows short sentences a larger ratio.
    ratios = ((len(source) + 20) / (scale * len(target) + 20) for source, target in aligned)
    return aligned if all(0.5 < ratio < 2 for ratio in ratios) else []


def group_by_length(examples: Sequence[EncodedPair], token_count: int) -> list[list[EncodedPair]]:
    """Groups of about `token_count` padded target tokens, with little padding on either side."""

    def get_sort_key(example: EncodedPair) -> tuple[int, int]:
        source_length, target_length = map(len, example)
        # The direction alternates, so that source lengths are continuous across target lengths.
        return target_length, source_length if target_length % 2 else -source_length

    groups: list[list[EncodedPair]] = [[]]
    max_length = 0
    for example in sorted(examples, key=get_sort_key):
        length = max(len(example[1]), len(example[0]) // 2)
        max_length = max(max_length, length)
        if groups[-1] and (len(groups[-1]) + 1) * max_length > token_count:
            groups.append([])
            max_length = length
        groups[-1].append(example)
    return groups


def _split_sentences(text: str, language: str) -> list[str]:
    """Splits at sentence boundaries only, and keeps the text between sentences."""
    segments = SentenceSegmenter(language).split(text, ProtectedSpanDetector(language), False)
    sentences = [s for s in segments if s.sentence.text and not s.sentence.is_continuation]
    offsets = [0, *(segment.start for segment in sentences[1:]), len(text)]
    return [text[start:end].strip() for start, end in pairwise(offsets)]


def _split_batch(examples: Sequence[EncodedPair], micro_batch_count: int) -> EncodedBatch:
    if micro_batch_count == 1:
        return [examples]
    by_length = sorted(examples, key=lambda example: len(example[1]))
    return list(batched(by_length, -(-len(examples) // micro_batch_count), strict=False))


def _is_within_limit(example: EncodedPair) -> bool:
    return max(map(len, example)) <= MAX_TOKEN_COUNT
