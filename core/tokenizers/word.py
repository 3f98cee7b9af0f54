"""The textbook recipe's tokenizer: lower-case words, as in section 9.5 of d2l."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Self

from dragoman.core.common.types import SentencePair, Span
from dragoman.core.text.unicode import normalize_nfc
from dragoman.core.tokenizers.base import Tokenizer

RESERVED_WORDS = ("<unk>", "<pad>", "<bos>", "<eos>")
UNK_ID, PAD_ID, BOS_ID, EOS_ID = range(len(RESERVED_WORDS))
D2L_SEQUENCE_LENGTH = 10

# d2l inserts a space before each of `,.!?`, and none after.
_WORD = re.compile(r"[,.!?][^\s,.!?]*|[^\s,.!?]+")


def split_words(text: str) -> list[str]:
    return _WORD.findall(normalize_nfc(text).lower().replace("’", "'").replace("‘", "'"))


class WordTokenizer(Tokenizer):
    bos_id = BOS_ID
    eos_id = EOS_ID
    max_training_length = D2L_SEQUENCE_LENGTH

    def __init__(self, source_words: Sequence[str], target_words: Sequence[str]) -> None:
        self.source_words, self.target_words = list(source_words), list(target_words)
        self.source_vocab_size = len(source_words)
        self.target_texts = [
            "" if UNK_ID < i <= EOS_ID else f" {word}" for i, word in enumerate(target_words)
        ]
        self._source_ids, self._target_ids = (
            {word: token_id for token_id, word in enumerate(words) if token_id > EOS_ID}
            for words in (source_words, target_words)
        )

    @classmethod
    def train(cls, pairs: Sequence[SentencePair]) -> Self:
        return cls(_build_vocabulary(s for s, _ in pairs), _build_vocabulary(t for _, t in pairs))

    def encode_source(self, text: str) -> list[int]:
        return [self._source_ids.get(word, UNK_ID) for word in split_words(text)]

    def encode_target(self, text: str) -> list[int]:
        return [self._target_ids.get(word, UNK_ID) for word in split_words(text)]

    def get_source_offsets(self, text: str) -> list[Span]:
        return [match.span() for match in _WORD.finditer(text)]

    def find_unknown_spans(self, text: str) -> list[Span]:
        return [
            match.span() for match in _WORD.finditer(text) if UNK_ID in self.encode_source(match[0])
        ]

    def normalize_reference(self, target: str) -> str:
        return " ".join(split_words(target))


def _build_vocabulary(sentences: Iterable[str]) -> list[str]:
    """A word that occurs once is omitted, and is encoded as <unk>."""
    counts = Counter(*split_words(sentence) for sentence in sentences)
    words = (
        word for word, count in counts.most_common() if count > 1 and word not in RESERVED_WORDS
    )
    return [*RESERVED_WORDS, *words]
