"""The layout, searching, importing and background writes that both resource dialogs share."""

from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QDialog,
    QLineEdit,
    QProgressBar,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from dragoman.core.common.languages import get_language_name
from dragoman.core.common.types import LanguagePair
from dragoman.core.corpus.corpus import AmbiguousCorpusError, Corpus, CorpusReadOptions
from dragoman.core.models.metadata import format_direction
from dragoman.gui import theme
from dragoman.gui.app_context import AppContext
from dragoman.gui.icons import get_icon
from dragoman.gui.resources.pair_table import PairTable, PairTableModel
from dragoman.gui.resources.read_options_dialog import ReadOptionsDialog
from dragoman.gui.widgets import (
    EmptyState,
    MessageBanner,
    create_button,
    create_label,
    create_row_layout,
    open_files_dialog,
)
from dragoman.gui.workers import Task, TaskFunction, Worker
lazy from dragoman.core.corpus.loader import FILE_SUFFIXES, read_corpus

type ResultCallback = Callable[[Any], object]

_SEARCH_DELAY_MS = 150
_PROGRESS_STEP_COUNT = 1_000


class ResourceDialog(QDialog):
    """Subclasses implement `reload`, `_delete_rows` and `_store_corpus`."""

    def __init__(
        self,
        context: AppContext,
        languages: LanguagePair,
        parent: QWidget | None,
        title: str,
        untranslated_label: str = "",
    ) -> None:
        super().__init__(parent)
        self.context, self.languages = context, languages
        self.setWindowTitle(title)
        self.resize(860, 560)

        self._pending_writes = deque[tuple[TaskFunction, ResultCallback]]()
        self._is_closing = False
        self._load_worker, self._write_worker = Worker(self), Worker(self)
        self._file_worker = Worker(self)  # Imports and exports, which can be cancelled.
        self._write_worker.succeeded.connect(self._on_write_succeeded)
        self._write_worker.failed.connect(self._on_write_failed)
        self._file_worker.succeeded.connect(lambda callback: callback())
        self._file_worker.busy_changed.connect(self._update_progress_visibility)
        self._file_worker.progress_reported.connect(self._show_progress)

        self.banner = MessageBanner()
        for worker in (self._load_worker, self._file_worker):
            worker.failed.connect(self.banner.show_error)
        self.search_field = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search_field.setAccessibleName("Search")
        self.search_field.addAction(get_icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self._search_timer = QTimer(self, singleShot=True, interval=_SEARCH_DELAY_MS)
        self._search_timer.timeout.connect(self.reload)
        self.search_field.textChanged.connect(lambda: self._search_timer.start())
        QShortcut(QKeySequence.StandardKey.Find, self).activated.connect(self.search_field.setFocus)

        source, target = map(get_language_name, languages)
        self.model = PairTableModel([source or "Source", target or "Target"], untranslated_label)
        self.table = PairTable(title, self.model)
        self.table.selectionModel().selectionChanged.connect(self._update_buttons)
        self.model.modelReset.connect(self._update_buttons)
        self.delete_button = create_button(
            "Delete", self._delete_selection, tip="Delete the selected rows (Del)", icon="delete"
        )
        delete_shortcut = QShortcut(QKeySequence.StandardKey.Delete, self.table)
        delete_shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
        delete_shortcut.activated.connect(self.delete_button.click)
        self.selection_buttons = [self.delete_button]

        self.status_label = create_label(variant="secondary")
        self.progress_bar = QProgressBar()
        self.progress_bar.setAccessibleName("Progress")
        self.progress_bar.hide()
        self.progress_bar.setFixedWidth(160)
        self.cancel_button = create_button("Cancel", self._file_worker.cancel, variant="link")
        self.cancel_button.hide()

    @property
    def is_idle(self) -> bool:
        workers = self._load_worker, self._write_worker, self._file_worker
        return not (self._search_timer.isActive() or any(worker.is_busy for worker in workers))

    def reload(self) -> None:
        raise NotImplementedError

    def choose_import_files(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in FILE_SUFFIXES)
        name_filter = f"Files of pairs ({patterns});;All files (*)"
        open_files_dialog(
            self, "Choose a file, or two aligned files", name_filter, self.import_files
        )

    def import_files(self, paths: list[Path]) -> None:
        self._import_corpus(CorpusReadOptions(tuple(paths), languages=self.languages))

    def done(self, result: int) -> None:
        """Closing cancels an import, and waits for the edits that are being written."""
        self.setFocus()  # Commits an open cell editor.
        self._file_worker.cancel()
        self._is_closing = bool(self._pending_writes)
        if not self._is_closing:
            self._load_worker.cancel()
            super().done(result)

    def _delete_rows(self, rows: list[Any]) -> None:
        raise NotImplementedError

    def _store_corpus(self, corpus: Corpus, task: Task) -> Callable[[], object]:
        """Runs on a worker thread. Returns the function to call on the GUI thread."""
        raise NotImplementedError

    def _build_layout(
        self, actions: list[QWidget], rows: list[list[QWidget]], empty_state: EmptyState
    ) -> None:
        """`actions` go beside the heading. The first widget of each of `rows` stretches."""
        heading = create_label(self.windowTitle())
        theme.set_bold_font(heading, 1.3)
        direction = create_label(format_direction(self.languages), variant="secondary")
        self.empty_state = empty_state
        self._no_results = EmptyState("search", "No matches", "Try fewer or different words.")
        self._pages = QStackedWidget()
        for page in (self.table, empty_state, self._no_results):
            self._pages.addWidget(page)
        card = theme.Card()
        card.column.setContentsMargins(*[theme.SPACING_M] * 4)
        for widgets in rows:
            card.column.addLayout(create_row_layout(*widgets, stretched=widgets[0]))
        card.column.addWidget(self._pages, stretch=1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(*[theme.SPACING_L] * 4)
        layout.setSpacing(theme.SPACING_M)
        layout.addLayout(create_row_layout(heading, direction, None, *actions))
        layout.addWidget(card, stretch=1)
        layout.addWidget(self.banner)
        status_widgets = self.status_label, None, self.progress_bar, self.cancel_button
        layout.addLayout(create_row_layout(*status_widgets, create_button("Close", self.reject)))
        self._update_buttons()

    def _show_rows(self, rows: list[Any], has_more_rows: bool = False) -> None:
        scroll_position = self.table.verticalScrollBar().value()
        self.model.set_rows(rows, has_more_rows)
        self.table.verticalScrollBar().setValue(scroll_position)
        placeholder = self._no_results if self.search_field.text() else self.empty_state
        self._pages.setCurrentWidget(self.table if rows else placeholder)

    def _update_buttons(self) -> None:
        for button in self.selection_buttons:
            button.setEnabled(self.table.selectionModel().hasSelection())

    def _delete_selection(self) -> None:
        self._delete_rows(self.table.get_selected_rows())

    def _write(self, function: TaskFunction, on_success: ResultCallback | None = None) -> None:
        """Queues `function`. Writes run in order, and are never cancelled."""
        self.banner.clear()
        self._pending_writes.append((function, on_success or (lambda result: self.reload())))
        if len(self._pending_writes) == 1:
            self._write_worker.start(function)

    def _on_write_succeeded(self, result: object) -> None:
        on_success = self._start_next_write()
        self._emit_changed()
        on_success(result)
        if self._is_closing:
            self.reject()

    def _on_write_failed(self, error: Exception) -> None:
        self._is_closing = False
        self._start_next_write()
        self.banner.show_error(error)
        self.reload()

    def _start_next_write(self) -> ResultCallback:
        """Returns the callback of the write that has just ended."""
        _, on_success = self._pending_writes.popleft()
        if self._pending_writes:
            self._write_worker.start(self._pending_writes[0][0])
        return on_success

    def _emit_changed(self) -> None:
        self.context.resources_changed.emit()

    def _offer_undo(self, message: str, undo: TaskFunction) -> None:
        self.reload()
        self.banner.show_message(message, "Undo", lambda: self._write(undo))

    def _import_corpus(self, read_options: CorpusReadOptions) -> None:
        def import_corpus(task: Task) -> Callable[[], object]:
            try:
                corpus = read_corpus(read_options, lambda _: task.raise_if_cancelled())
            except AmbiguousCorpusError as error:
                return partial(self._ask_for_read_options, read_options, error)
            return self._store_corpus(corpus, task)

        self._start_file_task(import_corpus)

    def _start_file_task(self, function: Callable[[Task], Callable[[], object]]) -> None:
        if self._file_worker.is_busy:
            self.banner.show_message("Wait for the current import or export, or cancel it.")
            return
        self.banner.clear()
        self._file_worker.start(function)

    def _ask_for_read_options(
        self, read_options: CorpusReadOptions, error: AmbiguousCorpusError
    ) -> None:
        dialog = ReadOptionsDialog(self, read_options, error)
        dialog.options_chosen.connect(self._import_corpus)
        dialog.open()

    def _report_import(self, message: str, corpus: Corpus) -> None:
        self._emit_changed()
        self.search_field.clear()
        self.reload()
        self._show_success("\n".join([message, *corpus.format_skipped_rows()]))

    def _show_success(self, message: str) -> None:
        self.banner.show_message(message, severity="success")

    def _update_progress_visibility(self, is_busy: bool) -> None:
        self.progress_bar.setRange(0, 0)
        self.progress_bar.setVisible(is_busy)
        self.cancel_button.setVisible(is_busy)

    def _show_progress(self, fraction: float) -> None:
        self.progress_bar.setRange(0, _PROGRESS_STEP_COUNT)
        self.progress_bar.setValue(int(fraction * _PROGRESS_STEP_COUNT))


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
