"""Properties that hold for every format."""

import csv
import gzip
import io
import json
from xml.sax.saxutils import escape

import openpyxl
import polib
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dragoman.core.common.errors import DragomanError, OperationCancelledError
from dragoman.core.corpus.corpus import AmbiguousCorpusError, CorpusReadOptions
from dragoman.core.corpus.loader import read_corpus

PAIRS = [
    ("Where is the station?", "Où est la gare ?"),
    ('He said "no", then left.', "Il a dit « non », puis s’est levé."),
    ("NA", "null"),
    ("007", "007"),
    ("My sister; my heart & soul <3", "Ma sœur ; mon cœur et mon âme"),
    ("It is already summer.", "C’est déjà l’été."),
]


def create_delimited_serializer(delimiter, preamble=""):
    def serialize(pairs):
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(pairs)
        return (preamble or f"English{delimiter}French\n") + text.getvalue()

    return serialize


def serialize_json_lines(pairs):
    records = ({"translation": {"en": en, "fr": fr}} for en, fr in pairs)
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def serialize_json_array(pairs):
    return json.dumps([{"en": en, "fr": fr} for en, fr in pairs], ensure_ascii=False, indent=1)


def create_xml_serializer(opening, unit, closing):
    return lambda pairs: "\n".join(
        [
            '<?xml version="1.0" encoding="UTF-8"?>',
            opening,
            *(unit.format(*map(escape, pair)) for pair in pairs),
            closing,
        ]
    )


def serialize_po(pairs):
    catalog = polib.POFile(wrapwidth=0)
    catalog.metadata = {"Language": "fr", "Content-Type": "text/plain; charset=UTF-8"}
    catalog.extend(polib.POEntry(msgid=en, msgstr=fr) for en, fr in pairs)
    return str(catalog)


def serialize_xlsx(pairs):
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in [("English", "French"), *pairs]:
        workbook.active.append(row)
    workbook.save(buffer)
    return buffer.getvalue()


TEXT_FORMATS = {
    "pairs.csv": create_delimited_serializer(","),
    "semicolons.csv": create_delimited_serializer(";"),
    "pairs.tsv": create_delimited_serializer("\t"),
    "anki.txt": create_delimited_serializer("\t", "#separator:tab\n#html:false\n"),
    "pairs.jsonl": serialize_json_lines,
    "pairs.json": serialize_json_array,
    "pairs.po": serialize_po,
    "pairs.tmx": create_xml_serializer(
        '<tmx version="1.4"><header srclang="en"/><body>',
        '<tu><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="fr"><seg>{}</seg></tuv></tu>',
        "</body></tmx>",
    ),
    "pairs.xlf": create_xml_serializer(
        '<xliff version="1.2"><file source-language="en" target-language="fr"><body>',
        "<trans-unit><source>{}</source><target>{}</target></trans-unit>",
        "</body></file></xliff>",
    ),
    "version2.xliff": create_xml_serializer(
        '<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="fr"><file>',
        "<unit><segment><source>{}</source><target>{}</target></segment></unit>",
        "</file></xliff>",
    ),
    "terms.tbx": create_xml_serializer(
        '<martif type="TBX" xml:lang="en"><text><body>',
        '<termEntry><langSet xml:lang="fr"><tig><term>{1}</term></tig></langSet>'
        '<langSet xml:lang="en"><tig><term>{0}</term></tig></langSet></termEntry>',
        "</body></text></martif>",
    ),
    "app.ts": create_xml_serializer(
        '<!DOCTYPE TS><TS version="2.1" language="fr"><context><name>Window</name>',
        "<message><source>{}</source><translation>{}</translation></message>",
        "</context></TS>",
    ),
}
FORMATS = {
    **{
        name: lambda pairs, f=serialize: f(pairs).encode()
        for name, serialize in TEXT_FORMATS.items()
    },
    "pairs.xlsx": serialize_xlsx,
}

