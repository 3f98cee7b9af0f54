"""The list of runs. A row's check box shows whether it is selected, and toggles that."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import (
    QEvent,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSignalBlocker,
    QSize,
    Qt,
)
from PySide6.QtGui import QColor, QMouseEvent, QPainter
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from dragoman.core.training.run_store import StoredRun
from dragoman.gui import theme
from dragoman.gui.icons import get_icon
from dragoman.gui.plots.figure import ALIGN_LEFT
from dragoman.gui.train.formatting import format_run_status
from dragoman.gui.widgets import format_tooltip

type _Index = QModelIndex | QPersistentModelIndex

_DETAIL_ROLE = Qt.ItemDataRole.AccessibleDescriptionRole
_CHECK_BOX_SIZE, _TEXT_LEFT = 16, 34


class RunList(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.runs: list[StoredRun] = []
        theme.set_variant(self, "plain")
        self.setAccessibleName("Runs")
        self.setItemDelegate(_RunDelegate(self))
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def get_selected_runs(self) -> list[StoredRun]:
        """Oldest first, so that a run keeps its line style when a newer one is added."""
        rows = sorted((index.row() for index in self.selectedIndexes()), reverse=True)
        return [self.runs[row] for row in rows]

    def set_runs(self, runs: Sequence[StoredRun]) -> None:
        """Keeps the selection, and emits nothing."""
        selected_directories = [run.directory for run in self.get_selected_runs()]
        is_same_order = [run.directory for run in runs] == [run.directory for run in self.runs]
        previous_runs, self.runs = self.runs, list(runs)
        with QSignalBlocker(self):
            if not is_same_order:
                self.clear()
                for _ in runs:
                    self.addItem(QListWidgetItem())
                self.select_runs(selected_directories)
            for row, run in enumerate(runs):
                if is_same_order and run is previous_runs[row]:
                    continue
                detail = f"{format_run_status(run)} · {run.corpus_name}"
                item = self.item(row)
                item.setText(run.name)
                item.setData(_DETAIL_ROLE, detail)
                item.setToolTip(format_tooltip(f"{run.name}\n{detail}"))

    def select_runs(self, directories: Sequence[Path]) -> None:
        """Emits nothing."""
        with QSignalBlocker(self):
            for row, run in enumerate(self.runs):
                self.item(row).setSelected(run.directory in directories)

    def selectionCommand(
        self, index: _Index, event: QEvent | None = None
    ) -> QItemSelectionModel.SelectionFlag:
        if isinstance(event, QMouseEvent) and event.position().x() < _TEXT_LEFT:
            flags = QItemSelectionModel.SelectionFlag
            return flags.Toggle if event.type() == QEvent.Type.MouseButtonPress else flags.NoUpdate
        return super().selectionCommand(index, event)


class _RunDelegate(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        return QSize(_TEXT_LEFT, 2 * option.fontMetrics.height() + theme.SPACING_M + 2)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        colors, state, rect = theme.get_colors(), option.state, option.rect.adjusted(1, 1, -1, -1)
        is_selected = bool(state & QStyle.StateFlag.State_Selected)
        is_hovered = bool(state & QStyle.StateFlag.State_MouseOver)
        has_focus = bool(state & QStyle.StateFlag.State_HasFocus)
        background = colors.subtle if is_hovered else colors.surface
        background = colors.accent_subtle if is_selected else background
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(colors.control_border if has_focus else background))
        painter.setBrush(QColor(background))
        painter.drawRoundedRect(rect, 7, 7)
        top = rect.center().y() - _CHECK_BOX_SIZE // 2 + 1
        check_box = QRect(rect.left() + theme.SPACING_S, top, _CHECK_BOX_SIZE, _CHECK_BOX_SIZE)
        painter.setPen(QColor(colors.accent if is_selected else colors.secondary_text))
        painter.setBrush(QColor(colors.accent if is_selected else colors.surface))
        painter.drawRoundedRect(check_box.toRectF().adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
        if is_selected:
            get_icon("check", "on_accent").paint(painter, check_box)
        metrics, width = option.fontMetrics, rect.width() - _TEXT_LEFT - theme.SPACING_XS
        line = QRect(_TEXT_LEFT, rect.top() + 6, width, metrics.height())
        for text, color, elide_mode in (
            (index.data(), colors.text, Qt.TextElideMode.ElideMiddle),
            (index.data(_DETAIL_ROLE), colors.secondary_text, Qt.TextElideMode.ElideRight),
        ):
            painter.setPen(QColor(color))
            painter.drawText(line, ALIGN_LEFT, metrics.elidedText(text, elide_mode, width))
            line.translate(0, metrics.height())
        painter.restore()
