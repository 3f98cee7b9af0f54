"""Scores several systems' outputs, with confidence intervals and paired significance tests."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sacrebleu.metrics.base import Metric

from dragoman.core.evaluation.metrics import create_metrics
from dragoman.core.evaluation.results import Evaluation, MetricResult, SystemOutput, SystemResult

RESAMPLE_COUNT = 1_000
_SEED = 12345  # sacrebleu's default.


def score_systems(
    systems: Sequence[SystemOutput],
    baseline: str,
    sources: list[str],
    references: list[list[str]],
    language: str,
) -> Evaluation:
    bleu_metric, chrf_metric = create_metrics(references, language)
    bleu = {system.name: _Bootstrap(bleu_metric, system.outputs) for system in systems}
    chrf = {system.name: _Bootstrap(chrf_metric, system.outputs) for system in systems}
    results = {
        system.name: SystemResult(
            **vars(system),
            bleu=bleu[system.name].test_against(bleu[baseline]),
            chrf=chrf[system.name].test_against(chrf[baseline]),
            sentence_chrf=chrf[system.name].compute_sentence_scores(),
        )
        for system in systems
    }
    notes = []
    # BLEU's statistics end with the number of hypothesis n-grams of the highest order.
    if any(not bootstrap.statistics[:, -1].any() for bootstrap in bleu.values()):
        notes.append(
            "BLEU counts runs of four tokens, so it is 0 when no translation is that long, "
            "even if all are perfect. Use chrF for these pairs."
        )
    signatures = {"bleu": _format_signature(bleu_metric), "chrf": _format_signature(chrf_metric)}
    return Evaluation(baseline, signatures, results, sources, references, notes)


class _Bootstrap:
    """Paired bootstrap resampling (Koehn 2004), with sacrebleu's random draws and formulae.

    sacrebleu's `PairedTest` holds every resample in memory at once, and reports identical outputs
    as significantly different.
    """

    def __init__(self, metric: Metric, outputs: list[str]) -> None:
        self._metric = metric
        self.statistics = np.array(metric._extract_corpus_statistics(outputs, None), np.float64)
        self.score = self._compute_score(self.statistics.sum(0))
        rng, size = np.random.default_rng(_SEED), len(outputs)
        draws = (np.bincount(rng.choice(size, size), minlength=size) for _ in range(RESAMPLE_COUNT))
        self.resampled_scores = np.array(
            [self._compute_score(counts @ self.statistics) for counts in draws]
        )

    def test_against(self, baseline: _Bootstrap) -> MetricResult:
        ordered, tail_count = np.sort(self.resampled_scores), RESAMPLE_COUNT // 40
        half_width = float(ordered[-tail_count - 1] - ordered[tail_count]) / 2
        if baseline is self:
            return MetricResult(self.score, half_width, None)
        deltas = np.abs(self.resampled_scores - baseline.resampled_scores)
        extreme_count = np.sum(deltas - deltas.mean() >= abs(self.score - baseline.score))
        return MetricResult(self.score, half_width, float(extreme_count + 1) / (RESAMPLE_COUNT + 1))

    def compute_sentence_scores(self) -> list[float]:
        return [self._compute_score(row) for row in self.statistics]

    def _compute_score(self, statistics: NDArray[np.float64]) -> float:
        return float(self._metric._compute_score_from_stats(statistics.tolist()).score)


def _format_signature(metric: Metric) -> str:
    signature = metric.get_signature()
    signature.update("bs", RESAMPLE_COUNT)
    signature.update("seed", _SEED)
    return str(signature.format())
