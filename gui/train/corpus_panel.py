"""The corpora of the next run: files, downloads, the starter corpus and saved pairs."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QTabWidget

from dragoman.core.common.errors import DragomanError
from dragoman.core.corpus.corpus import Corpus, CorpusReadOptions
from dragoman.core.corpus.loader import STARTER_READ_OPTIONS
from dragoman.core.corpus.path_grouping import group_corpus_paths
from dragoman.core.inference.resources.saved_pairs import is_saved_corpus
from dragoman.gui import theme
from dragoman.gui.app_context import AppContext
from dragoman.gui.form_widgets import create_heading, set_accessible_name
from dragoman.gui.train import preferences
from dragoman.gui.train.corpus_files import FORMAT_SUMMARY, request_corpus_paths
from dragoman.gui.train.corpus_source_button import CorpusSourceButton
from dragoman.gui.train.corpus_view import CorpusView
from dragoman.gui.train.download_dialog import DownloadDialog
from dragoman.gui.train.goals import ADAPT, STUDY, Goal
from dragoman.gui.widgets import EmptyState, create_action, create_button, create_row_layout
from dragoman.gui.workers import Worker


class CorpusPanel(theme.Card):
    """A new corpus replaces the starter corpus. The textbook recipe takes only one."""

    changed = Signal()
    failed = Signal(object)

    def __init__(self, context: AppContext, goal: Goal) -> None:
        super().__init__()
        self._settings, self._goal = context.settings, goal
        self.views: list[CorpusView] = []
        self._pending_paths: list[Path] = []
        self._grouping_worker = Worker(self)
        self._grouping_worker.succeeded.connect(self._on_paths_grouped)
        self._grouping_worker.failed.connect(self._on_grouping_failed)
        self.download_dialog: DownloadDialog | None = None
        request_paths = partial(request_corpus_paths, self, self.add_files)
        add_starter = partial(self.add_corpus, STARTER_READ_OPTIONS)
        self.open_button = create_button(
            "Add files…", request_paths, "Ctrl+O", FORMAT_SUMMARY, "add"
        )
        self.download_action = create_action(
            self, "&Download a public corpus…", self._show_download_dialog, "Ctrl+D"
        )
        self.starter_action = create_action(self, "&Starter corpus", add_starter, "Ctrl+Shift+B")
        self.source_button = CorpusSourceButton(
            context, [self.download_action, self.starter_action]
        )
        self.remove_button = create_button(
            "Remove",
            self._remove_current,
            "Ctrl+W",
            "Leave this corpus out of the run",
            variant="link",
        )
        self.tabs = set_accessible_name(
            QTabWidget(elideMode=Qt.TextElideMode.ElideMiddle), "Corpora"
        )
        self.tabs.setCornerWidget(self.remove_button)
        self._empty_state = EmptyState(
            "file-add",
            "Drop your translations here",
            f"{FORMAT_SUMMARY}. You can add several.",
            create_button("Choose files…", request_paths, "Ctrl+Shift+O", variant="primary"),
            create_button("Saved pairs…", self.source_button.showMenu, "Ctrl+Shift+L"),
        )
        buttons = self.source_button, self.open_button
        self.column.addLayout(create_row_layout(create_heading("Pairs"), None, *buttons))
        self.column.setSpacing(0)
        self.column.addWidget(self._empty_state, stretch=1)
        self.column.addWidget(self.tabs, stretch=1)
        self.source_button.corpus_exported.connect(self._on_saved_corpus_exported)
        self.source_button.failed.connect(self.failed)
        context.pair_saved.connect(self._refresh_saved_corpora)

    @property
    def is_busy(self) -> bool:
        return self._grouping_worker.is_busy or any(view.worker.is_busy for view in self.views)

    @property
    def is_ready(self) -> bool:
        return bool(self.views) and all(view.corpus for view in self.views) and not self.is_busy

    def get_corpora(self) -> list[Corpus]:
        return [view.corpus for view in self.views if view.corpus]

    def get_read_options(self) -> list[CorpusReadOptions]:
        return [view.read_options for view in self.views]

    def restore_corpora(self) -> None:
        """Reads those that were last used for this goal, or else the starter corpus."""
        corpora = []
        for corpus in preferences.read_corpora(self._settings, self._goal):
            if missing_paths := [path for path in corpus.paths if not path.exists()]:
                self.failed.emit(DragomanError(f"{missing_paths[0]} is no longer there."))
            else:
                corpora.append(corpus)
        self.set_corpora(corpora or ([] if self._goal is ADAPT else [STARTER_READ_OPTIONS]))
        self._refresh_saved_corpora()

    def set_corpora(self, corpora: Sequence[CorpusReadOptions]) -> None:
        self.source_button.export_worker.cancel()
        self._remove_views(self.views)
        for read_options in corpora:
            self._add_view(read_options)
        self._on_views_changed()

    def add_files(self, paths: list[Path]) -> None:
        """Each file is a corpus, except that two aligned files form one."""
        pending_paths = self._pending_paths = [*self._pending_paths, *paths]
        self._grouping_worker.start(lambda _: group_corpus_paths(pending_paths))
        self.changed.emit()

    def add_corpus(self, read_options: CorpusReadOptions) -> None:
        replaced_paths = read_options.paths, STARTER_READ_OPTIONS.paths
        self._remove_views(
            [v for v in self.views if self._goal is STUDY or v.read_options.paths in replaced_paths]
        )
        self._add_view(read_options)

    def _on_paths_grouped(self, groups: list[tuple[Path, ...]]) -> None:
        self._pending_paths = []
        for paths in groups:
            self.add_corpus(CorpusReadOptions(paths))

    def _on_grouping_failed(self, error: Exception) -> None:
        self._pending_paths = []
        self.changed.emit()
        self.failed.emit(error)

    def _add_view(self, read_options: CorpusReadOptions) -> None:
        view = CorpusView()
        view.setContentsMargins(0, theme.SPACING_S, 0, 0)
        view.changed.connect(self._on_views_changed)
        self.views.append(view)
        title = " + ".join(path.name for path in read_options.paths)
        self.tabs.setCurrentIndex(self.tabs.addTab(view, title.replace("&", "&&")))
        view.read_corpus(read_options)

    def _remove_views(self, views: list[CorpusView]) -> None:
        self.views = [view for view in self.views if view not in views]
        for view in views:
            view.worker.cancel()
            self.tabs.removeTab(self.tabs.indexOf(view))
            view.deleteLater()

    def _remove_current(self) -> None:
        self._remove_views([self.views[self.tabs.currentIndex()]])
        self._on_views_changed()

    def _on_views_changed(self) -> None:
        self.tabs.setVisible(bool(self.views))
        self._empty_state.setVisible(not self.views)
        for index, view in enumerate(self.views):
            if view.corpus:
                self.tabs.setTabText(index, view.corpus.name.replace("&", "&&"))
        preferences.write_corpora(self._settings, self._goal, self.get_read_options())
        self.changed.emit()

    def _show_download_dialog(self) -> None:
        if not self.download_dialog:
            self.download_dialog = DownloadDialog(self)
            self.download_dialog.corpus_fetched.connect(self.add_corpus)
        languages = (corpus.languages for corpus in self.get_corpora())
        self.download_dialog.open_with_languages(next(languages, ("en", "fr")))

    def _refresh_saved_corpora(self) -> None:
        """A saved corpus is a snapshot, which is replaced when the saved pairs change."""
        corpora = filter(is_saved_corpus, self.get_read_options())
        self.source_button.export_corpora([c.languages for c in corpora if c.languages])

    def _on_saved_corpus_exported(self, read_options: CorpusReadOptions) -> None:
        for view in self.views:
            previous = view.read_options
            if is_saved_corpus(previous) and previous.languages == read_options.languages:
                if previous.paths != read_options.paths:
                    view.read_corpus(read_options)
                return
        self.add_corpus(read_options)
