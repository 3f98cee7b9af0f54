import json
import os
import shutil
import subprocess
import sys

import pytest
import torch
from model_factories import load_with_transformers, make_marian

from dragoman.core.common.errors import DragomanError
from dragoman.core.corpus.corpus import CorpusReadOptions
from dragoman.core.corpus.loader import STARTER_READ_OPTIONS, read_corpus
from dragoman.core.models.codec_factory import get_pretrained_parts
from dragoman.core.models.metadata import read_metadata
from dragoman.core.models.serialization import load_model, save_model
from dragoman.core.training.events import StepCompleted, ValidationCompleted
from dragoman.core.training.options import Budget, TrainingOptions
from dragoman.core.training.run_store import list_resumable_runs
from dragoman.core.training.training_run import TrainingRun


@pytest.fixture
def marian_directory(pretrained_model_factory, tmp_path):
    return shutil.copytree(pretrained_model_factory("marian"), tmp_path / "modèle 模型")


@pytest.fixture(scope="module")
def multilingual_directory(tmp_path_factory):
    tags = [">>cmn<<", ">>cmn_Hans<<", ">>cmn_Hant<<", ">>spa<<"]
    return make_marian(tmp_path_factory.mktemp("multilingual"), tags=tags)


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text("utf-8")) | changes))


def get_source_prefix(model):
    tokenizer, _ = get_pretrained_parts(model.codec)
    pieces = {token_id: piece for piece, token_id in tokenizer.source.ids.items()}
    ids = model.metadata.networks["pretrained"].config["task_ids"]
    return "".join(pieces[token_id] for token_id in ids).replace("▁", " ").strip()


@pytest.mark.parametrize(
    ("languages", "target"),
    [(None, "French"), (("", ""), "French"), (("en-GB", "de-AT"), "German")],
)
def test_t5_prefix_follows_the_languages(pretrained_model_factory, languages, target):
    model = load_model(pretrained_model_factory("t5"), languages)
    assert get_source_prefix(model) == f"translate English to {target}:"
    assert f"→ {target}" in model.metadata.direction


def test_unsupported_direction_is_refused(family_directory):
    with pytest.raises(DragomanError, match="English → French, not French → English"):
        load_model(family_directory, ("fr", "en"))


def test_saved_t5_keeps_its_languages(pretrained_model_factory, tmp_path):
    save_model(load_model(pretrained_model_factory("t5"), ("en", "de")), tmp_path / "saved")
    assert get_source_prefix(load_model(tmp_path / "saved")) == "translate English to German:"
    with pytest.raises(DragomanError, match="not English → French"):
        load_model(tmp_path / "saved", ("en", "fr"))


def test_multilingual_model_gets_a_target_token(multilingual_directory):
    for target, expected in (("es", ">>spa<<"), ("zh-Hant", ">>cmn_Hant<<")):
        assert get_source_prefix(load_model(multilingual_directory, ("en", target))) == expected
    with pytest.raises(DragomanError, match="target languages: Chinese, Spanish"):
        load_model(multilingual_directory)


def test_fine_tuned_model_keeps_the_token_that_it_was_trained_with(
    multilingual_directory, tmp_path
):
    save_model(load_model(multilingual_directory, ("en", "zh")), directory := tmp_path / "saved")
    edit_json(directory / "dragoman.json", network={"parameters": 1, "steps": 5})
    assert get_source_prefix(load_model(directory, ("en", "zh-Hant"))) == ">>cmn_Hans<<"
    edit_json(directory / "dragoman.json", task_ids=None)  # As written by Dragoman 0.1.
    assert get_source_prefix(load_model(directory)) == ">>cmn<<"


@pytest.mark.parametrize(
    ("file_name", "change", "reason"),
    [
        ("config.json", None, "it has no config.json"),
        ("config.json", "[1", "config.json of modèle 模型 is damaged"),
        ("config.json", {"model_type": "bart"}, "has model_type 'bart'"),
        ("config.json", {"encoder_layers": 3}, "no tensor model.encoder.layers.2"),
        ("config.json", {"encoder_layers": 1_000_000}, "encoder_layers"),
        ("config.json", {"decoder_attention_heads": 0}, "decoder_attention_heads"),
        ("config.json", {"eos_token_id": 99_999}, "99999"),
        ("target.spm", None, "it has no target.spm"),
        ("source.spm", "no", "its tokenizer cannot be read"),
        ("pytorch_model.bin", "", "is truncated"),
        ("pytorch_model.bin", "PK\x03\x04", "is truncated"),
        ("model.safetensors", "no", "is truncated"),
        ("dragoman.json", '{"version": 2}', "newer Dragoman"),
        ("dragoman.json", '{"version": 1, "languages": 5}', r"damaged.*\$.languages"),
    ],
)
def test_invalid_directory_is_refused_with_the_reason(marian_directory, file_name, change, reason):
    path = marian_directory / file_name
    match change:
        case None:
            path.unlink()
        case str():
            path.write_text(change)
        case dict():
            edit_json(path, **change)
    with pytest.raises(DragomanError, match=reason):
        load_model(marian_directory)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_configuration_saved_by_a_windows_editor_is_read(marian_directory, encoding):
    expected, path = read_metadata(marian_directory), marian_directory / "config.json"
    path.write_text(path.read_text("utf-8"), encoding)
    assert read_metadata(marian_directory) == expected


