"""TBX termbases, in the 2008 and the 2019 versions of the standard."""

from collections.abc import Iterator

from dragoman.core.corpus.archives import InputFile
from dragoman.core.corpus.translation_units import TranslationUnit, create_unit
from dragoman.core.corpus.xml_parsing import (
    XML_LANG,
    Element,
    extract_text,
    get_inherited_attribute,
    get_line_number,
    iterate_elements,
)

_STATUS_NOTE_TYPES = {"administrativeStatus", "normativeAuthorization", "usageStatus"}
_DEPRECATED_STATUSES = ("deprecated", "superseded", "notrecommended", "obsolete", "forbidden")


def parse_tbx(file: InputFile, encoding: str | None) -> Iterator[TranslationUnit]:
    """One unit per concept, with its preferred term in each language."""
    for entry in iterate_elements(file, encoding, "termEntry", "conceptEntry"):
        variants = []
        for section in entry.iterchildren("{*}langSet", "{*}langSec"):
            terms = sorted(
                section.iter("{*}term"), key=lambda term: "preferred" not in _get_status(term)
            )
            language = section.get(XML_LANG)
            for term in terms:
                if _get_status(term).startswith(_DEPRECATED_STATUSES):
                    yield TranslationUnit(get_line_number(term), (), "deprecated term")
                elif language:
                    variants.append((language, extract_text(term)))
                    language = None
                else:
                    yield TranslationUnit(get_line_number(term), (), "synonym")
        source_language = get_inherited_attribute(entry, XML_LANG)
        yield create_unit(get_line_number(entry), variants, source_language)


def _get_status(term: Element) -> str:
    """In lower case, such as "preferredterm-admn-sts", or "" if the term has none."""
    notes = (*group.iter("{*}termNote") for group in term.itersiblings())
    statuses = (note.text for note in notes if note.get("type") in _STATUS_NOTE_TYPES)
    return (next(statuses, None) or "").replace(" ", "").strip().lower()
