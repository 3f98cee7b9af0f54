"""The validation split, and the batches of a run."""

import random
from contextlib import closing
from itertools import islice

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from run_driver import CORPUS
from stored_fixtures import STANDARD_MODEL

from dragoman.core.corpus.corpus import CorpusReadOptions
from dragoman.core.corpus.loader import read_corpus
from dragoman.core.corpus.validation_split import get_validation_bucket_count, split_by_hash
from dragoman.core.models.serialization import load_model
from dragoman.core.training.batch_iterator import BatchIterator, DataCursor
from dragoman.core.training.options import Budget
from dragoman.core.training.shard_encoder import ShardEncoder, align_sentences
from dragoman.core.training.training_config import TrainingConfig

CONFIG = TrainingConfig(
    Budget(1, "steps"), batch_size_pairs=0, batch_size_tokens=2_000, tokenizer_sample_size=100
)


@pytest.fixture(scope="module")
def codec():
    return load_model(STANDARD_MODEL).codec


@given(st.integers(0, 1_000), st.integers(200, 400))
def test_source_keeps_its_side_in_any_order_size_or_spelling(seed, size):
    pairs = CORPUS.pairs[:400]
    held_out = {source for source, _ in split_by_hash(pairs, 10).validation}
    sources = [source for source, _ in random.Random(seed).sample(pairs, size)]
    split = split_by_hash([(source.upper().rstrip("."), source) for source in sources], 10)
    assert {source for _, source in split.validation} == held_out & set(sources)


@pytest.mark.parametrize(
    ("pair_count", "minimum", "maximum"),
    [(20, 0, 0), (400, 60, 100), (2_000, 160, 240), (20_000, 340, 460)],
)
def test_small_corpus_holds_out_a_larger_fraction(pair_count, minimum, maximum):
    pairs = [(f"Sentence {index}.", "") for index in range(pair_count)]
    split = split_by_hash(pairs, get_validation_bucket_count(pair_count))
    assert minimum <= len(split.validation) <= maximum
    assert sorted(split.training + split.validation) == sorted(pairs)
    assert set(split_by_hash(pairs, 1).validation) <= set(split.validation)


def test_sentences_are_aligned_only_if_counts_and_lengths_agree():
    long_source = "We walked along the river for most of the afternoon, and then we went home."
    long_target = "Nous avons longé la rivière presque tout l'après-midi, avant de rentrer."
    assert align_sentences((f"Go! {long_source}", f"Va ! {long_target}"), ("en", "fr")) == [
        ("Go!", "Va !"),
        (long_source, long_target),
    ]
    assert align_sentences((f"Go! {long_source}", f"{long_target} Va !"), ("en", "fr")) == []
    assert align_sentences((f"Go! {long_source}", long_target), ("en", "fr")) == []


def test_real_paragraph_pairs_are_split(codec, real_data):
    path = real_data / "faults" / "paragraph-pairs-over-256-tokens.tsv"
    pairs = read_corpus(CorpusReadOptions((path,))).pairs
    shard = ShardEncoder(pairs, codec, CONFIG, seed=0).encode_shard(0, 0)
    long_count = sum(max(map(len, example)) > 256 for example in codec.encode_pairs(pairs))
    assert shard.split_pair_count + shard.skipped_pair_count == long_count
    assert shard.split_pair_count >= 19


def read_batches(codec, pairs, cursor, count, process_count=0):
    device = torch.device("cpu")
    iterator = BatchIterator(pairs, codec, CONFIG, 0, device, lambda: None, process_count)
    with closing(iterator.iterate_from(cursor)) as batches:
        return [
            (batch.next_cursor, [each.labels.tolist() for each in batch.micro_batches])
            for batch in islice(batches, count)
        ]


def test_any_cursor_continues_the_same_sequence(codec):
    pairs = CORPUS.pairs[:300]
    expected = read_batches(codec, pairs, DataCursor(), 6)
    assert expected[-1][0].epoch > 0
    for index, (cursor, _) in enumerate(expected[:-1], 1):
        assert read_batches(codec, pairs, cursor, 1) == expected[index : index + 1]
    past_the_end = read_batches(codec, pairs, DataCursor(0, 0, 99), 1)
    assert past_the_end == read_batches(codec, pairs, DataCursor(1, 0, 0), 1)


def test_worker_processes_encode_the_same_batches(codec):
    pairs = [("Go.", "Va !")] * 16_300 + CORPUS.pairs[:100]  # Two shards.
    expected = read_batches(codec, pairs, DataCursor(0, 1, 2), 3)
    assert read_batches(codec, pairs, DataCursor(0, 1, 2), 3, process_count=1) == expected
