"""Asks the user for files of sentence pairs."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QWidget

from dragoman.core.corpus.loader import FILE_SUFFIXES
from dragoman.gui.widgets import open_files_dialog

FORMAT_SUMMARY = "TMX, XLIFF, Excel, CSV, TSV, PO, JSON, Anki, a zip, or two aligned text files"


def request_corpus_paths(parent: QWidget, on_selected: Callable[[list[Path]], object]) -> None:
    patterns = " ".join(f"*{suffix}" for suffix in FILE_SUFFIXES)
    name_filter = f"All files (*);;Files of pairs ({patterns})"
    open_files_dialog(parent, "Open files of sentence pairs", name_filter, on_selected)


def get_dropped_paths(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
