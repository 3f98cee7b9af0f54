import zipfile

import pytest
from document_factories import (
    create_docx,
    create_pdf,
    create_zip,
    format_paragraph,
    get_units,
    read_members,
    select,
    translate_source,
    translate_with,
    write_file,
)
from lxml import etree

from dragoman import assets
from dragoman.core.common.errors import DragomanError, OperationCancelledError
from dragoman.core.corpus import limits as corpus_limits
from dragoman.core.documents import limits
from dragoman.core.documents.loader import open_document
from dragoman.core.inference.file_translation import (
    check_paths,
    get_default_output_path,
    translate_file,
)
from dragoman.core.inference.pipeline import Pipeline
from dragoman.core.inference.resources.loading import open_user_resources
from dragoman.core.inference.translator import Translator
from dragoman.core.models.serialization import load_model

LANGUAGES = "en", "fr"
DOCX = create_docx(format_paragraph("I am happy."))


@pytest.fixture(scope="module")
def pipeline():
    return Pipeline([Translator(load_model(assets.BUNDLED_MODEL))])


def test_plain_text_keeps_lines_and_joins_only_wrapped_sentences(tmp_path):
    source = "Apples\r\nPears\n\n  She said that she would open the\r\n  door for us.\rEnd"
    path = write_file(tmp_path / "a.en", source.encode("utf-16"))
    wrapped = "She said that she would open the\r\n  door for us."
    assert get_units(path) == ["Apples", "Pears", wrapped, "End"]
    assert len(get_units(path, per_line=True)) == 5
    assert translate_with(path, str.upper) == source.upper().encode()
    output = translate_with(path, {"Apples": "Des\npommes", wrapped: "Elle ouvrira."})
    assert output == b"Des pommes\r\nPears\n\n  Elle\r\nouvrira.\rEnd"


def test_encoding_option_overrides_detection(tmp_path):
    path = write_file(tmp_path / "a.txt", "café")
    assert get_units(path, encoding="cp1252") == ["cafÃ©"]


@pytest.mark.parametrize("suffix", [".ts", ".po", ".srt", ".fr", ""])
def test_plain_text_is_accepted_under_any_suffix(tmp_path, suffix):
    assert translate_source(tmp_path / f"a{suffix}", "One.\nTwo.\n", str.upper) == "ONE.\nTWO.\n"


def test_pdf_becomes_paragraphs_of_text_or_word(tmp_path):
    first_page = [
        (20, 720, "Report"),
        (10, 680, "The first paragraph has a hyphen-"),
        (10, 668, "ated word, and then it mentions"),
        (10, 656, "Paris."),
        (10, 630, "The second paragraph continues on"),
        (10, 40, "1"),
    ]
    pages = [first_page, [(10, 720, "the next page.")], None]
    path = write_file(tmp_path / "a.pdf", create_pdf(pages))
    expected = [
        "REPORT",
        "THE FIRST PARAGRAPH HAS A HYPHENATED WORD, AND THEN IT MENTIONS PARIS.",
        "THE SECOND PARAGRAPH CONTINUES ON THE NEXT PAGE.",
    ]
    assert translate_with(path, str.upper).decode() == "\n\n".join(expected) + "\n"
    document = open_document(path, LANGUAGES, output_suffix=".docx")
    output = document.merge({unit: unit.upper() for unit in document.units})
    assert select(output, "word/document.xml", "//w:t/text()") == expected
    assert select(output, "word/document.xml", "//w:p[.//w:pStyle]//text()") == ["REPORT"]
    layout_warning, scan_warning = document.warnings
    assert "layout is not kept" in layout_warning
    assert scan_warning.endswith("left out: 1.")


def test_pdf_running_header_is_kept_once(tmp_path):
    parts = "A sentence that", "goes over three", "pages."
    pages = [[(8, 760, f"Report, page {n}"), (10, 700, part)] for n, part in enumerate(parts)]
    path = write_file(tmp_path / "a.pdf", create_pdf(pages))
    assert get_units(path) == ["Report, page 0", " ".join(parts)]
    totals = [[(10, 700, "Invoice"), (10, 40, f"Total: {n}")] for n in (5, 20, 8)]
    assert get_units(write_file(path, create_pdf(totals)))[-1] == "Total: 8"


ENCRYPTED_PDF = create_pdf([[]]).replace(
    b"/Root",
    b"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%s)/U(%s)>>/Root" % ((b"x" * 32,) * 2),
)
INVALID_FILES = {
    "scan.pdf": (create_pdf([None]), "probably a scan"),
    "encrypted.pdf": (ENCRYPTED_PDF, "password"),
    "damaged.pdf": (b"%PDF-1.4 cut", "damaged"),
    "encrypted.docx": (b"\xd0\xcf\x11\xe0" + bytes(600), "password"),
    "encrypted.odt": (
        create_zip({"META-INF/manifest.xml": "<m><encryption-data/></m>"}),
        "password",
    ),
    "old.doc": (b"\xd0\xcf\x11\xe0" + bytes(600), "Save it as docx"),
    "truncated.docx": (DOCX[:-40], "damaged"),
    "other-zip.docx": (create_zip({"a": "b"}), "is missing"),
    "empty.pptx": (b"", "empty"),
    "malformed.docx": (create_docx("<w:p>"), "not valid XML"),
    "deep.docx": (create_docx("<w:ins>" * 300 + "</w:ins>" * 300), "depth"),
    "deep.html": (b"<div>" * 300, "256 elements deep"),
    "image.png": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not in a supported format"),
}


