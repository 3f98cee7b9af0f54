"""Selects the files that make up a model in Hugging Face's layout, on disk or on the hub."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from dragoman.core.common.errors import DragomanError
from dragoman.core.common.schema import decode_json

CONFIG_FILE_NAME = "config.json"
METADATA_FILE_NAME = "dragoman.json"
WEIGHTS_FILE_NAME = "model.safetensors"
# Besides the configuration, the metadata and the weights, only these files are read or copied.
TOKENIZER_FILE_NAMES = (
    "tokenizer.json",
    "spiece.model",
    "source.spm",
    "target.spm",
    "vocab.json",
    "target_vocab.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "generation_config.json",
)
# In order of preference. An index names the shards of weights that are split over several files.
_WEIGHTS_CHOICES = (
    WEIGHTS_FILE_NAME,
    "model.safetensors.index.json",
    "pytorch_model.bin",
    "pytorch_model.bin.index.json",
)
_SHARD_NAME_PATTERN = re.compile(r"\w[\w.-]*\.(?:safetensors|bin)", re.ASCII)
# By model type. One file of each tuple must be present.
_REQUIRED_TOKENIZER_FILES: dict[str, list[tuple[str, ...]]] = {
    "t5": [("tokenizer.json", "spiece.model")],
    "marian": [("source.spm",), ("target.spm",), ("vocab.json",)],
}


class _ShardIndex(Struct):
    shard_by_tensor: dict[str, str] = field(name="weight_map")


@dataclass(frozen=True)
class ModelFiles:
    config: dict[str, Any]
    names: tuple[str, ...]  # Of all the files, with the weights last.
    weight_names: tuple[str, ...]


def list_model_files(directory: Path) -> ModelFiles:
    if not directory.is_dir():
        raise DragomanError(f"{directory.name} is not a pretrained model's directory.")
    file_names = [path.name for path in directory.iterdir() if path.is_file()]
    return select_model_files(
        directory.name, file_names, lambda name: (directory / name).read_bytes()
    )


def select_model_files(
    model_name: str, file_names: Collection[str], read_file: Callable[[str], bytes]
) -> ModelFiles:
    """Reads only the configuration and the shard index. Raises if a required file is missing."""

    def find_file(*choices: str) -> str:
        for name in choices:
            if name in file_names:
                return name
        raise DragomanError(f"{model_name} is not a complete model: it has no {choices[0]}.")

    def read_json[T](name: str, schema: type[T]) -> T:
        return decode_json(read_file(name), schema, f"{name} of {model_name}")

    config = read_json(find_file(CONFIG_FILE_NAME), dict[str, Any])
    model_type = str(config.get("model_type") or "unknown")
    if model_type not in _REQUIRED_TOKENIZER_FILES:
        raise DragomanError(
            f"{model_name} has model_type {model_type!r}. Dragoman runs OPUS-MT (Marian) and T5."
        )
    for choices in _REQUIRED_TOKENIZER_FILES[model_type]:
        find_file(*choices)
    optional_names = (CONFIG_FILE_NAME, METADATA_FILE_NAME, *TOKENIZER_FILE_NAMES)
    names = [name for name in optional_names if name in file_names]
    weight_names = [find_file(*_WEIGHTS_CHOICES)]
    if weight_names[0].endswith(".index.json"):
        names += weight_names
        weight_names = sorted({*read_json(names[-1], _ShardIndex).shard_by_tensor.values()})
        if not all(map(_SHARD_NAME_PATTERN.fullmatch, weight_names)):
            raise DragomanError(f"{names[-1]} of {model_name} has an invalid shard name.")
    return ModelFiles(config, (*names, *map(find_file, weight_names)), tuple(weight_names))
