"""What a lexicon learns about names."""

import pytest

from dragoman.core.text.named_entities import Lexicon

FREQUENT_WORDS = frozenset(["tom", "london", "nice"])
PAIRS = 10 * [
    ("I saw Tom in London.", "J'ai vu Tom à Londres."),
    ("We like Nice.", "Nous aimons Nice."),
    ("It is nice.", "C'est agréable."),
]


def test_copied_names_exclude_translated_names_and_ordinary_words():
    assert Lexicon.fit(PAIRS, FREQUENT_WORDS).copied_names == {"tom"}


def test_a_name_that_a_new_corpus_translates_is_no_longer_copied():
    lexicon = Lexicon.fit(PAIRS, FREQUENT_WORDS)
    assert lexicon.adapt_to_corpus([("Hello.", "Salut.")], FREQUENT_WORDS).copied_names == {"tom"}
    assert not lexicon.adapt_to_corpus([("Hi Tom.", "Salut Thomas.")], FREQUENT_WORDS).copied_names


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We all like Nice.", ["Nice"]),
        ("Nice to see you.", []),
        ("Professor Like is nice.", ["Like"]),
        ("Tom Like", ["Tom Like"]),
        ("Mark It", []),
        ("Helen Ada", ["Helen Ada"]),
        ("I saw Tom in London.", []),
    ],
)
def test_a_name_that_is_also_an_ordinary_word_is_found_by_its_context(text, expected):
    rare_pair = "Helen, see professor Ada: you all have to mark it.", "Hélène, voyez Ada."
    lexicon = Lexicon.fit([*PAIRS, rare_pair], FREQUENT_WORDS)
    assert [text[start:end] for start, end, _ in lexicon.find_named_entities(text)] == expected


def test_a_name_that_a_new_corpus_has_as_an_ordinary_word_is_no_longer_read_as_a_name():
    lexicon = Lexicon.fit(PAIRS[1::3], FREQUENT_WORDS)
    assert "nice" in lexicon.proper_nouns
    assert "nice" not in lexicon.adapt_to_corpus(PAIRS, FREQUENT_WORDS).proper_nouns
