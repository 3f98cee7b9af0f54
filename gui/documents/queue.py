"""The files that wait for translation, are being translated, or have been."""

from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QScrollArea, QSizePolicy, QVBoxLayout, QWidget

from dragoman.core.common.errors import DragomanError
from dragoman.gui import theme
from dragoman.gui.documents.job import TranslationJob
from dragoman.gui.documents.queue_row import QueueRow, RowState
from dragoman.gui.widgets import create_button, create_label, create_row_layout, open_files_dialog
from dragoman.gui.workers import Worker
lazy from dragoman.core.documents.formats import DocumentFormat, check_filter_exists
lazy from dragoman.core.inference.file_translation import TranslatedDocument

_MAX_LIST_HEIGHT = 170
_ACTIVE_STATES = RowState.WAITING, RowState.RUNNING


class DocumentQueue(theme.Card):
    """Translates one file at a time, with the settings that applied when it was added."""

    memory_changed = Signal()

    def __init__(self, get_job: Callable[[], TranslationJob | None]) -> None:
        super().__init__()
        self.rows: list[QueueRow] = []
        self._get_job = get_job
        self._running_row: QueueRow | None = None
        self._added_files = deque[tuple[Path, TranslationJob | None]]()
        # One row is created per event-loop iteration, so that a large drop does not block.
        self._row_timer = QTimer(self, interval=0)
        self._row_timer.timeout.connect(self._create_next_row)
        self._worker = Worker(self, serial=True)
        self._worker.progress_reported.connect(self._show_progress)
        self._worker.succeeded.connect(self._show_result)
        self._worker.failed.connect(self._show_error)

        title = create_label("Documents")
        theme.set_bold_font(title)
        self.cancel_all_button = create_button(
            "Cancel all", self.cancel_all, "Ctrl+Shift+X", variant="link"
        )
        self.clear_button = create_button("Clear finished", self.clear_finished, variant="link")
        self._list = QWidget()
        self._list.installEventFilter(self)
        self._list_layout = QVBoxLayout(self._list)
        self._list_layout.setContentsMargins(0, 0, 0, 0)
        self._list_layout.setSpacing(theme.SPACING_XS)
        self._scroll_area = QScrollArea(widgetResizable=True)
        self._scroll_area.setAccessibleName("Documents")
        self._scroll_area.setFrameShape(QFrame.Shape.NoFrame)
        self._scroll_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroll_area.setWidget(self._list)
        for widget in (self._list, self._scroll_area.viewport()):
            widget.setAutoFillBackground(False)
        self.column.addLayout(
            create_row_layout(title, None, self.cancel_all_button, self.clear_button)
        )
        self.column.addWidget(self._scroll_area)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.hide()

    @property
    def is_running(self) -> bool:
        return bool(self._running_row or self._added_files)

    def choose_files(self) -> None:
        patterns = " ".join(f"*{suffix}" for each in DocumentFormat for suffix in each.suffixes)
        name_filter = f"Documents ({patterns});;All files (*)"
        open_files_dialog(self.window(), "Translate files", name_filter, self.add_files)

    def add_files(self, paths: Iterable[Path]) -> None:
        job = self._get_job()
        self._added_files.extend((path, job) for path in paths)
        self._row_timer.start()
        self._create_next_row()

    def cancel_all(self) -> None:
        self._added_files.clear()
        for row in sorted(self.rows, key=lambda row: row is self._running_row):
            if row.state in _ACTIVE_STATES:
                self._cancel_row(row)

    def clear_finished(self) -> None:
        for row in [row for row in self.rows if row.state not in _ACTIVE_STATES]:
            self._remove_row(row)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            height = self._list_layout.totalHeightForWidth(self._list.width())
            height = height if height > 0 else self._list_layout.sizeHint().height()
            self._scroll_area.setFixedHeight(min(height, _MAX_LIST_HEIGHT))
        return False

    def _create_next_row(self) -> None:
        if not self._added_files:
            self._row_timer.stop()
            return
        path, job = self._added_files.popleft()
        row = QueueRow(path, job)
        row.cancel_requested.connect(self._cancel_row)
        row.retry_requested.connect(self._retry_row)
        row.removal_requested.connect(self._remove_row)
        row.memory_changed.connect(self.memory_changed)
        try:
            check_filter_exists(path)
            if job is None:
                raise DragomanError("No installed model translates between these languages.")
        except DragomanError as error:
            row.set_state(RowState.REFUSED, "Not translated", str(error))
        self.rows.append(row)
        self._list_layout.addWidget(row)
        self._start_next_row()
        QTimer.singleShot(50, row, lambda: self._scroll_area.ensureWidgetVisible(row, 0, 0))

    def _start_next_row(self) -> None:
        waiting_rows = (row for row in self.rows if row.state is RowState.WAITING)
        if self._running_row is None and (row := next(waiting_rows, None)):
            assert row.job
            self._running_row = row
            row.show_started()
            self._worker.start(partial(row.job.run, row.source_path, row.chosen_path))
            self._scroll_area.ensureWidgetVisible(row, 0, 0)
        active_count = sum(row.state in _ACTIVE_STATES for row in self.rows)
        self.cancel_all_button.setVisible(active_count > 0)
        self.clear_button.setVisible(active_count < len(self.rows))
        self.setVisible(bool(self.rows))

    def _show_progress(self, fraction: float) -> None:
        assert self._running_row
        self._running_row.show_progress(fraction)

    def _show_result(self, translated: TranslatedDocument) -> None:
        self._release_running_row().show_result(translated)
        self._start_next_row()

    def _show_error(self, error: BaseException) -> None:
        self._release_running_row().show_error(error)
        self._start_next_row()

    def _release_running_row(self) -> QueueRow:
        row, self._running_row = self._running_row, None
        assert row
        return row

    def _cancel_row(self, row: QueueRow) -> None:
        if row is self._running_row:
            if row.is_saving:  # The file is about to appear, so the row must report it.
                return
            self._worker.cancel()
            self._running_row = None
        row.set_state(RowState.CANCELLED, "Cancelled: nothing was written")
        self._start_next_row()

    def _retry_row(self, row: QueueRow) -> None:
        row.set_state(RowState.WAITING, "Waiting")
        self._start_next_row()

    def _remove_row(self, row: QueueRow) -> None:
        """A row whose review is open stays, since that may have unsaved corrections."""
        if row.review_dialog and row.review_dialog.isVisible():
            row.review_dialog.raise_()
            return
        self.rows.remove(row)
        row.hide()
        row.deleteLater()
        self._start_next_row()
