"""`train`, `evaluate` and `runs`: in this process, except where signals are involved."""

import json
import signal
import sys
import time

import pytest
from cli_driver import spawn_cli
from stored_fixtures import STANDARD_MODEL, TEXTBOOK_MODEL

from dragoman.core.models.metadata import read_header, read_metadata
from dragoman.core.training.run_store import list_runs

requires_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
TRAIN = ["train", "--recipe", "textbook", "--decoder", "v2", "--device", "cpu"]
PAIRS = "Go.\tVa !\nGo.\tMarche.\nI lost.\tJ'ai perdu.\n"


def spawn_training(home, output_path, after_step, *arguments):
    """A run that writes checkpoints continuously, so that a kill is likely to interrupt one."""
    setup_code = (
        "from dragoman.core.training import checkpoint_writer\n"
        "checkpoint_writer.CHECKPOINT_INTERVAL_SECONDS = 0"
    )
    arguments = *TRAIN, "--steps", 120, "--out", output_path, *arguments
    process = spawn_cli(*arguments, setup_code=setup_code)
    while not any(
        read_header(path)["run"]["step"] > after_step for path in home.glob("runs/*/*.safetensors")
    ):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.02)
    return process


@pytest.fixture
def pairs_path(tmp_path):
    (tmp_path / "pairs.tsv").write_text(PAIRS)
    return tmp_path / "pairs.tsv"


def test_train_then_list_and_evaluate(run_cli, tmp_path, pairs_path):
    assert run_cli("runs", "--json")[:2] == (0, "[]\n")
    model_path = tmp_path / "m.dragoman"
    arguments = "--add", pairs_path, "--set", "batch-size=32", "--dropout", 0.2, "--epochs", 1
    exit_status, output, _ = run_cli(
        "train", "--recipe", "textbook", *arguments, "--out", model_path
    )
    assert exit_status == 0
    assert "original: BLEU" in output

    [run] = json.loads(run_cli("runs", "--json")[1])
    assert (run["name"], run["status"], run["model"]) == ("m", "finished", str(model_path))
    assert run["corpus"] == "Starter corpus, pairs.tsv"
    assert (run["settings"]["dropout"], run["steps"], len(run["loss_curve"])) == (0.2, 19, 19)
    assert run["scores"]["original"]["pairs"] == 601
    assert run_cli("runs")[1].splitlines()[1].startswith("m  ")

    report = json.loads(run_cli("evaluate", pairs_path, "--model", model_path, "--json")[1])
    assert (report["sentences"], list(report["decoders"])) == (2, ["original", "v1", "v2"])
    result = report["decoders"]["v2"]
    assert {"bleu", "chrf", "sentences_per_second", "parameters", "capped"} <= result.keys()
    assert result["bleu"].keys() == {"score", "margin", "p_value"}
    assert "nrefs:var" in report["signatures"]["bleu"]
    table = run_cli("evaluate", pairs_path, "--model", model_path, "--per-row", "--baseline", "v1")[
        1
    ]
    assert "3 sentences" in table
    assert "against v1" in table


def test_two_memories_are_two_corpora_in_one_direction(run_cli, tmp_path):
    def write_memory(name, **texts):
        variants = "".join(f'<tuv xml:lang="{k}"><seg>{v}</seg></tuv>' for k, v in texts.items())
        (tmp_path / name).write_text(f"<tmx><header/><body><tu>{variants}</tu></body></tmx>")
        return tmp_path / name

    paths = write_memory("a.tmx", en="Go.", fr="Va !"), write_memory("b.tmx", fr="Oui.", en="Yes.")
    assert run_cli(*TRAIN, *paths, "--steps", 1, "--out", tmp_path / "a")[0] == 0
    assert list_runs()[0].read_validation_pairs() == [("Go.", "Va !"), ("Yes.", "Oui.")]
    (tmp_path / "c.tsv").write_text("English\tGerman\nGo.\tGeh!\n")
    for path in tmp_path / "c.tsv", write_memory("c.tmx", en="Go.", de="Geh!"):
        arguments = paths[0], "--add", path, "--steps", 1, "--out", tmp_path / "b"
        exit_status, _, errors = run_cli(*TRAIN, *arguments)
        assert (exit_status, errors.count("\n")) == (1, 1)


