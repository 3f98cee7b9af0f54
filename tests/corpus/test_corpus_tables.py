"""Delimited text, Anki exports, workbooks and JSON: finding the pairs among rows and columns."""

import datetime
import io
import struct

import openpyxl
import pytest

from dragoman.core.common.errors import DragomanError
from dragoman.core.corpus import limits
from dragoman.core.corpus.corpus import AmbiguousCorpusError
from dragoman.core.corpus.loader import read_corpus

PAIRS = [
    ("Go.", "Va !"),
    ("I lost.", "J'ai perdu."),
    ("I'm home.", "Je suis chez moi."),
]
ODS_CELL = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'


def format_rows(template):
    return "".join(template.format(*pair, n=n) + "\n" for n, pair in enumerate(PAIRS, 1))


def create_ods_members(extra_rows):
    rows = format_rows(f"<table:table-row>{ODS_CELL * 2}</table:table-row>").replace("\n", "")
    return {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f'<table:table table:name="Phrases">{rows}{extra_rows}</table:table>',
    }


def create_xlsx(**sheets):
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "Hidden" else "visible"
        for row in rows:
            sheet.append(row)
    workbook.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("preamble", "row", "languages"),
    [
        ("", "{}\t{}", ("", "")),
        ("", "{n}\t{}\t{n}7\t{}", ("", "")),
        ("", "{}\t{}\tCC-BY 2.0 (France) Attribution: tatoeba.org #{n}", ("", "")),
        ("ENGLISH;french\n", "{};{}", ("en", "fr")),
        ("sep=;\nAnglais;Français\n", "{};{}", ("en", "fr")),
        ("id,Target,Source,Notes\n", "{n},{1},{0},check {1}", ("", "")),
        (
            "Class 4 phrases,,\nExported on,3 May,\n,,\nNo.,en-GB,fr_CA\n",
            "{n},{},{}",
            ("en-GB", "fr-CA"),
        ),
        ("en,id\n", "{},{}", ("en", "id")),
    ],
)
def test_titles_headers_ids_and_attributions_are_excluded(read_content, preamble, row, languages):
    corpus = read_content("pairs.csv", preamble + format_rows(row))
    assert (corpus.pairs, corpus.languages) == (PAIRS, languages)


def test_skipped_rows_are_reported_with_line_numbers(read_content):
    long_text = "a" * (limits.MAX_SENTENCE_CHARACTERS + 1)
    text = (
        f'Lesson 1\nen,fr\n"Two\nlines",Deux\n\nAlone,\n{long_text},b\nen,fr\nA,b,c\n'
        + format_rows("{},{}")
    )
    corpus = read_content("pairs.csv", text)
    assert corpus.pairs == [("Two lines", "Deux"), *PAIRS]
    assert corpus.skipped == {
        "title": [1],
        "header": [2, 8],
        "empty": [5],
        "one side is empty": [6],
        "longer than 5,000 characters": [7],
        "more cells than the other rows": [9],
    }
    assert "Skipped 2 rows (header): lines 2, 8" in corpus.format_skipped_rows()


def test_unbalanced_quotation_mark_does_not_merge_rows(read_content):
    pairs = [('"Go, he said.', "Va."), *PAIRS, ("It is 12", 'Il fait 12"'), ('"Hi."', '"Salut."')]
    assert read_content("pairs.tsv", "".join(f"{a}\t{b}\n" for a, b in pairs)).pairs == pairs


def test_quoted_field_is_one_cell(read_content):
    text = '"Say ""hi""."\t"Dis\nsalut."\n"A\tB"\tC\n' + format_rows("{}\t{}")
    assert read_content("pairs.tsv", text).pairs == [
        ('Say "hi".', "Dis salut."),
        ("A B", "C"),
        *PAIRS,
    ]


def test_accent_after_long_ascii_prefix_is_decoded(read_content):
    text = "Go away now.\tVa-t'en vite.\n" * 12_000 + "It is summer.\tC'est l'été.\n"
    assert read_content("pairs.tsv", text.encode("cp1252")).pairs[-1][1] == "C'est l'été."


