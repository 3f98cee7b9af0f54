"""Adds a pretrained model by name or from a directory. Only Add reaches the network."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QFileDialog, QLineEdit, QVBoxLayout, QWidget

from dragoman.core.common.types import LanguagePair
from dragoman.core.models import hub
from dragoman.core.models.catalog import format_size, list_candidates
from dragoman.core.models.installation import install_model
from dragoman.gui import theme
from dragoman.gui.app_context import AppContext
from dragoman.gui.icons import get_icon
from dragoman.gui.language_picker import LanguagePicker
from dragoman.gui.models.download_progress import (
    DownloadProgress,
    DownloadProgressBar,
    ProgressReporter,
)
from dragoman.gui.widgets import (
    IconLabel,
    MessageBanner,
    create_button,
    create_label,
    create_row_layout,
)
from dragoman.gui.workers import Worker

_INTRODUCTION = (
    "A pretrained model translates general text, and can be fine-tuned on a few thousand pairs. "
    "Dragoman runs the OPUS-MT and T5 families."
)


class AddModelDialog(QDialog):
    def __init__(
        self,
        context: AppContext,
        languages: LanguagePair,
        for_training: bool,
        parent: QWidget | None = None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Add a pretrained model")
        self._context, self._for_training = context, for_training
        self._offered_size_bytes = 0  # Of the download that awaits confirmation.
        self.size_worker, self.install_worker = Worker(self), Worker(self)
        self.source_picker = LanguagePicker("Source language", allow_custom=True)
        self.target_picker = LanguagePicker("Target language", allow_custom=True)
        self.name_box = QComboBox()
        self.name_box.setAccessibleName("Hugging Face name or directory")
        self.name_box.setLineEdit(QLineEdit(placeholderText="A Hugging Face name, or a directory"))
        self.name_box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.name_box.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.browse_button = create_button(
            "Browse…", self._open_directory_dialog, "Ctrl+O", icon="directory"
        )
        self.candidates_label = create_label(wrap=True, variant="secondary")
        self.status_banner = MessageBanner()
        self.progress_bar = DownloadProgressBar()
        self.add_button = create_button("&Add", self._on_add_clicked, variant="primary")
        self.add_button.setDefault(True)
        self.cancel_button = create_button("Cancel", self.reject)
        self._create_layout()

        for picker, language in zip(
            (self.source_picker, self.target_picker), languages, strict=True
        ):
            picker.set_language(language)
            picker.language_selected.connect(self._update_candidates)
        self.name_box.editTextChanged.connect(self._reset_offer)
        for worker in (self.size_worker, self.install_worker):
            worker.busy_changed.connect(self._update_controls)
            worker.failed.connect(self._on_failed)
            self.rejected.connect(worker.cancel)
        self.size_worker.succeeded.connect(self._on_size_fetched)
        self.install_worker.progress_reported.connect(self._on_progress_reported)
        self.install_worker.succeeded.connect(self._on_installed)
        self._update_candidates()
        self.name_box.setFocus()
        self.resize(640, 380)

    def _create_layout(self) -> None:
        card = theme.Card()
        arrow = IconLabel(get_icon("arrow-right"))
        card.column.addLayout(
            create_row_layout(self.source_picker, arrow, self.target_picker, None)
        )
        card.column.addLayout(
            create_row_layout(self.name_box, self.browse_button, stretched=self.name_box)
        )
        card.column.addWidget(self.candidates_label)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(*[theme.SPACING_L] * 4)
        layout.setSpacing(theme.SPACING_M)
        layout.addWidget(create_label(_INTRODUCTION, wrap=True))
        layout.addWidget(card)
        layout.addStretch()
        layout.addWidget(self.status_banner)
        layout.addWidget(self.progress_bar)
        layout.addLayout(create_row_layout(None, self.cancel_button, self.add_button))

    def _get_name(self) -> str:
        return self.name_box.currentText().strip()

    def _get_languages(self) -> LanguagePair:
        return self.source_picker.get_language(), self.target_picker.get_language()

    def _update_candidates(self) -> None:
        """Keeps a name that the user typed."""
        name, languages = self._get_name(), self._get_languages()
        is_typed = name and self.name_box.findText(name) < 0
        candidates = list_candidates(languages)
        self.name_box.clear()
        self.name_box.addItems([candidate.hub_name for candidate in candidates])
        if is_typed:
            self.name_box.setEditText(name)
        if candidates:
            text = "\n".join(["In the catalog, best first:", *map(str, candidates)])
        elif all(languages):
            text = "The catalog has no direct model for these languages."
        else:
            text = "Select two languages to see the catalog's models for them."
        self.candidates_label.setText(text)
        self._reset_offer()

    def _reset_offer(self) -> None:
        self._offered_size_bytes = 0
        self.status_banner.clear()
        self._update_controls()

    def _update_controls(self) -> None:
        is_busy = self.size_worker.is_busy or self.install_worker.is_busy
        for control in (self.source_picker, self.target_picker, self.name_box, self.browse_button):
            control.setEnabled(not is_busy)
        size_bytes = self._offered_size_bytes
        text = f"&Download {format_size(size_bytes)}" if size_bytes else "&Add"
        self.add_button.setText(text)
        self.add_button.setAccessibleName(text.removeprefix("&"))
        self.add_button.setEnabled(bool(self._get_name()) and not is_busy)
        self.progress_bar.setVisible(is_busy)
        self.progress_bar.set_progress(DownloadProgress())

    def _start_installation(self) -> None:
        name, languages = self._get_name(), self._get_languages()
        self.install_worker.start(
            lambda task: install_model(name, languages, ProgressReporter(task))
        )
        self._on_progress_reported(DownloadProgress())

    def _on_add_clicked(self) -> None:
        if self._offered_size_bytes:
            self._start_installation()
            return
        name = self._get_name()
        self.status_banner.show_message(f"Looking for {name}…")
        self.size_worker.start(lambda task: hub.fetch_download_size(name, task.raise_if_cancelled))

    def _on_size_fetched(self, size_bytes: int) -> None:
        if not size_bytes:
            self._start_installation()
            return
        self._offered_size_bytes = size_bytes
        self.status_banner.show_message(
            f"Download {self._get_name()} from Hugging Face? It is {format_size(size_bytes)}, "
            "and works offline afterwards."
        )
        self._update_controls()
        self.add_button.setFocus()

    def _on_progress_reported(self, progress: DownloadProgress) -> None:
        self.progress_bar.set_progress(progress)
        self.status_banner.show_message(str(progress))

    def _on_installed(self, path: Path) -> None:
        self._context.refresh_models()
        self.accept()
        if self._for_training:
            self._context.fine_tuning_requested.emit(path, "")
        else:
            self._context.translation_requested.emit(path)

    def _on_failed(self, error: Exception) -> None:
        self._reset_offer()
        self.status_banner.show_error(error)
        self.name_box.setFocus()

    def _open_directory_dialog(self) -> None:
        dialog = QFileDialog(self, "Select a model's directory")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setFileMode(QFileDialog.FileMode.Directory)
        dialog.fileSelected.connect(self.name_box.setEditText)
        dialog.open()
