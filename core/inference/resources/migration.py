"""Imports the saved pairs of format version 1: one JSON Lines file per direction."""

import json
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct, field

from dragoman.core.common.types import LanguagePair
from dragoman.core.inference.resources.memory_store import InvalidPairError, MemoryStore

SAVED_PAIRS_FILE_NAME = "Saved pairs.jsonl"


class SavedPairRecord(Struct):
    source: str = field(name="source")
    target: str = field(name="target")
    languages: LanguagePair | None = field(name="languages", default=None)


def migrate_saved_pairs(store: MemoryStore, data_directory: Path) -> None:
    """Imports each line once. The files stay unchanged: stopped runs may have to reread them."""
    for path in sorted(data_directory.glob(f"saved-pairs/*/{SAVED_PAIRS_FILE_NAME}")):
        if path.stat().st_size > _read_migrated_byte_count(store, path):
            _migrate_file(store, path)


def _read_migrated_byte_count(store: MemoryStore, path: Path) -> int:
    with store.database.read() as connection:
        [(byte_count,)] = connection.execute(
            "SELECT total(byte_count) FROM migrated_files WHERE name = ?", (path.parent.name,)
        )
    return int(byte_count)


def _migrate_file(store: MemoryStore, path: Path) -> None:
    content = path.read_bytes()
    languages = next((r.languages for r in _parse_records(content) if r.languages), ("", ""))
    with store.database.write() as connection:
        # Read again inside the transaction: another instance may have migrated the file.
        for record in _parse_records(content[_read_migrated_byte_count(store, path) :]):
            with suppress(InvalidPairError):
                store.save_pairs(languages, [(record.source, record.target)], replace=False)
        connection.execute(
            "REPLACE INTO migrated_files VALUES (?, ?)", (path.parent.name, len(content))
        )


def _parse_records(content: bytes) -> list[SavedPairRecord]:
    """Skips a line that a crash truncated, as version 1 did."""
    records = []
    for line in content.splitlines():
        with suppress(ValueError, RecursionError):
            records.append(msgspec.convert(json.loads(line), SavedPairRecord))
    return records
