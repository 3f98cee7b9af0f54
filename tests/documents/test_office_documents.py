import io

import openpyxl
import pytest
from document_factories import (
    create_docx,
    create_office_file,
    create_xml,
    create_zip,
    format_paragraph,
    format_run,
    get_units,
    read_members,
    select,
    translate_with,
    write_file,
)
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.worksheet.table import Table

from dragoman.core.documents.loader import open_document

BODY = "word/document.xml"


def format_field(instruction, result):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{name}"/></w:r>' for name in ("begin", "separate", "end")
    )
    instruction_run = f"<w:r><w:instrText>{instruction}</w:instrText></w:r>"
    return begin + instruction_run + separate + format_run(result) + end


@pytest.fixture
def write_docx(tmp_path):
    return lambda *content: write_file(tmp_path / "a.docx", create_docx(format_paragraph(*content)))


def test_sentence_over_runs_is_one_unit_and_formatting_follows_its_words(write_docx):
    path = write_docx(
        "Op",
        '<w:proofErr w:type="spellStart"/>',
        format_run("en the ", '<w:lang w:val="en-GB"/>'),
        format_run("red", "<w:b/>"),
        " ",
        f'<w:hyperlink r:id="link">{format_run("door", "<w:u/>")}</w:hyperlink>',
        ".",
    )
    output = translate_with(
        path, {"Open the ‹1›red‹/1› ‹2›door‹/2›.": "Ouvrez la ‹2›porte‹/2› ‹1›rouge‹/1› <&>."}
    )
    assert select(output, BODY, "string()") == "Ouvrez la porte rouge <&>."
    assert select(output, BODY, "//w:r[w:rPr/w:b]/w:t/text()") == ["rouge"]
    assert select(output, BODY, "//w:hyperlink[@r:id='link']/w:r[w:rPr/w:u]/w:t/text()") == [
        "porte"
    ]


def test_every_story_is_translated_and_other_members_are_untouched(tmp_path):
    text_box = f"<w:txbxContent>{format_paragraph('Box')}</w:txbxContent>"
    drawing = (
        f"<w:r><mc:AlternateContent><mc:Choice>{text_box}</mc:Choice>"
        f"<mc:Fallback>{text_box}</mc:Fallback></mc:AlternateContent></w:r>"
    )
    table = f"<w:tbl><w:tr><w:tc>{format_paragraph('Cell')}</w:tc></w:tr></w:tbl>"
    stories = "header", "footer", "footnotes", "endnotes", "comments"
    source = create_docx(
        format_paragraph("Before ", drawing, "after") + table,
        **{name: format_paragraph(name) for name in stories},
        styles="<w:style/>",
        numbering="<w:lvlText>Step</w:lvlText>",
    )
    output = translate_with(write_file(tmp_path / "a.docx", source), str.upper)
    assert select(output, BODY, "//w:t/text()") == ["BEFORE ", "BOX", "BOX", "AFTER", "CELL"]
    for name in stories:
        assert select(output, f"word/{name}.xml", "string()") == name.upper()
    assert select(output, "word/styles.xml", "/*/*[1]//w:lang/@w:val") == ["fr-FR"]
    assert list(read_members(output)) == list(read_members(source))
    for name in ("word/numbering.xml", "word/media/image.png"):
        assert read_members(output)[name] == read_members(source)[name]


def test_fields_are_untouched_except_the_text_of_a_hyperlink(write_docx):
    path = write_docx(
        "See ",
        format_field("REF x", "Table one"),
        " or ",
        format_field('HYPERLINK "u"', "this"),
        ".",
    )
    output = translate_with(path, {"See ‹1/› or ‹2›this‹/2›.": "Voir ‹2›ceci‹/2› ou ‹1/›."})
    assert select(output, BODY, "//w:t/text() | //w:instrText/text() | //@w:fldCharType") == [
        *("Voir ", "begin", 'HYPERLINK "u"', "separate", "ceci", "end"),
        *(" ou ", "begin", "REF x", "separate", "Table one", "end", "."),
    ]


