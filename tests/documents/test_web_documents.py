import pytest
from document_factories import (
    create_zip,
    get_units,
    read_members,
    translate_source,
    translate_with,
    write_file,
)
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from dragoman.core.common.errors import DragomanError
from dragoman.core.documents.filter_context import FilterContext
from dragoman.core.documents.web.html_filter import rewrite_html_fragment


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<P CLASS=x>\n  one <b>two</b>\n</P>", "<P CLASS=x>\n  ONE <b>TWO</b>\n</P>"),
        ("<ul><li>a<li translate=no>b<li>c</ul>", "<ul><li>A<li translate=no>b<li>C</ul>"),
        ("a <b>b <i>c</b> d</i> e", "A <b>B <i>C</b> D</i> E"),
        ("a<br class=x>b &amp; c&rsquo;s", "A<br class=x>B &amp; C’S"),
        (
            "a <code>b</code><script>c<d</script><!--e-->",
            "A <code>b</code><script>c<d</script><!--e-->",
        ),
        ("<style>p {}</style><pre>a</pre>", "<style>p {}</style><pre>a</pre>"),
        ("<p translate=no>a <i translate=yes>b</i>", "<p translate=no>a <i translate=yes>B</i>"),
        ("a <img alt='b' src=c title=d> e", 'A <img alt="B" src=c title="D"> E'),
        ("<input placeholder=a value=b>", '<input placeholder="A" value=b>'),
        ("a <i lang=la>in situ</i>", "A <i lang=la>in situ</i>"),
        ("a {{ b }} <?php c->d ?> &e; f", "A {{ b }} <?php c->d ?> &e; F"),
        ("<html lang=en-GB dir=rtl><title>a</title>", '<html lang="fr" dir="ltr"><title>A</title>'),
    ],
)
def test_html_text_changes_and_nothing_else(tmp_path, source, expected):
    output = translate_source(tmp_path / "a.html", source, str.upper)
    assert output == expected


def test_html_units(tmp_path):
    source = (
        "<nav><a>Home</a> <a>About</a></nav><p><b>A\n<a>link</a><sup>1</sup> to <kbd>x</kbd></b>"
    )
    assert get_units(write_file(tmp_path / "a.html", source)) == [
        *("Home", "About", "A ‹1›link‹/1›‹2/› to ‹3/›")
    ]


def test_html_translation_stays_text_and_declares_encoding_and_direction(tmp_path):
    source = '<html><meta charset="windows-1252"><p title="café">café</p>'.encode("cp1252")
    output = translate_source(tmp_path / "a.html", source, {"café": '"><b>&'}, ("en", "ar"))
    assert output == (
        '<html lang="ar" dir="rtl"><meta charset="utf-8">'
        '<p title="&quot;&gt;&lt;b&gt;&amp;">"&gt;&lt;b&gt;&amp;</p>'
    )


HTML_FRAGMENTS = (
    "<p>|</p>|<b>|</b>|<li>|<br>|<a x='>'>|</a>|<!--|-->|<|&|\r\n|é|a b|<script>|</>|<![CDATA["
)


@given(st.lists(st.sampled_from(HTML_FRAGMENTS.split("|")), max_size=12).map("".join))
def test_any_tag_soup_is_rendered_exactly(source):
    assert rewrite_html_fragment(source, FilterContext("a.html", ("", ""))) == source


def create_epub(**other_members):
    return create_zip({
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="book/book.opf"/></container>',
        "book/book.opf": """<package xmlns:dc="http://purl.org/dc/elements/1.1/">
            <dc:title>Title</dc:title><dc:creator>Author</dc:creator><dc:language>en</dc:language>
            <item href="one%20a.xhtml" media-type="application/xhtml+xml"/>
            <item href="toc.ncx" media-type="application/x-dtbncx+xml"/></package>""",
        "book/one a.xhtml": '<html xml:lang="en"><title/><p>One<a id="x"/></p></html>',
        "book/toc.ncx": "<ncx><navMap><navLabel><text>One</text></navLabel></navMap></ncx>",
    } | other_members)  # fmt: skip


