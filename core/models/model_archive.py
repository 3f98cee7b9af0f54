"""A pretrained model's directory as one ZIP file, for export and import."""

import shutil
import zlib
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile

from dragoman.core.common.errors import DragomanError
from dragoman.core.models.catalog import format_size
from dragoman.core.models.huggingface_files import (
    CONFIG_FILE_NAME,
    list_model_files,
    select_model_files,
)
from dragoman.core.models.metadata import read_metadata

MAX_MODEL_BYTES = 16 * 10**9
MAX_AUXILIARY_FILE_BYTES = 100 * 10**6  # Any file but the weights.
_MAX_WEIGHTS_COMPRESSION_RATIO = 20  # Real weights hardly compress.


def is_archive(path: Path) -> bool:
    if path.is_dir():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"PK\x03\x04"


def write_archive(directory: Path, archive_path: Path) -> None:
    with ZipFile(archive_path, "w", strict_timestamps=False) as archive:
        for name in list_model_files(directory).names:
            archive.write(directory / name, name)


def extract_archive(archive_path: Path, directory: Path) -> None:
    """Extracts only the model's files, under validated names: no member path is ever used."""
    try:
        with ZipFile(archive_path) as archive:
            _extract_model_files(archive, archive_path.name, directory)
    except BadZipFile, EOFError, NotImplementedError, RuntimeError, zlib.error:
        raise DragomanError(f"{archive_path.name} is damaged, truncated or encrypted.") from None
    try:
        read_metadata(directory)
    except DragomanError as error:
        raise DragomanError(f"Cannot import {archive_path.name}. {error}") from None


def _extract_model_files(archive: ZipFile, archive_name: str, directory: Path) -> None:
    paths = {PurePosixPath(member.filename): member for member in archive.infolist()}
    # A file manager puts the files of a compressed directory under that directory's name.
    roots = [path.parent for path in paths if path.name == CONFIG_FILE_NAME]
    root = min(roots, key=lambda path: len(path.parts), default=None)
    members = {path.name: member for path, member in paths.items() if path.parent == root}

    def check_size(description: str, size_bytes: int, max_size_bytes: int) -> None:
        if size_bytes > max_size_bytes:
            raise DragomanError(
                f"{description} in {archive_name} would expand to {format_size(size_bytes)}, "
                f"over the limit of {format_size(max_size_bytes)}."
            )

    def read_member(name: str) -> bytes:
        check_size(name, members[name].file_size, MAX_AUXILIARY_FILE_BYTES)
        with archive.open(members[name]) as file:
            return file.read(MAX_AUXILIARY_FILE_BYTES)

    files = select_model_files(archive_name, members, read_member)
    check_size("The model", sum(members[name].file_size for name in files.names), MAX_MODEL_BYTES)
    directory.mkdir()
    for name in files.names:
        member = members[name]
        max_size_bytes = MAX_AUXILIARY_FILE_BYTES
        if name in files.weight_names:
            max_size_bytes += member.compress_size * _MAX_WEIGHTS_COMPRESSION_RATIO
        check_size(name, member.file_size, max_size_bytes)
        with archive.open(member) as source, (directory / name).open("wb") as destination:
            shutil.copyfileobj(source, destination)
