"""The bundled models, on what people type."""

import json
import re

import pytest
from codec_driver import translate_text

from dragoman import assets
from dragoman.core.inference.oov_warnings import get_oov_warning
from dragoman.core.inference.translator import Translator
from dragoman.core.models.serialization import load_model
from dragoman.core.networks.decoder_variants import FROM_SCRATCH_DECODERS


@pytest.fixture(scope="module")
def bundled_translator():
    return Translator(load_model())


@pytest.fixture(scope="module")
def reverse_translator():
    return Translator(load_model(assets.BUNDLED_MODELS[1], ("fr", "en")))


def test_decoders_and_total_size(bundled_translator):
    metadata = bundled_translator.model.metadata
    assert (metadata.decoders, metadata.best_decoder) == (FROM_SCRATCH_DECODERS, "transformer")
    assert sum(path.stat().st_size for path in assets.BUNDLED_MODELS) < 45_000_000


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("Order 5500017 costs 419.95.", r".*5500017 coûte 419,95.*"),
        ("Siddharth lives in Ouagadougou.", r"Siddharth (vit|habite) \w+ Ouagadougou\."),
        ("OPEN THE DOOR.", r"OUVREZ? LA PORTE\."),
        ("I have a booking.", r"J'ai une réservation\."),
        ("Love,", r"Bises,"),
        ("love", r"amour|aimer"),
        ("Professor Green is here.", r"Le professeur Green est (ici|là)\."),
        ("Laura Hill", r"Laura Hill"),
        ("The rent is $1,200.", r"Le loyer est de 1 200 \$\."),
        ("It costs 20,000 dollars.", r".* 20 000 dollars\."),
        ("seldom", r"rarement"),
        ("photosynthesis", r"photosynthesis"),
        ("I love you (really).", r"Je .*\(vraiment\)\."),
        ("the <b>red</b> door", r"la porte <b>rouge</b>"),
        ("I am tired.\n\n- Thank you!", r"Je suis fatiguée?\.\n\n- Merci !"),
        ("The door (which was old) is broken.", r"La porte \(.*\) est cassée\."),
        ("Goodbye", r"Au revoir"),
        ("The film starts at 8:15 pm.", r"Le film commence à 20 h 15\."),
    ],
)
def test_english_to_french(bundled_translator, text, pattern):
    assert re.fullmatch(pattern, translate_text(bundled_translator, text))


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("Joyeux anniversaire !", r"Happy birthday!"),
        ("La porte <b>rouge</b> est ouverte.", r"The <b>red</b> door is open\."),
        ("Le train part à 15 h 30.", r"The train (leaves|departs) at 15:30\."),
        ("Ça coûte 1 250,50 euros.", r"(It|That) costs 1,250\.50 euros\."),
    ],
)
def test_french_to_english(reverse_translator, text, pattern):
    assert re.fullmatch(pattern, translate_text(reverse_translator, text))


@pytest.mark.parametrize("name", ["Bordeaux", "Avignon", "Nguyen", "Thompson"])
def test_names_that_the_corpus_copies_are_never_lost(bundled_translator, reverse_translator, name):
    for template in ("My sister lives near {}.", "Everybody talks about {} these days."):
        assert name in translate_text(bundled_translator, template.format(name))
    assert name in translate_text(reverse_translator, f"Tout le monde parle de {name}.")


def test_names_that_the_corpus_translates_are_translated(bundled_translator):
    assert "Londres" in translate_text(bundled_translator, "I live in London.")
    assert "Nice" not in translate_text(bundled_translator, "Nice to meet you.")


def test_known_faults_are_fixed(bundled_translator, real_data):
    lines = (real_data / "faults" / "text.jsonl").read_text("utf-8").splitlines()
    outputs = [
        (case, translate_text(bundled_translator, case["input"])) for case in map(json.loads, lines)
    ]
    assert [output for case, output in outputs if not re.search(case["pattern"], output)] == []


def test_text_beyond_the_model_gets_a_warning(bundled_translator):
    model = bundled_translator.model
    assert get_oov_warning(model, "Siddharth and Anaïs live in Ouagadougou.") is None
    assert "may not be English" in get_oov_warning(model, "Wir wohnen seit Jahren hier.").text
    technical = "The kernel amortises allocations across the heterogeneous pools that it manages."
    assert get_oov_warning(model, technical).offer_pretrained