def test_epub_content_navigation_and_metadata(tmp_path):
    members = read_members(
        translate_with(write_file(tmp_path / "a.epub", create_epub()), str.upper)
    )
    assert members["book/one a.xhtml"].endswith(b'"fr"><title/><p>ONE<a id="x"/></p></html>')
    assert b"<text>ONE</text>" in members["book/toc.ncx"]
    assert all(text in members["book/book.opf"] for text in (b">TITLE<", b">Author<", b">fr<"))


def test_epub_with_drm_is_refused(tmp_path):
    encryption = {"META-INF/encryption.xml": '<e><CipherReference URI="book/one%20a.xhtml"/></e>'}
    with pytest.raises(DragomanError, match="DRM"):
        get_units(write_file(tmp_path / "a.epub", create_epub(**encryption)))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("---\ntitle: a b\nlayout: c\n---\n# d #\n", "---\ntitle: A B\nlayout: c\n---\n# D #\n"),
        ("> - aa *bb*\r\n>   cc `dd`\r\n", "> - AA *BB*\r\n>   CC `dd`\r\n"),
        ("a\n\n```\nb\n```\n\n    c\n", "A\n\n```\nb\n```\n\n    c\n"),
        ('[a](b "c") d [e] <http://f> http://g_h\n\n[e]: i',
         '[A](b "c") D [E][e] <http://f> http://g_h\n\n[e]: i'),
        ("[![a](b)](c) d", "[![A](b)](c) D"),
        ("| a | a \\| `b` |\n|--|:-:|\n|c|\n", "| A | A \\| `b` |\n|--|:-:|\n|C|\n"),
        ("a<br>\nb\n\n|c<br/>d|\n|-|", "A<br>\nB\n\n|C<br/>D|\n|-|"),
        ("<img src=a>\nb", "<img src=a>\nB"),
        ("- [x] a  \n  b\n", "- [x] A  \n  B\n"),
        ("> [!note]\n> a[^b] $c$ {{ d }}\n\n[^b]: e f",
         "> [!note]\n> A[^b] $c$ {{ d }}\n\n[^b]: E F"),
        ("a <kbd>b</kbd> <i>c</i>\n\n<div>\n  d\n</div>",
         "A <kbd>b</kbd> <i>C</i>\n\n<div>\n  D\n</div>"),
        ("a\n===\n\\*b\\* snake_case", "A\n===\n\\*B\\* SNAKE\\_CASE"),
    ],
)  # fmt: skip
def test_markdown_text_changes_and_nothing_else(tmp_path, source, expected):
    assert translate_source(tmp_path / "a.md", source, str.upper) == expected


def test_markdown_wrapped_sentence_is_one_unit_and_is_wrapped_again(tmp_path):
    translations = {"Open the ‹1›red‹/1› door now.": "Ouvrez la porte ‹1›rouge‹/1› tout de suite."}
    output = translate_source(tmp_path / "a.md", "- Open the **red**\n  door now.\n", translations)
    assert output == "- Ouvrez la porte **rouge**\n  tout de suite.\n"


def test_markdown_emphasis_that_cannot_be_delimited_becomes_html(tmp_path):
    output = translate_source(tmp_path / "a.md", "a _b_", lambda _: "これは‹1›赤‹/1›です")
    assert output == "これは<em>赤</em>です"


MARKDOWN_FRAGMENTS = [*"*_`#>|[]!\\<&-=~ a", "1. ", "- ", "**", "<b>", "](x)", "&amp;", "```", ": "]


@pytest.mark.parametrize("template", ["{}\n", "# {}\n", "> - {}\n>   {}\n", "| {} |\n|-|\n"])
@given(target=st.lists(st.sampled_from(MARKDOWN_FRAGMENTS), min_size=1, max_size=8).map("".join))
def test_markdown_translation_stays_text(tmp_path_factory, template, target):
    def get_structure(text):
        tokens = parser.parse(text)
        return [token.type for token in tokens], [
            "".join(child.content for child in token.children if child.type == "text")
            for token in tokens
            if token.children
        ]

    parser = MarkdownIt().enable(["table", "strikethrough"])
    source, target = template.format("word", "word"), target.strip() or "a"
    output = translate_source(tmp_path_factory.getbasetemp() / "a.md", source, lambda _: target)
    types, [text] = get_structure(output)
    assert types == get_structure(source)[0]
    assert text.replace(" ", "") == target.replace(" ", "")
