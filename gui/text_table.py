"""A table of sentences, each laid out in the direction of its own script."""

import unicodedata
from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
)

from dragoman.gui.widgets import format_tooltip


class TextTable(QTableWidget):
    def __init__(self, name: str, wrap: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setItemDelegate(BidirectionalDelegate(self))
        self.setAlternatingRowColors(True)
        self.setShowGrid(False)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.setVerticalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.setWordWrap(wrap)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setHighlightSections(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        if wrap:
            self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
            self.horizontalHeader().sectionResized.connect(self.scheduleDelayedItemsLayout)

    def set_titles(self, titles: Sequence[str]) -> None:
        self.setColumnCount(len(titles))
        self.setHorizontalHeaderLabels(titles)

    def set_rows(self, rows: Sequence[Sequence[str]], editable: bool = False) -> None:
        self.setRowCount(0)
        self.setRowCount(len(rows))
        for row, cells in enumerate(rows):
            for column, text in enumerate(cells):
                self.set_cell(row, column, text, editable)

    def update_rows(self, rows: Sequence[Sequence[str]]) -> None:
        """Replaces only the cells that differ, which preserves selection and scroll position."""
        self.setRowCount(len(rows))
        for row, cells in enumerate(rows):
            for column, text in enumerate(cells):
                if not self.item(row, column) or self.get_cell(row, column) != text:
                    self.set_cell(row, column, text)

    def set_cell(self, row: int, column: int, text: str, editable: bool = False) -> None:
        item = QTableWidgetItem(text)
        if not editable:
            item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
            item.setToolTip(format_tooltip(text))
        self.setItem(row, column, item)

    def get_cell(self, row: int, column: int) -> str:
        item = self.item(row, column)
        return item.text() if item else ""


class BidirectionalDelegate(QStyledItemDelegate):
    def initStyleOption(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().initStyleOption(option, index)
        if _is_right_to_left(option.text):
            option.direction = Qt.LayoutDirection.RightToLeft


def _is_right_to_left(text: str) -> bool:
    classes = map(unicodedata.bidirectional, text)
    return next((name for name in classes if name in ("L", "R", "AL")), "L") != "L"
