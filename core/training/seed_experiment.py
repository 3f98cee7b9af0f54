"""The blog post's comparison of Original, V1 and V2, repeated over several seeds."""

import statistics
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from dragoman.core.common.types import SentencePair
from dragoman.core.corpus.corpus import Corpus
from dragoman.core.training.events import RunFinished, StepCompleted, ValidationCompleted
from dragoman.core.training.options import Budget, TrainingOptions
from dragoman.core.training.sample_translation import select_sample_pairs, translate_samples
lazy from dragoman.core.models.serialization import load_model
lazy from dragoman.core.training.training_run import TrainingRun

DECODERS = ("original", "v1", "v2")


@dataclass(frozen=True)
class SeedScores:
    values: tuple[float, ...]  # The book's BLEU, by seed.

    @property
    def mean(self) -> float:
        return statistics.fmean(self.values)

    @property
    def standard_deviation(self) -> float:
        return statistics.stdev(self.values) if len(self.values) > 1 else 0.0

    def __str__(self) -> str:
        return f"{self.mean:.2f} ± {self.standard_deviation:.2f}"


@dataclass(frozen=True)
class ExperimentProgressed:
    progress_fraction: float
    seed: int


@dataclass(frozen=True)
class ExperimentResult:
    """The scores of the seeds completed so far, by decoder."""

    seed_count: int
    book_scores: dict[str, SeedScores]  # On the book's four sentences, or four of the corpus.
    corpus_scores: dict[str, SeedScores]  # On every training source, against its closest target.


type _DecoderScores = dict[str, float]


def iterate_seed_experiment(
    corpus: Corpus, seed_count: int = 5, epoch_count: int = 300
) -> Generator[ExperimentProgressed | ExperimentResult]:
    """Yields a result after each seed. Its runs and models are temporary."""
    book_rows: list[_DecoderScores] = []
    corpus_rows: list[_DecoderScores] = []
    for seed in range(seed_count):
        corpus_rows.append({})
        with TemporaryDirectory() as directory:
            budget = Budget(epoch_count, "epochs")
            options = TrainingOptions(
                Path(directory, "model"), "textbook", DECODERS, budget, seed, device="cpu"
            )
            run = TrainingRun(options, corpus, sample_pairs=(), runs_directory=Path(directory))
            with closing(run.iterate_events()) as events:
                for event in events:
                    match event:
                        case StepCompleted(progress_fraction=fraction):
                            yield ExperimentProgressed((seed + fraction) / seed_count, seed)
                        case ValidationCompleted(decoder=decoder, d2l_bleu=float(score)):
                            corpus_rows[-1][decoder] = score
                        case RunFinished(path=path):
                            pairs = select_sample_pairs(corpus, "textbook")
                            book_rows.append(_score_samples(path, pairs))
        yield ExperimentResult(seed + 1, _collect_scores(book_rows), _collect_scores(corpus_rows))


def _score_samples(model_path: Path, pairs: Sequence[SentencePair]) -> _DecoderScores:
    samples = translate_samples(load_model(model_path), DECODERS, pairs)
    return {
        decoder: statistics.fmean(sample.translations[decoder].d2l_bleu or 0 for sample in samples)
        for decoder in DECODERS
    }


def _collect_scores(rows: list[_DecoderScores]) -> dict[str, SeedScores]:
    return {decoder: SeedScores(tuple(row[decoder] for row in rows)) for decoder in DECODERS}
