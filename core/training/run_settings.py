"""A run's resolved settings as a flat mapping, for display and comparison."""

from collections.abc import Iterable, Mapping

from dragoman.core.models.metadata import NetworkMetadata
from dragoman.core.networks.decoder_variants import get_decoder_names
from dragoman.core.training.hyperparameters import HYPERPARAMETERS
from dragoman.core.training.options import TrainingOptions
from dragoman.core.training.recipes import get_recipe
from dragoman.core.training.training_config import TrainingConfig

type Settings = dict[str, str | int | float]

_KEYS_BY_NETWORK_CONFIG_KEY = {
    "width": "width",
    "layers": "layers",
    "heads": "heads",
    "encoders": "encoder_layers",
    "decoders": "decoder_layers",
    "hidden": "feed_forward",
    "tokens": "vocabulary",
}


def describe_settings(
    options: TrainingOptions,
    config: TrainingConfig,
    networks: Mapping[str, NetworkMetadata],
    learning_rates: Mapping[str, float],
) -> Settings:
    """Describes the networks that `learning_rates` names."""
    settings: Settings = {
        "recipe": str(options.recipe),
        "decoders": ", ".join(get_decoder_names(learning_rates)),
        "budget": str(config.budget),
        "seed": options.seed,
    }
    if options.base_model_path:
        settings["base_model"] = options.base_model_path.stem
    elif get_recipe(options).has_size_presets:
        settings["size"] = config.size_preset
    network_configs = [networks[name].config for name in learning_rates]
    for config_key, key in _KEYS_BY_NETWORK_CONFIG_KEY.items():
        if values := [each[config_key] for each in network_configs if config_key in each]:
            settings[key] = _merge_values(values)
    if "encoder_layers" in settings and "layers" not in settings:
        layer_counts = [settings["encoder_layers"], settings["decoder_layers"]]
        settings["layers"] = _merge_values(layer_counts, " + ")
    if config.batch_size_pairs:
        settings["batch_size"] = config.batch_size_pairs
    else:
        settings["batch_tokens"] = config.batch_size_tokens
    return settings | {
        "micro_batches": config.micro_batch_count,
        "dropout": config.dropout,
        "learning_rate": _merge_values(float(f"{rate:.3g}") for rate in learning_rates.values()),
        "label_smoothing": config.label_smoothing,
        "weight_decay": config.weight_decay,
        "warmup_steps": config.warmup_steps,
    }


def get_setting_label(key: str) -> str:
    return (
        HYPERPARAMETERS[key].label if key in HYPERPARAMETERS else key.replace("_", " ").capitalize()
    )


def _merge_values(values: Iterable[str | float], separator: str = ", ") -> str | float:
    distinct = list(dict.fromkeys(values))
    return distinct[0] if len(distinct) == 1 else separator.join(map(str, distinct))
