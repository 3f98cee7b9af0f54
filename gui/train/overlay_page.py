"""Several runs: their curves overlaid, their scores, and the settings in which they differ."""

from collections.abc import Sequence

from PySide6.QtWidgets import QHeaderView

from dragoman.core.networks.decoder_variants import DECODER_VARIANTS
from dragoman.core.training.run_store import StoredRun, get_differing_settings, get_setting_label
from dragoman.gui import theme
from dragoman.gui.form_widgets import create_heading
from dragoman.gui.text_table import TextTable
from dragoman.gui.train.formatting import format_setting_value
from dragoman.gui.train.learning_curves import LearningCurves
from dragoman.gui.train.page import Page

_MAX_STRETCHED_RUN_COUNT = 4


class OverlayPage(Page):
    def __init__(self) -> None:
        super().__init__()
        self.curves = LearningCurves()
        self.curves.failed.connect(self.banner.show_error)
        self.settings_heading = create_heading()
        self.table = theme.set_variant(
            TextTable("Differing settings and scores", wrap=True), "plain"
        )
        card = theme.Card()
        card.column.addWidget(self.settings_heading)
        card.column.addWidget(self.table)
        self.column.addWidget(self.curves, stretch=3)
        self.column.addWidget(card, stretch=2)

    def set_runs(self, runs: Sequence[StoredRun]) -> None:
        self.title.set_text(f"{len(runs)} runs overlaid")
        self.subtitle.set_text(", ".join(run.name for run in runs))
        self.curves.set_runs(runs)
        setting_rows = [
            [get_setting_label(key), *map(format_setting_value, values)]
            for key, values in get_differing_settings(runs).items()
        ]
        score_rows = [
            [f"{variant.label} score", *(str(run.scores.get(name, "–")) for run in runs)]
            for name, variant in DECODER_VARIANTS.items()
            if any(name in run.scores for run in runs)
        ]
        self.settings_heading.setText(
            "Settings that differ, and scores" if setting_rows else "Scores (no setting differs)"
        )
        self.table.set_titles(["", *(run.name for run in runs)])
        header, modes = self.table.horizontalHeader(), QHeaderView.ResizeMode
        is_stretched = len(runs) <= _MAX_STRETCHED_RUN_COUNT
        header.setSectionResizeMode(modes.Stretch if is_stretched else modes.ResizeToContents)
        header.setSectionResizeMode(0, modes.ResizeToContents)
        self.table.update_rows(setting_rows + score_rows)
