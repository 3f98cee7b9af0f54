"""Creates, lists, searches and edits translation memories."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import batched
from typing import NamedTuple

from dragoman.core.common.errors import DragomanError
from dragoman.core.common.languages import normalize_language
from dragoman.core.common.types import LanguagePair, SentencePair
from dragoman.core.corpus import limits
from dragoman.core.corpus.corpus import Corpus
from dragoman.core.corpus.pair_cleaning import clean_sentence
from dragoman.core.inference.resources.database import Database, get_resource_distance
from dragoman.core.inference.resources.fuzzy_matching import extract_features
from dragoman.core.inference.resources.matching_text import get_lookup_key
from dragoman.core.text.inline_tags import strip_tags

SAVED_PAIRS_NAME = "Saved pairs"
_BATCH_SIZE = 5_000  # Rows per transaction, so that other writers wait only briefly.
_MAX_ROW_ID = 2**63 - 1


class InvalidPairError(DragomanError):
    """A side of a pair is empty or too long."""


@dataclass(frozen=True)
class MemoryInfo:
    id: int
    name: str
    languages: LanguagePair
    is_attached: bool  # Otherwise it holds the user's saved pairs.
    is_complete: bool  # An interrupted attach or detach leaves a memory that lookups ignore.
    pair_count: int


class StoredPair(NamedTuple):
    id: int
    source: str
    target: str


class MemoryStore:
    def __init__(self, database: Database) -> None:
        self.database = database

    def list_memories(self, languages: LanguagePair | None = None) -> list[MemoryInfo]:
        """The memories that serve `languages`, or else all: saved pairs first."""
        with self.database.read() as connection:
            rows = connection.execute(
                """SELECT id, name, source_language, target_language, fingerprint IS NOT NULL,
                          is_complete, (SELECT count(*) FROM pairs WHERE memory_id = memories.id)
                   FROM memories ORDER BY fingerprint IS NOT NULL, id"""
            ).fetchall()
        return [
            MemoryInfo(memory_id, name, (source, target), bool(attached), bool(complete), count)
            for memory_id, name, source, target, attached, complete, count in rows
            if languages is None or get_resource_distance((source, target), languages) is not None
        ]

    def save_pairs(
        self, languages: LanguagePair, pairs: Iterable[SentencePair], *, replace: bool = True
    ) -> None:
        """Adds to the saved pairs, all or none. With `replace`, a pair supersedes its source's."""
        cleaned_pairs = [_clean_pair(*pair) for pair in pairs]
        source_language, target_language = map(normalize_language, languages)
        with self.database.write() as connection:
            rows = connection.execute(
                """SELECT id FROM memories WHERE fingerprint IS NULL
                   AND source_language = ? COLLATE NOCASE AND target_language = ? COLLATE NOCASE""",
                (source_language, target_language),
            ).fetchall()
            memory_id = rows[0][0] if rows else self._create_memory(SAVED_PAIRS_NAME, languages)
            for source, target in cleaned_pairs:
                if replace:
                    self.delete_saved_source(languages, source)
                self._insert_pairs(memory_id, [(source, target)])

    def delete_saved_source(self, languages: LanguagePair, source: str) -> None:
        with self.database.write() as connection:
            connection.execute(
                """DELETE FROM pairs WHERE lookup_key = ? AND memory_id IN
                   (SELECT id FROM memories WHERE fingerprint IS NULL
                    AND source_language = ? COLLATE NOCASE
                    AND target_language = ? COLLATE NOCASE)""",
                (get_lookup_key(_clean_text(source)), *map(normalize_language, languages)),
            )

    def attach_corpus(
        self, corpus: Corpus, report_progress: Callable[[float], None] = lambda fraction: None
    ) -> int:
        """Copies `corpus` into a new memory, and returns its id. A failure leaves no memory."""
        fingerprint = corpus.compute_fingerprint()
        with self.database.write() as connection:
            for (name,) in connection.execute(
                """SELECT name FROM memories WHERE is_complete
                   AND fingerprint = ? AND source_language = ? AND target_language = ?""",
                (fingerprint, *map(normalize_language, corpus.languages)),
            ).fetchall():
                raise DragomanError(f"These pairs are already attached, as {name}.")
            memory_id = self._create_memory(corpus.name, corpus.languages, fingerprint)
        try:
            for index, batch in enumerate(batched(corpus.pairs, _BATCH_SIZE, strict=False)):
                report_progress(index * _BATCH_SIZE / len(corpus.pairs))
                self._insert_pairs(memory_id, batch)
            self._set_complete(memory_id, True)
        except BaseException:
            self.delete_memory(memory_id)
            raise
        return memory_id

    def delete_memory(self, memory_id: int) -> None:
        self._set_complete(memory_id, False)
        while True:
            with self.database.write() as connection:
                cursor = connection.execute(
                    "DELETE FROM pairs WHERE id IN"
                    " (SELECT id FROM pairs WHERE memory_id = ? LIMIT ?)",
                    (memory_id, _BATCH_SIZE),
                )
                if cursor.rowcount < _BATCH_SIZE:
                    connection.execute("DELETE FROM memories WHERE id = ?", (memory_id,))
                    return

    def search_pairs(
        self, memory_id: int, query: str = "", limit: int = 200, before_id: int | None = None
    ) -> list[StoredPair]:
        """A page of the pairs that contain `query` on either side, in any case, newest first."""
        query = clean_sentence(query)[: limits.MAX_SENTENCE_CHARACTERS // 2]
        patterns = _get_glob_patterns(query)
        condition = " OR ".join(["source GLOB ? OR target GLOB ?"] * len(patterns))
        with self.database.read() as connection:
            rows = connection.execute(
                "SELECT id, source, target FROM pairs WHERE memory_id = ? AND id < ?"
                f" AND ({condition}) ORDER BY id DESC LIMIT ?",
                (memory_id, before_id or _MAX_ROW_ID, *sorted(patterns * 2), limit),
            ).fetchall()
        return [StoredPair(*row) for row in rows]

    def iterate_pairs(self, memory_id: int) -> Iterator[SentencePair]:
        """Oldest first."""
        last_id = 0
        while True:
            with self.database.read() as connection:
                rows = connection.execute(
                    "SELECT id, source, target FROM pairs WHERE memory_id = ? AND id > ?"
                    " ORDER BY id LIMIT ?",
                    (memory_id, last_id, _BATCH_SIZE),
                ).fetchall()
            if not rows:
                return
            yield from (row[1:] for row in rows)
            last_id = rows[-1][0]

    def update_pair(self, pair: StoredPair) -> StoredPair:
        """Returns the pair as stored."""
        source, target = _clean_pair(pair.source, pair.target)
        key = get_lookup_key(source)
        with self.database.write() as connection:
            cursor = connection.execute(
                "UPDATE pairs SET lookup_key = ?, source = ?, target = ? WHERE id = ?",
                (key, source, target, pair.id),
            )
            if not cursor.rowcount:
                raise DragomanError("This pair has been deleted or replaced in the meantime.")
            connection.execute(
                "REPLACE INTO pair_features (rowid, features) VALUES (?, ?)",
                (pair.id, " ".join(extract_features(key))),
            )
        return StoredPair(pair.id, source, target)

    def delete_pairs(self, pair_ids: Iterable[int]) -> None:
        with self.database.write() as connection:
            connection.executemany("DELETE FROM pairs WHERE id = ?", zip(pair_ids, strict=True))

    def restore_pairs(self, memory_id: int, pairs: Iterable[StoredPair]) -> None:
        """Reverses `delete_pairs`. Ids are never reused, so each pair regains its position."""
        with self.database.write() as connection:
            for pair in pairs:
                connection.execute(
                    "INSERT INTO pairs VALUES (?, ?, '', '', '')", (pair.id, memory_id)
                )
                self.update_pair(pair)

    def _create_memory(
        self, name: str, languages: LanguagePair, fingerprint: str | None = None
    ) -> int:
        with self.database.write() as connection:
            [(memory_id,)] = connection.execute(
                "INSERT INTO memories VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id",
                (name, *map(normalize_language, languages), fingerprint, fingerprint is None),
            )
        return int(memory_id)

    def _set_complete(self, memory_id: int, is_complete: bool) -> None:
        with self.database.write() as connection:
            connection.execute(
                "UPDATE memories SET is_complete = ? WHERE id = ?", (is_complete, memory_id)
            )

    def _insert_pairs(self, memory_id: int, pairs: Iterable[SentencePair]) -> None:
        rows = [(memory_id, get_lookup_key(source), source, target) for source, target in pairs]
        # An in-memory database serves the command line, which needs only exact matches.
        indexed_rows = rows if self.database.path else []
        features = [" ".join(extract_features(row[1])) for row in indexed_rows]
        with self.database.write() as connection:
            connection.executemany("INSERT INTO pairs VALUES (NULL, ?, ?, ?, ?)", rows)
            [(last_id,)] = connection.execute("SELECT last_insert_rowid()")
            connection.executemany(
                "INSERT INTO pair_features (rowid, features) VALUES (?, ?)",
                enumerate(features, last_id - len(rows) + 1),
            )


def _clean_text(text: str) -> str:
    """Like `clean_sentence`, but keeps line breaks, and removes inline tags."""
    return "\n".join(map(clean_sentence, strip_tags(text).split("\n"))).strip()


def _clean_pair(source: str, target: str) -> SentencePair:
    source, target = _clean_text(source), _clean_text(target)
    if not (source and target):
        raise InvalidPairError("A pair needs both a sentence and its translation.")
    if max(len(source), len(target)) > (max_length := limits.MAX_SENTENCE_CHARACTERS):
        raise InvalidPairError(f"A saved sentence can be {max_length:,} characters long at most.")
    return source, target


def _get_glob_patterns(query: str) -> list[str]:
    """Patterns that together match `query` in any case. LIKE would fold only ASCII letters.

    The first character gets one pattern per variant: SQLite scans for a literal much faster.
    """
    if not query:
        return ["*"]
    suffix = "".join(
        f"[{variants}]" if len(variants) > 1 else _escape_glob(variants)
        for variants in map(_get_variants, query[1:])
    )
    return [f"*{_escape_glob(first)}{suffix}*" for first in _get_variants(query[0])]


def _get_variants(character: str) -> str:
    if character in "'’":
        return "'’"
    return "".join({v for v in (character, character.lower(), character.upper()) if len(v) == 1})


def _escape_glob(character: str) -> str:
    return f"[{character}]" if character in "*?[" else character
