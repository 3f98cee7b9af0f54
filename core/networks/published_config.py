"""The keys of Hugging Face's config.json for T5 and Marian, with that format's defaults."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from dragoman.core.common.errors import DragomanError
from dragoman.core.networks.transformer_config import (
    Activation,
    FeedForwardSize,
    HeadCount,
    LayerCount,
    ModelSize,
    StackConfig,
    TokenId,
    TransformerConfig,
    VocabSize,
    compute_head_size,
)

# Keys that name code to run, or a dtype that the weights no longer have once they are loaded.
_DISCARDED_KEYS = ("auto_map", "dtype", "torch_dtype")


class _PublishedConfig(Struct, tag_field="model_type", kw_only=True):
    source_prefix_ids: tuple[TokenId, ...] = msgspec.field(default=(), name="task_ids")
    tie_word_embeddings: bool = True


class T5Config(_PublishedConfig, tag="t5"):
    """Raffel et al. 2020. Version 1.1 gates the feed-forward block and unties the output layer."""

    vocab_size: VocabSize = 32_128
    d_model: ModelSize = 512
    d_kv: Annotated[int, Meta(ge=1, le=1_024)] = 64
    d_ff: FeedForwardSize = 2_048
    num_layers: LayerCount = 6
    num_decoder_layers: LayerCount | None = None
    num_heads: HeadCount = 8
    relative_attention_num_buckets: Annotated[int, Meta(ge=4, le=1_024)] = 32
    relative_attention_max_distance: Annotated[int, Meta(ge=1, le=65_536)] = 128
    layer_norm_epsilon: Annotated[float, Meta(gt=0, le=1)] = 1e-6
    feed_forward_proj: Literal["relu", "gelu", "silu", "gated-relu", "gated-gelu", "gated-silu"] = (
        "relu"
    )
    dense_act_fn: Activation | None = None
    is_gated_act: bool | None = None
    scale_decoder_outputs: bool | None = None
    pad_token_id: TokenId = 0
    eos_token_id: TokenId = 1

    def __post_init__(self) -> None:
        if 2 * self.relative_attention_max_distance <= self.relative_attention_num_buckets:
            raise ValueError("relative_attention_max_distance must exceed half the bucket count")
        self.num_decoder_layers = self.num_decoder_layers or self.num_layers
        self.dense_act_fn = self.dense_act_fn or _T5_ACTIVATIONS[self.feed_forward_proj]
        if self.is_gated_act is None:
            self.is_gated_act = self.feed_forward_proj.startswith("gated-")
        if self.scale_decoder_outputs is None:
            self.scale_decoder_outputs = self.tie_word_embeddings

    def to_transformer_config(self) -> TransformerConfig:
        assert self.num_decoder_layers
        assert self.dense_act_fn
        return TransformerConfig(
            model_size=self.d_model,
            encoder=StackConfig(self.num_layers, self.num_heads, self.d_kv, self.d_ff),
            decoder=StackConfig(self.num_decoder_layers, self.num_heads, self.d_kv, self.d_ff),
            source_vocab_size=self.vocab_size,
            target_vocab_size=self.vocab_size,
            norm_type="rms",
            norm_epsilon=self.layer_norm_epsilon,
            activation=self.dense_act_fn,
            gated_feed_forward=bool(self.is_gated_act),
            scale_attention=False,
            scale_embeddings=False,
            scale_output=bool(self.scale_decoder_outputs),
            tie_output=bool(self.scale_decoder_outputs),
            position_encoding="relative",
            relative_bucket_count=self.relative_attention_num_buckets,
            relative_max_distance=self.relative_attention_max_distance,
            source_prefix_ids=self.source_prefix_ids,
            published_format="t5",
        )


_T5_ACTIVATIONS: dict[str, Activation] = {
    "relu": "relu",
    "gelu": "gelu",
    "silu": "silu",
    "gated-relu": "relu",
    "gated-gelu": "gelu_new",
    "gated-silu": "silu",
}


class MarianConfig(_PublishedConfig, tag="marian"):
    """Junczys-Dowmunt et al. 2018: the architecture of the OPUS-MT models."""

    vocab_size: VocabSize = 58_101
    decoder_vocab_size: VocabSize | None = None
    d_model: ModelSize = 1_024
    encoder_layers: LayerCount = 12
    encoder_ffn_dim: FeedForwardSize = 4_096
    encoder_attention_heads: HeadCount = 16
    decoder_layers: LayerCount = 12
    decoder_ffn_dim: FeedForwardSize = 4_096
    decoder_attention_heads: HeadCount = 16
    max_position_embeddings: int = 1_024
    activation_function: Activation = "gelu"
    scale_embedding: bool = False
    share_encoder_decoder_embeddings: bool = True
    decoder_start_token_id: TokenId = 58_100
    pad_token_id: TokenId = 58_100
    eos_token_id: TokenId = 0

    def __post_init__(self) -> None:
        self.decoder_vocab_size = self.decoder_vocab_size or self.vocab_size
        self.to_transformer_config()  # Validates the head counts.

    def to_transformer_config(self) -> TransformerConfig:
        def build_stack(layer_count: int, head_count: int, feed_forward_size: int) -> StackConfig:
            head_size = compute_head_size(self.d_model, head_count)
            return StackConfig(layer_count, head_count, head_size, feed_forward_size)

        assert self.decoder_vocab_size
        is_shared = self.share_encoder_decoder_embeddings
        return TransformerConfig(
            model_size=self.d_model,
            encoder=build_stack(
                self.encoder_layers, self.encoder_attention_heads, self.encoder_ffn_dim
            ),
            decoder=build_stack(
                self.decoder_layers, self.decoder_attention_heads, self.decoder_ffn_dim
            ),
            source_vocab_size=self.vocab_size,
            target_vocab_size=self.vocab_size if is_shared else self.decoder_vocab_size,
            layer_norm="post",
            activation=self.activation_function,
            attention_bias=True,
            feed_forward_bias=True,
            output_bias=True,
            scale_embeddings=self.scale_embedding,
            share_embeddings=is_shared,
            tie_output=self.tie_word_embeddings,
            position_encoding="vaswani",
            source_prefix_ids=self.source_prefix_ids,
            published_format="marian",
        )


def parse_published_config(config: dict[str, Any]) -> T5Config | MarianConfig:
    try:
        parsed: T5Config | MarianConfig = msgspec.convert(config, T5Config | MarianConfig)
    except msgspec.ValidationError as error:
        raise DragomanError(f"The model's config.json is invalid: {error}.") from None
    return parsed


def apply_config_defaults(config: dict[str, Any]) -> dict[str, Any]:
    """Validates the content of a config.json, and adds the keys that it may omit."""
    resolved: dict[str, Any] = msgspec.to_builtins(parse_published_config(config))
    del resolved["task_ids"]
    return {key: value for key, value in config.items() if key not in _DISCARDED_KEYS} | resolved
