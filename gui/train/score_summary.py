"""One tile per decoder, with its score."""

from collections.abc import Mapping

from PySide6.QtWidgets import QWidget

from dragoman.core.models.metadata import Score
from dragoman.core.networks.decoder_variants import DECODER_VARIANTS
from dragoman.gui import theme
from dragoman.gui.form_widgets import create_heading
from dragoman.gui.icons import get_icon
from dragoman.gui.widgets import ElidedLabel, IconLabel, create_label, create_row_layout


class ScoreSummary(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.score_labels = {name: create_label() for name in DECODER_VARIANTS}
        self.caption = ElidedLabel("secondary")
        self._tiles = {name: QWidget() for name in DECODER_VARIANTS}
        for name, tile in self._tiles.items():
            heading = create_heading(DECODER_VARIANTS[name].label)
            row = create_row_layout(
                IconLabel(get_icon("dot", name), 14), heading, self.score_labels[name]
            )
            row.setSpacing(theme.SPACING_XS + 1)
            row.setContentsMargins(0, 0, theme.SPACING_S, 0)
            tile.setLayout(row)
        self.setLayout(
            create_row_layout(*self._tiles.values(), self.caption, stretched=self.caption)
        )

    def set_scores(self, scores: Mapping[str, Score], is_final: bool) -> None:
        self.setVisible(bool(scores))
        for name, tile in self._tiles.items():
            tile.setVisible(name in scores)
        for name, score in scores.items():
            self.score_labels[name].setText(f"{score.chrf:.1f}")
            self._tiles[name].setToolTip(str(score))
            kind = "held-out" if score.is_validation else "training"
            moment = "" if is_final else ", when last scored"
            self.caption.set_text(f"chrF on {score.pair_count:,} {kind} pairs{moment}")
