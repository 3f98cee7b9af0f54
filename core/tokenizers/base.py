"""The interface of every tokenizer."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from dragoman.core.common.types import Span


class Tokenizer(ABC):
    """The ids that `encode_source` and `encode_target` return do not include EOS."""

    bos_id: int
    eos_id: int
    target_texts: Sequence[str]  # By target id. Empty for a token that must never be generated.
    source_vocab_size = 0  # 0 if the source shares the target's embeddings.
    max_training_length: int | None = None  # Training sequences are cut to this many tokens.

    @abstractmethod
    def encode_source(self, text: str) -> list[int]: ...

    @abstractmethod
    def encode_target(self, text: str) -> list[int]: ...

    @abstractmethod
    def get_source_offsets(self, text: str) -> list[Span]:
        """The span of `text` for each id of `encode_source`."""

    def decode_tokens(self, ids: Sequence[int]) -> list[str]:
        """The text that each target id adds, including any space before it."""
        return [self.target_texts[token_id] for token_id in ids]

    def find_unknown_spans(self, text: str) -> list[Span]:
        """The spans of a source that would be encoded as the unknown token."""
        return []

    def normalize_reference(self, target: str) -> str:
        """`target` as this tokenizer would write it."""
        return target
