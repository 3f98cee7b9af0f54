"""A tree of HTML that keeps the source of every token, so that rendering it loses nothing.

Conforming parsers repair and normalize the markup, which would change untranslated parts.
"""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import accumulate, pairwise
from typing import NamedTuple, override

from dragoman.core.common.errors import DragomanError
from dragoman.core.documents.limits import MAX_NESTING_DEPTH

VOID_ELEMENTS = frozenset(
    "area base br col embed hr img input link meta param source track wbr".split()
)
BLOCK_ELEMENTS = frozenset(
    """address article aside blockquote body caption center col colgroup dd details dialog div dl dt
    fieldset figcaption figure footer form frame frameset h1 h2 h3 h4 h5 h6 head header hgroup hr
    html legend li main menu nav ol optgroup option p pre section summary table tbody td tfoot th
    thead title tr ul""".split()
)
# The open elements that a start tag ends, if no element of `_SCOPE_ELEMENTS` lies between.
_IMPLIED_ENDS = {
    "li": {"li"},
    "dt": {"dt", "dd"},
    "dd": {"dt", "dd"},
    "td": {"td", "th"},
    "th": {"td", "th"},
    "tr": {"tr", "td", "th"},
    "tbody": {"tbody", "thead", "tr", "td", "th"},
    "option": {"option"},
    "rt": {"rt", "rp"},
    "rp": {"rt", "rp"},
    "body": {"head"},
    "a": {"a"},
}
_SCOPE_ELEMENTS = {"table", "ul", "ol", "dl", "select", "svg", "ruby"}
_SERVER_CODE = re.compile(r"<\?(?:php|=)(?:(?!<\?).)*?\?>|<%(?:(?!<%).)*?%>", re.DOTALL)


class Markup(NamedTuple):
    """A comment, a declaration, a processing instruction or an unmatched end tag."""

    source: str


@dataclass
class HtmlElement:
    name: str
    attributes: dict[str, str] = field(default_factory=dict)
    start_tag: str = ""
    end_tag: str = ""  # Empty if the source has none.
    children: list[HtmlNode] = field(default_factory=list)
    is_block: bool = False  # It is a block element, or contains one.


type HtmlNode = str | Markup | HtmlElement  # A string is text, with its character references.


class _Token(NamedTuple):
    type: str
    position: tuple[int, int]
    name: str = ""
    attributes: tuple[tuple[str, str | None], ...] = ()


class _Tokenizer(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.tokens: list[_Token] = []

    @override
    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        token_type = "void" if tag in VOID_ELEMENTS else "start"
        self.tokens.append(_Token(token_type, self.getpos(), tag, tuple(attrs)))

    @override
    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tokens.append(_Token("void", self.getpos(), tag, tuple(attrs)))

    @override
    def handle_endtag(self, tag: str) -> None:
        self.tokens.append(_Token("end", self.getpos(), tag))

    @override
    def handle_data(self, data: str) -> None:
        if not self.tokens or self.tokens[-1].type != "text":
            self.tokens.append(_Token("text", self.getpos()))

    @override
    def handle_comment(self, data: str) -> None:
        self.tokens.append(_Token("markup", self.getpos()))

    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]


def parse_html(text: str, file_name: str) -> HtmlElement:
    """Returns a nameless root element."""
    tokenizer = _Tokenizer()
    # Server-side code may contain ">", so it is masked as a comment of equal length.
    tokenizer.feed(_SERVER_CODE.sub(_mask_as_comment, text))
    tokenizer.close()
    line_offsets = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    offsets = [line_offsets[line - 1] + column for _, (line, column), *_ in tokenizer.tokens]
    stack = [HtmlElement("", children=[Markup(text[: offsets[0]] if offsets else text)])]
    for token, (start, end) in zip(tokenizer.tokens, pairwise([*offsets, len(text)]), strict=True):
        source = text[start:end]
        if token.type == "text":
            stack[-1].children.append(source)
        elif token.type in ("start", "void"):
            _open_element(stack, token, source)
            if len(stack) > MAX_NESTING_DEPTH:
                raise DragomanError(f"{file_name} nests over {MAX_NESTING_DEPTH} elements deep.")
        elif token.type == "end" and (index := _find_open_element(stack, token.name)):
            stack[index].end_tag = source
            del stack[index:]
        else:
            stack[-1].children.append(Markup(source))
    return stack[0]


def _mask_as_comment(match: re.Match[str]) -> str:
    return "<?" + re.sub("[^\n]", "_", match[0][2:-1]) + ">"


def _open_element(stack: list[HtmlElement], token: _Token, source: str) -> None:
    is_block = token.name in BLOCK_ELEMENTS
    ended_names = _IMPLIED_ENDS.get(token.name, set()) | ({"p"} if is_block else set())
    for index in range(len(stack) - 1, 0, -1) if ended_names else ():
        if stack[index].name in _SCOPE_ELEMENTS:
            break
        if stack[index].name in ended_names:
            del stack[index:]
    attributes = {name: value or "" for name, value in token.attributes}
    element = HtmlElement(token.name, attributes, source, is_block=is_block)
    stack[-1].children.append(element)
    for ancestor in stack if is_block else ():
        ancestor.is_block = True
    if token.type == "start":
        stack.append(element)


def _find_open_element(stack: list[HtmlElement], name: str) -> int:
    """Returns the index in `stack`, or 0 if no such element is open."""
    return next((i for i in range(len(stack) - 1, 0, -1) if stack[i].name == name), 0)
