"""TMX translation memories."""

from collections.abc import Iterator

from dragoman.core.corpus.archives import InputFile
from dragoman.core.corpus.translation_units import TranslationUnit, create_unit
from dragoman.core.corpus.xml_parsing import (
    XML_LANG,
    extract_text,
    get_line_number,
    get_local_name,
    iterate_elements,
)


def parse_tmx(file: InputFile, encoding: str | None) -> Iterator[TranslationUnit]:
    source_language = ""
    for element in iterate_elements(file, encoding, "header", "tu"):
        if get_local_name(element) == "header":
            source_language = element.get("srclang", "")
            continue
        variants = [
            (tag, extract_text(next(variant.iterchildren("{*}seg"), None)))
            for variant in element.iterchildren("{*}tuv")
            if (tag := variant.get(XML_LANG) or variant.get("lang"))  # TMX 1.1 uses `lang`.
        ]
        yield create_unit(get_line_number(element), variants, source_language)
