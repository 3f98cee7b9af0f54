"""The segmented control that selects a decoder, with an explanation of the selected one."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from dragoman.core.models.routes import Hop
from dragoman.core.networks.decoder_variants import DECODER_VARIANTS, FROM_SCRATCH_DECODERS
from dragoman.gui import theme
from dragoman.gui.app_context import AppContext
from dragoman.gui.icons import get_icon
from dragoman.gui.translate.route_selector import RouteSelector
from dragoman.gui.widgets import (
    ElidedLabel,
    SegmentedControl,
    create_action,
    create_row_layout,
    format_tooltip,
)

_TEXTBOOK_DECODERS = ("original", "v1", "v2")


class DecoderSelector(QWidget):
    def __init__(self, context: AppContext, routes: RouteSelector) -> None:
        super().__init__()
        self._context, self._routes = context, routes
        self.decoder_actions: dict[str, QAction] = {}
        group = QActionGroup(self)
        for number, (decoder, variant) in enumerate(DECODER_VARIANTS.items(), 1):
            select = partial(routes.select_decoder, decoder)
            action = create_action(group, variant.label, select, f"Ctrl+{number}")
            action.setIcon(get_icon("dot", decoder))
            action.setIconVisibleInMenu(False)
            self.decoder_actions[decoder] = group.addAction(action)
        self.control = SegmentedControl("Decoder", self.decoder_actions.values())
        self.explanation = ElidedLabel("secondary")
        self.training_button = theme.set_variant(QPushButton("Add a decoder"), "menu")
        self.training_button.setAccessibleName("Train a decoder that this model lacks")
        self.training_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.training_menu = QMenu(self.training_button)
        self.training_button.setMenu(self.training_menu)
        widgets = self.control, self.training_button, self.explanation
        self.setLayout(create_row_layout(*widgets, stretched=self.explanation))
        routes.changed.connect(self._update_actions)
        self._update_actions()

    def _update_actions(self) -> None:
        routes, trainable_decoders = self._routes, self._list_trainable_decoders()
        for decoder, action in self.decoder_actions.items():
            is_present, shortcut = decoder in routes.selected_decoders, action.shortcut().toString()
            substitute = routes.find_substitute(decoder)
            if is_present:
                remark = f"({shortcut})"
            elif substitute:
                remark = f"Switches to the bundled model. ({shortcut})"
            else:
                remark = "This model does not have it."
            action.setVisible(is_present or decoder in FROM_SCRATCH_DECODERS)
            action.setEnabled(is_present or substitute is not None)
            action.setChecked(decoder == routes.decoder)
            action.setToolTip(format_tooltip(f"{DECODER_VARIANTS[decoder].explanation} {remark}"))
        self.training_menu.clear()
        for decoder in trainable_decoders:
            text = f"Train {DECODER_VARIANTS[decoder].label}…"
            request = partial(self._request_training, decoder)
            self.training_menu.addAction(create_action(self.training_menu, text, request))
        self.training_button.setVisible(bool(trainable_decoders))
        self.explanation.set_text(routes.decoder and DECODER_VARIANTS[routes.decoder].explanation)

    def _list_trainable_decoders(self) -> list[str]:
        """Those that the user's selected model lacks and could gain."""
        match self._routes.selected_route:
            case (Hop(entry=entry),) if not (entry.is_bundled or entry.metadata.is_pretrained):
                metadata = entry.metadata
                decoders = (
                    FROM_SCRATCH_DECODERS if metadata.can_add_networks else _TEXTBOOK_DECODERS
                )
                return [decoder for decoder in decoders if decoder not in metadata.decoders]
        return []

    def _request_training(self, decoder: str) -> None:
        if isinstance(hop := self._routes.selected_route[0], Hop):
            self._context.fine_tuning_requested.emit(hop.entry.path, decoder)
