"""Reads a model's metadata without loading its tokenizer, its weights or torch."""

import json
import os
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from dragoman.core.common.errors import DragomanError
from dragoman.core.common.schema import convert_stored
from dragoman.core.models.huggingface_metadata import read_directory_metadata
from dragoman.core.models.metadata_schema import (
    ModelMetadata,
    NetworkMetadata,
    Score,
    check_format_version,
    format_direction,
)
from dragoman.core.networks.config import parse_network_config

__all__ = [
    "FORMAT_VERSION",
    "HEADER_KEY",
    "MODEL_SUFFIX",
    "ModelMetadata",
    "NetworkMetadata",
    "Score",
    "format_direction",
    "read_header",
    "read_metadata",
]

FORMAT_VERSION = 2  # Of model files and checkpoints. Every earlier version is read too.
MODEL_SUFFIX = ".dragoman"
HEADER_KEY = "dragoman"
_MAX_HEADER_BYTES = 100_000_000  # The limit of the safetensors format.


class _SafetensorsEntry(Struct):
    """A tensor's description, or the `__metadata__` object."""

    data_offsets: tuple[int, int] = field(name="data_offsets", default=(0, 0))
    header_json: str = field(name=HEADER_KEY, default="")


def read_metadata(path: Path) -> ModelMetadata:
    if path.is_dir():
        metadata = read_directory_metadata(path)
    else:
        metadata = convert_stored(read_header(path).get("model"), ModelMetadata, path.name)
    for name, network in metadata.networks.items():
        parse_network_config(name, network.config)
    return metadata


def read_header(path: Path, file_type: str = "model") -> dict[str, Any]:
    """The JSON header of a model file or a checkpoint. Only its version is validated."""
    try:
        header_json = _read_header_json(path)
        if not header_json:
            raise DragomanError(f"{path.name} is another program's file, not a {file_type}.")
        header = msgspec.convert(json.loads(header_json), dict[str, Any])
    except ValueError, RecursionError:
        raise DragomanError(
            f"{path.name} is not a Dragoman {file_type}, or is truncated."
        ) from None
    check_format_version(header, FORMAT_VERSION, path.name)
    return header


def _read_header_json(path: Path) -> str:
    """Avoids the safetensors library, whose import of numpy would delay the first paint."""
    with path.open("rb") as file:
        header_size = int.from_bytes(file.read(8), "little")
        content = file.read(header_size if header_size < _MAX_HEADER_BYTES else 0)
        file_size = os.fstat(file.fileno()).st_size
    entries = msgspec.json.decode(content, type=dict[str, _SafetensorsEntry])
    data_size = max((entry.data_offsets[1] for entry in entries.values()), default=0)
    if 8 + header_size + data_size != file_size:
        raise ValueError(f"File size {file_size} does not match the header.")
    return entries.get("__metadata__", _SafetensorsEntry()).header_json
