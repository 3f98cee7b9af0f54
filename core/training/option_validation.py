"""Checks options before a run starts. Needs neither torch nor file access."""

from collections.abc import Mapping, Sequence
from copy import replace

from dragoman.core.common.errors import DragomanError
from dragoman.core.common.languages import get_language_code
from dragoman.core.corpus.corpus import Corpus
from dragoman.core.models.metadata import ModelMetadata
from dragoman.core.networks.decoder_variants import get_network_names
from dragoman.core.training.corpus_merging import get_common_languages
from dragoman.core.training.hyperparameters import (
    ARCHITECTURE_KEYS,
    HYPERPARAMETERS,
    TRANSFORMER_KEYS,
    get_hyperparameter,
)
from dragoman.core.training.options import SIZE_PRESETS, Budget, TrainingOptions
from dragoman.core.training.recipes import RECIPES, Recipe

_SMALL_CORPUS_PAIR_COUNT = 20_000  # Below this, fine-tuning beats training from scratch.


def resolve_options(options: TrainingOptions, base: ModelMetadata | None) -> TrainingOptions:
    """Fills in the recipe and the decoders, and validates every value."""
    recipe = _resolve_recipe(options, base)
    decoders = _resolve_decoders(options, base)
    for decoder in decoders:
        if decoder not in recipe.supported_decoders:
            raise DragomanError(
                f"The {recipe.name} recipe has no {decoder} decoder. "
                f"It has: {', '.join(recipe.supported_decoders)}."
            )
    if options.seed < 0:
        raise DragomanError(f"seed must be 0 or more, got {options.seed}.")
    if options.size_preset not in (None, *SIZE_PRESETS):
        raise DragomanError(f"size must be one of {', '.join(SIZE_PRESETS)}.")
    overrides = {
        key: get_hyperparameter(key).validate_value(value)
        for key, value in options.overrides.items()
    }
    applicable_keys = get_applicable_keys(options, base)
    for key in [*overrides, *(["size"] if options.size_preset else [])]:
        if key not in applicable_keys:
            subject = "the base model" if base else f"{', '.join(decoders)} ({recipe.name} recipe)"
            raise DragomanError(f"{key} cannot be set for {subject}.")
    _check_consistency(overrides, decoders)
    return replace(options, recipe=recipe.name, decoders=decoders, overrides=overrides)


def get_applicable_keys(options: TrainingOptions, base: ModelMetadata | None) -> list[str]:
    """The keys of `HYPERPARAMETERS`, and "size", that have an effect on this run."""
    has_size_presets = _resolve_recipe(options, base).has_size_presets
    networks = get_network_names(_resolve_decoders(options, base))
    new_networks = set(networks) - set(base.networks if base else ())
    is_applicable = (
        {"size": has_size_presets and bool(new_networks)}
        | dict.fromkeys(HYPERPARAMETERS, True)
        | dict.fromkeys(ARCHITECTURE_KEYS, bool(new_networks))
        | dict.fromkeys(TRANSFORMER_KEYS, "transformer" in new_networks)
        | {"vocabulary": has_size_presets and not base}
    )
    return [key for key, value in is_applicable.items() if value]


def validate_run(
    options: TrainingOptions, corpora: Sequence[Corpus], base: ModelMetadata | None
) -> str:
    """Raises `DragomanError` if the run cannot start. Returns a warning, or ""."""
    if not corpora:
        raise DragomanError("Choose the pairs to train on.")
    resolve_options(options, base)
    languages = get_common_languages(corpora)
    if base:
        base.check_languages(languages)
    recipe, pair_count = _resolve_recipe(options, base), _count_pairs(corpora)
    if recipe.max_pair_count:
        return (
            f"The {recipe.name} recipe trains on the first {min(pair_count, recipe.max_pair_count)}"
            " pairs, duplicates kept and none held out, so its scores are on training pairs."
        )
    if base or pair_count >= _SMALL_CORPUS_PAIR_COUNT:
        return ""
    outcome = (
        "memorize them and translate little else"
        if pair_count < 1_000
        else "translate only sentences much like them"
    )
    return (
        f"From {pair_count:,} pairs, expect the model to {outcome}. "
        "Fine-tuning an existing or pretrained model will do better."
    )


def suggest_budget(recipe: str, corpora: Sequence[Corpus]) -> Budget:
    minimum_minutes = 1 if RECIPES[recipe].train_codec else 3
    minutes = min(max(round(_count_pairs(corpora) / 5_000), minimum_minutes), 10)
    return RECIPES[recipe].default_budget or Budget(minutes, "minutes")


def should_suggest_pretrained(recipe: str, corpora: Sequence[Corpus]) -> bool:
    """Whether a from-scratch recipe has few pairs, in languages that the catalog may cover."""
    return (
        RECIPES[recipe].train_codec is not None
        and _count_pairs(corpora) < _SMALL_CORPUS_PAIR_COUNT
        and any(all(map(get_language_code, corpus.languages)) for corpus in corpora)
    )


def _resolve_recipe(options: TrainingOptions, base: ModelMetadata | None) -> Recipe:
    name = base.recipe if base else options.recipe or "standard"
    if options.recipe not in (None, name):
        raise DragomanError(f"A {name} model cannot be trained with the {options.recipe} recipe.")
    if name not in RECIPES:
        raise DragomanError(f"recipe must be one of {', '.join(RECIPES)}, got {name!r}.")
    if not base and not RECIPES[name].train_codec:
        raise DragomanError(f"The {name} recipe needs a base model.")
    return RECIPES[name]


def _resolve_decoders(options: TrainingOptions, base: ModelMetadata | None) -> tuple[str, ...]:
    recipe = _resolve_recipe(options, base)
    if options.decoders or not base:
        return tuple(dict.fromkeys(options.decoders)) or recipe.default_decoders
    return base.decoders if recipe.is_small else (base.best_decoder,)


def _check_consistency(overrides: Mapping[str, float], decoders: Sequence[str]) -> None:
    width, head_count = overrides.get("width", 0), overrides.get("heads", 1)
    if width % 2:
        raise DragomanError(f"width must be even, got {width}.")
    if width % head_count:
        raise DragomanError(f"width ({width}) must be a multiple of heads ({head_count}).")
    if "attention" in decoders and overrides.get("layers") == 1:
        raise DragomanError("layers must be 2 or more for the attention decoder, got 1.")
    if "batch_size" in overrides and "batch_tokens" in overrides:
        raise DragomanError("Set either batch_size or batch_tokens, not both.")


def _count_pairs(corpora: Sequence[Corpus]) -> int:
    return sum(len(corpus.pairs) for corpus in corpora)
