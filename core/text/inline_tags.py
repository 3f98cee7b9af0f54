"""A document's inline formatting, encoded in a string so that it can accompany the text.

A tag is two code points: a Unicode noncharacter for its type, then a private-use character for its
index. A translation contains each tag of its source exactly once, with pairs properly nested.
"""

import re
from enum import StrEnum
from typing import NamedTuple

MAX_TAG_COUNT = 0xFFFE
TAG_PATTERN = "[\ufdd0-\ufdd3][\U000f0000-\U000ffffd]"

_FIRST_INDEX_CODE_POINT = 0xF0000
_TAG = re.compile(f"({TAG_PATTERN})")


class TagType(StrEnum):
    OPEN = "\ufdd0"
    CLOSE = "\ufdd1"  # Has the index of its OPEN tag.
    ANCHOR = "\ufdd2"  # Stands between words: an image, a footnote reference, a bookmark.
    FIELD = "\ufdd3"  # Stands for a word: a variable, a page number, inline code.


class InlineTag(NamedTuple):
    type: TagType
    id: int

    def __str__(self) -> str:
        return self.type + chr(_FIRST_INDEX_CODE_POINT + self.id)


def parse_tagged_text(text: str) -> list[str | InlineTag]:
    """The tags and the non-empty runs of text between them."""
    return [
        InlineTag(TagType(part[0]), ord(part[1]) - _FIRST_INDEX_CODE_POINT) if index % 2 else part
        for index, part in enumerate(_TAG.split(text))
        if part
    ]


def strip_tags(text: str) -> str:
    return _TAG.sub("", text)
