"""What a run's automatic settings resolve to, without starting it."""

from collections.abc import Sequence
from dataclasses import dataclass

from dragoman.core.common import hardware
from dragoman.core.corpus.corpus import Corpus
from dragoman.core.models.metadata import read_metadata
from dragoman.core.models.serialization import load_model
from dragoman.core.training.option_validation import resolve_options
from dragoman.core.training.options import TrainingOptions
from dragoman.core.training.recipes import get_recipe
from dragoman.core.training.run_data import RunData
from dragoman.core.training.run_initialization import RunPlan
from dragoman.core.training.run_settings import Settings, describe_settings


@dataclass(frozen=True)
class RunPreview:
    """A corpus may yield fewer subwords than requested, and thus fewer parameters."""

    settings: Settings
    parameter_counts: dict[str, int]  # By network.
    training_pair_count: int
    validation_pair_count: int


def preview_run(options: TrainingOptions, corpora: Sequence[Corpus]) -> RunPreview:
    base = read_metadata(options.base_model_path) if options.base_model_path else None
    options = resolve_options(options, base)
    plan = RunPlan.resolve(options, RunData(get_recipe(options), corpora), base)
    networks = plan.describe_networks(_get_vocab_sizes(plan))
    settings = describe_settings(options, plan.config, networks, plan.learning_rates)
    return RunPreview(
        {"size": plan.config.size_preset}
        | settings
        | {"device": str(hardware.resolve_device(options.device))},
        {name: networks[name].parameter_count for name in plan.learning_rates},
        len(plan.data.split.training),
        len(plan.data.split.validation),
    )


def _get_vocab_sizes(plan: RunPlan) -> tuple[int, int]:
    """Loads or trains a codec only if a new network depends on one that `plan` does not size."""
    if plan.base and plan.options.base_model_path:
        if plan.learning_rates.keys() <= plan.base.networks.keys():
            return 0, 0
        return load_model(plan.options.base_model_path).codec.vocab_sizes
    if plan.config.vocab_size:
        return 0, plan.config.vocab_size
    return plan.create_codec(None).vocab_sizes
