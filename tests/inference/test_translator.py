"""What holds for any network. These are undertrained or random, so nothing is due to skill."""

import re

import pytest
from codec_driver import translate_text
from hypothesis import given, settings
from hypothesis import strategies as st

from dragoman.core.inference.translator import Translator
from dragoman.core.models.serialization import load_model
from dragoman.core.networks.decoder_variants import FROM_SCRATCH_DECODERS
from dragoman.core.text.inline_tags import InlineTag, TagType, parse_tagged_text
from dragoman.core.text.segments import Sentence, Term

NUMBERS = [
    "5500017",
    "14:30",
    "4111 2222 3333 4444",
    "+44 20 7946 0958",
    "7",
    "10-15",
    "1.2.3",
    "20 mg",
]
LITERALS = [
    "https://example.org/a?b=c",
    "a@example.org",
    "🎉",
    "%s",
    "{name}",
    "Ctrl+C",
    "`a b`",
    "<br/>",
]
WRAPPERS = ["{}", "{}", "<b>{}</b>", "**{}**", "[{}](page.html)", "<i><u>{}</u></i>"]
MARKUP = re.compile(r"</?[biu]>|\*\*|\[|\]\(page\.html\)")


@pytest.fixture(scope="module")
def undertrained_translator(standard_path):
    return Translator(load_model(standard_path))


@pytest.fixture(scope="module", params=["standard", "textbook", "t5", "marian"])
def translator(request, pretrained_model_factory):
    is_pretrained = request.param in ("t5", "marian")
    path = (
        pretrained_model_factory(request.param)
        if is_pretrained
        else request.getfixturevalue(f"{request.param}_path")
    )
    return Translator(load_model(path), "float32")


@settings(max_examples=12)
@given(
    parts=st.lists(
        st.tuples(st.sampled_from(NUMBERS + LITERALS), st.sampled_from(WRAPPERS)), max_size=6
    ),
    marker=st.sampled_from(["", "- ", "a) ", "> "]),
    terminal=st.sampled_from([":", "...", "!!!", "?!"]),
)
def test_digits_and_structure_are_preserved(translator, parts, marker, terminal):
    words = " and ".join(wrapper.format(f"the cat {span}") for span, wrapper in parts)
    text = f"{marker}I see {words} here{terminal}"
    output = translate_text(translator, text)
    assert re.findall(r"\d", output) == re.findall(r"\d", text)
    assert [output.count(span) for span in LITERALS] == [text.count(span) for span in LITERALS]
    assert sorted(MARKUP.findall(output)) == sorted(MARKUP.findall(text))
    assert output.startswith(marker)
    assert output.endswith(terminal)


@settings(max_examples=12)
@given(
    st.lists(
        st.sampled_from(["open", "close", "anchor", "field", "cat ", "is", " ", ". "]), max_size=20
    )
)
def test_inline_tags_occur_once_and_stay_nested(translator, parts):
    text, stack = "", []
    for index, part in enumerate([*parts, *["close"] * len(parts)]):
        if part == "close":
            text += str(InlineTag(TagType.CLOSE, stack.pop())) if stack else ""
        elif part.upper() in TagType.__members__:
            text += str(InlineTag(TagType[part.upper()], index))
            stack += [index] * (part == "open")
        else:
            text += part
    expected, actual = (
        [tag for tag in parse_tagged_text(tagged) if isinstance(tag, InlineTag)]
        for tagged in (text, translate_text(translator, text))
    )
    assert sorted(actual) == sorted(expected)
    for tag in actual:
        if tag.type == TagType.OPEN:
            stack.append(tag.id)
        elif tag.type == TagType.CLOSE:
            assert stack.pop() == tag.id


def test_each_term_occurs_once_per_occurrence(translator):
    terms = Term(4, 7, "félin géant"), Term(19, 22, "félin géant"), Term(26, 30, "Zorg")
    sentence = Sentence("The cat sees other cat at home.", terms=terms)
    *_, trace = translator.stream_translation(sentence)
    for text in (trace.text, translator.translate_sentences([sentence])[sentence].text):
        assert (text.lower().count("félin géant"), text.count("Zorg")) == (2, 1)


def test_hundreds_of_numbers_keep_their_order(translator):
    numbers = [str(number) for number in range(101, 401)]
    assert (
        re.findall(r"\d+", translate_text(translator, f"The values are {', '.join(numbers)}."))
        == numbers
    )


@pytest.mark.parametrize(
    "text", ["", "  ", "\n\n", "😀", "<b>12:30</b>", "https://example.org", "3 + 4", "..."]
)
def test_text_without_words_is_copied(translator, text):
    assert translate_text(translator, text) == text


def test_wrapped_sentence_keeps_its_line_count(translator):
    text = "I would like to buy a\nnew house next year."
    assert translate_text(translator, text).count("\n") == 1
    assert len(list(translator.split(text))) == 1
    assert len(list(translator.split(text, join_lines=False))) == 2


@pytest.mark.parametrize("beam_size", [1, 3])
@pytest.mark.parametrize("decoder", FROM_SCRATCH_DECODERS)
def test_every_decoder_preserves_each_span_once(undertrained_translator, decoder, beam_size):
    spans = [*LITERALS, "Siddharth", "5500017", "<b>", "</b>"]
    output = translate_text(
        undertrained_translator, f"I like {' and '.join(spans)} today.", decoder, beam_size
    )
    assert [output.count(span) for span in spans] == [1] * len(spans)


@pytest.mark.parametrize("decoder", FROM_SCRATCH_DECODERS)
def test_streaming_batches_and_a_beam_of_one_agree(standard_path, decoder):
    translator = Translator(load_model(standard_path), "float32")
    texts = ["I like 3 cats.", "Go!", "We are <b>at home</b> with Siddharth.", "From 1 to 2 or 3."]
    streams = [list(translator.stream_translation(Sentence(text), decoder)) for text in texts]
    assert [traces[-1].text for traces in streams] == [
        r.text for r in translator.translate(texts, decoder)
    ]
    assert translator.get_n_best(Sentence(texts[0]), decoder, 1)[0].ids == streams[0][-1].ids
    assert all(
        [trace.finished for trace in traces].index(True) == len(traces) - 1 for traces in streams
    )


def test_forced_alternative_is_decoded(undertrained_translator):
    sentence = Sentence("I like my house.")
    *_, free = undertrained_translator.stream_translation(sentence)
    best, second, *others = free.tokens[1].alternatives
    assert (best.id, best.probability, len(others)) == (free.ids[1], free.tokens[1].probability, 3)
    *_, forced = undertrained_translator.stream_translation(
        sentence, forced=[free.ids[0], second.id]
    )
    assert (forced.ids[:2], forced.finished) == ((free.ids[0], second.id), True)
    assert forced.tokens[1].probability == pytest.approx(second.probability)
