"""The Train tab's content: the sidebar, and the page that it selects."""

from functools import cached_property, partial
from pathlib import Path

from PySide6.QtWidgets import QStackedWidget, QWidget

from dragoman.core.common.errors import DragomanError
from dragoman.core.corpus.corpus import Corpus, CorpusReadOptions
from dragoman.core.networks.decoder_variants import DECODER_VARIANTS
from dragoman.core.training.events import RunFinished
from dragoman.core.training.options import TrainingOptions
from dragoman.core.training.recipes import RECIPES
from dragoman.core.training.run_store import StoredRun
from dragoman.core.training.sample_translation import BOOK_PAIRS
from dragoman.gui import theme
from dragoman.gui.app_context import AppContext
from dragoman.gui.train import preferences
from dragoman.gui.train.evaluation_page import EvaluationPage
from dragoman.gui.train.experiments import TRAINING_EXPERIMENTS
from dragoman.gui.train.goals import ADAPT, FROM_SCRATCH, STUDY, Goal, get_goal
from dragoman.gui.train.lesson_page import LessonPage
from dragoman.gui.train.overlay_page import OverlayPage
from dragoman.gui.train.page import create_column_layout
from dragoman.gui.train.run_actions import RunActions
from dragoman.gui.train.run_history import RunHistory
from dragoman.gui.train.run_page import RunPage
from dragoman.gui.train.setup_page import SetupPage
from dragoman.gui.train.sidebar import Sidebar
from dragoman.gui.train.start_page import StartPage
from dragoman.gui.train.training_controller import TrainingController
from dragoman.gui.widgets import MessageBanner, create_row_layout