@pytest.mark.parametrize("name", INVALID_FILES)
def test_invalid_file_gets_a_message_and_nothing_is_written(tmp_path, pipeline, name):
    content, message = INVALID_FILES[name]
    path = write_file(tmp_path / name, content)
    with pytest.raises(DragomanError, match=message):
        translate_file(pipeline, path, get_default_output_path(path, LANGUAGES))
    assert list(tmp_path.iterdir()) == [path]


def test_deepest_allowed_nesting_is_translated(tmp_path):
    source = "a <b>" * 250 + "c" + "</b>" * 250
    assert translate_source(tmp_path / "a.html", source, str.upper).count("A <b>") == 250


@pytest.mark.parametrize(
    ("module", "name"), [(corpus_limits, "MAX_FILE_BYTES"), (limits, "MAX_MARKUP_BYTES")]
)
def test_unpacked_size_is_limited(tmp_path, monkeypatch, module, name):
    path = write_file(tmp_path / "a.docx", create_docx(" " * 100_000))
    monkeypatch.setattr(module, name, 50_000)
    with pytest.raises(DragomanError, match="over the limit"):
        get_units(path)


def test_external_entity_is_not_loaded(tmp_path):
    uri = write_file(tmp_path / "other.txt", "Private").as_uri()
    source = f"""<!DOCTYPE xliff [<!ENTITY e SYSTEM "{uri}">]>
        <xliff><file><trans-unit><source>A &e;</source></trans-unit></file></xliff>"""
    with pytest.raises(DragomanError, match="not valid XML"):
        get_units(write_file(tmp_path / "a.xlf", source))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("a.b.docx", "a.b.fr.docx"),
        ("a.en.srt", "a.fr.srt"),
        ("a.en", "a.fr"),
        ("a.pot", "a.fr.po"),
        ("a.pdf", "a.fr.docx"),
        ("used.txt", "used.fr 2.txt"),
    ],
)
def test_default_output_path(tmp_path, name, expected):
    (tmp_path / "used.fr.txt").touch()
    assert get_default_output_path(tmp_path / name, LANGUAGES) == tmp_path / expected


def test_output_path_checks(tmp_path):
    path, existing_path = write_file(tmp_path / "a.docx", DOCX), write_file(tmp_path / "b.docx", "")
    (tmp_path / "link.docx").hardlink_to(path)
    for output_path, overwrite, message in [
        (None, False, "--out"),
        (existing_path, False, "--overwrite"),
        (tmp_path / "link.docx", True, "is the input file"),
        (tmp_path / "a.pdf", False, "keeps its format"),
    ]:
        with pytest.raises(DragomanError, match=message):
            check_paths(path, output_path, overwrite)
    check_paths(path, existing_path, overwrite=True)


def test_cancellation_writes_nothing(tmp_path, pipeline):
    def cancel(fraction):
        raise OperationCancelledError

    path = write_file(tmp_path / "a.docx", DOCX)
    with pytest.raises(OperationCancelledError):
        translate_file(pipeline, path, tmp_path / "b.docx", report_progress=cancel)
    assert list(tmp_path.iterdir()) == [path]


def test_correction_reaches_the_file_and_the_memory_but_spares_outside_changes(tmp_path, pipeline):
    path, output_path = write_file(tmp_path / "a.docx", DOCX), tmp_path / "b.docx"
    translated = translate_file(pipeline, path, output_path)
    assert select(output_path.read_bytes(), "word/document.xml", "string()").startswith("Je suis")
    translated.apply_corrections({"I am happy.": "Quel bonheur !"})
    assert get_units(output_path) == ["Quel bonheur !"]

    with_memory = Pipeline(pipeline.translators, *open_user_resources(LANGUAGES))
    text_path = write_file(tmp_path / "a.txt", "I am happy.\n")
    assert translate_file(with_memory, text_path, None).to_bytes() == b"Quel bonheur !\n"

    write_file(output_path, "edited elsewhere")
    translated.apply_corrections({"I am happy.": "Quelle joie !"})
    assert output_path.read_text() == "edited elsewhere"
    assert get_units(tmp_path / "b 2.docx") == ["Quelle joie !"]


def test_public_documents_survive_an_identity_translation(real_data):
    def get_structure(data):
        members = read_members(data)
        return {
            name: [(each.tag, each.text, each.tail) for each in etree.fromstring(content).iter()]
            if name.endswith(".xml")
            else content
            for name, content in members.items()
        }

    paths = sorted((real_data / "documents").iterdir())
    assert paths
    for path in paths:
        assert get_units(path)
        output = translate_with(path, str, ("", ""))  # No language is set.
        if zipfile.is_zipfile(path):
            assert get_structure(output) == get_structure(path.read_bytes())
        elif path.suffix in (".po", ".xlf"):
            assert all(output.decode().count(unit) == 2 for unit in get_units(path))
        else:
            assert output == path.read_bytes()


def test_public_documents_keep_their_units_when_every_paragraph_is_rewritten(real_data, tmp_path):
    for path in (real_data / "documents").iterdir():
        if path.suffix not in (".po", ".xlf"):
            output = translate_with(path, lambda text: text.replace("e", "é"))
            expected = [unit.replace("e", "é") for unit in get_units(path)]
            assert get_units(write_file(tmp_path / path.name, output)) == expected
