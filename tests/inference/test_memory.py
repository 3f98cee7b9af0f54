"""Translation memories, without a model."""

from copy import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dragoman.core.common.errors import DragomanError, OperationCancelledError
from dragoman.core.corpus.corpus import CorpusReadOptions
from dragoman.core.corpus.loader import STARTER_READ_OPTIONS, read_corpus
from dragoman.core.inference.resources import memory_store
from dragoman.core.inference.resources.corrections import save_correction
from dragoman.core.inference.resources.fuzzy_matching import compute_differences
from dragoman.core.inference.resources.loading import open_user_database
from dragoman.core.inference.resources.memory import TranslationMemory
from dragoman.core.inference.resources.memory_store import MemoryStore
from dragoman.core.inference.resources.tmx_export import export_tmx

EN_FR = "en", "fr"


@pytest.fixture
def store():
    return MemoryStore(open_user_database())


@pytest.fixture
def memory(store):
    return TranslationMemory(open_user_database(), EN_FR)


def create_corpus(pairs, languages=EN_FR):
    return replace(read_corpus(STARTER_READ_OPTIONS), pairs=pairs, languages=languages)


def test_an_exact_match_ignores_typography_but_not_case_or_punctuation(store, memory):
    store.save_pairs(EN_FR, [("It's a fine café.", "Beau café.")])
    for text in ["It’s a fine cafe\u0301.", " It's  a\u00a0fine\ncafé. ", "It's a fine ca-\nfé."]:
        assert memory.find_exact_match(text)[1] == "Beau café."
    for text in ["it's a fine café.", "It's a fine café?", "It's a fine", "\ud83d"]:
        assert memory.find_exact_match(text) is None


def test_saved_pairs_precede_attached_memories_and_newer_precede_older(store, memory):
    store.save_pairs(EN_FR, [("A", "saved")])
    store.attach_corpus(create_corpus([("A", "old"), ("B", "old")]))
    new_id = store.attach_corpus(create_corpus([("A", "new"), ("B", "new")]))
    store.attach_corpus(create_corpus([("B", "German"), ("C", "German")], ("en", "de")))
    assert [memory.find_exact_match(s) for s in "ABC"] == [("A", "saved"), ("B", "new"), None]
    store.delete_memory(new_id)
    assert memory.find_exact_match("B") == ("B", "old")


def test_a_memory_serves_another_region_but_not_another_script(store):
    store.save_pairs(("en", "pt"), [("Bus", "Autocarro")])
    store.save_pairs(("en", "zh-Hans"), [("Bus", "公交车")])
    assert TranslationMemory(store.database, ("en", "pt-BR")).find_exact_match("Bus")
    assert not TranslationMemory(store.database, ("en", "zh-Hant")).find_exact_match("Bus")


def test_a_cancelled_or_repeated_attach_adds_no_memory(store, memory, monkeypatch):
    def cancel_halfway(fraction):
        assert memory.is_empty()
        if fraction >= 0.5:
            raise OperationCancelledError

    monkeypatch.setattr(memory_store, "_BATCH_SIZE", 2)
    corpus = create_corpus([(f"Item {n}", f"Objet {n}") for n in range(9)])
    with pytest.raises(OperationCancelledError):
        store.attach_corpus(corpus, cancel_halfway)
    assert store.list_memories() == []
    memory_id = store.attach_corpus(corpus)
    with pytest.raises(DragomanError, match="already attached"):
        store.attach_corpus(corpus)
    assert list(store.iterate_pairs(memory_id)) == corpus.pairs
    assert memory.find_close_matches("item 7")[0].target == "Objet 7"


def test_close_matches_are_ranked_and_exclude_exact_and_unrelated_pairs(store, memory):
    sources = ["Press the red button.", "Press the big red lever.", "Press the green button."]
    store.attach_corpus(create_corpus([(source, source.upper()) for source in [*sources, "Go."]]))
    matches = memory.find_close_matches("Press the red button.")
    assert [match.source for match in matches] == [sources[2]]
    assert matches[0].differences == (
        ("equal", "Press the "),
        ("delete", "green"),
        ("insert", "red"),
        ("equal", " button."),
    )
    matches = memory.find_close_matches("Press the big red button.")
    assert (len(matches), matches[0].source) == (3, sources[0])
    assert matches[0].similarity > matches[1].similarity > matches[2].similarity
    assert memory.find_close_matches("The weather is nice today.") == []


