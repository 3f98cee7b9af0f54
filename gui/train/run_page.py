"""One run, active or stored."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Signal, SignalInstance
from PySide6.QtWidgets import QHeaderView, QTabWidget, QWidget

from dragoman.core.training.events import SamplesTranslated
from dragoman.core.training.run_store import StoredRun, get_setting_label
from dragoman.gui import theme
from dragoman.gui.app_context import AppContext
from dragoman.gui.form_widgets import MessageLabel, create_heading, set_accessible_name
from dragoman.gui.text_table import TextTable
from dragoman.gui.train.formatting import (
    SEPARATOR,
    format_count,
    format_duration,
    format_network_label,
    format_run_status,
    format_setting_value,
)
from dragoman.gui.train.page import Page, create_column_layout
from dragoman.gui.train.replay_panel import ReplayPanel
from dragoman.gui.train.run_overview import RunOverview
from dragoman.gui.train.run_progress_bar import RunProgressBar
from dragoman.gui.train.training_controller import TrainingController
from dragoman.gui.train.verdict_view import DifferenceTable, VerdictBanner
from dragoman.gui.widgets import create_button
from dragoman.gui.workers import Worker


class RunPage(Page):
    # Each carries the `StoredRun`.
    repeat_requested = Signal(object)
    attention_run_requested = Signal(object)
    resume_requested = Signal(object)
    comparison_requested = Signal(object)

    def __init__(self, context: AppContext, controller: TrainingController) -> None:
        super().__init__()
        self._context, self._controller = context, controller
        self.run: StoredRun | None = None
        self._is_active = False
        self.sample_worker = Worker(self)
        self.resume_button = create_button(
            "Resume",
            self._bind(self.resume_requested),
            "Ctrl+Shift+R",
            "Continue from the checkpoint",
            "play",
        )
        self.repeat_button = create_button(
            "Repeat…",
            self._bind(self.repeat_requested),
            "Ctrl+R",
            "Repeat with a change",
            "refresh",
        )
        self.compare_button = create_button(
            "Compare",
            self._bind(self.comparison_requested),
            "Ctrl+E",
            "Test on this run’s pairs",
            "compare",
        )
        self.translate_button = create_button(
            "Translate with it",
            self._request_translation,
            "Ctrl+T",
            "Use this model",
            "translate",
            "primary",
        )
        self.progress_bar = RunProgressBar(controller)
        self.overview, self.replay = RunOverview(context.settings, controller), ReplayPanel()
        self.verdict, self.differences = VerdictBanner(), DifferenceTable()
        self.verdict_notes, self.notes = MessageLabel(), MessageLabel()
        self.settings_table = theme.set_variant(TextTable("Resolved settings"), "plain")
        self.tabs = set_accessible_name(QTabWidget(), "Views of the run")
        self.verdict_tab = QWidget()
        self._create_layout()
        self.replay.attention_run_requested.connect(self._bind(self.attention_run_requested))
        self.differences.sentence_activated.connect(self._inspect_sentence)
        self.sample_worker.succeeded.connect(self._set_sample_history)
        for source in (self.overview, self.replay, self.sample_worker):
            source.failed.connect(self.banner.show_error)
        controller.samples_translated.connect(self._on_samples_translated)
        controller.state_changed.connect(self._update_buttons)
        context.models_changed.connect(self._update_buttons)

    def show_starting_run(self, name: str) -> None:
        """For the active run, until it has a record."""
        self.set_run(None, is_active=True)
        self.title.set_text(name)
        self.subtitle.set_text("Preparing")

    def set_run(self, run: StoredRun | None, is_active: bool) -> None:
        previous_run, was_active = self.run, self._is_active
        self.run, self._is_active = run, is_active
        self.progress_bar.setVisible(is_active)
        self.overview.set_run(run, is_active)
        self._update_buttons()
        if run:
            self._show_details(run)
        if (
            run
            and previous_run
            and _get_revision(run, is_active) == _get_revision(previous_run, was_active)
        ):
            return
        self._show_verdict(run)
        self.banner.clear()
        if run and run.status == "failed" and run.metadata.messages:
            self.banner.show_message(run.metadata.messages[-1], severity="error")
        self._set_sample_history(self._controller.sample_history if is_active else [])
        if run and not is_active:
            self.sample_worker.start(lambda _: run.read_sample_history())

    def _bind(self, signal: SignalInstance) -> Callable[[], None]:
        return lambda: signal.emit(self.run)

    def _create_layout(self) -> None:
        for button in (
            self.repeat_button,
            self.compare_button,
            self.resume_button,
            self.translate_button,
        ):
            self.header.addWidget(button)
        differences_card, details_card = theme.Card(), theme.Card()
        differences_card.column.addWidget(create_heading("Held-out sentences that changed most"))
        differences_card.column.addWidget(self.differences)
        theme.set_variant(self.verdict_notes, "secondary")
        self.verdict_tab.setLayout(
            create_column_layout(
                self.verdict, self.verdict_notes, differences_card, stretched=differences_card
            )
        )
        self.settings_table.set_titles(["Setting", "Resolved value"])
        self.settings_table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Fixed)
        self.settings_table.setColumnWidth(0, 260)
        details_card.column.addWidget(self.notes)
        details_card.column.addWidget(self.settings_table)
        details = QWidget()
        details.setLayout(create_column_layout(details_card))
        pages = {
            "Verd&ict": self.verdict_tab,
            "&Overview": self.overview,
            "Re&play": self.replay,
            "&Settings": details,
        }
        for title, page in pages.items():
            if layout := page.layout():
                layout.setContentsMargins(0, theme.SPACING_S, 0, 0)
            self.tabs.addTab(page, title)
        self.column.addWidget(self.progress_bar)
        self.column.addWidget(self.tabs, stretch=1)

    def _show_details(self, run: StoredRun) -> None:
        metadata = run.metadata
        self.title.set_text(run.name)
        parts = [run.corpus_name]
        if not self._is_active:
            steps = format_count(metadata.step, "step")
            duration = format_duration(metadata.elapsed_seconds)
            parts += [format_run_status(run), f"{steps} in {duration}"]
        self.subtitle.set_text(SEPARATOR.join(parts))
        for label in (self.notes, self.verdict_notes):
            label.set_message(*metadata.messages)
        rows = [
            [get_setting_label(key), format_setting_value(value)]
            for key, value in run.settings.items()
        ]
        rows += [
            [f"Parameters of {format_network_label(network)}", f"{count:,}"]
            for network, count in metadata.parameter_counts.items()
        ]
        if metadata.model_path:
            rows.append(["Saved as", str(metadata.model_path)])
        self.settings_table.update_rows(rows)

    def _show_verdict(self, run: StoredRun | None) -> None:
        comparison = run.metadata.base_comparison if run and not self._is_active else None
        needs_tab_change = not run or self.tabs.currentWidget() is self.verdict_tab
        self.tabs.setTabVisible(self.tabs.indexOf(self.verdict_tab), comparison is not None)
        if comparison:
            self.verdict.set_comparison(comparison)
            self.differences.set_differences(["Before", "After"], comparison.differences)
            self.tabs.setCurrentWidget(self.verdict_tab)
        elif needs_tab_change:
            self.tabs.setCurrentWidget(self.overview)

    def _get_model_path(self) -> Path | None:
        """None unless the run's model is among the installed ones."""
        path = self.run.metadata.model_path if self.run and not self._is_active else None
        return path if self._context.get_model_entry(path) else None

    def _update_buttons(self) -> None:
        self.repeat_button.setVisible(self.run is not None and not self._is_active)
        self.resume_button.setVisible(
            bool(self.run and self.run.is_resumable) and not self._is_active
        )
        self.resume_button.setEnabled(not self._controller.is_active)
        for button in (self.compare_button, self.translate_button):
            button.setVisible(self._get_model_path() is not None)

    def _on_samples_translated(self) -> None:
        if self._is_active:
            self._set_sample_history(self._controller.sample_history)

    def _set_sample_history(self, history: list[SamplesTranslated]) -> None:
        self.sample_worker.cancel()
        self.overview.set_samples(history[-1].samples if history else [])
        self.replay.set_history(list(history))

    def _request_translation(self) -> None:
        self._context.translation_requested.emit(self._get_model_path())

    def _inspect_sentence(self, source: str, reference: str) -> None:
        if model_path := self._get_model_path():
            self._context.comparison_requested.emit(model_path, source, reference)


def _get_revision(run: StoredRun, is_active: bool) -> tuple[object, ...]:
    """Changes when the samples and verdict of the displayed run must be reloaded."""
    return run.directory, None if is_active else (run.status, run.metadata.step)
