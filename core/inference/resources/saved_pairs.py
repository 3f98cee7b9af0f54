"""Offers the user's saved pairs as a training corpus."""

import hashlib
import json
import shutil
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import msgspec

from dragoman.core.common.atomic_write import write_atomically
from dragoman.core.common.directories import get_data_directory
from dragoman.core.common.errors import DragomanError
from dragoman.core.common.languages import normalize_language
from dragoman.core.common.types import LanguagePair
from dragoman.core.corpus.corpus import CorpusReadOptions
from dragoman.core.inference.resources.loading import open_user_database
from dragoman.core.inference.resources.memory_store import MemoryInfo, MemoryStore
from dragoman.core.inference.resources.migration import SAVED_PAIRS_FILE_NAME, SavedPairRecord

_SNAPSHOT_RETENTION_SECONDS = 7 * 24 * 3600  # Another instance may have a recent one open.


@dataclass(frozen=True)
class SavedDirection:
    languages: LanguagePair
    pair_count: int


def list_saved_directions() -> list[SavedDirection]:
    memories = _list_saved_memories(MemoryStore(open_user_database()))
    return [SavedDirection(memory.languages, memory.pair_count) for memory in memories]


def export_saved_corpus(languages: LanguagePair) -> CorpusReadOptions:
    """Writes a content-addressed snapshot, so that later edits leave a run on it resumable."""
    languages = normalize_language(languages[0]), normalize_language(languages[1])
    store = MemoryStore(open_user_database())
    content = "".join(
        json.dumps(msgspec.to_builtins(SavedPairRecord(*pair, languages))) + "\n"
        for memory in _list_saved_memories(store)
        if memory.languages == languages
        for pair in store.iterate_pairs(memory.id)
    ).encode()
    if not content:
        raise DragomanError("There are no saved pairs for these languages.")
    digest = hashlib.sha256(content).hexdigest()[:16]
    path = _get_snapshots_directory() / digest / SAVED_PAIRS_FILE_NAME
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes(content)
    return CorpusReadOptions((path,), languages=languages)


def is_saved_corpus(read_options: CorpusReadOptions) -> bool:
    return any(path.is_relative_to(_get_snapshots_directory()) for path in read_options.paths)


def delete_unused_snapshots(used_corpora: Iterable[CorpusReadOptions]) -> None:
    """Deletes old snapshots, except those among `used_corpora`: the corpora of stored runs."""
    used_names = {path.parent.name for options in used_corpora for path in options.paths}
    for path in _get_snapshots_directory().glob(f"*/{SAVED_PAIRS_FILE_NAME}"):
        is_expired = time.time() - path.stat().st_mtime > _SNAPSHOT_RETENTION_SECONDS
        if is_expired and path.parent.name not in used_names:
            shutil.rmtree(path.parent, ignore_errors=True)


def _list_saved_memories(store: MemoryStore) -> list[MemoryInfo]:
    return [m for m in store.list_memories() if not m.is_attached and m.pair_count]


def _get_snapshots_directory() -> Path:
    return get_data_directory().absolute() / "saved-pair-snapshots"
