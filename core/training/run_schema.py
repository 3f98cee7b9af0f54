"""The stored form of a run, shared by its checkpoint's header and its `run.json`."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Self

from msgspec import Meta, Struct, field

from dragoman.core.common.errors import DragomanError
from dragoman.core.common.schema import convert_stored
from dragoman.core.corpus.corpus import CorpusReadOptions
from dragoman.core.evaluation.results import PairedComparison
from dragoman.core.models.metadata import ModelMetadata, Score
from dragoman.core.networks.decoder_variants import DECODER_VARIANTS
from dragoman.core.training.events import StepCompleted, ValidationCompleted
from dragoman.core.training.options import Budget, TrainingOptions
from dragoman.core.training.recipes import RECIPES
from dragoman.core.training.run_settings import Settings, describe_settings
from dragoman.core.training.training_config import Count, TrainingConfig

_VERSION_1_OVERRIDE_KEYS = ("vocabulary", "dropout", "learning_rate")
_VERSION_1_CONFIG_KEYS = (
    "size vocabulary sample step_pairs step_tokens groups learning_rate further_rate warmup_steps "
    "decays muon adam_factor weight_decay second_moment dropout smoothing evaluations scored_pairs"
).split()


class StoredOptions(Struct, frozen=True):
    output_path: str = field(name="out")
    recipe: str = field(name="recipe")
    decoders: tuple[str, ...] = field(name="decoders")
    budget: Budget | None = field(name="budget")
    seed: Count = field(name="seed")
    base_model_path: str | None = field(name="parent")
    device: str | None = field(name="device")
    size_preset: str | None = field(name="size")
    overrides: dict[str, int | float] = field(default_factory=dict, name="overrides")

    @classmethod
    def from_options(cls, options: TrainingOptions) -> Self:
        return cls(
            str(options.output_path.absolute()),
            str(options.recipe),
            options.decoders,
            options.budget,
            options.seed,
            str(options.base_model_path.absolute()) if options.base_model_path else None,
            options.device,
            options.size_preset,
            dict(options.overrides),
        )

    def to_options(self) -> TrainingOptions:
        """`overwrite` is not restored: it applied to the model that existed at the start."""
        return TrainingOptions(
            Path(self.output_path),
            self.recipe,
            self.decoders,
            self.budget,
            self.seed,
            Path(self.base_model_path) if self.base_model_path else None,
            device=self.device,
            size_preset=self.size_preset,
            overrides=self.overrides,
        )


class RunMetadata(Struct, kw_only=True):
    """A run's state, without its tensors. Unknown keys are ignored."""

    run_id: str = field(default="", name="id")  # Also stored in the model of a stopped run.
    stored_options: StoredOptions = field(name="request")
    stored_corpus: dict[str, Any] = field(name="corpus")
    stored_additional_corpora: list[dict[str, Any]] = field(default_factory=list, name="added")
    stored_validation_corpus: dict[str, Any] | None = field(name="dev")
    corpus_name: str = field(default="", name="corpus_name")
    corpus_fingerprint: str = field(name="fingerprint")
    config: TrainingConfig = field(name="plan")
    settings: Settings = field(default_factory=dict, name="settings")
    parameter_counts: dict[str, int] = field(default_factory=dict, name="parameters")
    peak_learning_rates: dict[str, float] = field(name="rates")  # Of the trained networks.
    thread_count: Annotated[int, Meta(ge=1, le=4_096)] = field(name="threads")
    start_timestamp: Annotated[float, Meta(ge=0, lt=1e11)] = field(default=0.0, name="started")
    # Identifies the model that `overwrite` applied to.
    overwritten_model_signature: str = field(default="", name="overwrites")

    step: Count = field(default=0, name="step")
    token_count: Count = field(default=0, name="tokens")  # Target tokens, for each network.
    data_cursor: tuple[Count, Count, Count] = field(default=(0, 0, 0), name="position")
    elapsed_seconds: float = field(default=0.0, name="seconds")  # Without pauses.
    progress_fraction: Annotated[float, Meta(ge=0, le=1)] = field(default=0.0, name="done")
    completed_validation_count: Count = field(default=0, name="evaluations")
    loss_history: list[StepCompleted] = field(default_factory=list, name="curve")
    validation_results: list[ValidationCompleted] = field(default_factory=list, name="scores")
    split_pair_count: Count = field(default=0, name="split_pairs")  # Pairs over the length limit.
    skipped_pair_count: Count = field(default=0, name="skipped_pairs")
    messages: list[str] = field(default_factory=list, name="messages")

    stored_model_path: str | None = field(default=None, name="model")
    scores: dict[str, Score] = field(default_factory=dict, name="model_scores")  # By decoder.
    base_comparison: PairedComparison | None = field(default=None, name="base_comparison")
    is_finished: bool = field(default=False, name="finished")
    has_failed: bool = field(default=False, name="failed")

    def __post_init__(self) -> None:
        decoders = {*self.stored_options.decoders, *self.peak_learning_rates}
        decoders |= {result.decoder for result in self.validation_results}
        if self.stored_options.recipe not in RECIPES or not decoders <= DECODER_VARIANTS.keys():
            raise ValueError("Unknown recipe or decoder")
        if not self.config.batch_size_pairs and not self.config.batch_size_tokens:
            raise ValueError("The batch size is 0")
        try:
            _ = self.corpora, self.validation_corpus
        except (KeyError, DragomanError) as error:
            raise ValueError(f"Invalid corpus options: {error}") from None

    @property
    def options(self) -> TrainingOptions:
        return self.stored_options.to_options()

    @property
    def corpora(self) -> tuple[CorpusReadOptions, ...]:
        stored = (self.stored_corpus, *self.stored_additional_corpora)
        return tuple(map(CorpusReadOptions.from_json, stored))

    @property
    def validation_corpus(self) -> CorpusReadOptions | None:
        stored = self.stored_validation_corpus
        return CorpusReadOptions.from_json(stored) if stored else None

    @property
    def model_path(self) -> Path | None:
        """Where the run last saved its model."""
        return Path(self.stored_model_path) if self.stored_model_path else None

    def describe_networks(self, model: ModelMetadata) -> None:
        """Sets `settings` and `parameter_counts`."""
        rates = self.peak_learning_rates
        self.settings = describe_settings(self.options, self.config, model.networks, rates)
        self.parameter_counts = {name: model.networks[name].parameter_count for name in rates}


