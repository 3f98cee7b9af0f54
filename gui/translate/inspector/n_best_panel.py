"""N-best: the hypotheses that beam search kept."""

from PySide6.QtWidgets import QHeaderView, QSizePolicy, QTableWidgetItem, QVBoxLayout

from dragoman.core.inference.results import NBestEntry
from dragoman.gui.text_table import TextTable
from dragoman.gui.translate.inspector.base_panel import EmptyMessage, Panel
from dragoman.gui.translate.translation_controller import TranslationController
from dragoman.gui.widgets import create_label

_GREEDY_SEARCH = EmptyMessage(
    "Greedy search keeps one translation", "Choose a beam under Options > Search to see several."
)


class NBestPanel(Panel):
    title = "N-best"

    def __init__(self, controller: TranslationController) -> None:
        super().__init__(controller)
        self._entries: tuple[NBestEntry, ...] = ()
        self.table = TextTable("Beam search's best translations")
        self.table.set_titles(["Rank", "Mean log-probability", "Translation"])
        self.table.setSelectionBehavior(TextTable.SelectionBehavior.SelectRows)
        self.table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        header = self.table.horizontalHeader()
        for column in (0, 1):
            header.setSectionResizeMode(column, QHeaderView.ResizeMode.ResizeToContents)
        self.table.itemClicked.connect(self._select_entry)
        self.table.itemActivated.connect(self._select_entry)
        self.setFocusProxy(self.table)
        hint = "Click a translation, or press Enter on it, to make it the output."
        layout = QVBoxLayout(self)
        layout.addWidget(self.table, stretch=1)
        layout.addWidget(create_label(hint, wrap=True, variant="secondary"))

    def get_empty_message(self) -> EmptyMessage | None:
        if self._state.config and self._state.config.beam_size == 1:
            return _GREEDY_SEARCH
        return super().get_empty_message()

    def refresh(self) -> None:
        segment = self._state.focused_segment
        if segment and segment.n_best != self._entries:
            self._entries = segment.n_best
            ranked_entries = enumerate(self._entries, 1)
            self.table.set_rows(
                [(str(rank), f"{entry.score:.3f}", entry.text) for rank, entry in ranked_entries]
            )

    def _select_entry(self, item: QTableWidgetItem) -> None:
        self._controller.force_prefix(self._entries[item.row()].ids, 0)
