"""Resolves the selected languages, model and decoder to the models that translate."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta
from PySide6.QtCore import QObject, Signal

from dragoman.core.common.languages import is_same_language
from dragoman.core.common.types import LanguagePair
from dragoman.core.models.registry import ModelEntry
from dragoman.core.models.routes import Hop, find_installed_route, list_hops
from dragoman.gui.app_context import AppContext
from dragoman.gui.settings import Setting
from dragoman.gui.translate.translation_config import ModelSource, get_metadata
lazy from dragoman.core.models.model import Model

_MAX_RECENT_COUNT = 5

_LANGUAGES = Setting[LanguagePair]("translate/languages", tuple[str, str], ("en", "fr"))
_RECENT_LANGUAGES = Setting[tuple[str, ...]](
    "translate/recent_languages",
    Annotated[tuple[str, ...], Meta(max_length=_MAX_RECENT_COUNT)],
    ("en", "fr"),
)
_PINNED_PATH = Setting[str]("translate/model", str, "", "text")  # Empty for the best route.
_PREFERRED_DECODER = Setting[str]("translate/decoder", str, "", "text")


class RouteSelector(QObject):
    """The route is the run in progress if followed, else the pinned model, else the best one.

    If that selected route has one decoder, selecting another substitutes a bundled model.
    """

    changed = Signal()  # `route`, `languages` or `decoder` changed.
    snapshot_advanced = Signal()  # `route` is a later snapshot of the same run.

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.route: tuple[ModelSource, ...] = ()
        self.selected_route: tuple[ModelSource, ...] = ()  # Before any substitution.
        self.languages: LanguagePair = ("", "")
        self.decoder = ""
        self.snapshot: Model | None = None
        self._context, self._settings = context, context.settings
        self._follows_run = False
        self._requested_decoder = ""  # For the current `selected_route` only.
        context.models_changed.connect(self._resolve_route)
        context.model_renamed.connect(self._on_model_renamed)
        context.snapshot_taken.connect(self._on_snapshot_taken)
        context.run_saved.connect(self._on_run_saved)
        context.translation_requested.connect(self.pin_model)
        self._resolve_route()

    @property
    def is_following_run(self) -> bool:
        return self._follows_run and self.snapshot is not None

    @property
    def is_substituted(self) -> bool:
        return self.route != self.selected_route

    @property
    def pinned_entry(self) -> ModelEntry | None:
        return self._context.get_model_entry(Path(self._settings.read(_PINNED_PATH)))

    @property
    def recent_languages(self) -> tuple[str, ...]:
        return self._settings.read(_RECENT_LANGUAGES)

    @property
    def selected_languages(self) -> LanguagePair:
        """Those of `selected_route`."""
        return _get_languages(self.selected_route) if self.selected_route else self.languages

    @property
    def selected_decoders(self) -> tuple[str, ...]:
        """Those of `selected_route`."""
        return get_metadata(self.selected_route[-1]).decoders if self.selected_route else ()

    def select_languages(self, languages: LanguagePair) -> None:
        """Selects the best installed route."""
        recent = dict.fromkeys(filter(None, (*languages, *self.recent_languages)))
        self._settings.write(_RECENT_LANGUAGES, tuple(recent)[:_MAX_RECENT_COUNT])
        self._select_model(languages, "")

    def select_language(self, side: int, language: str) -> None:
        """`side` is 0 for the source and 1 for the target. The other side's language swaps them."""
        source, target = self.languages
        if is_same_language(language, self.languages[1 - side]):
            source, target = target, source
        self.select_languages((source, language) if side else (language, target))

    def swap_languages(self) -> None:
        self.select_languages((self.languages[1], self.languages[0]))

    def pin_model(self, path: Path) -> None:
        if not self._context.get_model_entry(path):
            self._context.refresh_models()
        if entry := self._context.get_model_entry(path):
            self._select_model(_create_hop(entry, self.languages).languages, str(path))

    def follow_run(self) -> None:
        self._follows_run, self._requested_decoder = True, ""
        self._resolve_route()

    def select_decoder(self, decoder: str) -> None:
        self._requested_decoder = decoder
        if decoder in self.selected_decoders and decoder != "original":  # Never a default.
            self._settings.write(_PREFERRED_DECODER, decoder)
        self._resolve_route()

    def find_substitute(self, decoder: str) -> Hop | None:
        """A bundled model with `decoder`, if the selected route's only decoder is another."""
        if len(self.selected_decoders) != 1 or decoder in self.selected_decoders:
            return None
        entries = [
            e for e in self._context.models if e.is_bundled and decoder in e.metadata.decoders
        ]
        if not entries:
            return None
        languages = self.selected_languages
        return next(iter(list_hops(languages, entries)), _create_hop(entries[0], languages))

    def _select_model(self, languages: LanguagePair, pinned_path: str) -> None:
        self._settings.write(_LANGUAGES, languages)
        self._settings.write(_PINNED_PATH, pinned_path)
        self._follows_run, self._requested_decoder = False, ""
        self._resolve_route()

    def _resolve_route(self) -> None:
        previous = self.route, self.languages, self.decoder
        languages = self._settings.read(_LANGUAGES)
        self.route = self.selected_route = self._find_selected_route(languages)
        if substitute := self.find_substitute(self._requested_decoder):
            self.route = (substitute,)
        self.languages = _get_languages(self.route) if self.route else languages
        self.decoder = self._resolve_decoder()
        if (self.route, self.languages, self.decoder) != previous:
            self.changed.emit()

    def _find_selected_route(self, languages: LanguagePair) -> tuple[ModelSource, ...]:
        if self._follows_run and self.snapshot:
            return (self.snapshot,)
        if entry := self.pinned_entry:
            return (_create_hop(entry, languages),)
        route = find_installed_route(languages, self._context.models)
        return route.hops if route else ()

    def _resolve_decoder(self) -> str:
        if not self.route:
            return ""
        metadata = get_metadata(self.route[-1])
        preferences = self._requested_decoder, self._settings.read(_PREFERRED_DECODER)
        return next(
            (name for name in preferences if name in metadata.decoders), metadata.best_decoder
        )

    def _on_model_renamed(self, old_path: Path, new_path: Path) -> None:
        if self._settings.read(_PINNED_PATH) == str(old_path):
            self._settings.write(_PINNED_PATH, str(new_path))

    def _on_snapshot_taken(self, snapshot: Model | None) -> None:
        is_active = self.is_following_run and not self.is_substituted
        self.snapshot = snapshot
        if snapshot and is_active:
            self.route = self.selected_route = (snapshot,)
            self.snapshot_advanced.emit()
        elif self._follows_run:
            self._resolve_route()

    def _on_run_saved(self, path: Path) -> None:
        if self._follows_run:
            self.pin_model(path)


def _create_hop(entry: ModelEntry, preferred_languages: LanguagePair) -> Hop:
    """For `preferred_languages` if `entry` translates them, or else for its default direction."""
    return next(iter(list_hops(preferred_languages, [entry])), Hop(entry, entry.metadata.languages))


def _get_languages(route: tuple[ModelSource, ...]) -> LanguagePair:
    directions = [s.languages if isinstance(s, Hop) else s.metadata.languages for s in route]
    return directions[0][0], directions[-1][1]
