"""Loads and saves a model: one safetensors file, or a directory for a pretrained model."""

import json
from pathlib import Path
from typing import Any

import msgspec
import safetensors.torch
import torch
from msgspec import Struct, field
from safetensors import SafetensorError
from torch import Tensor

from dragoman import assets
from dragoman.core.common.atomic_write import write_atomically
from dragoman.core.common.errors import DragomanError
from dragoman.core.common.schema import convert_stored
from dragoman.core.common.types import LanguagePair
from dragoman.core.models.codec_schema import deserialize_codec, serialize_codec
from dragoman.core.models.metadata import FORMAT_VERSION, HEADER_KEY, ModelMetadata, read_header
from dragoman.core.models.model import Model, Weights
from dragoman.core.models.tensor_io import check_finite, save_tensors
from dragoman.core.networks.factory import build_network
lazy from dragoman.core.models.huggingface_serialization import (
    load_model_directory,
    save_model_directory,
)


class _ModelHeader(Struct):
    """The keys that the headers of model files and of checkpoints share, besides the version."""

    metadata: ModelMetadata = field(name="model")
    codec: dict[str, Any] = field(name="tokenizer")  # Validated by `deserialize_codec`.


def load_model(path: Path = assets.BUNDLED_MODEL, languages: LanguagePair | None = None) -> Model:
    """`languages` select a direction of a multilingual model. Any other model must match them."""
    if path.is_dir():
        return load_model_directory(path, languages)
    model = build_model(read_header(path), read_tensors(path), path.name)
    if languages:
        model.metadata.check_languages(languages)
    return model


def save_model(model: Model, path: Path) -> None:
    if model.metadata.is_pretrained:
        save_model_directory(model, path)
    else:
        tensors = flatten_tensor_groups(model.weights)
        write_tensors(path, build_header(model), {name: t.half() for name, t in tensors.items()})


def build_header(model: Model) -> dict[str, Any]:
    header = _ModelHeader(model.metadata, serialize_codec(model.codec))
    return dict(msgspec.to_builtins(header))


def build_model(
    header: dict[str, Any], tensors: dict[str, Tensor], source_name: str = "The model"
) -> Model:
    """Validates the content of a model file or a checkpoint."""
    stored = convert_stored(header, _ModelHeader, source_name)
    weights = {name: get_tensor_group(name, tensors) for name in stored.metadata.networks}
    check_finite(flatten_tensor_groups(weights), source_name)
    model = Model(stored.metadata, deserialize_codec(stored.codec, source_name), weights)
    _check_shapes(model, source_name)
    return model


def flatten_tensor_groups(groups: dict[str, Weights]) -> dict[str, Tensor]:
    return {
        f"{group}/{name}": tensor
        for group, tensors in groups.items()
        for name, tensor in tensors.items()
    }


def get_tensor_group(group: str, tensors: dict[str, Tensor]) -> Weights:
    prefix = f"{group}/"
    return {name.removeprefix(prefix): t for name, t in tensors.items() if name.startswith(prefix)}


def read_tensors(path: Path) -> dict[str, Tensor]:
    """Does not map the file: Windows cannot rename or replace a mapped file."""
    try:
        return safetensors.torch.load_file(path, backend="pread")
    except SafetensorError:
        raise DragomanError(f"{path.name} is damaged: its tensors cannot be read.") from None


def write_tensors(path: Path, header: dict[str, Any], tensors: dict[str, Tensor]) -> None:
    header_json = json.dumps(msgspec.to_builtins({"version": FORMAT_VERSION} | header))
    with write_atomically(path) as temporary_path:
        save_tensors(tensors, temporary_path, {HEADER_KEY: header_json})


def _check_shapes(model: Model, source_name: str) -> None:
    """Raises unless the header, the tensors and the tokenizer agree. Allocates no weights."""
    for name, network in model.metadata.networks.items():
        with torch.device("meta"):
            parameters = build_network(name, network.config).get_stored_parameters()
        actual_shapes = {key: [*tensor.shape] for key, tensor in model.weights[name].items()}
        for key, parameter in parameters.items():
            if actual_shapes.get(key) != [*parameter.shape]:
                raise DragomanError(
                    f"{source_name} is damaged: tensor {name}/{key} has shape "
                    f"{actual_shapes.get(key, 'none')}, expected {[*parameter.shape]}."
                )
        vocab_sizes = network.config.get("source_tokens", 0), network.config.get("tokens")
        if not model.metadata.is_pretrained and vocab_sizes != model.codec.vocab_sizes:
            raise DragomanError(
                f"{source_name} is damaged: its tokenizer has vocabulary sizes "
                f"{model.codec.vocab_sizes}, expected {vocab_sizes}."
            )
