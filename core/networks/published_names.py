"""Converts between stored tensor names and those of Hugging Face's T5 and Marian checkpoints."""

from typing import Any

import torch
from torch import Tensor

from dragoman.core.common.errors import DragomanError
from dragoman.core.networks.published_config import parse_published_config
from dragoman.core.networks.transformer import Transformer
from dragoman.core.networks.transformer_config import TransformerConfig

_PROJECTIONS = {"query": "q", "key": "k", "value": "v"}
_T5_MODULES = _PROJECTIONS | {"output": "o", "gate": "wi_0", "expand": "wi", "contract": "wo"}
_T5_BLOCKS = {"own": "SelfAttention", "cross": "EncDecAttention", "feed": "DenseReluDense"}
_T5_STACK_MODULES = {
    "norm": "final_layer_norm",
    "distances": "block.0.layer.0.SelfAttention.relative_attention_bias",
}


def from_published_weights(tensors: dict[str, Tensor], config: dict[str, Any]) -> dict[str, Tensor]:
    """A checkpoint's tensors under their stored names, in float32. `config` is its config.json."""
    with torch.device("meta"):  # Only the names and shapes are needed.
        network = Transformer(parse_published_config(config).to_transformer_config())
    weights = {}
    for name, parameter in network.get_stored_parameters().items():
        aliases = _get_published_names(name, network.config)
        default = torch.zeros(parameter.shape) if name == "bias" else None  # Optional in Marian.
        tensor = next((tensors[alias] for alias in aliases if alias in tensors), default)
        if tensor is None or tensor.shape != parameter.shape:
            raise DragomanError(
                f"The model is damaged: it has no tensor {aliases[0]} "
                f"of shape {[*parameter.shape]}."
            )
        weights[name] = tensor.float().contiguous()
    return weights


def to_published_weights(weights: dict[str, Tensor], config: dict[str, Any]) -> dict[str, Tensor]:
    """The inverse of `from_published_weights`."""
    parsed = parse_published_config(config).to_transformer_config()
    return {_get_published_names(name, parsed)[0]: w.float() for name, w in weights.items()}


def _get_published_names(name: str, config: TransformerConfig) -> list[str]:
    """The canonical name first, then the aliases of a tied tensor."""
    is_t5 = config.published_format == "t5"
    root = "" if is_t5 else "model."
    source, target = (f"{root}{stack}.embed_tokens.weight" for stack in ("encoder", "decoder"))
    tied_output = ["lm_head.weight"] * config.tie_output
    match name.split("."):
        case ["source", _] if config.share_embeddings:
            return [f"{root}shared.weight", source, target, *tied_output]
        case ["source", _]:
            return [source]
        case ["target", _]:
            return [target, *tied_output]
        case ["head", _]:
            return ["lm_head.weight"]
        case ["bias"]:
            return ["final_logits_bias"]
        case [stack, "layers", index, block, module, kind] if is_t5:
            path = _get_t5_path(stack, block, module, config.gated_feed_forward)
            return [f"{stack}.block.{index}.{path}.{kind}"]
        case [stack, "layers", index, block, module, kind]:
            return [f"model.{stack}.layers.{index}.{_get_marian_path(block, module)}.{kind}"]
        case [stack, module, kind]:
            return [f"{stack}.{_T5_STACK_MODULES[module]}.{kind}"]
    raise KeyError(name)


def _get_t5_path(stack: str, block: str, module: str, is_gated: bool) -> str:
    index = {"own": 0, "cross": 1, "feed": 1 if stack == "encoder" else 2}[block]
    if module == "norm":
        return f"layer.{index}.layer_norm"
    suffix = "_1" if is_gated and module == "expand" else ""
    return f"layer.{index}.{_T5_BLOCKS[block]}.{_T5_MODULES[module]}{suffix}"


def _get_marian_path(block: str, module: str) -> str:
    if block == "feed":
        return {"norm": "final_layer_norm", "expand": "fc1", "contract": "fc2"}[module]
    attention = "self_attn" if block == "own" else "encoder_attn"
    if module == "norm":
        return f"{attention}_layer_norm"
    return f"{attention}.{_PROJECTIONS.get(module, 'out')}_proj"
