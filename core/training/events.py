"""The events that a run yields. Those defined as structs are also stored with the run."""

from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct, field

from dragoman.core.evaluation.results import PairedComparison
from dragoman.core.models.metadata import ModelMetadata, Score
from dragoman.core.networks.decoder_variants import DECODER_VARIANTS


@dataclass(frozen=True)
class MessageLogged:
    text: str


@dataclass(frozen=True)
class PhaseStarted:
    """Work other than a training step has started."""

    phase: str


class StepCompleted(Struct, frozen=True):
    """Every network has taken one more step."""

    step: int = field(name="step")
    epoch: float = field(name="epoch")
    progress_fraction: float = field(name="done")
    remaining_seconds: float = field(name="seconds_left")
    tokens_per_second: float = field(name="tokens_per_second")  # Summed over the networks.
    losses: dict[str, float] = field(name="losses")  # By network: cross-entropy per target token.
    elapsed_seconds: float = field(default=0.0, name="seconds")
    token_count: int = field(default=0, name="tokens")  # Target tokens so far, for each network.


class ValidationCompleted(Struct, frozen=True):
    decoder: str = field(name="network")
    step: int = field(name="step")
    loss: float = field(name="loss")
    score: Score = field(name="score")
    d2l_bleu: float | None = field(default=None, name="d2l_bleu")  # The mean, from 0 to 1.

    @property
    def network(self) -> str:
        return DECODER_VARIANTS[self.decoder].network


class SampleTranslation(Struct, frozen=True):
    text: str = field(name="text")
    d2l_bleu: float | None = field(name="d2l_bleu")  # None without a reference.
    # These three are empty for a decoder without attention.
    source_labels: list[str] = field(name="source_labels")
    target_labels: list[str] = field(name="target_labels")
    attention: list[list[float]] = field(name="attention")  # [target][source]


class Sample(Struct, frozen=True):
    source: str = field(name="source")
    reference: str = field(name="reference")
    translations: dict[str, SampleTranslation] = field(name="translations")  # By decoder.
    is_automatic: bool = field(default=False, name="automatic")  # Original and V2 differ on it.


class SamplesTranslated(Struct, frozen=True):
    step: int = field(name="step")
    epoch: float = field(name="epoch")
    samples: list[Sample] = field(name="samples")


@dataclass(frozen=True)
class RunFinished:
    """The model is saved. A stopped run can be resumed."""

    path: Path
    metadata: ModelMetadata
    stopped: bool
    comparison: PairedComparison | None = None  # With the base model, on the held-out pairs.


type TrainingEvent = (
    MessageLogged
    | PhaseStarted
    | StepCompleted
    | ValidationCompleted
    | SamplesTranslated
    | RunFinished
)
