import shutil
import subprocess

import polib
import pytest
from document_factories import get_units, translate_source, write_file
from lxml import etree

from dragoman.core.common.errors import DragomanError

TEMPLATE = r"""# A comment.
msgid ""
msgstr ""
"Language: \n"
"Content-Type: text/plain; charset=CHARSET\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\n"

#: a.c:1
#, c-format
msgid "Copy %s in %d "
"steps.\n"
msgstr ""

#| msgid "Old"
msgctxt "menu"
msgid "&Open \"it\""
msgstr ""

#, c-format
msgid "One file"
msgid_plural "%d files"
msgstr[0] ""
msgstr[1] ""

msgid   "Kept"
msgstr   "Gardé"

#~ msgid "Obsolete"
#~ msgstr ""
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_po_fills_only_empty_targets_and_marks_them_fuzzy(tmp_path, newline):
    translations = {"Copy %s in %d steps.": "En %d pas à 5 %, copier", 'Open "it"': "L'ouvrir \"\\"}
    output = translate_source(tmp_path / "a.pot", TEMPLATE.replace("\n", newline), translations)
    assert output.endswith(newline)
    output = output.replace(newline, "\n")
    catalog = polib.pofile(output)
    assert [entry.msgid for entry in catalog] == [entry.msgid for entry in polib.pofile(TEMPLATE)]
    assert [entry.fuzzy for entry in catalog] == [True, True, True, False, False]
    assert catalog[0].msgstr == "En %s pas à 5 %%, copier %d\n"
    assert catalog[1].msgstr == "L'&ouvrir \"\\"
    assert catalog[2].msgstr_plural == {0: "One file", 1: "%d files"}
    assert catalog.metadata["Language"] == "fr"
    assert output.endswith(TEMPLATE[TEMPLATE.index('msgid   "Kept"') :])


@pytest.mark.parametrize(("language", "form_count"), [("fr", 2), ("ru", 3), ("ja", 1), ("ar", 6)])
def test_po_plural_forms_follow_the_target_and_pass_msgfmt(tmp_path, language, form_count):
    output = translate_source(tmp_path / "a.pot", TEMPLATE, lambda _: "100% %s", ("en", language))
    assert len(polib.pofile(output)[2].msgstr_plural) == form_count
    if not shutil.which("msgfmt"):
        pytest.skip("needs gettext's msgfmt")
    command = ["msgfmt", "--check", "--use-fuzzy", "-o", tmp_path / "a.mo", "-"]
    process = subprocess.run(command, input=output.encode(), capture_output=True)
    assert process.returncode == 0, process.stderr


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (TEMPLATE.replace("Language: ", "Language: de"), "translations into German"),
        ('msgid "a"\nmsgstr ""\n\nmsgid "b\n', "line 4"),
    ],
)
def test_po_errors(tmp_path, source, message):
    with pytest.raises(DragomanError, match=message):
        get_units(write_file(tmp_path / "a.po", source))


def test_xliff_1(tmp_path):
    source = """<xliff version="1.2"><file source-language="en"><!-- note -->
    <trans-unit><source>a <g id="1">b</g> <ph>c</ph> <bpt id="2">x</bpt>d<ept id="2"/></source>
      <note/></trans-unit>
    <trans-unit><source>e</source><target state="final">kept</target></trans-unit>
    <group translate="no"><trans-unit><source>f</source></trans-unit></group>
    <trans-unit><source>g. h.</source>
      <seg-source><mrk mtype="seg" mid="1">g.</mrk> <mrk mtype="seg" mid="2">h.</mrk></seg-source>
      <target><mrk mtype="seg" mid="1">kept.</mrk> <mrk mtype="seg" mid="2"/></target></trans-unit>
    </file></xliff>"""
    path = write_file(tmp_path / "a.xlf", source)
    assert get_units(path) == ["a ‹1›b‹/1› ‹2/› ‹3›d‹/3›", "h."]
    root = etree.fromstring(translate_source(path, source, str.upper).encode())
    assert [each.xpath("string()") for each in root.iter("target")] == [
        "A B c xD",
        "kept",
        "kept. H.",
    ]
    review = "needs-review-translation"
    assert root.xpath("//target/@state") == [review, "final", review]
    assert root.xpath("//@target-language | //source/g/text() | //target/g/text()") == [
        "fr",
        "b",
        "B",
    ]
    assert [each.tag for each in root.find(".//trans-unit")] == ["source", "target", "note"]


def test_xliff_2(tmp_path):
    source = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en">
    <file><unit><segment><source>a <pc id="1">b</pc></source></segment></unit></file></xliff>"""
    output = translate_source(tmp_path / "a.xlf", source.encode("utf-16"), lambda _: "‹1›<‹/1› &")
    assert 'trgLang="fr"' in output
    assert (
        '<segment state="translated" subState="dragoman:needs-review">'
        '<source>a <pc id="1">b</pc></source><target><pc id="1">&lt;</pc> &amp;</target>'
    ) in output


def test_qt_linguist(tmp_path):
    source = """<?xml version="1.0"?>\n<!DOCTYPE TS>\n<TS version="2.1"><context>
    <message><source>&amp;Save %1</source><translation type="unfinished"/></message>
    <message numerus="yes"><source>%n file(s)</source>
      <translation type="unfinished"><numerusform/></translation></message>
    <message><source>Old</source><translation type="vanished"/></message>
    <message><source>Kept</source><translation>Есть</translation></message></context></TS>"""
    translations = {"Save %1": "Сохранить", "%n file(s)": "%n файлов"}
    output = translate_source(tmp_path / "a.ts", source, translations, ("en", "ru"))
    root = etree.fromstring(output.encode())
    assert root.xpath("//translation//text()") == ["&Сохранить %1", *["%n файлов"] * 3, "Есть"]
    assert root.xpath("//@language | //@type") == ["ru", "unfinished", "unfinished", "vanished"]
    assert "<!DOCTYPE TS>" in output
