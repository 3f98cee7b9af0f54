"""The text pipeline of pretrained models, which read numbers and names as written."""

import json
import unicodedata
import warnings

import pytest
from codec_driver import decode_ids, decode_output, list_masked_spans
from hypothesis import given
from hypothesis import strategies as st
lazy from transformers import MarianTokenizer

from dragoman.core.common.errors import DragomanError
from dragoman.core.models.codec_factory import create_pretrained_codec
from dragoman.core.models.codec_schema import deserialize_codec, serialize_codec
from dragoman.core.models.serialization import load_model
from dragoman.core.text.protected_spans import SpanType
from dragoman.core.text.segments import Sentence, Term
from dragoman.core.tokenizers.pretrained import PretrainedTokenizer

TEXT_PARTS = [
    *"aA1 |<>{}%_.'’é\u0301\u00ad\u00a0\u200d\x00▁\ufffd²ßİ🍕東",
    "<b>",
    "37",
    "</s>",
    " go ",
]
OPUS_MT_LANGUAGES = {"opus-mt-zh-en": ("zh", "en"), "opus-mt-tc-big-fr-en": ("fr", "en")}


@pytest.fixture(scope="module")
def codec(pretrained_model_factory):
    return load_model(pretrained_model_factory("t5")).codec


def load_opus_mt_codec(directory):
    files = {
        name: (directory / name).read_bytes() for name in ("source.spm", "target.spm", "vocab.json")
    }
    tokenizer = PretrainedTokenizer(json.loads((directory / "config.json").read_bytes()), files)
    return create_pretrained_codec(tokenizer, OPUS_MT_LANGUAGES[directory.name], {})


def is_output_valid(codec, sentence, output):
    source = codec.encode(sentence)
    return codec.is_valid(source, [], [output])


@pytest.mark.parametrize(
    ("text", "output", "expected"),
    [
        ("It is 1,500.5 m.", "C'est 1 500,5 m.", True),
        ("On the 13th at 2:30.", "Le 13e à 2h30.", True),
        ("Come at 3 pm.", "Viens à 15 heures.", True),
        ("Come at 3 pm.", "Viens à 3 heures.", False),
        ("Come at 3 pm?", "Viens à 15 heures? 3", False),
        ("I love the 1990s.", "J'aime les années 90.", True),
        ("In the 19th and 20th centuries.", "Aux XIXe et XXe siècles.", True),
        ("In the 19th century.", "Au XVIIIe siècle.", False),
        ("Henry VIII had 8 dogs.", "Henri VIII avait des chiens.", False),
        ("I have twelve cats.", "J'ai 12 chats.", True),
        ("I have cats.", "J'ai 12 chats.", False),
        ("It is 3.5 m.", "C'est 35 m.", False),
        ("It is -5 now.", "Il fait 5.", False),
        ("Add 7 to 7.", "Ajoute 7.", False),
        ("Take 4, 8, 15.", "Prends 8, 4, 15.", False),
        ("Upgrade to 3.11 now.", "Passez à 3,11.", False),
        ("Call 4111 2222 3333.", "Appelle 4111 3333 2222.", False),
        ("See www.hat.org now.", "Voir www.chapeau.org.", False),
        ("Hi Sarah,", "Salut Sarah,", True),
        ("Hi Sarah,", "Vous avez l'occasion de vous rendre à l'hôtel.", False),
        ("Help!", "!", False),
    ],
)
def test_verification(codec, text, output, expected):
    assert is_output_valid(codec, Sentence(text), output) == expected


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("Une auto.", True),
        ("Auto ici.", True),
        ("Une autoroute.", False),
        ("Une auto, une auto.", False),
    ],
)
def test_term_must_occur_once_per_occurrence(codec, output, expected):
    assert (
        is_output_valid(codec, Sentence("A car.", terms=(Term(2, 5, "auto"),)), output) == expected
    )


def test_each_retry_leaves_less_to_the_network(codec):
    sentence = Sentence("A car at 3 pm,", terms=(Term(2, 5, "auto"),))
    free, substituted, masked = codec.iterate_encodings(sentence)
    assert (free.prepared.text, substituted.prepared.text) == (sentence.text, "A auto at 15 h.")
    assert (free.required_token_ids, len(masked.required_token_ids)) == ((), 2)


def test_source_is_kept_if_the_last_attempt_has_no_word(codec):
    first, *_, last = codec.iterate_encodings(Sentence("One-two-three."))
    assert decode_output(codec, first, ".") == "."
    assert decode_output(codec, last, ".") == "One-two-three."


@pytest.mark.parametrize(
    ("text", "output", "expected"),
    [
        ("It is 1,500 m.", "C'est 1,500 m.", "C'est 1\u202f500 m."),
        ("It is red:", "C'est rouge.", "C'est rouge\u00a0:"),
        ("It is red", "C'est rouge.", "C'est rouge"),
        ("Go <b>now</b>!!!", "Va vite!", "Va <b>vite</b>\u00a0!!!"),
    ],
)
def test_output_is_corrected_by_rule(codec, text, output, expected):
    assert decode_output(codec, codec.encode(Sentence(text)), output) == expected


