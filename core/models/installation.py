"""Installs a pretrained model into the models directory."""

import shutil
from copy import replace
from pathlib import Path

from dragoman.core.common.atomic_write import write_atomically
from dragoman.core.common.types import LanguagePair
from dragoman.core.models import hub
from dragoman.core.models.huggingface_files import METADATA_FILE_NAME, list_model_files
from dragoman.core.models.huggingface_metadata import encode_json, read_metadata_file
from dragoman.core.models.metadata import read_metadata
from dragoman.core.models.model_archive import is_archive
from dragoman.core.models.registry import find_published_model, get_new_model_path, import_model
lazy from dragoman.core.models.huggingface_serialization import (
    build_directory_metadata,
    load_model_directory,
)


def install_model(
    name: str,
    languages: LanguagePair | None = None,
    report_progress: hub.ByteProgressCallback = lambda done_bytes, total_bytes: None,
    max_size_bytes: int | None = None,
) -> Path:
    """Installs a hub model or a directory, after loading it to verify it. A file is imported.

    A hub model is stored once, as published, for all its directions. `report_progress` receives
    a total of 0 while the duration is unknown.
    """
    hub_name = hub.parse_hub_name(name)
    source_path = hub.resolve_model_path(name, report_progress, max_size_bytes)
    if source_path.is_file():
        if languages and not is_archive(source_path):
            read_metadata(source_path).check_languages(languages)
        return import_model(source_path)
    report_progress(0, 0)
    metadata = build_directory_metadata(load_model_directory(source_path, languages))
    report_progress(0, 0)
    if hub_name and (entry := find_published_model(hub_name)):
        if metadata.languages not in entry.directions:
            _add_direction(entry.path, metadata.languages)
        return entry.path
    if hub_name and not read_metadata_file(source_path):
        metadata = replace(metadata, hub_source=(hub_name, *metadata.languages))
    path = get_new_model_path(Path(hub_name or source_path.resolve()).name)
    with write_atomically(path) as temporary_directory:
        temporary_directory.mkdir()
        for file_name in {*list_model_files(source_path).names} - {METADATA_FILE_NAME}:
            # Cached files are never modified in place, so they can be shared. A user's may be.
            copy_file = _link_or_copy_file if hub_name else shutil.copyfile
            copy_file(source_path / file_name, temporary_directory / file_name)
        (temporary_directory / METADATA_FILE_NAME).write_bytes(encode_json(metadata))
    if hub_name:
        shutil.rmtree(hub.get_download_directory(hub_name), ignore_errors=True)
    return path


def _add_direction(directory: Path, languages: LanguagePair) -> None:
    metadata = read_metadata_file(directory)
    assert metadata is not None
    with write_atomically(directory / METADATA_FILE_NAME) as temporary_path:
        temporary_path.write_bytes(
            encode_json(replace(metadata, directions=[*metadata.directions, languages]))
        )


def _link_or_copy_file(source: Path, destination: Path) -> None:
    try:
        destination.hardlink_to(source.resolve())
    except OSError:  # Another file system, or one without hard links.
        shutil.copyfile(source, destination)
