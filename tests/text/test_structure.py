"""Structure goes into separators. In each marked text, "⟦" and "⟧" enclose the sentences."""

import random

import pytest
from segmentation_driver import split_text

PREFIXES = [
    *("    ", "\t", "> ", ">> ", "> > - ", "## ", "- ", "* ", "+ ", "• ", "•", "— ", "- [ ] "),
    *("- [x] ", "1. ", "12) ", "(1) ", "a) ", "(a) ", "B) ", "b. ", "iv. ", "(iv) ", "IV. ", "A. "),
    *(
        "1.2. ",
        "1.",
        "-",
        "1.2.3 ",
        "1.2 ",
        "1.\t",
        "[1] ",
        "[^1]: ",
        "### 2.1. ",
        "Mary: ",
        "JOHN: ",
        "Q: ",
    ),
    *("Marie : ", "Speaker 1: ", "Dr. Okafor: ", "**Bob:** ", "[10:32] Zbigniew: ", "00:01:02 "),
    *("[00:00:01.000 --> 00:00:03.500]  ", "12/03/2024, 10:32 - Priya: ", "- Mark Brown: "),
]
MARKED_TEXTS = [
    "⟦Note:⟧ ⟦The door is red.⟧",
    "⟦Remarque :⟧ ⟦la porte est rouge.⟧",
    "[10:32] ⟦Error:⟧ ⟦disk full⟧",
    "⟦Siddharth:⟧ ⟦Where is the car?⟧",
    "| ⟦Name⟧ | ⟦Color⟧ |\n|:---|---:|\n| ⟦Use `a | b` here⟧ | ⟦red \\| blue⟧ |",
    "⟦Name⟧\t⟦Color⟧\t\t⟦3.5⟧",
    "⟦Home⟧ | ⟦About us⟧",
    "1\n00:00:01,000 --> 00:00:03,500\n⟦Hello.⟧",
    "WEBVTT\n\n00:01.000 --> 00:03.500 align:start position:10%\n⟦Hello.⟧",
    "⟦Run:⟧\n```python\nreturn open(name)\n\nprint(1)\n```\n⟦Done.⟧",
    "````\n```\nopen the door\n```\n````\n⟦Done.⟧",
    "> ~~~\r\n> open the door\r\n> ~~~\r\n⟦Done.⟧",
    "⟦Title⟧\n~~~~~~~~\n⟦Text.⟧\n\n⟦Other⟧\n~~~~~~~~",
    "<pre>open the\ndoor</pre><script>a = 'b c';</script>⟦Go.⟧<STYLE>p { color: red }</STYLE>",
    "<!-- open\nthe door -->\n⟦Go.⟧",
    '<div translate="no">\n<div>Red</div>\nHouse\n</div>\n⟦Go.⟧',
    '<ul><li class="a">⟦A <b>red</b> door⟧</li><li>⟦Blue⟧<br/>⟦Green⟧</li></ul>',
    '[guide]: https://example.org/guide "Open the guide"\n\n---\n* * *\n⟦Go.⟧',
    "## ⟦Title⟧ ##\n=== ⟦Other title⟧ ===",
    "{count, plural, one {⟦You have # book⟧} other {⟦You have # books⟧}}",
    "⟦You have⟧ {n, plural, offset:1 =0 {⟦no book⟧} other {⟦# books by {name}⟧}}.",
    "{g, select,\n  male {{n, plural, one {\n ⟦# book⟧\n} other {⟦# books⟧}}}\n  other {⟦None⟧}\n}",
    "⟦Best regards,⟧\nMark",
    "> ⟦Cordialement,⟧\r\n>\r\n> Jean-Luc de Villiers\r\n> ⟦Directeur commercial⟧",
    "⟦Thanks!⟧\nBill",
    "⟦Thanks⟧\n⟦Settings⟧",
    "⟦Apples,⟧\n⟦Pears⟧",
    "⟦Yes⟧/⟦No⟧",
    "⟦on⟧ / ⟦off⟧",
    "⟦Continue?⟧ (⟦yes⟧/⟦no⟧)",
    "⟦The door⟧ " + "-" * 200 + " ⟦is red.⟧",
    "⟦Chapter one⟧ .............. ⟦5⟧",
    "⟦Help⟧" + "!" * 500,
    "I. ⟦Introduction⟧\nII. ⟦Methods⟧",
]
UNSTRUCTURED_TEXTS = [
    *("I. Newton wrote it.", "J. K. Rowling wrote it.", "M. Dupont a une voiture.", "-5 is cold."),
    *("1.5 million people came.", "2.5 GB is enough.", "3 dogs ran.", "1.2.3 is the version."),
    *("10:30 is too late.", "7:30 PM is fine.", "He said: open it!", "Tom said: open it!"),
    *("and/or", "km/h", "mg/kg", "TCP/IP", "/usr/bin", "src/main", "12/03/2024", "He/she is here."),
    *("Help!!!!!!!!!!", "***Very*** good", "*Open* it.", "#hashtag here", "Use a|b here."),
    *("See https://example.org/a----------b now.", "Use `<pre>` and `</pre>` here."),
]


def remove_markers(marked_text):
    return marked_text.replace("⟦", "").replace("⟧", "")


def mark_sentences(text):
    return "".join(
        segment.leading_separator + (segment.sentence.text and f"⟦{segment.sentence.text}⟧")
        for segment in split_text(text)
    )


@pytest.mark.parametrize("prefix", PREFIXES)
def test_line_prefix_is_a_separator(prefix):
    assert mark_sentences(f"{prefix}Open the door.") == f"{prefix}⟦Open the door.⟧"


@pytest.mark.parametrize("marked_text", MARKED_TEXTS)
def test_structure_is_in_separators(marked_text):
    assert mark_sentences(remove_markers(marked_text)) == marked_text


@pytest.mark.parametrize("text", UNSTRUCTURED_TEXTS)
def test_text_that_resembles_structure_is_one_sentence(text):
    assert mark_sentences(text) == f"⟦{text}⟧"


def test_unclosed_code_fence_runs_to_the_end():
    assert mark_sentences("Run:\n```\nopen the door") == "⟦Run:⟧\n```\nopen the door"


def test_random_mix_of_structure_is_in_separators():
    rng = random.Random(0)
    blocks = MARKED_TEXTS + [f"{prefix}⟦Open the door.⟧" for prefix in PREFIXES]
    for _ in range(100):
        marked_text = "\n\n".join(rng.sample(blocks, 6))
        assert mark_sentences(remove_markers(marked_text)) == marked_text
