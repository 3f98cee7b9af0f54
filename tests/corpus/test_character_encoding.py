import pytest

from dragoman.core.common.character_encoding import ENCODINGS, EncodingError, decode_text
from dragoman.core.common.errors import DragomanError
from dragoman.core.corpus.corpus import AmbiguousCorpusError, CorpusReadOptions
from dragoman.core.corpus.loader import read_corpus

UTF8_ROW = "It is summer.\tC'est l'été.\n".encode()
CP1252_ROW = "A key.\tUne clé.\n".encode("cp1252")


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "Ma sœur a déjà payé les 20 € qu’elle devait à l’école."),
        ("iso8859-15", "Ma sœur a déjà payé ce qu'elle devait à l'école, de bon cœur."),
        ("cp1250", "Wczoraj wieczorem świeciły się światła, a książka leżała na stole."),
        ("iso8859-2", "Wczoraj wieczorem świeciły się światła, a książka leżała na stole."),
        ("cp1251", "Вчера вечером мы долго гуляли по городу и говорили о книгах."),
        ("cp932", "昨日の夜、私たちは町を歩きながら本について話しました。"),
        ("gb18030", "昨天晚上我们在城里散步，谈了很多关于书的事情。"),
        ("utf-16", "Plain text."),
        ("utf-8-sig", "C'est l'été."),
        ("ascii", "A +AGE- sign and ~{braces~} are not UTF-7 or HZ."),
    ],
)
def test_encoding_is_detected(encoding, text):
    assert decode_text(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_listed_encoding_can_be_given(encoding):
    assert decode_text("One\r\nTwo".encode(encoding), encoding) == "One\r\nTwo"


def test_ambiguous_encoding_error_shows_both_readings():
    data = "He is naïve.".encode("cp1252")
    with pytest.raises(EncodingError, match=r'"naïve" in .*--encoding'):
        decode_text(data)
    assert decode_text(data, "windows-1252") == "He is naïve."


@pytest.mark.parametrize(
    ("data", "line_number"),
    [
        (UTF8_ROW * 5 + CP1252_ROW, 6),
        (UTF8_ROW * 20_000 + CP1252_ROW, 20_001),
        (UTF8_ROW + CP1252_ROW * 50, 2),
    ],
    ids=["short", "long", "mostly-cp1252"],
)
def test_mixed_encoding_error_includes_line_number(data, line_number):
    with pytest.raises(EncodingError, match=f"Line {line_number:,} is not utf-8.*--encoding"):
        decode_text(data)


def test_given_encoding_is_validated():
    with pytest.raises(EncodingError, match="Line 2 is not utf-8"):
        decode_text(UTF8_ROW + CP1252_ROW, "utf-8")
    with pytest.raises(DragomanError, match="base64 is not a text encoding"):
        decode_text(UTF8_ROW, "base64")


def test_given_encoding_skips_undecodable_rows_and_is_stored(read_content):
    with pytest.raises(AmbiguousCorpusError, match="mixes encodings") as raised:
        read_content("pairs.tsv", UTF8_ROW + CP1252_ROW)
    assert raised.value.missing_option == "encoding"
    corpus = read_content("pairs.tsv", UTF8_ROW + CP1252_ROW, encoding="utf-8")
    assert corpus.pairs == [("It is summer.", "C'est l'été.")]
    assert corpus.skipped == {"not in the given encoding": [2]}
    assert read_corpus(CorpusReadOptions.from_json(corpus.read_options.to_json())) == corpus
