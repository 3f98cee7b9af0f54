import os
import shutil
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from stored_fixtures import TEXTBOOK_MODEL, VERSION_1_MODELS

from dragoman import assets
from dragoman.core.common.errors import DragomanError
from dragoman.core.models import model_archive, registry
from dragoman.core.models.serialization import load_model

FINE_TUNED_MODEL = VERSION_1_MODELS / "fine-tuned marian.dragoman"


def list_user_model_names():
    return [entry.name for entry in registry.list_models() if not entry.is_bundled]


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def write_archive(path, members):
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.fixture
def model_path(tmp_path):
    return shutil.copyfile(TEXTBOOK_MODEL, tmp_path / "model.dragoman")


@pytest.fixture
def entry(model_path):
    return registry.read_model_entry(registry.import_model(model_path))


def test_bundled_models_come_first_and_then_the_newest(model_path):
    for age_seconds in (2, 3, 1):
        os.utime(registry.import_model(model_path), (0, 1e9 - age_seconds))
    paths = [entry.path for entry in registry.list_models()]
    assert (paths[0], tuple(paths[:-3])) == (assets.BUNDLED_MODEL, assets.BUNDLED_MODELS)
    assert list_user_model_names() == ["model 3", "model", "model 2"]


@pytest.mark.parametrize(
    ("typed_name", "expected_name"),
    [
        ("نموذج 模型 é", "نموذج 模型 é"),
        ("../up: a/b?", "-up- a-b-"),
        ("v1.2", "v1.2"),
        ("mine.dragoman", "mine"),
        ("Model", "Model"),
        ("𓂀" * 200, "𓂀" * 60),
    ],
)
def test_any_name_gives_a_loadable_model(entry, typed_name, expected_name):
    path = registry.rename_model(entry, typed_name)
    assert list_user_model_names() == [expected_name]
    assert load_model(path).metadata == entry.metadata


def test_renaming_never_replaces_a_model(entry, model_path):
    registry.import_model(model_path)
    for name, reason in (("model 2", "already a model named model 2"), (" . ", "needs a name")):
        with pytest.raises(DragomanError, match=reason):
            registry.rename_model(entry, name)
    with pytest.raises(DragomanError, match="bundled model cannot be renamed"):
        registry.rename_model(registry.list_models()[0], "Mine")
    assert sorted(list_user_model_names()) == ["model", "model 2"]


def test_invalid_models_are_listed_separately_with_reasons(entry):
    directory = registry.get_models_directory()
    (directory / "cut.dragoman").write_bytes(entry.path.read_bytes()[:500])
    (directory / "empty").mkdir()
    (directory / ".dragoman-draft-1").mkdir()
    (directory / "Thumbs.db").touch()
    assert list_user_model_names() == ["model"]
    assert {invalid.name: invalid.reason for invalid in registry.list_invalid_models()} == {
        "cut": "cut.dragoman is not a Dragoman model, or is truncated.",
        "empty": "empty is not a complete model: it has no config.json.",
    }


def test_only_a_model_is_imported(tmp_path):
    (tmp_path / "notes.dragoman").write_text("not a model")
    with pytest.raises(DragomanError, match="not a Dragoman model"):
        registry.import_model(tmp_path / "notes.dragoman")
    with pytest.raises(FileNotFoundError):
        registry.import_model(tmp_path / "missing.dragoman")
    assert list_user_model_names() == registry.list_invalid_models() == []


def test_export_replaces_a_file_but_never_a_directory(entry, tmp_path):
    destination = tmp_path / "出口.dragoman"
    destination.write_text("older")
    registry.export_model(entry, destination)
    assert destination.read_bytes() == entry.path.read_bytes()
    with pytest.raises(DragomanError, match="already a directory"):
        registry.export_model(entry, tmp_path)


def test_fine_tuned_model_round_trips_through_one_file(tmp_path):
    entry = registry.read_model_entry(FINE_TUNED_MODEL)
    registry.export_model(entry, archive_path := tmp_path / registry.get_export_name(entry))
    path = registry.import_model(archive_path)
    assert list_user_model_names() == ["fine-tuned marian"]
    assert read_files(path) == read_files(FINE_TUNED_MODEL)


def test_archive_members_cannot_escape(tmp_path):
    files = read_files(FINE_TUNED_MODEL)
    members = {f"model/{name}": content for name, content in files.items()}
    for name in (
        "../../../escaped",
        "model/../../../../escaped",
        str(tmp_path / "escaped"),
        "model/run.py",
    ):
        members[name] = b"x"
    path = registry.import_model(write_archive(tmp_path / "model.zip", members))
    assert read_files(path) == files
    assert not list(tmp_path.rglob("escaped"))


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"vocab.json": bytes(2_000_000)}, "vocab.json in model.zip would expand to 2.0 MB"),
        ({"config.json": bytes(2_000_000)}, "config.json in model.zip would expand to 2.0 MB"),
        ({"model.safetensors": bytes(3_000_000)}, "model.safetensors in model.zip would expand"),
        ({"model.safetensors": bytes(6_000_000)}, "The model in model.zip would expand"),
        ({"dragoman.json": b'{"version": 9}'}, "newer Dragoman"),
        ({"config.json": b'{"model_type": "marian", "encoder_layers": 1000000}'}, "encoder_layers"),
        ({"config.json": b"{}"}, "model_type 'unknown'"),
    ],
)
def test_invalid_archive_is_refused(tmp_path, monkeypatch, changes, reason):
    monkeypatch.setattr(model_archive, "MAX_AUXILIARY_FILE_BYTES", 1_000_000)
    monkeypatch.setattr(model_archive, "MAX_MODEL_BYTES", 5_000_000)
    archive_path = write_archive(tmp_path / "model.zip", read_files(FINE_TUNED_MODEL) | changes)
    with pytest.raises(DragomanError, match=reason):
        registry.import_model(archive_path)
    assert list(registry.get_models_directory().iterdir()) == []


def test_truncated_archive_is_refused(tmp_path):
    archive_path = write_archive(tmp_path / "model.zip", read_files(FINE_TUNED_MODEL))
    os.truncate(archive_path, 5000)
    with pytest.raises(DragomanError, match="damaged, truncated or encrypted"):
        registry.import_model(archive_path)
