"""Converts between a paragraph's inline structure and tagged text, for every format."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from dragoman.core.common.errors import DragomanError
from dragoman.core.text.inline_tags import MAX_TAG_COUNT, InlineTag, TagType, parse_tagged_text

type Node[T] = str | Atom[T] | Pair[T]

_TAG_CHARACTER = re.compile(f"[{''.join(TagType)}]")


@dataclass
class Atom[T]:
    """Content that is never translated. A field stands for a word; an anchor does not."""

    value: T
    is_field: bool = False


@dataclass
class Pair[T]:
    """Markup that encloses text, such as bold or a link."""

    value: T
    children: list[Node[T]] = field(default_factory=list)


def get_text[T](nodes: Sequence[Node[T]]) -> str:
    return "".join(
        node if isinstance(node, str) else get_text(node.children)
        for node in nodes
        if not isinstance(node, Atom)
    )


def has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def remove_tag_characters(text: str) -> str:
    """Keeps the noncharacters in a file's own text from being parsed as tags."""
    return _TAG_CHARACTER.sub("", text)


def encode_nodes[T](nodes: Sequence[Node[T]], table: list[Atom[T] | Pair[T]]) -> str:
    """Returns tagged text. Each tag's id is the index at which its node is appended to `table`."""
    parts = []
    for node in nodes:
        if isinstance(node, str):
            parts.append(remove_tag_characters(node))
            continue
        tag_id = len(table)
        if tag_id == MAX_TAG_COUNT:
            raise DragomanError(f"A paragraph has over {MAX_TAG_COUNT:,} inline elements.")
        table.append(node)
        if isinstance(node, Atom):
            parts.append(str(InlineTag(TagType.FIELD if node.is_field else TagType.ANCHOR, tag_id)))
        else:
            content = encode_nodes(node.children, table)
            parts.append(
                f"{InlineTag(TagType.OPEN, tag_id)}{content}{InlineTag(TagType.CLOSE, tag_id)}"
            )
    return "".join(parts)


def decode_nodes[T](text: str, table: Sequence[Atom[T] | Pair[T]]) -> list[Node[T]]:
    """The inverse of `encode_nodes`. Tags must be valid: see `repair_tags`."""
    stack: list[list[Node[T]]] = [[]]
    for part in parse_tagged_text(text):
        if isinstance(part, str):
            stack[-1].append(part)
        elif part.type is TagType.CLOSE:
            stack.pop()
        elif isinstance(node := table[part.id], Atom):
            stack[-1].append(node)
        else:
            pair = replace(node, children=[])
            stack[-1].append(pair)
            stack.append(pair.children)
    return stack[0]


def repair_tags(source: str, translation: str) -> str:
    """Returns `translation` with each tag of `source` exactly once, whatever an edit did to them.

    A pair nests only in pairs that enclose it in `source`. Anchors keep their source order, because
    some start or end a range. Missing tags are appended.
    """
    source_tags = [part for part in parse_tagged_text(source) if isinstance(part, InlineTag)]
    positions = {tag: index for index, tag in enumerate(source_tags)}
    anchors = (tag for tag in source_tags if tag.type is TagType.ANCHOR)
    unused = {tag for tag in source_tags if tag.type is not TagType.CLOSE}
    pending_closes: list[InlineTag] = []

    def repair_parts() -> Iterator[str | InlineTag]:
        for part in [*parse_tagged_text(translation), None, *source_tags]:
            if isinstance(part, str):
                yield remove_tag_characters(part)
            elif part is None or part in pending_closes:
                while pending_closes:
                    yield (closed := pending_closes.pop())
                    if closed == part:
                        break
            elif part in unused:
                unused.remove(part)
                if part.type is TagType.OPEN:
                    while pending_closes and not encloses(pending_closes[-1].id, part):
                        yield pending_closes.pop()
                    pending_closes.append(InlineTag(TagType.CLOSE, part.id))
                yield next(anchors) if part.type is TagType.ANCHOR else part

    def encloses(pair_id: int, tag: InlineTag) -> bool:
        start = positions[InlineTag(TagType.OPEN, pair_id)]
        return start < positions[tag] < positions[InlineTag(TagType.CLOSE, pair_id)]

    return "".join(map(str, repair_parts()))


def strip_nodes[T](nodes: Sequence[Node[T]]) -> tuple[list[Node[T]], ...]:
    """Splits `nodes` into leading, central and trailing ones. Only the central ones hold words."""
    indices = [index for index, node in enumerate(nodes) if _has_content(node)]
    if not indices:
        return list(nodes), [], []
    start, end = indices[0], indices[-1] + 1
    return list(nodes[:start]), list(nodes[start:end]), list(nodes[end:])


def _has_content[T](node: Node[T]) -> bool:
    if isinstance(node, str):
        return bool(node.strip())
    return node.is_field if isinstance(node, Atom) else any(map(_has_content, node.children))
