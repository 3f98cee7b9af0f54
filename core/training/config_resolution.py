"""Derives each recipe's hyperparameters from the budget, the corpus and the hardware."""

import math
from copy import replace
from dataclasses import dataclass
from typing import Any, NamedTuple

from dragoman.core.training.architecture import (
    D2L_ARCHITECTURE,
    PRESET_ARCHITECTURES,
    Architecture,
)
from dragoman.core.training.options import Budget, TrainingOptions
from dragoman.core.training.training_config import TrainingConfig

D2L_BUDGET = Budget(300, "epochs")
_CPU_BATCH_TOKENS = 3_072
_GPU_BATCH_TOKENS = 12_288


class _SizeThreshold(NamedTuple):
    cost: float  # Per target token, in the units of `TrainingResources.throughput`.
    token_budget: float  # From these two values on, the preset beats the next smaller one.
    corpus_token_count: float


_SIZE_THRESHOLDS = {
    "tiny": _SizeThreshold(1.6e6, 0, 0),
    "small": _SizeThreshold(3e6, 2.5e6, 1e5),
    "medium": _SizeThreshold(5e6, 9e6, 5e5),
    "large": _SizeThreshold(6.8e6, 15e6, 1e6),
    "huge": _SizeThreshold(35e6, 300e6, 1e7),
}
_CONFIG_FIELDS = {
    "batch_size": ["batch_size_pairs"],
    "batch_tokens": ["batch_size_tokens"],
    "micro_batches": ["micro_batch_count"],
    "dropout": ["dropout"],
    "learning_rate": ["learning_rate", "fine_tuning_learning_rate"],
    "vocabulary": ["vocab_size"],
    "label_smoothing": ["label_smoothing"],
    "weight_decay": ["weight_decay"],
    "warmup_steps": ["warmup_steps"],
}


@dataclass(frozen=True)
class TrainingResources:
    pair_count: int
    token_count: int  # Estimated target tokens in the corpus.
    network_count: int
    throughput: float  # Estimated parameters times target tokens per second.
    has_gpu: bool
    base_parameter_count: int = 0  # Of the largest network that is fine-tuned.
    has_validation_split: bool = True

    @property
    def tokens_per_pair(self) -> float:
        return self.token_count / self.pair_count


class ResolvedConfig(NamedTuple):
    config: TrainingConfig
    architecture: Architecture  # Of the networks that the base model does not supply.


def resolve_textbook_config(
    options: TrainingOptions, resources: TrainingResources
) -> ResolvedConfig:
    budget = options.budget or D2L_BUDGET
    steps_per_unit = {"steps": 1, "epochs": resources.pair_count / 60, "minutes": 3_000}
    step_count = budget.amount * steps_per_unit[budget.unit]
    config = TrainingConfig(budget, validation_count=_clamp(step_count / 150, 1, 6))
    return _apply_overrides(config, D2L_ARCHITECTURE, options)


def resolve_standard_config(
    options: TrainingOptions, resources: TrainingResources
) -> ResolvedConfig:
    max_batch_tokens = _GPU_BATCH_TOKENS if resources.has_gpu else _CPU_BATCH_TOKENS
    config, token_budget, step_count = _resolve_schedule(options, resources, max_batch_tokens)
    vocab_size = min(5 * resources.token_count**0.5, 2.5 * token_budget**0.5)
    config = replace(
        config,
        vocab_size=_clamp(vocab_size, 400, 16_000),
        learning_rate=min(0.005 * (2_000 / step_count) ** 0.2, 0.006),
        fine_tuning_learning_rate=0.001 if resources.pair_count > 5_000 else 0.0002,
        use_muon=True,
        adam_learning_rate_factor=3.0,
        weight_decay=0.1,
        label_smoothing=0.1,
    )
    return _apply_overrides(config, PRESET_ARCHITECTURES[config.size_preset], options)


def resolve_pretrained_config(
    options: TrainingOptions, resources: TrainingResources
) -> ResolvedConfig:
    max_batch_tokens = _GPU_BATCH_TOKENS // 3 if resources.has_gpu else _CPU_BATCH_TOKENS // 2
    config, token_budget, _ = _resolve_schedule(options, resources, max_batch_tokens)
    # Many epochs of few pairs would keep moving the weights after the pairs are learned.
    epoch_count = token_budget / resources.token_count
    learning_rate = max(0.0007 * min(5 / epoch_count, 1) ** 0.5, 0.0001)
    dropout = min(config.dropout, 0.1)  # The rate at which T5 and OPUS-MT were trained.
    config = replace(config, fine_tuning_learning_rate=learning_rate, dropout=dropout)
    return _apply_overrides(config, PRESET_ARCHITECTURES[config.size_preset], options)