def test_three_sentence_columns_require_columns_option(read_content):
    text = format_rows("{0}\t{1}\tOr: {1}")
    with pytest.raises(
        AmbiguousCorpusError, match=r"1 \(Go.\), 2 \(Va !\), 3 \(Or: Va !\)"
    ) as raised:
        read_content("pairs.tsv", text)
    assert raised.value.missing_option == "columns"
    assert read_content("pairs.tsv", text, columns=(2, 1), swap_direction=True).pairs == PAIRS
    with pytest.raises(AmbiguousCorpusError, match="Columns 1 and 4"):
        read_content("pairs.tsv", text, columns=(1, 4))


def test_three_language_columns_require_languages_option(read_content):
    text = "German\tEnglish\tFrench\n" + format_rows("Satz {n}.\t{}\t{}")
    with pytest.raises(AmbiguousCorpusError, match="German, English, French"):
        read_content("pairs.tsv", text)
    assert read_content("pairs.tsv", text, languages=("en", "fr")).pairs == PAIRS


def test_numbered_monolingual_list_requires_columns_option(read_content):
    with pytest.raises(AmbiguousCorpusError):
        read_content("list.tsv", format_rows("{n}\t{}"))
    assert read_content("list.tsv", format_rows("{n}\t{}"), columns=(1, 2)).pairs[0] == ("1", "Go.")


def test_custom_language_name_is_kept(read_content):
    corpus = read_content("pairs.tsv", format_rows("{}\t{}"), languages=("English", "Sḵwx̱wú7mesh"))
    assert corpus.languages == ("en", "Sḵwx̱wú7mesh")


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ("One.\nTwo, three.\nFour.\nFive.\n", "no columns"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text"),
        ("<!DOCTYPE html>\n<p>a,b</p>", "web page"),
        ("English\tFrench\n", "no sentence pairs"),
        ('#separator:tab\na\tb\n"never closed\tc\n', "line 3"),
        ("#separator:dash\na-b\n", "unknown separator"),
    ],
)
def test_file_without_pairs_is_rejected_with_cause(read_content, content, expected_message):
    with pytest.raises(DragomanError, match=expected_message):
        read_content("notes.txt", content)


def test_anki_markup_is_stripped(read_content):
    corpus = read_content(
        "deck.txt",
        "#separator:Pipe\n#html:true\n#guid column:1\n#deck column:2\n#tags column:6\n"
        '"a#b"|My deck|"<div class=""x"">One|two</div>\n<div>th<b>re</b>e</div>"|Un<br>deux||t\n'
        "c?d|My deck|A {{c1::cat::pet}} &amp; 1 &lt; 2[sound:a.mp3]|"
        "<ruby>猫<rt>ねこ</rt></ruby>|Else|\n"
        'e!f|My deck|<img src="a.png">|Picture||\n',
    )
    assert corpus.pairs == [("One|two three", "Un deux"), ("A cat & 1 < 2", "猫")]
    assert corpus.skipped == {"header": [1, 2, 3, 4, 5], "one side is empty": [9]}


def test_anki_columns_and_html_directives_apply(read_content):
    corpus = read_content(
        "deck.txt", "#html:false\n#columns:English\tFrench\nThe <b> tag\tLa balise <b>\n"
    )
    assert (corpus.pairs, corpus.languages) == ([("The <b> tag", "La balise <b>")], ("en", "fr"))


def test_sheet_row_and_column_numbers_are_preserved(read_content):
    rows = [[], [None, "Phrases"], [None, "English", "French"], *([None, *p] for p in PAIRS)]
    rows += [[None, 12, 2.5], [None, True, datetime.date(2024, 5, 1)], [None, "Alone"]]
    corpus = read_content("book.xlsx", create_xlsx(Cover=[["Read me"]], Hidden=PAIRS, Phrases=rows))
    assert corpus.pairs == [*PAIRS, ("12", "2.5"), ("TRUE", "2024-05-01")]
    assert (corpus.read_options.member_name, corpus.read_options.columns) == ("Phrases", (2, 3))
    assert corpus.skipped == {"empty": [1], "title": [2], "header": [3], "one side is empty": [9]}


