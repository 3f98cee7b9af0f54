"""int8 inference, as a swap of a network's layers and of its cross-attention caches."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor, nn

from dragoman.core.common.hardware import MapFunction
from dragoman.core.networks.gru import GruLayer
from dragoman.core.networks.int8_operators import (
    EPSILON,
    ignore_deprecation_warning,
    multiply_packed,
    pack_weight,
    quantize_rows,
    sum_rows,
)
from dragoman.core.networks.kv_cache import RowSelection, build_bags
from dragoman.core.networks.layers import ConcatenatedLinear, Layer, Linear, OutputLayer, RMSNorm
from dragoman.core.networks.transformer_layers import CrossAttention, FeedForward

type LayerClass = Callable[[Tensor, Tensor | None], nn.Module]

_COLUMN_SAMPLE_SIZE = 4_000
_MIN_SPARSE_INPUT_SIZE = 1_024  # A smaller feed-forward layer has too few zeros to repay a search.


class Int8Linear(Layer):
    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self.packed_weight, self.bias = pack_weight(weight), bias

    def forward(self, x: Tensor) -> Tensor:
        return multiply_packed(x, self.packed_weight, self.bias)


class Int8OutputLayer(Int8Linear):
    """Standardizes the weight's columns, and scales the input channels to compensate.

    T5's final hidden state has outlier channels whose weights barely vary. Unscaled, they set each
    row's range, and cause nine tenths of the whole network's quantization error.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        sample = weight[:: len(weight) // _COLUMN_SAMPLE_SIZE + 1]
        column_scales = sample.std(0, correction=0).clamp_min(EPSILON)
        # Subtracting the mean adds a constant to each row of logits, which softmax ignores.
        super().__init__((weight - sample.mean(0)).div_(column_scales), bias)
        self.column_scales = column_scales

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x * self.column_scales)


class Int8ReluLinear(Layer):
    """A ReLU and a linear layer: sums the weight columns of the positive inputs.

    In a trained Transformer, few are positive: 5% in T5 (see Li et al. 2023).
    """

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self.columns, self.bias = quantize_rows(weight.T), bias

    def forward(self, x: Tensor) -> Tensor:
        inputs, input_size = x.numpy(), x.shape[1]  # numpy finds nonzeros much faster than torch.
        flat_indices = (inputs > 0).ravel().nonzero()[0]
        y = sum_rows(
            self.columns,
            torch.from_numpy(flat_indices % input_size),
            torch.from_numpy(flat_indices.searchsorted(np.arange(0, inputs.size, input_size))),
            torch.from_numpy(inputs.take(flat_indices)),
        )
        return y if self.bias is None else y.add_(self.bias)


class InferenceRMSNorm(Layer):
    """Omits the epsilon, whose effect is far below the quantization error, and two operations."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self.scales = weight * len(weight) ** 0.5

    def forward(self, x: Tensor) -> Tensor:
        return x.mul(self.scales).div_(torch.linalg.vector_norm(x, 2, -1, True))


class Int8SourceCache:
    """Cross-attention reads its whole cache at each step, so bytes are faster than floats."""

    def __init__(self, keys: Tensor, values: Tensor) -> None:
        self._transposed_keys, self._values = quantize_rows(keys.mT), quantize_rows(values)

    def score(self, queries: Tensor) -> Tensor:
        return _multiply_quantized(queries, self._transposed_keys)

    def sum_values(self, weights: Tensor) -> Tensor:
        return _multiply_quantized(weights, self._values)

    def select_rows(self, selection: RowSelection) -> None:
        self._transposed_keys = selection.apply(self._transposed_keys)
        self._values = selection.apply(self._values)


def quantize_network(network: nn.Module, parallel_map: MapFunction = map) -> None:
    """Replaces the layers of `network`, which then serves only for inference."""

    @torch.no_grad()
    def replace_layer(item: tuple[nn.Module, str, LayerClass]) -> None:
        parent, name, layer_class = item
        parameters = dict[str, Tensor](parent.get_submodule(name).named_parameters())
        weights = [value for key, value in parameters.items() if key.endswith("weight")]
        biases = [value.flatten() for key, value in parameters.items() if key.endswith("bias")]
        weight = torch.cat(weights) if len(weights) > 1 else weights[0]
        parent.set_submodule(name, layer_class(weight, torch.cat(biases) if biases else None))

    with ignore_deprecation_warning():
        # In reverse, because the last layer is the largest.
        list(parallel_map(replace_layer, [*_find_replacements(network)][::-1]))
    for module in network.modules():
        if isinstance(module, CrossAttention):
            module.build_cache = Int8SourceCache
        elif isinstance(module, FeedForward) and isinstance(module.down_projection, Int8ReluLinear):
            module.activation = lambda x: x


def _find_replacements(parent: nn.Module) -> Iterator[tuple[nn.Module, str, LayerClass]]:
    """Leaves out the layers whose weights are read directly: recurrences and attention energy."""
    for name, child in parent.named_children():
        if isinstance(child, GruLayer) or name == "energy_projection":
            continue
        if isinstance(parent, FeedForward) and name == "down_projection" and _is_sparse(parent):
            yield parent, name, Int8ReluLinear
        elif isinstance(child, Linear | ConcatenatedLinear):
            yield parent, name, Int8Linear
        elif isinstance(child, OutputLayer):
            yield parent, name, Int8OutputLayer
        elif isinstance(child, RMSNorm):
            yield parent, name, InferenceRMSNorm
        else:
            yield from _find_replacements(child)


def _is_sparse(block: FeedForward) -> bool:
    is_large = block.down_projection.weight.shape[1] >= _MIN_SPARSE_INPUT_SIZE
    return is_large and block.activation is torch.relu and not block.gate_projection


def _multiply_quantized(x: Tensor, matrices: Tensor) -> Tensor:
    """`x` [B, A, T, N] times `matrices` [B, A, N, M] from `quantize_rows` -> [B, A, T, M]."""
    batch_size, head_count, query_count, row_count = x.shape
    indices, offsets = build_bags(
        batch_size * head_count, query_count, row_count, row_count, x.device
    )
    sums = sum_rows(matrices.flatten(0, 2), indices, offsets, x.flatten())
    return sums.view(batch_size, head_count, query_count, -1)
