"""Compares any models, or one model's decoders, on the same pairs."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import msgspec
from PySide6.QtWidgets import QGridLayout, QProgressBar, QStackedWidget

from dragoman.core.common.atomic_write import write_atomically
from dragoman.core.common.errors import DragomanError
from dragoman.core.common.types import LanguagePair, SentencePair
from dragoman.core.corpus.corpus import Corpus
from dragoman.core.evaluation.results import Evaluation
from dragoman.core.networks.decoder_variants import DECODER_VARIANTS
from dragoman.core.training.run_store import StoredRun
from dragoman.gui import theme
from dragoman.gui.app_context import AppContext
from dragoman.gui.form_widgets import ValueComboBox, set_accessible_name
from dragoman.gui.train.dataset_dialog import DatasetDialog
from dragoman.gui.train.evaluation_view import EvaluationView
from dragoman.gui.train.formatting import format_count
from dragoman.gui.train.model_set_selector import ModelSetSelector
from dragoman.gui.train.page import Page
from dragoman.gui.widgets import (
    EmptyState,
    create_button,
    create_label,
    create_row_layout,
    open_file_dialog,
)
from dragoman.gui.workers import Task, Worker
lazy from dragoman.core.evaluation.comparison import compare_models

_PROGRESS_MAXIMUM = 1_000
_TRAINING_PAIRS_CAVEAT = "A model scores too high on any pairs that it trained on."


@dataclass(frozen=True, eq=False)
class EvaluationDataset:
    name: str
    read_pairs: Callable[[], list[SentencePair]]  # Called on a worker's thread.
    languages: LanguagePair | None
    per_row: bool = False  # Otherwise the targets of a repeated source are its references.


class EvaluationPage(Page):
    def __init__(self, context: AppContext) -> None:
        super().__init__(
            "Compare models", "Several models, or the decoders of one, on the same pairs."
        )
        self._context = context
        self._datasets: dict[object, EvaluationDataset] = {}  # By their origin.
        self.worker = Worker(self)
        self.models = ModelSetSelector(context)
        self.dataset = ValueComboBox("Pairs to score on")
        self.dataset.setPlaceholderText("None yet")
        self.baseline = ValueComboBox("Baseline", width=12)
        self.file_dialog = DatasetDialog(self)
        self.file_button = create_button(
            "Open…",
            self.file_dialog.request_paths,
            "Ctrl+O",
            "Score on a file of pairs",
            "directory",
        )
        self.compare_button = create_button(
            "Compare", self.start_comparison, "Ctrl+E", "Translate and score", "compare", "primary"
        )
        self.cancel_button = create_button("Cancel", self.worker.cancel, "Esc", "Stop scoring")
        self.export_button = create_button(
            "Export…",
            self._request_export_path,
            "Ctrl+Shift+S",
            "Save the scores as JSON",
            "export",
        )
        self.progress = set_accessible_name(
            QProgressBar(maximum=_PROGRESS_MAXIMUM), "Scoring progress"
        )
        self.results = EvaluationView()
        self._empty_state = EmptyState(
            "compare",
            "Which one translates better?",
            "Open pairs that the models have not trained on, or press Compare on a run’s page.",
            create_button(
                "Open pairs…", self.file_dialog.request_paths, "Ctrl+Shift+O", icon="directory"
            ),
        )
        self._stack = QStackedWidget()
        self._create_layout()
        self.models.changed.connect(self._on_models_changed)
        self.dataset.activated.connect(self._clear_results)
        self.baseline.activated.connect(self.start_comparison)
        self.file_dialog.corpus_selected.connect(self._compare_on_corpus)
        self.worker.busy_changed.connect(self._update_controls)
        self.worker.progress_reported.connect(self.progress.setValue)
        self.worker.succeeded.connect(self._show_evaluation)
        self.worker.failed.connect(self.banner.show_error)
        self.results.differences.sentence_activated.connect(self._inspect_sentence)
        self._on_models_changed()

    @property
    def has_results(self) -> bool:
        return self._stack.currentWidget() is self.results

    def compare_run(self, run: StoredRun) -> None:
        """A fine-tuned model with its base, or else the model's decoders, on the run's pairs."""
        self.models.set_paths([run.metadata.options.base_model_path, run.metadata.model_path])
        is_held_out = any(result.score.is_validation for result in run.metadata.validation_results)
        name = f"{'held-out' if is_held_out else 'training'} pairs of “{run.name}”"
        entries = self.models.get_entries()
        languages = entries[-1].metadata.languages if entries else None
        self._compare_on(
            run.directory,
            EvaluationDataset(name, run.read_validation_pairs, languages, per_row=True),
        )

    def start_comparison(self) -> None:
        self._clear_results()
        paths, dataset = (
            [entry.path for entry in self.models.get_entries()],
            self.dataset.get_value(),
        )
        if paths and dataset:
            self.progress.setValue(0)
            self.worker.start(partial(_compare_models, paths, dataset, self.baseline.get_value()))

    def _create_layout(self) -> None:
        grid, card = QGridLayout(), theme.Card()
        widgets = self.dataset, self.file_button, create_label("Baseline"), self.baseline
        grid.addWidget(create_label("Models"), 0, 0)
        grid.addWidget(self.models, 0, 1)
        grid.addWidget(create_label("Pairs"), 1, 0)
        grid.addLayout(create_row_layout(*widgets, stretched=self.dataset), 1, 1)
        grid.setColumnStretch(1, 1)
        card.column.setContentsMargins(*[theme.SPACING_L, theme.SPACING_S] * 2)
        card.column.addLayout(grid)
        card.column.addWidget(self.progress)
        for button in (self.export_button, self.cancel_button, self.compare_button):
            self.header.addWidget(button)
        self._stack.addWidget(self._empty_state)
        self._stack.addWidget(self.results)
        self.column.addWidget(card)
        self.column.addWidget(self._stack, stretch=1)

    def _compare_on_corpus(self, corpus: Corpus) -> None:
        dataset = EvaluationDataset(corpus.name, lambda: corpus.pairs, corpus.languages)
        self._compare_on(corpus.read_options.paths, dataset)

    def _compare_on(self, origin: object, dataset: EvaluationDataset) -> None:
        self._datasets[origin] = dataset
        self.dataset.set_items((dataset.name, dataset) for dataset in self._datasets.values())
        self.dataset.select_value(dataset)
        self.start_comparison()

    def _on_models_changed(self) -> None:
        entries = self.models.get_entries()
        self.baseline.set_items([])
        if len(entries) == 1:
            decoders = entries[0].metadata.decoders
            self.baseline.set_items((DECODER_VARIANTS[name].label, name) for name in decoders)
        else:
            self.baseline.set_items((entry.name, entry.path) for entry in entries)
        self._clear_results()

    def _clear_results(self) -> None:
        """Results are never displayed under a selection that did not produce them."""
        self.worker.cancel()
        self.banner.clear()
        self._stack.setCurrentWidget(self._empty_state)
        self._update_controls()

    def _update_controls(self) -> None:
        is_busy = self.worker.is_busy
        self.progress.setVisible(is_busy)
        self.cancel_button.setVisible(is_busy)
        self._empty_state.title.setText(
            "Translating and scoring…" if is_busy else "Which one translates better?"
        )
        self.compare_button.setEnabled(
            bool(self.models.get_entries() and self.dataset.get_value()) and not is_busy
        )
        self.export_button.setVisible(self.has_results)

    def _show_evaluation(self, evaluation: Evaluation) -> None:
        sentences = format_count(len(evaluation.sources), "sentence")
        self.results.set_evaluation(evaluation, f"Scored on {sentences}. {_TRAINING_PAIRS_CAVEAT}")
        self._stack.setCurrentWidget(self.results)
        self._update_controls()

    def _inspect_sentence(self, source: str, reference: str) -> None:
        entries, candidate = self.models.get_entries(), self.results.candidate.get_value()
        entry = next((entry for entry in entries if entry.name == candidate), entries[-1])
        self._context.comparison_requested.emit(entry.path, source, reference)

    def _request_export_path(self) -> None:
        open_file_dialog(
            self, "Export scores", "JSON (*.json)", self._export_scores, Path("scores.json")
        )

    def _export_scores(self, path: Path) -> None:
        if evaluation := self.results.evaluation:
            names = ", ".join(entry.name for entry in self.models.get_entries())
            scores = {"model": names, "pairs": self.dataset.get_value().name} | evaluation.to_json()
            text = json.dumps(msgspec.to_builtins(scores), indent=2, ensure_ascii=False)
            try:
                with write_atomically(path) as temporary_path:
                    temporary_path.write_text(f"{text}\n", "utf-8")
            except DragomanError as error:
                self.banner.show_error(error)


def _compare_models(
    paths: list[Path], dataset: EvaluationDataset, baseline: Path | str, task: Task
) -> Evaluation:
    """`baseline` is one of `paths` or, if there is only one, a decoder."""
    return compare_models(
        sorted(paths, key=lambda path: path != baseline),
        dataset.read_pairs(),
        dataset.languages,
        baseline=baseline if isinstance(baseline, str) else None,
        per_row=dataset.per_row,
        report_progress=lambda fraction: task.report_progress(int(_PROGRESS_MAXIMUM * fraction)),
    )
