"""The stored configuration of each network, and its validation. Does not import torch."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, field

from dragoman.core.common.errors import DragomanError
from dragoman.core.networks.published_config import parse_published_config
from dragoman.core.networks.transformer_config import (
    FeedForwardSize,
    HeadCount,
    LayerCount,
    ModelSize,
    StackConfig,
    TransformerConfig,
    VocabSize,
    compute_head_size,
)


class _FromScratchConfig(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    target_vocab_size: VocabSize = field(name="tokens")
    model_size: ModelSize = field(name="width")
    # The textbook has one vocabulary per language. With 0, one embedding table serves the source,
    # the target and the output layer.
    source_vocab_size: Annotated[int, Meta(ge=0, le=1_000_000)] = field(
        default=0, name="source_tokens"
    )


class GruConfig(_FromScratchConfig, frozen=True):
    layer_count: LayerCount = field(name="layers")


class _AttentionGruConfig(GruConfig, frozen=True):
    def __post_init__(self) -> None:
        if self.layer_count < 2:
            raise ValueError(f"layers must be at least 2, got {self.layer_count}")


class _StoredTransformerConfig(_FromScratchConfig, frozen=True):
    head_count: HeadCount = field(name="heads")
    feed_forward_size: FeedForwardSize = field(name="hidden")
    encoder_layer_count: LayerCount = field(name="encoders")
    decoder_layer_count: LayerCount = field(name="decoders")
    embedding_gain: Annotated[float, Meta(gt=0, le=1)] = field(default=1.0, name="embedding_gain")

    def to_transformer_config(self) -> TransformerConfig:
        head_size = compute_head_size(self.model_size, self.head_count)
        layer_sizes = self.head_count, head_size, self.feed_forward_size
        is_textbook = self.source_vocab_size > 0  # Dive into Deep Learning 0.17, section 10.7.
        return TransformerConfig(
            model_size=self.model_size,
            encoder=StackConfig(self.encoder_layer_count, *layer_sizes),
            decoder=StackConfig(self.decoder_layer_count, *layer_sizes),
            source_vocab_size=self.source_vocab_size or self.target_vocab_size,
            target_vocab_size=self.target_vocab_size,
            layer_norm="post" if is_textbook else "pre",
            feed_forward_bias=is_textbook,
            output_bias=is_textbook,
            share_embeddings=not is_textbook,
            tie_output=not is_textbook,
            embedding_gain=self.embedding_gain,
            position_encoding="vaswani" if is_textbook else "tensor2tensor",
        )


def parse_network_config(name: str, stored: dict[str, Any]) -> GruConfig | TransformerConfig:
    """Validates the `stored` configuration of the network or decoder called `name`."""
    try:
        match name:
            case "pretrained":
                return parse_published_config(stored).to_transformer_config()
            case "transformer":
                return msgspec.convert(stored, _StoredTransformerConfig).to_transformer_config()
            case "attention":
                return msgspec.convert(stored, _AttentionGruConfig)
            case _:
                return msgspec.convert(stored, GruConfig)
    except ValueError as error:
        raise DragomanError(f"The {name} network's configuration is invalid: {error}.") from None
