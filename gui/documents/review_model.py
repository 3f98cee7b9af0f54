"""The table of the review view. Cells are formatted on demand, so any row count is responsive."""

from enum import IntEnum

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

from dragoman.core.documents.tag_notation import format_tags
from dragoman.core.inference.results import TranslationResult

type _Index = QModelIndex | QPersistentModelIndex

_MAX_CELL_LENGTH = 400  # Longer text is elided anyway, and is slow to lay out.


class Column(IntEnum):
    CONFIDENCE = 0
    SOURCE = 1
    TRANSLATION = 2


class ReviewModel(QAbstractTableModel):
    def __init__(self, results: dict[str, TranslationResult]) -> None:
        super().__init__()
        self.corrections: dict[str, str] = {}  # Tagged text, by unit.
        self._results = dict(results)  # The saving task changes the original.
        self.units: list[str] = []  # One per row.
        self.select_units("", by_confidence=True)

    def select_units(self, query: str, by_confidence: bool) -> None:
        self.beginResetModel()
        query = query.casefold()
        self.units = [
            unit
            for unit in self._results
            if not query or query in unit.casefold() or query in self.get_text(unit).casefold()
        ]
        if by_confidence:
            self.units.sort(key=lambda unit: _get_sort_key(self._results[unit]))
        self.endResetModel()

    def get_text(self, unit: str) -> str:
        return self.corrections.get(unit, self._results[unit].text)

    def set_correction(self, unit: str, text: str) -> None:
        self.corrections[unit] = text
        row = self.units.index(unit)
        self.dataChanged.emit(self.index(row, 0), self.index(row, len(Column) - 1))

    def rowCount(self, parent: _Index | None = None) -> int:
        return 0 if parent is not None and parent.isValid() else len(self.units)

    def columnCount(self, parent: _Index | None = None) -> int:
        return len(Column)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> str | None:
        is_title = orientation is Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole
        return Column(section).name.capitalize() if is_title else None

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        unit = self.units[index.row()]
        if index.column() == Column.CONFIDENCE:
            return "Edited" if unit in self.corrections else _format_confidence(self._results[unit])
        text = unit if index.column() == Column.SOURCE else self.get_text(unit)
        return " ".join(format_tags(text)[:_MAX_CELL_LENGTH].split())


def _get_sort_key(result: TranslationResult) -> float:
    if result.truncated:
        return -1.0
    return 2.0 if result.confidence is None else result.confidence


def _format_confidence(result: TranslationResult) -> str:
    if result.truncated:
        return "Truncated"
    if result.from_memory:
        return "Memory"
    return "–" if result.confidence is None else f"{result.confidence:.0%}"
