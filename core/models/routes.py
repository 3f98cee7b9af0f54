"""Routes: the installed models that best translate a direction, directly or through English."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from dragoman.core.common.languages import get_language_name, is_same_language, normalize_language
from dragoman.core.common.types import LanguagePair
from dragoman.core.models.catalog import list_candidates
from dragoman.core.models.metadata_schema import get_direction_distance
from dragoman.core.models.registry import ModelEntry, list_models

PIVOT_LANGUAGE = "en"
# An unlisted pretrained model below either threshold ranks with those trained from scratch.
_MIN_PARAMETER_COUNT = 20_000_000
_MIN_VALIDATION_CHRF = 30


class QualityTier(IntEnum):
    """Scores on users' own corpora are not comparable, so models are ranked by provenance."""

    TEXTBOOK = 0
    FROM_SCRATCH = 1
    BUNDLED = 2
    PRETRAINED = 3  # Fine-tuned, or not in the catalog.
    CATALOG = 4


class Quality(NamedTuple):
    """Greater is better."""

    tier: QualityTier
    rank: int = 0  # The negated index among the catalog's candidates.


@dataclass(frozen=True)
class Hop:
    """Load it with `load_model(hop.entry.path, hop.languages)`."""

    entry: ModelEntry
    languages: LanguagePair

    @property
    def quality(self) -> Quality:
        entry, metadata = self.entry, self.entry.metadata
        hub_names = [candidate.hub_name for candidate in list_candidates(self.languages)]
        if entry.hub_name in hub_names:
            return Quality(QualityTier.CATALOG, -hub_names.index(entry.hub_name))
        if entry.is_bundled:
            return Quality(QualityTier.BUNDLED)
        if not metadata.has_subword_vocabulary:
            return Quality(QualityTier.TEXTBOOK)
        network = metadata.networks[metadata.best_decoder]
        is_general = (
            metadata.is_pretrained
            and network.parameter_count >= _MIN_PARAMETER_COUNT
            and (network.score is None or network.score.chrf >= _MIN_VALIDATION_CHRF)
        )
        return Quality(QualityTier.PRETRAINED if is_general else QualityTier.FROM_SCRATCH)


@dataclass(frozen=True)
class Route:
    hops: tuple[Hop, ...]  # One, or two through the pivot language.

    @property
    def languages(self) -> LanguagePair:
        return self.hops[0].languages[0], self.hops[-1].languages[1]

    @property
    def is_pivot(self) -> bool:
        return len(self.hops) > 1

    @property
    def is_general_purpose(self) -> bool:
        """Whether every hop was trained on general text, not only on a small corpus."""
        return all(hop.quality.tier >= QualityTier.PRETRAINED for hop in self.hops)

    @property
    def sort_key(self) -> tuple[int, ...]:
        return get_route_sort_key([hop.quality for hop in self.hops])

    def __str__(self) -> str:
        """Such as "French → English → German"."""
        languages = self.languages[0], *(hop.languages[1] for hop in self.hops)
        return " → ".join(map(get_language_name, languages))


def find_installed_route(
    languages: LanguagePair, entries: Sequence[ModelEntry] | None = None
) -> Route | None:
    """The best route among `entries`, by default all installed models."""
    entries = list_models() if entries is None else entries
    routes = []
    for directions in iterate_route_directions(languages):
        hops = [next(iter(list_hops(direction, entries)), None) for direction in directions]
        if all(hops):
            routes.append(Route(tuple(filter(None, hops))))
    return max(routes, key=lambda route: route.sort_key, default=None)


def list_hops(languages: LanguagePair, entries: Sequence[ModelEntry]) -> list[Hop]:
    """Each of `entries` that translates this direction without a pivot, best first."""
    distances = {}
    for entry in entries:
        all_distances = (get_direction_distance(pair, languages) for pair in entry.directions)
        if matches := [distance for distance in all_distances if distance is not None]:
            distances[entry.path] = min(matches)
    hops = [Hop(entry, languages) for entry in entries if entry.path in distances]
    return sorted(
        hops,
        key=lambda hop: (hop.quality, -distances[hop.entry.path], hop.entry.modified_at),
        reverse=True,
    )


def iterate_route_directions(languages: LanguagePair) -> Iterator[list[LanguagePair]]:
    """The hop directions of the direct route, then those of the pivot route if there is one."""
    source, target = map(normalize_language, languages)
    yield [(source, target)]
    pairs = (source, target), (source, PIVOT_LANGUAGE), (target, PIVOT_LANGUAGE)
    if not any(is_same_language(*pair) for pair in pairs):
        yield [(source, PIVOT_LANGUAGE), (PIVOT_LANGUAGE, target)]


def get_route_sort_key(qualities: Sequence[Quality]) -> tuple[int, ...]:
    """A route is as good as its weakest hop. Among equals, a direct route beats a pivot."""
    tiers = [quality.tier for quality in qualities]
    weakest_tier = min(*tiers, QualityTier.PRETRAINED)
    return weakest_tier, -len(tiers), sum(tiers), sum(quality.rank for quality in qualities)
