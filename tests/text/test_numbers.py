import pytest

from dragoman.core.text.numbers import localize_number
from dragoman.core.text.protected_spans import ProtectedSpanDetector, SpanType
from dragoman.core.text.times import localize_time


def localize_first_span(text, languages):
    start, end, kind = ProtectedSpanDetector(languages[0]).find(text)[0]
    if kind == SpanType.NUMERIC_ID:
        return text[start:end]
    localize = localize_time if kind == SpanType.TIME else localize_number
    return localize(text, (start, end), languages)


@pytest.mark.parametrize(
    ("text", "languages", "expected"),
    [
        ("20,000", ("en", "fr"), "20\u202f000"),
        ("$1,234.50", ("en", "de"), "1.234,50\u00a0$"),
        ("€4.50", ("en", "fr"), "4,50\u00a0€"),
        ("-£10-15", ("en", "fr"), "-10-15\u00a0£"),
        ("1 200,50 €", ("fr", "en"), "€1,200.50"),
        ("3.5%", ("en", "fr"), "3,5\u00a0%"),
        ("3,5 %", ("fr", "en"), "3.5%"),
        ("It costs $5", ("en", "fr"), "5\u00a0$"),
        ("Deletion of $1", ("en", "fr"), "$1"),
        ("$2.5 million", ("en", "fr"), "$2,5"),
        ("€20k", ("en", "fr"), "€20k"),
        ("20 000,5", ("fr", "en"), "20,000.5"),
        ("1 500 000", ("fr", "en"), "1,500,000"),
        ("01 23 45 67 89", ("fr", "en"), "01 23 45 67 89"),
        ("2024", ("en", "fr"), "2024"),
        ("1.2.3", ("en", "fr"), "1.2.3"),
        ("1,2", ("en", "fr"), "1,2"),
        ("20,000", ("en", "Elvish"), "20,000"),
        ("Use 1.5-2.5 kg", ("en", "fr"), "1,5-2,5 kg"),
        ("Give .25 mg", ("en", "fr"), ".25 mg"),
        ("Add 3.10", ("en", "fr"), "3,10"),
        ("Walk 3.5 miles", ("en", "fr"), "3,5"),
        ("Version 3.10", ("en", "fr"), "3.10"),
        ("I use Python 3.10", ("en", "fr"), "3.10"),
        ("Roll back to 2.4 today", ("en", "fr"), "2.4"),
        ("The update takes 2.5 hours", ("en", "fr"), "2,5"),
        ("at 3 pm", ("en", "fr"), "15\u00a0h"),
        ("at 7:05 PM", ("en", "fr"), "19\u00a0h\u00a005"),
        ("at 12 a.m.", ("en", "de"), "0:00"),
        ("at 12:30 p.m.", ("en", "de"), "12:30"),
        ("at 3 pm", ("en", "Elvish"), "3 pm"),
        ("à 15 h 30", ("fr", "en"), "15:30"),
        ("à 15 heures", ("fr", "en"), "3 pm"),
        ("pendant 2 h", ("fr", "en"), "2 h"),
        ("5 am Montag", ("de", "fr"), "5"),
    ],
)
def test_localization(text, languages, expected):
    assert localize_first_span(text, languages) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("from 3 to 5 pm", ["15 h", "17 h"]),
        ("Between 11:30 and 1 p.m.", ["11 h 30", "13 h"]),
        ("from 10 until 2 am", ["22 h", "2 h"]),
        ("from 9 to 12 pm", ["9 h", "12 h"]),
        ("We moved the call from 5 to 3 pm", ["17 h", "15 h"]),
        ("We moved the call from 11 to 2 pm", ["11 h", "14 h"]),
        ("at 3 or 5 pm", ["5 pm"]),
        ("in room 3 until 5 pm", ["5 pm"]),
    ],
)
def test_one_day_period_applies_to_both_ends_of_a_range(text, expected):
    spans = [span for span in ProtectedSpanDetector("en").find(text) if span.kind == SpanType.TIME]
    times = [localize_time(text, span[:2], ("en", "fr")) for span in spans]
    assert [time.replace("\u00a0", " ") for time in times] == expected
