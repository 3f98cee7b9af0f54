"""The resolved hyperparameters of a run, as stored in its checkpoint."""

from typing import Annotated

from msgspec import Meta, Struct, field

from dragoman.core.training.options import Budget

type Count = Annotated[int, Meta(ge=0)]
type PositiveCount = Annotated[int, Meta(ge=1)]
type Probability = Annotated[float, Meta(ge=0, lt=1)]


class TrainingConfig(Struct, frozen=True):
    """The defaults are the book's. Fields that version 1 lacks default to its behaviour."""

    budget: Budget = field(name="budget")
    size_preset: str = field(default="tiny", name="size")
    vocab_size: Count = field(default=0, name="vocabulary")
    # Pairs from which the tokenizer and the augmenter are built.
    tokenizer_sample_size: PositiveCount = field(default=200_000, name="sample")
    # A step has `batch_size_pairs` random pairs or, if that is 0, `batch_size_tokens` tokens.
    batch_size_pairs: Count = field(default=64, name="step_pairs")
    batch_size_tokens: Count = field(default=0, name="step_tokens")
    micro_batch_count: PositiveCount = field(default=1, name="groups")
    learning_rate: float = field(default=0.005, name="learning_rate")
    fine_tuning_learning_rate: float = field(default=0.005, name="further_rate")
    warmup_steps: PositiveCount = field(default=1, name="warmup_steps")
    use_linear_decay: bool = field(default=False, name="decays")
    use_muon: bool = field(default=False, name="muon")
    # Multiplies the learning rate of the parameters that Muon does not update.
    adam_learning_rate_factor: Annotated[float, Meta(gt=0)] = field(default=1.0, name="adam_factor")
    weight_decay: float = field(default=0.0, name="weight_decay")
    adam_beta2: Probability = field(default=0.999, name="second_moment")
    dropout: Probability = field(default=0.1, name="dropout")
    label_smoothing: Probability = field(default=0.0, name="smoothing")
    validation_count: PositiveCount = field(default=1, name="evaluations")
    validation_pair_count: PositiveCount = field(default=1_000, name="scored_pairs")
    validation_bucket_count: PositiveCount = field(default=1, name="validation_buckets")

    def get_learning_rate_factor(self, step: int, progress_fraction: float) -> float:
        decay = 1 - progress_fraction if self.use_linear_decay else 1.0
        return min((step + 1) / self.warmup_steps, 1.0) * decay
