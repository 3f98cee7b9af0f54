"""Glossary matching and storage, without a model."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dragoman.core.common.errors import DragomanError
from dragoman.core.inference.resources.glossary import Glossary, GlossaryEntry
from dragoman.core.inference.resources.glossary_store import GlossaryStore
from dragoman.core.inference.resources.loading import open_user_database
from dragoman.core.text.inline_tags import InlineTag, TagType

OPEN, CLOSE, FIELD = (InlineTag(t, 0) for t in (TagType.OPEN, TagType.CLOSE, TagType.FIELD))
TARGETS = {
    "drive": "lecteur",
    "hard drive": "disque dur",
    "drive bay door": "trappe",
    "mail": "courrier",
    "won": "gagné",
    "IT": "informatique",
    "apple": "pomme",
    "Apple": "Apple",
    "dragoman": "dragoman",
    "C++": "C++",
    "été": "summer",
    "user's guide": "manuel",
    "硬盘": "disk",
    "학교": "school",
}
GLOSSARY = Glossary(map(GlossaryEntry._make, TARGETS.items()))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A drive, a driver and an overdrive.", [("drive", "lecteur")]),
        ("Drive and drive", [("Drive", "lecteur"), ("drive", "lecteur")]),
        ("the hard  drive", [("hard  drive", "disque dur")]),
        ("hard drive bay door", [("drive bay door", "trappe")]),
        ("hard, drive", [("drive", "lecteur")]),
        ("It is it. Call IT.", [("IT", "informatique")]),
        ("Apple sells no apple.", [("Apple", "Apple"), ("apple", "pomme")]),
        ("REPLACE THE HARD DRIVE", [("HARD DRIVE", "DISQUE DUR")]),
        ("Dragoman-based", [("Dragoman", "Dragoman")]),
        ("My e-mail won't open.", []),
        ("C, C+ and C++.", [("C++", "C++")]),
        ("L’E\u0301te\u0301", [("E\u0301te\u0301", "summer")]),
        ("the user’s guide", [("user’s guide", "manuel")]),
        ("我的硬盘坏了drive", [("硬盘", "disk"), ("drive", "lecteur")]),
        ("학교에 대학교", [("학교", "school")]),
        ("a hard\n> dri-\nve", [("hard\n> dri-\nve", "disque dur")]),
        (f"{OPEN}hard{CLOSE} drive", [(f"hard{CLOSE} drive", "disque dur")]),
        (f"hard {FIELD} drive", [("drive", "lecteur")]),
    ],
)
def test_terms_match_whole_words_longest_first(text, expected):
    assert [
        (text[start:end], target) for start, end, target in GLOSSARY.find_terms(text)
    ] == expected


@given(st.lists(st.sampled_from([*TARGETS, "hard", "bay", "x", "\n", "-", str(OPEN)])))
def test_terms_are_ordered_and_disjoint(words):
    terms = GLOSSARY.find_terms(" ".join(words))
    assert all(term.start < term.end for term in terms)
    assert all(first.end <= second.start for first, second in pairwise(terms))
    assert sum(term.target == "C++" for term in terms) == words.count("C++")


def test_a_variant_direction_inherits_and_overrides_entries():
    database = open_user_database()
    base, variant, reverse = (
        GlossaryStore(database, languages)
        for languages in [("en", "pt"), ("English", "pt-BR"), ("pt", "en")]
    )
    base.save_entries([GlossaryEntry("bus", "autocarro"), GlossaryEntry("cat", "gato")])
    assert variant.save_entries([GlossaryEntry(" bus ", "ônibus")]) == 1
    assert variant.list_entries() == [("bus", "ônibus"), ("cat", "gato")]
    assert base.list_entries() == [("bus", "autocarro"), ("cat", "gato")]
    assert reverse.list_entries() == []


@pytest.mark.parametrize(
    ("entry", "cause"),
    [(("dog", ""), "needs both"), (("a" * 201, "b"), "at most"), (("cat", "félin"), "already has")],
)
def test_an_invalid_edit_changes_nothing(entry, cause):
    store = GlossaryStore(open_user_database(), ("en", "fr"))
    entries = [GlossaryEntry("cat", "chat"), GlossaryEntry("dog", "chien")]
    store.save_entries(entries)
    with pytest.raises(DragomanError, match=cause):
        store.update_entry("dog", GlossaryEntry(*entry))
    assert store.list_entries() == entries
