import errno
import stat
from pathlib import Path

import pytest

from dragoman.core.common.atomic_write import write_atomically
from dragoman.core.common.errors import DragomanError


def write_directory(target, content):
    with write_atomically(target) as temporary_path:
        temporary_path.mkdir()
        (temporary_path / "weights").write_text(content)


def read_tree(directory):
    return {path.name: (path / "weights").read_text() for path in directory.iterdir()}


def fail_renames(monkeypatch, target, error, failure_count):
    """Makes the first `failure_count` renames onto `target` raise `error`."""
    errors, rename = [error] * failure_count, Path.rename

    def rename_or_fail(source, destination):
        if destination == target and errors:
            raise errors.pop()
        return rename(source, destination)

    monkeypatch.setattr(Path, "rename", rename_or_fail)


@pytest.fixture
def target(tmp_path):
    write_directory(tmp_path / "model.dragoman", "old")
    return tmp_path / "model.dragoman"


def test_directory_is_replaced(target):
    write_directory(target, "new")
    assert read_tree(target.parent) == {"model.dragoman": "new"}


@pytest.mark.parametrize(
    ("error", "expected_type"),
    [
        (OSError(errno.EACCES, "Access is denied"), DragomanError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_failed_rename_restores_the_old_directory(target, monkeypatch, error, expected_type):
    fail_renames(monkeypatch, target, error, failure_count=1)
    with pytest.raises(expected_type):
        write_directory(target, "new")
    assert read_tree(target.parent) == {"model.dragoman": "old"}


def test_failed_rollback_keeps_the_old_directory_beside_the_target(target, monkeypatch):
    fail_renames(monkeypatch, target, OSError(errno.EIO, "I/O error"), failure_count=2)
    with pytest.raises(DragomanError, match="I/O error"):
        write_directory(target, "new")
    assert read_tree(target.parent) == {"model (previous).dragoman": "old"}


def test_failure_in_the_block_leaves_the_target_unchanged(tmp_path):
    def write_partially():
        with write_atomically(tmp_path / "file") as temporary_path:
            temporary_path.write_text("new")
            raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "file").write_text("old")
    with pytest.raises(DragomanError, match=r"Cannot write .*: No space left"):
        write_partially()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_staging_directory_has_default_permissions(tmp_path):
    """On Windows, mode 0o700 would give every file inside an owner-only ACL."""
    (tmp_path / "reference").mkdir()
    with write_atomically(tmp_path / "file") as temporary_path:
        temporary_path.touch()
        actual_mode = stat.S_IMODE(temporary_path.parent.stat().st_mode)
    assert actual_mode == stat.S_IMODE((tmp_path / "reference").stat().st_mode)
