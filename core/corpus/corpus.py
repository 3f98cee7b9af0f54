"""A corpus of sentence pairs, and the options with which it is read."""

import hashlib
import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from msgspec import Meta, Struct, field, to_builtins

from dragoman.core.common.errors import DragomanError
from dragoman.core.common.schema import convert_stored
from dragoman.core.common.types import LanguagePair, SentencePair

type MissingOption = Literal["part", "columns", "languages", "encoding"]  # As the flags name them.

_MAX_LISTED_LINE_COUNT = 5

_ColumnNumber = Annotated[int, Meta(ge=1)]


class StoredReadOptions(Struct, frozen=True):
    """The schema of read options in checkpoints, run records and settings."""

    paths: Annotated[tuple[str, ...], Meta(min_length=1, max_length=2)] = field(name="paths")
    member_name: str | None = field(default=None, name="part")
    columns: tuple[_ColumnNumber, _ColumnNumber] | None = field(default=None, name="columns")
    languages: tuple[str, str] | None = field(default=None, name="languages")
    swap_direction: bool = field(default=False, name="swap")
    encoding: str | None = field(default=None, name="encoding")  # Absent in version 1.


@dataclass(frozen=True)
class CorpusReadOptions:
    """One file of pairs or two aligned files, and how to read them.

    `languages` are always the source and target of the result. If the file labels its languages,
    they select and order them, and `swap_direction` has no effect. Otherwise `swap_direction`
    exchanges the two sides, and `languages` labels the result.
    """

    paths: tuple[Path, ...]
    member_name: str | None = None  # A sheet or an archive member.
    columns: tuple[int, int] | None = None  # One-based.
    languages: LanguagePair | None = None
    swap_direction: bool = False
    encoding: str | None = None  # Detected if None.

    def swapped(self) -> Self:
        """The options for the same pairs in the opposite direction."""
        return replace(
            self,
            swap_direction=not self.swap_direction,
            languages=self.languages and self.languages[::-1],
        )

    def to_json(self) -> dict[str, Any]:
        stored = StoredReadOptions(
            tuple(str(path.absolute()) for path in self.paths),
            self.member_name,
            self.columns,
            self.languages,
            self.swap_direction,
            self.encoding,
        )
        # Tuples become lists, so that the result equals what is read back from a file.
        return dict(json.loads(json.dumps(to_builtins(stored))))

    @classmethod
    def from_json(cls, value: object) -> Self:
        """Raises `DragomanError` unless `value` conforms to `StoredReadOptions`."""
        stored = convert_stored(value, StoredReadOptions, "The stored corpus reference")
        return cls(
            tuple(map(Path, stored.paths)),
            stored.member_name,
            stored.columns,
            stored.languages,
            stored.swap_direction,
            stored.encoding,
        )


@dataclass(frozen=True)
class AvailableReadOptions:
    """The values that a file offers for its read options."""

    member_names: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()  # A label for each column.
    languages: tuple[str, ...] = ()  # As the file spells them.


@dataclass(frozen=True)
class Corpus:
    """Pairs in file order. Each sentence is trimmed, and contains no tab or line break."""

    name: str
    pairs: list[SentencePair]
    languages: LanguagePair
    skipped: dict[str, list[int]]  # Line numbers by reason.
    read_options: CorpusReadOptions  # With the member and columns that were selected.
    available_options: AvailableReadOptions
    encoding: str | None = None  # As given or detected. None if the format's parser determined it.

    def compute_fingerprint(self) -> str:
        """A hash of the pairs alone."""
        digest = hashlib.sha256()
        for source, target in self.pairs:
            digest.update(f"{source}\t{target}\n".encode())
        return digest.hexdigest()

    def format_skipped_rows(self) -> list[str]:
        """One line per reason, such as "Skipped 2 rows (one side is empty): lines 4, 9"."""
        return [_format_skipped_rows(*entry) for entry in self.skipped.items()]


class AmbiguousCorpusError(DragomanError):
    """The file can be read once the read options include `missing_option`."""

    def __init__(
        self, message: str, available_options: AvailableReadOptions, missing_option: MissingOption
    ) -> None:
        super().__init__(message)
        self.available_options = available_options
        self.missing_option = missing_option


def _format_skipped_rows(reason: str, line_numbers: list[int]) -> str:
    plural = "s" if len(line_numbers) > 1 else ""
    listed = ", ".join(map(str, line_numbers[:_MAX_LISTED_LINE_COUNT]))
    ellipsis = ", …" if len(line_numbers) > _MAX_LISTED_LINE_COUNT else ""
    return f"Skipped {len(line_numbers):,} row{plural} ({reason}): line{plural} {listed}{ellipsis}"
