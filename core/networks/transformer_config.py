"""The choices that distinguish one Transformer from another. Does not import torch."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

# The bounds on stored configurations, so that a corrupt file is refused before any allocation.
type LayerCount = Annotated[int, Meta(ge=1, le=48)]
type HeadCount = Annotated[int, Meta(ge=1, le=128)]
type ModelSize = Annotated[int, Meta(ge=2, le=8_192)]
type FeedForwardSize = Annotated[int, Meta(ge=1, le=65_536)]
type VocabSize = Annotated[int, Meta(ge=1, le=1_000_000)]
type TokenId = Annotated[int, Meta(ge=0, le=1_000_000)]

type Activation = Literal["relu", "gelu", "gelu_new", "silu", "swish"]


@dataclass(frozen=True)
class StackConfig:
    """The dimensions of the encoder or of the decoder."""

    layer_count: int
    head_count: int
    head_size: int
    feed_forward_size: int


@dataclass(frozen=True, kw_only=True)
class TransformerConfig:
    """The defaults describe the Transformer that the standard recipe trains."""

    model_size: int
    encoder: StackConfig
    decoder: StackConfig
    source_vocab_size: int
    target_vocab_size: int

    layer_norm: Literal["pre", "post"] = "pre"
    norm_type: Literal["layer", "rms"] = "layer"
    norm_epsilon: float = 1e-5
    activation: Activation = "relu"
    gated_feed_forward: bool = False
    attention_bias: bool = False
    feed_forward_bias: bool = False
    output_bias: bool = False
    scale_attention: bool = True  # By head_size ** -0.5.
    scale_embeddings: bool = True  # By model_size ** 0.5.
    embedding_gain: float = 1.0  # A further factor on the input embeddings.
    scale_output: bool = False  # By model_size ** -0.5, before the output layer.
    share_embeddings: bool = True  # One table for source and target.
    tie_output: bool = True  # The target embedding is also the output layer.

    # The two sinusoidal encodings space their frequencies slightly differently.
    position_encoding: Literal["tensor2tensor", "vaswani", "relative"] = "tensor2tensor"
    relative_bucket_count: int = 0
    relative_max_distance: int = 0

    source_prefix_ids: tuple[int, ...] = ()  # Encoded before every source, such as T5's task.
    # The format of a published checkpoint, which stores query, key and value weights separately.
    published_format: Literal["t5", "marian"] | None = None


def compute_head_size(model_size: int, head_count: int) -> int:
    """Validates `model_size` for a Transformer with sinusoidal positions."""
    if model_size % 2 or model_size % head_count:
        raise ValueError(f"width {model_size} must be even and divisible by {head_count} heads")
    return model_size // head_count
