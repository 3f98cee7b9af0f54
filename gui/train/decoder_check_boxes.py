"""The check boxes that select which decoders a run trains."""

from collections.abc import Collection, Iterable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from dragoman.core.networks.decoder_variants import (
    DECODER_VARIANTS,
    FROM_SCRATCH_DECODERS,
    get_decoder_names,
    get_network_names,
)
from dragoman.gui import theme
from dragoman.gui.form_widgets import set_accessible_name
from dragoman.gui.widgets import format_tooltip

# Row, column, row span and column span.
_GRID_POSITIONS = (0, 0, 1, 1), (0, 1, 1, 1), (0, 2, 1, 1), (1, 0, 1, 1), (1, 1, 1, 2)


class DecoderCheckBoxes(QWidget):
    """Decoders that share a network are checked together."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.check_boxes: dict[str, QCheckBox] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, theme.SPACING_S - 1, 0, theme.SPACING_XS)
        grid.setSpacing(theme.SPACING_S)
        for name, position in zip(FROM_SCRATCH_DECODERS, _GRID_POSITIONS, strict=True):
            variant = DECODER_VARIANTS[name]
            check_box = set_accessible_name(QCheckBox(variant.label), f"Train {variant.label}")
            check_box.setToolTip(format_tooltip(variant.explanation))
            check_box.clicked.connect(partial(self._on_clicked, name))
            self.check_boxes[name] = check_box
            grid.addWidget(check_box, *position)

    def get_decoders(self) -> tuple[str, ...]:
        return tuple(name for name, check_box in self.check_boxes.items() if check_box.isChecked())

    def set_decoders(self, decoders: Iterable[str]) -> None:
        """Ignores those that are not supported. Emits nothing."""
        supported = (name for name in decoders if name in self.check_boxes)
        trained_decoders = get_decoder_names(get_network_names(supported))
        for name, check_box in self.check_boxes.items():
            check_box.setChecked(name in trained_decoders and check_box.isEnabledTo(self))

    def set_supported_decoders(self, decoders: Collection[str]) -> None:
        for name, check_box in self.check_boxes.items():
            check_box.setEnabled(name in decoders)

    def _on_clicked(self, decoder: str, *_: object) -> None:
        is_checked = self.check_boxes[decoder].isChecked()
        for name in get_decoder_names(get_network_names([decoder])):
            self.check_boxes[name].setChecked(is_checked)
        self.edited.emit()
