"""Translates whole texts by segmenting them, for a single model and for a pipeline alike."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence

from dragoman.core.inference.results import TranslationResult
from dragoman.core.text.segments import Segment, Sentence

type ProgressCallback = Callable[[float], None]  # May raise `OperationCancelledError`.


class TextTranslator(ABC):
    @abstractmethod
    def split(self, text: str, join_lines: bool = True) -> Iterator[Segment]:
        """With `join_lines`, a hard-wrapped sentence is one segment."""

    @abstractmethod
    def translate_sentences(
        self,
        sentences: Iterable[Sentence],
        decoder: str | None = None,
        beam_size: int = 1,
        report_progress: ProgressCallback = lambda fraction: None,
        *,
        with_confidence: bool = False,
    ) -> dict[Sentence, TranslationResult]: ...

    def translate(
        self,
        texts: Sequence[str],
        decoder: str | None = None,
        beam_size: int = 1,
        report_progress: ProgressCallback = lambda fraction: None,
        *,
        with_confidence: bool = False,
        join_lines: bool = True,
    ) -> list[TranslationResult]:
        """Translates the sentences of all `texts` in shared batches."""
        segmented = [list(self.split(text, join_lines)) for text in texts]
        sentences = (s.sentence for segments in segmented for s in segments if s.sentence.text)
        results = self.translate_sentences(
            sentences, decoder, beam_size, report_progress, with_confidence=with_confidence
        )
        return [_join_results(segments, results) for segments in segmented]


def _join_results(
    segments: list[Segment], results: dict[Sentence, TranslationResult]
) -> TranslationResult:
    parts = [results[segment.sentence] for segment in segments if segment.sentence.text]
    return TranslationResult(
        "".join(
            segment.leading_separator + (segment.sentence.text and results[segment.sentence].text)
            for segment in segments
        ),
        any(part.truncated for part in parts),
        min((part.confidence for part in parts if part.confidence is not None), default=None),
        bool(parts) and all(part.from_memory for part in parts),
    )
