"""OpenDocument text and presentations: odt and odp."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence

from dragoman.core.common.errors import DragomanError
from dragoman.core.corpus.xml_parsing import Element, get_local_name
from dragoman.core.documents.filter_context import FilterContext
from dragoman.core.documents.inline import Atom, Node, Pair
from dragoman.core.documents.locales import DocumentLocale
from dragoman.core.documents.package import Package
from dragoman.core.documents.xml_editing import ensure_child, iterate_content, set_content

_OFFICE, _STYLE, _TABLE, _TEXT, _FO = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "style", "table", "text", "xsl-fo-compatible")
)
_PAIRS = {_TEXT + name for name in ("span", "a", "meta")}
_CHARACTERS = {_TEXT + "tab": "\t", _TEXT + "line-break": "\n"}
_ANCHOR_NAME = re.compile("note$|bookmark(?!-ref)|.*-mark|change|soft-page-break|number$")
_INVISIBLE_PROPERTY = re.compile(r".*\}(rsid|(language|country)(-asian|-complex)?)$")
_MAX_SPACE_COUNT = 1000

type _FormatKeys = Mapping[str | None, Hashable]  # By the name of an automatic style.


def translate_open_document(package: Package, context: FilterContext) -> None:
    # Not parsed: some manifests declare their namespace only in an external DTD.
    if re.search(rb"<(\w+:)?encryption-data", package.read("META-INF/manifest.xml")):
        raise DragomanError(f"{context.file_name} is protected by a password.")
    # Embedded charts have a content.xml of their own. Headers and footers are in styles.xml.
    other_names = (n for n in package.member_names if n == "styles.xml" or "/content.xml" in n)
    for name in ("content.xml", *other_names):
        with package.edit_xml(name) as root:
            format_keys = _get_format_keys(root)
            for paragraph in list(root.iter(_TEXT + "p", _TEXT + "h")):
                if _is_translatable(paragraph):
                    nodes = context.translate_nodes(_read_nodes(paragraph, format_keys))
                    if nodes is not None:
                        set_content(paragraph, _render_nodes(nodes, paragraph))
            if context.target_locale:
                _update_language(root, context.target_locale, context.changes_direction)


def _is_translatable(paragraph: Element) -> bool:
    """Excludes deleted text, and cells that display a number, a date or a formula's result."""
    return not any(
        ancestor.tag == _TEXT + "tracked-changes"
        or ancestor.get(_OFFICE + "value-type", "string") != "string"
        or ancestor.get(_TABLE + "formula")
        for ancestor in paragraph.iterancestors(_TEXT + "tracked-changes", _TABLE + "table-cell")
    )


def _get_format_keys(root: Element) -> _FormatKeys:
    """Editors give each editing session its own style. Styles that look the same share a key."""
    return {
        style.get(_STYLE + "name"): frozenset(
            (name, value)
            for element in style.iter("{*}*")
            for name, value in element.items()
            if name not in (_STYLE + "name", _STYLE + "family")
            and not _INVISIBLE_PROPERTY.match(str(name))
        )
        for style in root.iterfind(f"{_OFFICE}automatic-styles/{_STYLE}style")
    }


def _read_nodes(element: Element, format_keys: _FormatKeys) -> list[Node[Element]]:
    nodes: list[Node[Element]] = []
    for item in iterate_content(element):
        if isinstance(item, str):
            nodes.append(re.sub("[ \t\r\n]+", " ", item))
        elif item.tag == _TEXT + "s":
            count = item.get(_TEXT + "c", "1")
            nodes.append(" " * min(int(count) if count.isdecimal() else 1, _MAX_SPACE_COUNT))
        elif item.tag in _CHARACTERS:
            nodes.append(_CHARACTERS[item.tag])
        elif item.tag in _PAIRS:
            children, key = _read_nodes(item, format_keys), _get_span_key(item, format_keys)
            previous = nodes[-1] if nodes else None
            if key == frozenset():
                nodes += children
            elif isinstance(previous, Pair) and _get_span_key(previous.value, format_keys) == key:
                previous.children += children
            else:
                nodes.append(Pair(item, children))
        else:
            is_field = str(item.tag).startswith(_TEXT) and not _ANCHOR_NAME.match(
                get_local_name(item)
            )
            nodes.append(Atom(item, is_field))
    return nodes


def _get_span_key(element: Element, format_keys: _FormatKeys) -> Hashable:
    style_name = element.get(_TEXT + "style-name")
    return format_keys.get(style_name, style_name) if element.tag == _TEXT + "span" else element


def _render_nodes(nodes: Sequence[Node[Element]], parent: Element) -> Iterator[str | Element]:
    for node in nodes:
        if isinstance(node, str):
            yield from _render_text(node, parent)
        else:
            if isinstance(node, Pair):
                set_content(node.value, _render_nodes(node.children, node.value))
            yield node.value


def _render_text(text: str, parent: Element) -> Iterator[str | Element]:
    """Literal whitespace collapses, so all but single spaces are written as elements."""
    for index, part in enumerate(re.split(r"([\t\n]|(?<=\s) +|^ {2,})", text)):
        if index % 2 == 0:
            yield part
        elif part.startswith(" "):
            yield parent.makeelement(_TEXT + "s", {_TEXT + "c": str(len(part))})
        else:
            yield parent.makeelement(_TEXT + ("tab" if part == "\t" else "line-break"))


def _update_language(root: Element, locale: DocumentLocale, changes_direction: bool) -> None:
    if locale.is_right_to_left or locale.is_east_asian:
        suffix = "complex" if locale.is_right_to_left else "asian"
        language, country = f"{_STYLE}language-{suffix}", f"{_STYLE}country-{suffix}"
    else:
        language, country = _FO + "language", _FO + "country"
    defaults = [
        style
        for style in root.iter(_STYLE + "default-style")
        if style.get(_STYLE + "family") in ("paragraph", "graphic")
    ]
    for style in defaults:
        ensure_child(style, "text-properties").set(language, locale.language)
    for properties in root.iter(_STYLE + "text-properties"):
        if properties.get(language) not in (None, "zxx"):  # "zxx" turns proofing off.
            properties.set(language, locale.language)
            properties.set(country, locale.region or "none")
    if changes_direction:
        writing_mode = "rl-tb" if locale.is_right_to_left else "lr-tb"
        for style in defaults:
            properties = ensure_child(style, "paragraph-properties", ["text-properties"])
            properties.set(_STYLE + "writing-mode", writing_mode)
            properties.set(_FO + "text-align", "end" if locale.is_right_to_left else "start")
        for properties in root.iter(
            _STYLE + "paragraph-properties", _STYLE + "page-layout-properties"
        ):
            if properties.get(_STYLE + "writing-mode") in ("lr-tb", "rl-tb", "lr", "rl", "page"):
                properties.set(_STYLE + "writing-mode", writing_mode)
