"""The catalog: ranked, downloadable models for each direction. Reading it needs no network."""

import csv
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from dragoman import assets
from dragoman.core.common.languages import get_language_key, get_language_name
from dragoman.core.common.types import LanguagePair

# Every catalog model for these languages has a target token that serves these variants.
_VARIANT_TAGS = ("pt-BR", "sr-Latn", "zh-Hant")


@dataclass(frozen=True)
class CatalogModel:
    hub_name: str
    size_bytes: int  # Approximate.
    license: str

    @property
    def name(self) -> str:
        return self.hub_name.partition("/")[2]

    def __str__(self) -> str:
        return f"{self.name}: about {format_size(self.size_bytes)}, {self.license}"


def list_catalog_languages() -> dict[str, str]:
    """English names by tag, sorted by name. A few languages are only a source, or only a target."""
    tags = {*(tag for direction in _read_catalog() for tag in direction), *_VARIANT_TAGS}
    return {tag: get_language_name(tag) for tag in sorted(tags, key=get_language_name)}


def list_candidates(languages: LanguagePair) -> tuple[CatalogModel, ...]:
    """The models that translate this direction without a pivot, best first."""
    source, target = map(get_language_key, languages)
    return tuple(_read_catalog().get((source, target), ()))


def list_catalog_directions(hub_name: str) -> list[LanguagePair]:
    return [
        direction
        for direction, candidates in _read_catalog().items()
        if any(candidate.hub_name == hub_name for candidate in candidates)
    ]


def format_size(size_bytes: int) -> str:
    if size_bytes >= 1e9:
        return f"{size_bytes / 1e9:.1f} GB"
    return f"{size_bytes / 1e6:.{0 if size_bytes >= 1e7 else 1}f} MB"


@cache
def _read_catalog() -> dict[LanguagePair, list[CatalogModel]]:
    candidates = defaultdict(list)
    with assets.CATALOG.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            model = CatalogModel(row["hub_name"], int(row["size_mb"]) * 10**6, row["license"])
            candidates[row["source"], row["target"]].append(model)
    return dict(candidates)