def test_a_close_match_is_found_among_many_pairs_with_the_same_bigrams(store, memory):
    fillers = [(f"I like {n} cats and {n} dogs in the house", "x") for n in range(400)]
    store.attach_corpus(create_corpus([("I like the house", "found"), *fillers]))
    assert [match.target for match in memory.find_close_matches("I like my house")] == ["found"]


def test_close_matches_work_in_an_unspaced_script(store):
    store.save_pairs(("zh", "en"), [("我们明天早上去北京开会。", "We go to Beijing.")])
    memory = TranslationMemory(store.database, ("zh", "en"))
    [match] = memory.find_close_matches("我们明天早上去上海开会。")
    assert match.differences[1:3] == (("delete", "北京"), ("insert", "上海"))


@given(*[st.text("ab é,中\u0301", max_size=30)] * 2)
def test_differences_reconstruct_both_texts(stored_text, typed_text):
    chunks = compute_differences(stored_text, typed_text)
    assert "".join(text for operation, text in chunks if operation != "insert") == stored_text
    assert "".join(text for operation, text in chunks if operation != "delete") == typed_text


def test_edits_deletions_and_undo_update_both_indexes(store, memory):
    memory_id = store.attach_corpus(create_corpus([("Open the front door.", "Ouvrez.")]))
    [pair] = store.search_pairs(memory_id)
    pair = store.update_pair(pair._replace(source="Shut all windows now."))
    assert memory.find_exact_match("Open the front door.") is None
    store.delete_pairs([pair.id])
    assert memory.find_close_matches("Shut all doors now.") == []
    with pytest.raises(DragomanError, match="deleted"):
        store.update_pair(pair)
    store.restore_pairs(memory_id, [pair])
    assert memory.find_close_matches("Shut all doors now.")[0].target == "Ouvrez."
    assert memory.find_exact_match("Shut all windows now.")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("ÉTÉ", "a"),
        ("l'été", "a"),
        ("привет", "b"),
        ("100%", "c"),
        ("[*]", "d"),
        ("_", ""),
        ("?", ""),
    ],
)
def test_search_is_literal_and_case_insensitive(store, query, expected):
    pairs = [("a", "L’été"), ("b", "Привет"), ("c", "100% sûr"), ("d", "1000 [*]")]
    memory_id = store.attach_corpus(create_corpus(pairs))
    assert "".join(pair.source for pair in store.search_pairs(memory_id, query)) == expected


@pytest.mark.parametrize("languages", [("pt-BR", "zh-Hant"), ("Elvish", "fr"), ("", "")])
def test_exported_tmx_is_read_back_unchanged(tmp_path, languages):
    pairs = [('<b>A</b> & "B" ]]>', "L’été 😀"), ("&amp;", "مرحبا")]
    export_tmx(pairs, languages, tmp_path / "memory.tmx")
    read_options = CorpusReadOptions((tmp_path / "memory.tmx",), languages=languages)
    assert read_corpus(read_options).pairs == pairs


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("I lost. You won.", "Perdu. Gagné.", [("I lost.", "Perdu."), ("You won.", "Gagné.")]),
        ("- Milk\n- Eggs", "- Lait\n- Œufs", [("Milk", "Lait"), ("Eggs", "Œufs")]),
        ("I lost. You won.", "Tu m’as battu.", [("I lost. You won.", "Tu m’as battu.")]),
        (
            "Go. Now.\n\nI lost.",
            "File donc.\n\nPerdu.",
            [("Go. Now.", "File donc."), ("I lost.", "Perdu.")],
        ),
        ("Yes. Yes.", "Oui. Si.", [("Yes. Yes.", "Oui. Si.")]),
        ("No. We stay here until the end of the year.", "Nous restons toute l’année. Non.", None),
    ],
)
def test_a_correction_is_split_only_where_it_aligns(store, source, target, expected):
    expected = expected or [(source, target)]
    assert save_correction(EN_FR, source, target) == len(expected)
    assert list(store.iterate_pairs(store.list_memories()[0].id)) == expected
