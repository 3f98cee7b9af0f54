"""The text pipeline of the standard recipe, whose rules are fitted to a corpus."""

import json
import unicodedata

import pytest
from codec_driver import decode_output, decode_reference, list_masked_spans, train_codec
from hypothesis import given
from hypothesis import strategies as st

from dragoman.core.corpus.loader import STARTER_READ_OPTIONS, read_corpus
from dragoman.core.models.codec_factory import train_subword_codec
from dragoman.core.models.codec_schema import deserialize_codec, serialize_codec
from dragoman.core.text.quotes import find_most_common_quotes, find_quotes, is_opening_quote
from dragoman.core.text.segments import Sentence

ANY_TEXT = st.text(st.characters(exclude_categories=["Cs"]), max_size=80)
PROSE_PARTS = [
    *".,!?\n\t\"'-<>*_é。字😀",
    " ",
    " ",
    ". ",
    "word",
    "Mr",
    "<b>",
    "</b>",
    "3.5",
    "&amp;",
]
PROSE = st.lists(st.sampled_from(PROSE_PARTS), max_size=60).map("".join)
PROTECTED_SPANS = """5500017|419.95|20,000|14:30|7:30 PM|2025-01-31|$5|50%|-3|.25 mg|180°C|10-15
    |4111 2222 3333 4444|+44 20 7946 0958|(555) 123-4567|4, 8, 15|AB-1234|mp3|802.11n|notes.txt
    |https://example.org/a_(b)?c=1|www.example.org|a.b+c@example.co.uk|/usr/bin|%s|%n|%(name)s|%1$d
    |{name}|{{ user }}|${HOME}|:name|snake_case|_private|__init__|@handle|Ctrl+Shift+C|C++
    |😀|👨‍👩‍👧|🇫🇷|©|東京|Siddharth Gupta|Ångström|Sḵwx̱wú7mesh|O'Brien
    |Siddharth F. Gupta|J.R.R. Gupta"""


@pytest.fixture(scope="module")
def codec():
    return train_subword_codec(read_corpus(STARTER_READ_OPTIONS).pairs, ("en", "fr"), 800)


@pytest.mark.parametrize("span", [span.strip() for span in PROTECTED_SPANS.split("|")])
def test_protected_span_is_one_placeholder(codec, span):
    assert list_masked_spans(codec, f"I like {span}, you know.") == [span]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Open The Door", []),
        ("OPEN THE DOOR.", []),
        ("He said: Open it!", []),
        ("It's well-known, I think.", []),
        ("<b>Open the door.</b>", []),
        ("Hello Everyone!", []),
        ("Hello Rain,", ["Rain"]),
        ("see Dr. Door", ["Dr", "Door"]),
        ("I like plan B.", ["B"]),
        ('It is 5" long.', ["5"]),
    ],
)
def test_capitalized_word_is_a_name_only_in_context(codec, text, expected):
    assert list_masked_spans(codec, text) == expected


@pytest.mark.parametrize(
    "typed",
    [
        'HE SAID "IT\'S A CAFÉ", I THINK.',
        'he said "it\'s a café", i think',
        "He  said “it’s a café”,\u00a0I think:",
        unicodedata.normalize("NFD", 'He said "it\'s a café", I think...'),
        "He <b>said</b> &quot;it&rsquo;s a caf&eacute;&quot;,\nI _think_.",
        '[He](http://a.org "b") said "it\'s a café", I **think.**',
    ],
)
def test_network_input_does_not_depend_on_typography_or_markup(codec, typed):
    codec = codec.adapt_to_corpus([("A café.", "Un bistro.")])
    expected = codec.encode(Sentence('He said "it\'s a café", I think.'))
    assert codec.encode(Sentence(typed)).ids == expected.ids


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Open the door.", "Ouvre la porte."),
        ("OPEN THE DOOR.", "OUVRE LA PORTE."),
        ("open the door", "ouvre la porte"),
        ("Open the door:", "Ouvre la porte\u00a0:"),
        ("Open the door…", "Ouvre la porte…"),
        ("Open the door?!?!", "Ouvre la porte\u00a0?!?!"),
        ("Open the door—", "Ouvre la porte—"),
        ("Open the\n> door.", "Ouvre la\n> porte."),
        ("<b>Open the door.</b> 😀", "<b>Ouvre la porte.</b> 😀"),
        ("Open the <i>door</i>.", "Ouvre la <i>porte</i>."),
        ("Open the door<sup>1</sup>.", "Ouvre la porte<sup>1</sup>."),
        ("Open</b> the <i>door.", "Ouvre</b> la <i>porte."),
        ("\x1b[32mOpen the door.\x1b[0m", "\x1b[32mOuvre la porte.\x1b[0m"),
    ],
)
def test_translation_has_the_form_of_its_source(codec, typed, expected):
    assert decode_reference(codec, "Open the door.", "Ouvre la porte.", typed) == expected