@pytest.mark.parametrize("is_zipped", [False, True])
def test_several_sheets_require_member_name(read_content, create_zip, is_zipped):
    data = create_xlsx(Monday=PAIRS[:1], Tuesday=PAIRS)
    file = ("book.zip", create_zip({"book.xlsx": data})) if is_zipped else ("book.xlsx", data)
    for part in (None, "Friday"):
        with pytest.raises(AmbiguousCorpusError, match="Monday, Tuesday") as raised:
            read_content(*file, member_name=part)
        assert (raised.value.missing_option, raised.value.available_options.member_names) == (
            "part",
            ("Monday", "Tuesday"),
        )
    assert read_corpus(read_content(*file, member_name="Tuesday").read_options).pairs == PAIRS


@pytest.mark.parametrize(("cell", "sheet_count"), [("XFD4000", 1), ("D1048576", 3)])
def test_xlsx_cell_limit_applies_to_all_sheets_together(read_content, cell, sheet_count):
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    for _ in range(sheet_count):
        sheet = workbook.create_sheet()
        sheet["A1"] = sheet[cell] = "x"
    workbook.save(buffer)
    with pytest.raises(DragomanError, match=f"extends to {cell}. Delete any stray cell"):
        read_content("book.xlsx", buffer.getvalue())


def test_ods_cell_limit_counts_repeats_only_before_filled_cells(read_content, create_zip):
    padding = (
        '<table:table-row table:number-rows-repeated="500000">'
        '<table:table-cell table:number-columns-repeated="1024"/></table:table-row>'
    )
    stray_row = (
        '<table:table-row><table:table-cell table:number-columns-repeated="26"/>'
        f"{ODS_CELL.format('x')}</table:table-row>"
    )
    assert read_content("book.ods", create_zip(create_ods_members(padding))).pairs == PAIRS
    with pytest.raises(DragomanError, match="extends to AA500004"):
        read_content("book.ods", create_zip(create_ods_members(padding + stray_row)))


def test_xls_cell_limit_uses_dimensions_records(read_content):
    record = struct.pack("<HHIIHHH", 0x200, 14, 0, 65_536, 0, 256, 0)
    with pytest.raises(DragomanError, match="extends to IV65536"):
        read_content("book.xls", b"\xd0\xcf\x11\xe0" + record)


@pytest.mark.parametrize("delimiter", ["|", ":", ";", "\t"])
def test_separator_hint_determines_delimiter(read_content, delimiter):
    pairs = [(f"Yes, {source}", f"Oui, {target}") for source, target in PAIRS]
    text = f"sep={delimiter}\n" + "".join(delimiter.join(pair) + "\n" for pair in pairs)
    corpus = read_content("pairs.csv", text)
    assert (corpus.pairs, corpus.skipped) == (pairs, {"header": [1]})


@pytest.mark.parametrize(
    ("rows", "is_dialogue"),
    [
        ('"Wait, Ann!"\t"Attends, Ann !"\nA dog.\tUn chien.\n', True),
        ('A dog.\tUn chien.\n"Wait, Ann!"\t"Attends, Ann !"\n', True),
        ('"Wait, Ann!"\t"Attends, Ann !"\n' * 5 + "Yes, sir.\tOui.\n", True),
        ('"Wait, Ann!"\t"Attends, Ann !"\n"A dog."\t"Un chien."\n', False),
        ('"Wait, Ann!"\t"Attends, Ann !"\n"Yes, sir."\tOui.\n', False),
        ('"Wait, Ann!"\t"Attends, Ann !"\n"Say ""no""."\tDis non.\n', False),
        ('id\ten\tfr\n1\t"Wait, Ann!"\t"Attends, Ann !"\n2\t"A dog."\t"Un chien."\n', False),
    ],
)
def test_quotation_marks_are_removed_only_with_evidence_of_quoting(read_content, rows, is_dialogue):
    mark = '"' * is_dialogue
    expected_pair = f"{mark}Wait, Ann!{mark}", f"{mark}Attends, Ann !{mark}"
    assert expected_pair in read_content("pairs.tsv", rows).pairs


