"""Removes line breaks, tags and entities from a sentence, so that the network reads plain text."""

import html
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import pairwise

import regex

from dragoman.core.text.edits import Edit, EditedText
from dragoman.core.text.inline_tags import TAG_PATTERN, TagType
from dragoman.core.text.line_wrapping import find_unwrap_edits
from dragoman.core.text.protected_spans import (
    ProtectedSpan,
    ProtectedSpanDetector,
    SpanType,
    merge_spans,
)
from dragoman.core.text.unicode import OBJECT_REPLACEMENT, SPACED_LETTER

_INLINE_TAG = regex.compile(TAG_PATTERN)
_ELEMENT_TAG = regex.compile(r"[<\[](/?)([a-z][\w:.-]*)", regex.I)
_ENTITY = regex.compile(r"&#?\w+;")
# Letters and other punctuation stay decoded, since a translation has its own.
_ESCAPED_CHARACTER = regex.compile(r'[&"\p{S}]')
_EMPHASIS = regex.compile(r"\*{1,3}|_{1,3}|~~")
_ASIDE = regex.compile(r" \(\p{L}[\p{L} ,'’-]*\)")
_SUPERSCRIPT = regex.compile(r"\[?\d{1,3}\]?")
_SUPERSCRIPT_BASE = regex.compile(rf"{SPACED_LETTER}|[.,;)]", regex.V1)
_VOID_ELEMENTS = frozenset("br hr img input wbr".split())
# Any other name without a closing tag is text, as in "List<T>".
_INLINE_ELEMENTS = frozenset(
    "a abbr b cite color del em font g i ins mark q s size small span strong sub sup u url".split()
)


@dataclass
class Element:
    """A pair of tags around `start:end` of the plain text, or an anchor between words.

    If the other tag of a pair is in another sentence, it is empty here.
    """

    opening: str
    closing: str
    start: int
    end: int
    children: list[Element] = field(default_factory=list)
    is_anchor: bool = False


@dataclass(frozen=True, slots=True)
class PlainText:
    content: EditedText  # Derived from the text as typed.
    spans: list[ProtectedSpan]  # In `content`.
    elements: list[Element] = field(default_factory=list)
    code_by_offset: dict[int, str] = field(default_factory=dict)  # The text of each CODE span.
    entities: dict[str, str] = field(default_factory=dict)  # Characters to be escaped again.


class _Role(Enum):
    OPEN = auto()
    CLOSE = auto()
    ANCHOR = auto()


type _Tag = tuple[ProtectedSpan, _Role, str]  # Both tags of a pair have the same string.


def remove_markup(
    text: str, detector: ProtectedSpanDetector, remove_asides: bool = False
) -> PlainText:
    """With `remove_asides`, a parenthesis of plain words becomes an anchor."""
    unwrapped = EditedText(text).apply(find_unwrap_edits(text))
    text = unwrapped.text
    spans = detector.find(text)
    if not any(kind in (SpanType.MARK, SpanType.CODE) or "&" in text[a:b] for a, b, kind in spans):
        return PlainText(unwrapped, spans)
    marks = [span for span in spans if span.kind == SpanType.MARK]
    tags = _join_superscripts(text, _find_tags(text, marks))
    if remove_asides:
        tags = sorted([*tags, *_find_asides(text, spans)], key=lambda tag: tag[0])
    edits: list[Edit] = [
        ((s.start, s.end), " " * text.startswith("<br", s.start)) for s, _, _ in tags
    ]
    code_spans, entities = [], {}
    for start, end, kind in merge_spans([span for span, _, _ in tags], spans):
        typed = text[start:end]
        if kind == SpanType.CODE or (kind == SpanType.NAME and "&" in typed):
            code_spans.append((start, end))
            edits.append(((start, end), OBJECT_REPLACEMENT))
        elif _ENTITY.fullmatch(typed) and (character := html.unescape(typed)) != typed:
            edits.append(((start, end), character))
            if _ESCAPED_CHARACTER.fullmatch(character):
                entities[character] = typed
    edits.sort()
    stripped = EditedText(text).apply(edits)
    literal_characters = set(EditedText(text).apply([(span, "") for span, _ in edits]).text)
    return PlainText(
        unwrapped.apply(edits),
        detector.find(stripped.text) if edits else spans,
        _build_elements(text, tags, stripped),
        {stripped.map_from_original(span)[0]: text[slice(*span)] for span in code_spans},
        {key: entity for key, entity in entities.items() if key not in literal_characters},
    )


