"""The installed models: the bundled ones, and those in the models directory."""

import math
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from dragoman import assets
from dragoman.core.common.atomic_write import get_unique_path, write_atomically
from dragoman.core.common.directories import get_data_directory
from dragoman.core.common.errors import DragomanError, format_error
from dragoman.core.common.types import LanguagePair
from dragoman.core.models.catalog import list_catalog_directions
from dragoman.core.models.huggingface_files import list_model_files
from dragoman.core.models.huggingface_metadata import read_metadata_file
from dragoman.core.models.metadata import MODEL_SUFFIX, ModelMetadata, read_metadata
lazy from dragoman.core.models import model_archive

_BUNDLED_MODEL_NAME = "Everyday sentences (bundled)"
_INVALID_NAME_CHARACTERS = re.compile(r'[<>:"/\\|?*\x00-\x1f]')
_MAX_NAME_LENGTH = 60


@dataclass(frozen=True)
class ModelEntry:
    name: str
    path: Path  # A file, or a pretrained model's directory.
    metadata: ModelMetadata
    size_bytes: int
    modified_at: datetime
    directions: tuple[LanguagePair, ...]  # All that it translates, with its default first.
    hub_name: str | None  # Set if its weights are as published.

    @property
    def is_bundled(self) -> bool:
        return self.path in assets.BUNDLED_MODELS


@dataclass(frozen=True)
class InvalidModelEntry:
    name: str
    path: Path
    reason: str


def get_models_directory() -> Path:
    return get_data_directory() / "models"


def list_models() -> list[ModelEntry]:
    """The bundled models, then the user's from the newest. Invalid ones are omitted."""
    entries = [entry for entry in _scan_models() if isinstance(entry, ModelEntry)]
    return sorted(entries, key=lambda e: -math.inf if e.is_bundled else -e.modified_at.timestamp())


def list_invalid_models() -> list[InvalidModelEntry]:
    """What `list_models` omits from the models directory."""
    entries = (entry for entry in _scan_models() if isinstance(entry, InvalidModelEntry))
    return [entry for entry in entries if entry.path not in assets.BUNDLED_MODELS]


def find_published_model(hub_name: str) -> ModelEntry | None:
    return next((entry for entry in list_models() if entry.hub_name == hub_name), None)


def get_model_path(name: str) -> Path | None:
    """The path of the user's model with this name, valid or not."""
    paths = _list_user_model_paths()
    return next((path for path in paths if name in (path.name, _get_model_name(path))), None)


def read_model_entry(path: Path) -> ModelEntry:
    metadata, stored = read_metadata(path), read_metadata_file(path)
    directions, hub_name = [metadata.languages], None
    if stored and stored.hub_source:
        hub_name = stored.hub_source[0]
        directions += [*stored.directions, *list_catalog_directions(hub_name)]
    files = path.iterdir() if metadata.is_pretrained else [path]
    return ModelEntry(
        name=_BUNDLED_MODEL_NAME if path in assets.BUNDLED_MODELS else _get_model_name(path),
        path=path,
        metadata=metadata,
        size_bytes=sum(file.stat().st_size for file in files),
        modified_at=datetime.fromtimestamp(path.stat().st_mtime),
        directions=tuple(dict.fromkeys(directions)),
        hub_name=hub_name,
    )


def get_new_model_path(name: str) -> Path:
    """An unused path in the models directory."""
    return get_unique_path(_build_model_path(name))


def rename_model(entry: ModelEntry, name: str) -> Path:
    if entry.is_bundled:
        raise DragomanError("A bundled model cannot be renamed.")
    new_path = _build_model_path(name)
    if new_path.exists() and not new_path.samefile(entry.path):
        raise DragomanError(f"There is already a model named {new_path.stem}.")
    return entry.path.rename(new_path)


def remove_model(name: str) -> Path:
    """Deletes the user's model with this name or hub name. Of a link, it deletes only the link."""
    entry = find_published_model(name)
    path = entry.path if entry else get_model_path(name)
    if name == _BUNDLED_MODEL_NAME and not path:
        raise DragomanError("A bundled model cannot be removed.")
    if not path:
        raise DragomanError(f"No installed model is named {name}.")
    if path.is_dir(follow_symlinks=False) and not path.is_junction():
        shutil.rmtree(path)
    else:
        path.unlink()
    return path


def import_model(path: Path) -> Path:
    """Copies a model file, a model directory or an exported archive into the models directory."""
    destination = get_new_model_path(path.name.removesuffix(".zip"))
    is_archive = model_archive.is_archive(path)
    with write_atomically(destination) as temporary_path:
        if is_archive:
            model_archive.extract_archive(path, temporary_path)
        elif read_metadata(path).is_pretrained:
            temporary_path.mkdir()
            for name in list_model_files(path).names:
                shutil.copyfile(path / name, temporary_path / name)
        else:
            shutil.copyfile(path, temporary_path)
    return destination


def export_model(entry: ModelEntry, destination: Path) -> None:
    """Writes one file that `import_model` accepts."""
    if destination.is_dir():
        raise DragomanError(f"There is already a directory named {destination.name}.")
    with write_atomically(destination) as temporary_path:
        if entry.metadata.is_pretrained:
            model_archive.write_archive(entry.path, temporary_path)
        else:
            shutil.copyfile(entry.path, temporary_path)


def get_export_name(entry: ModelEntry) -> str:
    return f"{entry.name}.zip" if entry.metadata.is_pretrained else entry.path.name


def _list_user_model_paths() -> list[Path]:
    visible_paths = sorted(get_models_directory().glob("[!.]*"))
    return [path for path in visible_paths if path.suffix == MODEL_SUFFIX or path.is_dir()]


def _scan_models() -> Iterator[ModelEntry | InvalidModelEntry]:
    for path in [*assets.BUNDLED_MODELS, *_list_user_model_paths()]:
        try:
            yield read_model_entry(path)
        except (DragomanError, OSError) as error:
            yield InvalidModelEntry(_get_model_name(path), path, format_error(error))


def _get_model_name(path: Path) -> str:
    # In Hugging Face's cache, the path is models--OWNER--NAME/snapshots/HASH.
    if path.parent.name == "snapshots" and path.parent.parent.name.startswith("models--"):
        return path.parent.parent.name.rpartition("--")[2]
    return path.name.removesuffix(MODEL_SUFFIX)


def _build_model_path(name: str) -> Path:
    stem = _INVALID_NAME_CHARACTERS.sub("-", name.removesuffix(MODEL_SUFFIX))
    if not (stem := stem[:_MAX_NAME_LENGTH].strip(" .")):
        raise DragomanError("A model needs a name.")
    return get_models_directory() / f"{stem}{MODEL_SUFFIX}"
