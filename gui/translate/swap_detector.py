"""Detects that the source text is in the target language."""

from PySide6.QtCore import QObject, Signal

from dragoman.gui.translate.route_selector import RouteSelector
from dragoman.gui.translate.translation_controller import TranslationController
from dragoman.gui.workers import Worker
lazy from dragoman.core.inference.language_detection import should_swap_languages


class SwapDetector(QObject):
    """It has its own worker, so that loading its model never delays a translation."""

    changed = Signal()

    def __init__(self, controller: TranslationController, routes: RouteSelector) -> None:
        super().__init__(controller)
        self.should_swap = False
        self.worker = Worker(self, serial=True)
        self._state, self._routes = controller.state, routes
        self._text, self._languages = "", routes.languages  # Of the latest detection.
        self.worker.succeeded.connect(self._set_result)
        self.worker.failed.connect(controller.failed)
        controller.changed.connect(self._start_detection)

    def _start_detection(self) -> None:
        state, text, languages = self._state, self._state.text, self._routes.languages
        if (text, languages) == (self._text, self._languages):
            return
        if not text or languages != self._languages:
            self.worker.cancel()
            self._text, self._languages = "", languages
            self._set_result(False)
        segment = state.focused_segment
        is_translated = state.is_current and (not segment or segment.is_translated)
        if text and (is_translated or not self._routes.route):
            self._text = text
            self.worker.start(lambda task: should_swap_languages(text, languages))

    def _set_result(self, should_swap: bool) -> None:
        if should_swap != self.should_swap:
            self.should_swap = should_swap
            self.changed.emit()
