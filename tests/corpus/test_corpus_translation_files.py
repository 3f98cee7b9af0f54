"""TMX, XLIFF, PO, TBX and Qt TS."""

import pytest

from dragoman.core.common.errors import DragomanError
from dragoman.core.corpus.corpus import AmbiguousCorpusError


def create_tmx(*units, doctype=""):
    """The first unit is on line 2."""
    variant = '<tuv xml:lang="{}"><seg>{}</seg></tuv>'
    body = ("".join(variant.format(*entry) for entry in unit.items()) for unit in units)
    rows = "".join(f"<tu>{variants}</tu>\n" for variants in body)
    return f'{doctype}<tmx version="1.4"><header srclang="en"/><body>\n{rows}</body></tmx>'


def create_xliff(*units, languages='source-language="en" target-language="fr"'):
    """The first unit is on line 2."""
    body = "\n".join(units)
    return f'<xliff version="1.2"><file {languages}><body>\n{body}</body></file></xliff>'


@pytest.mark.parametrize(
    ("segment", "expected_text"),
    [
        ('A <bpt i="1">&lt;b></bpt>bla<ept i="1">&lt;/b></ept>ck cat', "A black cat"),
        ('<it pos="begin">{\\b </it>Press <ph>&lt;img/></ph> now', "Press now"),
        ("One<ph>&lt;br/></ph>two", "One two"),
        ("A <hi>very <hi>big</hi></hi><!-- note --> cat", "A very big cat"),
        ("See<ph>&lt;a title='<sub>Tip</sub>'></ph>.", "See."),
        ("<![CDATA[1 < 2]]> &#233;", "1 < 2 é"),
    ],
)
def test_inline_codes_are_stripped(read_content, segment, expected_text):
    assert read_content("memory.tmx", create_tmx({"en": segment, "fr": "x"})).pairs == [
        (expected_text, "x")
    ]


def test_locales_in_separate_units_are_merged(read_content):
    units = {"FR": "Un", "En-uS": "One"}, {"en-GB": "Two", "fr-CA": "Deux"}, {"en": "Alone"}
    corpus = read_content("memory.tmx", create_tmx(*units))
    assert (corpus.pairs, corpus.languages) == ([("One", "Un"), ("Two", "Deux")], ("en", "fr"))
    assert corpus.skipped == {"untranslated": [4]}


def test_two_locales_in_one_unit_raise_ambiguous_corpus_error(read_content):
    text = create_tmx({"en-US": "Color", "en-GB": "Colour", "fr": "Couleur"})
    for languages in (None, ("en", "fr")):
        with pytest.raises(AmbiguousCorpusError, match="both en-US and en-GB"):
            read_content("memory.tmx", text, languages=languages)
    assert read_content("memory.tmx", text, languages=("fr", "en-gb")).pairs == [
        ("Couleur", "Colour")
    ]
    assert read_content("memory.tmx", text, languages=("en-GB", "en-US")).pairs == [
        ("Colour", "Color")
    ]


def test_third_language_in_last_unit_requires_languages_option(read_content):
    text = create_tmx(*[{"en": "One", "fr": "Un"}] * 1500, {"en": "Two", "de": "Zwei"})
    with pytest.raises(AmbiguousCorpusError, match="en, fr, de") as raised:
        read_content("memory.tmx", text)
    assert (raised.value.missing_option, raised.value.available_options.languages) == (
        "languages",
        ("en", "fr", "de"),
    )
    assert read_content("memory.tmx", text, languages=("de", "en")).pairs == [("Zwei", "Two")]
    with pytest.raises(AmbiguousCorpusError, match="has no ja"):
        read_content("memory.tmx", text, languages=("en", "ja"))


def test_line_numbers_above_65535_are_correct(read_content):
    text = create_tmx({"en": "One" + "\n" * 70_000, "fr": "Un"}, {"en": "Alone"})
    assert read_content("memory.tmx", text).skipped == {"untranslated": [70_003]}


def test_declared_xml_encoding_is_used(read_content):
    text = '<?xml version="1.0" encoding="ISO-8859-2"?>' + create_tmx({"en": "Boat", "pl": "Łódź"})
    assert read_content("memory.tmx", text.encode("iso-8859-2")).pairs == [("Boat", "Łódź")]