def test_tracked_changes_and_content_controls(write_docx):
    def format_control(properties, text):
        content = f"<w:sdtContent>{format_run(text)}</w:sdtContent>"
        return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr>{content}</w:sdt>"

    path = write_docx(
        "Pay ",
        "<w:del><w:r><w:delText>later</w:delText></w:r></w:del>",
        f"<w:ins>{format_run('now')}</w:ins>",
        " for ",
        format_control("<w:dataBinding/>", "the title"),
        " on ",
        format_control("<w:date/>", "Monday"),
    )
    output = translate_with(path, str.upper)
    assert select(output, BODY, "string()") == "PAY laterNOW FOR THE TITLE ON Monday"
    assert select(output, BODY, "//w:ins//w:t/text()") == ["NOW"]
    assert select(output, BODY, "//w:sdtContent//w:t/text()") == ["THE TITLE", "Monday"]
    assert not select(output, BODY, "//w:dataBinding")


def test_edit_that_drops_tags_keeps_notes_and_bookmarks(write_docx):
    note = '<w:r><w:t>One</w:t><w:footnoteReference w:id="2"/><w:tab/><w:t>two</w:t></w:r>'
    path = write_docx(note, "<w:bookmarkStart/>", " three", "<w:bookmarkEnd/>", " four")
    output = translate_with(path, lambda text: "Un‹3/›\tdeux\x00")
    names = [element.tag.split("}")[1] for element in select(output, BODY, "//w:p//*[not(*)]")]
    assert [name for name in names if name != "rPr"] == [
        *("t", "footnoteReference", "tab", "t", "bookmarkStart", "bookmarkEnd")
    ]


def test_right_to_left_target_sets_direction(write_docx):
    output = translate_with(write_docx(format_run("Hi", "<w:b/>")), lambda _: "مرحبا", ("en", "ar"))
    assert select(output, BODY, "//w:pPr/w:bidi/@w:val | //w:rPr[w:bCs]/w:rtl/@w:val") == ["1", "1"]


def test_slides_notes_and_charts_are_translated_but_not_layout_prompts(tmp_path):
    def format_shape(text, placeholder=""):
        runs = f"<a:r><a:t>{text}</a:t></a:r><a:br/><a:r><a:rPr b='1'/><a:t>b</a:t></a:r>"
        field = "<a:fld><a:t>date</a:t></a:fld>"
        paragraph = f"<a:p><a:pPr/>{runs}{field}<a:endParaRPr/></a:p>"
        return f"<p:sp><p:nvSpPr><p:nvPr>{placeholder}</p:nvPr></p:nvSpPr>{paragraph}</p:sp>"

    layout = format_shape("Click", "<p:ph/>") + format_shape("Motto")
    chart = "<c:strCache><c:pt><c:v>Sales</c:v></c:pt></c:strCache>"
    source = create_office_file({
        "ppt/presentation.xml": ("main", "p:presentation", ""),
        "slide.xml": ("slide", "p:sld", format_shape("Title", "<p:ph/>")),
        "notes.xml": ("notesSlide", "p:notes", format_shape("Note")),
        "layout.xml": ("slideLayout", "p:sldLayout", layout),
        "chart.xml": ("chart", "c:chartSpace", chart),
    })  # fmt: skip
    output = translate_with(write_file(tmp_path / "a.pptx", source), str.upper)
    texts = [select(output, f"{n}.xml", "string()") for n in ("slide", "notes", "layout", "chart")]
    assert texts == ["TITLEBdate", "NOTEBdate", "ClickbdateMOTTOBdate", "SALES"]
    names = [element.tag.split("}")[1] for element in select(output, "slide.xml", "//a:p/*")]
    assert names == ["pPr", "r", "br", "r", "fld", "endParaRPr"]
    assert select(output, "slide.xml", "//a:r[a:rPr[@b and @lang='fr-FR']]/a:t/text()") == ["B"]


