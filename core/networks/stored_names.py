"""The names and the order of parameters in model files and checkpoints.

Both are part of the format: a checkpoint holds the optimizer's state as one flat vector.
"""

from collections.abc import Iterator

from dragoman.core.networks.transformer_config import TransformerConfig

_GRU_MODULES = {
    "input_projection": "from_input",
    "hidden_projection": "from_hidden",
    "query_gru": "bottom",
    "output_gru": "upper",
    "query_projection": "query",
    "key_projection": "key",
    "energy_projection": "energy",
    "output_layer": "output",
}
_EMBEDDINGS = {
    "encoder.embedding": "source",
    "decoder.embedding": "target",
    "output_layer.embedding": "head",
}
_FROM_SCRATCH_LAYER = {
    "self_attention.norm": "own_norm",
    "self_attention.qkv_projection": "own_heads",
    "self_attention.output_projection": "own_output",
    "feed_forward.norm": "feed_norm",
    "feed_forward.up_projection": "expand",
    "feed_forward.down_projection": "contract",
    "cross_attention.norm": "cross_norm",
    "cross_attention.query_projection": "cross_queries",
    "cross_attention.kv_projection": "cross_keys_values",
    "cross_attention.output_projection": "cross_output",
}
_PRETRAINED_LAYER = {
    "self_attention.norm": "own.norm",
    "self_attention.qkv_projection.parts.0": "own.query",
    "self_attention.qkv_projection.parts.1": "own.key",
    "self_attention.qkv_projection.parts.2": "own.value",
    "self_attention.output_projection": "own.output",
    "cross_attention.norm": "cross.norm",
    "cross_attention.query_projection": "cross.query",
    "cross_attention.kv_projection.parts.0": "cross.key",
    "cross_attention.kv_projection.parts.1": "cross.value",
    "cross_attention.output_projection": "cross.output",
    "feed_forward.norm": "feed.norm",
    "feed_forward.gate_projection": "feed.gate",
    "feed_forward.up_projection": "feed.expand",
    "feed_forward.down_projection": "feed.contract",
}


def get_stored_gru_name(parameter_name: str) -> str:
    return ".".join(_GRU_MODULES.get(part, part) for part in parameter_name.split("."))


def get_stored_transformer_names(config: TransformerConfig) -> dict[str, str]:
    """Parameter name -> stored name, in stored order. Includes parameters that `config` omits."""
    list_modules = _list_pretrained_modules if config.published_format else _list_own_modules
    return {"output_layer.bias": "bias"} | {
        f"{module}.{kind}": f"{stored_module}.{kind}"
        for module, stored_module in list_modules(config)
        for kind in ("weight", "bias")
    }


def _list_own_modules(config: TransformerConfig) -> Iterator[tuple[str, str]]:
    yield from ({"encoder.embedding": "embedding"} if config.tie_output else _EMBEDDINGS).items()
    for name, stack in {"encoder": config.encoder, "decoder": config.decoder}.items():
        for index in range(stack.layer_count):
            for module, stored_module in _FROM_SCRATCH_LAYER.items():
                yield f"{name}.layers.{index}.{module}", f"{name}.{index}.{stored_module}"
    yield from {"encoder.final_norm": "encoder_norm", "decoder.final_norm": "decoder_norm"}.items()


def _list_pretrained_modules(config: TransformerConfig) -> Iterator[tuple[str, str]]:
    yield from _EMBEDDINGS.items()
    for name, stack in {"encoder": config.encoder, "decoder": config.decoder}.items():
        for layer in (f"{name}.layers.{index}" for index in range(stack.layer_count)):
            for module, stored_module in _PRETRAINED_LAYER.items():
                yield f"{layer}.{module}", f"{layer}.{stored_module}"
        yield f"{name}.final_norm", f"{name}.norm"
        yield f"{name}.relative_position_bias.embedding", f"{name}.distances"
