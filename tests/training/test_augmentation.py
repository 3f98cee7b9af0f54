import random
import re

import pytest

from dragoman.core.corpus.loader import STARTER_READ_OPTIONS, read_corpus
from dragoman.core.models.codec_factory import train_subword_codec, train_word_codec
from dragoman.core.training.augmentation import create_augmenter

PAIRS = read_corpus(STARTER_READ_OPTIONS).pairs


@pytest.fixture(scope="module")
def synthetic_pairs():
    augmenter = create_augmenter(train_subword_codec(PAIRS, ("en", "fr"), 500), PAIRS, lambda: None)
    return set(augmenter.sample_synthetic_pairs(30_000, random.Random(0)))


def test_single_words_are_paired_with_their_translations(synthetic_pairs):
    assert {("door", "porte"), ("car", "voiture"), ("house", "maison")} <= synthetic_pairs


def test_both_sides_get_the_same_fields_and_brackets(synthetic_pairs):
    added = [
        [sorted(re.findall(r"field_\d+|[()★]", side)) for side in pair] for pair in synthetic_pairs
    ]
    assert sum(bool(source) for source, _ in added) > 500
    assert all(source == target for source, target in added)


def test_textbook_recipe_has_no_augmentation():
    assert create_augmenter(train_word_codec(PAIRS), PAIRS, lambda: None) is None
