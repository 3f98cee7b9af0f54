"""Detects a corpus file's format from its suffix or its first bytes."""

import json
import re
from enum import Enum, auto

from dragoman.core.corpus import anki
from dragoman.core.corpus.archives import WORKBOOK_SUFFIXES, InputFile


class CorpusFormat(Enum):
    PLAIN_TEXT = auto()  # Delimited, or one of two aligned files.
    ANKI = auto()
    WORKBOOK = auto()
    JSON = auto()
    PO = auto()
    TMX = auto()
    XLIFF = auto()
    TBX = auto()
    QT_LINGUIST = auto()
    OTHER_MARKUP = auto()


PREFIX_BYTES = 1 << 16

_FORMATS_BY_SUFFIX = {
    **dict.fromkeys(WORKBOOK_SUFFIXES, CorpusFormat.WORKBOOK),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), CorpusFormat.JSON),
    ".tmx": CorpusFormat.TMX,
    **dict.fromkeys((".xlf", ".xliff", ".sdlxliff", ".mqxliff"), CorpusFormat.XLIFF),
    ".tbx": CorpusFormat.TBX,
    ".po": CorpusFormat.PO,
}
# ".ts" is also the code of Tsonga, so Qt's files are detected by their content.
SUFFIXES = (".tsv", ".csv", ".txt", ".tab", *_FORMATS_BY_SUFFIX, ".ts", ".xml")

_XML_PROLOG = r"(?:<!--.*?-->\s*|<[?!][^<]*+)*+"
_SIGNATURES = {
    CorpusFormat.ANKI: anki.DIRECTIVE_PATTERN,
    CorpusFormat.TMX: re.compile(_XML_PROLOG + r"<tmx\b", re.DOTALL),
    CorpusFormat.XLIFF: re.compile(_XML_PROLOG + r"<(?:\w+:)?xliff\b", re.DOTALL),
    CorpusFormat.TBX: re.compile(_XML_PROLOG + r"<(?:tbx|martif)\b", re.DOTALL),
    CorpusFormat.QT_LINGUIST: re.compile(_XML_PROLOG + r"<TS\b", re.DOTALL),
    CorpusFormat.OTHER_MARKUP: re.compile(r"<\?xml |<!doctype |<html\b", re.IGNORECASE),
    CorpusFormat.JSON: re.compile(r'(?:\[\s*)?\{\s*"[^"\n]*"\s*:'),
    CorpusFormat.PO: re.compile(r'(?:#.*\s+)*+msg(?:id|ctxt) "'),
}


def detect_format(file: InputFile) -> CorpusFormat:
    if corpus_format := _FORMATS_BY_SUFFIX.get(file.suffix):
        return corpus_format
    prefix = decode_prefix(file).lstrip()
    matches = (each for each, signature in _SIGNATURES.items() if signature.match(prefix))
    return next(matches, CorpusFormat.PLAIN_TEXT)


def decode_prefix(file: InputFile) -> str:
    """The file's beginning. Only its ASCII characters are reliable."""
    return file.data[:PREFIX_BYTES].decode(json.detect_encoding(file.data), "replace")
