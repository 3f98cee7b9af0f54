"""The phrases that the bundled models are trained on."""

import subprocess
import sys
from pathlib import Path

import pytest

from dragoman import assets

PHRASE_DIRECTORY = Path(assets.__file__).parent / "phrases"


def list_sources(text):
    return [line.partition("\t")[0] for line in text.splitlines() if "\t" in line]


@pytest.fixture(scope="module")
def expanded_text():
    command = [sys.executable, PHRASE_DIRECTORY / "expand.py"]
    return subprocess.check_output(command, encoding="utf-8")


def test_each_source_is_unique_and_expands_to_one_pair(expanded_text):
    paths = PHRASE_DIRECTORY.glob("*.tsv")
    templates = [*list_sources(path.read_text("utf-8")) for path in paths]
    assert len(set(templates)) == len(templates) == len(expanded_text.splitlines())
    assert set("{}\0").isdisjoint(expanded_text)


def test_held_out_sources_are_not_trained_on(expanded_text):
    paths = (PHRASE_DIRECTORY / "validation").glob("*.tsv")
    held_out = {*list_sources(path.read_text("utf-8")) for path in paths}
    assert held_out
    assert held_out.isdisjoint(list_sources(expanded_text))
