"""Opens memories and glossaries: the user's stored ones, or those in given files."""

import re
from collections.abc import Iterable
from copy import replace

from dragoman.core.common.directories import get_data_directory
from dragoman.core.common.errors import DragomanError
from dragoman.core.common.types import LanguagePair
from dragoman.core.corpus.corpus import Corpus
from dragoman.core.inference.resources.database import Database
from dragoman.core.inference.resources.glossary import Glossary, GlossaryEntry
from dragoman.core.inference.resources.glossary_store import GlossaryStore, clean_entry
from dragoman.core.inference.resources.memory import TranslationMemory
from dragoman.core.inference.resources.memory_store import MemoryStore
from dragoman.core.inference.resources.migration import migrate_saved_pairs

DATABASE_FILE_NAME = "resources.sqlite3"
_FORMULA_GUARD = re.compile(r"^'(?=[-+=@－＋＝＠])")  # Added to a spreadsheet cell on export.


def open_user_database() -> Database:
    data_directory = get_data_directory()
    database = Database(data_directory / DATABASE_FILE_NAME)
    migrate_saved_pairs(MemoryStore(database), data_directory)
    return database


def open_user_resources(languages: LanguagePair) -> tuple[TranslationMemory, Glossary]:
    """The memory is a live view; the glossary is a snapshot."""
    database = open_user_database()
    entries = GlossaryStore(database, languages).list_entries()
    return TranslationMemory(database, languages), Glossary(entries)


def build_memory(corpora: Iterable[Corpus], languages: LanguagePair) -> TranslationMemory:
    """A temporary memory for exact matches, in which a later corpus takes precedence."""
    store = MemoryStore(Database())
    for corpus in {corpus.compute_fingerprint(): corpus for corpus in corpora}.values():
        store.attach_corpus(replace(corpus, languages=languages))
    return TranslationMemory(store.database, languages)


def build_glossary(corpora: Iterable[Corpus]) -> Glossary:
    """A temporary glossary, in which a later corpus takes precedence."""
    return Glossary(entry for corpus in corpora for entry in get_glossary_entries(corpus))


def get_glossary_entries(corpus: Corpus) -> list[GlossaryEntry]:
    """Of several targets for one source, the first: termbases list the preferred term first."""
    entries: dict[str, GlossaryEntry] = {}
    for pair in corpus.pairs:
        try:
            entry = clean_entry(GlossaryEntry(*(_FORMULA_GUARD.sub("", t) for t in pair)))
        except DragomanError as error:
            raise DragomanError(f"{corpus.name}: {error}") from None
        entries.setdefault(entry.source, entry)
    return list(entries.values())
