"""An evaluation: the scores, the verdict on one system, and the sentences that changed most."""

from copy import replace

from PySide6.QtWidgets import QHeaderView, QWidget

from dragoman.core.evaluation.results import (
    SIGNIFICANCE_LEVEL,
    Evaluation,
    MetricResult,
    SystemResult,
)
from dragoman.core.networks.decoder_variants import DECODER_VARIANTS
from dragoman.gui import theme
from dragoman.gui.form_widgets import MessageLabel, ValueComboBox
from dragoman.gui.icons import get_icon
from dragoman.gui.text_table import TextTable
from dragoman.gui.train.page import create_column_layout
from dragoman.gui.train.verdict_view import DifferenceTable, VerdictBanner
from dragoman.gui.widgets import create_button, create_row_layout

_TITLES = ["", "BLEU", "p (BLEU)", "chrF", "p (chrF)", "Sentences/s", "Parameters", "Truncated"]
_LEGEND = (
    "± is the 95% interval. p comes from a paired bootstrap test against the baseline, and * marks "
    "p < 0.05. Truncated outputs reached the maximum length."
)


class EvaluationView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.evaluation: Evaluation | None = None
        self.table = theme.set_variant(TextTable("Scores"), "plain")
        self.table.set_titles(_TITLES)
        self.table.setSelectionBehavior(TextTable.SelectionBehavior.SelectRows)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.table.horizontalHeader().setMinimumSectionSize(88)
        self.notes = theme.set_variant(MessageLabel(), "secondary")
        self.details = theme.set_variant(MessageLabel(), "secondary")
        self.details_button = create_button(
            "Details",
            self._update_details,
            "Ctrl+Shift+D",
            "The tests and signatures",
            variant="link",
        )
        self.details_button.setCheckable(True)
        self.candidate = ValueComboBox("System to compare with the baseline", width=18)
        self.candidate.currentIndexChanged.connect(self._show_comparison)
        self.verdict, self.differences = VerdictBanner(), DifferenceTable()
        score_card, self._comparison_card = theme.Card(), theme.Card()
        score_card.column.setSpacing(0)
        score_card.column.setContentsMargins(*[theme.SPACING_L, theme.SPACING_XS] * 2)
        score_card.column.addWidget(self.table)
        score_card.column.addLayout(
            create_row_layout(self.notes, self.details_button, stretched=self.notes)
        )
        score_card.column.addWidget(self.details)
        self._comparison_card.column.setSpacing(theme.SPACING_XS)
        self._comparison_card.column.addLayout(
            create_row_layout(self.verdict, self.candidate, stretched=self.verdict)
        )
        self._comparison_card.column.addWidget(self.differences)
        self.setLayout(column := create_column_layout(score_card))
        column.addWidget(self._comparison_card, stretch=1)
        column.addStretch()

    def set_evaluation(self, evaluation: Evaluation, caption: str) -> None:
        self.evaluation, results = evaluation, evaluation.results
        self.table.set_rows([_format_row(result) for result in results.values()])
        for row, result in enumerate(results.values()):
            if item := self.table.item(row, 0):
                item.setIcon(get_icon("dot", result.decoder))
        header_height = self.table.horizontalHeader().sizeHint().height()
        self.table.setFixedHeight(header_height + self.table.verticalHeader().length() + 2)
        self.notes.set_message(" ".join([caption, *evaluation.notes]))
        self._update_details()
        candidates = [result for name, result in results.items() if name != evaluation.baseline]
        candidates.sort(key=lambda result: -result.chrf.score)
        self.candidate.set_items([])
        self.candidate.set_items((_get_label(result), result.name) for result in candidates)
        self.candidate.setVisible(len(candidates) > 1)
        self._comparison_card.setVisible(bool(candidates))
        self._show_comparison()

    def _update_details(self) -> None:
        if self.evaluation and self.details_button.isChecked():
            signatures = self.evaluation.signatures
            self.details.set_message(
                _LEGEND, f"BLEU {signatures['bleu']}", f"chrF {signatures['chrf']}"
            )
        else:
            self.details.set_message()

    def _show_comparison(self) -> None:
        if (evaluation := self.evaluation) and (name := self.candidate.get_value()):
            comparison = evaluation.compare_with_baseline(name)
            labels = [_get_label(evaluation.results[key]) for key in (evaluation.baseline, name)]
            self.verdict.set_comparison(replace(comparison, names=(labels[0], labels[1])))
            self.differences.set_differences(labels, comparison.differences)


def _get_label(result: SystemResult) -> str:
    return DECODER_VARIANTS[result.decoder].label if result.name == result.decoder else result.name


def _format_row(result: SystemResult) -> list[str]:
    return [
        _get_label(result),
        str(result.bleu),
        _format_p_value(result.bleu),
        str(result.chrf),
        _format_p_value(result.chrf),
        f"{result.sentences_per_second:,.0f}",
        f"{result.parameter_count:,}",
        f"{result.truncated_count:,}",
    ]


def _format_p_value(result: MetricResult) -> str:
    if result.p_value is None:
        return "baseline"
    return f"{result.p_value:.3f}" + (" *" if result.p_value < SIGNIFICANCE_LEVEL else "")
