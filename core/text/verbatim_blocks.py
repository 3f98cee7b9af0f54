"""Finds structure that can span lines: code blocks, HTML blocks, ICU syntax and signatures."""

import re
from collections import defaultdict
from collections.abc import Iterator

from dragoman.core.common.types import Span
from dragoman.core.text.letter_formulas import find_signatures

_LINE_PREFIX = r"[ \t>]*+(?:(?:[-*+]|\d{1,3}[.)]) +)?"
_FENCE = re.compile(
    rf"(?<![^\r\n]){_LINE_PREFIX}(?P<fence>`{{3,}}+|~{{3,}}+|\$\$(?=[ \t]*[\r\n]))"
    r"(?P<info>[^`\r\n]*+)(?![^\r\n])"
)
_TAG = re.compile(
    r"(?<!`)(?:<(?P<slash>/?)(?P<name>[a-z][\w:-]*+)(?P<attributes>[^<>]{0,2000}+)>|<!--|-->)",
    re.IGNORECASE,
)
_NO_TRANSLATE = re.compile(r"""\stranslate\s*=\s*["']?no\b|\bnotranslate\b""", re.IGNORECASE)
_CODE_BLOCK_ELEMENTS = frozenset({"pre", "script", "style"})

_ICU_SELECTOR = r"(?:=\d+|[\w-]+)\s*\{\s*"
_ICU_TOKEN = re.compile(
    r"(?P<header>\{\s*[\w.]+\s*,\s*(?:plural|selectordinal|select)\s*,\s*(?:offset\s*:\s*\d+\s+)?"
    rf"{_ICU_SELECTOR})|'[{{}}]'|[{{}}]"
)
_ICU_BRANCH_END = re.compile(rf"\}}\s*+(?:(?P<selector>{_ICU_SELECTOR})|\}})?")


def find_verbatim_blocks(text: str) -> list[Span]:
    """The spans to copy unchanged, ordered by start. They may overlap."""
    blocks: list[Span] = []
    if "\n" in text:
        blocks += find_signatures(text)
    if "```" in text or "~~~" in text or "$$" in text:
        blocks += _find_fenced_blocks(text)
    if "<" in text:
        blocks += _find_html_blocks(text)
    if "{" in text:
        blocks += _find_icu_syntax(text)
    return sorted(blocks)


def _find_fenced_blocks(text: str) -> Iterator[Span]:
    opening = None
    for match in _FENCE.finditer(text):
        fence, info = match["fence"], match["info"].strip()
        if opening is None:
            # A long row of tildes is a rule, and "~~~ Title ~~~" is a heading.
            if fence[0] != "~" or (len(fence) <= 4 and "~" not in info):
                opening = match
        elif fence.startswith(opening["fence"]) and not info:
            yield opening.start(), match.end()
            opening = None
    if opening and opening["fence"][0] == "`":  # As in CommonMark, it runs to the end.
        yield opening.start(), len(text)


def _find_html_blocks(text: str) -> Iterator[Span]:
    """Inline elements on one line are left to the sentence, as protected spans."""
    comment_start = None
    open_tags = defaultdict[str, list[re.Match[str]]](list)
    for tag in _TAG.finditer(text):
        name = (tag["name"] or "").lower()
        if comment_start is not None:
            if tag[0].endswith("-->"):
                if text.find("\n", comment_start, tag.end()) >= 0:
                    yield comment_start, tag.end()
                comment_start = None
        elif tag[0] == "<!--":
            comment_start = tag.start()
        elif name and not tag["slash"]:
            open_tags[name].append(tag)
            if "\n" in tag[0] and "=" in tag[0]:
                yield tag.span()
        elif open_tags[name]:
            opening = open_tags[name].pop()
            is_untranslatable = name == "code" or _NO_TRANSLATE.search(opening["attributes"])
            if name in _CODE_BLOCK_ELEMENTS or (
                is_untranslatable and text.find("\n", opening.start(), tag.end()) >= 0
            ):
                yield opening.start(), tag.end()


def _find_icu_syntax(text: str) -> Iterator[Span]:
    """All of a plural or select argument except the text of its branches."""
    is_branch_stack: list[bool] = []  # One entry per open brace.
    offset = 0
    while token := _ICU_TOKEN.search(text, offset):
        offset = token.end()
        if token["header"]:
            is_branch_stack.append(True)
            yield token.span()
        elif token[0] == "{":
            is_branch_stack.append(False)
        elif token[0] == "}" and is_branch_stack and is_branch_stack.pop():
            branch_end = _ICU_BRANCH_END.match(text, token.start()) or token
            if branch_end["selector"]:
                is_branch_stack.append(True)
            offset = branch_end.end()
            yield branch_end.span()
