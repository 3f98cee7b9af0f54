"""The results of an evaluation. Importing this module loads no numerical library."""

from dataclasses import dataclass
from typing import Any, Literal

from msgspec import Struct, field

type Verdict = Literal["better", "worse", "inconclusive", "equivalent"]

SIGNIFICANCE_LEVEL = 0.05
MIN_SENTENCE_COUNT = 30  # With fewer, the bootstrap understates the variance.
_CONCLUSIVE_SENTENCE_COUNT = 1_000  # With more, an undetected difference is negligible.
_HEADLINES = {
    "better": "Better",
    "worse": "Worse",
    "inconclusive": "Too few pairs to tell",
    "equivalent": "No difference",
}


@dataclass(frozen=True)
class MetricResult:
    score: float
    confidence_half_width: float  # Of the 95% interval.
    p_value: float | None  # Of the difference from the baseline. None for the baseline itself.

    def __str__(self) -> str:
        return f"{self.score:.1f} ± {self.confidence_half_width:.1f}"

    def to_json(self) -> dict[str, float | None]:
        return {"score": self.score, "margin": self.confidence_half_width, "p_value": self.p_value}


@dataclass(frozen=True)
class SystemOutput:
    """The translations of one system, which is one decoder of one model."""

    name: str
    decoder: str
    outputs: list[str]
    sentences_per_second: float = 0.0
    parameter_count: int = 0
    truncated_count: int = 0  # Outputs that reached the maximum length.


@dataclass(frozen=True, kw_only=True)
class SystemResult(SystemOutput):
    bleu: MetricResult
    chrf: MetricResult
    sentence_chrf: list[float]


class Difference(Struct, frozen=True):
    source: str = field(name="source")
    references: list[str] = field(name="references")
    outputs: tuple[str, str] = field(name="outputs")
    chrf: tuple[float, float] = field(name="chrf")


class PairedComparison(Struct, frozen=True):
    """Each pair of values is the baseline's, then the candidate's. The test is on chrF."""

    names: tuple[str, str] = field(name="names")
    bleu: tuple[float, float] = field(name="bleu")
    chrf: tuple[float, float] = field(name="chrf")
    p_value: float = field(name="p_value")
    sentence_count: int = field(name="sentences")
    verdict: Verdict = field(name="verdict")
    differences: list[Difference] = field(name="differences")  # The largest first.

    @property
    def headline(self) -> str:
        return _HEADLINES[self.verdict]

    @property
    def summary(self) -> str:
        return (
            f"On {self.sentence_count:,} pairs, {self.names[1]} scores chrF {self.chrf[1]:.1f} "
            f"against {self.chrf[0]:.1f} for {self.names[0]} (p = {self.p_value:.3f})."
        )


@dataclass(frozen=True)
class Evaluation:
    baseline: str
    signatures: dict[str, str]  # By metric.
    results: dict[str, SystemResult]  # By name.
    sources: list[str]
    references: list[list[str]]
    notes: list[str]  # Explanations of scores that would otherwise mislead.

    def get_differences(self, first: str, second: str, count: int = 50) -> list[Difference]:
        """The sentences on which two systems' chrF differs most."""
        a, b = self.results[first], self.results[second]
        outputs = zip(a.outputs, b.outputs, strict=True)
        scores = zip(a.sentence_chrf, b.sentence_chrf, strict=True)
        rows = map(Difference, self.sources, self.references, outputs, scores, strict=True)
        differing = [row for row in rows if row.outputs[0] != row.outputs[1]]
        return sorted(differing, key=lambda row: -abs(row.chrf[0] - row.chrf[1]))[:count]

    def compare_with_baseline(self, name: str, difference_count: int = 50) -> PairedComparison:
        baseline, candidate = self.results[self.baseline], self.results[name]
        p_value, sentence_count = candidate.chrf.p_value or 1.0, len(self.sources)
        verdict: Verdict
        if sentence_count < MIN_SENTENCE_COUNT:
            verdict = "inconclusive"
        elif p_value < SIGNIFICANCE_LEVEL:
            verdict = "better" if candidate.chrf.score > baseline.chrf.score else "worse"
        elif sentence_count >= _CONCLUSIVE_SENTENCE_COUNT or candidate.outputs == baseline.outputs:
            verdict = "equivalent"
        else:
            verdict = "inconclusive"
        return PairedComparison(
            (self.baseline, name),
            (baseline.bleu.score, candidate.bleu.score),
            (baseline.chrf.score, candidate.chrf.score),
            p_value,
            sentence_count,
            verdict,
            self.get_differences(self.baseline, name, difference_count),
        )

    def get_comparisons(self, difference_count: int = 50) -> list[PairedComparison]:
        names = (name for name in self.results if name != self.baseline)
        return [self.compare_with_baseline(name, difference_count) for name in names]

    def to_json(self) -> dict[str, Any]:
        return {
            "sentences": len(self.sources),
            "baseline": self.baseline,
            "signatures": self.signatures,
            "decoders": {
                name: {
                    "decoder": result.decoder,
                    "bleu": result.bleu.to_json(),
                    "chrf": result.chrf.to_json(),
                    "sentences_per_second": result.sentences_per_second,
                    "parameters": result.parameter_count,
                    "capped": result.truncated_count,
                }
                for name, result in self.results.items()
            },
            "comparisons": self.get_comparisons(difference_count=10),
            "notes": self.notes,
        }