def test_stray_carriage_return_does_not_split_row(read_content):
    text = format_rows("{},{}") + 'A\rdog.,"Un chien, oui."\n'
    assert read_content("pairs.csv", text).pairs == [*PAIRS, ("A dog.", "Un chien, oui.")]


@pytest.mark.parametrize("header", ["", "id\tfr\n"])
@pytest.mark.parametrize(
    "identifier", ["{n}", "doc3_seg{n}", "MSG-00{n}", "menu.item_name", "openFile"]
)
def test_identifier_column_is_not_taken_for_sentences(read_content, header, identifier):
    with pytest.raises(AmbiguousCorpusError) as raised:
        read_content("list.tsv", header + format_rows(identifier + "\t{1}"))
    assert raised.value.missing_option == "columns"
    assert read_content("list.tsv", format_rows(identifier + "\t{}\t{}")).pairs == PAIRS


def test_source_column_of_message_keys_requires_columns_option(read_content):
    with pytest.raises(AmbiguousCorpusError, match="Column 1 contains identifiers"):
        read_content("list.tsv", "source\ttarget\n" + format_rows("button_{n}\t{1}"))


def test_title_with_language_suffix_pairs_with_its_stem(read_content):
    corpus = read_content("form.csv", "group,name,label,label::french\n" + format_rows("a,b,{},{}"))
    assert (corpus.pairs, corpus.languages) == (PAIRS, ("", "fr"))


@pytest.mark.parametrize("separator", "\t|;,:")
def test_anki_separator_is_detected_without_directive(read_content, separator):
    assert (
        read_content("deck.txt", "#html:true\n" + format_rows(f"{{}}{separator}{{}}")).pairs
        == PAIRS
    )


def test_concatenated_json_arrays_are_all_read(read_content):
    text = "[]" + format_rows('[{{"en": "{}", "fr": "{}"}}]')
    assert read_content("pairs.json", text).pairs == PAIRS
    with pytest.raises(DragomanError, match="not valid JSON from line 3"):
        read_content("pairs.json", text + '{"en": "A dog.", "fr": "Un chien."}')


def test_invalid_json_lines_are_skipped(read_content):
    corpus = read_content(
        "pairs.jsonl",
        '{"id": 1, "fr": "Seul"}\n{"id": 2, "en": "Go.", "fr": "Va !"}\n{"id": 3, "en": "Cu\n\n'
        '{"fr": 1.50, "en": 1.50, "id": 4}\n{"id": 5, "en": null, "fr": "Rien"}\n',
    )
    assert corpus.pairs == [("Go.", "Va !"), ("1.50", "1.50")]
    assert corpus.skipped == {"one side is empty": [1, 6], "not valid JSON": [3], "empty": [4]}


@pytest.mark.parametrize(
    "record",
    ['["{}", "{}"],', '{{"target": {{"text": "{1}"}}, "source": {{"text": "{0}"}}, "id": {n}}}'],
)
def test_list_and_nested_json_records_are_read(read_content, record):
    assert read_content("pairs.jsonl", format_rows(record)).pairs == PAIRS


def test_json_array_records_have_line_numbers(read_content):
    text = '[\n{"en": "Go.",\n "fr": "Va !"},\n{"en": "Alone"}'
    assert read_content("pairs.json", text + "]").skipped == {"one side is empty": [4]}
    with pytest.raises(DragomanError, match="from line 5"):
        read_content("pairs.json", text + ',\n{"en"')