def parse_checkpoint_header(header: dict[str, Any], file_name: str) -> RunMetadata:
    metadata = convert_stored(header.get("run"), RunMetadata, file_name)
    model = convert_stored(header.get("model"), ModelMetadata, file_name)
    if not metadata.peak_learning_rates.keys() <= model.networks.keys():
        raise DragomanError(f"{file_name} is damaged: a trained network is missing.")
    if not metadata.run_id:
        _migrate_version_1(metadata, header["run"], model)
    return metadata


def _migrate_version_1(metadata: RunMetadata, stored: dict[str, Any], model: ModelMetadata) -> None:
    for key in _VERSION_1_OVERRIDE_KEYS:
        if isinstance(value := stored["request"].get(key), int | float):
            metadata.stored_options.overrides[key] = value
    # Version 1 hashed the `repr` of a dataclass, which is reconstructed here.
    plan = stored["plan"]
    budget = _format_fields(plan["budget"], ("amount", "unit"))
    plan_repr = f"Plan(budget=Budget({budget}), {_format_fields(plan, _VERSION_1_CONFIG_KEYS)})"
    identity = [metadata.corpus_fingerprint, plan_repr, stored["rates"], metadata.options.seed]
    metadata.run_id = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:16]
    metadata.corpus_name = " + ".join(path.name for path in metadata.corpora[0].paths)
    metadata.describe_networks(model)


def _format_fields(stored: dict[str, Any], keys: Iterable[str]) -> str:
    return ", ".join(f"{key}={stored.get(key)!r}" for key in keys)
