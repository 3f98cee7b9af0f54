"""Atomic writes of files and directories."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from dragoman.core.common.errors import DragomanError

TEMPORARY_PREFIX = ".dragoman-draft-"


@contextmanager
def write_atomically(target: Path) -> Iterator[Path]:
    """Yields a temporary path beside `target`, and renames it to `target` if the block succeeds."""
    with _create_staging_directory(target) as staging_directory:
        temporary_path = staging_directory / "new"
        yield temporary_path
        is_directory = temporary_path.is_dir()
        for path in temporary_path.iterdir() if is_directory else [temporary_path]:
            with path.open("rb+") as file:
                os.fsync(file.fileno())
        if is_directory and target.is_dir():
            _replace_directory(temporary_path, target)
        else:
            temporary_path.replace(target)


def check_writable(target: Path) -> None:
    with _create_staging_directory(target):
        pass


def get_unique_path(path: Path) -> Path:
    """`path`, or else the first of "name 2", "name 3" and so on that does not exist."""
    numbered_paths = (path.with_stem(f"{path.stem} {number}") for number in count(2))
    return next(p for p in numbered_paths if not p.exists()) if path.exists() else path


def _replace_directory(source: Path, target: Path) -> None:
    """No rename replaces a non-empty directory, so `target` is moved to a backup first.

    The backup is visible and outside the staging directory: it survives a crash between the two
    renames, and a failed rollback.
    """
    backup = get_unique_path(target.with_stem(f"{target.stem} (previous)"))
    target.rename(backup)
    try:
        source.rename(target)
    except BaseException:
        if not target.exists():
            backup.rename(target)
        raise
    shutil.rmtree(backup, ignore_errors=True)


@contextmanager
def _create_staging_directory(target: Path) -> Iterator[Path]:
    # Not `tempfile.mkdtemp`: on Windows its mode 0o700 sets an owner-only ACL, which files created
    # inside inherit, and keep after they are renamed into a shared directory.
    directory = target.parent / f"{TEMPORARY_PREFIX}{os.urandom(6).hex()}"
    try:
        directory.mkdir(parents=True)
        yield directory
    except OSError as error:
        raise DragomanError(f"Cannot write {target}: {error.strerror or error}.") from error
    finally:
        shutil.rmtree(directory, ignore_errors=True)
