"""Terminal punctuation, which is carried by rule."""

import regex

from dragoman.core.common.languages import get_language_code
from dragoman.core.text.edits import Edit

FULL_STOPS = ".。．।۔։።"
COMMAS = ",，、،"

_TERMINALS = rf"{FULL_STOPS}{COMMAS}!！?？؟:：;；؛…‼⁇⁈⁉"
# Searched from the end of the text. A dash that ends a sentence marks an interruption.
_TERMINAL = regex.compile(rf"(?r)\s*(?:[{_TERMINALS}](?:\s?[{_TERMINALS}])*|[—–]+|--+)\Z")
_QUOTED_TERMINAL = regex.compile(rf"""(?r)([{_TERMINALS}]+)(?:\s?["”“»«’')\]」』）])+\Z""")
_TO_ASCII = str.maketrans(
    dict.fromkeys(FULL_STOPS, ".")
    | dict.fromkeys(COMMAS, ",")
    | dict(zip("！？؟：；؛", "!??:;;", strict=True))
    | {"…": "...", "‼": "!!", "⁇": "??", "⁈": "?!", "⁉": "!?"}
)
_FULL_WIDTH = str.maketrans("!?:;", "！？：；")
_ARABIC = str.maketrans("?;", "؟؛")
_FROM_ASCII = {
    **dict.fromkeys(["ja", "yue", "zh"], _FULL_WIDTH),
    **dict.fromkeys(["ar", "fa", "ur"], _ARABIC),
    "el": str.maketrans("?;", ";·"),
}


def find_terminal_start(text: str, start: int = 0, end: int | None = None) -> int:
    """The offset of the punctuation that ends `text[start:end]`, with any space before it."""
    end = len(text) if end is None else end
    match = _TERMINAL.match(text, start, end)
    return match.start() if match else end


def normalize_terminal(terminal: str, language: str = "") -> str:
    """The ASCII form, without spaces."""
    normalized = "".join(terminal.split()).translate(_TO_ASCII)
    return "?" if normalized == ";" and get_language_code(language) == "el" else normalized


def ends_with_quoted_terminal(text: str) -> bool:
    return _QUOTED_TERMINAL.match(text) is not None


def localize_terminal(normalized: str, language: str) -> str:
    """Writes question marks, exclamation marks, colons and semicolons as `language` does."""
    code = get_language_code(language) or ""
    if code == "fr" and normalized.startswith(("!", "?", ":", ";")):
        return f"\u00a0{normalized}"
    return normalized.translate(_FROM_ASCII.get(code, {}))


def find_terminal_edits(translation: str, terminal: str) -> list[Edit]:
    """Makes `translation` end with `terminal`.

    For a plain full stop, the network's own choice of a full stop, "!" or "?" is kept.
    """
    start, expected = find_terminal_start(translation), normalize_terminal(terminal)
    quoted = _QUOTED_TERMINAL.match(translation)
    actual = normalize_terminal(quoted[1] if quoted else translation[start:])
    is_equivalent = actual == expected or (expected == "." and actual in ("!", "?"))
    lacks_space = terminal[:1].isspace() and not quoted and not translation[start:][:1].isspace()
    return [] if is_equivalent and not lacks_space else [((start, len(translation)), terminal)]
