"""Selects the two columns of a table that contain the sentences."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from dragoman.core.common.errors import DragomanError
from dragoman.core.common.languages import get_language_code
from dragoman.core.common.types import LanguagePair
from dragoman.core.corpus.corpus import (
    AmbiguousCorpusError,
    AvailableReadOptions,
    CorpusReadOptions,
)
from dragoman.core.corpus.header_detection import AMBIGUOUS_CODES, Heading
from dragoman.core.corpus.identifiers import is_message_key, is_metadata_cell
from dragoman.core.corpus.language_selection import select_tags

_MAX_LABEL_LENGTH = 30
_MAX_LISTED_COLUMN_COUNT = 30
_MAJORITY_RATIO = 0.8
_SUFFIXED_TITLE_PATTERN = re.compile(r"(?P<stem>.+?)[\W_]+(?P<language>[\w-]+)\W*")


@dataclass(frozen=True)
class Column:
    index: int
    title: str
    heading: Heading
    sample: list[str]  # Its first non-empty cells.

    @property
    def label(self) -> str:
        text = " ".join((self.title or next(iter(self.sample), "")).split())
        text = text.encode(errors="replace").decode()  # Invalid bytes were escaped as surrogates.
        return text if len(text) <= _MAX_LABEL_LENGTH else text[: _MAX_LABEL_LENGTH - 1] + "…"

    @property
    def contains_metadata(self) -> bool:
        return self._is_mostly(lambda cell: is_metadata_cell(cell) or is_message_key(cell))

    @property
    def contains_identifiers(self) -> bool:
        """Whether its cells are not sentences, even if its heading names a language or a side."""
        if self.title.lower() in AMBIGUOUS_CODES:
            return self.contains_metadata
        return len(self.sample) > 1 and self._is_mostly(is_message_key)

    @property
    def is_constant(self) -> bool:
        return len(self.sample) > 2 and len(set(self.sample)) == 1

    def _is_mostly(self, predicate: Callable[[str], bool]) -> bool:
        return sum(map(predicate, self.sample)) > _MAJORITY_RATIO * len(self.sample)


def list_column_options(columns: list[Column]) -> AvailableReadOptions:
    languages = (column.heading.language for column in columns if column.heading.language)
    return AvailableReadOptions(
        columns=tuple(column.label for column in columns), languages=tuple(dict.fromkeys(languages))
    )


def select_columns(columns: list[Column], options: CorpusReadOptions) -> tuple[Column, Column]:
    """The requested columns, or those that the header names, or the only two with sentences."""
    if len(columns) < 2:
        raise DragomanError("The file has only one column. Pairs need two, or two aligned files.")
    if options.columns:
        first, second = options.columns
        if first == second or not all(1 <= number <= len(columns) for number in options.columns):
            problem = f"Columns {first} and {second} are not two of the file's columns"
            raise _create_ambiguity_error(problem, columns)
        return columns[first - 1], columns[second - 1]
    selected = (
        _select_by_language(columns, options.languages)
        or _select_by_role(columns)
        or _select_by_title_suffix(columns)
        or _select_by_content(columns)
    )
    if len(selected) != 2:
        raise _create_ambiguity_error("It is not clear which columns contain the pairs", columns)
    for column in selected:
        if column.contains_identifiers:
            problem = f"Column {column.index + 1} contains identifiers, not sentences"
            raise _create_ambiguity_error(problem, columns)
    return selected[0], selected[1]


def _create_ambiguity_error(problem: str, columns: list[Column]) -> AmbiguousCorpusError:
    labels = [f"{column.index + 1} ({column.label})" for column in columns if column.label]
    ending = ", …" if len(labels) > _MAX_LISTED_COLUMN_COUNT else "."
    message = f"{problem}. Choose two of: {', '.join(labels[:_MAX_LISTED_COLUMN_COUNT])}{ending}"
    return AmbiguousCorpusError(message, list_column_options(columns), "columns")


def _select_by_language(columns: list[Column], requested: LanguagePair | None) -> list[Column]:
    labelled = [column for column in columns if column.heading.language]
    if len(labelled) < 2:
        return []
    tags = tuple(column.heading.language for column in labelled)
    if len(set(tags)) < len(tags):
        return labelled
    sides = select_tags([tags], requested, list_column_options(columns))
    selected = [labelled[tags.index(side[0])] for side in sides]
    return _select_by_role(selected) or selected


def _select_by_role(columns: list[Column]) -> list[Column]:
    sources = [column for column in columns if column.heading.role == "source"]
    targets = [column for column in columns if column.heading.role == "target"]
    # Next to "English" and "Translation", a column titled "Source" is a citation.
    texts = [each for each in columns if each.heading.language or each.heading.role == "text"]
    if len(sources) == len(targets) == 1 and all(each in sources + targets for each in texts):
        return sources + targets
    return []


def _select_by_title_suffix(columns: list[Column]) -> list[Column]:
    """Columns titled like "label" and "label::chinese", or "name" and "name_de"."""
    columns_by_title = {column.title: column for column in columns}
    selected = []
    for column in columns:
        match = _SUFFIXED_TITLE_PATTERN.fullmatch(column.title[: 2 * _MAX_LABEL_LENGTH])
        if match and (source := columns_by_title.get(match["stem"])):
            language = match["language"]
            if get_language_code(language) and language.lower() not in AMBIGUOUS_CODES:
                selected += [source, replace(column, heading=Heading("text", language))]
    return selected


def _select_by_content(columns: list[Column]) -> list[Column]:
    """Excludes the least likely columns first, as long as two remain."""
    max_cell_count = max(len(column.sample) for column in columns)
    exclusion_filters: tuple[Callable[[Column], bool], ...] = (
        lambda column: not column.sample and not column.title,
        lambda column: column.heading.role == "metadata",
        lambda column: column.contains_metadata,
        lambda column: column.is_constant,
        lambda column: len(column.sample) < max_cell_count / 2 and not column.heading.is_recognized,
    )
    for is_excluded in exclusion_filters:
        if len(remaining := [column for column in columns if not is_excluded(column)]) >= 2:
            columns = remaining
    # Ids next to sentences are a monolingual list, not pairs.
    is_metadata = {
        column.heading.role == "metadata" or (column.contains_metadata and len(column.sample) > 1)
        for column in columns
    }
    return columns if len(is_metadata) == 1 else []