def test_workbook_text_changes_and_its_formulas_keep_working(tmp_path):
    workbook = openpyxl.Workbook()
    sheet = workbook.active
    sheet.append(["Task", "Job", "Hours", "State"])
    sheet.append(
        ["Total", CellRichText("A red ", TextBlock(InlineFont(b=True), "door")), 3, "Done"]
    )
    sheet.add_table(Table(displayName="Work", ref="A1:D2"))
    formulas = ["=SUM(Work[Hours])", '=COUNTIF(D:D,"done")']
    sheet.append(formulas)
    workbook.save(path := tmp_path / "a.xlsx")
    translations = {"Task": "Tâche", "Job": "Tâche", "State": "État", "Total": "=1+1"}
    translations["A red ‹1›door‹/1›"] = "Une ‹1›porte‹/1› rouge"

    output = translate_with(path, translations)
    sheet = openpyxl.load_workbook(io.BytesIO(output), rich_text=True).active
    header, row, last_row = sheet.values
    assert list(header) == sheet.tables["Work"].column_names == ["Tâche", "Job", "Hours", "État"]
    assert (row[0], sheet["A2"].data_type, *row[2:]) == ("=1+1", "s", 3, "Done")
    assert str(row[1]) == "Une porte rouge"
    assert (row[1][1].text, row[1][1].font.b) == ("porte", True)
    assert list(last_row[:2]) == formulas
    assert "'Done', 'Hours'" in open_document(path, ("en", "fr")).warnings[0]


def test_inline_strings_are_translated_but_not_formula_results(tmp_path):
    cells = (
        '<c t="inlineStr"><is><t>Two_x000D_\nlines</t></is></c><c t="str"><f>A1</f><v>Two</v></c>'
    )
    source = create_office_file({
        "xl/workbook.xml": ("main", "workbook", ""),
        "sheet.xml": ("worksheet", "worksheet", cells),
    })  # fmt: skip
    output = translate_with(write_file(tmp_path / "a.xlsx", source), str.upper)
    assert select(output, "sheet.xml", "//text()") == ["TWO_x000D_\nLINES", "A1", "Two"]


def test_odt_spans_notes_fields_and_language(tmp_path):
    styles = "".join(
        f'<style:style style:name="{name}"><style:text-properties {properties}/></style:style>'
        for name, properties in [("T1", 'ooo:rsid="1"'), ("T2", 'fo:font-weight="bold"')]
    )
    content = (
        f"<office:automatic-styles>{styles}</office:automatic-styles>"
        "<text:tracked-changes><text:p>Deleted</text:p></text:tracked-changes>"
        '<text:p>A r<text:span text:style-name="T1">ed</text:span> '
        '<text:span text:style-name="T2">door</text:span>'
        "<text:note><text:p>Note</text:p></text:note>"
        ' on <text:date>Monday</text:date></text:p><table:table-cell office:value-type="date">'
        "<text:p>May</text:p></table:table-cell>"
    )
    footer = '<style:default-style style:family="paragraph"/><text:p>Footer</text:p>'
    source = create_zip({
        "mimetype": "application/vnd.oasis.opendocument.text",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": create_xml("office:document-content", content),
        "styles.xml": create_xml("office:document-styles", footer),
    })  # fmt: skip
    path = write_file(tmp_path / "a.odt", source)
    assert get_units(path) == ["A red ‹1›door‹/1›‹2/› on ‹3/›", "Note", "Footer"]
    targets = ["‹3/›:   une ‹1›porte‹/1›\trouge‹2/›", "Remarque", "Pied"]
    output = translate_with(path, dict(zip(get_units(path), targets, strict=True)))
    assert select(output, "content.xml", "string()") == "DeletedMonday: une porterougeRemarqueMay"
    assert select(output, "content.xml", "//text:span/text() | //text:s/@text:c") == ["2", "porte"]
    assert select(output, "styles.xml", "//@fo:language | //text()") == ["fr", "Pied"]
    assert output[30:77] == b"mimetypeapplication/vnd.oasis.opendocument.text"
