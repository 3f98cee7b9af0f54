"""Selects sample sentences, and translates them with attention and the book's BLEU."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from dragoman.core.common.languages import get_language_code
from dragoman.core.common.types import SentencePair
from dragoman.core.corpus.corpus import Corpus
from dragoman.core.text.segments import Sentence
from dragoman.core.training.events import Sample, SampleTranslation
from dragoman.core.training.recipes import RECIPES
lazy from dragoman.core.evaluation.metrics import compute_d2l_bleu
lazy from dragoman.core.inference.translator import Translator

if TYPE_CHECKING:
    from dragoman.core.models.model import Model

BOOK_PAIRS = [
    ("go .", "va !"),
    ("i lost .", "j'ai perdu ."),
    ("he's calm .", "il est calme ."),
    ("i'm home .", "je suis chez moi ."),
]
CONTRASTED_DECODERS = ("original", "v2")
_SAMPLE_COUNT = 4
_CANDIDATE_COUNT = 300
_MAX_SAMPLE_LENGTH = 60  # Characters.


def select_sample_pairs(corpus: Corpus, recipe: str) -> list[SentencePair]:
    """The book's four where they apply, or else short pairs from across the corpus."""
    languages = tuple(map(get_language_code, corpus.languages))
    if RECIPES[recipe].reports_d2l_bleu and languages == ("en", "fr"):
        return list(BOOK_PAIRS)
    return select_short_pairs(corpus.pairs[: RECIPES[recipe].max_pair_count], _SAMPLE_COUNT)


def select_short_pairs(
    pairs: Sequence[SentencePair], count: int = _CANDIDATE_COUNT
) -> list[SentencePair]:
    """Up to `count` evenly spaced short pairs with distinct sources."""
    candidates = list(dict(pairs[:: max(len(pairs) // (2 * _CANDIDATE_COUNT), 1)]).items())
    short_pairs = [pair for pair in candidates if max(map(len, pair)) <= _MAX_SAMPLE_LENGTH]
    if len(short_pairs) < _SAMPLE_COUNT:
        return sorted(candidates, key=lambda pair: len(pair[0]))[:_SAMPLE_COUNT]
    stride = max(len(short_pairs) // count, 1)
    return short_pairs[stride // 2 :: stride][:count]


def select_contrasting_pairs(
    model: Model, candidates: Sequence[SentencePair], preferred: Sequence[SentencePair] = ()
) -> list[SentencePair]:
    """Pairs on which Original and V2 differ, starting with those that V2 translates best."""
    translator, sources = Translator(model, precision="float32"), [each for each, _ in candidates]
    originals, repairs = (
        [result.text for result in translator.translate(sources, decoder, join_lines=False)]
        for decoder in CONTRASTED_DECODERS
    )
    ranks = {
        pair: (
            compute_d2l_bleu(repair, pair[1]),
            pair in preferred,
            -compute_d2l_bleu(original, pair[1]),
        )
        for pair, original, repair in zip(candidates, originals, repairs, strict=True)
        if original != repair
    }
    return sorted(ranks, key=ranks.__getitem__, reverse=True)[:_SAMPLE_COUNT]


def translate_samples(
    model: Model, decoders: Sequence[str], pairs: Sequence[SentencePair]
) -> list[Sample]:
    """A pair's target may be empty."""
    translator = Translator(model, precision="float32")
    pairs = [pair for pair in pairs if pair[0].strip()]
    columns = {name: list(_translate_pairs(translator, name, pairs)) for name in decoders}
    return [
        Sample(*pair, {name: column[index] for name, column in columns.items()})
        for index, pair in enumerate(pairs)
    ]


def _translate_pairs(
    translator: Translator, decoder: str, pairs: Sequence[SentencePair]
) -> Iterator[SampleTranslation]:
    def compute_bleu(text: str, reference: str) -> float | None:
        return compute_d2l_bleu(text, reference) if reference else None

    if pairs and not translator.get_network(decoder).has_attention:  # One batch is much faster.
        results = translator.translate([source for source, _ in pairs], decoder, join_lines=False)
        for result, (_, reference) in zip(results, pairs, strict=True):
            yield SampleTranslation(result.text, compute_bleu(result.text, reference), [], [], [])
        return
    for source, reference in pairs:
        *_, trace = translator.stream_translation(Sentence(source.strip()), decoder)
        yield SampleTranslation(
            trace.text,
            compute_bleu(trace.text, reference),
            list(trace.source_labels),
            [token.label for token in trace.tokens],
            [[round(weight, 3) for weight in token.attention or ()] for token in trace.tokens],
        )
