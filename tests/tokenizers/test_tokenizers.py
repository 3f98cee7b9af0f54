import pytest
from codec_driver import decode_reference
from hypothesis import given
from hypothesis import strategies as st

from dragoman.core.corpus.corpus import CorpusReadOptions
from dragoman.core.corpus.loader import STARTER_READ_OPTIONS, read_corpus
from dragoman.core.models.codec_factory import train_subword_codec, train_word_codec
from dragoman.core.text.segments import Sentence
from dragoman.core.tokenizers.word import WordTokenizer, split_words


@pytest.fixture(scope="module")
def subword_tokenizer():
    pairs = read_corpus(STARTER_READ_OPTIONS).pairs[:300]
    return train_subword_codec(pairs, ("en", "fr"), 500).tokenizer


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="▁"), min_size=1))
def test_subwords_round_trip(subword_tokenizer, text):
    ids = subword_tokenizer.encode_target(text)
    assert "".join(subword_tokenizer.decode_tokens(ids)) == f" {text}"


def test_multibyte_character_is_the_text_of_its_last_token(subword_tokenizer):
    ids = subword_tokenizer.encode_target("漢")
    assert subword_tokenizer.decode_tokens(ids) == [" ", "", "", "漢"]


def test_unspaced_script_has_multicharacter_subwords():
    pairs = [(f"{subject} like music.", f"{subject}们很喜欢音乐。") for subject in "我你他她"]
    assert "音乐" in "|".join(train_subword_codec(pairs, ("en", "zh"), 500).tokenizer.target_texts)


def test_word_tokenizer_follows_d2l():
    assert split_words("J’ai\u202fperdu, Tom\xa0!") == ["j'ai", "perdu", ",", "tom", "!"]
    codec = train_word_codec([("a b " * 8, "c c d"), ("once <eos>", "c")])
    assert codec.tokenizer.source_words[4:] == ["a", "b"]
    assert len(codec.encode_pairs([("a b " * 8, "c")])[0][0]) == 10
    assert len(codec.encode(Sentence("a b " * 8)).ids) == 17
    assert codec.tokenizer.find_unknown_spans("A once <eos>") == [(2, 6), (7, 12)]


@given(st.lists(st.sampled_from(["va", "j'ai", "été", "ici !", "là ,"]), min_size=1, max_size=4))
def test_words_round_trip(words):
    sentence = " ".join(words)
    codec = train_word_codec([(sentence, sentence)] * 2)
    assert decode_reference(codec, sentence, sentence) == sentence


def test_vocabulary_sizes_on_the_d2l_corpus(real_data):
    corpus = read_corpus(CorpusReadOptions((real_data / "files" / "fra-eng.zip",)))
    tokenizer = WordTokenizer.train(corpus.pairs[:601])
    assert (len(tokenizer.source_words), len(tokenizer.target_words)) == (184, 200)
