"""The entry point of every translation: memory, then glossary, then one model or a pivot."""

from collections.abc import Iterable, Iterator, Sequence
from copy import replace
from typing import Self

from dragoman.core.common.types import LanguagePair, SentencePair
from dragoman.core.inference.engine import Precision
from dragoman.core.inference.pivot import PivotTranslator
from dragoman.core.inference.resources.glossary import Glossary
from dragoman.core.inference.resources.matching_text import FORMATTING_TAG
from dragoman.core.inference.resources.memory import TranslationMemory
from dragoman.core.inference.resources.memory_segmentation import merge_stored_segments
from dragoman.core.inference.resources.stored_translation import adapt_stored_translation
from dragoman.core.inference.results import DecodingTrace, NBestEntry, TranslationResult
from dragoman.core.inference.text_translator import ProgressCallback, TextTranslator
from dragoman.core.inference.translator import Translator
from dragoman.core.models.routes import Route
from dragoman.core.models.serialization import load_model
from dragoman.core.text.segments import Segment, Sentence


class Pipeline(TextTranslator):
    """Belongs to one thread. `decoder` arguments apply to the last translator of the route."""

    def __init__(
        self,
        translators: Sequence[Translator],
        memory: TranslationMemory | None = None,
        glossary: Glossary | None = None,
    ) -> None:
        self.translators = tuple(translators)
        self.memory, self.glossary = memory, glossary
        self._translator = PivotTranslator(*translators) if len(translators) > 1 else translators[0]

    @property
    def languages(self) -> LanguagePair:
        first, last = self.translators[0].model.metadata, self.translators[-1].model.metadata
        return first.languages[0], last.languages[1]

    def without_memory(self) -> Self:
        return type(self)(self.translators, None, self.glossary)

    def split(self, text: str, join_lines: bool = True) -> Iterator[Segment]:
        """Consecutive segments that the memory holds as one entry are merged."""
        segments = self._translator.split(text, join_lines)
        if self.memory is None or self.memory.is_empty():
            return segments
        return merge_stored_segments(text, list(segments), self.memory, join_lines)

    def lookup_memory(self, sentence: Sentence) -> str | None:
        """The exact match's target, with the inline tags and line breaks of `sentence`."""
        pair = self._find_stored_pair(sentence)
        return adapt_stored_translation(sentence.text, pair) if pair else None

    def stream_translation(
        self, sentence: Sentence, decoder: str | None = None, forced: Sequence[int] = ()
    ) -> Iterator[DecodingTrace]:
        """Always decodes: the memory is not consulted."""
        return self._translator.stream_translation(self._add_terms(sentence), decoder, forced)

    def get_n_best(
        self,
        sentence: Sentence,
        decoder: str | None,
        beam_size: int,
        report_progress: ProgressCallback = lambda fraction: None,
    ) -> list[NBestEntry]:
        """Always decodes: the memory is not consulted."""
        return self._translator.get_n_best(
            self._add_terms(sentence), decoder, beam_size, report_progress
        )

    def translate_sentences(
        self,
        sentences: Iterable[Sentence],
        decoder: str | None = None,
        beam_size: int = 1,
        report_progress: ProgressCallback = lambda fraction: None,
        *,
        with_confidence: bool = False,
    ) -> dict[Sentence, TranslationResult]:
        stored_pairs = {sentence: self._find_stored_pair(sentence) for sentence in sentences}
        inputs = {
            sentence: self._add_terms(sentence)
            for sentence, pair in stored_pairs.items()
            # The model's output shows where a memory match's tags belong.
            if not pair or FORMATTING_TAG.search(sentence.text)
        }
        outputs = self._translator.translate_sentences(
            inputs.values(), decoder, beam_size, report_progress, with_confidence=with_confidence
        )
        results = {sentence: outputs[inputs[sentence]] for sentence in inputs}
        for sentence, pair in stored_pairs.items():
            if pair:
                model_output = results[sentence].text if sentence in results else ""
                results[sentence] = TranslationResult(
                    adapt_stored_translation(sentence.text, pair, model_output),
                    confidence=1.0 if with_confidence else None,
                    from_memory=True,
                )
        return results

    def _find_stored_pair(self, sentence: Sentence) -> SentencePair | None:
        return self.memory.find_exact_match(sentence.text) if self.memory else None

    def _add_terms(self, sentence: Sentence) -> Sentence:
        """Terms that the caller supplied take precedence over the glossary."""
        if self.glossary is None or sentence.terms:
            return sentence
        terms = self.glossary.find_terms(sentence.text)
        return replace(sentence, terms=terms) if terms else sentence


def load_pipeline(
    route: Route,
    *,
    precision: Precision | None = None,
    memory: TranslationMemory | None = None,
    glossary: Glossary | None = None,
) -> Pipeline:
    models = (load_model(hop.entry.path, hop.languages) for hop in route.hops)
    return Pipeline([Translator(model, precision) for model in models], memory, glossary)