def test_evaluate_compares_two_models(run_cli, pairs_path):
    arguments = "evaluate", pairs_path, "--model", STANDARD_MODEL, "--model", TEXTBOOK_MODEL
    output = run_cli(*arguments)[1]
    assert "Too few pairs to tell. On 2 pairs, version-1-textbook scores" in output
    assert "changed most" in output
    [comparison] = json.loads(run_cli(*arguments, "--json")[1])["comparisons"]
    assert comparison["verdict"] == "inconclusive"
    assert comparison["names"] == ["version-1-standard", "version-1-textbook"]


@pytest.mark.parametrize("arguments", ["fr en", "French English", "fra eng --swap"])
def test_languages_orient_the_starter_corpus(run_cli, tmp_path, arguments):
    path = tmp_path / "model"
    run_cli(*TRAIN, "--steps", 1, "--out", path, "--languages", *arguments.split())
    assert read_metadata(path).languages == ("fr", "en")
    assert ("Va !", "Go.") in list_runs()[0].read_validation_pairs()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("pairs missing.tsv", "missing.tsv"),
        ("evaluate pairs.txt --model missing.dragoman", "missing.dragoman"),
        ("evaluate pairs.txt --decoder pretrained", "no pretrained decoder"),
        ("evaluate pairs.txt --beam 99", "between 1 and 32"),
        ("evaluate pairs.txt --languages en de", "not English → German"),
        ("train --out model", "already exists"),
        ("train --out pairs.txt --overwrite", "not a model"),
        ("train pairs.txt --out pairs.txt --overwrite", "an input of this run"),
        ("train --add pairs.txt --out ./pairs.txt --overwrite", "an input of this run"),
        ("train --from model --out model --overwrite", "an input of this run"),
        ("train --out new --languages en de", "is English → French, not English → German"),
        ("train --out new --resume", "no unfinished run"),
        ("train --out new --minutes nan", "--minutes"),
        ("train --out new --minutes 1 --steps 1", "not allowed with"),
        ("train --out new --device tpu", "tpu"),
        ("train --out new --recipe textbook --decoder pretrained", "no pretrained decoder"),
        ("train --out new --set depth=2", "Unknown setting 'depth'"),
        ("train --out new --set width", "Expected width=NUMBER"),
        ("train --out new --dropout 1", "dropout must be a number from 0 to 0.9, got 1"),
    ],
)
def test_error_is_one_line_and_changes_no_file(run_cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pairs.txt").write_text(PAIRS)
    TEXTBOOK_MODEL.copy(tmp_path / "model")
    exit_status, output, errors = run_cli(*arguments.split())
    assert (exit_status != 0, output) == (True, "")
    assert message in errors.splitlines()[-1]
    assert errors.count("\n") == 1
    assert (tmp_path / "pairs.txt").read_text() == PAIRS
    assert (tmp_path / "model").read_bytes() == TEXTBOOK_MODEL.read_bytes()


@requires_posix
def test_run_survives_a_kill_a_full_disk_and_an_interrupt(run_cli, home, tmp_path):
    import resource

    path = tmp_path / "model"
    with spawn_training(home, path, 5) as process:
        process.kill()
    assert not path.exists()

    [checkpoint_path] = home.glob("runs/*/*.safetensors")
    checkpoint, limits = checkpoint_path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, limits[1]))
    try:
        errors = run_cli("train", "--out", path, "--resume")[2]
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert errors.startswith("dragoman: Cannot write")
    assert checkpoint_path.read_bytes() == checkpoint

    with spawn_training(home, path, 30, "--resume") as process:
        process.send_signal(signal.SIGINT)
        assert "--resume" in process.communicate()[1]
    assert (process.returncode, path.exists()) == (130, True)
    assert run_cli("train", "--out", path, "--resume")[0] == 0
    run_cli(*TRAIN, "--steps", 120, "--out", tmp_path / "uninterrupted")
    assert path.read_bytes() == (tmp_path / "uninterrupted").read_bytes()
    assert list(home.glob("runs/*/*.safetensors")) == []
