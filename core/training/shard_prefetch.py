"""Encodes shards ahead of a GPU, in worker processes: threads would contend for the GIL."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, wait
from typing import Any

from dragoman.core.common.types import SentencePair
from dragoman.core.models.codec import SentenceCodec
from dragoman.core.models.codec_schema import deserialize_codec, serialize_codec
from dragoman.core.training.shard_encoder import Shard, ShardEncoder
from dragoman.core.training.training_config import TrainingConfig

_worker_encoder: ShardEncoder


def prefetch_shards(
    shard_keys: Iterable[tuple[int, int]],
    pairs: Sequence[SentencePair],
    codec: SentenceCodec,
    config: TrainingConfig,
    seed: int,
    raise_if_cancelled: Callable[[], None],
    process_count: int,
) -> Generator[Shard]:
    """Yields the shard of each (epoch, shard index), in order. `shard_keys` must be endless."""
    executor = ProcessPoolExecutor(
        process_count,
        multiprocessing.get_context("spawn"),
        _initialize_worker,
        (pairs, serialize_codec(codec), config, seed),
    )
    pending = deque[Future[Shard]]()
    try:
        for key in shard_keys:
            pending.append(executor.submit(_encode_shard, *key))
            if len(pending) > process_count:
                while not wait([pending[0]], timeout=0.1).done:
                    raise_if_cancelled()
                yield pending.popleft().result()
    finally:
        executor.shutdown(wait=False, cancel_futures=True)


def _initialize_worker(
    pairs: Sequence[SentencePair], stored_codec: dict[str, Any], config: TrainingConfig, seed: int
) -> None:
    global _worker_encoder
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C.
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    _worker_encoder = ShardEncoder(pairs, deserialize_codec(stored_codec), config, seed)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _encode_shard(epoch: int, shard_index: int) -> Shard:
    return _worker_encoder.encode_shard(epoch, shard_index)