letters = st.characters(categories=("L", "M", "N", "P", "So")) | st.sampled_from(' ",;<&\\#')
sentences = st.text(letters, min_size=1, max_size=12).map(str.strip).filter(bool)


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=25)
@given(pairs=st.lists(st.tuples(sentences, sentences), min_size=1, max_size=5))
def test_arbitrary_pairs_round_trip(read_content, name, pairs):
    assert read_content(name, FORMATS[name](pairs)).pairs == pairs


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=25)
@given(
    position=st.floats(0, 1, allow_subnormal=False),
    deleted_byte_count=st.integers(0, 5000),
    inserted_bytes=st.binary(max_size=6),
)
def test_corrupt_file_gives_clean_pairs_or_one_line_error(
    read_content, name, position, deleted_byte_count, inserted_bytes
):
    data = FORMATS[name](PAIRS)
    offset = int(position * len(data))
    try:
        texts = [
            side
            for pair in read_content(
                name, data[:offset] + inserted_bytes + data[offset + deleted_byte_count :]
            ).pairs
            for side in pair
        ]
    except DragomanError as error:
        texts = [str(error)]
    assert all(text.splitlines() == [text.strip()] for text in texts)


@pytest.mark.parametrize("name", TEXT_FORMATS)
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16", "utf-16-be"])
def test_windows_encodings_and_crlf_give_same_pairs(read_content, name, encoding):
    text = "\n" + TEXT_FORMATS[name](PAIRS) + "\n\n"
    data, given_encoding = text.replace("\n", "\r\n").encode(encoding), None
    if encoding == "cp1252" and "<?xml" in text:  # It still declares UTF-8.
        with pytest.raises(AmbiguousCorpusError, match="encoding") as raised:
            read_content(name, data)
        given_encoding = encoding
        assert raised.value.missing_option == "encoding"
    assert read_content(name, data, encoding=given_encoding).pairs == PAIRS


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_is_read_from_gzip_and_zip(read_content, create_zip, name):
    data = FORMATS[name](PAIRS)
    assert read_content(f"{name}.gz", gzip.compress(data)).pairs == PAIRS
    corpus = read_content(
        "pairs.zip", create_zip({f"directory/{name}": data, "README.txt": "a\tb"})
    )
    assert corpus.pairs == PAIRS
    assert read_corpus(corpus.read_options).pairs == PAIRS


@pytest.mark.parametrize("name", TEXT_FORMATS)
def test_text_format_is_detected_without_suffix(read_content, name):
    assert read_content("export", FORMATS[name](PAIRS)).pairs == PAIRS


@pytest.mark.parametrize("name", sorted(FORMATS.keys() - {"anki.txt"}))
def test_language_labels_determine_direction(read_content, name):
    corpus = read_content(name, FORMATS[name](PAIRS))
    assert corpus.languages == ("en", "fr")
    for reverse in (
        read_corpus(corpus.read_options.swapped()),
        read_content(name, FORMATS[name](PAIRS), languages=("French", "eng")),
    ):
        assert reverse.pairs == [pair[::-1] for pair in PAIRS]
        assert reverse.languages == ("fr", "en")


@pytest.mark.parametrize("name", FORMATS)
def test_empty_file_is_rejected(read_content, name):
    with pytest.raises(DragomanError, match="is empty"):
        read_content(name, b"")


@pytest.mark.parametrize("name", ["pairs.tsv", "pairs.tmx"])
def test_progress_is_monotonic_and_can_cancel(write_file, name):
    read_options = CorpusReadOptions((write_file(name, FORMATS[name](PAIRS * 1500)),))
    reports = []
    read_corpus(read_options, reports.append)
    assert reports == sorted(reports)
    assert 0 < reports[0] < reports[-1] <= 9001

    def cancel(rows):
        raise OperationCancelledError

    with pytest.raises(OperationCancelledError):
        read_corpus(read_options, cancel)
