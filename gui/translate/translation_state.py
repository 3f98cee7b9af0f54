"""What the tab has requested and what it has received. Widgets read it and never write it."""

from dataclasses import dataclass, field

from dragoman.gui.translate.segmented_text import SegmentedText, SegmentState
from dragoman.gui.translate.translation_config import TranslationConfig
from dragoman.gui.translate.translation_service import TextAnalysis


@dataclass
class Comparison:
    """Each decoder's own translation of the focused sentence."""

    key: object = None  # Identifies the route, beam size, glossary and sentence.
    states: dict[str, SegmentState] = field(default_factory=dict)
    scores: dict[str, tuple[float, float]] = field(default_factory=dict)  # d2l BLEU and chrF.


@dataclass
class TranslationState:
    # Requested.
    config: TranslationConfig | None = None
    text: str = ""
    caret_position: int = 0
    reference: str = ""
    is_inspecting: bool = False
    is_comparing: bool = False
    # Received.
    document: SegmentedText = field(default_factory=SegmentedText)
    document_config: TranslationConfig | None = None
    comparison: Comparison = field(default_factory=Comparison)
    analysis: TextAnalysis = field(default_factory=TextAnalysis)  # May lag behind `document`.
    focus_index: int = 0  # Of the occurrence at the caret.

    @property
    def is_current(self) -> bool:
        """Whether `document` corresponds to the latest request."""
        return self.document_config == self.config and self.document.text == self.text

    @property
    def is_complete(self) -> bool:
        """Whether the whole translation of the latest request is visible."""
        return self.is_current and all(s.is_complete for s in self.document.states.values())

    @property
    def focused_segment(self) -> SegmentState | None:
        occurrences = self.document.occurrences
        return occurrences[self.focus_index].state if occurrences else None

    def clear_results(self) -> None:
        self.document, self.document_config, self.analysis = SegmentedText(), None, TextAnalysis()

    def update_comparison(self) -> None:
        """Makes `comparison` match the focused sentence."""
        config, segment = self.document_config, self.focused_segment
        if not (self.is_comparing and segment and config):
            self.comparison = Comparison()
            return
        key = config.route, config.beam_size, config.resource_version, segment.sentence
        if self.comparison.key != key:
            texts = {decoder: state.text for decoder, state in self.comparison.states.items()}
            states = {
                decoder: SegmentState(segment.sentence, texts.get(decoder, ""))
                for decoder in config.metadata.decoders
            }
            self.comparison = Comparison(key, states)
