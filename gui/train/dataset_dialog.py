"""Opens the pairs to score on, with the same preview and options as pairs to train on."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDialog, QVBoxLayout, QWidget

from dragoman.core.corpus.corpus import CorpusReadOptions
from dragoman.gui.train.corpus_files import FORMAT_SUMMARY, get_dropped_paths, request_corpus_paths
from dragoman.gui.train.corpus_view import CorpusView
from dragoman.gui.widgets import create_button, create_row_layout


class DatasetDialog(QDialog):
    corpus_selected = Signal(object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Pairs to score on")
        self.setAcceptDrops(True)
        self.resize(760, 480)
        self.view = CorpusView()
        self.open_button = create_button(
            "&Open…", self.request_paths, tip=FORMAT_SUMMARY, icon="directory"
        )
        self.accept_button = create_button("Compare on these pairs", self.accept, variant="primary")
        self.accept_button.setDefault(True)
        cancel_button = create_button("Cancel", self.reject)
        layout = QVBoxLayout(self)
        layout.addWidget(self.view)
        layout.addLayout(
            create_row_layout(self.open_button, None, cancel_button, self.accept_button)
        )
        self.view.changed.connect(lambda: self.accept_button.setEnabled(bool(self.view.corpus)))
        self.accepted.connect(lambda: self.corpus_selected.emit(self.view.corpus))
        self.rejected.connect(self.view.worker.cancel)

    def request_paths(self) -> None:
        request_corpus_paths(
            self if self.isVisible() else self.parentWidget() or self, self.open_paths
        )

    def open_paths(self, paths: list[Path]) -> None:
        self.view.read_corpus(CorpusReadOptions(tuple(paths)))
        self.open()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(get_dropped_paths(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_paths(get_dropped_paths(event))
