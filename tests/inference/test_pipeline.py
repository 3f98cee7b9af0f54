"""Memory, glossary and pivoting around real models."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dragoman.core.common.errors import OperationCancelledError
from dragoman.core.inference.alternatives import find_alternatives
from dragoman.core.inference.pipeline import Pipeline
from dragoman.core.inference.resources.corrections import save_correction
from dragoman.core.inference.resources.glossary import Glossary, GlossaryEntry
from dragoman.core.inference.resources.loading import open_user_resources
from dragoman.core.inference.translator import Translator
from dragoman.core.models.serialization import load_model
from dragoman.core.text.inline_tags import InlineTag, TagType, strip_tags
from dragoman.core.text.segments import Sentence

EN_FR = "en", "fr"
OPEN, CLOSE = InlineTag(TagType.OPEN, 0), InlineTag(TagType.CLOSE, 0)
GLOSSARY = Glossary([GlossaryEntry("cat", "Stubentiger"), GlossaryEntry("red car", "红色 auto")])


@pytest.fixture(scope="module")
def translator():
    return Translator(load_model())


@pytest.fixture
def pipeline(translator):
    return Pipeline([translator], *open_user_resources(EN_FR))


@pytest.fixture
def pivot(translator):
    """The second hop reads French as if it were English, so it is as unreliable as a model gets."""
    return Pipeline([translator, translator], glossary=GLOSSARY)


def translate_text(pipeline, text, **options):
    return pipeline.translate([text], **options)[0].text


def test_a_correction_is_returned_at_once_alone_and_inside_a_text(pipeline):
    model_output = translate_text(pipeline, "I lost.")
    save_correction(EN_FR, "I lost.", "Battu.")
    alone, inside = pipeline.translate(["I lost.", "1. Thank you. I lost.\n"])
    assert (alone.text, alone.from_memory) == ("Battu.", True)
    assert inside.text == f"1. {translate_text(pipeline, 'Thank you.')} Battu.\n"
    assert not inside.from_memory

    sentence = Sentence("I lost.")
    assert translate_text(pipeline.without_memory(), sentence.text) == model_output
    assert list(pipeline.stream_translation(sentence))[-1].text == model_output
    assert "Battu." not in [entry.text for entry in pipeline.get_n_best(sentence, None, 4)]


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("I lost. You won.", "Battu. Bravo."),
        ("I lost. You won. It is over.", "Tu m’as battu, voilà."),
        ("Best regards,\nMark", "Amitiés,\nMarc"),
        ("- Milk", "• Du lait"),
        ("Note: keep it dry.", "À garder au sec."),
        ("First line.\n\nSecond line.", "Une seule ligne."),
        (", and ".join(["we walked to the old station"] * 15) + ".", "Nous avons marché."),
    ],
)
def test_a_correction_of_several_segments_is_reproduced(pipeline, source, target):
    save_correction(EN_FR, source, target)
    [result] = pipeline.translate([source])
    assert (result.text, result.from_memory) == (target, True)
    before, after = translate_text(pipeline, "Thank you."), translate_text(pipeline, "Go away.")
    text = f"Thank you.\n\n{source}\n\nGo away."
    assert translate_text(pipeline, text) == f"{before}\n\n{target}\n\n{after}"


def test_a_later_correction_supersedes_one_of_the_whole_text(pipeline):
    save_correction(EN_FR, "I lost. You won.", "Tu m’as battu.")
    save_correction(EN_FR, "I lost. You won.", "Battu. Bravo.")
    assert translate_text(pipeline, "I lost. You won.") == "Battu. Bravo."


@pytest.mark.parametrize("text", ["- Red\n- Wine", "Red\tWine", "Red\n\nWine", "Red\nWine"])
def test_an_entry_does_not_span_cells_or_list_items(pipeline, text):
    save_correction(EN_FR, "Red Wine", "Pinard")
    assert "Pinard" not in translate_text(pipeline, text)


def test_a_memory_match_takes_the_line_breaks_and_tags_of_the_source(pipeline):
    source = "The meeting with <i>Paris</i> has been moved to the first Monday of the month."
    target = "La réunion avec <i>Paris</i> est déplacée au premier lundi du mois."
    save_correction(EN_FR, source, target)
    wrapped = translate_text(pipeline, source.replace(" to the ", " to the\n"))
    assert (wrapped.count("\n"), wrapped.replace("\n", " ")) == (1, target)
    tagged = translate_text(pipeline, source.replace("meeting", f"{OPEN}meeting{CLOSE}"))
    assert strip_tags(tagged) == target
    assert f"{OPEN}réunion{CLOSE}" in tagged


@pytest.mark.parametrize("hop_count", [1, 2])
def test_each_term_appears_once_per_occurrence_in_every_mode(translator, hop_count):
    pipeline = Pipeline([translator] * hop_count, glossary=GLOSSARY)
    sentence = Sentence("The cat sees a cat in my red car.")
    outputs = [
        translate_text(pipeline, sentence.text),
        translate_text(pipeline, sentence.text, beam_size=3),
        list(pipeline.stream_translation(sentence))[-1].text,
        *(entry.text for entry in pipeline.get_n_best(sentence, None, 3)),
    ]
    assert {(text.count("Stubentiger"), text.count("红色 auto")) for text in outputs} == {(2, 1)}


def test_a_pivot_translates_the_first_hop_s_output(translator, pivot):
    sentence = Sentence("I am tired.")
    [first] = translator.translate([sentence.text], with_confidence=True)
    [second] = translator.translate([first.text], with_confidence=True)
    fractions = []
    [result] = pivot.translate([sentence.text], None, 1, fractions.append, with_confidence=True)
    assert result.text == second.text
    assert result.confidence == pytest.approx(min(first.confidence, second.confidence))
    assert (fractions, fractions[-1]) == (sorted(fractions), 1)

    traces = list(pivot.stream_translation(sentence))
    assert ({trace.pivot_text for trace in traces}, traces[-1].text) == ({first.text}, second.text)
    entry = pivot.get_n_best(sentence, None, 3)[-1]
    assert list(pivot.stream_translation(sentence, forced=entry.ids))[-1].text == entry.text


def test_a_pivot_can_be_cancelled(pivot):
    def cancel(fraction):
        raise OperationCancelledError

    with pytest.raises(OperationCancelledError):
        pivot.translate(["I am tired."], report_progress=cancel)


@settings(max_examples=10)
@given(st.permutations(["4111-2222", "https://a.example/b", "`x = 1`", f"{OPEN}cat{CLOSE}"]))
def test_spans_tags_terms_and_line_breaks_survive_a_pivot(translator, spans):
    pivot = Pipeline([translator, translator], glossary=GLOSSARY)
    text = "- We send {} and {} to the\n  office with {} and {} today.".format(*spans)
    output = translate_text(pivot, text)
    expected = ["4111-2222", "https://a.example/b", "`x = 1`", str(OPEN), "Stubentiger", str(CLOSE)]
    assert [output.count(part) for part in [*expected, "\n"]] == [1] * 7
    assert output.startswith("- ")


def test_a_short_phrase_has_distinct_alternatives(pipeline):
    alternatives = find_alternatives(pipeline, "right")
    assert len(alternatives) >= 3
    assert {"droit", "droite"} & set(alternatives)
    assert all(text.replace(" ", "").replace("'", "").isalpha() for text in alternatives)
    assert len({text.lower() for text in alternatives}) == len(alternatives)


@pytest.mark.parametrize("text", ["", "42", "Yes. No.", "We went to the beach yesterday."])
def test_other_text_has_no_alternatives(pipeline, text):
    assert find_alternatives(pipeline, text) == []
