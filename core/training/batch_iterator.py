"""The endless sequence of a run's batches, as tensors on its device."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from dragoman.core.common.types import SentencePair
from dragoman.core.models.codec import EncodedPair, SentenceCodec
from dragoman.core.networks.base import PaddedBatch
from dragoman.core.training.shard_encoder import Shard, ShardEncoder, get_shard_count
from dragoman.core.training.training_config import TrainingConfig
lazy from dragoman.core.training.shard_prefetch import prefetch_shards


class MicroBatch(NamedTuple):
    source: PaddedBatch
    target: PaddedBatch  # The decoder's input: BOS, then every label but the last.
    labels: Tensor  # [N]

    @classmethod
    def from_examples(
        cls, examples: Sequence[EncodedPair], bos_id: int, device: torch.device | None = None
    ) -> Self:
        return cls(
            PaddedBatch.from_sequences([source for source, _ in examples], device),
            PaddedBatch.from_sequences([[bos_id, *target[:-1]] for _, target in examples], device),
            torch.as_tensor(np.array([*target for _, target in examples], np.int64), device=device),
        )


class DataCursor(NamedTuple):
    epoch: int = 0
    shard_index: int = 0
    batch_index: int = 0


@dataclass(frozen=True)
class Batch:
    micro_batches: list[MicroBatch]
    next_cursor: DataCursor
    completed_epochs: float  # Including this batch.
    new_shard: Shard | None  # The shard that this batch starts, in the first epoch.

    @property
    def token_count(self) -> int:
        return sum(len(micro_batch.labels) for micro_batch in self.micro_batches)


@dataclass(frozen=True)
class BatchIterator:
    pairs: Sequence[SentencePair]
    codec: SentenceCodec
    config: TrainingConfig
    seed: int
    device: torch.device
    raise_if_cancelled: Callable[[], None]
    encoder_process_count: int = 0  # 0 encodes on the calling thread. The batches are the same.

    def iterate_from(self, cursor: DataCursor) -> Generator[Batch]:
        shard_count = get_shard_count(len(self.pairs))
        first_number, first_index = cursor.epoch * shard_count + cursor.shard_index, cursor[2]
        with closing(self._iterate_shards(first_number, shard_count)) as shards:
            for number, shard in enumerate(shards, first_number):
                epoch, shard_index = divmod(number, shard_count)
                for index, examples in enumerate(shard.batches[first_index:], first_index):
                    is_last = index + 1 == len(shard.batches)
                    yield Batch(
                        [
                            MicroBatch.from_examples(each, self.codec.bos_id, self.device)
                            for each in examples
                        ],
                        DataCursor(*divmod(number + 1, shard_count))
                        if is_last
                        else DataCursor(epoch, shard_index, index + 1),
                        (number + (index + 1) / len(shard.batches)) / shard_count,
                        shard if epoch == index == 0 else None,
                    )
                first_index = 0

    def _iterate_shards(self, first_number: int, shard_count: int) -> Generator[Shard]:
        keys = (divmod(number, shard_count) for number in count(first_number))
        arguments = self.pairs, self.codec, self.config, self.seed, self.raise_if_cancelled
        if self.encoder_process_count and shard_count > 1:
            yield from prefetch_shards(keys, *arguments, self.encoder_process_count)
        else:
            encoder = ShardEncoder(*arguments)
            yield from (encoder.encode_shard(*key) for key in keys)
