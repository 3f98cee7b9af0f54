"""HTML and XHTML. Only translated text and attributes differ from the source."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html.entities import html5
from itertools import groupby

from dragoman.core.documents.filter_context import FilterContext
from dragoman.core.documents.inline import Atom, Node, Pair, has_letters
from dragoman.core.documents.web.html_attributes import is_foreign, rewrite_start_tag
from dragoman.core.documents.web.html_tree import (
    VOID_ELEMENTS,
    HtmlElement,
    HtmlNode,
    Markup,
    parse_html,
)

CODE_ELEMENTS = frozenset("code kbd samp var tt pre math xmp listing".split())
_UNTRANSLATED_ELEMENTS = CODE_ELEMENTS | {"script", "style", "textarea", "iframe", "noembed", "rt"}
# These render apart from the sentence around them, so their text is a unit of its own.
_EMBEDDED_ELEMENTS = frozenset(
    "audio button canvas noscript object picture select svg template video".split()
)
_FORMATTING_ELEMENTS = frozenset(
    "b big cite del em font i ins mark q s small span strong u".split()
)
# Template expressions, and references to entities that a DTD defines.
_OPAQUE_TEXT = re.compile(
    r"\{\{.{0,500}?\}\}|\{%.{0,500}?%\}|&(?P<entity>[a-zA-Z][\w.-]*;)", re.DOTALL
)
_WHITESPACE_CHARACTERS = " \t\r\n\f"
_WHITESPACE = re.compile(f"[{_WHITESPACE_CHARACTERS}]+")

type TagPair = tuple[str, str]  # The source before and after a node's children.


def rewrite_html(text: str, context: FilterContext) -> str:
    """Returns a whole document that declares UTF-8."""
    output = rewrite_xhtml(text, context)
    if output.isascii() or re.search(r"(?i)<meta\s[^>]*charset|^<\?xml", output):
        return output
    for parent in ("head", "html", "!doctype"):
        if tag := re.search(rf"(?i)<{parent}(\s[^>]*)?>", output):
            return f'{output[: tag.end()]}<meta charset="utf-8"/>{output[tag.end() :]}'
    return output


def rewrite_xhtml(text: str, context: FilterContext) -> str:
    """Adds no encoding declaration, since XML defaults to UTF-8."""
    declaration = r"""(?i)^(<\?xml[^>]*encoding=["'])(?!utf-8)[\w-]+"""
    return re.sub(declaration, r"\1utf-8", rewrite_html_fragment(text, context))


def rewrite_html_fragment(text: str, context: FilterContext) -> str:
    return _Renderer(context).render_element(parse_html(text, context.file_name), True)


def _is_excluded(element: HtmlElement) -> bool:
    attributes = element.attributes
    return (
        attributes.get("translate", "").lower() == "no"
        or "notranslate" in attributes.get("class", "").split()
        or attributes.get("epub:type") in ("pagebreak", "page-list")
    )


@dataclass(frozen=True)
class _Renderer:
    context: FilterContext

    def render_element(self, element: HtmlElement, is_parent_translated: bool) -> str:
        is_translated = self._is_translated(element, is_parent_translated)
        parts = [rewrite_start_tag(element, self.context, is_translated)]
        is_translated = is_translated and element.name not in _UNTRANSLATED_ELEMENTS
        for is_block, group in groupby(element.children, _is_block):
            siblings = list(group)
            if is_translated and not is_block and _is_sentence(siblings):
                parts.append(self._render_sentence(siblings))
                continue
            for node in siblings:
                if isinstance(node, HtmlElement):
                    parts.append(self.render_element(node, is_translated))
                else:
                    parts.append(node if isinstance(node, str) else node.source)
        return "".join(parts) + element.end_tag

    def _is_translated(self, element: HtmlElement, is_parent_translated: bool) -> bool:
        if element.attributes.get("translate", "no").lower() in ("yes", ""):
            return True
        if not is_parent_translated or _is_excluded(element):
            return False
        if is_foreign(element, self.context):
            self.context.add_warning("Phrases marked as another language were not translated.")
            return False
        return True

    def _render_sentence(self, siblings: Sequence[HtmlNode]) -> str:
        line_breaks: list[str] = []
        sources: list[str] = []
        nodes = list(self._read_nodes(siblings, line_breaks, sources))
        if (translated := self.context.translate_nodes(nodes)) is None:
            return "".join(sources)
        output = "".join(_render_nodes(translated, iter(line_breaks)))
        # The source's indentation is kept on both sides.
        source = "".join(sources)
        leading, _, trailing = source.partition(source.strip(_WHITESPACE_CHARACTERS))
        return leading + output.strip(" ") + trailing

    def _read_nodes(
        self, siblings: Sequence[HtmlNode], line_breaks: list[str], sources: list[str]
    ) -> Iterator[Node[TagPair]]:
        """Appends the source of each <br> to `line_breaks`, and that of everything to `sources`."""
        for node in siblings:
            if isinstance(node, str):
                sources.append(node)
                yield from _read_text(node)
            elif isinstance(node, Markup):
                sources.append(node.source)
                if node.source:
                    yield Atom((node.source, ""))
            elif node.name == "br":
                sources.append(node.start_tag)
                line_breaks.append(node.start_tag)
                yield "\n"
            elif (is_field := self._is_field(node)) or _is_embedded(node):
                sources.append(self.render_element(node, True))
                yield Atom((sources[-1], ""), is_field)
            else:
                sources.append(start_tag := rewrite_start_tag(node, self.context, True))
                children = list(self._read_nodes(node.children, line_breaks, sources))
                if node.end_tag:
                    sources.append(node.end_tag)
                    yield Pair((start_tag, node.end_tag), children)
                else:
                    yield from (Atom((start_tag, "")), *children)

    def _is_field(self, element: HtmlElement) -> bool:
        is_skipped = element.name in CODE_ELEMENTS or not self._is_translated(element, True)
        return is_skipped and bool(element.children)


def _is_block(node: HtmlNode) -> bool:
    return isinstance(node, HtmlElement) and node.is_block


def _is_embedded(element: HtmlElement) -> bool:
    """Also true of a note reference, such as <sup>1</sup>."""
    is_reference = element.name == "sup" and not has_letters(_get_text(element))
    return (
        element.name in VOID_ELEMENTS | _EMBEDDED_ELEMENTS | _UNTRANSLATED_ELEMENTS
        or not element.children
        or is_reference
    )


def _get_text(node: HtmlNode) -> str:
    if isinstance(node, HtmlElement):
        return "".join(map(_get_text, node.children))
    return html.unescape(node) if isinstance(node, str) else ""


def _is_sentence(siblings: Sequence[HtmlNode]) -> bool:
    """False for a row of separate items with no words between them, such as a menu of links."""
    if any(isinstance(node, str) and has_letters(html.unescape(node)) for node in siblings):
        return True
    elements = [node for node in siblings if isinstance(node, HtmlElement) and node.children]
    return len(elements) > 1 and sum(each.name not in _FORMATTING_ELEMENTS for each in elements) < 2


def _read_text(source: str) -> Iterator[Node[TagPair]]:
    offset = 0
    for match in _OPAQUE_TEXT.finditer(source):
        if match["entity"] not in html5:
            yield _WHITESPACE.sub(" ", html.unescape(source[offset : match.start()]))
            yield Atom((match[0], ""), is_field=not match[0].startswith("{%"))
            offset = match.end()
    yield _WHITESPACE.sub(" ", html.unescape(source[offset:]))


def _render_nodes(nodes: Sequence[Node[TagPair]], line_breaks: Iterator[str]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, str):
            yield re.sub("\n", lambda _: next(line_breaks, "<br/>"), html.escape(node, quote=False))
        else:
            yield node.value[0]
            yield from _render_nodes(node.children, line_breaks) if isinstance(node, Pair) else ()
            yield node.value[1]
