"""Sets up a run for one goal: its corpora, its options, and what to expect of it."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QScrollArea

from dragoman.core.common.errors import DragomanError, format_error
from dragoman.core.corpus.corpus import Corpus
from dragoman.core.models.catalog import list_candidates
from dragoman.core.models.metadata import format_direction
from dragoman.core.training.corpus_merging import get_common_languages
from dragoman.core.training.option_validation import should_suggest_pretrained, validate_run
from dragoman.gui import theme
from dragoman.gui.app_context import AppContext
from dragoman.gui.form_widgets import MessageLabel, create_heading
from dragoman.gui.train.corpus_files import get_dropped_paths
from dragoman.gui.train.corpus_panel import CorpusPanel
from dragoman.gui.train.formatting import SEPARATOR, format_count, format_network_label
from dragoman.gui.train.goals import ADAPT, FROM_SCRATCH, Goal
from dragoman.gui.train.page import Page, create_column_layout
from dragoman.gui.train.run_form import RunForm, get_corpus_languages
from dragoman.gui.train.training_controller import TrainingController
from dragoman.gui.widgets import create_button, create_row_layout
from dragoman.gui.workers import Worker
lazy from dragoman.core.training.run_preview import RunPreview, preview_run
lazy from dragoman.gui.models.download_offer_banner import DownloadOfferBanner

_PREVIEW_DELAY_MS = 150
_FORM_WIDTH_IN_CHARACTERS = 58


class SetupPage(Page):
    start_requested = Signal(object, object)  # The options and the corpora.
    adaptation_requested = Signal(object)  # The read options of the corpora.

    def __init__(self, context: AppContext, controller: TrainingController, goal: Goal) -> None:
        super().__init__(goal.title, goal.summary)
        self._context, self._controller, self._goal = context, controller, goal
        self.corpora, self.form = CorpusPanel(context, goal), RunForm(context, goal)
        self.download_offer = DownloadOfferBanner(context) if goal is ADAPT else None
        self.message, self.preview = MessageLabel(), theme.set_variant(MessageLabel(), "secondary")
        self.adapt_button = create_button(
            "Adapt a model instead",
            lambda: self.adaptation_requested.emit(self.corpora.get_read_options()),
            "Ctrl+Shift+T",
            "With few pairs, fine-tuning a published model does far better",
        )
        self.start_button = create_button(
            "Start training", self._request_start, "Ctrl+R", "Start the run", "play", "primary"
        )
        self.preview_worker = Worker(self, serial=True)
        self._preview_timer = QTimer(self, singleShot=True, interval=_PREVIEW_DELAY_MS)
        self.setAcceptDrops(True)
        self._create_layout()
        self._preview_timer.timeout.connect(self._start_preview)
        self.preview_worker.succeeded.connect(self._show_preview)
        self.preview_worker.failed.connect(
            lambda error: self._show_message(format_error(error), "error")
        )
        self.corpora.changed.connect(self._on_corpora_changed)
        self.corpora.failed.connect(self.banner.show_error)
        self.form.changed.connect(self._validate_form)
        controller.state_changed.connect(self._validate_form)
        if self.download_offer and (selector := self.form.base_model):
            self.download_offer.installed.connect(lambda: selector.prefer_model(None))
        self.corpora.restore_corpora()

    def shutdown(self) -> None:
        self._preview_timer.stop()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(get_dropped_paths(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        self.corpora.add_files(get_dropped_paths(event))

    def _create_layout(self) -> None:
        scroll_area = QScrollArea(widgetResizable=True)
        scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll_area.setWidget(self.form)
        self.form.setAutoFillBackground(False)
        form_card, footer = theme.Card(), theme.Card()
        form_card.setFixedWidth(_FORM_WIDTH_IN_CHARACTERS * self.fontMetrics().averageCharWidth())
        form_card.column.setContentsMargins(
            theme.SPACING_L, theme.SPACING_M, theme.SPACING_XS, theme.SPACING_M
        )
        self.form.setContentsMargins(0, 0, theme.SPACING_M, 0)
        form_card.column.addWidget(create_heading("Settings"))
        form_card.column.addWidget(scroll_area)
        row = create_row_layout(self.adapt_button, self.start_button)
        row.insertLayout(0, create_column_layout(self.message, self.preview, spacing=0), stretch=1)
        footer.column.setContentsMargins(*[theme.SPACING_L, theme.SPACING_S] * 2)
        footer.column.addLayout(row)
        self.column.addLayout(
            create_row_layout(self.corpora, form_card, stretched=self.corpora), stretch=1
        )
        if self.download_offer:
            self.column.addWidget(self.download_offer)
        self.column.addWidget(footer)

    def _on_corpora_changed(self) -> None:
        if self.corpora.is_ready or not self.corpora.views:
            self.form.set_corpora(self.corpora.get_corpora())
            self._update_download_offer()
        self._validate_form()

    def _update_download_offer(self) -> None:
        """Only if the base model is not a pretrained one. A pivot route cannot be adapted."""
        languages, base = get_corpus_languages(self.corpora.get_corpora()), self.form.base_metadata
        has_direct_candidate = all(languages) and bool(list_candidates(languages))
        is_offered = has_direct_candidate and not (base and base.is_pretrained)
        if self.download_offer:
            self.download_offer.set_languages(languages if is_offered else ("", ""))

    def _get_missing_input(self, corpora: list[Corpus]) -> str:
        if self._controller.is_active:
            return "A run is in progress. This one can start when it ends."
        if not self.corpora.is_ready:
            return (
                "Every corpus must be read first."
                if self.corpora.views
                else "Add the pairs to train on."
            )
        if self.form.recipe:
            return ""
        if all(languages := get_common_languages(corpora)):
            return (
                f"No installed model translates {format_direction(languages)}. "
                "Download one, or train from scratch."
            )
        return "Select the two languages of your pairs, and a model is selected for them."

    def _validate_form(self) -> None:
        corpora = self.corpora.get_corpora()
        self._preview_timer.stop()
        self.preview_worker.cancel()
        self.start_button.setEnabled(False)
        suggests_adapting = self._goal is FROM_SCRATCH and self.corpora.is_ready
        self.adapt_button.setVisible(
            suggests_adapting and should_suggest_pretrained(str(self.form.recipe), corpora)
        )
        try:
            if missing_input := self._get_missing_input(corpora):
                self._show_message(missing_input, "secondary")
                return
            warning = validate_run(self.form.get_options(), corpora, self.form.base_metadata)
        except DragomanError as error:
            self._show_message(str(error), "error")
        else:
            self.message.set_message(warning)
            theme.set_variant(self.message, "")
            self.start_button.setEnabled(True)
            self.preview.set_message(self.preview.text() or "Counting parameters…")
            self._preview_timer.start()

    def _show_message(self, text: str, variant: str) -> None:
        """For a run that cannot start, which has no preview."""
        theme.set_variant(self.message, variant).set_message(text)
        self.preview.set_message()
        self.form.hyperparameters.set_automatic_values({})

    def _start_preview(self) -> None:
        options, corpora = self.form.get_options(), self.corpora.get_corpora()
        self.preview_worker.start(lambda _: preview_run(options, corpora))

    def _show_preview(self, preview: RunPreview) -> None:
        self.form.hyperparameters.set_automatic_values(preview.settings)
        counts = preview.parameter_counts.items()
        pairs = format_count(preview.training_pair_count, "training pair")
        self.preview.set_message(
            f"{pairs}, {preview.validation_pair_count:,} held out{SEPARATOR}Parameters: "
            + ", ".join(f"{format_network_label(name)} {count:,}" for name, count in counts)
        )

    def _request_start(self) -> None:
        self.banner.clear()
        self.start_requested.emit(self.form.get_options(), self.corpora.get_corpora())
        self.form.name.clear()
