"""The user's choices for a run. Unset values are resolved from the corpus and the budget."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from dragoman.core.common.errors import DragomanError

SIZE_PRESETS = ("tiny", "small", "medium", "large", "huge")


@dataclass(frozen=True)
class Budget:
    """Minutes cover the whole run. Epochs and steps apply to each network, and are reproducible."""

    amount: int | float
    unit: Literal["minutes", "epochs", "steps"]

    def __post_init__(self) -> None:
        if not 0 < self.amount < math.inf:
            raise DragomanError(f"The number of {self.unit} must be above 0, got {self.amount}.")

    def __str__(self) -> str:
        return f"{self.amount:,g} {self.unit[:-1] if self.amount == 1 else self.unit}"


@dataclass(frozen=True)
class TrainingOptions:
    output_path: Path
    recipe: str | None = None  # By default the base model's, or else "standard".
    decoders: tuple[str, ...] = ()
    budget: Budget | None = None
    seed: int = 0
    base_model_path: Path | None = None  # The model to fine-tune.
    overwrite: bool = False
    device: str | None = None
    size_preset: str | None = None
    overrides: Mapping[str, float] = field(default_factory=dict)  # By `HYPERPARAMETERS` key.