class TrainingWorkspace(QWidget):
    """Each page is built when it is first needed."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._setup_pages: dict[Goal, SetupPage] = {}
        # The page from which a run was started, until that run has taken a step.
        self._launch_page: QWidget | None = None
        self.controller = TrainingController(self)
        self.history = RunHistory(self.controller)
        self.run_actions = RunActions(self.history, self)
        self.sidebar, self.start_page = Sidebar(self.run_actions), StartPage()
        self.banner, self.pages = MessageBanner(), QStackedWidget()
        self.setLayout(row := create_row_layout(self.sidebar))
        row.addLayout(
            create_column_layout(self.banner, self.pages, stretched=self.pages), stretch=1
        )
        row.setContentsMargins(*[theme.SPACING_L, theme.SPACING_M] * 2)
        row.setSpacing(theme.SPACING_L)
        self.start_page.goal_selected.connect(self.show_setup_page)
        self.start_page.resume_requested.connect(self._resume_run)
        self.sidebar.new_run_requested.connect(lambda: self.show_page(self.start_page))
        self.sidebar.comparison_requested.connect(lambda: self.show_page(self.evaluation_page))
        self.sidebar.lesson_requested.connect(lambda: self.show_page(self.lesson_page))
        self.sidebar.run_list.itemSelectionChanged.connect(self._show_selected_runs)
        self.history.changed.connect(self._on_history_changed)
        self.history.failed.connect(self.banner.show_error)
        self.controller.snapshot_taken.connect(context.snapshot_taken)
        self.controller.ended.connect(self._on_run_ended)
        context.models_changed.connect(self.history.reload)  # Also when the window is activated.
        self.show_page(self.start_page)

    @cached_property
    def run_page(self) -> RunPage:
        page = RunPage(self._context, self.controller)
        page.repeat_requested.connect(self._repeat_run)
        page.attention_run_requested.connect(self._repeat_run_with_attention)
        page.resume_requested.connect(self._resume_run)
        page.comparison_requested.connect(self._compare_run)
        return page

    @cached_property
    def overlay_page(self) -> OverlayPage:
        return OverlayPage()

    @cached_property
    def evaluation_page(self) -> EvaluationPage:
        return EvaluationPage(self._context)

    @cached_property
    def lesson_page(self) -> LessonPage:
        page = LessonPage()
        page.experiment_requested.connect(self._set_up_experiment)
        return page

    def show_page(self, page: QWidget) -> None:
        if page is not self.pages.currentWidget():
            self.banner.clear()
        if self.pages.indexOf(page) < 0:
            self.pages.addWidget(page)
        self.pages.setCurrentWidget(page)
        self.sidebar.comparison_button.setChecked(isinstance(page, EvaluationPage))
        self.sidebar.lesson_button.setChecked(isinstance(page, LessonPage))
        if not isinstance(page, RunPage | OverlayPage):
            self._launch_page = None
            self.sidebar.run_list.select_runs([])
            self.run_actions.set_runs([])

    def show_setup_page(self, goal: Goal) -> SetupPage:
        if goal not in self._setup_pages:
            page = self._setup_pages[goal] = SetupPage(self._context, self.controller, goal)
            page.start_requested.connect(self._start_run)
            page.adaptation_requested.connect(self._adapt_to_corpora)
        self.show_page(self._setup_pages[goal])
        return self._setup_pages[goal]

    def set_up_fine_tuning(self, model_path: Path, decoder: str) -> None:
        """`decoder` is "" for the model's default."""
        if entry := self._context.get_model_entry(model_path):
            form = self.show_setup_page(ADAPT).form
            if form.base_model:
                form.base_model.prefer_model(model_path)
            if decoder and decoder not in RECIPES[entry.metadata.recipe].supported_decoders:
                form = self.show_setup_page(FROM_SCRATCH).form
                label = DECODER_VARIANTS[decoder].label
                self.banner.show_message(
                    f"“{entry.name}” cannot have a {label} decoder, so this run trains a new model."
                )
            if decoder:
                form.set_decoders([decoder])

    def set_up_evaluation(self, model_path: Path) -> None:
        self.evaluation_page.models.set_paths([model_path])
        self.show_page(self.evaluation_page)

    def shutdown(self) -> None:
        for page in self._setup_pages.values():
            page.shutdown()
        self.controller.shutdown()
        self.history.shutdown()

    def _start_run(self, options: TrainingOptions, corpora: list[Corpus]) -> None:
        self._launch_page = self.pages.currentWidget()
        self.show_page(self.run_page)
        sample_edits = self._context.settings.read(preferences.SAMPLE_EDITS)
        self.controller.start_run(options, corpora, sample_edits)
        self.run_page.show_starting_run(options.output_path.stem)

    def _resume_run(self, run: StoredRun) -> None:
        self.banner.clear()
        self.controller.resume_run(run)
        self._show_run(run)

    def _show_run(self, run: StoredRun) -> None:
        self.sidebar.run_list.select_runs([run.directory])
        self._show_selected_runs()

    def _set_up_run(self, options: TrainingOptions, corpora: list[CorpusReadOptions]) -> SetupPage:
        page = self.show_setup_page(get_goal(options))
        page.corpora.set_corpora(corpora)
        try:
            page.form.set_options(options)
        except (DragomanError, OSError) as error:  # The base model is gone.
            self.banner.show_error(error)
        return page

    def _repeat_run(self, run: StoredRun) -> SetupPage:
        page = self._set_up_run(run.get_repeat_options(), list(run.metadata.corpora))
        if run.metadata.stored_validation_corpus:
            self.banner.show_message(
                "That run was scored on its --dev file. This one holds out its own pairs."
            )
        return page

    def _repeat_run_with_attention(self, run: StoredRun) -> None:
        self._repeat_run(run).form.set_decoders(["attention", "transformer"])

    def _adapt_to_corpora(self, corpora: list[CorpusReadOptions]) -> None:
        self.show_setup_page(ADAPT).corpora.set_corpora(corpora)

    def _compare_run(self, run: StoredRun) -> None:
        self.show_page(self.evaluation_page)
        self.evaluation_page.compare_run(run)

    def _set_up_experiment(self, key: str) -> None:
        if key in TRAINING_EXPERIMENTS:
            page = self.show_setup_page(STUDY)
            page.form.set_options(TRAINING_EXPERIMENTS[key])
            return
        runs = (
            run
            for run in self.history.runs
            if "original" in run.scores and self._context.get_model_entry(run.metadata.model_path)
        )
        if not (run := next(runs, None)):
            self._set_up_experiment("fault")
            self.banner.show_message("That experiment needs this run’s model, so train it first.")
        elif key == "significance":
            self._compare_run(run)
        else:
            samples = [s for frame in run.read_sample_history()[-1:] for s in frame.samples]
            pairs = ((s.source, s.reference) for s in samples if s.is_automatic)
            self._context.comparison_requested.emit(
                run.metadata.model_path, *next(pairs, BOOK_PAIRS[1])
            )

    def _on_history_changed(self) -> None:
        self.sidebar.set_runs(self.history.runs)
        self.start_page.offer_resumption([] if self.controller.is_active else self.history.runs)
        if self._launch_page:
            if not (self.controller.latest_step and (directory := self.history.active_directory)):
                return
            self.sidebar.run_list.select_runs([directory])
        if isinstance(self.pages.currentWidget(), RunPage | OverlayPage):
            self._show_selected_runs()

    def _show_selected_runs(self) -> None:
        runs = self.sidebar.run_list.get_selected_runs()
        self._launch_page = None
        self.run_actions.set_runs(runs)
        if len(runs) > 1:
            self.overlay_page.set_runs(runs)
            self.show_page(self.overlay_page)
        elif runs:
            self.run_page.set_run(runs[0], runs[0].directory == self.history.active_directory)
            self.show_page(self.run_page)
        else:
            self.show_page(self.start_page)

    def _on_run_ended(self, outcome: RunFinished | Exception | None) -> None:
        if self._launch_page:  # It ended before its first step.
            self.show_page(self._launch_page)
        if isinstance(outcome, Exception):
            self.banner.show_error(outcome)
        elif outcome:
            self._context.refresh_models()
            if self._context.get_model_entry(outcome.path):
                self._context.run_saved.emit(outcome.path)
                if self.pages.currentWidget() is not self.run_page and (
                    run := self.controller.stored_run
                ):
                    show_run = partial(self._show_run, run)
                    self.banner.show_message(f"“{run.name}” is saved.", "Show", show_run, "success")
            else:  # A run from the command line saves to its own `output_path`.
                self.banner.show_message(
                    f"The model is saved as {outcome.path}. Import it under Models to use it here."
                )
