"""The banners that say when the route does not suit the text, or is not the selected one."""

from PySide6.QtCore import QObject

from dragoman.core.common.languages import get_language_name
from dragoman.core.common.types import LanguagePair
from dragoman.gui.app_context import AppContext
from dragoman.gui.models.download_offer_banner import DownloadOfferBanner
from dragoman.gui.translate.model_picker import get_model_name
from dragoman.gui.translate.route_selector import RouteSelector
from dragoman.gui.translate.swap_detector import SwapDetector
from dragoman.gui.translate.translation_config import get_metadata
from dragoman.gui.translate.translation_controller import TranslationController
from dragoman.gui.widgets import MessageBanner

_OUT_OF_DOMAIN_REASON = "This translation is unreliable: the text needs a general-purpose model"


class RouteBanners(QObject):
    def __init__(
        self,
        context: AppContext,
        routes: RouteSelector,
        controller: TranslationController,
        swap_detector: SwapDetector,
    ) -> None:
        super().__init__(controller)
        self._routes, self._state = routes, controller.state
        self._swap_detector = swap_detector
        self._hint_inputs: object = (
            None  # `hint` is set only when these change, so dismissal lasts.
        )
        self.hint = MessageBanner()  # The source pane shows it.
        self.download = DownloadOfferBanner(context)
        self.substitution = MessageBanner()
        self.widgets = self.substitution, self.download
        self.download.installed.connect(self._on_installed)
        routes.changed.connect(self._update_substitution)
        for signal in (routes.changed, controller.changed, swap_detector.changed):
            signal.connect(self._update_hints)
        self._update_hints()

    def _update_hints(self) -> None:
        analysis, routes = self._state.analysis, self._routes
        should_swap = self._swap_detector.should_swap
        warning = None if should_swap else analysis.oov_warning
        reason = _OUT_OF_DOMAIN_REASON if warning and warning.offer_pretrained else ""
        self.download.set_languages(routes.selected_languages, reason)
        inputs = should_swap, warning, analysis.resource_error, routes.languages
        if inputs == self._hint_inputs:
            return
        self._hint_inputs = inputs
        if should_swap:
            text = f"This text seems to be {get_language_name(routes.languages[1])}."
            self.hint.show_message(text, "Swap languages", routes.swap_languages)
        elif analysis.resource_error:
            text = f"The memory and glossary are not applied. {analysis.resource_error}"
            self.hint.show_message(text, severity="error")
        elif warning and not (reason and self.download.offer):
            self.hint.show_message(warning.text, severity="warning")
        else:
            self.hint.clear()

    def _update_substitution(self) -> None:
        routes = self._routes
        if not routes.is_substituted:
            self.substitution.clear()
            return
        name, [decoder] = get_model_name(routes.selected_route[-1]), routes.selected_decoders
        direction = get_metadata(routes.route[0]).direction
        self.substitution.show_message(
            f"Switched to the bundled {direction} model, because {name} has only one decoder.",
            "Switch back",
            lambda: routes.select_decoder(decoder),
        )

    def _on_installed(self, languages: LanguagePair) -> None:
        """Releases a pinned model, unless the user has since selected other languages."""
        if languages == self._routes.selected_languages:
            self._routes.select_languages(languages)
