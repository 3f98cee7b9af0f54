"""The loss and score charts of one run, or of several overlaid."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from dragoman.core.training.events import ValidationCompleted
from dragoman.core.training.run_store import StoredRun
from dragoman.gui import theme
from dragoman.gui.form_widgets import ValueComboBox
from dragoman.gui.plots.export import ExportButton
from dragoman.gui.plots.line_chart import LineChart
from dragoman.gui.train.run_series import (
    PointReader,
    create_run_series,
    create_validation_reader,
    read_training_loss,
)
from dragoman.gui.widgets import create_action, create_row_layout, create_tool_button


@dataclass(frozen=True)
class Metric:
    label: str
    read_points: PointReader
    is_per_network: bool = False


def _get_validation_loss(result: ValidationCompleted) -> float | None:
    """Decoders that share a network have the same loss, which is plotted once."""
    is_plotted = result.score.is_validation and result.decoder == result.network
    return result.loss if is_plotted else None


LOSS_METRICS = (
    Metric("Training loss", read_training_loss, is_per_network=True),
    Metric("Held-out loss", create_validation_reader(_get_validation_loss), is_per_network=True),
)
SCORE_METRICS = (
    Metric("Book’s BLEU", create_validation_reader(lambda result: result.d2l_bleu)),
    Metric("chrF", create_validation_reader(lambda result: result.score.chrf)),
    Metric("BLEU", create_validation_reader(lambda result: result.score.bleu)),
)


class MetricCard(theme.Card):
    """Plots the selected one of `metrics`. It lists only those for which every run has data."""

    def __init__(self, name: str, metrics: Sequence[Metric], export_shortcut: str) -> None:
        super().__init__()
        self._metrics = metrics
        self._runs: Sequence[StoredRun] = ()
        self._preferred_metric: Metric | None = None
        self.chart = LineChart(name)
        self.metric_combo_box = ValueComboBox(f"{name} metric", width=10)
        self.metric_combo_box.setMinimumWidth(self.metric_combo_box.sizeHint().width() * 3 // 4)
        self.metric_combo_box.activated.connect(self._on_metric_activated)
        self.epoch_action = create_action(self, "Epochs", self._update_chart)
        self.epoch_action.setToolTip("Plot by epoch instead of by step")
        self.logarithm_action = create_action(self, "Log", self._update_chart)
        self.logarithm_action.setToolTip("Use a logarithmic vertical axis")
        self.export_button = ExportButton(lambda: self.chart, export_shortcut)
        header = create_row_layout(self.metric_combo_box, None, self.export_button)
        header.setSpacing(0)
        for action in (self.logarithm_action, self.epoch_action):
            action.setCheckable(True)
            header.insertWidget(2, create_tool_button(action))
        self.column.setContentsMargins(*[theme.SPACING_M, theme.SPACING_S] * 2)
        self.column.addLayout(header)
        self.column.addWidget(self.chart, stretch=1)

    def set_runs(self, runs: Sequence[StoredRun]) -> None:
        self._runs = runs
        counts = {m: sum(bool(m.read_points(run)) for run in runs) for m in self._metrics}
        metrics = [metric for metric, count in counts.items() if count == max(counts.values())]
        combo_box = self.metric_combo_box
        labels = [combo_box.itemText(index) for index in range(combo_box.count())]
        if labels != [metric.label for metric in metrics]:  # Refilling would close its popup.
            combo_box.set_items((metric.label, metric) for metric in metrics)
        is_preferred_listed = self._preferred_metric in metrics
        combo_box.select_value(self._preferred_metric if is_preferred_listed else metrics[0])
        self._update_chart()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self._runs:
            self._update_chart()
        super().changeEvent(event)

    def _on_metric_activated(self) -> None:
        self._preferred_metric = self.metric_combo_box.get_value()
        self._update_chart()

    def _update_chart(self) -> None:
        metric, by_epoch = self.metric_combo_box.get_value(), self.epoch_action.isChecked()
        self.chart.x_label = "Epoch" if by_epoch else "Step"
        self.chart.set_y_label(metric.label)
        self.chart.set_logarithmic(self.logarithm_action.isChecked())
        self.chart.set_series(
            *create_run_series(self._runs, metric.read_points, metric.is_per_network, by_epoch)
        )


class LearningCurves(QWidget):
    failed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._runs: Sequence[StoredRun] = ()
        self.loss_card = MetricCard("Loss", LOSS_METRICS, "Ctrl+Shift+S")
        self.score_card = MetricCard("Score", SCORE_METRICS, "Ctrl+Shift+E")
        self.loss_card.chart.placeholder = "The curve starts with the first step."
        self.score_card.chart.placeholder = "The curve starts with the first scoring."
        self.setLayout(row := create_row_layout())
        for card in (self.loss_card, self.score_card):
            card.export_button.failed.connect(self.failed)
            row.addWidget(card, stretch=1)

    def set_runs(self, runs: Sequence[StoredRun]) -> None:
        self._runs = runs
        if self.isVisible():
            self.loss_card.set_runs(runs)
            self.score_card.set_runs(runs)

    def showEvent(self, event: QShowEvent) -> None:
        self.set_runs(self._runs)