@pytest.mark.parametrize(
    "doctype",
    [
        '<!DOCTYPE tmx [<!ENTITY word SYSTEM "{text}">]>',
        '<!DOCTYPE tmx SYSTEM "{dtd}">',
        '<!DOCTYPE tmx [<!ENTITY % outside SYSTEM "{dtd}"> %outside;]>',
    ],
)
def test_external_entities_are_not_loaded(read_content, write_file, doctype):
    text, dtd = (
        write_file("word.txt", "private"),
        write_file("word.dtd", '<!ENTITY word "private">'),
    )
    doctype = doctype.format(text=text.as_uri(), dtd=dtd.as_uri())
    with pytest.raises(DragomanError, match="not valid XML") as raised:
        read_content("memory.tmx", create_tmx({"en": "A &word;", "fr": "Un mot"}, doctype=doctype))
    assert "private" not in str(raised.value)


def test_internal_entity_expansion_is_bounded(read_content):
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    doctype = f'<!DOCTYPE tmx [<!ENTITY e0 "ha">{levels}]>'
    corpus = read_content("memory.tmx", create_tmx({"en": "&e1;", "fr": "Rire"}, doctype=doctype))
    assert corpus.pairs == [("ha" * 10, "Rire")]
    with pytest.raises(DragomanError, match="not valid XML"):
        read_content("memory.tmx", create_tmx({"en": "&e9;", "fr": "Rire"}, doctype=doctype))


def test_truncated_tmx_is_rejected(read_content):
    with pytest.raises(DragomanError, match=r"not valid XML.*line 3"):
        read_content(
            "memory.tmx", create_tmx({"en": "One", "fr": "Un"}, {"en": "Two", "fr": "Deux"})[:-30]
        )


def test_unfinished_xliff_units_are_skipped(read_content):
    unit = "<trans-unit><source>One</source>{}</trans-unit>".format
    text = create_xliff(
        unit('<target state="final">U<g id="1">n</g><x id="2"/></target>'),
        unit("<alt-trans><target>Une</target></alt-trans>"),
        unit("<target/>"),
        unit('<target state="new">One</target>'),
        unit('<target state="needs-review-translation">Une</target>'),
        unit('<target state-qualifier="fuzzy-match">Une</target>'),
        f'<group translate="no">{unit("<target>One</target>")}</group>',
    )
    corpus = read_content("app.xlf", text)
    assert corpus.pairs == [("One", "Un")]
    assert corpus.skipped == {
        "untranslated": [3, 4, 5],
        "fuzzy": [6, 7],
        "not to be translated": [8],
    }


def test_xliff_marked_segments_are_matched_by_id(read_content):
    mark = '<mrk mtype="seg" mid="{}">{}</mrk>'.format
    text = create_xliff(
        f"<trans-unit><source>One. Two.</source>"
        f"<seg-source>{mark(1, 'One.')} {mark(2, 'Two.')}</seg-source>"
        f"<target>{mark(2, 'Deux.')} {mark(1, 'Un.')}</target></trans-unit>"
    )
    assert read_content("app.sdlxliff", text).pairs == [("One.", "Un."), ("Two.", "Deux.")]


@pytest.mark.parametrize("target", ["", 'target-language="en"'])
def test_xliff_target_language_is_optional(read_content, target):
    unit = "<trans-unit><source>One</source><target>Un</target></trans-unit>"
    text = create_xliff(unit, languages=f'source-language="en" {target}')
    assert read_content("app.xlf", text).languages == ("en", "")
    assert read_content("app.xlf", text, languages=("fr", "en")).pairs == [("Un", "One")]


def test_xliff_2_reads_segments_but_not_suggestions(read_content):
    corpus = read_content(
        "app.xlf",
        """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="de"><file>
        <unit><matches><match><source>Old</source><target>Alt</target></match></matches>
        <segment><source><pc id="1">One</pc> <ph id="2"/> go</source><target>Eins</target></segment>
        <ignorable><source>-</source><target>-</target></ignorable>
        <segment state="initial"><source>Two</source><target>Two</target></segment>
        </unit></file></xliff>""",
    )
    assert (corpus.pairs, corpus.languages) == ([("One go", "Eins")], ("en", "de"))
    assert corpus.skipped == {"untranslated": [5]}


