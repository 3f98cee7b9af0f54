"""Resolves a model name to a local path, and downloads a hub model into the cache directory."""

import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

lazy from filelock import FileLock, Timeout
lazy from huggingface_hub import try_to_load_from_cache
lazy from huggingface_hub.errors import HFValidationError

from dragoman.core.common.directories import get_cache_directory
from dragoman.core.common.errors import DragomanError, format_error
from dragoman.core.models.catalog import format_size
from dragoman.core.models.hub_client import DownloadInterruptedError, HubRepository
from dragoman.core.models.huggingface_files import (
    CONFIG_FILE_NAME,
    list_model_files,
    select_model_files,
)
from dragoman.core.models.registry import find_published_model, get_model_path

type ByteProgressCallback = Callable[[int, int], None]  # Done and total. It may raise to cancel.

_HUB_NAME_PATTERN = re.compile(r"[A-Za-z0-9][\w.-]*/\w[\w.-]*", re.ASCII)
_T5_SHORT_NAME_PATTERN = re.compile(r"t5-(?:small|base|large|3b)")
_FILE_SUFFIXES = (".bin", ".dragoman", ".json", ".pt", ".safetensors")


def parse_hub_name(name: str) -> str | None:
    """None if `name` is, or resembles, a local path: that never reaches the network."""
    path = Path(name)
    if _T5_SHORT_NAME_PATTERN.fullmatch(name) and not path.exists():
        return f"google-t5/{name}"
    is_path = path.suffix.lower() in _FILE_SUFFIXES or path.parent.exists()
    return name if _HUB_NAME_PATTERN.fullmatch(name) and not is_path else None


def resolve_model_path(
    name: str,
    report_progress: ByteProgressCallback = lambda done_bytes, total_bytes: None,
    max_size_bytes: int | None = None,
) -> Path:
    """`name` is a path, an installed model's name, or a hub name, which is downloaded once."""
    if hub_name := parse_hub_name(name):
        return _find_local_copy(hub_name) or _download(hub_name, report_progress, max_size_bytes)
    for path in (Path(name).expanduser(), get_model_path(name)):
        if path and path.exists():
            return path
    raise DragomanError(f"There is no model at {name}.")


def fetch_download_size(name: str, raise_if_cancelled: Callable[[], None] = lambda: None) -> int:
    """The bytes that `resolve_model_path` would download. Unless that is 0, it asks the hub."""
    hub_name = parse_hub_name(name)
    if hub_name is None or _find_local_copy(hub_name):
        return 0
    return sum(_get_file_sizes(HubRepository(hub_name, raise_if_cancelled)).values())


def get_download_directory(hub_name: str) -> Path:
    return get_cache_directory() / "pretrained" / hub_name


def _find_local_copy(hub_name: str) -> Path | None:
    """Among the installed models, in Dragoman's cache, or in Hugging Face's own cache."""
    if entry := find_published_model(hub_name):
        return entry.path
    directories = [get_download_directory(hub_name)]
    with suppress(HFValidationError):
        if isinstance(config_path := try_to_load_from_cache(hub_name, CONFIG_FILE_NAME), str):
            directories.append(Path(config_path).parent)
    for directory in directories:
        with suppress(DragomanError, OSError):
            list_model_files(directory)
            return directory
    return None


def _get_file_sizes(repository: HubRepository) -> dict[str, int]:
    files = select_model_files(repository.hub_name, repository.files, repository.read_file)
    return {name: repository.files[name].size_bytes for name in files.names}


def _download(
    hub_name: str, report_progress: ByteProgressCallback, max_size_bytes: int | None
) -> Path:
    done_bytes = total_bytes = current_file_bytes = 0

    def report_file_size(size_bytes: int) -> None:
        nonlocal current_file_bytes
        current_file_bytes = size_bytes
        report_progress(done_bytes + size_bytes, total_bytes)

    report_file_size(0)
    repository = HubRepository(hub_name, lambda: report_file_size(current_file_bytes))
    file_sizes = _get_file_sizes(repository)
    total_bytes = sum(file_sizes.values())
    if max_size_bytes is not None and total_bytes > max_size_bytes:
        raise DragomanError(f"{hub_name} is {format_size(total_bytes)}, more than was offered.")
    directory = get_download_directory(hub_name)
    partial_directory = get_cache_directory() / "partial" / hub_name
    try:
        partial_directory.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{partial_directory}.lock", timeout=0):
            for name, size_bytes in file_sizes.items():
                report_file_size(0)
                repository.download_file(name, partial_directory / name, report_file_size)
                done_bytes += size_bytes
            shutil.rmtree(directory, ignore_errors=True)  # An incomplete earlier copy.
            directory.parent.mkdir(parents=True, exist_ok=True)
            return partial_directory.rename(directory)
    except Timeout:
        raise DownloadInterruptedError(f"{hub_name} is already being downloaded.") from None
    except OSError as error:
        raise DownloadInterruptedError(f"Cannot save {hub_name}. {format_error(error)}") from error
