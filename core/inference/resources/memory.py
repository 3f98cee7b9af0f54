"""Exact and fuzzy lookup in the translation memories of one direction."""

import json
from functools import lru_cache

from dragoman.core.common.types import LanguagePair, SentencePair
from dragoman.core.corpus.limits import MAX_SENTENCE_CHARACTERS
from dragoman.core.inference.resources import fuzzy_matching
from dragoman.core.inference.resources.database import Database, get_resource_distance
from dragoman.core.inference.resources.fuzzy_matching import CloseMatch
from dragoman.core.inference.resources.matching_text import get_lookup_key

_MAX_CODE_POINT = "\U0010ffff"
_get_cached_distance = lru_cache(maxsize=1024)(get_resource_distance)


class TranslationMemory:
    """A live, thread-safe view. Saved pairs take precedence, and then the newest pair."""

    def __init__(self, database: Database, languages: LanguagePair) -> None:
        self._database, self.languages = database, languages

    def is_empty(self) -> bool:
        return not self._list_memories()

    def find_exact_match(self, text: str) -> SentencePair | None:
        with self._database.read() as connection:
            rows = connection.execute(
                "SELECT memory_id, max(id), source, target FROM pairs"
                " WHERE lookup_key = ? GROUP BY memory_id",
                (_encode_key(text),),
            ).fetchall()
        if not rows:
            return None
        pairs = {memory_id: (source, target) for memory_id, _, source, target in rows}
        return next((pairs[i] for i in self._list_memories() if i in pairs), None)

    def has_longer_source(self, text: str) -> bool:
        """Whether `text` is a proper prefix of a stored source, in any direction."""
        key = _encode_key(text)
        with self._database.read() as connection:
            cursor = connection.execute(
                "SELECT 1 FROM pairs WHERE lookup_key > ? AND lookup_key < ? LIMIT 1",
                (key, key + _MAX_CODE_POINT),
            )
            return bool(cursor.fetchall())

    def find_close_matches(self, text: str, limit: int = 3) -> list[CloseMatch]:
        """The most similar pairs, best first. An exact match is not one of them."""
        key, memory_names = _encode_key(text), self._list_memories()
        if not memory_names or not 0 < len(key) <= MAX_SENTENCE_CHARACTERS:
            return []
        with self._database.read() as connection:
            rows = connection.execute(
                "SELECT memory_id, lookup_key, source, target FROM pairs"
                " WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id DESC",
                (json.dumps(fuzzy_matching.find_candidate_ids(connection, key)),),
            ).fetchall()
        candidates = [
            (similarity, stored_key, source, target, memory_name)
            for memory_id, memory_name in memory_names.items()
            for row_memory_id, stored_key, source, target in rows
            if row_memory_id == memory_id
            and stored_key != key
            and (similarity := fuzzy_matching.compute_similarity(stored_key, key))
        ]
        candidates.sort(key=lambda candidate: -candidate[0])
        matches: dict[str, CloseMatch] = {}
        for similarity, stored_key, source, target, memory_name in candidates:
            if stored_key not in matches and len(matches) < limit:
                differences = fuzzy_matching.compute_differences(stored_key, key)
                matches[stored_key] = CloseMatch(
                    source, target, memory_name, similarity, differences
                )
        return list(matches.values())

    def _list_memories(self) -> dict[int, str]:
        """Names by id, in order of precedence."""
        with self._database.read() as connection:
            rows = connection.execute(
                "SELECT id, name, source_language, target_language, fingerprint IS NOT NULL"
                " FROM memories WHERE is_complete"
            ).fetchall()
        ranked = sorted(
            (is_attached, distance, -memory_id, name)
            for memory_id, name, source, target, is_attached in rows
            if (distance := _get_cached_distance((source, target), self.languages)) is not None
        )
        return {-negated_id: name for *_, negated_id, name in ranked}


def _encode_key(text: str) -> str:
    """Replaces lone surrogates, which SQLite cannot bind."""
    return get_lookup_key(text).encode(errors="replace").decode()