def test_unfinished_po_entries_are_skipped(read_content):
    entries = [
        'msgid ""\nmsgstr "Language: pt_BR\\n"',
        'msgctxt "menu"\nmsgid "Open\\n"\n"a\u2028file"\nmsgstr "Abrir \\"um\\""',
        '#, fuzzy\nmsgid "Close"\nmsgstr "Perto"',
        'msgid "Save"\nmsgstr ""',
        'msgid "cat"\nmsgid_plural "cats"\nmsgstr[0] "gato"\nmsgstr[1] "gatos"',
        'msgid "a"\nmsgid_plural "b"\nmsgstr[0] "c"\nmsgstr[1] "d"\nmsgstr[2] "e"',
        '#~ msgid "Quit"\n#~ msgstr "Sair"',
    ]
    corpus = read_content("app.po", "\n\n".join(entries))
    assert corpus.pairs == [("Open a file", 'Abrir "um"'), ("cat", "gato"), ("cats", "gatos")]
    assert corpus.languages == ("en", "pt-BR")
    assert corpus.skipped == {
        "fuzzy": [9],
        "untranslated": [13],
        "more than two plural forms": [21],
        "obsolete": [27],
    }


def test_invalid_po_error_includes_line_number(read_content):
    with pytest.raises(DragomanError, match=r"not a valid PO file \(line 3\)"):
        read_content("app.po", 'msgid "One"\nmsgstr "Un"\nwhat is this\n')


def test_single_plural_form_pairs_with_plural_source(read_content):
    text = 'msgid "One file"\nmsgid_plural "%d files"\nmsgstr[0] "%d 個のファイル"\n'
    assert read_content("app.po", text).pairs == [("%d files", "%d 個のファイル")]


