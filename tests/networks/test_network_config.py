"""Stored configurations and stored parameter names."""

import subprocess
import sys

import pytest
from network_factories import ARCHITECTURES, build_random_network

from dragoman.core.common.errors import DragomanError
from dragoman.core.networks.config import parse_network_config
from dragoman.core.networks.published_config import apply_config_defaults


@pytest.mark.parametrize(
    ("architecture", "key", "value"),
    [
        ("v2", "layers", 10**6),
        ("v2", "width", "wide"),
        ("v2", "depth", 2),
        ("attention", "layers", 1),
        ("transformer", "encoders", 10**6),
        ("transformer", "heads", 0),
        ("transformer", "heads", 3),
        ("transformer", "tokens", -1),
        ("t5", "num_layers", 10**6),
        ("t5", "num_heads", 0),
        ("t5", "relative_attention_max_distance", 16),
        ("t5", "layer_norm_epsilon", float("nan")),
        ("t5", "model_type", "bert"),
        ("marian", "decoder_attention_heads", 0),
        ("marian", "activation_function", "tanh"),
    ],
)
def test_invalid_value_is_refused_in_one_line_that_names_its_key(architecture, key, value):
    decoder, config = ARCHITECTURES[architecture]
    with pytest.raises(DragomanError, match=key) as raised:
        parse_network_config(decoder, config | {key: value})
    assert "\n" not in str(raised.value)


def test_validation_does_not_import_torch():
    code = "import sys, dragoman.core.networks.config; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("class_name", "config"),
    [
        ("T5Config", {"model_type": "t5", "num_layers": 3}),
        ("T5Config", {"model_type": "t5", "feed_forward_proj": "gated-gelu"}),
        ("MarianConfig", {"model_type": "marian"}),
        ("MarianConfig", {"model_type": "marian", "vocab_size": 60_000, "num_beams": 4}),
    ],
)
def test_published_defaults_equal_those_of_transformers(class_name, config):
    expected = getattr(pytest.importorskip("transformers"), class_name)(**config).to_dict()
    actual = apply_config_defaults(config | {"auto_map": {"AutoModel": "module.Class"}})
    assert len(actual) > 15
    assert actual == {key: (expected | config)[key] for key in actual}


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_every_parameter_has_one_stored_name(architecture):
    network = build_random_network(architecture)
    stored_ids = sorted(map(id, network.get_stored_parameters().values()))
    assert stored_ids == sorted(map(id, network.parameters()))


@pytest.mark.parametrize(
    ("architecture", "overrides", "expected"),
    [
        (
            "transformer",
            {"encoders": 1, "decoders": 1},
            """embedding encoder.0.own_norm encoder.0.own_heads encoder.0.own_output
            encoder.0.feed_norm encoder.0.expand encoder.0.contract decoder.0.own_norm
            decoder.0.own_heads decoder.0.own_output decoder.0.feed_norm decoder.0.expand
            decoder.0.contract decoder.0.cross_norm decoder.0.cross_queries
            decoder.0.cross_keys_values decoder.0.cross_output encoder_norm decoder_norm""",
        ),
        (
            "attention",
            {},
            """embedding source_embedding output encoder.layers.0.from_input
            encoder.layers.0.from_hidden encoder.layers.1.from_input encoder.layers.1.from_hidden
            bottom.from_input bottom.from_hidden query key energy upper.layers.0.from_input
            upper.layers.0.from_hidden""",
        ),
    ],
)
def test_stored_names_keep_the_order_of_format_version_1(architecture, overrides, expected):
    names = build_random_network(architecture, **overrides).get_stored_parameters()
    assert [n.removesuffix(".weight") for n in names if n.endswith(".weight")] == expected.split()


def test_tensor_of_the_wrong_shape_is_refused():
    weights = build_random_network("transformer", hidden=8).get_stored_parameters()
    with pytest.raises(DragomanError, match=r"encoder.0.expand.weight of shape \[24, 16\]"):
        build_random_network("transformer").load_weights(weights)
