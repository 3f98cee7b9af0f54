"""Writes sentence pairs as TMX 1.4."""

import re
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from dragoman.core.common.atomic_write import write_atomically
from dragoman.core.common.types import LanguagePair, SentencePair

_HEADER = """<?xml version="1.0" encoding="UTF-8"?>
<tmx version="1.4">
<header creationtool="Dragoman" creationtoolversion="{version}" segtype="sentence" o-tmf="Dragoman"
 adminlang="en" srclang={source_language} datatype="plaintext"/>
<body>
"""
_INVALID_XML_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def export_tmx(pairs: Iterable[SentencePair], languages: LanguagePair, path: Path) -> None:
    """An unknown language gets a private-use tag, since TMX requires one."""
    tags = quoteattr(languages[0] or "x-source"), quoteattr(languages[1] or "x-target")
    with write_atomically(path) as temporary_path, temporary_path.open("w", -1, "utf-8") as file:
        file.write(_HEADER.format(version=version("dragoman"), source_language=tags[0]))
        for pair in pairs:
            variants = "".join(
                f"<tuv xml:lang={tag}><seg>{escape(text)}</seg></tuv>"
                for tag, text in zip(tags, pair, strict=True)
            )
            file.write(f"<tu>{_INVALID_XML_CHARACTER.sub('', variants)}</tu>\n")
        file.write("</body>\n</tmx>\n")
