"""Markdown. Translations replace spans of the source, so all block structure stays as it is."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from dragoman.core.documents.filter_context import FilterContext
from dragoman.core.documents.lines import normalize_line_endings
from dragoman.core.documents.web.html_filter import rewrite_html_fragment
from dragoman.core.documents.web.markdown_inline import InlineTranslator
from dragoman.core.documents.web.markdown_parser import get_parser

_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\n(?=[\w#\"'\[]).*?\n(\1|\.\.\.)[ \t]*(\n|\Z)", re.DOTALL
)
_FRONT_MATTER_TEXT = re.compile(
    r"""^(?P<key>(?:title|subtitle|description|summary)(?::|[ ]*=)[ ]+)
        (?: "(?P<double>[^"\\\n]*)" | '(?P<single>[^'\n]*)' | (?P<plain>\w[^\#\n]*?) )
        (?=[ ]*\n(?![ \t]))""",
    re.VERBOSE | re.MULTILINE,
)
# Lines of extensions that CommonMark takes for part of a paragraph.
_DIRECTIVE_LINE = re.compile(
    r"""(:::|!!!|\?\?\?|===\ ").* | \[(![A-Za-z]+|_*TOC_*)\] | \{[{%:].*\}
      | (import|export)\ (.*\ from\ ['"]|const\ |default\ ).*""",
    re.VERBOSE,
)
_LINE_LABEL = re.compile(r"(\[\^[^\]\s]+\]:|\[[ xX]\]|\[![A-Za-z]+\][+-]?|:) +")
_BLOCK_START = re.compile(
    r"""^[ \t]*(?: (\d{1,9})(?=[.)](?:\s|$))
                | (?= > | [-+*](?:\s|$) | \#{1,6}(?:\s|$) | ```(?![^\n]*`) | ~~~ | [-=_*|:\ ]+$
                    | \[[^\]]*\]: ))""",
    re.VERBOSE | re.MULTILINE,
)


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


def rewrite_markdown(text: str, context: FilterContext) -> str:
    # The parser would replace null characters, and its tokens would not be found in the source.
    text, newline = normalize_line_endings(text.replace("\0", ""))
    front_matter = match[0] if (match := _FRONT_MATTER.match(text)) else ""
    body = text[len(front_matter) :]
    parts = [_FRONT_MATTER_TEXT.sub(lambda match: _translate_value(match, context), front_matter)]
    offset = 0
    for edit in _find_edits(body, context):
        parts += body[offset : edit.start], edit.text
        offset = edit.end
    return ("".join(parts) + body[offset:]).replace("\n", newline)


def _translate_value(match: re.Match[str], context: FilterContext) -> str:
    source = match["double"] or match["single"] or match["plain"] or ""
    if (target := context.translate_text(source)) == source:
        return match[0]
    is_plain = match["plain"] and re.fullmatch(r"[^\W\d_][^:#]* [^:#]*", target)
    return match["key"] + (target if is_plain else json.dumps(target, ensure_ascii=False))


def _find_edits(text: str, context: FilterContext) -> Iterator[_Edit]:
    environment: dict[str, Any] = {}
    tokens = get_parser().parse(text, environment)
    translator = InlineTranslator(context, environment)
    lines = text.split("\n")
    line_offsets = [0, *accumulate(len(line) + 1 for line in lines)]
    cursor = 0  # The cells of a table row share a line.
    for parent, token in pairwise([None, *tokens]):
        if token is None or not token.map or token.type not in ("inline", "html_block"):
            continue
        is_cell = parent is not None and parent.type in ("th_open", "td_open")
        content = token.content.replace("|", r"\|") if is_cell else token.content
        spans = []
        for index, line in enumerate(content.removesuffix("\n").split("\n"), token.map[0]):
            line_start, line_end = line_offsets[index], line_offsets[index + 1]
            if token.type == "inline" and parent and parent.type != "paragraph_open":
                start = text.find(line.strip(), max(cursor, line_start), line_end)
            else:
                start = text.rfind(line.strip(), line_start, line_end - 1)
            cursor = start + len(line.strip())
            spans.append((start, cursor))
        if token.type == "html_block":
            yield _translate_html(text, spans, token.level > 0, context)
        elif is_cell:
            target = translator.translate(token.content)
            yield _Edit(*spans[0], target.replace("|", r"\|"))
        else:
            for group in _group_lines(text, spans, context.per_line):
                yield _translate_lines(text, group, translator)


def _translate_html(
    text: str, spans: list[tuple[int, int]], is_nested: bool, context: FilterContext
) -> _Edit:
    start, end = spans[0][0], spans[-1][1]
    prefix = _get_line_prefix(text, spans[-1][0]) if is_nested else ""
    source = text[start:end].replace("\n" + prefix, "\n")
    target = rewrite_html_fragment(source, context)
    if re.match(r"<[^<>]*>[ \t]*\n", source):  # Only a tag on a line of its own begins a block.
        target = re.sub(r"\A(<[^<>]*>) *(?![ \n])", "\\1\n", target)
    return _Edit(start, end, target.replace("\n", "\n" + prefix))


def _group_lines(
    text: str, spans: list[tuple[int, int]], per_line: bool
) -> Iterator[list[tuple[int, int]]]:
    """Splits a paragraph's lines at directives and at labels, which are left out."""
    group: list[tuple[int, int]] = []
    for start, end in spans:
        is_directive = _DIRECTIVE_LINE.fullmatch(text, start, end)
        label = _LINE_LABEL.match(text, start, end)
        if group and (is_directive or label or per_line):
            yield group
            group = []
        if not is_directive:
            group.append((label.end() if label else start, end))
    if group:
        yield group


def _translate_lines(
    text: str, spans: list[tuple[int, int]], translator: InlineTranslator
) -> _Edit:
    start, end = spans[0][0], spans[-1][1]
    # Trailing spaces are kept, because two of them are a hard line break.
    lines = [text[line_start : text.index("\n", line_start)] for line_start, _ in spans[:-1]]
    source = "\n".join([*lines, text[spans[-1][0] : end]])
    if (target := translator.translate(source)) == source:
        return _Edit(start, end, text[start:end])
    prefix = _get_line_prefix(text, spans[-1][0])
    if "#" in prefix:  # A heading's text starts no block, but its final "#" would be dropped.
        return _Edit(start, end, re.sub(r"(?<= )#(?=#*$)", r"\\#", target))
    target = _BLOCK_START.sub(lambda match: (match[1] or "") + "\\", target)
    return _Edit(start, end, target.replace("\n", "\n" + prefix))


def _get_line_prefix(text: str, offset: int) -> str:
    return text[text.rfind("\n", 0, offset) + 1 : offset]
