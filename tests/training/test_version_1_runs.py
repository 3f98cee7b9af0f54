"""Runs that format version 1 stopped."""

import json
import shutil

import pytest
import torch
from run_driver import edit_checkpoint_header, filter_events
from stored_fixtures import FIXTURES

from dragoman.core.models.metadata import read_metadata
from dragoman.core.models.serialization import read_tensors
from dragoman.core.training.events import StepCompleted
from dragoman.core.training.run_store import CHECKPOINT_FILE, list_resumable_runs, list_runs
from dragoman.core.training.training_run import TrainingRun
from dragoman.core.training.training_state import RunState

EXPECTED_LOSSES = json.loads((FIXTURES / "version-1-home.json").read_text())["resumed_losses"]


@pytest.fixture
def runs(home):
    """The runs by recipe, in a copy of the directory with its stored paths relocated."""
    shutil.copytree(FIXTURES / "version-1-home", home)

    def relocate_paths(header):
        run = header["run"]
        run["request"]["out"] = run["request"]["out"].replace("/home/user/dragoman", str(home))
        run["corpus"]["paths"] = [str(home / "pairs.tsv")]

    for path in home.glob(f"runs/*/{CHECKPOINT_FILE}"):
        edit_checkpoint_header(path, relocate_paths)
    return {run.metadata.options.recipe: run for run in list_resumable_runs()}


@pytest.mark.parametrize("recipe", EXPECTED_LOSSES)
def test_run_resumes_into_its_own_model(runs, home, recipe):
    model_paths = set(home.glob("models/*"))
    run = TrainingRun.resume(runs[recipe])
    run.sample_pairs = ()
    events = list(run.iterate_events())
    losses = {str(event.step): event.losses for event in filter_events(StepCompleted, events)}
    assert list(losses) == [str(step) for step in range(1, 13)]
    # The standard recipe's synthetic pairs have changed, so its batches differ.
    tolerance = 0.1 if recipe == "standard" else 3e-3
    for step, expected in EXPECTED_LOSSES[recipe].items():
        assert losses[step] == pytest.approx(expected, rel=tolerance)
    assert events[-1].path == home / "models" / f"stopped {recipe}.dragoman"
    assert not read_metadata(events[-1].path).resumable_run_id
    assert set(home.glob("models/*")) == model_paths
    assert len(run.validation_pairs) == (601 if recipe == "textbook" else 15)
    assert sorted(run.status for run in list_runs()) == ["finished", "stopped", "stopped"]


@pytest.mark.parametrize("recipe", EXPECTED_LOSSES)
def test_weights_and_optimizer_state_are_restored_and_keys_are_kept(runs, recipe):
    path = runs[recipe].directory / CHECKPOINT_FILE
    header, tensors = RunState.load_checkpoint(path).build_checkpoint()
    torch.testing.assert_close(tensors, read_tensors(path), rtol=0, atol=0)

    def check_keys(stored_header):
        stored, written = stored_header["run"], json.loads(json.dumps(header["run"]))
        assert stored.keys() <= written.keys()
        assert stored["plan"].items() <= written["plan"].items()
        assert stored["corpus"].items() <= written["corpus"].items()
        for key in ("curve", "scores"):
            assert all(
                a.items() <= b.items() for a, b in zip(stored[key], written[key], strict=True)
            )

    edit_checkpoint_header(path, check_keys)


def test_history_shows_their_settings_and_outlives_the_checkpoint(runs):
    run = runs["standard"]
    assert (run.name, run.corpus_name, run.status) == ("stopped standard", "pairs.tsv", "stopped")
    assert (run.settings["width"], run.settings["batch_tokens"]) == (16, 279)
    assert run.get_repeat_options().overrides == {"vocabulary": 400, "dropout": 0.0}
    run.discard_checkpoint()
    [discarded] = [each for each in list_runs() if not each.is_resumable]
    assert discarded.metadata == run.metadata
