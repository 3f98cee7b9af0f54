"""One file of the document queue."""

import time
from enum import Enum, auto
from pathlib import Path

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QProgressBar, QVBoxLayout, QWidget

from dragoman.core.common.errors import format_error
from dragoman.gui import theme
from dragoman.gui.documents.job import TranslationJob
from dragoman.gui.documents.time_estimate import TimeEstimator, format_remaining_time
from dragoman.gui.icons import get_icon
from dragoman.gui.widgets import (
    ElidedLabel,
    IconLabel,
    create_button,
    create_label,
    create_row_layout,
    open_file_dialog,
)
lazy from dragoman.core.inference.file_translation import (
    TranslatedDocument,
    get_default_output_path,
)
lazy from dragoman.gui.documents.review_dialog import ReviewDialog

_PROGRESS_STEPS = 1000


class RowState(Enum):
    WAITING = auto()
    RUNNING = auto()
    SUCCEEDED = auto()
    FAILED = auto()
    CANCELLED = auto()
    REFUSED = auto()


_ICONS = {
    RowState.WAITING: ("clock", "secondary_text"),
    RowState.RUNNING: ("document", "accent_text"),
    RowState.SUCCEEDED: ("success", "success"),
    RowState.FAILED: ("error", "error"),
    RowState.CANCELLED: ("stop", "secondary_text"),
    RowState.REFUSED: ("error", "error"),
}


class QueueRow(QWidget):
    cancel_requested = Signal(object)  # Each of these three carries the row.
    retry_requested = Signal(object)
    removal_requested = Signal(object)
    memory_changed = Signal()

    def __init__(self, source_path: Path, job: TranslationJob | None) -> None:
        super().__init__()
        self.source_path, self.job = source_path, job
        self.chosen_path: Path | None = None
        self.translated: TranslatedDocument | None = None
        self.review_dialog: ReviewDialog | None = None
        self.state = RowState.WAITING
        self._estimator = TimeEstimator()

        self._icon = IconLabel(get_icon("clock"))
        self._name_label, self.status_label = ElidedLabel(), ElidedLabel("secondary")
        self._name_label.set_text(source_path.name)
        self.message_label = create_label(wrap=True)
        self.message_label.setMinimumWidth(1)
        self.message_label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.progress_bar = QProgressBar(maximum=_PROGRESS_STEPS)
        self.progress_bar.setAccessibleName(f"Progress of {source_path.name}")
        self.progress_bar.setFixedWidth(180)
        self._create_buttons()
        self._create_layout()
        self.set_state(RowState.WAITING, "Waiting")

    @property
    def is_saving(self) -> bool:
        return self.progress_bar.value() == _PROGRESS_STEPS

    def set_state(self, state: RowState, status: str, message: str = "") -> None:
        self.state = state
        self._icon.set_icon(get_icon(*_ICONS[state]))
        self.status_label.set_text(status)
        self.message_label.setText(message)
        self.message_label.setVisible(bool(message))
        theme.set_variant(self.message_label, "warning" if state is RowState.SUCCEEDED else "error")
        is_active = state in (RowState.WAITING, RowState.RUNNING)
        has_units = bool(self.translated and self.translated.results)
        self.progress_bar.setVisible(state is RowState.RUNNING)
        self.cancel_button.setVisible(is_active)
        self.remove_button.setVisible(not is_active)
        self.open_button.setVisible(state is RowState.SUCCEEDED)
        self.directory_button.setVisible(state is RowState.SUCCEEDED)
        self.review_button.setVisible(state is RowState.SUCCEEDED and has_units)
        self.retry_button.setVisible(state in (RowState.FAILED, RowState.CANCELLED))
        self.save_as_button.setVisible(state in (RowState.FAILED, RowState.CANCELLED))

    def show_started(self) -> None:
        self._estimator = TimeEstimator()
        self.progress_bar.setValue(0)
        self.set_state(RowState.RUNNING, "Preparing…")

    def show_progress(self, fraction: float) -> None:
        self.progress_bar.setValue(int(fraction * _PROGRESS_STEPS))
        seconds = self._estimator.estimate_remaining_seconds(fraction, time.monotonic())
        estimate = "" if seconds is None else f", {format_remaining_time(seconds)}"
        self.status_label.set_text("Saving…" if fraction >= 1 else f"{fraction:.0%}{estimate}")

    def show_result(self, translated: TranslatedDocument) -> None:
        self.translated = translated
        self.set_state(RowState.SUCCEEDED, "", " ".join(translated.warnings))
        self._show_output_name()

    def show_error(self, error: BaseException) -> None:
        self.set_state(RowState.FAILED, "Nothing was written", format_error(error))

    def _create_buttons(self) -> None:
        self.cancel_button = create_button(
            "Cancel", lambda: self.cancel_requested.emit(self), tip="Stop, and write nothing"
        )
        self.retry_button = create_button("Retry", lambda: self.retry_requested.emit(self))
        self.save_as_button = create_button(
            "Retry as…", self._choose_output_path, tip="Choose where to save the translation"
        )
        self.review_button = create_button("Review", self._open_review, icon="edit")
        self.open_button = create_button(
            "Open", lambda: _open_path(self._output_path), icon="external"
        )
        self.directory_button = create_button(
            "",
            lambda: _open_path(self._output_path.parent),
            tip="Open the folder",
            icon="directory",
            variant="flat",
        )
        self.remove_button = create_button(
            "",
            lambda: self.removal_requested.emit(self),
            tip="Remove from the list",
            icon="close",
            variant="flat",
        )

    def _create_layout(self) -> None:
        # The buttons have a container, so that the labels of all rows are aligned.
        controls = QWidget(minimumWidth=290)
        buttons = self.cancel_button, self.retry_button, self.save_as_button, self.review_button
        other_buttons = self.open_button, self.directory_button, self.remove_button
        controls.setLayout(create_row_layout(None, self.progress_bar, *buttons, *other_buttons))
        row = create_row_layout(self._icon, self._name_label, self.status_label, controls)
        row.setStretch(1, 1)
        row.setStretch(2, 1)
        self.message_label.setContentsMargins(self._icon.width() + theme.SPACING_S, 0, 0, 0)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(row)
        layout.addWidget(self.message_label)

    @property
    def _output_path(self) -> Path:
        assert self.translated
        assert self.translated.output_path
        return self.translated.output_path

    def _show_output_name(self) -> None:
        self.status_label.set_text(f"Saved as {self._output_path.name}")

    def _choose_output_path(self) -> None:
        def retry_with_path(path: Path) -> None:
            self.chosen_path = path
            self.retry_requested.emit(self)

        assert self.job
        default_path = get_default_output_path(self.source_path, self.job.languages)
        open_file_dialog(
            self.window(), "Save the translation as", "", retry_with_path, default_path
        )

    def _open_review(self) -> None:
        assert self.translated
        if self.review_dialog is None:
            self.review_dialog = ReviewDialog(self.translated, self)
            self.review_dialog.saved.connect(self.memory_changed)
            self.review_dialog.saved.connect(self._show_output_name)
        self.review_dialog.show()
        self.review_dialog.raise_()
        self.review_dialog.activateWindow()


def _open_path(path: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(path))
