"""The Transformer's position encodings."""

import math
from functools import lru_cache

import torch
from torch import Tensor

from dragoman.core.networks.layers import Embedding, Layer
from dragoman.core.networks.transformer_config import TransformerConfig


def get_sinusoids(config: TransformerConfig, length: int, device: torch.device) -> Tensor:
    """[at least `length`, H]: the vector that is added to the embedding at each position."""
    table_length = 1 << max(length.bit_length(), 8)
    return _build_sinusoids(table_length, config.model_size, config.position_encoding, device)


@lru_cache(maxsize=8)
def _build_sinusoids(length: int, model_size: int, encoding: str, device: torch.device) -> Tensor:
    count = model_size // 2
    steps = max(count - 1, 1) if encoding == "tensor2tensor" else count
    frequencies = 10_000 ** -(torch.arange(count, dtype=torch.float64) / steps)
    angles = torch.arange(length)[:, None] * frequencies
    return torch.cat([angles.sin(), angles.cos()], dim=1).to(device, torch.float32)


class RelativePositionBias(Layer):
    """T5's learned attention bias: one bucket per short distance, logarithmic buckets beyond."""

    buckets: Tensor  # By key position minus query position, from -max_distance to max_distance.

    def __init__(self, config: TransformerConfig, head_count: int, is_causal: bool) -> None:
        super().__init__()
        self.embedding = Embedding(config.relative_bucket_count, head_count)
        self.max_distance = config.relative_max_distance
        offsets = torch.arange(-self.max_distance, self.max_distance + 1, device="cpu")
        per_direction = config.relative_bucket_count // (1 if is_causal else 2)
        exact_count, distances = per_direction // 2, offsets.abs()
        fractions = (distances / exact_count).log() / math.log(self.max_distance / exact_count)
        coarse = exact_count + (fractions * (per_direction - exact_count)).clamp_min(0).long()
        buckets = distances.where(distances < exact_count, coarse).clamp_max(per_direction - 1)
        if not is_causal:
            buckets += per_direction * (offsets > 0)
        self.register_buffer("buckets", buckets, persistent=False)

    def forward(self, start: int, end: int) -> Tensor:
        """[A, end - start, end]: for the queries from `start`, and all keys, up to `end`."""
        limit = self.max_distance
        if end == start + 1 and start <= limit:  # One decoding step.
            buckets = self.buckets[None, limit - start : limit + 1]
        else:
            positions = torch.arange(end, device=self.buckets.device)
            offsets = (positions - positions[start:, None]).clamp(-limit, limit)
            buckets = self.buckets[offsets + limit]
        bias: Tensor = self.embedding(buckets)
        return bias.permute(2, 0, 1).float().contiguous()
