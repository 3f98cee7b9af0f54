"""The interface between a format's filter and the translations of its text units.

A filter is one function that rewrites a file, and passes each text unit to its `FilterContext`.
It runs once to extract the units and again for each merge, so the two cannot disagree.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from dragoman.core.common.types import LanguagePair
from dragoman.core.documents.inline import (
    Atom,
    Node,
    Pair,
    decode_nodes,
    encode_nodes,
    get_text,
    has_letters,
    remove_tag_characters,
    repair_tags,
    strip_nodes,
)
from dragoman.core.documents.locales import DocumentLocale, get_locale

# XML forbids these characters, and no other format needs them.
_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass
class FilterContext:
    file_name: str
    languages: LanguagePair
    per_line: bool = False
    translations: Mapping[str, str] | None = None  # By source text. None during extraction.
    units: dict[str, int | None] = field(default_factory=dict)  # With their line numbers.
    warnings: list[str] = field(default_factory=list)

    @property
    def is_extracting(self) -> bool:
        return self.translations is None

    @property
    def target_locale(self) -> DocumentLocale | None:
        return get_locale(self.languages[1])

    @property
    def changes_direction(self) -> bool:
        source, target = map(get_locale, self.languages)
        return bool(target and target.is_right_to_left != bool(source and source.is_right_to_left))

    def add_warning(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def translate_text(self, text: str, line_number: int | None = None) -> str:
        """Translates a text unit that has no inline markup. Its surrounding whitespace is kept."""
        return self._translate_unit(remove_tag_characters(text), line_number)

    def translate_nodes[T](
        self, nodes: Sequence[Node[T]], postprocess: Callable[[str], str] = str
    ) -> list[Node[T]] | None:
        """Translates a paragraph, or returns None if the filter should leave it as it is.

        `postprocess` is applied to the tagged translation.
        """
        if not has_letters(get_text(nodes)):
            return None
        leading, central, trailing = strip_nodes(nodes)
        if len(central) == 1 and isinstance(pair := central[0], Pair):
            children = self.translate_nodes(pair.children, postprocess)
            if children is None:
                return None
            return [*leading, replace(pair, children=children), *trailing]
        table: list[Atom[T] | Pair[T]] = []
        source = encode_nodes(central, table)
        if (target := self._translate_unit(source)) == source:
            return None
        return [*leading, *decode_nodes(postprocess(target), table), *trailing]

    def _translate_unit(self, text: str, line_number: int | None = None) -> str:
        source = text.strip()
        if not has_letters(source):
            return text
        if self.translations is None:
            self.units.setdefault(source, line_number)
            return text
        target = repair_tags(source, self.translations[source].strip())
        if "\r" not in source:
            target = re.sub("\r\n?", "\n", target)
        if "\n" not in source:
            target = target.replace("\n", " ")
        target = _CONTROL_CHARACTER.sub(lambda match: match[0] * (match[0] in source), target)
        return text.replace(source, target, 1)
