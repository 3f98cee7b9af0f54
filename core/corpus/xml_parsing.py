"""Parses XML without loading external resources, and extracts the text of a segment."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

lazy from lxml import etree

from dragoman.core.common.character_encoding import EncodedText, EncodingError
from dragoman.core.common.errors import DragomanError
from dragoman.core.corpus.archives import InputFile

type Element = etree._Element

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"

_SAFE_OPTIONS: dict[str, Any] = {
    "resolve_entities": "internal",
    "load_dtd": False,
    "no_network": True,
}
_CHUNK_BYTES = 1 << 16
# XML 1.0 forbids these, but translation tools write them. ESC $ and ESC ( belong to ISO 2022.
_CONTROL_CHARACTER = re.compile(
    rb"[\x01-\x08\x0b\x0c\x0e-\x1f](?!(?<=\x1b)[$(])"
    rb"|&#(?:x0*(1?[0-9a-fA-F])|0*([12]?\d|3[01]));"
)
# Word stores a non-breaking hyphen as U+001E, and an optional hyphen as U+001F.
_CONTROL_REPLACEMENTS = {0x1E: b"-", 0x1F: b""}
# These elements contain or represent the formatting codes of the original document.
_INLINE_CODE_NAMES = {"bpt", "ept", "it", "ph", "ut", "x", "bx", "ex", "sc", "ec", "cp"}
_LINE_BREAK_CODE = re.compile(r"<br\b|\\(?:n|t|line|tab|par)\b|^(?:xlf:|x-)?(?:lb|br|tab)$", re.I)
_CODE_MARKER = "\0"  # XML text cannot contain it.


def parse_xml_tree(name: str, data: bytes) -> etree._ElementTree:
    """The whole document, with its comments, processing instructions and CDATA sections."""
    with _convert_syntax_errors(name):
        parser = etree.XMLParser(strip_cdata=False, **_SAFE_OPTIONS)
        return etree.fromstring(data.lstrip(), parser).getroottree()


def iterate_elements(file: InputFile, encoding: str | None, *names: str) -> Iterator[Element]:
    """Each complete element with one of `names`, in any namespace. Earlier ones are discarded."""
    # Control characters are replaced bytewise, so UTF-16 and UTF-32 are transcoded first.
    unicode_encoding = json.detect_encoding(file.data)
    encoding = encoding or (unicode_encoding if unicode_encoding != "utf-8" else None)
    chunks: Iterator[bytes]
    if encoding:
        chunks = (chunk.encode() for chunk in EncodedText(file.data, encoding).read_chunks())
    else:
        chunks = (file.data[i : i + _CHUNK_BYTES] for i in range(0, len(file.data), _CHUNK_BYTES))
    options: dict[str, Any] = _SAFE_OPTIONS | {"remove_comments": True, "remove_pis": True}
    options |= {"tag": [f"{{*}}{name}" for name in names], "encoding": encoding and "utf-8"}
    parser: Any = etree.XMLPullParser(**options)
    with _convert_syntax_errors(file.name):
        for index, chunk in enumerate(align_chunks_to_tags(chunks)):
            parser.feed(
                _CONTROL_CHARACTER.sub(_replace_control, chunk if index else chunk.lstrip())
            )
            for _, element in parser.read_events():
                yield element
                element.clear()
                while (previous := element.getprevious()) is not None:
                    element.getparent().remove(previous)
        parser.close()


def align_chunks_to_tags(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Moves each chunk boundary to the end of a tag, so that it splits no tag or reference."""
    pending = bytearray()
    for chunk in chunks:
        if end := chunk.rfind(b">") + 1:
            yield bytes(pending) + chunk[:end]
            pending.clear()
        pending += chunk[end:]
    if pending:
        yield bytes(pending)


def get_local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def get_line_number(element: Element) -> int:
    line_number: Any = element.sourceline
    return int(line_number or 0)


def get_inherited_attribute(element: Element, *names: str) -> str:
    """The value of any of `names` on `element`, or else on its nearest ancestor that has one."""
    values = (each.get(name) for each in (element, *element.iterancestors()) for name in names)
    return next(filter(None, values), "")


def get_vendor_attribute(element: Element, local_name: str) -> str:
    """The value of the attribute `local_name` in any namespace."""
    suffix = "}" + local_name
    return next((str(value) for name, value in element.items() if str(name).endswith(suffix)), "")


def extract_text(segment: Element | None) -> str:
    """The text without inline codes and tracked deletions, which leave no double spaces."""
    if segment is None:
        return ""
    text = "".join(_iterate_text(segment))
    if _CODE_MARKER not in text:
        return text
    return re.sub(f"(?<= )(?:{_CODE_MARKER}+ +)+", "", text).replace(_CODE_MARKER, "")


def _iterate_text(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if get_local_name(child) in _INLINE_CODE_NAMES:
            hints = (child.text, *map(child.get, ("type", "ctype", "subType")))
            is_line_break = any(_LINE_BREAK_CODE.search(hint or "") for hint in hints)
            yield "\n" if is_line_break else _CODE_MARKER
        elif _is_tracked_deletion(child):
            yield _CODE_MARKER
        else:
            yield from _iterate_text(child)
        yield child.tail or ""


def _is_tracked_deletion(element: Element) -> bool:
    """As Trados and memoQ mark it."""
    return (
        element.get("mtype") == "x-sdl-deleted" or get_vendor_attribute(element, "tctype") == "del"
    )


def _replace_control(match: re.Match[bytes]) -> bytes:
    hexadecimal, decimal = match.groups()
    code_point = int(hexadecimal, 16) if hexadecimal else int(decimal) if decimal else match[0][0]
    return match[0] if code_point in b"\t\n\r" else _CONTROL_REPLACEMENTS.get(code_point, b" ")


@contextmanager
def _convert_syntax_errors(name: str) -> Iterator[None]:
    try:
        yield
    except etree.XMLSyntaxError as error:
        message = f"{name} is not valid XML: {' '.join(str(error.msg).split())}."
        is_encoding_error = re.search(r"encoding|UTF-?\d", str(error.msg), re.IGNORECASE)
        raise (EncodingError if is_encoding_error else DragomanError)(message) from None
