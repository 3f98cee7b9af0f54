import json
import re
import shutil
from functools import reduce

import pytest
import safetensors.torch
import torch
from hypothesis import given
from hypothesis import strategies as st
from stored_fixtures import FIXTURES, STANDARD_MODEL, TEXTBOOK_MODEL, VERSION_1_MODELS

from dragoman.core.common.errors import DragomanError
from dragoman.core.inference.translator import Translator
from dragoman.core.models import registry
from dragoman.core.models.metadata import read_header, read_metadata
from dragoman.core.models.serialization import (
    build_model,
    load_model,
    read_tensors,
    save_model,
    write_tensors,
)

SHAPE = "model.networks.transformer.shape"


def read_json(path):
    return json.loads(path.read_text("utf-8"))


def assert_translations(model, expected_by_source, decoder=None):
    """Ignores a final full stop, which the text pipeline copies from the source by rule."""
    results = Translator(model, "float32").translate(list(expected_by_source), decoder)
    actual = [result.text.rstrip(" .") for result in results]
    assert actual == [text.rstrip(" .") for text in expected_by_source.values()]


def build_edited_header(key_path, value):
    header = read_header(STANDARD_MODEL)
    *parent_keys, key = key_path.split(".")
    reduce(dict.__getitem__, parent_keys, header)[key] = value
    return header


def list_key_paths(stored, prefix=""):
    for key, value in stored.items():
        yield prefix + key
        if isinstance(value, dict):
            yield from list_key_paths(value, f"{prefix}{key}.")


def assert_refused(path, reason):
    with pytest.raises(DragomanError, match=reason) as caught:
        load_model(path)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("recipe", ["standard", "textbook"])
def test_version_1_file_translates_as_before(recipe):
    model = load_model(FIXTURES / f"version-1-{recipe}.dragoman")
    for decoder, expected in read_json(FIXTURES / "version-1.json")[recipe].items():
        assert_translations(model, expected, decoder)


@pytest.mark.parametrize("name", ["fine-tuned t5.dragoman", "fine-tuned marian.dragoman"])
def test_version_1_directory_translates_as_before(name):
    expected = read_json(FIXTURES / "version-1-home.json")["outputs"][name]
    assert_translations(load_model(VERSION_1_MODELS / name), expected)


def test_every_model_of_a_version_1_data_directory_opens(home):
    shutil.copytree(VERSION_1_MODELS, home / "models")
    entries = [entry for entry in registry.list_models() if not entry.is_bundled]
    assert len(entries) == 5
    for entry in entries:
        assert load_model(entry.path).metadata.resumable_run_id == entry.metadata.resumable_run_id
        assert bool(entry.metadata.resumable_run_id) == entry.name.startswith("stopped")


def test_saving_keeps_the_stored_keys_of_version_1(tmp_path):
    save_model(load_model(STANDARD_MODEL), tmp_path / "file")
    assert read_header(tmp_path / "file")["model"] == read_header(STANDARD_MODEL)["model"]
    source = VERSION_1_MODELS / "fine-tuned t5.dragoman"
    save_model(load_model(source), tmp_path / "directory")
    actual, expected = (read_json(p / "dragoman.json") for p in (tmp_path / "directory", source))
    assert {key: actual[key] for key in expected} == expected


def test_file_round_trips_and_names_no_path(standard_path, tmp_path):
    save_model(load_model(standard_path), path := tmp_path / "копия 副本.dragoman")
    assert path.read_bytes() == standard_path.read_bytes()
    assert not re.search(r"starter|pytest", json.dumps(read_header(path)))


@pytest.mark.parametrize(
    ("write_file", "reason"),
    [
        (lambda path: path.write_bytes(TEXTBOOK_MODEL.read_bytes()[:-100]), "truncated"),
        (lambda path: path.write_text("Go.\tVa !"), "not a Dragoman model"),
        (lambda path: path.touch(), "not a Dragoman model"),
        (lambda path: safetensors.torch.save_file({"x": torch.ones(1)}, path), "another program"),
        (lambda path: write_tensors(path, read_header(TEXTBOOK_MODEL), {}), "has shape none"),
    ],
)
def test_invalid_file_is_refused(tmp_path, write_file, reason):
    write_file(tmp_path / "invalid.dragoman")
    assert_refused(tmp_path / "invalid.dragoman", reason)


@pytest.mark.parametrize(
    ("key_path", "value", "reason"),
    [
        ("version", 99, "newer Dragoman"),
        (f"{SHAPE}.encoders", 1_000_000, "encoders"),
        ("model.networks.v1.shape.layers", 1_000_000, "layers"),
        (f"{SHAPE}.heads", 0, "heads"),
        (f"{SHAPE}.heads", 7, "7"),
        (f"{SHAPE}.width", 10**9, "width"),
        ("model.networks", {}, "networks"),
        ("model.recipe", "pretrained", "Unknown pretrained network"),
        ("model.languages", ["en"], "languages"),
    ],
)
def test_hostile_header_is_refused_by_loading_and_by_listing(tmp_path, key_path, value, reason):
    path = tmp_path / "hostile.dragoman"
    write_tensors(path, build_edited_header(key_path, value), read_tensors(STANDARD_MODEL))
    assert_refused(path, reason)
    with pytest.raises(DragomanError, match=reason):
        read_metadata(path)


@pytest.mark.parametrize(
    ("key_path", "value", "reason"),
    [
        (f"{SHAPE}.width", 8192, r"has shape \[\d+, \d+\], expected \[\d+, 8192\]"),
        ("tokenizer", read_header(TEXTBOOK_MODEL)["tokenizer"], "vocabulary sizes"),
        ("tokenizer", {}, "damaged"),
    ],
)
def test_header_must_agree_with_the_tensors(tmp_path, key_path, value, reason):
    path = tmp_path / "hostile.dragoman"
    write_tensors(path, build_edited_header(key_path, value), read_tensors(STANDARD_MODEL))
    assert_refused(path, reason)


@given(
    st.sampled_from(list(list_key_paths({"model": read_header(STANDARD_MODEL)["model"]}))),
    st.sampled_from([None, -1, 0, 1, 10**30, 0.5, "", "x", [], {}, [[]], {"x": None}, True]),
)
def test_any_metadata_value_is_usable_or_refused(key_path, value):
    try:
        model = build_model(build_edited_header(key_path, value), read_tensors(STANDARD_MODEL))
    except DragomanError as error:
        message = str(error)
    else:
        message = f"{model.metadata.direction} {model.metadata.best_decoder}"
        model.build_network(model.metadata.best_decoder)
    assert "\n" not in message


@pytest.mark.parametrize("value", [torch.nan, torch.inf, -torch.inf])
@pytest.mark.parametrize("source", [STANDARD_MODEL, VERSION_1_MODELS / "fine-tuned t5.dragoman"])
def test_one_non_finite_weight_is_refused(tmp_path, source, value):
    model = load_model(source)
    *_, tensor = model.weights[model.metadata.best_decoder].values()
    tensor.view(-1)[3] = value
    save_model(model, tmp_path / "diverged")
    assert_refused(tmp_path / "diverged", "has NaN or infinite values")