@pytest.mark.parametrize(
    ("source", "output", "expected"),
    [
        (
            "My dog (the big one) is here.",
            "mon chien \ue008 le gros\ue008 est ici",
            "Mon chien (le gros) est ici.",
        ),
        ("It is Amélie's car.", "la voiture de \ue000", "La voiture d'Amélie."),
        ("It is Siddharth's car.", "la voiture d'\ue000", "La voiture de Siddharth."),
        ("On May 1st", "le \ue004 mai", "Le 1er mai"),
        ("On May 21st", "le \ue004er mai", "Le 21 mai"),
        (
            "I like C<s>14</s>H<s>12</s>O a lot.",
            "j'aime bien \ue000",
            "J'aime bien C<s>14</s>H<s>12</s>O.",
        ),
        ("Cats &amp; dogs", "chats \ue008 chiens", "Chats &amp; chiens"),
    ],
)
def test_placeholder_is_filled_with_spacing_and_agreement(codec, source, output, expected):
    assert decode_output(codec, codec.encode(Sentence(source)), output) == expected


def test_training_masks_only_spans_that_occur_on_both_sides(codec):
    pair = "I saw 2 cats in 1,999 at 3 pm.", "J'ai vu deux chats en 1 999 à 15 h."
    [encoded] = codec.encode_pairs([pair])
    source, target = ("".join(codec.tokenizer.decode_tokens(ids)) for ids in encoded)
    symbols = [
        [character for character in text if character >= "\ue000"] for text in (source, target)
    ]
    assert (len(symbols[0]), symbols[0]) == (2, symbols[1])
    assert " 2 " in source


def test_german_nouns_are_not_names_and_stay_capitalized():
    german = "Hund Katze Haus Baum Tisch Stuhl Buch Auto Kind Brot Milch Wasser Garten Schule"
    english = "dog cat house tree table chair book car child bread milk water garden school"
    nouns = zip(german.split(), english.split(), strict=True)
    pairs = [(f"Ich sehe das {de}.", f"I see the {en}.") for de, en in nouns]
    pairs.append(("Ich sehe Anna.", "I see Anna."))
    text = "Ich sehe das Gartenhaus und das Buch von Siddharth."
    assert list_masked_spans(train_codec(pairs, ("de", "en")), text) == ["Siddharth"]
    into_german = train_codec([pair[::-1] for pair in pairs], ("en", "de"))
    assert decode_reference(into_german, "dog", "Hund") == "Hund"


def test_turkish_dotted_and_dotless_i():
    pairs = [("Good night.", "İyi geceler."), ("The light is on.", "Işık açık."), ("Two.", "İki.")]
    turkish = train_codec(pairs, ("en", "tr"))
    assert [decode_reference(turkish, *pair) for pair in pairs] == [target for _, target in pairs]
    assert decode_reference(turkish, *pairs[0], "GOOD NIGHT.") == "İYİ GECELER."
    assert decode_reference(turkish, *pairs[1], "the light is on") == "ışık açık"
    reverse = train_codec([pair[::-1] for pair in pairs], ("tr", "en"))
    assert reverse.encode(Sentence("İYİ IŞIK")).ids == reverse.encode(Sentence("iyi ışık")).ids


def test_chinese_punctuation_spacing_and_names():
    pairs = [
        ("I see Tom.", "我看见汤姆。"),
        ("He is here.", "他在这里。"),
        ("I like Mary.", "我喜欢玛丽。"),
    ]
    chinese = train_codec(pairs, ("en", "zh"))
    assert decode_reference(chinese, *pairs[0]) == "我看见汤姆。"
    assert decode_reference(chinese, *pairs[1], "He is here:") == "他在这里："
    segments = chinese.split("I see Tom. He is here.\nGo.")
    assert [segment.leading_separator for segment in segments] == ["", "", "\n"]
    assert list_masked_spans(chinese, "I see Siddharth.") == []
    reverse = train_codec([pair[::-1] for pair in pairs], ("zh", "en"))
    assert decode_reference(reverse, *pairs[1][::-1]) == "He is here."


def test_digit_that_is_a_letter_stays_in_its_word():
    pairs = [("Sḵwx̱wú7mesh sníchim.", "The Squamish language."), ("Ha7lh skwáyel.", "Good day.")]
    assert list_masked_spans(train_codec(pairs), "Ha7lh Sḵwx̱wú7mesh 25.") == ["25"]
    reverse = train_codec([pair[::-1] for pair in pairs])
    for target, source in pairs:
        assert decode_reference(reverse, source, target) == target
        suppressed_ids = reverse.encode(Sentence(source)).suppressed_token_ids
        assert set(reverse.tokenizer.encode_target(target)).isdisjoint(suppressed_ids)


