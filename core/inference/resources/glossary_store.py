"""Stores the user's glossary for one direction."""

from collections.abc import Iterable

from dragoman.core.common.errors import DragomanError
from dragoman.core.common.languages import normalize_language
from dragoman.core.common.types import LanguagePair
from dragoman.core.corpus.pair_cleaning import clean_sentence
from dragoman.core.inference.resources.database import Database, get_resource_distance
from dragoman.core.inference.resources.glossary import GlossaryEntry
from dragoman.core.text.unicode import collapse_whitespace, normalize_nfc

MAX_TERM_CHARACTERS = 200


class GlossaryStore:
    """Includes the entries of compatible directions: those for pt also serve pt-BR."""

    def __init__(self, database: Database, languages: LanguagePair) -> None:
        self._database = database
        self.languages = normalize_language(languages[0]), normalize_language(languages[1])

    def list_entries(self) -> list[GlossaryEntry]:
        """In alphabetical order. For each source, the closest direction's entry."""
        targets: dict[str, str] = {}
        with self._database.read() as connection:
            for languages in reversed(self._list_directions()):
                targets.update(
                    connection.execute(
                        "SELECT source, target FROM terms"
                        " WHERE source_language = ? AND target_language = ? ORDER BY lower(source)",
                        languages,
                    )
                )
        return [GlossaryEntry(s, targets[s]) for s in sorted(targets, key=str.casefold)]

    def save_entries(self, entries: Iterable[GlossaryEntry]) -> int:
        """Adds all of `entries` or none. Returns the number of targets that they replaced."""
        cleaned_entries = list(map(clean_entry, entries))
        with self._database.write() as connection:
            targets = dict(self.list_entries())
            connection.executemany(
                "REPLACE INTO terms VALUES (?, ?, ?, ?)",
                ((*self.languages, *entry) for entry in cleaned_entries),
            )
        return sum(targets.get(source, target) != target for source, target in cleaned_entries)

    def update_entry(self, previous_source: str, entry: GlossaryEntry) -> GlossaryEntry:
        """Returns the entry as stored."""
        with self._database.write():
            self.delete_entries([previous_source])
            if self.save_entries([entry]):
                raise DragomanError(f"The glossary already has the term “{entry.source}”.")
        return clean_entry(entry)

    def delete_entries(self, sources: Iterable[str]) -> None:
        with self._database.write() as connection:
            directions = self._list_directions()
            connection.executemany(
                "DELETE FROM terms"
                " WHERE source_language = ? AND target_language = ? AND source = ?",
                ((*languages, source) for source in sources for languages in directions),
            )

    def _list_directions(self) -> list[LanguagePair]:
        """The stored directions that serve `languages`, closest first."""
        with self._database.read() as connection:
            rows = connection.execute(
                "SELECT DISTINCT source_language, target_language FROM terms"
            ).fetchall()
        distances = ((get_resource_distance(row, self.languages), row) for row in rows)
        return [row for _, row in sorted(item for item in distances if item[0] is not None)]


def clean_entry(entry: GlossaryEntry) -> GlossaryEntry:
    """The entry as stored. Raises if a side is empty or too long."""
    source, target = (normalize_nfc(clean_sentence(text)) for text in entry)
    if not (source and target):
        raise DragomanError("A glossary entry needs both a term and its translation.")
    if max(len(source), len(target)) > MAX_TERM_CHARACTERS:
        raise DragomanError(
            f"A glossary term can be {MAX_TERM_CHARACTERS} characters long at most, but the entry"
            f" “{collapse_whitespace(source)[:30]}…” has {max(len(source), len(target)):,}."
        )
    return GlossaryEntry(source, target)
