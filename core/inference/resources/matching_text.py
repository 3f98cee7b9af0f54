"""The forms in which typed text is compared with memories and glossaries."""

import regex

from dragoman.core.text.edits import apply_edits
from dragoman.core.text.inline_tags import TagType
from dragoman.core.text.line_wrapping import find_unwrap_edits
from dragoman.core.text.unicode import UNSPACED, collapse_whitespace, normalize_nfc

# A word, or any other single grapheme. Hangul is split too, since particles attach to its words.
TOKEN = regex.compile(rf"[\w--[{UNSPACED}\p{{Hangul}}]]+|(?=\S)\X", regex.V1)
# A FIELD tag is not formatting: it stands for a word.
FORMATTING_TAG = regex.compile(f"[{TagType.OPEN}{TagType.CLOSE}{TagType.ANCHOR}].")

_TYPOGRAPHIC_VARIANTS = str.maketrans("’‘“”", "''\"\"", "\u00ad\u200b\ufeff")


def get_lookup_key(text: str) -> str:
    """Equal for texts that differ only in formatting, whitespace, wrapping or quote style."""
    if text.isascii():
        return collapse_whitespace(unwrap_text(text))
    text = normalize_nfc(unwrap_text(FORMATTING_TAG.sub("", text)))
    return collapse_whitespace(text.translate(_TYPOGRAPHIC_VARIANTS))


def unwrap_text(text: str) -> str:
    return apply_edits(text, find_unwrap_edits(text))
