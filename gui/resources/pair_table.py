"""An editable two-column table that stays responsive with any number of rows."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableView

from dragoman.gui import theme
from dragoman.gui.text_table import BidirectionalDelegate
from dragoman.gui.widgets import format_tooltip

type ModelIndex = QModelIndex | QPersistentModelIndex

_ROOT = QModelIndex()
_Role = Qt.ItemDataRole
_SUPPLIED_ROLES = {_Role.DisplayRole, _Role.EditRole, _Role.ForegroundRole, _Role.ToolTipRole}
_ITEM_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable


class PairTableModel(QAbstractTableModel):
    """Its rows are named tuples with `source` and `target` fields, appended page by page."""

    row_edited = Signal(object, object)  # The row before and after the edit.
    page_requested = Signal()

    def __init__(self, titles: Sequence[str], untranslated_label: str = "") -> None:
        """`untranslated_label` is displayed in place of a target that equals its source."""
        super().__init__()
        self.rows: list[Any] = []
        self.has_more_rows = False
        self._titles, self._untranslated_label = titles, untranslated_label

    def set_rows(self, rows: list[Any], has_more_rows: bool = False) -> None:
        self.beginResetModel()
        self.rows, self.has_more_rows = rows, has_more_rows
        self.endResetModel()

    def append_rows(self, rows: list[Any], has_more_rows: bool) -> None:
        self.has_more_rows = has_more_rows
        if rows:
            self.beginInsertRows(_ROOT, len(self.rows), len(self.rows) + len(rows) - 1)
            self.rows += rows
            self.endInsertRows()

    def rowCount(self, parent: ModelIndex = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: ModelIndex = _ROOT) -> int:
        return 0 if parent.isValid() else 2

    def canFetchMore(self, parent: ModelIndex) -> bool:
        return self.has_more_rows

    def fetchMore(self, parent: ModelIndex) -> None:
        self.page_requested.emit()

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> str | None:
        is_title = role == _Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self._titles[section] if is_title else None

    def flags(self, index: ModelIndex) -> Qt.ItemFlag:
        return _ITEM_FLAGS

    def data(self, index: ModelIndex, role: int = 0) -> object:
        if role not in _SUPPLIED_ROLES:
            return None
        row = self.rows[index.row()]
        text = row.target if index.column() else row.source
        label = self._untranslated_label if index.column() and text == row.source else ""
        match role:
            case _Role.DisplayRole:
                return label or text.replace("\n", " ")
            case _Role.ForegroundRole:
                return QColor(theme.get_colors().accent_text) if label else None
            case _Role.ToolTipRole:
                return format_tooltip(text)
        return text

    def setData(self, index: ModelIndex, value: object, role: int = _Role.EditRole) -> bool:
        row = self.rows[index.row()]
        edited_row = row._replace(**{"target" if index.column() else "source": str(value).strip()})
        if edited_row != row:
            self.rows[index.row()] = edited_row
            self.dataChanged.emit(self.index(index.row(), 0), self.index(index.row(), 1))
            self.row_edited.emit(row, edited_row)
        return True


class PairTable(QTableView):
    def __init__(self, name: str, model: PairTableModel) -> None:
        super().__init__()
        self._model = model
        model.setParent(self)
        self.setModel(model)
        self.setAccessibleName(name)
        self.setItemDelegate(BidirectionalDelegate(self))
        self.setAlternatingRowColors(True)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setEditTriggers(
            QTableView.EditTrigger.DoubleClicked | QTableView.EditTrigger.EditKeyPressed
        )
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setHighlightSections(False)
        header.setSectionsClickable(False)
        # With the table's selection, each repaint would query the flags of every selected row.
        header.setSelectionModel(QItemSelectionModel(model, self))
        self.verticalHeader().hide()
        self.set_line_count(1)

    def set_line_count(self, line_count: int) -> None:
        """Every row has room for `line_count` lines: measuring each would be slow."""
        height = line_count * self.fontMetrics().height() + theme.SPACING_M
        self.verticalHeader().setDefaultSectionSize(height)

    def get_selected_rows(self) -> list[Any]:
        """Reads selection ranges, since `selectedRows` calls the model once per cell."""
        indices = {
            index
            for selection_range in self.selectionModel().selection().toList()
            for index in range(selection_range.top(), selection_range.bottom() + 1)
        }
        return [self._model.rows[index] for index in sorted(indices)]
