import re
from collections import Counter

from dragoman.core.corpus.loader import STARTER_READ_OPTIONS, read_corpus

TEXTBOOK_PAIR_COUNT = 601  # The book trains on this many, and drops words that occur only once.


def test_pairs_are_unique():
    corpus = read_corpus(STARTER_READ_OPTIONS)
    assert len(set(corpus.pairs)) == len(corpus.pairs) == 1605
    assert corpus.languages == ("en", "fr")
    assert not corpus.skipped


def test_training_subset_contains_three_textbook_samples():
    training_pairs = set(read_corpus(STARTER_READ_OPTIONS).pairs[:TEXTBOOK_PAIR_COUNT])
    assert training_pairs >= {
        ("Go.", "Va !"),
        ("I lost.", "J'ai perdu."),
        ("I'm home.", "Je suis chez moi."),
    }


def test_fourth_textbook_sample_is_unseen_but_in_vocabulary():
    pairs = read_corpus(STARTER_READ_OPTIONS).pairs
    text = " ".join(side for pair in pairs[:TEXTBOOK_PAIR_COUNT] for side in pair)
    counts = Counter(re.findall(r"[\w']+", text.lower()))
    assert all(counts[word] >= 2 for word in ("he's", "calm", "il", "est", "calme"))
    assert "He's calm." not in dict(pairs)
