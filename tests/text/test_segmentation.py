"""Sentence boundaries and clause splitting."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from segmentation_driver import get_sentences, split_text

from dragoman.core.text.inline_tags import InlineTag, TagType
from dragoman.core.text.segmentation import SentenceSegmenter

FRAGMENTS = [
    *".,!?\n\t\"'-<>|/{}#*`:()é。字😀\u00ad",
    *(" ", " ", ". ", "word ", "The ", "a\n", "Mr", "<b>", "</b>", "<p>", "3.5", "\r\n", "```"),
    *("{n, plural, one {", "} other {", "<!--", "-->", "<pre>", "</pre>", "Mary: ", "-\n", "> "),
]
TEXTS = st.text(st.characters(exclude_categories=["Cs"]), max_size=80) | st.lists(
    st.sampled_from(FRAGMENTS), max_size=120
).map("".join)


def assert_boundaries(marked_text, language="en"):
    """Each "¦" in `marked_text` is a space between two sentences."""
    assert get_sentences(marked_text.replace("¦", " "), language) == marked_text.split("¦")


@pytest.mark.parametrize("convert_case", [str, str.lower, str.upper])
@pytest.mark.parametrize(
    "marked_text",
    [
        "Mr. Smith met M. Dupont.¦See www.a.com now!¦It is <b>3.5 long.</b>¦[b]Go home![/b]",
        'Say "no."¦Why?¦The door is red.¦Windows are blue.',
        "The sales dept. is closed today.",
        "It takes approx. ten minutes, e.g. by bus.",
        "Bring pens, paper, etc. to room No. 5 on Jan. 3.",
        "The train leaves at 5 p.m.¦Please be on time.",
        "We open at 9 a.m. every day.",
        "I said no.¦Tom left.",
        "Give .25 mg to the child.",
        "It was written by J. K. Rowling in the U.S. last year.",
        "We need a plan B.¦We have none.",
    ],
)
def test_boundaries_are_independent_of_case(marked_text, convert_case):
    assert_boundaries(convert_case(marked_text))


@pytest.mark.parametrize(
    "marked_text",
    [
        "He left at 5 p.m.¦Tom stayed.",
        "At 5 a.m. Mr. Smith went to the bank.",
        "Call before 5 p.m. Monday or after 9 a.m. EST.",
        "He joined the U.S. Army.¦He lives in the U.S.¦She does not.",
        "She lives on Main St.¦The house is near St. Paul.",
        "Take vitamin C.¦Doctors agree.¦So do I.¦John F. Kennedy did.",
        "We sell apples, pears, etc.¦Prices are low.",
        "Ask the coord. about it.",
        "I like it.¦it is good.",
        "**1. Getting started**",
        "Give it at noon.¦.25 mg is enough.",
        '"Why?" Tom asked.¦"Go!" he said.¦He said "Stop. Now."¦Then he left.',
        "Wait... what?¦I see...¦That is fine.",
        "It is good. 😀¦<b>Go on.</b>¦**Stop.**¦*Now.*",
        "Run `a. B` now.¦It ended in 2020.¦25 people came.",
    ],
)
def test_english_boundaries(marked_text):
    assert_boundaries(marked_text)


@pytest.mark.parametrize(
    ("language", "marked_text"),
    [
        ("fr", "J'ai vu M. Le Goff et Mme. Roy.¦Il y en a.¦Paul est là."),
        ("fr", "Il dit : « Bonjour. Ça va ? »¦Puis il part !¦Voir p. 5, env. dix lignes."),
        ("fr", "Il sait où il est.¦Marie aussi.¦C'était en 52 av. J.-C. à Alésia."),
        ("fr", 'Il dit " Je pars. "¦Mais il reste.'),
        ("de", "Er kommt am 3. Oktober, z. B. mit sog. Freunden.¦Das ist gut."),
        ("el", "Τι κάνεις;¦Είμαι καλά."),
        ("hi", "यह घर है।¦वह बड़ा है।"),
        ("ar", "هذا بيت.¦هل هو كبير؟¦نعم."),
    ],
)
def test_boundaries_in_other_languages(language, marked_text):
    assert_boundaries(marked_text, language)


@pytest.mark.parametrize(
    "sentences",
    [
        ("The door is red.", "Windows are blue."),
        ("The door is red.", "The window is blue."),
        ("I like tea.", "He likes coffee."),
        ("Hello.", "My name is Tom."),
        ("It costs $5.", "That is cheap."),
        ("Really?", "Tell me."),
        ("It ended in May.", "There is more."),
        ("他说：“好。”", "我很好！", "是。"),
    ],
)
def test_missing_space_is_added_to_the_separator(sentences):
    segments = split_text("".join(sentences))
    assert [segment.sentence.text for segment in segments] == list(sentences)
    assert {segment.leading_separator for segment in segments[1:]} == {" "}


@pytest.mark.parametrize("text", ["Open notes.txt now.", "I use ASP.Net.", "Ask Mr.Smith now."])
def test_period_inside_a_name_is_no_boundary(text):
    assert get_sentences(text) == [text]


def test_inline_tags_stay_with_their_sentence():
    opening, closing = InlineTag(TagType.OPEN, 0), InlineTag(TagType.CLOSE, 0)
    footnote = InlineTag(TagType.ANCHOR, 1)
    assert_boundaries(f"Go.¦{opening}It is red.{closing}{footnote}¦It is blue.{footnote}¦Stop.")


def test_protected_span_is_not_split():
    assert_boundaries('I like <span translate="no">Red. House</span> a lot.¦Go.')


def test_unspaced_target_drops_spaces_but_keeps_line_breaks():
    text = "I see Tom. He is\nhere. Go.\nYes/No"
    segments = split_text(text, segmenter=SentenceSegmenter("en", False))
    assert [segment.leading_separator for segment in segments] == ["", "", "", "\n", "/"]


def test_fit_learns_abbreviations_and_word_limit():
    segmenter = SentenceSegmenter.fit(["Ask Insp. Gadget now."] * 3, "en", True)
    assert segmenter == SentenceSegmenter("en", True, 12, frozenset({"insp"}))
    assert len(split_text("See Insp. Morse.", segmenter=segmenter)) == 1
    assert len(split_text("See Insp. Morse.")) == 2


def split_clauses(text):
    return [s.sentence for s in split_text(text, segmenter=SentenceSegmenter("en", True, 12))]


def test_long_sentence_is_split_at_commas():
    clause = "we walked along the river for a long time"
    clauses = split_clauses(", ".join([clause] * 4) + ".")
    assert [c.text for c in clauses] == [f"{clause},"] * 3 + [f"{clause}."]
    assert [c.is_continuation for c in clauses] == [False, True, True, True]
    assert max(len(c.text) for c in split_clauses("word " * 5_000 + "a" * 20_000)) < 1_000


@pytest.mark.parametrize(
    "group", ["(red, green, blue and black)", "4, 8, 15, 16, 23 and 42", "`a, b, c, d`"]
)
def test_clause_split_avoids_brackets_and_number_lists(group):
    ending = "when we came home late on a very cold and windy night."
    clauses = split_clauses(f"She told all of us that it was {group} {ending}")
    assert len(clauses) > 1
    assert any(group in clause.text for clause in clauses)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(TEXTS, st.booleans())
def test_splitting_loses_nothing(text, join_lines):
    offset = 0
    for separator, start, sentence in (
        (s.leading_separator, s.start, s.sentence.text)
        for s in split_text(text, join_lines, SentenceSegmenter("en", True, 12))
    ):
        assert separator == text[offset:start] or (separator, offset) == (" ", start)
        assert text.startswith(sentence, start)
        assert sentence == sentence.strip()
        assert sentence or start == len(text)
        assert join_lines or len(sentence.splitlines()) <= 1
        offset = start + len(sentence)
    assert offset == len(text)


@pytest.mark.parametrize(
    "unit",
    [*' .("<{|>-`\t', "a", "a.", "1.", "a. ", "- ", "<pre>", "<!--", "a\n", "we buy a\n", ". 😀"],
)
def test_repetitive_input_takes_linear_time(unit):
    start_time = time.process_time()
    split_text(f"We buy a{unit * (30_000 // len(unit))}x. Go\n{unit * (30_000 // len(unit))}")
    assert time.process_time() - start_time < 5
