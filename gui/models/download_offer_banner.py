"""A banner that offers the best downloadable route for a direction, and installs it."""

from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFrame, QVBoxLayout, QWidget

from dragoman.core.common.errors import format_error
from dragoman.core.common.types import LanguagePair
from dragoman.core.models.catalog import format_size
from dragoman.core.models.download_offers import (
    DownloadOffer,
    SkippedCandidate,
    find_download_offer,
    install_route,
)
from dragoman.core.models.metadata import format_direction
from dragoman.core.models.routes import Route
from dragoman.gui import theme
from dragoman.gui.app_context import AppContext
from dragoman.gui.icons import get_icon
from dragoman.gui.models.download_progress import (
    DownloadProgress,
    DownloadProgressBar,
    ProgressReporter,
)
from dragoman.gui.settings import Setting
from dragoman.gui.widgets import (
    IconLabel,
    Severity,
    create_button,
    create_label,
    create_row_layout,
    format_tooltip,
)
from dragoman.gui.workers import Task, Worker

# Directions whose installed route is already general-purpose, and whose offer was dismissed.
DECLINED_UPGRADES = Setting[list[LanguagePair]]("models/declined_upgrades", list[LanguagePair], [])
_SUCCESS_TIMEOUT_MS = 10_000


class DownloadOfferBanner(QFrame):
    """Hidden unless a better route exists. Nothing reaches the network before the click."""

    installed = Signal(object)  # The languages. `context.models` already includes the new models.

    def __init__(self, context: AppContext, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAccessibleName("Model download")
        self.offer: DownloadOffer | None = None
        self._context = context
        self._languages: LanguagePair = "", ""
        self._reason, self._is_reason_dismissed = "", False
        self._dismissed_directions: set[LanguagePair] = set()
        self._is_result_shown = False
        self._skipped_candidates: list[SkippedCandidate] = []
        # Serial, so that a cancelled download has released its files before the next one starts.
        self.worker = Worker(self, serial=True)
        self._success_timer = QTimer(self, singleShot=True, interval=_SUCCESS_TIMEOUT_MS)
        self._success_timer.timeout.connect(self._dismiss)
        self._icon = IconLabel(get_icon("download", "accent_text"), 22)
        self.title, self.details = create_label(wrap=True), create_label(wrap=True)
        self.progress_bar = DownloadProgressBar()
        self.download_button = create_button(
            "Download", self._start_download, "Ctrl+Shift+G", icon="download", variant="primary"
        )
        self.cancel_button = create_button("Cancel", self._cancel_download)
        self.dismiss_button = create_button(
            "", self._dismiss, tip="Dismiss", icon="close", variant="flat"
        )
        self._create_layout()
        self.worker.progress_reported.connect(self._on_progress_reported)
        self.worker.succeeded.connect(self._on_succeeded)
        self.worker.failed.connect(self._on_failed)
        context.models_changed.connect(self._update_offer)
        self.hide()

    def set_languages(self, languages: LanguagePair, reason: str = "") -> None:
        """`reason` replaces the title, and overrides a dismissal. A download continues."""
        if (languages, reason) == (self._languages, self._reason):
            return
        if languages != self._languages:
            self._is_result_shown = False
        self._is_reason_dismissed = False
        self._languages, self._reason = languages, reason
        self._update_offer()

    def _create_layout(self) -> None:
        theme.set_bold_font(self.title)
        text_column = QVBoxLayout()
        text_column.setSpacing(2)
        for widget in (self.title, self.details, self.progress_bar):
            widget.setMinimumWidth(1)  # A long word, such as a URL, must not widen the window.
            text_column.addWidget(widget)
        layout = create_row_layout(
            self._icon, self.download_button, self.cancel_button, self.dismiss_button
        )
        layout.insertLayout(1, text_column, stretch=1)
        layout.setSpacing(theme.SPACING_M)
        layout.setContentsMargins(theme.SPACING_M, *[theme.SPACING_S] * 3)
        self.setLayout(layout)

    def _update_offer(self) -> None:
        if self.worker.is_busy or self._is_result_shown:
            return
        self._success_timer.stop()
        self._skipped_candidates = []
        offer = self.offer = find_download_offer(self._languages, self._context.models)
        if offer is None or self._is_dismissed(offer):
            self.hide()
            return
        direction = format_direction(offer.languages)
        if not offer.installed_route:
            title = f"{direction} needs a one-time download"
        elif offer.installed_route.is_general_purpose:
            title = f"A better model is available for {direction}"
        else:
            title = f"The {direction} model knows only simple sentences. Get one for any text"
        self._show_state(
            "info", self._reason or title, str(offer), f"Download {format_size(offer.size_bytes)}"
        )

    def _is_dismissed(self, offer: DownloadOffer) -> bool:
        if self._reason:
            return self._is_reason_dismissed
        return offer.languages in self._dismissed_directions or (
            _is_upgrade(offer) and offer.languages in self._context.settings.read(DECLINED_UPGRADES)
        )

    def _show_state(
        self, severity: Severity, title: str, details: str, button_text: str = ""
    ) -> None:
        self._success_timer.stop()
        theme.set_variant(self, f"{severity}-banner")
        icon = ("download", "accent_text") if severity == "info" else (severity, severity)
        self._icon.set_icon(get_icon(*icon))
        self.title.setText(title)
        self.details.setText(details)
        reasons = "\n".join(map(str, self._skipped_candidates))
        self.details.setToolTip(reasons and format_tooltip(reasons))
        self.download_button.setText(button_text)
        self.download_button.setAccessibleName(button_text or "Download")
        self.download_button.setVisible(bool(button_text))
        self.progress_bar.setVisible(self.worker.is_busy)
        self.cancel_button.setVisible(self.worker.is_busy)
        self.dismiss_button.setVisible(not self.worker.is_busy)
        self.show()

    def _format_details(self, status: str) -> str:
        """Names every skipped candidate, but gives only the last reason. The tooltip has all."""
        if not (skipped := self._skipped_candidates):
            return status
        names = ", ".join(candidate.name for candidate in skipped)
        return f"Skipped {names}. {skipped[-1].reason}\n{status}"

    def _start_download(self) -> None:
        assert self.offer
        self._skipped_candidates, self._is_result_shown = [], False
        self.worker.start(partial(_install_route, self.offer.languages))
        self._on_progress_reported(DownloadProgress())

    def _cancel_download(self) -> None:
        self.worker.cancel()
        self._context.refresh_models()  # The first model of a pivot route may be installed.

    def _dismiss(self) -> None:
        assert self.offer
        if not self._is_result_shown and _is_upgrade(self.offer):
            declined = self._context.settings.read(DECLINED_UPGRADES)
            self._context.settings.write(DECLINED_UPGRADES, [*declined, self.offer.languages])
        self._dismissed_directions.add(self.offer.languages)
        self._is_reason_dismissed = self.offer.languages == self._languages
        self._is_result_shown = False
        self._update_offer()

    def _on_progress_reported(self, event: DownloadProgress | SkippedCandidate) -> None:
        assert self.offer
        if isinstance(event, SkippedCandidate):
            self._skipped_candidates.append(event)
            event = DownloadProgress()
        self.progress_bar.set_progress(event)
        title = f"Downloading for {format_direction(self.offer.languages)}"
        self._show_state("info", title, self._format_details(str(event)))

    def _on_succeeded(self, route: Route) -> None:
        assert self.offer
        languages = self.offer.languages
        self._is_result_shown = True
        self._dismissed_directions.add(languages)  # Any better candidate was just skipped.
        names = " and ".join(hop.entry.name for hop in route.hops)
        self._show_state(
            "success",
            f"{route} is ready",
            self._format_details(f"It uses {names}, and works offline."),
        )
        if not self._skipped_candidates:
            self._success_timer.start()
        self._context.refresh_models()
        self.installed.emit(languages)

    def _on_failed(self, error: Exception) -> None:
        self._is_result_shown = True
        self._show_state("error", "The download failed", format_error(error), "Retry")
        self._context.refresh_models()


def _is_upgrade(offer: DownloadOffer) -> bool:
    return offer.installed_route is not None and offer.installed_route.is_general_purpose


def _install_route(languages: LanguagePair, task: Task) -> Route:
    return install_route(languages, ProgressReporter(task), task.report_progress)
