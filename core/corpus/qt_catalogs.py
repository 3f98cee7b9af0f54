"""Qt Linguist's TS files."""

from collections.abc import Iterator

from dragoman.core.common.types import SentencePair
from dragoman.core.corpus.archives import InputFile
from dragoman.core.corpus.pair_cleaning import SkipReason
from dragoman.core.corpus.translation_units import TranslationUnit
from dragoman.core.corpus.xml_parsing import (
    Element,
    extract_text,
    get_inherited_attribute,
    get_line_number,
    iterate_elements,
)


def parse_qt_catalog(file: InputFile, encoding: str | None) -> Iterator[TranslationUnit]:
    for message in iterate_elements(file, encoding, "message"):
        source = get_inherited_attribute(message, "sourcelanguage") or "en"  # Qt's convention.
        target = get_inherited_attribute(message, "language")
        tags = source, "" if target == source else target
        yield TranslationUnit(get_line_number(message), tags, _parse_message(message))


def _parse_message(message: Element) -> SentencePair | SkipReason:
    translation = message.find("translation")
    if translation is None or not extract_text(translation).strip():
        return "untranslated"
    if status := translation.get("type"):
        return "fuzzy" if status == "unfinished" else "obsolete"
    forms = translation.findall("numerusform") or [translation]
    if len(forms) > 1:  # One source, such as "%n file(s)", stands for all of them.
        return "several plural forms"
    longest_variant = next(forms[0].iterchildren("lengthvariant"), forms[0])
    return extract_text(message.find("source")), extract_text(longest_variant)
