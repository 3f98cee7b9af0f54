"""The sample sentences of a run, with each decoder's latest translation."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QLineEdit

from dragoman.core.common.types import SentencePair
from dragoman.core.networks.decoder_variants import DECODER_VARIANTS
from dragoman.core.training.events import Sample, SampleTranslation
from dragoman.gui import theme
from dragoman.gui.form_widgets import create_heading, set_accessible_name
from dragoman.gui.icons import get_icon
from dragoman.gui.plots.figure import ALIGN_LEFT
from dragoman.gui.text_table import TextTable
from dragoman.gui.widgets import ElidedLabel, create_button, create_row_layout

_FIRST_DECODER_COLUMN = 2
_MIN_DISPLAYED_LENGTH = 40


class SamplePanel(theme.Card):
    pairs_edited = Signal(object, object)  # The fixed pairs before and after.

    def __init__(self) -> None:
        super().__init__()
        self.samples: Sequence[Sample] = ()
        self.shows_bleu = False
        self.table = theme.set_variant(TextTable("Sample sentences", wrap=True), "plain")
        self.table.setSelectionBehavior(TextTable.SelectionBehavior.SelectRows)
        self.table.horizontalHeader().setDefaultAlignment(ALIGN_LEFT)
        self.table.itemSelectionChanged.connect(self._update_buttons)
        self.hint = ElidedLabel("secondary")
        self.source_field = QLineEdit(placeholderText="Add a sentence")
        self.reference_field = QLineEdit(placeholderText="Its reference")
        for field in (self.source_field, self.reference_field):
            set_accessible_name(field, field.placeholderText())
            field.setMaximumWidth(170)
            field.returnPressed.connect(self._add_pair)
        self.remove_button = create_button(
            "", self._remove_pair, "Ctrl+Del", "Remove the selected sentence", "delete", "flat"
        )
        fields = self.source_field, self.reference_field, self.remove_button
        heading = create_heading("Samples")
        self.column.setContentsMargins(*[theme.SPACING_M, theme.SPACING_S] * 2)
        self.column.setSpacing(0)
        self.column.addLayout(create_row_layout(heading, self.hint, *fields, stretched=self.hint))
        self.column.addWidget(self.table)

    def get_fixed_pairs(self) -> list[SentencePair]:
        return [(s.source, s.reference) for s in self.samples if not s.is_automatic]

    def set_samples(self, samples: Sequence[Sample]) -> None:
        samples = self.samples = sorted(samples, key=lambda sample: not sample.is_automatic)
        decoders = list(dict.fromkeys(name for sample in samples for name in sample.translations))
        labels = [DECODER_VARIANTS[name].label for name in decoders]
        rows = [_format_row(sample, decoders, self.shows_bleu) for sample in samples]
        with QSignalBlocker(self.table):  # The selection may refer to a row that is being removed.
            self.table.set_titles(["Source", "Reference", *labels])
            self.table.update_rows(rows)
        for column, decoder in enumerate(decoders, start=_FIRST_DECODER_COLUMN):
            if header_item := self.table.horizontalHeaderItem(column):
                header_item.setIcon(get_icon("dot", decoder))
        has_automatic_samples = any(sample.is_automatic for sample in samples)
        self.hint.set_text(
            ("≠ marks where Original and V2 differ. " if has_automatic_samples else "")
            + ("In brackets: the book’s BLEU." if self.shows_bleu else "")
        )
        self._update_buttons()

    def _get_selected_pair(self) -> SentencePair | None:
        samples = (self.samples[index.row()] for index in self.table.selectedIndexes())
        return next(((s.source, s.reference) for s in samples if not s.is_automatic), None)

    def _update_buttons(self) -> None:
        self.remove_button.setEnabled(self._get_selected_pair() is not None)
        for field in (self.source_field, self.reference_field):
            field.setEnabled(bool(self.samples))

    def _add_pair(self) -> None:
        pair = self.source_field.text().strip(), self.reference_field.text().strip()
        if pair[0]:
            self.source_field.clear()
            self.reference_field.clear()
            pairs = self.get_fixed_pairs()
            self.pairs_edited.emit(pairs, list(dict.fromkeys([pair, *pairs])))

    def _remove_pair(self) -> None:
        pairs, selected_pair = self.get_fixed_pairs(), self._get_selected_pair()
        self.table.clearSelection()
        self.pairs_edited.emit(pairs, [pair for pair in pairs if pair != selected_pair])


def format_translation(translation: SampleTranslation, sample: Sample, shows_bleu: bool) -> str:
    """Shortens the runaway output of an untrained network."""
    text = translation.text or "(empty)"
    max_length = max(2 * len(sample.reference or sample.source), _MIN_DISPLAYED_LENGTH)
    text = f"{text[:max_length]}…" if len(text) > max_length else text
    has_bleu = shows_bleu and translation.d2l_bleu is not None
    return f"{text}  [{translation.d2l_bleu:.2f}]" if has_bleu else text


def _format_row(sample: Sample, decoders: Sequence[str], shows_bleu: bool) -> list[str]:
    translations = (sample.translations.get(decoder) for decoder in decoders)
    return [
        f"≠  {sample.source}" if sample.is_automatic else sample.source,
        sample.reference,
        *(
            format_translation(translation, sample, shows_bleu) if translation else "…"
            for translation in translations
        ),
    ]
