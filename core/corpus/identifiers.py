"""Recognizes ids, message keys and other values that are not natural language."""

import re
from collections.abc import Iterable, Iterator

from dragoman.core.common.errors import DragomanError
from dragoman.core.corpus.pair_cleaning import Row

_METADATA_PATTERN = re.compile(
    r"""[\W\d_]+                     # a number, a date, a score
      | [A-Za-z_.:\#/-]*+\d[!-~]*     # an id: s12, doc-7/seg-2, 2024-05-01T10:00
      | [0-9a-f-]{16,}               # a hash
      | [a-z]+(?:-[a-z]+)+           # a slug
      | (?:CC[- ]?BY|CC0|https?://|\[sound:).*""",
    re.VERBOSE,
)
_MESSAGE_KEY_PATTERN = re.compile(
    r"""[A-Za-z][A-Za-z0-9.:-]*_[A-Za-z0-9_.:-]+   # btn_create, IDS_OPEN
      | [A-Za-z]{3,}(?:[.:][A-Za-z0-9-]{2,})+      # menu.file.open
      | [a-z]{2,}(?:[A-Z][a-z]+)+                  # openFile""",
    re.VERBOSE,
)
_MAX_IDENTIFIER_LENGTH = 200


def is_message_key(text: str) -> bool:
    return len(text) <= _MAX_IDENTIFIER_LENGTH and bool(_MESSAGE_KEY_PATTERN.fullmatch(text))


def is_metadata_cell(cell: str) -> bool:
    """Whether `cell` is an id, a number, a date, a link or an attribution."""
    return bool(_METADATA_PATTERN.fullmatch(cell.strip()))


def skip_message_keys(rows: Iterable[Row]) -> Iterator[Row]:
    """Raises `DragomanError` at the end if keys predominate, as in a monolingual catalog."""
    pair_count, keys = 0, []
    for line_number, content in rows:
        if not isinstance(content, str):
            pair_count += 1
            source, target = content[0].strip(), content[1].strip()
            # A file name or a product name has the form of a key on both sides.
            if is_message_key(source) and not is_message_key(target):
                keys.append(source)
                content = "source is a message key"
        yield line_number, content
    if len(keys) > pair_count / 2:
        raise DragomanError(
            f"The file's sources are message keys, not sentences ({len(keys):,} of {pair_count:,}, "
            f"such as {keys[0]}). Export it with the source text."
        )
