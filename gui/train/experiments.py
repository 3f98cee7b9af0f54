"""The runs that the lesson's buttons set up, by the keys that assets/lesson.md uses."""

from pathlib import Path

from dragoman.core.training.options import Budget, TrainingOptions

_GRU_DECODERS = ("original", "v1", "v2")


def _create_options(
    name: str, decoders: tuple[str, ...], epoch_count: int, **overrides: float
) -> TrainingOptions:
    budget = Budget(epoch_count, "epochs")
    return TrainingOptions(Path(name), "textbook", decoders, budget, overrides=overrides)


TRAINING_EXPERIMENTS = {
    "fault": _create_options("The book’s decoders", _GRU_DECODERS, 300),
    "width": _create_options("Narrow state", _GRU_DECODERS, 300, width=8),
    "attention": _create_options("Attention and Transformer", ("attention", "transformer"), 60),
}
