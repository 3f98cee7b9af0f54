"""The results of translation. Every figure in them comes from the decoding itself."""

from dataclasses import dataclass

from dragoman.core.common.types import Span

EOS_LABEL = "<end>"


@dataclass(frozen=True)
class Alternative:
    id: int
    label: str  # Never blank.
    probability: float


@dataclass(frozen=True)
class Token:
    id: int
    text: str  # What it adds to the translation: possibly nothing, possibly a leading space.
    label: str  # Never blank.
    probability: float
    alternatives: tuple[Alternative, ...]  # The most probable tokens at this step, best first.
    attention: tuple[float, ...] | None  # A weight for each source token.
    drift: float | None  # The context's relative distance from the encoder's final state.


@dataclass(frozen=True)
class DecodingTrace:
    """One sentence as far as it has been decoded. A finished trace ends with EOS."""

    source_spans: tuple[Span, ...]  # Of each source token, in the sentence.
    source_labels: tuple[str, ...]
    tokens: tuple[Token, ...]
    finished: bool
    truncated: bool  # It reached `max_output_length`.
    pivot_text: str = ""  # On a pivot route: the intermediate text, to which the spans refer.
    source_ids: tuple[int, ...] = ()  # What the network read.

    @property
    def text(self) -> str:
        return "".join(token.text for token in self.tokens)

    @property
    def ids(self) -> tuple[int, ...]:
        return tuple(token.id for token in self.tokens)


@dataclass(frozen=True)
class NBestEntry:
    """A hypothesis of beam search. Force its `ids` to see it token by token."""

    text: str
    ids: tuple[int, ...]
    score: float  # The mean log-probability of its tokens.


@dataclass(frozen=True)
class TranslationResult:
    """The translation of a sentence or of a whole text."""

    text: str
    truncated: bool = False  # At least one sentence reached `max_output_length`.
    confidence: float | None = None  # On request: the lowest geometric mean token probability.
    from_memory: bool = False  # Every sentence came from a translation memory.