def test_name_that_spells_a_placeholder_is_masked_with_the_other_spans(codec):
    name = codec.profile.placeholder_symbols[SpanType.NAME][0]
    assert list_masked_spans(codec, f"Give {name} a car.") == []
    assert list_masked_spans(codec, f"Give {name} a {{thing}}.") == [name, "{thing}"]


def test_placeholders_are_spaced_as_in_the_source(codec):
    source = codec.encode(Sentence("Go <b>now</b> (to {city})."))
    assert decode_ids(codec, source, source.ids) == "Go <b>now</b> (to {city})."


@pytest.mark.parametrize(
    "typed", ["I’m  in a café.", unicodedata.normalize("NFD", "I'm in a café."), "I'M IN A CAFÉ."]
)
def test_input_is_normalized(codec, typed):
    source = codec.encode(Sentence(typed))
    assert source.prepared.text == "I'm in a café."
    assert "".join(typed[a:b] for a, b in codec.get_token_offsets(source)).endswith(
        typed.split()[-1]
    )
    assert decode_output(codec, source, "Un café.") == (
        "UN CAFÉ." if typed.isupper() else "Un café."
    )


@given(
    st.lists(st.sampled_from(TEXT_PARTS) | st.characters(codec="utf-8"), max_size=12).map("".join)
)
def test_no_input_has_an_unknown_token_and_every_value_is_restored(codec, text):
    for sentence in (segment.sentence for segment in codec.split(text) if segment.sentence.text):
        for source in codec.iterate_encodings(sentence):
            assert codec.tokenizer.source.unk_id not in source.ids
            offsets = codec.get_token_offsets(source)
            assert len(offsets) == len(source.ids)
            assert all(0 <= start <= end <= len(sentence.text) for start, end in offsets)
            output = "".join(
                codec.decode_tokens(source, [*source.required_token_ids, codec.eos_id])
            )
            assert all(
                value.target_text in output for value in source.prepared.values if value.symbol
            )


@pytest.mark.parametrize("french", ["Ça va, mon cœur.", "À table, naïf.", "Êtes-vous là."])
def test_unknown_token_is_resolved_from_adjacent_letters(codec, french):
    assert codec.tokenizer.target.unk_id in codec.tokenizer.encode_target(french)
    assert decode_output(codec, codec.encode(Sentence("Hello.")), french) == french


def test_fine_tuning_trains_no_unknown_token_and_restores_the_spelling(codec):
    pairs = [("It's my heart.", "Ça, c'est mon cœur naïf."), ("that", "comme ça")] * 2
    adapted = deserialize_codec(
        json.loads(json.dumps(serialize_codec(codec.adapt_to_corpus(pairs))))
    )
    for (source, target), (_, ids) in zip(pairs, adapted.encode_pairs(pairs), strict=True):
        assert adapted.tokenizer.target.unk_id not in ids
        assert decode_ids(adapted, adapted.encode(Sentence(source)), ids) == target


def test_corpus_in_a_script_that_the_vocabulary_lacks_is_refused(codec):
    with pytest.raises(DragomanError, match="lacks 100% of the letters in the targets"):
        codec.adapt_to_corpus([("Hello.", "你好。")])


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        (
            "opus-mt-zh-en",
            [
                "火车穿过隧道。",
                "我怕蜘蛛。",
                "中国的GDP增长了",
                "他说：“你好！”",
                "我有3只猫，你呢？",
            ],
        ),
        (
            "opus-mt-tc-big-fr-en",
            ["Il a dit : « J’ai 20 ans ».", "Où est-il ?", "Eh bien...", "Salut,"],
        ),
    ],
)
def test_plain_text_is_encoded_as_by_transformers(real_data, name, texts):
    codec = load_opus_mt_codec(real_data / "marian" / name)
    with warnings.catch_warnings(action="ignore"):
        expected = MarianTokenizer.from_pretrained(real_data / "marian" / name)(texts)["input_ids"]
    for text, expected_ids in zip(texts, expected, strict=True):
        ids = codec.encode(Sentence(text)).ids
        assert codec.tokenizer.source.unk_id not in ids
        assert ids == expected_ids or codec.tokenizer.source.unk_id in expected_ids
        assert list_masked_spans(codec, text) == []


def test_unknown_opening_capital_is_read_in_lower_case(real_data):
    codec = load_opus_mt_codec(real_data / "marian" / "opus-mt-tc-big-fr-en")
    source = codec.encode(Sentence("Ça va bien."))
    assert source.prepared.text == "ça va bien."
    assert decode_output(codec, source, "it's fine.") == "It's fine."
