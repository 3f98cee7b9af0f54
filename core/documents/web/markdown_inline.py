"""Translates the inline content of one Markdown paragraph, heading or table cell."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

from markdown_it.token import Token

from dragoman.core.documents.filter_context import FilterContext
from dragoman.core.documents.inline import Atom, Node, Pair
from dragoman.core.documents.lines import distribute_over_lines
from dragoman.core.documents.web.html_filter import CODE_ELEMENTS, rewrite_html_fragment
from dragoman.core.documents.web.markdown_parser import get_parser

_SOFT_BREAK = "\ufdd4"  # A noncharacter, to tell an inserted line break from a hard one.
_HARD_BREAK = re.compile(r"(?:(?<! )  +|\\)\n|<br */?> *\n?")
_URL = re.compile(r"""((?:https?://|www\.)[^\s<>]*[^\s<>.,:;!?'")])""")
_SPECIAL_CHARACTER = re.compile(r"[\\`*_\[\]<~$]|&(?=#?\w+;)|!$|\{(?=[{%#:.])|:(?=\S+:)")
_HTML_TAG = re.compile(r"<(?P<slash>/?)(?P<name>[\w-]+)")
_NO_TRANSLATE = re.compile(r"""translate=["']?no|notranslate""")
_HTML_NAMES = {"*": "em", "_": "em", "**": "strong", "__": "strong", "~~": "del"}


class _Delimiters(NamedTuple):
    opening: str
    closing: str = ""


class _Escaping(IntEnum):
    """Ways to write a translation, from the most readable to the most explicit."""

    NONE = 0
    TEXT = 1
    TEXT_AND_EMPHASIS = 2  # HTML tags, where a delimiter would not be parsed as one.


@dataclass(frozen=True)
class InlineTranslator:
    context: FilterContext
    environment: dict[str, Any]  # The parser's link reference definitions.

    def translate(self, source: str) -> str:
        """Returns Markdown with at most as many lines as `source`."""
        nodes = self._parse(source)
        line_lengths = [
            [len(line) for line in part.split("\n")] for part in _HARD_BREAK.split(source)
        ]

        def wrap_lines(text: str) -> str:
            parts = text.split("\n")
            if len(parts) != len(line_lengths):
                return text
            wrapped = map(distribute_over_lines, parts, line_lengths, strict=True)
            return "\n".join(_SOFT_BREAK.join(filter(None, lines)) for lines in wrapped)

        translated = self.context.translate_nodes(nodes, wrap_lines)
        hard_break = match[0] if (match := _HARD_BREAK.search(source)) else "<br>"
        if translated is None:
            return self._translate_attributes(source)
        expected = _get_signature(translated)
        for escaping in _Escaping:
            # An HTML tag at the start of a line could begin a block.
            output = _render_nodes(translated, escaping, hard_break)
            output = output.replace(_SOFT_BREAK + "<", " <").replace(_SOFT_BREAK, "\n")
            if _get_signature(self._parse(output)) == expected:
                break
        return self._translate_attributes(output)

    def _tokenize(self, source: str) -> list[Token]:
        return get_parser().parseInline(source, self.environment)[0].children or []

    def _translate_attributes(self, source: str) -> str:
        """Translates the descriptions of images, and the attributes of HTML tags."""
        for token in self._tokenize(source) if "![" in source or "<" in source else ():
            if token.type == "image" and "\n" not in (label := token.meta["label"]):
                if (target := self.translate(label)) != label:
                    image = f"![{target}]{_get_explicit_target(token)}"
                    source = source.replace(token.meta["source"], image, 1)
            elif token.type == "html_inline":
                tag = rewrite_html_fragment(token.content, self.context)
                source = source.replace(token.content, tag, 1)
        return source

    def _parse(self, source: str) -> list[Node[_Delimiters]]:
        nodes: list[Node[_Delimiters]] = []
        starts: list[tuple[str, int, int]] = []  # Name, index in `nodes` and index in `tokens`.
        tokens = self._tokenize(source)
        for index, token in enumerate(tokens):
            tag = _HTML_TAG.match(token.content) if token.type == "html_inline" else None
            name = tag["name"].lower() if tag else "#" + token.tag
            if token.nesting < 0 or (tag and tag["slash"]):
                names = [start[0] for start in starts]
                depth = len(names) - 1 - names[::-1].index(name) if name in names else None
                if depth is not None and not (tag and any("#" in n for n in names[depth:])):
                    _, node_index, token_index = starts[depth]
                    del starts[depth:]
                    pair = _create_pair(tokens[token_index], token, nodes[node_index + 1 :], name)
                    nodes[node_index:] = [pair]
                    continue
            elif token.nesting > 0 or (tag and len(starts) < 64):
                starts.append((name, len(nodes), index))
            nodes += _read_token(token)
        return nodes


def _read_token(token: Token) -> Iterator[Node[_Delimiters]]:
    if token.type == "text":
        for index, part in enumerate(_URL.split(token.content)):
            yield Atom(_Delimiters(part), is_field=True) if index % 2 else part
    elif token.type == "softbreak":
        yield " "
    elif token.type == "hardbreak" or (
        token.type == "html_inline" and _HARD_BREAK.match(token.content)
    ):
        yield "\n"
    else:
        is_field = token.type in ("code_inline", "extension")
        yield Atom(_Delimiters(token.meta.get("source", token.content)), is_field)


def _create_pair(
    opening: Token, closing: Token, children: list[Node[_Delimiters]], name: str
) -> Node[_Delimiters]:
    if closing.markup == "autolink":
        return Atom(_Delimiters(closing.meta["source"]), is_field=True)
    if closing.type == "link_close":
        return Pair(_Delimiters("[", "]" + _get_explicit_target(closing)), children)
    if closing.type != "html_inline":
        return Pair(_Delimiters(opening.markup, closing.markup), children)
    if name in CODE_ELEMENTS or _NO_TRANSLATE.search(opening.content):
        content = _render_nodes(children, _Escaping.TEXT, "  \n")
        return Atom(_Delimiters(opening.content + content + closing.content), is_field=True)
    return Pair(_Delimiters(opening.content, closing.content), children)


def _get_explicit_target(token: Token) -> str:
    """A shortcut reference is its own label, so it must be repeated once that is translated."""
    target: str = token.meta["target"]
    return f"[{token.meta['label']}]" if target in ("", "[]") else target


def _render_nodes(nodes: Sequence[Node[_Delimiters]], escaping: _Escaping, hard_break: str) -> str:
    parts = []
    for node in nodes:
        if isinstance(node, str):
            text = _SPECIAL_CHARACTER.sub(r"\\\g<0>", node) if escaping else node
            parts.append(re.sub("\n *", lambda _: hard_break, text))
        elif isinstance(node, Atom):
            parts.append(node.value.opening)
        else:
            opening, closing = node.value.opening, node.value.closing
            content = _render_nodes(node.children, escaping, hard_break)
            if name := _HTML_NAMES.get(opening):
                if not content.strip():
                    opening = closing = ""
                elif escaping is _Escaping.TEXT_AND_EMPHASIS:
                    opening, closing = f"<{name}>", f"</{name}>"
                else:  # A delimiter must be adjacent to the text that it encloses.
                    leading, content, trailing = content.partition(content.strip())
                    opening, closing = leading + opening, closing + trailing
            parts.append(opening + content + closing)
    return "".join(parts)


def _get_signature(nodes: Sequence[Node[_Delimiters]]) -> str:
    """Equal for two paragraphs that a browser shows alike, whitespace aside."""
    parts = []
    for node in nodes:
        if isinstance(node, str):
            parts.append("".join(node.replace(_SOFT_BREAK, "").split()))
        elif isinstance(node, Atom):
            parts.append(f"\0{node.value.opening}\0")
        elif (content := _get_signature(node.children)) or node.value.opening not in _HTML_NAMES:
            parts.append(f"\0{node.value.opening}\0{content}\0{node.value.closing}\0")
    return "".join(parts)
