"""The SQLite database that stores translation memories and glossaries."""

import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

lazy from filelock import FileLock

from dragoman.core.common.errors import DragomanError
from dragoman.core.common.languages import get_language_distance
from dragoman.core.common.types import LanguagePair

SCHEMA_VERSION = 1
_LOCK_TIMEOUT_SECONDS = 30
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE memories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    source_language TEXT NOT NULL,
    target_language TEXT NOT NULL,
    fingerprint TEXT,  -- Of the attached corpus. NULL for the user's saved pairs.
    is_complete INTEGER NOT NULL  -- 0 while it is being attached or detached.
) STRICT;
CREATE TABLE pairs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    memory_id INTEGER NOT NULL REFERENCES memories,
    lookup_key TEXT NOT NULL,
    source TEXT NOT NULL,
    target TEXT NOT NULL
) STRICT;
CREATE INDEX pairs_by_key ON pairs (lookup_key, memory_id);
CREATE INDEX pairs_by_memory ON pairs (memory_id);
-- An inverted index for fuzzy matching. Its rowid is pairs.id.
CREATE VIRTUAL TABLE pair_features USING fts5 (
    features, columnsize = 0, detail = none, tokenize = ascii
);
CREATE TRIGGER delete_features AFTER DELETE ON pairs BEGIN
    DELETE FROM pair_features WHERE rowid = old.id;
END;
CREATE TABLE terms (
    source_language TEXT NOT NULL,
    target_language TEXT NOT NULL,
    source TEXT NOT NULL,
    target TEXT NOT NULL,
    PRIMARY KEY (source_language, target_language, source)
) STRICT, WITHOUT ROWID;
CREATE TABLE migrated_files (name TEXT PRIMARY KEY, byte_count INTEGER NOT NULL) STRICT;
PRAGMA user_version = {SCHEMA_VERSION};
COMMIT;
"""


class Database:
    """One connection, which threads can share. With no `path`, the database is in memory.

    Write-ahead logging lets other connections and processes read while one writes.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.path = path
        self._lock = threading.RLock()
        with self._convert_errors():
            if path:
                path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(
                path or ":memory:",
                timeout=_LOCK_TIMEOUT_SECONDS,
                autocommit=True,
                check_same_thread=False,
            )
            weakref.finalize(self, self._connection.close)
            self._connection.execute("PRAGMA foreign_keys = ON")
            if path is None:
                self._connection.executescript(_SCHEMA)
            else:
                self._prepare_file(path)

    @contextmanager
    def read(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._convert_errors():
            yield self._connection

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        """A transaction that commits if the block succeeds. A nested one joins the outer one."""
        with self.read() as connection:
            if connection.in_transaction:
                yield connection
                return
            connection.execute("BEGIN IMMEDIATE")
            try:
                yield connection
                connection.execute("COMMIT")
            finally:
                if connection.in_transaction:
                    connection.execute("ROLLBACK")

    def _prepare_file(self, path: Path) -> None:
        if self._read_version() == 0:
            # SQLite's busy timeout does not cover a concurrent change of the journal mode.
            with FileLock(path.with_suffix(".lock"), _LOCK_TIMEOUT_SECONDS):
                if self._read_version() == 0:
                    self._connection.executescript(f"PRAGMA journal_mode = WAL; {_SCHEMA}")
        if self._read_version() > SCHEMA_VERSION:
            raise DragomanError(f"{path} was made by a newer Dragoman. Upgrade to open it.")

    def _read_version(self) -> int:
        return int(self._connection.execute("PRAGMA user_version").fetchone()[0])

    @contextmanager
    def _convert_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            cause = getattr(error, "strerror", None) or str(error).rstrip(".")
            name = self.path or "the translation memory"
            raise DragomanError(f"Cannot use {name}: {cause}.") from error


def get_resource_distance(stored: LanguagePair, requested: LanguagePair) -> int | None:
    """How well a resource serves a direction: 0 is exact, and None is not at all.

    An unknown language matches only another unknown one.
    """
    source, target = (
        0 if first == second else get_language_distance(first, second)
        for first, second in zip(stored, requested, strict=True)
    )
    return None if source is None or target is None else source + target
