"""The Transformer's layer. Tokens are packed as [N, H], and padded only inside attention."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Self

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dragoman.core.networks.base import PaddedBatch
from dragoman.core.networks.kv_cache import AttentionMemory, KeysValues, KVCache, SourceCache
from dragoman.core.networks.layers import (
    ConcatenatedLinear,
    Dropout,
    Layer,
    LayerNorm,
    Linear,
    RMSNorm,
)
from dragoman.core.networks.transformer_config import Activation, StackConfig, TransformerConfig

_ACTIVATIONS: dict[Activation, Callable[[Tensor], Tensor]] = {
    "relu": torch.relu,
    "gelu": F.gelu,
    "gelu_new": partial(F.gelu, approximate="tanh"),
    "silu": F.silu,
    "swish": F.silu,
}


class TokenLayout(NamedTuple):
    """Converts between packed tokens [N, *] and a padded batch [B, T, *]."""

    batch_size: int
    packed_indices: Tensor | None = None  # [B * T]; padding repeats a token. None without padding.
    padded_indices: Tensor | None = None  # [N]

    @classmethod
    def from_batch(cls, batch: PaddedBatch) -> Self:
        if batch.token_count == batch.mask.numel():
            return cls(len(batch.mask))
        return cls(len(batch.mask), batch.mask.flatten().cumsum(0) - 1, batch.find_token_indices())

    def pack(self, x: Tensor) -> Tensor:
        """[B * T, *] -> [N, *]."""
        return x if self.padded_indices is None else x.index_select(0, self.padded_indices)

    def split_heads(self, x: Tensor, part_count: int, stack: StackConfig) -> Tensor:
        """[N, part_count * A * D] -> [part_count, B, A, T, D], in float32."""
        if self.packed_indices is not None:
            x = x.index_select(0, self.packed_indices)
        elif x.shape[0] == 1:
            return x.view(part_count, 1, stack.head_count, 1, stack.head_size).float()
        heads = x.view(self.batch_size, -1, part_count, stack.head_count, stack.head_size)
        return heads.permute(2, 0, 3, 1, 4).contiguous().float()

    def merge_heads(self, x: Tensor) -> Tensor:
        """[B, A, T, D] -> [N, A * D]."""
        _, head_count, length, head_size = x.shape
        return self.pack(
            (x if length == 1 else x.transpose(1, 2)).reshape(-1, head_count * head_size)
        )


class AttentionContext(NamedTuple):
    """The arguments that every layer of a stack shares for one kind of attention."""

    layout: TokenLayout  # Of the queries.
    bias: Tensor | None  # Added to the scores [B, A, T, S]: -inf masks a key.
    recorded_weights: list[Tensor] | None = None  # If given, each layer appends its weights.


def build_norm(config: TransformerConfig) -> nn.Module:
    norm_class = RMSNorm if config.norm_type == "rms" else LayerNorm
    return norm_class(config.model_size, config.norm_epsilon)


class ResidualBlock(Layer):
    """Normalizes its input (pre-norm) or the residual sum (post-norm)."""

    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.is_pre_norm = config.layer_norm == "pre"
        self.norm = build_norm(config)
        self.dropout = Dropout()

    def apply_pre_norm(self, x: Tensor) -> Tensor:
        normalized: Tensor = self.norm(x) if self.is_pre_norm else x
        return normalized

    def add_residual(self, x: Tensor, update: Tensor) -> Tensor:
        x = x + (self.dropout(update) if self.training else update)
        output: Tensor = x if self.is_pre_norm else self.norm(x)
        return output


class Attention(ResidualBlock):
    def __init__(self, config: TransformerConfig, stack: StackConfig) -> None:
        super().__init__(config)
        self.config, self.stack = config, stack
        self.scale = stack.head_size**-0.5 if config.scale_attention else 1.0
        self.inner_size = stack.head_count * stack.head_size
        self.output_projection = Linear(self.inner_size, config.model_size, config.attention_bias)

    def build_projection(self, part_count: int) -> nn.Module:
        model_size, bias = self.config.model_size, self.config.attention_bias
        if self.config.published_format and part_count > 1:
            return ConcatenatedLinear(model_size, self.inner_size, part_count, bias)
        return Linear(model_size, part_count * self.inner_size, bias)

    def attend(
        self, x: Tensor, queries: Tensor, memory: AttentionMemory, context: AttentionContext
    ) -> Tensor:
        """Adds to `x` [N, H] what `queries` [B, A, T, D] read from `memory`."""
        layout, bias, recorded_weights = context
        # Not torch's fused attention, whose rounding depends on the padding: int8 amplifies that.
        scores = memory.score(queries)
        scores = scores * self.scale if bias is None else bias.add(scores, alpha=self.scale)
        weights = scores.softmax(-1)
        if recorded_weights is not None:
            recorded_weights.append(weights)
        heads = memory.sum_values(weights)
        return self.add_residual(x, self.output_projection(layout.merge_heads(heads).type_as(x)))


class SelfAttention(Attention):
    def __init__(self, config: TransformerConfig, stack: StackConfig) -> None:
        super().__init__(config, stack)
        self.qkv_projection = self.build_projection(3)

    def forward(self, x: Tensor, context: AttentionContext, cache: KVCache | None) -> Tensor:
        projected = self.qkv_projection(self.apply_pre_norm(x))
        heads = context.layout.split_heads(projected, 3, self.stack)
        if cache:
            return self.attend(x, heads[0], cache.append(heads[1:]), context)
        queries, keys, values = heads.unbind()
        return self.attend(x, queries, KeysValues(keys, values), context)


class CrossAttention(Attention):
    def __init__(self, config: TransformerConfig, stack: StackConfig) -> None:
        super().__init__(config, stack)
        self.query_projection = self.build_projection(1)
        self.kv_projection = self.build_projection(2)
        self.build_cache: Callable[[Tensor, Tensor], SourceCache] = KeysValues

    def project_source(self, encoder_output: Tensor, layout: TokenLayout) -> SourceCache:
        heads = layout.split_heads(self.kv_projection(encoder_output), 2, self.stack)
        return self.build_cache(*heads.unbind())

    def forward(self, x: Tensor, context: AttentionContext, source: SourceCache) -> Tensor:
        projected = self.query_projection(self.apply_pre_norm(x))
        queries = context.layout.split_heads(projected, 1, self.stack).squeeze(0)
        return self.attend(x, queries, source, context)


class FeedForward(ResidualBlock):
    def __init__(self, config: TransformerConfig, stack: StackConfig) -> None:
        super().__init__(config)
        sizes, bias = (config.model_size, stack.feed_forward_size), config.feed_forward_bias
        self.activation = _ACTIVATIONS[config.activation]
        self.gate_projection = Linear(*sizes, bias) if config.gated_feed_forward else None
        self.up_projection = Linear(*sizes, bias)
        self.down_projection = Linear(*sizes[::-1], bias)

    def forward(self, x: Tensor) -> Tensor:
        normalized = self.apply_pre_norm(x)
        hidden = self.up_projection(normalized)
        if self.gate_projection:
            hidden = self.activation(self.gate_projection(normalized)) * hidden
        else:
            hidden = self.activation(hidden)
        return self.add_residual(x, self.down_projection(hidden))


class TransformerLayer(Layer):
    """An encoder layer, or with cross-attention a decoder layer."""

    def __init__(self, config: TransformerConfig, stack: StackConfig, is_decoder: bool) -> None:
        super().__init__()
        self.self_attention = SelfAttention(config, stack)
        if is_decoder:
            self.cross_attention = CrossAttention(config, stack)
        self.feed_forward = FeedForward(config, stack)

    def forward(
        self,
        x: Tensor,
        self_context: AttentionContext,
        cross_context: AttentionContext | None = None,
        source_cache: SourceCache | None = None,
        target_cache: KVCache | None = None,
    ) -> Tensor:
        x = self.self_attention(x, self_context, target_cache)
        if cross_context:
            x = self.cross_attention(x, cross_context, source_cache)
        output: Tensor = self.feed_forward(x)
        return output
