import shutil

import pytest
from stored_fixtures import TEXTBOOK_MODEL, VERSION_1_MODELS

from dragoman import assets
from dragoman.core.models import registry

T5_BASE = "google-t5/t5-base"


def get_first_column(output):
    return [line.split("\t")[0] for line in output.splitlines()]


def test_search_prints_the_best_route_first_without_the_network(run_cli, fake_hub):
    exit_status, stdout, _ = run_cli("models", "search", "--languages", "Thai", "zh-Hant")
    expected = ["Helsinki-NLP/opus-mt-th-en", "Helsinki-NLP/opus-mt-en-zh"]
    assert (exit_status, get_first_column(stdout)[:2], fake_hub.requests) == (0, expected, [])


def test_install_list_and_remove_a_route(run_cli, fake_hub, home):
    fake_hub.publish(T5_BASE, "t5")
    exit_status, stdout, stderr = run_cli("models", "install", "--languages", "en", "de")
    assert (exit_status, stdout) == (0, f"{home / 'models' / 't5-base.dragoman'}\n")
    assert "Skipped opus-mt-en-de." in stderr
    assert "t5-base\tEnglish → German, English → French" in run_cli("models", "list")[1]
    assert "Apache-2.0\tinstalled" in run_cli("models", "search", "--languages", "en", "fr")[1]
    assert run_cli("models", "remove", T5_BASE)[0] == 0
    assert list(home.rglob("*.safetensors")) == []


def test_install_accepts_a_file_or_a_directory(run_cli):
    for path in (TEXTBOOK_MODEL, VERSION_1_MODELS / "fine-tuned t5.dragoman"):
        assert run_cli("models", "install", path)[0] == 0
    assert {"version-1-textbook", "fine-tuned t5"} < {
        *get_first_column(run_cli("models", "list")[1])
    }


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["install"], "needs NAME or --languages"),
        (["install", TEXTBOOK_MODEL, "--languages", "de", "en"], "not German → English"),
        (["search", "--languages", "en", "Elvish"], "no model for English → Elvish"),
        (["remove", "Everyday sentences (bundled)"], "bundled model cannot be removed"),
        (["remove", assets.BUNDLED_MODEL], "No installed model"),
    ],
)
def test_errors_are_one_line(run_cli, arguments, reason):
    exit_status, stdout, stderr = run_cli("models", *arguments)
    assert (exit_status, stdout, stderr.count("\n")) == (1, "", 1)
    assert reason in stderr


def test_remove_deletes_nothing_outside_the_models_directory(run_cli, home):
    outside = shutil.copytree(VERSION_1_MODELS / "fine-tuned t5.dragoman", home / "outside")
    file_names = sorted(path.name for path in outside.iterdir())
    registry.import_model(TEXTBOOK_MODEL)
    (home / "models" / "link").symlink_to(outside)
    for name in (outside, "../outside", "..", ".", "", "*", "link/config.json"):
        assert run_cli("models", "remove", name)[0] == 1
    assert run_cli("models", "remove", "link")[0] == 0
    assert sorted(path.name for path in outside.iterdir()) == file_names
    assert [path.name for path in (home / "models").iterdir()] == [TEXTBOOK_MODEL.name]
