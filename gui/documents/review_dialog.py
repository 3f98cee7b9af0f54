"""Shows a document's source and translation side by side, and saves corrections."""

import re

from PySide6.QtCore import QCoreApplication, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QSyntaxHighlighter
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from dragoman.core.common.errors import format_error
from dragoman.core.documents.tag_notation import NOTATION_PATTERN, format_tags, parse_tags
from dragoman.core.inference.file_translation import TranslatedDocument
from dragoman.gui import theme
from dragoman.gui.documents.review_model import Column, ReviewModel
from dragoman.gui.text_table import BidirectionalDelegate
from dragoman.gui.widgets import (
    ElidedLabel,
    MessageBanner,
    create_action,
    create_button,
    create_row_layout,
)
from dragoman.gui.workers import Worker

_TAG_HINT = "Tags such as ‹1› mark formatting. Keep them around the corresponding words."


class ReviewDialog(QDialog):
    """An edit is saved when another row is selected, and when the dialog closes."""

    saved = Signal()

    def __init__(self, translated: TranslatedDocument, parent: QWidget) -> None:
        super().__init__(parent)
        self._translated = translated
        self._current_unit: str | None = None
        self._saved_corrections: dict[str, str] = {}
        self._is_closing = False
        self._worker = Worker(self)
        self._worker.succeeded.connect(self._finish_saving)
        self._worker.failed.connect(self._show_save_error)
        if application := QCoreApplication.instance():
            application.aboutToQuit.connect(self._save_before_exit)

        self.model = ReviewModel(translated.results)
        self.model.setParent(self)
        self.search_field = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search_field.setAccessibleName("Search the source and the translation")
        self.search_field.textChanged.connect(self._select_units)
        self.addAction(create_action(self, "Search", self.search_field.setFocus, "Ctrl+F"))
        self.order_box = QComboBox()
        self.order_box.setAccessibleName("Order")
        self.order_box.addItems(["Least confident first", "Document order"])
        self.order_box.currentIndexChanged.connect(self._select_units)
        self.table = self._create_table()
        self.source_view, self.editor = _create_editor("Source"), _create_editor("Translation")
        self.source_view.setReadOnly(True)
        self.banner, self.status_label = MessageBanner(), ElidedLabel("secondary")
        self.next_button = create_button(
            "Save and next", self._select_next_row, "Ctrl+Return", variant="primary"
        )
        self._create_layout()
        self._update_title()
        self.table.selectRow(0)
        self.editor.setFocus()

    @property
    def is_saving(self) -> bool:
        return self._worker.is_busy

    def done(self, result: int) -> None:
        """Closing waits until every correction is saved."""
        self._commit_edit()
        self._start_saving()
        self._is_closing = self.is_saving
        if not self._is_closing:
            super().done(result)

    def _create_table(self) -> QTableView:
        table = QTableView(showGrid=False)
        table.setAlternatingRowColors(True)
        table.setTabKeyNavigation(False)
        table.setAccessibleName("Source and translation")
        table.setModel(self.model)
        table.setItemDelegate(BidirectionalDelegate(table))
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(round(2.8 * self.fontMetrics().lineSpacing()))
        header = table.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(Column.CONFIDENCE, QHeaderView.ResizeMode.Fixed)
        header.resizeSection(Column.CONFIDENCE, header.sectionSizeHint(Column.CONFIDENCE) + 16)
        table.selectionModel().currentRowChanged.connect(self._show_row)
        table.activated.connect(lambda: self.editor.setFocus())
        return table

    def _create_layout(self) -> None:
        layout = QVBoxLayout(self)
        layout.setContentsMargins(*[theme.SPACING_L] * 4)
        layout.setSpacing(theme.SPACING_S)
        layout.addLayout(create_row_layout(self.search_field, self.order_box))
        layout.addWidget(self.table, stretch=3)
        layout.addLayout(create_row_layout(self.source_view, self.editor), stretch=1)
        layout.addWidget(self.banner)
        close_button = create_button("Close", self.reject)
        layout.addLayout(
            create_row_layout(
                self.status_label, self.next_button, close_button, stretched=self.status_label
            )
        )
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        self.resize(1000, 640)

    def _update_title(self) -> None:
        assert self._translated.output_path
        self.setWindowTitle(f"Review {self._translated.output_path.name}")

    def _select_units(self) -> None:
        self._commit_edit()
        self.model.select_units(self.search_field.text(), self.order_box.currentIndex() == 0)
        self._show_row(self.model.index(0, 0))
        self.table.selectRow(0)

    def _select_next_row(self) -> None:
        self._commit_edit()
        self.table.selectRow(self.table.currentIndex().row() + 1)
        self.editor.setFocus()

    def _show_row(self, index: QModelIndex) -> None:
        self._commit_edit()
        unit = self._current_unit = self.model.units[index.row()] if index.isValid() else None
        source = format_tags(unit or "")
        self.source_view.setPlainText(source)
        self.editor.setPlainText(format_tags(self.model.get_text(unit)) if unit else "")
        self.editor.setEnabled(unit is not None)
        position = f"{index.row() + 1:,} of {len(self.model.units):,}." if unit else "No matches."
        self.status_label.set_text(f"{position} {_TAG_HINT * (source != (unit or ''))}")

    def _commit_edit(self) -> None:
        if self._record_edit():
            self._start_saving()

    def _record_edit(self) -> bool:
        document = self.editor.document()
        if self._current_unit is None or not document.isModified():
            return False
        document.setModified(False)
        # `toPlainText` would replace no-break spaces.
        text = parse_tags(re.sub("[\u2028\u2029]", "\n", document.toRawText()), self._current_unit)
        is_changed = text != self.model.get_text(self._current_unit)
        if is_changed:
            self.model.set_correction(self._current_unit, text)
        return is_changed

    def _get_unsaved_corrections(self) -> dict[str, str]:
        return dict(self.model.corrections.items() - self._saved_corrections.items())

    def _start_saving(self) -> None:
        if self.is_saving or not (corrections := self._get_unsaved_corrections()):
            return
        translated = self._translated

        def save_corrections(task: object) -> dict[str, str]:
            translated.apply_corrections(corrections)
            return corrections

        self._worker.start(save_corrections)

    def _finish_saving(self, corrections: dict[str, str]) -> None:
        self._saved_corrections |= corrections
        self._update_title()
        assert self._translated.output_path
        count, name = len(self._saved_corrections), self._translated.output_path.name
        message = f"Saved {count:,} correction{'s' * (count > 1)} in {name} and in the memory."
        self.banner.show_message(message, severity="success")
        self.saved.emit()
        self._start_saving()
        if self._is_closing:
            self.reject()

    def _show_save_error(self, error: BaseException) -> None:
        if self._is_closing:
            self.banner.show_message(format_error(error), "Close anyway", self.hide, "error")
        else:
            self.banner.show_message(format_error(error), "Retry", self._start_saving, "error")
        self._is_closing = False

    def _save_before_exit(self) -> None:
        self._record_edit()
        self._worker.join()
        if corrections := self._get_unsaved_corrections():
            self._translated.apply_corrections(corrections)


class _TagHighlighter(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        for match in re.finditer(NOTATION_PATTERN, text):
            start = len(text[: match.start()].encode("utf-16-le")) // 2
            self.setFormat(start, len(match[0]), QColor(theme.get_colors().accent_text))


def _create_editor(name: str) -> QPlainTextEdit:
    editor = QPlainTextEdit(tabChangesFocus=True)
    editor.setAccessibleName(name)
    _TagHighlighter(editor.document())
    return editor
