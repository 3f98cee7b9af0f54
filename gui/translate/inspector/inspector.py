"""The container of the Inspect panels, which opens under the editors."""

from functools import partial

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtWidgets import QStackedWidget, QTabBar

from dragoman.gui import theme
from dragoman.gui.plots.export import ExportButton
from dragoman.gui.plots.figure import Figure
from dragoman.gui.translate.editor_pair import EditorPair
from dragoman.gui.translate.inspector.attention_panel import AttentionPanel
from dragoman.gui.translate.inspector.base_panel import NO_SENTENCE, Panel, create_scroll_area
from dragoman.gui.translate.inspector.comparison_panel import ComparisonPanel
from dragoman.gui.translate.inspector.context_drift_panel import ContextDriftPanel
from dragoman.gui.translate.inspector.n_best_panel import NBestPanel
from dragoman.gui.translate.inspector.token_probability_panel import TokenProbabilityPanel
from dragoman.gui.translate.translation_controller import TranslationController
from dragoman.gui.widgets import (
    ElidedLabel,
    EmptyState,
    create_action,
    create_row_layout,
    create_tool_button,
)


class Inspector(theme.Card):
    export_failed = Signal(object)

    def __init__(self, controller: TranslationController, editors: EditorPair) -> None:
        super().__init__()
        self._controller, self._editors = controller, editors
        self.comparison = ComparisonPanel(controller)
        self.drift = ContextDriftPanel(controller)
        self.attention = AttentionPanel(controller)
        self.probability = TokenProbabilityPanel(controller)
        self.n_best = NBestPanel(controller)
        self.panels = [self.comparison, self.drift, self.attention, self.probability, self.n_best]

        self.open_action = create_action(self, "&Inspect", self._activate, "Ctrl+I", "inspect")
        self.open_action.setCheckable(True)
        self.panel_actions = [
            create_action(self, panel.title, partial(self._focus_panel, panel), f"F{number}")
            for number, panel in enumerate(self.panels, 2)
        ]
        self.step_action = create_action(self, "&Step one token", self._step_token, "F7", "step")
        self.resume_action = create_action(self, "C&ontinue", controller.resume, "F8", "play")
        self.export_button = ExportButton(self._get_figure, "Ctrl+Shift+S")
        self.tab_bar = QTabBar(documentMode=True, expanding=False)
        self.tab_bar.setAccessibleName("Inspect panels")
        self.sentence_label = ElidedLabel("secondary")
        self.empty_state = EmptyState("inspect", *NO_SENTENCE)
        self._pages = QStackedWidget()
        self._create_layout()
        self._connect_signals()
        self._activate()

    def _create_layout(self) -> None:
        for panel in self.panels:
            self.tab_bar.addTab(panel.title)
            self._pages.addWidget(create_scroll_area(panel))
            if layout := panel.layout():
                layout.setContentsMargins(0, 0, 0, 0)
        self._pages.addWidget(create_scroll_area(self.empty_state))
        header = create_row_layout(
            self.tab_bar,
            self.sentence_label,
            create_tool_button(self.step_action, "Step"),
            create_tool_button(self.resume_action),
            self.export_button,
            stretched=self.sentence_label,
        )
        self.column.setContentsMargins(*[theme.SPACING_L, theme.SPACING_S] * 2)
        self.column.addLayout(header)
        self.column.addWidget(self._pages, stretch=1)

    def _connect_signals(self) -> None:
        self.tab_bar.currentChanged.connect(self._activate)
        self._controller.changed.connect(self._refresh)
        self._editors.token_selected.connect(self.probability.select_token)
        self._editors.token_selected.connect(self.attention.highlight_token)
        self._editors.token_hovered.connect(self.attention.highlight_token)
        self.attention.token_highlighted.connect(self._editors.highlight_token)
        self.probability.chart.token_selected.connect(self._editors.highlight_token)
        for button in (self.export_button, self.drift.diagram_export_button):
            button.failed.connect(self.export_failed)

    @property
    def current_panel(self) -> Panel | None:
        """None while the inspector is closed."""
        return self.panels[self.tab_bar.currentIndex()] if self.open_action.isChecked() else None

    def open_panel(self, panel: Panel) -> None:
        self.open_action.setChecked(True)
        self.tab_bar.setCurrentIndex(self.panels.index(panel))
        self._activate()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:  # The comparison's rich text holds colours.
            QTimer.singleShot(0, self, self._refresh)

    def _get_figure(self) -> Figure:
        figure = self.panels[self.tab_bar.currentIndex()].figure
        assert figure, "export_button must be hidden for a panel without a figure."
        return figure

    def _focus_panel(self, panel: Panel) -> None:
        self.open_panel(panel)
        self._refresh()
        if not panel.get_empty_message():
            panel.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _step_token(self) -> None:
        self.open_panel(self.current_panel or self.probability)
        self._controller.step()

    def _activate(self) -> None:
        """Requests the decoding and the editor highlights that `current_panel` needs."""
        panel = self.current_panel
        self.setVisible(panel is not None)
        self._editors.set_highlighting(panel is self.probability, panel is self.attention)
        self._controller.set_inspection(panel is not None, bool(panel and panel.needs_comparison))

    def _refresh(self) -> None:
        state, panel = self._controller.state, self.current_panel
        self.step_action.setEnabled(state.focused_segment is not None)
        self.resume_action.setEnabled(self._controller.is_stepping)
        if not panel:
            return
        count = len(state.document.occurrences)
        position = f"Sentence {state.focus_index + 1:,} of {count:,}, at the caret"
        self.sentence_label.set_text(position if count > 1 else "")
        if message := panel.get_empty_message():
            self.empty_state.title.setText(message.title)
            self.empty_state.description.setText(message.description)
        else:
            panel.refresh()
        self._pages.setCurrentIndex(len(self.panels) if message else self.panels.index(panel))
        self.export_button.setVisible(bool(panel.figure and not message))
