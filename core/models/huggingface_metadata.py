"""The metadata of a model directory in Hugging Face's layout. Reading it needs no torch."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from dragoman.core.common.languages import get_language_code, normalize_language
from dragoman.core.common.schema import convert_stored, decode_json
from dragoman.core.common.types import LanguagePair
from dragoman.core.models.huggingface_files import METADATA_FILE_NAME, list_model_files
from dragoman.core.models.metadata_schema import (
    Count,
    ModelMetadata,
    NetworkMetadata,
    Score,
    check_direction,
    check_format_version,
)

NETWORK_NAME = "pretrained"
_FORMAT_VERSION = 1
_T5_DEFAULT_LANGUAGES = "en", "fr"


class StoredNetwork(Struct, frozen=True):
    parameter_count: Count = field(name="parameters")
    seed: int = field(name="seed", default=0)
    step_count: Count = field(name="steps", default=0)
    score: Score | None = field(name="score", default=None)


class DirectoryMetadata(Struct, frozen=True, kw_only=True):
    """The schema of dragoman.json, which holds what the standard files cannot."""

    version: int = field(name="version", default=_FORMAT_VERSION)
    languages: LanguagePair = field(name="languages")
    network: StoredNetwork = field(name="network")
    trained_on_validation_split: bool = field(name="saw_held_out", default=False)
    resumable_run_id: str = field(name="unfinished_run", default="")
    spelling_map: dict[str, str] = field(name="spellings", default={})
    # The task prefix or target token with which the model was fine-tuned.
    source_prefix_ids: list[Count] | None = field(name="task_ids", default=None)
    # The hub name and the languages of a model whose weights are as published.
    hub_source: tuple[str, str, str] | None = field(name="origin", default=None)
    # Other directions for which such a model was installed.
    directions: list[LanguagePair] = field(name="directions", default=[])


class _TokenizerConfig(Struct):
    source_language: str | None = field(name="source_lang", default=None)
    target_language: str | None = field(name="target_lang", default=None)


def read_directory_metadata(
    directory: Path, languages: LanguagePair | None = None
) -> ModelMetadata:
    """`languages` select a direction of a published model. A fine-tuned one must match them."""
    files = list_model_files(directory)
    source, target = map(normalize_language, languages or ("", ""))
    stored = read_metadata_file(directory)
    if stored and not stored.hub_source:
        supported_directions = [stored.languages]
        source, target = stored.languages[0] or source, stored.languages[1] or target
    else:
        supported_directions = _list_published_directions(directory, files.config)
        defaults = (
            _T5_DEFAULT_LANGUAGES if files.config["model_type"] == "t5" else supported_directions[0]
        )
        default_source, default_target = stored.languages if stored else defaults
        languages = source, target = source or default_source, target or default_target
    if languages:
        check_direction(languages, supported_directions)
    if not stored:
        size_bytes = sum((directory / name).stat().st_size for name in files.weight_names)
        stored = DirectoryMetadata(
            languages=(source, target), network=StoredNetwork(size_bytes // 4)
        )
    network = NetworkMetadata(files.config, **msgspec.structs.asdict(stored.network))
    return ModelMetadata(
        (source, target),
        "pretrained",
        {NETWORK_NAME: network},
        stored.trained_on_validation_split,
        stored.resumable_run_id,
    )


def read_metadata_file(directory: Path) -> DirectoryMetadata | None:
    """None if Dragoman did not write this directory, or if `directory` is a file."""
    path, source_name = directory / METADATA_FILE_NAME, f"{METADATA_FILE_NAME} of {directory.name}"
    if not path.is_file():
        return None
    stored = decode_json(path.read_bytes(), dict[str, Any], source_name)
    check_format_version(stored, _FORMAT_VERSION, directory.name)
    return convert_stored(stored, DirectoryMetadata, source_name)


def encode_json(content: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(content)) + b"\n"


def _list_published_directions(directory: Path, config: dict[str, Any]) -> list[LanguagePair]:
    """The publisher's directions, in which "" stands for any language."""
    if config["model_type"] == "t5":
        task_names = convert_stored(
            config.get("task_specific_params") or {}, dict[str, Any], directory.name
        )
        tasks = (name.split("_") for name in task_names if name.startswith("translation_"))
        return [(task[1], task[3]) for task in tasks if len(task) == 4] or [("", "")]
    path = directory / "tokenizer_config.json"
    content = path.read_bytes() if path.is_file() else b"{}"
    settings = decode_json(content, _TokenizerConfig, f"{path.name} of {directory.name}")
    return [(_parse_side(settings.source_language), _parse_side(settings.target_language))]


def _parse_side(language: str | None) -> str:
    """A language group ("ROMANCE", "zls", or "sh" for Serbo-Croatian) leaves its side open."""
    return "" if language in (None, "sh", "hbs") else get_language_code(language or "") or ""