def test_script_variants_are_not_merged(read_content):
    text = create_tmx({"en": "Car", "zh-CN": "车"}, {"en": "Door", "zh-TW": "門"})
    with pytest.raises(AmbiguousCorpusError, match="en, zh-CN, zh-TW"):
        read_content("memory.tmx", text)
    corpus = read_content("memory.tmx", text, languages=("en", "zh-Hant"))
    assert (corpus.pairs, corpus.languages) == ([("Door", "門")], ("en", "zh-Hant"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_control_characters_do_not_reject_memory(read_content, encoding):
    segments = ["re&#x1E;use", "re\x1euse", "re&#31;-use", "re-use&#xB;", "\x0cre-use&#0;"] * 400
    text = create_tmx(*({"en": segment, "fr": "&#233;&#10;t"} for segment in segments))
    corpus = read_content("memory.tmx", text.encode(encoding))  # It spans several chunks.
    assert corpus.pairs == [("re-use", "é t")] * len(segments)


def test_trados_drafts_rejections_and_tracked_deletions_are_excluded(read_content):
    statuses = ["Translated", "Draft", "RejectedTranslation", "ApprovedSignOff", "RejectedSignOff"]
    edits = 'Un <mrk mtype="x-sdl-deleted">gros</mrk> <mrk mtype="x-sdl-added">petit</mrk> chat'
    units = (
        f'<trans-unit><seg-source><mrk mtype="seg" mid="{n}">A small cat</mrk></seg-source>'
        f'<target><mrk mtype="seg" mid="{n}">{edits}</mrk></target>'
        f'<sdl:seg-defs xmlns:sdl="sdl"><sdl:seg id="{n}" conf="{status}"/></sdl:seg-defs>'
        "</trans-unit>"
        for n, status in enumerate(statuses)
    )
    corpus = read_content("job.sdlxliff", create_xliff(*units))
    assert corpus.pairs == [("A small cat", "Un petit chat")] * 2
    assert corpus.skipped == {"draft": [3], "rejected": [4, 6]}


def test_memoq_drafts_and_tracked_deletions_are_excluded(read_content):
    unit = (
        '<trans-unit xmlns:mq="MQXliff" mq:status="{}"><source>One</source>'
        '<target>Un<mrk mtype="x-mq-tc" mq:tctype="del">e</mrk></target></trans-unit>'
    )
    text = create_xliff(*map(unit.format, ["ManuallyConfirmed", "PartiallyEdited"]))
    corpus = read_content("job.mqxliff", text)
    assert (corpus.pairs, corpus.skipped) == ([("One", "Un")], {"draft": [3]})


def test_reordered_xliff_2_unit_is_one_pair(read_content):
    unit = (
        '<unit><segment><source>One.</source><target order="{}">Un.</target></segment>'
        "<ignorable><source> </source></ignorable>"
        '<segment><source>Two.</source><target order="{}">Deux.</target></segment></unit>'
    ).format
    text = f'<xliff srcLang="en" trgLang="fr"><file>{unit(3, 1)}{unit(1, 3)}</file></xliff>'
    expected_pairs = [("One. Two.", "Deux. Un."), ("One.", "Un."), ("Two.", "Deux.")]
    assert read_content("app.xlf", text).pairs == expected_pairs


@pytest.mark.parametrize("name", ["app.xlf", "app.po"])
def test_message_keys_are_skipped_or_reject_catalog(read_content, name):
    def read_catalog(pairs):
        if name == "app.po":
            return read_content(name, "".join(f'msgid "{a}"\nmsgstr "{b}"\n\n' for a, b in pairs))
        unit = "<trans-unit><source>{}</source><target>{}</target></trans-unit>"
        return read_content(name, create_xliff(*(unit.format(*pair) for pair in pairs)))

    keys = [("button_save", "Enregistrer"), ("menu.file.open", "Ouvrir")]
    pairs = [("Close", "Fermer"), ("Node.js", "Node.js")]
    corpus = read_catalog(keys + pairs)
    assert (corpus.pairs, list(corpus.skipped)) == (pairs, ["source is a message key"])
    with pytest.raises(DragomanError, match=r"message keys.*2 of 3, such as button_save"):
        read_catalog(keys + pairs[:1])


def test_unfinished_qt_messages_are_skipped(read_content):
    translations = [
        "<translation><lengthvariant>Öffnen</lengthvariant><lengthvariant>Ö.</lengthvariant>",
        '<translation type="unfinished">',
        '<translation type="unfinished">Offen',
        '<translation type="vanished">Auf',
        "<translation><numerusform>Eins</numerusform><numerusform>Viele</numerusform>",
    ]
    messages = (
        f"\n<message><source>Open</source>{each}</translation></message>" for each in translations
    )
    corpus = read_content(
        "app.ts", f'<TS language="de_AT"><context>{"".join(messages)}</context></TS>'
    )
    assert (corpus.pairs, corpus.languages) == ([("Open", "Öffnen")], ("en", "de-AT"))
    assert corpus.skipped == {
        "untranslated": [3],
        "fuzzy": [4],
        "obsolete": [5],
        "several plural forms": [6],
    }


@pytest.mark.parametrize(
    ("root", "entry", "section", "term"),
    [
        ("tbx", "conceptEntry", "langSec", "<termSec><term>{}</term>{}</termSec>"),
        ("martif", "termEntry", "langSet", "<ntig><termGrp><term>{}</term>{}</termGrp></ntig>"),
    ],
)
def test_tbx_concept_gives_its_preferred_terms(read_content, root, entry, section, term):
    status = '<termNote type="administrativeStatus">{}Term-admn-sts</termNote>'.format
    corpus = read_content(
        "terms.tbx",
        f"""<{root} xml:lang="en"><text><body><{entry}>
        <{section} xml:lang="fr">{term.format("mél", status("deprecated"))}
        {term.format("e-mail", "")}
        {term.format("courriel", status("preferred"))}</{section}>
        <{section} xml:lang="en">{term.format("email", "")}</{section}>
        </{entry}></body></text></{root}>""",
    )
    assert (corpus.pairs, corpus.languages) == ([("email", "courriel")], ("en", "fr"))
    assert corpus.skipped == {"deprecated term": [2], "synonym": [3]}