def _find_tags(text: str, marks: list[ProtectedSpan]) -> list[_Tag]:
    open_brackets: list[ProtectedSpan] = []
    open_emphasis: set[str] = set()
    tags: list[_Tag] = []
    for span in marks:
        mark = text[span.start : span.end]
        if _INLINE_TAG.fullmatch(mark):
            roles = {TagType.OPEN: _Role.OPEN, TagType.CLOSE: _Role.CLOSE}
            tags.append((span, roles.get(TagType(mark[0]), _Role.ANCHOR), mark[1]))
        elif match := _ELEMENT_TAG.match(mark):
            tags += _classify_element_tag(text, span, match)
        elif mark.startswith("<!--"):
            tags.append((span, _Role.ANCHOR, ""))
        elif mark.startswith("\x1b"):
            tags.append((span, _Role.CLOSE if mark[2:-1] in ("", "0") else _Role.OPEN, "\x1b"))
        elif mark in ("[", "!["):
            open_brackets.append(span)
        elif mark.startswith("]"):
            opening = open_brackets.pop() if open_brackets else None
            if mark != "]":  # It has a link target.
                tags += [(opening, _Role.OPEN, "[")] if opening else []
                tags.append((span, _Role.CLOSE, "["))
        elif _EMPHASIS.fullmatch(mark):
            before, after = text[: span.start][-1:], text[span.end :][:1]
            if before.strip() and (
                mark in open_emphasis or not (after.isalnum() or before in "([")
            ):
                open_emphasis.discard(mark)
                tags.append((span, _Role.CLOSE, mark))
            elif after.strip() and not (before.isalnum() and mark not in text[span.end :]):
                open_emphasis.add(mark)
                tags.append((span, _Role.OPEN, mark))
    return sorted(tags, key=lambda tag: tag[0])


def list_asides(elements: list[Element]) -> list[Element]:
    """The anchors whose text is a parenthesis, and is to be translated separately."""
    asides = [element for element in elements if element.is_anchor and element.opening[:2] == " ("]
    return [*asides, *(aside for element in elements for aside in list_asides(element.children))]


def _find_asides(text: str, spans: list[ProtectedSpan]) -> list[_Tag]:
    return [
        (ProtectedSpan(first.start - 1, second.end, SpanType.MARK), _Role.ANCHOR, "")
        for first, second in pairwise(spans)
        if _ASIDE.fullmatch(text, max(first.start - 1, 0), second.end)
    ]


def _join_superscripts(text: str, tags: list[_Tag]) -> list[_Tag]:
    """Makes one anchor of a tagged number that is attached to a word, as a footnote mark is."""
    joined: list[_Tag] = []
    for span, role, key in tags:
        if joined and role == _Role.CLOSE and joined[-1][1:] == (_Role.OPEN, key):
            opening = joined[-1][0]
            is_attached = _SUPERSCRIPT_BASE.match(text[: opening.start][-1:])
            is_number = _SUPERSCRIPT.fullmatch(text, opening.end, span.start)
            if is_attached and is_number and not text[span.end :][:1].isalnum():
                joined[-1] = span._replace(start=opening.start), _Role.ANCHOR, ""
                continue
        joined.append((span, role, key))
    return joined


def _classify_element_tag(text: str, span: ProtectedSpan, match: regex.Match[str]) -> list[_Tag]:
    name = match[2].lower()
    if match[1]:
        return [(span, _Role.CLOSE, name)]
    if name in _VOID_ELEMENTS or match.string.endswith("/>"):
        return [(span, _Role.ANCHOR, name)]
    is_tag = name in _INLINE_ELEMENTS or f"/{match[2]}" in text[span.end :]
    return [(span, _Role.OPEN, name)] if is_tag else []


def _build_elements(text: str, tags: list[_Tag], stripped: EditedText) -> list[Element]:
    """The top-level elements. A tag that is not properly nested becomes an anchor."""
    length = len(stripped.text)
    root = Element("", "", 0, length)
    stack = [("", root)]
    for span, role, key in tags:
        tag, offset = text[span.start : span.end], stripped.map_from_original(span[:2])[0]
        if role == _Role.OPEN:
            element = Element(tag, "", offset, length)
            stack[-1][1].children.append(element)
            stack.append((key, element))
        elif role == _Role.CLOSE and any(key == open_key for open_key, _ in stack):
            while stack[-1][0] != key:
                _, unclosed = stack.pop()
                stack[-1][1].children += unclosed.children
                unclosed.end, unclosed.children, unclosed.is_anchor = unclosed.start, [], True
            _, element = stack.pop()
            element.closing, element.end = tag, offset
        elif role == _Role.CLOSE and len(stack) == 1:
            root.children = [Element("", tag, 0, offset, root.children)]
        else:
            stack[-1][1].children.append(Element(tag, "", offset, offset, is_anchor=True))
    return root.children
