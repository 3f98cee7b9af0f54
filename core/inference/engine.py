"""Runs a model's networks on token ids: batching, threads, device and precision."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal

import torch

from dragoman.core.common import hardware
from dragoman.core.common.errors import DragomanError
from dragoman.core.inference.batch_runner import StepCallback, get_worker_count, run_batches
from dragoman.core.inference.search import (
    GreedyStep,
    Hypothesis,
    SearchInput,
    run_beam_search,
    run_greedy_search,
    stream_greedy_search,
)
from dragoman.core.models.model import Model
from dragoman.core.networks.base import AttentionMaps, Network, PaddedBatch
from dragoman.core.networks.int8_layers import quantize_network
from dragoman.core.networks.int8_operators import is_int8_supported
from dragoman.core.networks.transformer import Transformer

type Precision = Literal["int8", "float32"]

MAX_BEAM_SIZE = 32
# Larger batches are faster, until their tensors exceed malloc's mmap threshold and page-fault anew.
_BATCH_ACTIVATION_COUNT = 1_600_000  # Source tokens times model size.
_BATCH_LOGIT_COUNT = 6_000_000
_CUDA_BATCH_FACTOR = 5
_ATTENTION_BATCH_TOKEN_COUNT = 1_000
_MIN_CUDA_TOKEN_COUNT = 3_000  # Initializing CUDA takes longer than a smaller input does on a CPU.
_MIN_BATCH_SIZE = 8
_MIN_INT8_MODEL_SIZE = 192  # In a smaller Transformer, quantizing the inputs costs too much.


class DecodingEngine:
    """Belongs to one thread. A `decoder` of None means the model's best.

    With no `precision`, a CPU uses int8 where that is faster. Large inputs go to a CUDA device, in
    float32, unless `precision` is int8.
    """

    def __init__(self, model: Model, precision: Precision | None = None) -> None:
        if precision == "int8" and not is_int8_supported():
            raise DragomanError("Precision int8 needs an x86 processor with AVX2. Use float32.")
        self.model, self.precision = model, precision
        self._networks: dict[tuple[str, str], Network[Any]] = {}

    def get_network(self, decoder: str | None, device: str = "cpu") -> Network[Any]:
        name = self.model.metadata.resolve_decoder(decoder)
        if (name, device) not in self._networks:
            network = self.model.build_network(name).to(device)
            if device == "cpu" and self._should_quantize(network):
                with hardware.open_parallel_map(get_worker_count(), torch.get_num_threads()) as run:
                    quantize_network(network, run)
            self._networks[name, device] = network
        return self._networks[name, device]

    def stream(self, source: SearchInput, decoder: str | None) -> Iterator[GreedyStep]:
        """Greedy search, one step at a time, with each step's logits, attention and drift."""
        network = self.get_network(decoder)
        return stream_greedy_search(network, self.model.codec, [source], with_diagnostics=True)

    def search(
        self,
        sources: Sequence[SearchInput],
        decoder: str | None,
        beam_size: int = 1,
        report_progress: Callable[[float], None] = lambda fraction: None,
        with_scores: bool = False,
    ) -> list[list[Hypothesis]]:
        """Each source's hypotheses, best first. Greedy search scores them only `with_scores`.

        `report_progress` runs on this thread. It may block to pause the search, or raise to end it.
        """
        if not 1 <= beam_size <= MAX_BEAM_SIZE:
            raise DragomanError(
                f"beam_size must be between 1 and {MAX_BEAM_SIZE}, got {beam_size}."
            )
        token_count = beam_size * sum(len(source.ids) for source in sources)
        is_large = token_count >= _MIN_CUDA_TOKEN_COUNT
        use_cuda = is_large and self.precision != "int8" and torch.cuda.is_available()
        network, codec = self.get_network(decoder, "cuda" if use_cuda else "cpu"), self.model.codec

        def decode_batch(indices: list[int], on_step: StepCallback) -> list[list[Hypothesis]]:
            batch = [sources[index] for index in indices]
            if beam_size > 1:
                return run_beam_search(network, codec, batch, beam_size, on_step)
            return [[h] for h in run_greedy_search(network, codec, batch, with_scores, on_step)]

        worker_count = 1 if use_cuda else get_worker_count()
        max_token_count, max_row_count = _get_batch_limits(network)
        min_length = max_token_count // max_row_count
        lengths = [beam_size * max(len(source.ids), min_length) for source in sources]
        batches = _split_into_batches(lengths, max_token_count, worker_count)
        return run_batches(decode_batch, batches, worker_count, report_progress)

    def compute_attention(
        self,
        source_id_lists: Sequence[Sequence[int]],
        target_id_lists: Sequence[Sequence[int]],
        decoder: str | None,
    ) -> list[AttentionMaps] | None:
        """Each pair's attention under teacher forcing, or None if the decoder has no attention."""
        network, bos_id = self.get_network(decoder), self.model.codec.bos_id
        if not network.has_attention:
            return None
        pairs = list(zip(source_id_lists, target_id_lists, strict=True))

        @torch.inference_mode()
        def compute_batch(indices: list[int], _: StepCallback) -> list[AttentionMaps]:
            sources, targets = zip(*(pairs[index] for index in indices), strict=True)
            maps = network.compute_attention(
                PaddedBatch.from_sequences(sources),
                PaddedBatch.from_sequences([[bos_id, *target[:-1]] for target in targets]),
            )
            return [
                maps.select_sentence(row, len(source), len(target))
                for row, (source, target) in enumerate(zip(sources, targets, strict=True))
            ]

        lengths, worker_count = [max(map(len, pair)) for pair in pairs], get_worker_count()
        batches = _split_into_batches(lengths, _ATTENTION_BATCH_TOKEN_COUNT, worker_count)
        return run_batches(compute_batch, batches, worker_count, lambda fraction: None)

    def _should_quantize(self, network: Network[Any]) -> bool:
        if self.precision:
            return self.precision == "int8"
        is_large = network.config.model_size >= _MIN_INT8_MODEL_SIZE
        return isinstance(network, Transformer) and is_large and is_int8_supported()


def _get_batch_limits(network: Network[Any]) -> tuple[int, int]:
    """The most source tokens, and the most hypotheses, in one batch."""
    factor = _CUDA_BATCH_FACTOR if network.device.type == "cuda" else 1
    token_count = _BATCH_ACTIVATION_COUNT // max(network.config.model_size, 256)
    row_count = _BATCH_LOGIT_COUNT // network.config.target_vocab_size
    return factor * token_count, factor * row_count


def _split_into_batches(
    lengths: Sequence[int], max_token_count: int, worker_count: int
) -> list[list[int]]:
    """Batches of indices with similar `lengths`, longest first.

    The last batches shrink, so that the workers finish at about the same time.
    """
    indices = sorted(range(len(lengths)), key=lengths.__getitem__)
    remaining_token_count = sum(lengths)
    min_token_count = min(max_token_count // 4, remaining_token_count // worker_count)
    batches = []
    while indices:
        length = lengths[indices[-1]]
        share = max(remaining_token_count // worker_count, min_token_count)
        size = max(share // length + 1, _MIN_BATCH_SIZE) if worker_count > 1 else len(indices)
        size = max(min(size, max_token_count // length), 1)
        batches.append(indices[-size:])
        remaining_token_count -= sum(lengths[index] for index in batches[-1])
        del indices[-size:]
    return batches