def _resolve_schedule(
    options: TrainingOptions, resources: TrainingResources, max_batch_tokens: int
) -> tuple[TrainingConfig, float, float]:
    """Returns what follows from the budget, with each network's estimated tokens and steps."""
    requested_batch_tokens = options.overrides.get(
        "batch_tokens", options.overrides.get("batch_size", 0) * resources.tokens_per_pair
    )
    batch_tokens = requested_batch_tokens or _clamp(
        resources.token_count / 20, 250, max_batch_tokens
    )
    budget = options.budget or _get_default_budget(resources, batch_tokens)

    def estimate_token_budget(size_preset: str) -> float:
        if budget.unit == "epochs":
            return budget.amount * resources.token_count
        if budget.unit == "steps":
            return budget.amount * min(batch_tokens, resources.token_count)
        preset = PRESET_ARCHITECTURES[size_preset]
        scale = preset.apply_overrides(options.overrides).estimate_cost() / preset.estimate_cost()
        cost = resources.base_parameter_count or _SIZE_THRESHOLDS[size_preset].cost * scale
        return 60 * budget.amount * resources.throughput / cost / resources.network_count

    size_preset = options.size_preset or next(
        name
        for name, threshold in reversed(_SIZE_THRESHOLDS.items())
        if estimate_token_budget(name) >= threshold.token_budget
        and resources.token_count >= threshold.corpus_token_count
    )
    token_budget = estimate_token_budget(size_preset)
    if budget.unit != "steps" and not requested_batch_tokens:
        # A short run gains more from many steps than from large ones.
        divisor = 1 if token_budget > 4e6 else 2 if token_budget > 1.5e6 else 4
        batch_tokens = min(_CPU_BATCH_TOKENS // divisor if divisor > 1 else math.inf, batch_tokens)
    step_count = token_budget / batch_tokens
    epoch_count = token_budget / resources.token_count
    validation_pair_count = _clamp(0.004 * token_budget / resources.tokens_per_pair, 300, 1_000)
    held_out_pair_count = max(resources.pair_count / 50, min(resources.pair_count / 4, 200))
    validation_tokens = min(validation_pair_count, held_out_pair_count) * resources.tokens_per_pair
    # A new network can only memorize a corpus that is too small to split.
    max_dropout = 0.3 if resources.base_parameter_count or resources.has_validation_split else 0.0
    validation_count = _clamp(0.03 * token_budget / validation_tokens, 2, 10)
    config = TrainingConfig(
        budget,
        size_preset,
        tokenizer_sample_size=_clamp(token_budget / 25, 20_000, 200_000),
        batch_size_pairs=0,
        batch_size_tokens=math.ceil(batch_tokens),
        micro_batch_count=1 if resources.has_gpu else 4 if batch_tokens > 2_000 else 2,
        warmup_steps=_clamp(step_count / 25, 1, 100),
        use_linear_decay=True,
        adam_beta2=0.98,
        dropout=round(min(max(0.07 * math.log2(max(epoch_count, 1) / 4), 0.0), max_dropout), 2),
        validation_count=validation_count if resources.has_validation_split else 1,
        validation_pair_count=validation_pair_count,
    )
    return config, token_budget, step_count


def _apply_overrides(
    config: TrainingConfig, architecture: Architecture, options: TrainingOptions
) -> ResolvedConfig:
    changes: dict[str, Any] = {}
    for key, value in options.overrides.items():
        changes |= dict.fromkeys(_CONFIG_FIELDS.get(key, ()), value)
    if "batch_tokens" in options.overrides:
        changes["batch_size_pairs"] = 0
    return ResolvedConfig(
        replace(config, **changes), architecture.apply_overrides(options.overrides)
    )


def _get_default_budget(resources: TrainingResources, batch_tokens: float) -> Budget:
    """In steps, so that the same seed gives the same model."""
    epoch_count, minimum, maximum = (
        (5, 30, 300) if resources.base_parameter_count else (30, 300, 3_000)
    )
    step_count = epoch_count * resources.token_count / batch_tokens
    return Budget(_clamp(step_count, minimum, maximum), "steps")


def _clamp(value: float, minimum: int, maximum: int) -> int:
    return int(min(max(value, minimum), maximum))
