"""Reads one corpus, and previews it with its read options."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from dragoman.core.common.errors import format_error
from dragoman.core.common.languages import get_language_name, list_languages
from dragoman.core.corpus.corpus import AmbiguousCorpusError, Corpus, CorpusReadOptions
from dragoman.core.corpus.loader import read_corpus
from dragoman.gui import theme
from dragoman.gui.form_widgets import MessageLabel
from dragoman.gui.text_table import TextTable
from dragoman.gui.train.corpus_import_form import CorpusImportForm
from dragoman.gui.train.formatting import format_count
from dragoman.gui.train.page import create_column_layout
from dragoman.gui.workers import Task, Worker

_PREVIEW_PAIR_COUNT = 100


class CorpusView(QWidget):
    changed = Signal()  # `corpus` was replaced, possibly by None.

    def __init__(self) -> None:
        super().__init__()
        self.corpus: Corpus | None = None
        self.read_options = CorpusReadOptions(())
        self.worker = Worker(self)
        self.summary, self.details = MessageLabel(), theme.set_variant(MessageLabel(), "secondary")
        self.form = CorpusImportForm()
        self.preview = TextTable("Preview of the pairs")
        widgets = self.form, self.summary, self.details, self.preview
        self.setLayout(create_column_layout(*widgets, stretched=self.preview))
        self.form.options_changed.connect(self.read_corpus)
        self.worker.progress_reported.connect(self.summary.set_message)
        self.worker.succeeded.connect(self._show_corpus)
        self.worker.failed.connect(self._show_error)

    def read_corpus(self, read_options: CorpusReadOptions) -> None:
        if read_options.paths != self.read_options.paths:
            self.form.hide()
        self.read_options, self.corpus = read_options, None
        theme.set_variant(self.summary, "").set_message("Reading…")
        self.details.set_message()
        self.preview.setRowCount(0)
        self.worker.start(partial(_read_corpus, read_options))
        self.changed.emit()

    def _show_corpus(self, corpus: Corpus) -> None:
        self.corpus, self.read_options = corpus, corpus.read_options
        pair_count, skipped_count = len(corpus.pairs), sum(map(len, corpus.skipped.values()))
        self.summary.set_message(
            f"{format_count(pair_count, 'pair')} read, {skipped_count:,} skipped"
        )
        self.details.set_message(*corpus.format_skipped_rows())
        self.form.show_corpus(corpus)
        source, target = map(get_language_name, corpus.languages)
        suffix = f" (the first {_PREVIEW_PAIR_COUNT})" if pair_count > _PREVIEW_PAIR_COUNT else ""
        self.preview.set_titles([(source or "Source") + suffix, target or "Target"])
        self.preview.set_rows(corpus.pairs[:_PREVIEW_PAIR_COUNT])
        self.changed.emit()

    def _show_error(self, error: Exception) -> None:
        is_ambiguous = isinstance(error, AmbiguousCorpusError)
        theme.set_variant(self.summary, "warning" if is_ambiguous else "error")
        self.summary.set_message(format_error(error))
        self.preview.set_titles(["Source", "Target"])
        if isinstance(error, AmbiguousCorpusError):
            self.form.show_ambiguity(self.read_options, error)


def _read_corpus(read_options: CorpusReadOptions, task: Task) -> Corpus:
    list_languages()  # Its first call is slow, and the language pickers need it.
    return read_corpus(read_options, lambda count: task.report_progress(f"Reading… {count:,} rows"))
