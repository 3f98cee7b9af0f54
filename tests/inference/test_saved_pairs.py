"""Saved pairs: storage, migration from format version 1, and their use as a corpus."""

import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dragoman.core.common.errors import DragomanError
from dragoman.core.corpus.loader import read_corpus
from dragoman.core.corpus.pair_cleaning import clean_sentence
from dragoman.core.inference.resources import saved_pairs
from dragoman.core.inference.resources.corrections import save_correction
from dragoman.core.inference.resources.loading import (
    DATABASE_FILE_NAME,
    open_user_database,
    open_user_resources,
)
from dragoman.core.inference.resources.memory_store import MemoryStore
from dragoman.core.text.inline_tags import strip_tags

EN_FR = "en", "fr"
VERSION_1_HOME = Path(__file__).parents[1] / "fixtures" / "version-1-home"
VERSION_1_PAIRS = {
    EN_FR: [
        ("Good morning.", "Bonjour."),
        ('It is a "naïve" <b>idea</b>.', "C’est une <b>idée</b> « naïve »."),
    ],
    ("Elvish", "zh"): [("Mae govannen.", "幸会。")],
}
sentences = st.text().map(strip_tags).map(clean_sentence).filter(bool) | st.sampled_from(
    ["source", "target", "7"]
)


def read_saved_corpora():
    directions = [direction.languages for direction in saved_pairs.list_saved_directions()]
    return {pair: read_corpus(saved_pairs.export_saved_corpus(pair)).pairs for pair in directions}


@pytest.fixture
def version_1_file(home):
    shutil.copytree(VERSION_1_HOME / "saved-pairs", home / "saved-pairs")
    return next(home.glob("saved-pairs/en-fr-*/*.jsonl"))


@settings(max_examples=25)
@given(st.lists(st.tuples(sentences, sentences), min_size=1, max_size=4))
def test_any_pairs_round_trip_through_a_snapshot(pairs):
    store = MemoryStore(open_user_database())
    store.save_pairs(EN_FR, pairs, replace=False)
    try:
        assert read_saved_corpora() == {EN_FR: pairs}
    finally:
        store.delete_memory(store.list_memories()[0].id)


def test_each_direction_has_its_own_corpus():
    assert saved_pairs.list_saved_directions() == []
    directions = [EN_FR, ("fr", "en"), ("", ""), ("../a", "𐐔 ꦗꦮ"), ("字" * 200, "?")]
    for index, languages in enumerate(directions):
        save_correction(languages, "One", f"Un {index}")
    save_correction(("English", "fra"), " Two ", "Deux")
    expected = {languages: [("One", f"Un {index}")] for index, languages in enumerate(directions)}
    assert read_saved_corpora() == expected | {EN_FR: [("One", "Un 0"), ("Two", "Deux")]}
    for index, languages in enumerate(directions):
        assert open_user_resources(languages)[0].find_exact_match("One")[1] == f"Un {index}"


def test_version_1_pairs_are_migrated_once_and_their_files_are_unchanged(version_1_file):
    content = version_1_file.read_bytes()
    assert read_saved_corpora() == VERSION_1_PAIRS
    assert open_user_resources(("en-GB", "fr"))[0].find_exact_match("Good morning.")
    MemoryStore(open_user_database()).delete_saved_source(EN_FR, "Good morning.")
    assert read_saved_corpora()[EN_FR] == VERSION_1_PAIRS[EN_FR][1:]
    assert version_1_file.read_bytes() == content


def test_migration_keeps_duplicates_and_imports_lines_appended_later(version_1_file):
    open_user_database()
    with version_1_file.open("a") as file:
        file.write('{"source": "Truncated by a cra\n')
        file.write('{"source": "Good morning.", "target": "Salut.", "languages": ["en", "fr"]}\n')
    assert read_saved_corpora()[EN_FR] == [*VERSION_1_PAIRS[EN_FR], ("Good morning.", "Salut.")]
    assert open_user_resources(EN_FR)[0].find_exact_match("Good morning.")[1] == "Salut."


def test_a_snapshot_keeps_its_fingerprint_after_edits():
    save_correction(EN_FR, "One", "Un")
    save_correction(EN_FR, "Two", "Deux")
    read_options = saved_pairs.export_saved_corpus(EN_FR)
    fingerprint = read_corpus(read_options).compute_fingerprint()
    store = MemoryStore(open_user_database())
    second, first = store.search_pairs(store.list_memories()[0].id)
    store.update_pair(first._replace(target="Une"))
    store.delete_pairs([second.id])
    assert read_saved_corpora() == {EN_FR: [("One", "Une")]}
    assert read_corpus(read_options).compute_fingerprint() == fingerprint
    assert saved_pairs.is_saved_corpus(read_options)


def test_only_old_unused_snapshots_are_deleted():
    snapshots = []
    for source in ("used", "unused", "recent"):
        save_correction(EN_FR, source, "mot")
        snapshots.append(saved_pairs.export_saved_corpus(EN_FR))
    for snapshot in snapshots[:2]:
        os.utime(snapshot.paths[0], (0, 0))
    saved_pairs.delete_unused_snapshots(snapshots[:1])
    assert [snapshot.paths[0].exists() for snapshot in snapshots] == [True, False, True]


def test_concurrent_processes_and_threads_lose_nothing(version_1_file):
    script = (
        "import sys; from dragoman.core.inference.resources.corrections import save_correction\n"
        "for n in range(15): save_correction(('en', 'fr'), f'{sys.argv[1]} {n}', 'é' * 4000)\n"
        "assert 'torch' not in sys.modules"
    )
    processes = [subprocess.Popen([sys.executable, "-c", script, name]) for name in "ab"]
    store = MemoryStore(open_user_database())
    with ThreadPoolExecutor(4) as executor:
        list(executor.map(lambda n: store.save_pairs(EN_FR, [(f"c {n}", "é" * 4000)]), range(15)))
    assert [process.wait() for process in processes] == [0, 0]
    expected = [(f"{name} {n}", "é" * 4000) for name in "abc" for n in range(15)]
    assert sorted(read_saved_corpora()[EN_FR]) == sorted(expected + VERSION_1_PAIRS[EN_FR])


@pytest.mark.parametrize(("target", "cause"), [(" \n", "needs both"), ("a" * 5001, "at most")])
def test_an_invalid_correction_changes_nothing(target, cause):
    save_correction(EN_FR, "One", "Un")
    with pytest.raises(DragomanError, match=cause):
        save_correction(EN_FR, "One", target)
    assert read_saved_corpora() == {EN_FR: [("One", "Un")]}


def test_an_unwritable_data_directory_is_reported(home):
    home.write_text("a file in place of the directory")
    with pytest.raises(DragomanError, match=f"Cannot use .*{DATABASE_FILE_NAME}"):
        save_correction(EN_FR, "One", "Un")


def test_a_damaged_or_newer_database_is_refused_and_kept(home):
    home.mkdir()
    path = home / DATABASE_FILE_NAME
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(DragomanError, match="newer Dragoman"):
        open_user_database()
    path.write_bytes(b"damaged" * 100)
    with pytest.raises(DragomanError, match="not a database"):
        open_user_database()
    assert path.read_bytes() == b"damaged" * 100
