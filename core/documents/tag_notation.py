"""The notation in which a reviewer edits inline tags: ‹1›bold‹/1›, and ‹2/› for an image."""

import re

from dragoman.core.text.inline_tags import InlineTag, TagType, parse_tagged_text

NOTATION_PATTERN = r"‹/?\d+/?›"


def format_tags(text: str) -> str:
    parts = parse_tagged_text(text)
    return "".join(part if isinstance(part, str) else _format_tag(part) for part in parts)


def parse_tags(text: str, source: str) -> str:
    """The inverse of `format_tags`. Notation that names no tag of `source` remains text."""
    parts = parse_tagged_text(source)
    tags = {_format_tag(part): str(part) for part in parts if isinstance(part, InlineTag)}
    return re.sub(NOTATION_PATTERN, lambda match: tags.get(match[0], match[0]), text)


def _format_tag(tag: InlineTag) -> str:
    template = {TagType.OPEN: "‹{}›", TagType.CLOSE: "‹/{}›"}.get(tag.type, "‹{}/›")
    return template.format(tag.id + 1)
