"""Offers to download a better route than the installed one, and their installation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from dragoman.core.common.errors import DragomanError
from dragoman.core.common.types import LanguagePair
from dragoman.core.models.catalog import CatalogModel, format_size, list_candidates
from dragoman.core.models.metadata_schema import format_direction
from dragoman.core.models.registry import ModelEntry, list_models
from dragoman.core.models.routes import (
    Quality,
    QualityTier,
    Route,
    find_installed_route,
    get_route_sort_key,
    iterate_route_directions,
    list_hops,
)
lazy from dragoman.core.models.hub_client import DownloadInterruptedError
lazy from dragoman.core.models.installation import install_model

# Catalog sizes are estimates. A download may exceed the largest offered size by this factor.
_SIZE_TOLERANCE = 1.3


class NoCatalogModelError(DragomanError):
    def __init__(self, languages: LanguagePair) -> None:
        super().__init__(f"The catalog has no model for {format_direction(languages)}.")


@dataclass(frozen=True)
class SkippedCandidate:
    name: str
    reason: str

    def __str__(self) -> str:
        return f"Skipped {self.name}. {self.reason}"


@dataclass(frozen=True)
class HopPlan:
    languages: LanguagePair
    installed_quality: Quality | None
    candidates: tuple[CatalogModel, ...]  # Those better than the installed model, best first.

    @property
    def best_quality(self) -> Quality | None:
        return Quality(QualityTier.CATALOG) if self.candidates else self.installed_quality


@dataclass(frozen=True)
class DownloadOffer:
    languages: LanguagePair
    plans: tuple[tuple[HopPlan, ...], ...]  # The best route, then its fallback if there is one.
    installed_route: Route | None

    @property
    def models(self) -> list[CatalogModel]:
        """What is downloaded if every first choice is available."""
        return [hop.candidates[0] for hop in self.plans[0] if hop.candidates]

    @property
    def fallback_models(self) -> list[CatalogModel]:
        candidates = (model for plan in self.plans for hop in plan for model in hop.candidates)
        return [model for model in dict.fromkeys(candidates) if model not in self.models]

    @property
    def size_bytes(self) -> int:
        return sum(model.size_bytes for model in self.models)

    @property
    def max_size_bytes(self) -> int:
        """The total if the largest fallbacks are needed."""
        return max(
            sum(max((model.size_bytes for model in hop.candidates), default=0) for hop in plan)
            for plan in self.plans
        )

    def __str__(self) -> str:
        """All that the user agrees to: names, sizes and licenses, including the fallbacks'."""
        names = " and ".join(model.name for model in self.models)
        text = f"{names}: about {format_size(self.size_bytes)}, {_join_licenses(self.models)}."
        if fallbacks := self.fallback_models:
            size, licenses = format_size(self.max_size_bytes), _join_licenses(fallbacks)
            text += f" If unavailable, the next best is used: up to {size}, {licenses}."
        return text


def find_download_offer(
    languages: LanguagePair, entries: Sequence[ModelEntry] | None = None
) -> DownloadOffer | None:
    """None unless the catalog has a better route than `entries`, by default all installed."""
    entries = list_models() if entries is None else entries
    installed_route = find_installed_route(languages, entries)
    installed_key = installed_route.sort_key if installed_route else ()
    plans = []
    for directions in iterate_route_directions(languages):
        plan = tuple(_plan_hop(direction, entries) for direction in directions)
        qualities = [hop.best_quality for hop in plan if hop.best_quality]
        if len(qualities) == len(plan) and get_route_sort_key(qualities) > installed_key:
            plans.append(plan)
    return DownloadOffer(languages, tuple(plans), installed_route) if plans else None


def list_route_candidates(languages: LanguagePair) -> list[tuple[LanguagePair, CatalogModel]]:
    """The catalog's models and their directions: those of the best route, then the fallbacks."""
    offer = find_download_offer(languages, entries=[])
    if offer is None:
        raise NoCatalogModelError(languages)
    best_route = [(hop.languages, hop.candidates[0]) for hop in offer.plans[0]]
    candidates = [
        (hop.languages, model) for plan in offer.plans for hop in plan for model in hop.candidates
    ]
    return list(dict.fromkeys(best_route + candidates))


def install_route(
    languages: LanguagePair,
    report_progress: Callable[[int, int], None] = lambda done_bytes, total_bytes: None,
    report_message: Callable[[SkippedCandidate], None] = lambda skipped: None,
) -> Route:
    """Installs the best available route, and reports each candidate that it skips.

    `report_progress` counts the bytes of the current model, and may raise to cancel. Raises if
    nothing better could be installed. An interrupted transfer raises too, and skips nothing: the
    next call resumes it.
    """
    offer = find_download_offer(languages)
    if offer is None:
        if (route := find_installed_route(languages)) and route.is_general_purpose:
            return route
        raise NoCatalogModelError(languages)
    last_reason = ""

    def install_hop(hop: HopPlan) -> bool:
        """Returns whether the hop has a model afterwards."""
        nonlocal last_reason
        for candidate in hop.candidates:
            max_size_bytes = round(offer.max_size_bytes * _SIZE_TOLERANCE)
            try:
                install_model(candidate.hub_name, hop.languages, report_progress, max_size_bytes)
            except DownloadInterruptedError:
                raise
            except DragomanError as error:
                last_reason = str(error)
                report_message(SkippedCandidate(candidate.name, last_reason))
            else:
                return True
        return hop.installed_quality is not None

    installed_key = offer.installed_route.sort_key if offer.installed_route else ()
    for plan in offer.plans:
        route = find_installed_route(languages) if all(map(install_hop, plan)) else None
        if route and route.sort_key > installed_key:
            return route
    raise DragomanError(
        f"No {'better ' if installed_key else ''}model for {format_direction(languages)} "
        f"could be installed. {last_reason}"
    )


def _plan_hop(languages: LanguagePair, entries: Sequence[ModelEntry]) -> HopPlan:
    installed_quality = next((hop.quality for hop in list_hops(languages, entries)), None)
    candidates = list_candidates(languages)
    if installed_quality and installed_quality.tier == QualityTier.CATALOG:
        candidates = candidates[: -installed_quality.rank]
    return HopPlan(languages, installed_quality, candidates)


def _join_licenses(models: Sequence[CatalogModel]) -> str:
    return " or ".join(dict.fromkeys(model.license for model in models))
