"""Replays how one sample's translation and attention changed over a run."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QHeaderView, QScrollArea, QSlider, QStackedWidget, QWidget

from dragoman.core.networks.decoder_variants import DECODER_VARIANTS
from dragoman.core.training.events import Sample, SamplesTranslated
from dragoman.gui import theme
from dragoman.gui.form_widgets import ValueComboBox, create_heading, set_accessible_name
from dragoman.gui.icons import get_icon
from dragoman.gui.plots.export import ExportButton
from dragoman.gui.plots.heat_map import AttentionHeatMap
from dragoman.gui.plots.line_chart import LineChart
from dragoman.gui.text_table import TextTable
from dragoman.gui.train.page import create_column_layout
from dragoman.gui.train.run_series import Points, create_decoder_series
from dragoman.gui.train.sample_panel import format_translation
from dragoman.gui.widgets import EmptyState, create_button, create_label, create_row_layout

_FRAME_INTERVAL_MS = 350


class ReplayPanel(QWidget):
    attention_run_requested = Signal()
    failed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._history: Sequence[SamplesTranslated] = ()
        self._frames: list[tuple[SamplesTranslated, Sample]] = []  # Of the selected sentence.
        self.sentence_combo_box = ValueComboBox("Sample sentence", width=24)
        self.play_button = create_button("", self._toggle_playback, "Ctrl+Shift+P", "Play", "play")
        self.slider = set_accessible_name(QSlider(Qt.Orientation.Horizontal), "Training step")
        self.slider.setPageStep(1)
        self.slider.setMaximum(0)
        self.position = create_label(variant="secondary")
        self.position.setMinimumWidth(
            self.fontMetrics().horizontalAdvance("Step 00,000, epoch 000")
        )
        self.table = theme.set_variant(TextTable("Translations at this step", wrap=True), "plain")
        self.chart = LineChart("Book’s BLEU")
        self.chart.placeholder = "A sentence is scored if it has a reference."
        self.decoder_combo_box = ValueComboBox("Decoder whose attention is shown", width=10)
        self.heat_map = AttentionHeatMap()
        self.chart_export_button = ExportButton(lambda: self.chart, "Ctrl+Shift+E")
        self.heat_map_export_button = ExportButton(lambda: self.heat_map, "Ctrl+Shift+S")
        self.attention_button = create_button(
            "Repeat with attention",
            self.attention_run_requested.emit,
            "Ctrl+Shift+A",
            icon="refresh",
        )
        self._attention_stack = QStackedWidget()
        self._timer = QTimer(self, interval=_FRAME_INTERVAL_MS)
        self._create_layout()
        self._timer.timeout.connect(self._advance_frame)
        self.sentence_combo_box.activated.connect(self._load_frames)
        self.decoder_combo_box.activated.connect(self._show_frame)
        self.slider.valueChanged.connect(self._show_frame)
        for button in (self.chart_export_button, self.heat_map_export_button):
            button.failed.connect(self.failed)

    def set_history(self, history: Sequence[SamplesTranslated]) -> None:
        self._history = history
        if self.isVisible():
            samples = history[-1].samples if history else []
            samples = sorted(samples, key=lambda sample: not sample.is_automatic)
            self.sentence_combo_box.set_items((s.source, s.source) for s in samples)
            self._load_frames()

    def showEvent(self, event: QShowEvent) -> None:
        self.set_history(self._history)

    def hideEvent(self, event: QHideEvent) -> None:
        self._set_playing(False)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._update_chart()

    def _create_layout(self) -> None:
        controls, translations, attention = theme.Card(), theme.Card(), theme.Card()
        widgets = self.sentence_combo_box, self.play_button, self.slider, self.position
        controls.column.addLayout(create_row_layout(*widgets, stretched=self.slider))
        self.table.set_titles(["Decoder", "Translation"])
        self.table.horizontalHeader().hide()
        self.table.horizontalHeader().setSectionResizeMode(
            0, QHeaderView.ResizeMode.ResizeToContents
        )
        translations.column.addLayout(
            create_row_layout(create_heading("Translation"), None, self.chart_export_button)
        )
        translations.column.addWidget(self.table, stretch=1)
        translations.column.addWidget(self.chart, stretch=1)
        scroll_area = QScrollArea(widgetResizable=True)
        scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll_area.setWidget(self.heat_map)
        self.heat_map.scroll_requested.connect(lambda y: scroll_area.ensureVisible(0, y))
        description = "These decoders see the source only through the encoder’s final state."
        self._attention_stack.addWidget(scroll_area)
        self._attention_stack.addWidget(
            EmptyState("grid", "No attention in this run", description, self.attention_button)
        )
        attention.column.addLayout(
            create_row_layout(
                create_heading("Attention"),
                None,
                self.decoder_combo_box,
                self.heat_map_export_button,
            )
        )
        attention.column.addWidget(self._attention_stack, stretch=1)
        cards = create_row_layout()
        for card in (translations, attention):
            cards.addWidget(card, stretch=1)
        self.setLayout(column := create_column_layout(controls))
        column.addLayout(cards, stretch=1)

    def _load_frames(self) -> None:
        source, was_at_end = self.sentence_combo_box.get_value(), self._is_at_end()
        self._frames = [
            (event, sample)
            for event in self._history
            if (sample := next((s for s in event.samples if s.source == source), None))
        ]
        translations = self._frames[-1][1].translations if self._frames else {}
        decoders = [name for name, translation in translations.items() if translation.attention]
        self.decoder_combo_box.set_items((DECODER_VARIANTS[name].label, name) for name in decoders)
        for widget in (self.decoder_combo_box, self.heat_map_export_button):
            widget.setVisible(bool(decoders))
        self._attention_stack.setCurrentIndex(int(bool(translations) and not decoders))
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(max(len(self._frames) - 1, 0))
            if was_at_end:
                self.slider.setValue(self.slider.maximum())
        self._update_chart()
        self._show_frame()

    def _update_chart(self) -> None:
        points: dict[str, Points] = {}
        for event, sample in self._frames:
            for decoder, translation in sample.translations.items():
                if translation.d2l_bleu is not None:
                    points.setdefault(decoder, []).append((event.step, translation.d2l_bleu))
        self.chart.set_series([create_decoder_series(*item) for item in points.items()])

    def _show_frame(self) -> None:
        self.heat_map.set_weights([], [], [])
        if not self._frames:
            self.position.setText("No samples yet")
            self.table.set_rows([])
            return
        event, sample = self._frames[self.slider.value()]
        self.position.setText(f"Step {event.step:,}, epoch {event.epoch:,.0f}")
        self.chart.set_cursor(event.step)
        translations = sample.translations
        rows = [
            [DECODER_VARIANTS[n].label, format_translation(t, sample, shows_bleu=True)]
            for n, t in translations.items()
        ]
        self.table.update_rows([*rows, ["Reference", sample.reference]])
        for row, decoder in enumerate([*translations, None]):
            if item := self.table.item(row, 0):
                item.setIcon(get_icon("dot", decoder) if decoder else get_icon("target"))
        if shown := translations.get(self.decoder_combo_box.get_value()):
            self.heat_map.set_weights(shown.target_labels, shown.source_labels, shown.attention)

    def _is_at_end(self) -> bool:
        return self.slider.value() == self.slider.maximum()

    def _toggle_playback(self) -> None:
        if not self._timer.isActive() and self._is_at_end():
            self.slider.setValue(0)
        self._set_playing(not self._timer.isActive())

    def _advance_frame(self) -> None:
        self.slider.setValue(self.slider.value() + 1)
        if self._is_at_end():
            self._set_playing(False)

    def _set_playing(self, is_playing: bool) -> None:
        self.play_button.setIcon(get_icon("pause" if is_playing else "play"))
        if is_playing:
            self._timer.start()
        else:
            self._timer.stop()