@given(ANY_TEXT | PROSE)
def test_every_source_token_has_an_offset_in_the_sentence(codec, text):
    for sentence in (segment.sentence for segment in codec.split(text) if segment.sentence.text):
        source = codec.encode(sentence)
        offsets = codec.get_token_offsets(source)
        assert len(offsets) == len(source.ids)
        assert all(0 <= start <= end <= len(sentence.text) for start, end in offsets)


def test_token_offsets_refer_to_the_text_as_typed(codec):
    text = "I  <b>LIKE</b> Siddharth."
    offsets = codec.get_token_offsets(codec.encode(Sentence(text)))
    assert [text[start:end] for start, end in offsets] == ["I", "LIKE", "", "Siddharth", ""]


def test_codec_round_trips_through_its_schema(codec):
    restored = deserialize_codec(json.loads(json.dumps(serialize_codec(codec))))
    assert restored.profile == codec.profile
    assert restored.tokenizer.target_texts == codec.tokenizer.target_texts


@pytest.mark.parametrize("pair_count", [1, 2])
def test_word_from_fewer_than_three_pairs_is_not_readable_in_the_stored_codec(pair_count):
    private = [
        (
            "Mrs Okonkwu has sarcoidosis, ref. 99887766.",
            "Mme Okonkwu a une sarcoïdose, réf. 99887766.",
        ),
        ("I told Okonkwu of the sarcoidosis.", "J'ai parlé à Okonkwu de la sarcoïdose."),
    ]
    pairs = read_corpus(STARTER_READ_OPTIONS).pairs[:100] + private[:pair_count] * 20
    codec = train_subword_codec(pairs, ("en", "fr"), 4_000)
    stored = json.dumps(serialize_codec(codec.adapt_to_corpus(pairs)), ensure_ascii=False)
    readable = f"{stored} {codec.tokenizer.model_proto.decode(errors='ignore')}".lower()
    assert [
        part for part in ("okonk", "nkwu", "sarco", "idosis", "99887") if part in readable
    ] == []
    assert codec.find_unknown_spans("sarcoidosis") == []


@pytest.mark.parametrize("typed", ['He said "yes" to me.', "He said “yes” to me."])
@pytest.mark.parametrize("target", ["Il a dit «\u00a0oui\u00a0» ici.", "Er hat „ja“ gesagt."])
def test_quotes_follow_the_corpus(typed, target):
    source = 'He said "yes" to me.'
    assert decode_reference(train_codec([(source, target)]), source, target, typed) == target


def test_quotes_stay_as_typed_if_the_corpus_has_none():
    codec = train_codec([("He said yes.", "Il a dit oui.")])
    assert decode_reference(codec, "He said “yes”.", "Il a dit “oui”.") == "Il a dit “oui”."


@pytest.mark.parametrize(
    "text",
    ['"Go," he said.', 'A "<b>b</b>" c', '"¿Qué?"', '他说："好"了', "a »Ja« b", "a « oui », b"],
)
def test_opening_quote_is_distinguished_from_closing_quote(text):
    assert [is_opening_quote(text, quote) for quote in find_quotes(text)] == [True, False]


def test_most_common_quotes_are_counted_across_kinds_of_space():
    spaced = [f"«{space}oui{space}»" for space in "  \u00a0\u202f"]
    assert find_most_common_quotes([*spaced, *['"oui"'] * 3]) == ("« ", " »")


def test_final_comma_is_read_only_after_a_letter_formula_of_the_corpus(codec):
    pairs = [("Love,", "Bises,"), ("I love tea.", "J'aime le thé."), ("I love it.", "J'adore.")]
    adapted = deserialize_codec(serialize_codec(codec.adapt_to_corpus(pairs)))
    for text, expected in [("Love,", "love,"), ("Love", "love"), ("I love it,", "i love it")]:
        source = next(adapted.iterate_encodings(Sentence(text)))
        assert source.prepared.text == expected
        assert adapted.encode_pairs([(text, "Bises")])[0][0] == source.ids
    assert next(codec.iterate_encodings(Sentence("Love,"))).prepared.text == "love"


def test_looping_output_fails_verification(codec):
    source = codec.encode(Sentence("A spoon of oil"))
    assert codec.is_valid(source, [], ["Une cuillère d'huile"])
    assert not codec.is_valid(source, [], ["Une cuillère", *[" d'huile"] * 6])


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("je aime la écharpe de un ami", "J'aime l'écharpe d'un ami."),
        ("le onze, le ou la une, que oui", "Le onze, le ou la une, que oui."),
        ("donne-le à la haute dame", "Donne-le à la haute dame."),
    ],
)
def test_french_output_is_elided(codec, output, expected):
    assert decode_output(codec, codec.encode(Sentence("I like it.")), output) == expected
