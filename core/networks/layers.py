"""The layers that every network uses."""

import random
from functools import lru_cache
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dragoman.core.networks.onednn_linear import linear


class Layer(nn.Module):
    """A module with no hooks, whose calls and attributes cost as little as any Python object's.

    Decoding one sentence otherwise spends a tenth of its time in `nn.Module` itself.
    """

    def __init_subclass__(cls) -> None:
        cls.__call__ = cls.forward  # type: ignore[method-assign]

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if isinstance(value, nn.Module | nn.Parameter):
            self.__dict__[name] = value


class Linear(Layer):
    def __init__(self, input_size: int, output_size: int, bias: bool = True) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(output_size, input_size))
        self.bias = nn.Parameter(torch.zeros(output_size)) if bias else None

    def forward(self, x: Tensor) -> Tensor:
        return linear(x, self.weight, self.bias)


class ConcatenatedLinear(Layer):
    """Projections of one input whose weights are stored separately. Quantization fuses them."""

    def __init__(self, input_size: int, part_size: int, part_count: int, bias: bool) -> None:
        super().__init__()
        self.parts = nn.ModuleList(Linear(input_size, part_size, bias) for _ in range(part_count))

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([part(x) for part in self.parts], dim=-1)


class Embedding(Layer):
    """Multiplies by `scale`, so that the same small weights can serve as the output layer."""

    def __init__(
        self, vocab_size: int, model_size: int, scale: float = 1.0, gain: float = 1.0
    ) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(vocab_size, model_size))
        self.scale, self.initial_std = scale * gain, 1 / scale

    def forward(self, ids: Tensor) -> Tensor:
        x = F.embedding(ids, self.weight)
        return x if self.scale == 1 else x * self.scale


class OutputLayer(Layer):
    """Computes logits as dot products with the rows of an embedding table."""

    def __init__(self, embedding: Embedding, bias: bool = False) -> None:
        super().__init__()
        self.embedding = embedding
        self.bias = nn.Parameter(torch.zeros(1, len(embedding.weight))) if bias else None

    def forward(self, x: Tensor) -> Tensor:
        return linear(x, self.embedding.weight, None if self.bias is None else self.bias[0])


class LayerNorm(Layer):
    def __init__(self, size: int, epsilon: float) -> None:
        super().__init__()
        self.weight, self.bias = nn.Parameter(torch.ones(size)), nn.Parameter(torch.zeros(size))
        self.shape, self.epsilon = (size,), epsilon

    def forward(self, x: Tensor) -> Tensor:
        return torch.layer_norm(x, self.shape, self.weight, self.bias, self.epsilon)


class RMSNorm(Layer):
    """`torch.nn.RMSNorm` in half the time on a CPU, where torch has no fused kernel for it."""

    epsilon: Tensor

    def __init__(self, size: int, epsilon: float) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(size))
        self.register_buffer("epsilon", torch.tensor(epsilon), persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        norms = torch.linalg.vector_norm(x, 2, -1, True)
        mean_squares = torch.addcmul(self.epsilon, norms, norms, value=1 / x.shape[-1])
        return x * mean_squares.rsqrt_() * self.weight


class Dropout(Layer):
    """Slices each mask from a fixed noise table, at a random offset.

    Drawing a random number per element would take a fifth of a training step on a CPU.
    """

    def __init__(self) -> None:
        super().__init__()
        self.rate = 0.0
        self.offsets = random.Random(0)

    def forward(self, x: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return x
        noise = _build_noise(2 << max(x.numel().bit_length(), 19), self.rate, x.dtype, x.device)
        offset = self.offsets.randrange(len(noise) - x.numel())
        return x * noise[offset : offset + x.numel()].view(x.shape)


def initialize_weights(network: nn.Module, seed: int) -> None:
    """Xavier initialization for linear layers, and a normal distribution for embeddings."""
    generator = torch.Generator().manual_seed(seed)
    for module in network.modules():
        if isinstance(module, Linear):
            nn.init.xavier_uniform_(module.weight, generator=generator)
        elif isinstance(module, Embedding):
            nn.init.normal_(module.weight, std=module.initial_std, generator=generator)


@lru_cache(maxsize=8)
def _build_noise(size: int, rate: float, dtype: torch.dtype, device: torch.device) -> Tensor:
    keep_mask = torch.rand(size, generator=torch.Generator().manual_seed(0)) >= rate
    return (keep_mask / (1 - rate)).to(device, dtype)
