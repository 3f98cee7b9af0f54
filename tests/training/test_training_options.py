"""Validation of options, and what automatic settings resolve to."""

from copy import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from run_driver import CORPUS, create_options, finish_run
from stored_fixtures import STANDARD_MODEL, VERSION_1_MODELS

from dragoman.core.common.errors import DragomanError
from dragoman.core.models.metadata import read_metadata
from dragoman.core.networks.config import parse_network_config
from dragoman.core.training.architecture import PRESET_ARCHITECTURES
from dragoman.core.training.config_resolution import TrainingResources
from dragoman.core.training.hyperparameters import HYPERPARAMETERS
from dragoman.core.training.option_validation import resolve_options, validate_run
from dragoman.core.training.options import Budget, TrainingOptions
from dragoman.core.training.recipes import RECIPES
from dragoman.core.training.run_preview import preview_run
from dragoman.core.training.run_store import list_runs
from dragoman.core.training.training_run import TrainingRun

T5_MODEL = VERSION_1_MODELS / "fine-tuned t5.dragoman"


@pytest.mark.parametrize("recipe", ["textbook", "standard"])
def test_overrides_reach_the_model_as_previewed(tmp_path, recipe):
    overrides = {"width": 24, "layers": 3, "heads": 3, "batch_size": 10, "dropout": 0.25}
    decoders, corpus = ("attention", "transformer"), replace(CORPUS, pairs=CORPUS.pairs[:300])
    options = create_options(
        tmp_path / "m", 1, recipe=recipe, decoders=decoders, overrides=overrides
    )
    preview = preview_run(options, [corpus])
    networks = finish_run(TrainingRun(options, corpus)).metadata.networks
    config = networks["transformer"].config
    assert [config[key] for key in ("width", "heads", "encoders", "decoders")] == [24, 3, 3, 3]
    assert networks["attention"].config["layers"] == 3
    assert preview.parameter_counts == {
        name: each.parameter_count for name, each in networks.items()
    }
    [stored_run] = list_runs()
    assert overrides.items() <= stored_run.metadata.settings.items() <= preview.settings.items()
    assert 10 < stored_run.metadata.token_count < 150


@pytest.mark.parametrize(
    ("options", "base_path", "message"),
    [
        ({"overrides": {"depth": 2}}, None, "Unknown setting 'depth'"),
        ({"overrides": {"width": 33}}, None, "width must be even, got 33"),
        ({"overrides": {"width": 32.5}}, None, "width must be an integer from 8 to 1024"),
        ({"overrides": {"width": 32, "heads": 5}}, None, r"multiple of heads \(5\)"),
        ({"overrides": {"dropout": float("nan")}}, None, "dropout must be a number"),
        ({"overrides": {"layers": 1}, "decoders": ("attention",)}, None, "2 or more"),
        ({"overrides": {"heads": 2}, "decoders": ("v2",)}, None, "heads cannot be set for v2"),
        ({"overrides": {"batch_size": 8, "batch_tokens": 99}}, None, "not both"),
        ({"overrides": {"width": 64}}, T5_MODEL, "width cannot be set for the base model"),
        ({"recipe": "textbook", "size_preset": "tiny"}, None, "size cannot be set"),
        ({"recipe": "textbook"}, STANDARD_MODEL, "standard model cannot be trained"),
        ({"recipe": "pretrained"}, None, "needs a base model"),
        ({"decoders": ("v2",)}, T5_MODEL, "no v2 decoder"),
        ({"seed": -1}, None, "seed must be 0 or more"),
    ],
)
def test_invalid_options_are_refused(options, base_path, message):
    base = base_path and read_metadata(base_path)
    with pytest.raises(DragomanError, match=message):
        validate_run(TrainingOptions(Path("model"), **options), [CORPUS], base)


@given(
    st.sampled_from(list(PRESET_ARCHITECTURES.values())),
    st.fixed_dictionaries(
        {},
        optional={
            key: st.integers(HYPERPARAMETERS[key].minimum, HYPERPARAMETERS[key].maximum)
            for key in ("width", "layers", "heads", "feed_forward", "decoder_layers")
        },
    ),
)
def test_accepted_overrides_give_a_valid_network(architecture, overrides):
    try:
        resolve_options(TrainingOptions(Path("model"), overrides=overrides), None)
    except DragomanError:
        assert "width" in overrides
        return
    config = architecture.apply_overrides(overrides).create_network_config("transformer", (0, 400))
    parse_network_config("transformer", config)
    assert config["width"] % config["heads"] == config["width"] % 2 == 0


@given(
    st.sampled_from(list(RECIPES.values())),
    st.integers(1, 10**7),
    st.builds(
        Budget,
        st.floats(0.01, 10**4, allow_subnormal=False),
        st.sampled_from(["minutes", "epochs", "steps"]),
    ),
    st.booleans(),
)
def test_any_budget_and_corpus_resolve_to_a_valid_config(recipe, pair_count, budget, has_gpu):
    resources = TrainingResources(pair_count, 10 * pair_count, 1, 6e10, has_gpu)
    config, _ = recipe.resolve_config(TrainingOptions(Path("model"), budget=budget), resources)
    assert 0 <= config.dropout <= 0.3
    assert 0 < config.learning_rate < 0.02
    assert 0 < config.fine_tuning_learning_rate < 0.01
    assert config.size_preset == "tiny" or pair_count >= 3_000
    assert config.batch_size_pairs or config.batch_size_tokens >= 250
    assert config.get_learning_rate_factor(10**6, 1.0) == (not config.use_linear_decay)
