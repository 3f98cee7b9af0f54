"""A paired comparison: the verdict in words, and the sentences that changed most."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from dragoman.core.evaluation.results import Difference, PairedComparison
from dragoman.gui import theme
from dragoman.gui.icons import get_icon
from dragoman.gui.text_table import TextTable
from dragoman.gui.train.page import create_column_layout
from dragoman.gui.widgets import IconLabel, create_label, create_row_layout

# The banner variant and icon, and the icon's color, by verdict.
_VERDICT_STYLES = {
    "better": ("success", "success"),
    "worse": ("error", "error"),
    "inconclusive": ("warning", "warning"),
    "equivalent": ("info", "accent_text"),
}


class VerdictBanner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.headline, self.summary = create_label(), create_label(wrap=True)
        self.summary.setMinimumWidth(1)
        theme.set_bold_font(self.headline, 1.15)
        self._icon = IconLabel(get_icon("info"), 28)
        row = create_row_layout(self._icon)
        row.addLayout(create_column_layout(self.headline, self.summary, spacing=0), stretch=1)
        row.setContentsMargins(*[theme.SPACING_M, theme.SPACING_S] * 2)
        row.setSpacing(theme.SPACING_M)
        self.setLayout(row)

    def set_comparison(self, comparison: PairedComparison) -> None:
        severity, icon_color = _VERDICT_STYLES[comparison.verdict]
        theme.set_variant(self, f"{severity}-banner")
        self._icon.set_icon(get_icon(severity, icon_color))
        self.headline.setText(comparison.headline)
        self.summary.setText(comparison.summary)


class DifferenceTable(TextTable):
    sentence_activated = Signal(str, str)  # A source and its reference.

    def __init__(self) -> None:
        super().__init__("Sentences that changed most", wrap=True)
        theme.set_variant(self, "plain")
        self.setSelectionBehavior(TextTable.SelectionBehavior.SelectRows)
        self._differences: Sequence[Difference] = ()
        self.cellActivated.connect(self._on_cell_activated)

    def set_differences(self, names: Sequence[str], differences: Sequence[Difference]) -> None:
        self._differences = list({(d.source, d.outputs): d for d in differences}.values())
        self.set_titles(["Source", "Reference", *names])
        self.set_rows([_format_row(difference) for difference in self._differences])

    def _on_cell_activated(self, row: int) -> None:
        difference = self._differences[row]
        self.sentence_activated.emit(difference.source, difference.references[0])


def _format_row(difference: Difference) -> list[str]:
    (baseline, candidate), (baseline_chrf, candidate_chrf) = difference.outputs, difference.chrf
    change = candidate_chrf - baseline_chrf
    return [
        difference.source,
        difference.references[0],
        f"{baseline}\nchrF {baseline_chrf:.0f}",
        f"{candidate}\nchrF {candidate_chrf:.0f} ({change:+.0f})",
    ]
