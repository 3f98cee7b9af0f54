"""Gettext's PO files."""

import re
from collections.abc import Iterable, Iterator

lazy import polib

from dragoman.core.common.errors import DragomanError
from dragoman.core.corpus.identifiers import skip_message_keys
from dragoman.core.corpus.pair_cleaning import ParsedFile, Row


def read_po(lines: Iterable[str], file_name: str) -> ParsedFile:
    # polib ends a line at U+2028 and the like, and takes a text without a newline for a path.
    text = "".join(" ".join(line.splitlines()).replace("\0", " ") + "\n" for line in lines)
    try:
        catalog = polib.pofile(text, encoding="utf-8")
    except (OSError, ValueError, LookupError) as error:
        location = f" (line {match[1]})" if (match := re.search(r"line (\d+)", str(error))) else ""
        raise DragomanError(f"{file_name} is not a valid PO file{location}.") from None
    header = {name.lower(): value for name, value in catalog.metadata.items()}
    target = header.get("language", "")
    source = header.get("x-source-language") or ("en" if target else "")  # Gettext's convention.
    rows = (*_parse_entry(entry) for entry in catalog)
    return ParsedFile(skip_message_keys(rows), languages=(source, target))


def _parse_entry(entry: polib.POEntry) -> Iterator[Row]:
    line_number = entry.linenum or 1
    forms = [form for _, form in sorted(entry.msgstr_plural.items())] or [entry.msgstr]
    if entry.obsolete:
        yield line_number, "obsolete"
    elif entry.fuzzy:
        yield line_number, "fuzzy"
    elif not any(forms):
        yield line_number, "untranslated"
    elif len(forms) == 1:  # In a language with one form, such as Japanese, it serves any count.
        yield line_number, (entry.msgid_plural or entry.msgid, forms[0])
    elif len(forms) == 2:
        yield line_number, (entry.msgid, forms[0])
        yield line_number, (entry.msgid_plural, forms[1])
    else:  # The form that corresponds to the English plural depends on the count.
        yield line_number, "more than two plural forms"
