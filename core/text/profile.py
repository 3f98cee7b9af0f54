"""What a model declares to the text pipeline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import regex

from dragoman.core.common.types import LanguagePair
from dragoman.core.text.named_entities import Lexicon
from dragoman.core.text.oov_characters import Vocabulary
from dragoman.core.text.protected_spans import ProtectedSpanDetector, SpanType
from dragoman.core.text.segmentation import SentenceSegmenter
from dragoman.core.text.truecasing import TargetOrthography


@dataclass(frozen=True, kw_only=True)
class TextProfile:
    languages: LanguagePair
    detector: ProtectedSpanDetector
    segmenter: SentenceSegmenter
    # For each type of span, texts that are single tokens, so that the search can require them.
    placeholder_symbols: Mapping[SpanType, Sequence[str]]
    # Numbers that are single tokens, and are their own placeholders.
    single_token_numbers: frozenset[str] = frozenset()
    # Reads numbers and names as written. Otherwise they are always placeholders.
    can_copy: bool = False
    # Reads its source in lower case, without the full stop, and with quotes as placeholders.
    folds_case: bool = False
    # None leaves the output's letter case and plain punctuation as generated.
    orthography: TargetOrthography | None = None
    lexicon: Lexicon | None = None
    # The source and target vocabularies, if they can lack characters.
    vocabularies: tuple[Vocabulary, Vocabulary] | None = None
    spelling_map: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def name_symbol_pattern(self) -> regex.Pattern[str]:
        symbols = [symbol for symbol in self.placeholder_symbols[SpanType.NAME] if symbol.isalpha()]
        return regex.compile(rf"(?<![\w-])(?:{'|'.join(symbols) or '(?!)'})(?![\w-])")

    @cached_property
    def target_detector(self) -> ProtectedSpanDetector:
        return ProtectedSpanDetector(self.languages[1])
