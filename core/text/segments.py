"""The units into which a text is divided for translation."""

from dataclasses import dataclass
from typing import NamedTuple


class Term(NamedTuple):
    """A span of a sentence whose translation the caller supplies."""

    start: int
    end: int
    target: str


@dataclass(frozen=True)
class Sentence:
    """The text of one network input, exactly as typed. Hard-wrapped text keeps its line breaks."""

    text: str
    is_continuation: bool = False  # A later clause of a sentence too long to translate whole.
    terms: tuple[Term, ...] = ()  # Each target occurs once per term in the translation.


@dataclass(frozen=True)
class Segment:
    """A text's translation is each segment's separator followed by its translated sentence."""

    leading_separator: str  # Structure that is carried by rule, as the target language writes it.
    start: int  # The offset of the sentence in the text.
    sentence: Sentence  # Empty only in a last segment that holds the trailing separator.
