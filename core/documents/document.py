"""A file whose text units have been extracted, and into which translations can be merged."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from dragoman.core.common.types import LanguagePair
from dragoman.core.documents.filter_context import FilterContext

type Filter = Callable[[FilterContext], bytes]  # Bound to the content of one file.


@dataclass(frozen=True)
class DocumentOptions:
    per_line: bool = False  # Never join lines into one sentence.
    encoding: str | None = None  # Of a text file. None detects it.


class Document:
    def __init__(
        self,
        file_name: str,
        rewrite: Filter,
        languages: LanguagePair,
        per_line: bool,
        warnings: tuple[str, ...] = (),
    ) -> None:
        self._rewrite = rewrite
        self._context_arguments = file_name, languages, per_line
        context = FilterContext(*self._context_arguments)
        rewrite(context)
        self.units = tuple(context.units)  # Distinct tagged texts, in document order.
        self.line_numbers = context.units  # Of each unit's first occurrence in plain text.
        self.warnings = (*warnings, *context.warnings)

    def merge(self, translations: Mapping[str, str]) -> bytes:
        """Returns the output file's content. `translations` has an entry for each unit."""
        return self._rewrite(FilterContext(*self._context_arguments, translations))
