"""The table of installed models, and the description of each."""

from pathlib import Path

from PySide6.QtWidgets import QHeaderView

from dragoman.core.models.catalog import format_size
from dragoman.core.models.metadata import format_direction
from dragoman.core.models.registry import InvalidModelEntry, ModelEntry
from dragoman.core.networks.decoder_variants import DECODER_VARIANTS
from dragoman.gui.text_table import TextTable

type AnyEntry = ModelEntry | InvalidModelEntry

_COLUMN_TITLES = ("Name", "Languages", "Decoders", "Size", "Score", "Saved")
_STRETCHED_COLUMN_TITLES = ("Name", "Decoders")


class ModelTable(TextTable):
    def __init__(self) -> None:
        super().__init__("Models")
        self.entries: list[AnyEntry] = []
        self.set_titles(_COLUMN_TITLES)
        self.setSelectionBehavior(TextTable.SelectionBehavior.SelectRows)
        self.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height())
        for column, title in enumerate(_COLUMN_TITLES):
            if title not in _STRETCHED_COLUMN_TITLES:
                self.horizontalHeader().setSectionResizeMode(
                    column, QHeaderView.ResizeMode.ResizeToContents
                )

    def sizeHintForColumn(self, column: int) -> int:
        return super().sizeHintForColumn(column) + self.fontMetrics().height()

    @property
    def selected_entry(self) -> AnyEntry | None:
        rows = self.selectionModel().selectedRows()
        return self.entries[rows[0].row()] if rows else None

    def set_entries(self, entries: list[AnyEntry]) -> None:
        """The selection follows its model or, if that is gone, keeps its row."""
        if entries == self.entries:
            return
        selected_entry, selected_row = self.selected_entry, max(self.currentRow(), 0)
        self.clearSelection()
        self.entries = entries
        self.set_rows([_format_cells(entry) for entry in entries])
        self.selectRow(min(selected_row, len(entries) - 1))
        if selected_entry:
            self.select_path(selected_entry.path)

    def select_path(self, path: Path) -> None:
        for row, entry in enumerate(self.entries):
            if entry.path == path:
                self.selectRow(row)


def format_details(entry: AnyEntry) -> str:
    if isinstance(entry, InvalidModelEntry):
        return f"{entry.reason}\n{entry.path}"
    lines = []
    if len(entry.directions) > 1:
        lines.append(", ".join(map(format_direction, entry.directions)))
    for name, network in entry.metadata.networks.items():
        steps = f", {network.step_count:,} steps" if network.step_count else ""
        size = f"{network.parameter_count:,} parameters{steps}"
        lines.append(f"{DECODER_VARIANTS[name].label}: {size}. {network.score or 'Not scored'}.")
    if entry.hub_name:
        lines.append(f"As published at {entry.hub_name}.")
    if entry.metadata.resumable_run_id:
        lines.append("Its run was stopped before the end.")
    lines.append("Bundled with Dragoman." if entry.is_bundled else str(entry.path))
    return "\n".join(lines)


def _format_cells(entry: AnyEntry) -> list[str]:
    if isinstance(entry, InvalidModelEntry):
        return [entry.name, "⚠ Cannot be opened", entry.reason, "", "", ""]
    metadata, other_direction_count = entry.metadata, len(entry.directions) - 1
    score = metadata.networks[metadata.best_decoder].score
    split = "validation" if score and score.is_validation else "training"
    return [
        entry.name,
        metadata.direction
        + (f" and {other_direction_count} more" if other_direction_count else ""),
        ", ".join(DECODER_VARIANTS[name].label for name in metadata.decoders),
        format_size(entry.size_bytes),
        f"BLEU {score.bleu:.1f}, {split}" if score else "–",
        "–" if entry.is_bundled else f"{entry.modified_at:%Y-%m-%d %H:%M}",
    ]