def test_no_code_in_a_directory_is_run(marian_directory, tmp_path):
    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    (marian_directory / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    edit_json(marian_directory / "config.json", auto_map={"AutoConfig": "custom.Config"})
    save_model(load_model(marian_directory), tmp_path / "saved")
    assert "auto_map" not in (tmp_path / "saved" / "config.json").read_text()
    torch.save({"weight": Payload()}, marian_directory / "pytorch_model.bin")
    with pytest.raises(DragomanError, match="holds more than weights"):
        load_model(marian_directory)
    assert not (tmp_path / "ran").exists()


def test_loading_does_not_import_transformers(pretrained_model_factory):
    program = (
        "import sys, pathlib; from dragoman.core.models.serialization import load_model;"
        "[load_model(pathlib.Path(path)) for path in sys.argv[1:]];"
        "print('transformers' in sys.modules)"
    )
    command = [
        sys.executable,
        "-c",
        program,
        *map(pretrained_model_factory, ("marian", "gated-t5")),
    ]
    assert subprocess.check_output(command, text=True).strip() == "False"


@torch.no_grad()
def test_transformers_loads_a_saved_directory_as_the_same_model(variant_directory, tmp_path):
    save_model(load_model(variant_directory), tmp_path / "saved")
    expected, actual = (
        model(**tokenizer("Go away!", text_target="Pars !", return_tensors="pt")).logits
        for tokenizer, model in map(load_with_transformers, (variant_directory, tmp_path / "saved"))
    )
    assert torch.equal(actual, expected)


def test_fine_tuning_learns_resumes_and_can_be_repeated(family_directory, tmp_path, device):
    pairs = read_corpus(STARTER_READ_OPTIONS).pairs

    def create_corpus(name, corpus_pairs):
        (tmp_path / name).write_text("".join(f"{s}\t{t}\n" for s, t in corpus_pairs), "utf-8")
        return read_corpus(CorpusReadOptions((tmp_path / name,), languages=("en", "fr")))

    corpus, validation_corpus = (
        create_corpus("train.tsv", pairs[6:100]),
        create_corpus("dev.tsv", pairs[:6]),
    )

    def create_run(name, base_model_path=family_directory, step_count=6):
        options = TrainingOptions(
            tmp_path / name,
            budget=Budget(step_count, "steps"),
            base_model_path=base_model_path,
            device=device,
            overrides={"learning_rate": 0.003, "dropout": 0.1},
        )
        return TrainingRun(options, corpus, validation_corpus=validation_corpus)

    def list_validations(events):
        return [event for event in events if isinstance(event, ValidationCompleted)]

    events = list(create_run("uninterrupted").iterate_events())
    first, *_, last = list_validations(events)
    assert (first.step, last.step) == (0, 6)
    assert last.loss < first.loss

    interrupted_run = create_run("resumed")
    for event in interrupted_run.iterate_events():
        if isinstance(event, StepCompleted) and event.step == 3:
            interrupted_run.stop()
    assert read_metadata(tmp_path / "resumed").resumable_run_id
    [stored_run] = list_resumable_runs()
    *resumed_events, finished = TrainingRun.resume(stored_run, corpus).iterate_events()
    assert list_validations(resumed_events)[-1] == last
    expected_score = events[-1].metadata.networks["pretrained"].score
    assert read_metadata(finished.path).networks["pretrained"].score == expected_score
    expected_weights = (tmp_path / "uninterrupted" / "model.safetensors").read_bytes()
    assert (tmp_path / "resumed" / "model.safetensors").read_bytes() == expected_weights

    list(create_run("repeated", finished.path, step_count=1).iterate_events())
    load_with_transformers(tmp_path / "repeated")
