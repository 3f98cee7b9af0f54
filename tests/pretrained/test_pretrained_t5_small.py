"""Tests with the real t5-small from Hugging Face."""

import os

import pytest
from model_factories import load_with_transformers

from dragoman.core.corpus.loader import STARTER_READ_OPTIONS, read_corpus
from dragoman.core.inference.translator import Translator
from dragoman.core.models import hub
from dragoman.core.models.serialization import load_model
from dragoman.core.text.segments import Sentence

pytestmark = pytest.mark.skipif(
    os.environ.get("DRAGOMAN_TEST_HUB") != "1",
    reason="downloads t5-small (244 MB): set DRAGOMAN_TEST_HUB=1",
)


@pytest.fixture(scope="module")
def model_directory():
    return hub.resolve_model_path("google-t5/t5-small")


@pytest.fixture(scope="module")
def translator(model_directory):
    return Translator(load_model(model_directory), "float32")


def decode_greedily(translator, text):
    *_, trace = translator.stream_translation(Sentence(text))
    return trace


def test_greedy_ids_match_generate(model_directory, translator):
    texts = [source for source, _ in read_corpus(STARTER_READ_OPTIONS).pairs[::80]]
    texts.append("Keep an eye on it.")
    actual = [[token.id for token in decode_greedily(translator, text).tokens] for text in texts]
    tokenizer, model = load_with_transformers(model_directory)
    prompts = [f"translate English to French: {text}" for text in texts]
    inputs = tokenizer(prompts, padding=True, return_tensors="pt")
    expected = model.generate(**inputs, num_beams=1, max_new_tokens=80).tolist()
    assert actual == [[token_id for token_id in row if token_id] for row in expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Keep an eye on it.", "Gardez à l'œil."),
        ("THE BLACK CAT EATS.", "LE CHAT NOIR MANGE."),
        ("Łukasz lives in 東京 (since 2019).", "Łukasz vit à 東京 (depuis 2019)."),
        ("Visit https://x.org/~a for details.", "Visitez https://x.org/~a pour plus de détails."),
        (
            "Click <b>here</b> to save {name}'s file.",
            "Cliquez <b>ici</b> pour sauvegarder le fichier de {name}.",
        ),
    ],
)
def test_typed_text_is_translated(translator, text, expected):
    assert translator.translate([text])[0].text == expected


def test_attention_peaks_on_the_translated_word(translator):
    trace = decode_greedily(translator, "The black cat eats a small fish.")
    source_labels = {
        token.label: trace.source_labels[token.attention.index(max(token.attention))]
        for token in trace.tokens
    }
    assert [source_labels[word] for word in ("chat", "noir", "poisson")] == ["cat", "black", "fish"]


def test_languages_select_german(model_directory):
    translator = Translator(load_model(model_directory, ("en", "de")))
    assert translator.translate(["The house is small."])[0].text == "Das Haus ist klein."


def test_int8_translation_does_not_depend_on_the_batch(model_directory, real_data):
    rows = (real_data / "general" / "news-dev.tsv").read_text("utf-8").splitlines()
    texts = [row.partition("\t")[0] for row in rows[::150]]
    translator = Translator(load_model(model_directory), "int8")
    assert translator.translate(texts) == [*translator.translate([text]) for text in texts]
