"""Words, letter case and scripts, in any language."""

import unicodedata

import regex

# Scripts without spaces between words. Each of their characters counts as a word.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
SPACED_LETTER = rf"[[\p{{L}}\p{{M}}]--[{UNSPACED}]]"
WORD = regex.compile(rf"(?:O['’])?{SPACED_LETTER}+|(?=\p{{L}})\X", regex.V1)
LETTER = regex.compile(r"\p{L}")
LETTER_OR_DIGIT = regex.compile(rf"{SPACED_LETTER}|\d", regex.V1)
OBJECT_REPLACEMENT = "\ufffc"  # Stands for a span whose text is stored elsewhere.

_PLAIN_FORMS = str.maketrans(
    dict.fromkeys("‘’‚‛ʼ´", "'")
    | dict.fromkeys("“”„‟«»", '"')
    | dict.fromkeys("\u00ad\u200b\u200e\u200f\ufeff", "")
    | {"…": "..."}
)
_UNCASED_LETTER = regex.compile(r"\p{Lo}")


def normalize_nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def normalize_quotes(text: str) -> str:
    """Replaces typographic quotes and ellipses with ASCII, and removes invisible characters."""
    return text.translate(_PLAIN_FORMS)


def fold_case_and_quotes(text: str) -> str:
    """The same result for any letter case, quote style and Unicode composition."""
    if text.isascii():
        return text.lower()
    # By way of upper case, so that "ß" equals "SS", and Turkish "ı" and "İ" equal "I".
    folded = normalize_nfc(normalize_nfc(text).upper().casefold()).replace("i\u0307", "i")
    return normalize_quotes(folded)


def collapse_whitespace(text: str) -> str:
    return " ".join(text.split())


def is_all_caps(text: str) -> bool:
    """False for an acronym within text of an uncased script, unlike `str.isupper`."""
    return text.isupper() and len(LETTER.findall(text)) > 1 and not _UNCASED_LETTER.search(text)


def get_script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]
