"""A run's scores, curves and samples, and the replay of those samples."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter, QWidget

from dragoman.core.common.types import SentencePair
from dragoman.core.training.events import Sample
from dragoman.core.training.recipes import get_recipe
from dragoman.core.training.run_store import StoredRun
from dragoman.gui import theme
from dragoman.gui.settings import Settings
from dragoman.gui.train.learning_curves import LearningCurves
from dragoman.gui.train.page import create_column_layout
from dragoman.gui.train.preferences import write_sample_edits
from dragoman.gui.train.sample_panel import SamplePanel
from dragoman.gui.train.score_summary import ScoreSummary
from dragoman.gui.train.training_controller import TrainingController
from dragoman.gui.workers import Task, Worker
lazy from dragoman.core.models.serialization import load_model
lazy from dragoman.core.training.sample_translation import translate_samples


class RunOverview(QWidget):
    failed = Signal(object)

    def __init__(self, settings: Settings, controller: TrainingController) -> None:
        super().__init__()
        self._settings, self._controller = settings, controller
        self._run: StoredRun | None = None
        self._is_active = False
        self.scores, self.curves, self.samples = ScoreSummary(), LearningCurves(), SamplePanel()
        self.translation_worker = Worker(self, serial=True)
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        splitter.setHandleWidth(theme.SPACING_S)
        splitter.addWidget(self.curves)
        splitter.addWidget(self.samples)
        splitter.setSizes([1_000, 1_000])
        self.setLayout(create_column_layout(self.scores, splitter, stretched=splitter))
        self.samples.pairs_edited.connect(self._on_pairs_edited)
        self.translation_worker.succeeded.connect(self._set_fixed_samples)
        self.translation_worker.failed.connect(self.failed)
        self.curves.failed.connect(self.failed)

    def set_run(self, run: StoredRun | None, is_active: bool) -> None:
        self._run, self._is_active = run, is_active
        self.scores.set_scores(run.scores if run else {}, bool(run and run.status == "finished"))
        self.samples.shows_bleu = bool(run and get_recipe(run.metadata.options).reports_d2l_bleu)
        self.curves.set_runs([run] if run else [])

    def set_samples(self, samples: list[Sample]) -> None:
        self.translation_worker.cancel()
        self.samples.set_samples(samples)

    def _on_pairs_edited(self, old_pairs: list[SentencePair], pairs: list[SentencePair]) -> None:
        """Translates with the latest weights, so that a paused or finished run responds too."""
        write_sample_edits(self._settings, old_pairs, pairs)
        decoders = tuple(dict.fromkeys(n for s in self.samples.samples for n in s.translations))
        known_samples = {(s.source, s.reference): s for s in self.samples.samples}
        self._set_fixed_samples([known_samples.get(pair) or Sample(*pair, {}) for pair in pairs])
        snapshot = self._controller.snapshot if self._is_active else None
        model_path = self._run.metadata.model_path if self._run else None
        if self._is_active:
            self._controller.set_sample_pairs(pairs)

        def translate_pairs(task: Task) -> list[Sample]:
            model = snapshot or (load_model(model_path) if model_path else None)
            return translate_samples(model, decoders, pairs) if model else []

        if snapshot or model_path:
            self.translation_worker.start(translate_pairs)

    def _set_fixed_samples(self, samples: list[Sample]) -> None:
        automatic_samples = [sample for sample in self.samples.samples if sample.is_automatic]
        self.samples.set_samples([*samples, *automatic_samples])
