"""Repeats the blog post's experiment over several seeds."""

from PySide6.QtWidgets import QProgressBar, QSpinBox

from dragoman.core.corpus.download import fetch_corpus, get_d2l_download, is_cached
from dragoman.core.corpus.loader import STARTER_READ_OPTIONS, read_corpus
from dragoman.gui import theme
from dragoman.gui.form_widgets import MessageLabel, set_accessible_name
from dragoman.gui.plots.export import ExportButton
from dragoman.gui.train.formatting import format_count
from dragoman.gui.train.seed_score_plot import SeedScorePlot
from dragoman.gui.widgets import MessageBanner, create_button, create_row_layout
from dragoman.gui.workers import Task, Worker
lazy from dragoman.core.training.seed_experiment import (
    ExperimentProgressed,
    ExperimentResult,
    iterate_seed_experiment,
)

_PROGRESS_MAXIMUM = 1_000


class SeedExperimentPanel(theme.Card):
    def __init__(self) -> None:
        super().__init__()
        self._description = ""
        self.worker = Worker(self)
        self.seed_count = QSpinBox(minimum=2, maximum=50, value=5, suffix=" seeds")
        self.epoch_count = QSpinBox(minimum=1, maximum=9_999, suffix=" epochs")
        self.epoch_count.setValue(100)
        set_accessible_name(self.seed_count, "Number of seeds")
        set_accessible_name(self.epoch_count, "Number of epochs")
        self.start_button = create_button(
            "Repeat the experiment", self._start, "Ctrl+R", "Train once per seed", "play", "primary"
        )
        self.cancel_button = create_button("Cancel", self.worker.cancel, "Esc", "Stop training")
        self.progress = QProgressBar(maximum=_PROGRESS_MAXIMUM, textVisible=False)
        set_accessible_name(self.progress, "Experiment progress")
        self.plot, self.banner = SeedScorePlot(), MessageBanner()
        self.caption = theme.set_variant(MessageLabel(), "secondary")
        self.export_button = ExportButton(lambda: self.plot, "Ctrl+Shift+S")
        buttons = self.start_button, self.cancel_button
        self.column.addLayout(
            create_row_layout(*buttons, self.seed_count, self.epoch_count, None, self.export_button)
        )
        for widget in (self.banner, self.progress, self.plot, self.caption):
            self.column.addWidget(widget)
        self.worker.busy_changed.connect(self._on_busy_changed)
        self.worker.progress_reported.connect(self._on_progress_reported)
        self.worker.failed.connect(self.banner.show_error)
        self.export_button.failed.connect(self.banner.show_error)
        self._on_busy_changed(False)
        self._set_result_visible(False)

    def _start(self) -> None:
        uses_book_corpus = is_cached(get_d2l_download())
        seed_count, epoch_count = self.seed_count.value(), self.epoch_count.value()
        corpus_name = "the book’s corpus" if uses_book_corpus else "the starter corpus"
        self._description = f"{format_count(epoch_count, 'epoch')} on {corpus_name}"
        self.banner.clear()
        self.progress.setValue(0)
        self._set_result_visible(False)
        self.caption.set_message(f"Training for {self._description}…")

        def run_experiment(task: Task) -> object:
            read_options = STARTER_READ_OPTIONS
            if uses_book_corpus:
                read_options = fetch_corpus(get_d2l_download(), lambda *_: None)
            return iterate_seed_experiment(read_corpus(read_options), seed_count, epoch_count)

        self.worker.start(run_experiment)

    def _set_result_visible(self, is_visible: bool) -> None:
        self.plot.setVisible(is_visible)
        self.export_button.setVisible(is_visible)

    def _on_busy_changed(self, is_busy: bool) -> None:
        self.start_button.setVisible(not is_busy)
        for widget in (self.cancel_button, self.progress):
            widget.setVisible(is_busy)
        for spin_box in (self.seed_count, self.epoch_count):
            spin_box.setEnabled(not is_busy)
        if not is_busy and self.plot.isHidden():
            self.caption.set_message()

    def _on_progress_reported(self, event: ExperimentProgressed | ExperimentResult) -> None:
        if isinstance(event, ExperimentProgressed):
            self.progress.setValue(int(event.progress_fraction * _PROGRESS_MAXIMUM))
            return
        self.plot.set_result(event)
        self._set_result_visible(True)
        self.caption.set_message(
            f"The book’s BLEU after {self._description}: mean ± standard deviation "
            f"over {format_count(event.seed_count, 'seed')}. Each circle is one seed."
        )
