"""Detecting, unwrapping and rewrapping hard-wrapped sentences."""

import random
import textwrap

import pytest
from segmentation_driver import get_sentences, split_text

from dragoman.core.text.line_wrapping import (
    find_proportional_breaks,
    find_rewrap_edits,
    find_unwrap_edits,
)

SENTENCES = [
    "The committee met on Tuesday to discuss the budget for the coming year.",
    "Several members raised concerns about the cost of repairing the old bridge.",
    "Nobody expected that Mr. Smith would resign before the vote, but he did.",
    "La réunion a été reportée parce que la salle était déjà occupée.",
]


def apply_edits(text, edits):
    for (start, end), replacement in reversed(edits):
        text = text[:start] + replacement + text[end:]
    return text


def unwrap_text(text):
    return apply_edits(text, find_unwrap_edits(text))


def rewrap_text(source_text, translation):
    return apply_edits(translation, find_rewrap_edits(source_text, translation))


@pytest.mark.parametrize(
    "sentence",
    [
        "I would like to buy a\nnew house next year.",
        "i would like to buy a\nnew house next year",
        "I WOULD LIKE TO BUY A\nNEW HOUSE NEXT YEAR.",
        "The weather is beauti-\nful today.",
        "The children\nare playing outside.",
        "She bought\na new car.",
        "When I got home,\r\nthe door was open.",
        "Yesterday I had lunch with\nJohn Smith.",
        "Please send the report to Mr.\nSmith today.",
        "We spent most of the summer travelling around northern\nItaly with our children.",
        "Our main goal is the\nChampions League: we qualified.",
        "Je voudrais acheter une\nnouvelle maison.",
        "Die Kinder spielen jeden Nachmittag mit ihrem kleinen\nHund im Garten.",
        "我们明年打算在离学校不远的地方买一所很大的\n新房子。",
    ],
)
def test_wrapped_sentence_is_one_segment(sentence):
    assert get_sentences(sentence) == [sentence]
    assert get_sentences(sentence, join_lines=False) == sentence.splitlines()


@pytest.mark.parametrize(
    "text",
    [
        "Shopping list\nmilk\nbrown bread\neggs.",
        "Things to buy\nmilk\neggs\nbread",
        "Buy some milk\nWalk the dog\nCall my mother.",
        "buy some milk\nwalk the dog\ncall my mother",
        "John Smith\n10 Downing Street\nLondon SW1A 2AA\nUnited Kingdom",
        "Best regards,\nThe Support Team",
        "Thank you very much for all of your help with this,\nMark",
        "Hi Sarah,\nthanks for your message.",
        "Dear Sir or Madam,\nI am writing about the flat.",
        "Bonjour à tous,\nmerci pour votre message.",
        "How to get started with the new version of the program\nThe first step is easy.",
        "A Short History of the Northern Railway Company\nWork began in 1850.",
        "save as\nopen a file\nlog in\nsign up for free\nare you sure?",
        "unable to open the file because it is locked\nplease try again later or contact support",
        "It is red.\nit is blue.",
        "Plan A\nPlan B",
        "Who are you talking to\nTom wants to know what it is for\nMary is not in\nTom left",
    ],
)
def test_separate_lines_are_not_joined(text):
    assert get_sentences(text) == text.splitlines()


@pytest.mark.parametrize(
    "separator", ["\n\n", "\n- ", "\n> ", "\n# ", "\n1. ", "\nMary: ", "</p>\n<p>", "\t"]
)
def test_structure_prevents_joining(separator):
    assert get_sentences(f"I would like a{separator}new house.") == ["I would like a", "new house."]


@pytest.mark.parametrize(
    ("wrapped", "expected"),
    [
        ("a \r\n>  > b", "a b"),
        ("beauti-\n  ful", "beautiful"),
        ("BEAUTI-\nFUL", "BEAUTIFUL"),
        ("beauti\u00ad\nful", "beautiful"),
        ("Fran-\nce", "France"),
        ("high-\nest", "highest"),
        ("beau-\ncoup", "beaucoup"),
        ("well-\nknown", "well-known"),
        ("peut-\nêtre", "peut-être"),
        ("avez-\nvous", "avez-vous"),
        ("Jean-\nPaul", "Jean-Paul"),
        ("mother-in-\nlaw", "mother-in-law"),
        ("10-\n20", "10-20"),
        ("pre-\nand post-war", "pre- and post-war"),
        ("yes -\nno", "yes - no"),
        ("新，\n房子", "新，房子"),
    ],
)
def test_unwrap_edits(wrapped, expected):
    assert unwrap_text(wrapped) == expected


@pytest.mark.parametrize(
    ("translation", "expected"),
    [
        ("un deux trois quatre", "un deux\r\n> trois quatre"),
        ('Un <a href="b c d e">lien</a>', 'Un\r\n> <a href="b c d e">lien</a>'),
        ("Il dit « oui » !", "Il dit\r\n> « oui » !"),
        ("A 20\u00a0000\u00a0euros", "A\r\n> 20\u00a0000\u00a0euros"),
        ("我想买房。", "我想\r\n> 买房。"),
        ("Oui.", "Oui.\r\n> "),
    ],
)
def test_rewrap_edits(translation, expected):
    assert rewrap_text("one two\r\n> six ten", translation) == expected


def test_proportional_breaks_follow_part_lengths():
    assert find_proportional_breaks("aa bb cc dd", [1, 3]) == [(2, 3)]
    assert find_proportional_breaks("aa bb cc dd", [90, 1, 1]) == [(5, 6), (8, 9)]
    assert find_proportional_breaks("aa bb", [5]) == []


def test_random_wrapped_paragraph_keeps_sentences_and_line_count():
    rng = random.Random(0)
    for _ in range(200):
        expected = rng.choices(SENTENCES, k=4)
        prefix, newline = rng.choice(["", "  ", "> ", ">> "]), rng.choice(["\n", "\r\n"])
        lines = textwrap.wrap(" ".join(expected), rng.randint(30, 90))
        text = newline.join(prefix + line for line in lines)
        segments = split_text(text)
        assert [unwrap_text(segment.sentence.text) for segment in segments] == expected

        translation = "".join(
            segment.leading_separator + rewrap_text(segment.sentence.text, rng.choice(SENTENCES))
            for segment in segments
        )
        assert translation.count(newline) == len(lines) - 1
        assert all(line.startswith(prefix) for line in translation.split(newline))
