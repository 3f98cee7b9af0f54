"""Attention: a heat map of one attention type, by layer and head."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QVBoxLayout

from dragoman.core.inference.results import DecodingTrace
from dragoman.gui import theme
from dragoman.gui.plots.heat_map import AttentionHeatMap
from dragoman.gui.translate.inspector.attention_view import (
    ATTENTION_DECODERS,
    AttentionSelection,
    AttentionType,
    AttentionView,
    compute_attention_view,
)
from dragoman.gui.translate.inspector.base_panel import EmptyMessage, Panel, create_scroll_area
from dragoman.gui.translate.translation_config import TranslationConfig
from dragoman.gui.translate.translation_controller import TranslationController
from dragoman.gui.widgets import SegmentedControl, create_action, create_label, create_row_layout
lazy from dragoman.core.inference.pipeline import Pipeline

_DESCRIPTIONS: dict[AttentionType, str] = {
    "cross": "Cross-attention: the weight that each output token (row) gives each source token.",
    "encoder": "Encoder self-attention: the weight that each source token (row) gives the others.",
    "decoder": "Decoder self-attention: the weight that each output token (row) gives those "
    "before it.",
}
_PIVOT_NOTE = " The source here is the intermediate translation."
_NO_ATTENTION = EmptyMessage(
    "This decoder has no attention",
    "It sees the source only as one summary. Choose Attention or Transformer below.",
)


class IndexComboBox(QComboBox):
    """Selects a layer or head by index, or their mean, which is None."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.set_options(0, None)

    def set_options(self, count: int, selected_index: int | None) -> None:
        if self.count() != count + 1:
            name = self.accessibleName()
            self.clear()
            self.addItem(f"Mean of {name.lower()}s")
            for index in range(count):
                self.addItem(f"{name} {index + 1}", index)
        self.setCurrentIndex(0 if selected_index is None else selected_index + 1)
        self.setEnabled(count > 1)


class AttentionPanel(Panel):
    title = "Attention"
    token_highlighted = Signal(object)  # An output token's index, or None.

    def __init__(self, controller: TranslationController) -> None:
        super().__init__(controller)
        self._selection, self._view = AttentionSelection(), AttentionView()
        self._request: tuple[TranslationConfig, DecodingTrace, AttentionSelection] | None = None
        self.figure = self.heat_map = AttentionHeatMap()
        self.setFocusProxy(self.heat_map)
        self.type_actions = {
            name: create_action(self, name.title(), partial(self._select, attention_type=name))
            for name in _DESCRIPTIONS
        }
        type_group = QActionGroup(self)
        for action in self.type_actions.values():
            type_group.addAction(action)
        self.layer_box, self.head_box = IndexComboBox("Layer"), IndexComboBox("Head")
        self.description = create_label(wrap=True, variant="secondary")

        controls = QVBoxLayout()
        controls.addWidget(SegmentedControl("Attention type", self.type_actions.values()))
        controls.addLayout(create_row_layout(self.layer_box, self.head_box))
        controls.addWidget(self.description)
        controls.addStretch()
        scroll_area = create_scroll_area(self.heat_map)
        layout = QHBoxLayout(self)
        layout.setSpacing(theme.SPACING_L)
        layout.addLayout(controls)
        layout.addWidget(scroll_area, stretch=1)

        self.layer_box.activated.connect(
            lambda: self._select(layer_index=self.layer_box.currentData())
        )
        self.head_box.activated.connect(
            lambda: self._select(head_index=self.head_box.currentData())
        )
        self.heat_map.scroll_requested.connect(lambda y: scroll_area.ensureVisible(0, y))
        self.heat_map.row_highlighted.connect(
            lambda row: self.token_highlighted.emit(row if self._has_output_rows else None)
        )
        self._set_view(self._view)

    @property
    def _has_output_rows(self) -> bool:
        return self._view.selection.attention_type != "encoder"

    def highlight_token(self, token_index: int | None) -> None:
        self.heat_map.highlight_row(token_index if self._has_output_rows else None)

    def get_empty_message(self) -> EmptyMessage | None:
        if self._state.config and self._state.config.decoder not in ATTENTION_DECODERS:
            return _NO_ATTENTION
        return super().get_empty_message()

    def refresh(self) -> None:
        """The previous view stays until the focused sentence is decoded."""
        config, segment, view = self._state.config, self._state.focused_segment, self._view
        if not (config and segment and segment.trace and segment.is_translated):
            return
        if self._state.is_current and self._request != (config, segment.trace, self._selection):
            self._request_view(config, segment.trace, self._selection)
        weights = view.weights[: segment.visible_count] if self._has_output_rows else view.weights
        if weights != self.heat_map.weights or view.row_labels is not self.heat_map.row_labels:
            self.heat_map.set_weights(view.row_labels, view.column_labels, weights)
        pivot_note = _PIVOT_NOTE if segment.trace.pivot_text else ""
        self.description.setText(_DESCRIPTIONS[view.selection.attention_type] + pivot_note)

    def _select(self, **changes: AttentionType | int | None) -> None:
        self._selection = self._selection._replace(**changes)  # type: ignore[arg-type]
        self.refresh()

    def _request_view(
        self, config: TranslationConfig, trace: DecodingTrace, selection: AttentionSelection
    ) -> None:
        def compute_view(pipeline: Pipeline) -> AttentionView | None:
            if self._state.config != config:  # `pipeline` is not the one that produced `trace`.
                return None
            engine = pipeline.translators[-1].engine
            return compute_attention_view(engine, config.decoder, trace, selection)

        self._request = config, trace, selection
        self._controller.run_with_pipeline(compute_view, self._set_view)

    def _set_view(self, view: AttentionView | None) -> None:
        if view is None:
            self._request = None
            return
        self._view = view
        for name, action in self.type_actions.items():
            action.setEnabled(name == "cross" or view.has_self_attention)
        self.type_actions[view.selection.attention_type].setChecked(True)
        self.layer_box.set_options(view.layer_count, view.selection.layer_index)
        self.head_box.set_options(view.head_count, view.selection.head_index)
