"""Downloads a public corpus. Nothing reaches the network until Download is pressed."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QProgressBar, QRadioButton, QVBoxLayout, QWidget

from dragoman.core.common.errors import DragomanError, format_error
from dragoman.core.common.types import LanguagePair
from dragoman.core.corpus.corpus import CorpusReadOptions
from dragoman.core.corpus.download import (
    CorpusDownload,
    fetch_corpus,
    get_d2l_download,
    get_tatoeba_download,
    is_cached,
)
from dragoman.gui import theme
from dragoman.gui.form_widgets import MessageLabel, set_accessible_name
from dragoman.gui.language_picker import LanguagePicker
from dragoman.gui.widgets import create_button, create_label, create_row_layout
from dragoman.gui.workers import Worker


class DownloadDialog(QDialog):
    corpus_fetched = Signal(object)  # Its `CorpusReadOptions`.

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Download a corpus")
        self.resize(540, 280)
        self.worker = Worker(self, serial=True)
        self.d2l_option = QRadioButton("The &book’s corpus: English → French, 167,000 pairs")
        self.tatoeba_option = QRadioButton("&Tatoeba, for any two languages")
        self.d2l_option.setChecked(True)
        self.languages = LanguagePicker("Source language"), LanguagePicker("Target language")
        self.license, self.status = theme.set_variant(MessageLabel(), "secondary"), MessageLabel()
        self.progress = set_accessible_name(QProgressBar(textVisible=False), "Download progress")
        self.download_button = create_button("&Download", self._start_download, variant="primary")
        self.download_button.setDefault(True)
        self.cancel_button = create_button("Cancel", self.reject)
        self._create_layout()
        for option in (self.d2l_option, self.tatoeba_option):
            option.setAccessibleName(option.text().replace("&", ""))
        self.d2l_option.toggled.connect(self._update_controls)
        for picker in self.languages:
            picker.language_selected.connect(self._update_controls)
        self.rejected.connect(self.worker.cancel)
        self.worker.busy_changed.connect(self._update_controls)
        self.worker.progress_reported.connect(self._show_progress)
        self.worker.succeeded.connect(self._on_succeeded)
        self.worker.failed.connect(self._show_error)

    def open_with_languages(self, languages: LanguagePair) -> None:
        for picker, language in zip(self.languages, languages, strict=True):
            picker.set_language(language)
        self._update_controls()
        self.open()

    def _create_layout(self) -> None:
        languages = create_row_layout(self.languages[0], create_label("→"), self.languages[1], None)
        languages.setContentsMargins(theme.SPACING_XL, 0, 0, theme.SPACING_S)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(*[theme.SPACING_L] * 4)
        layout.setSpacing(theme.SPACING_S)
        layout.addWidget(self.d2l_option)
        layout.addWidget(self.tatoeba_option)
        layout.addLayout(languages)
        layout.addWidget(self.license)
        layout.addStretch()
        layout.addWidget(self.status)
        layout.addWidget(self.progress)
        layout.addLayout(create_row_layout(None, self.cancel_button, self.download_button))

    def _get_download(self) -> CorpusDownload:
        if self.d2l_option.isChecked():
            return get_d2l_download()
        source, target = (picker.get_language() for picker in self.languages)
        if not (source and target):
            raise DragomanError("Select two languages.")
        return get_tatoeba_download(source, target)

    def _update_controls(self) -> None:
        is_busy = self.worker.is_busy
        for control in (self.d2l_option, self.tatoeba_option, self.download_button):
            control.setEnabled(not is_busy)
        for picker in self.languages:
            picker.setEnabled(self.tatoeba_option.isChecked() and not is_busy)
        self.progress.setVisible(is_busy)
        self.progress.setRange(0, 0)
        try:
            download = self._get_download()
        except DragomanError as error:
            self.license.set_message()
            self.download_button.setEnabled(False)
            self._show_error(error)
        else:
            self.license.set_message(download.licence)
            idle_status = (
                "It is already downloaded, and opens at once." if is_cached(download) else ""
            )
            theme.set_variant(self.status, "").set_message(
                "Connecting…" if is_busy else idle_status
            )

    def _start_download(self) -> None:
        download = self._get_download()
        self.worker.start(
            lambda task: fetch_corpus(download, lambda *sizes: task.report_progress(sizes))
        )

    def _show_progress(self, sizes: tuple[int, int]) -> None:
        received_bytes, total_bytes = sizes
        self.progress.setMaximum(total_bytes // 1_000)
        self.progress.setValue(received_bytes // 1_000)
        total = f" of {total_bytes / 1e6:.1f} MB" if total_bytes else ""
        self.status.set_message(f"{received_bytes / 1e6:.1f} MB{total}")

    def _on_succeeded(self, read_options: CorpusReadOptions) -> None:
        self.accept()
        self.corpus_fetched.emit(read_options)

    def _show_error(self, error: Exception) -> None:
        theme.set_variant(self.status, "error").set_message(format_error(error))
