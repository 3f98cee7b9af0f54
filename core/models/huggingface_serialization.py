"""Loads and saves a model as a directory in Hugging Face's standard layout."""

import os
import pickle
from copy import replace
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open

from dragoman.core.common.atomic_write import write_atomically
from dragoman.core.common.errors import DragomanError
from dragoman.core.common.types import LanguagePair
from dragoman.core.models.codec_factory import create_pretrained_codec, get_pretrained_parts
from dragoman.core.models.huggingface_files import (
    CONFIG_FILE_NAME,
    METADATA_FILE_NAME,
    TOKENIZER_FILE_NAMES,
    WEIGHTS_FILE_NAME,
    list_model_files,
)
from dragoman.core.models.huggingface_metadata import (
    NETWORK_NAME,
    DirectoryMetadata,
    StoredNetwork,
    encode_json,
    read_directory_metadata,
    read_metadata_file,
)
from dragoman.core.models.model import Model, Weights
from dragoman.core.models.source_prefix import get_source_prefix_ids
from dragoman.core.models.tensor_io import check_finite, save_tensors
from dragoman.core.networks.published_config import apply_config_defaults
from dragoman.core.networks.published_names import from_published_weights, to_published_weights
from dragoman.core.tokenizers.pretrained import PretrainedTokenizer

_SOURCE_PREFIX_KEY = "task_ids"  # In the network's configuration, but not in config.json.
# Mapped weights load at once, and the system can evict them once they are quantized. Windows,
# however, cannot rename or delete a directory that holds a mapped file.
_SAFETENSORS_BACKEND = "pread" if os.name == "nt" else "mmap"


def load_model_directory(directory: Path, languages: LanguagePair | None = None) -> Model:
    metadata = read_directory_metadata(directory, languages)
    stored, files = read_metadata_file(directory), list_model_files(directory)
    config = apply_config_defaults(files.config)
    tokenizer = _load_tokenizer(directory, files.names, config)
    source_prefix_ids = stored.source_prefix_ids if stored and not stored.hub_source else None
    if source_prefix_ids is None:
        is_fine_tuned = stored is not None and stored.network.step_count > 0
        source_prefix_ids = get_source_prefix_ids(
            tokenizer, config["model_type"], metadata.languages, is_fine_tuned
        )
    _check_token_ids(config, source_prefix_ids, directory.name)
    tensors: Weights = {}
    for name in files.weight_names:
        tensors |= _read_weights(directory / name)
    weights = from_published_weights(tensors, config)
    check_finite(weights, directory.name)
    network = replace(
        metadata.networks[NETWORK_NAME],
        config=config | {_SOURCE_PREFIX_KEY: source_prefix_ids},
        parameter_count=sum(weight.numel() for weight in weights.values()),
    )
    spelling_map = stored.spelling_map if stored else {}
    return Model(
        replace(metadata, networks={NETWORK_NAME: network}),
        create_pretrained_codec(tokenizer, metadata.languages, spelling_map),
        {NETWORK_NAME: weights},
    )


def save_model_directory(model: Model, directory: Path) -> None:
    config = dict(model.metadata.networks[NETWORK_NAME].config)
    del config[_SOURCE_PREFIX_KEY]
    tokenizer, _ = get_pretrained_parts(model.codec)
    contents = tokenizer.files | {
        CONFIG_FILE_NAME: encode_json(config),
        METADATA_FILE_NAME: encode_json(build_directory_metadata(model)),
    }
    tensors = to_published_weights(model.weights[NETWORK_NAME], config)
    with write_atomically(directory) as temporary_directory:
        temporary_directory.mkdir()
        save_tensors(tensors, temporary_directory / WEIGHTS_FILE_NAME, {"format": "pt"})
        for name in contents.keys() & {CONFIG_FILE_NAME, METADATA_FILE_NAME, *TOKENIZER_FILE_NAMES}:
            (temporary_directory / name).write_bytes(contents[name])


def build_directory_metadata(model: Model) -> DirectoryMetadata:
    metadata, network = model.metadata, model.metadata.networks[NETWORK_NAME]
    return DirectoryMetadata(
        languages=metadata.languages,
        network=StoredNetwork(
            network.parameter_count, network.seed, network.step_count, network.score
        ),
        trained_on_validation_split=metadata.trained_on_validation_split,
        resumable_run_id=metadata.resumable_run_id,
        spelling_map=get_pretrained_parts(model.codec)[1],
        source_prefix_ids=network.config[_SOURCE_PREFIX_KEY],
    )


def _load_tokenizer(
    directory: Path, file_names: tuple[str, ...], config: dict[str, Any]
) -> PretrainedTokenizer:
    files = {
        name: (directory / name).read_bytes() for name in file_names if name in TOKENIZER_FILE_NAMES
    }
    try:
        return PretrainedTokenizer(config, files)
    except Exception as error:  # sentencepiece and tokenizers raise no specific exception type.
        raise DragomanError(
            f"{directory.name} is damaged: its tokenizer cannot be read."
        ) from error


def _check_token_ids(config: dict[str, Any], source_prefix_ids: list[int], model_name: str) -> None:
    vocab_size = max(config["vocab_size"], config.get("decoder_vocab_size", 0))
    special_ids = config["eos_token_id"], config.get("decoder_start_token_id") or 0
    for token_id in (*special_ids, *source_prefix_ids):
        if not isinstance(token_id, int) or not 0 <= token_id < vocab_size:
            raise DragomanError(
                f"{model_name} is damaged: token id {token_id!r} is not below {vocab_size}."
            )


def _read_weights(path: Path) -> Weights:
    try:
        if path.suffix == ".bin":
            content = torch.load(path, "cpu", weights_only=True)
            return {name: t for name, t in content.items() if isinstance(t, torch.Tensor)}
        with safe_open(path, "pt", backend=_SAFETENSORS_BACKEND) as file:
            return {name: file.get_tensor(name).float() for name in file.offset_keys()}
    except SafetensorError, pickle.UnpicklingError, EOFError, RuntimeError, AttributeError:
        raise DragomanError(f"{path.name} is truncated, or holds more than weights.") from None
