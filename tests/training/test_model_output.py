"""Which files a run may replace."""

import shutil
from copy import replace

import pytest
from run_driver import CORPUS, create_options, finish_run, write_corpus
from stored_fixtures import STANDARD_MODEL, TEXTBOOK_MODEL, VERSION_1_MODELS

from dragoman.core.common.errors import DragomanError
from dragoman.core.models.metadata import read_metadata
from dragoman.core.training.events import StepCompleted
from dragoman.core.training.run_store import list_resumable_runs
from dragoman.core.training.training_run import TrainingRun


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path / "pairs.tsv", CORPUS.pairs[:30])


@pytest.fixture
def overwrite_options(tmp_path):
    (tmp_path / "models").mkdir()
    path = STANDARD_MODEL.copy(tmp_path / "models" / "good.dragoman")
    return create_options(path, 4, overwrite=True)


def resume_run(stop_at_step=None):
    return finish_run(TrainingRun.resume(*list_resumable_runs()), stop_at_step)


def test_only_a_finished_run_overwrites_another_model(overwrite_options, corpus):
    path = overwrite_options.output_path
    first = finish_run(TrainingRun(overwrite_options, corpus), stop_at_step=1)
    second = resume_run(stop_at_step=2)
    assert first.path == second.path == path.with_name("good 2.dragoman")
    assert path.read_bytes() == STANDARD_MODEL.read_bytes()
    assert resume_run().path == path
    assert read_metadata(path).networks["v2"].step_count == 4
    assert list(path.parent.iterdir()) == [path]


def test_resumed_run_keeps_a_model_that_replaced_the_one_to_overwrite(overwrite_options, corpus):
    path = overwrite_options.output_path
    finish_run(TrainingRun(overwrite_options, corpus), stop_at_step=1)
    TEXTBOOK_MODEL.copy(path)
    assert resume_run().path.name == "good 2.dragoman"
    assert path.read_bytes() == TEXTBOOK_MODEL.read_bytes()


def test_overwrite_of_an_empty_path_does_not_apply_to_a_later_model(tmp_path, corpus):
    options = create_options(tmp_path / "model", 4, overwrite=True)
    finish_run(TrainingRun(options, corpus), stop_at_step=1)
    TEXTBOOK_MODEL.copy(options.output_path)
    assert resume_run().path.name == "model 2"
    assert options.output_path.read_bytes() == TEXTBOOK_MODEL.read_bytes()


def test_identical_run_does_not_replace_the_stopped_model_of_another(tmp_path, corpus):
    options = create_options(tmp_path / "model", 9)
    expected = finish_run(TrainingRun(options, corpus), stop_at_step=3).path.read_bytes()
    finish_run(TrainingRun(replace(options, overwrite=True), corpus), stop_at_step=1)
    assert options.output_path.read_bytes() == expected
    assert [run.metadata.step for run in list_resumable_runs()] == [1, 3]


def test_file_that_appears_during_a_run_is_kept(tmp_path, corpus):
    options = create_options(tmp_path / "model.dragoman", overwrite=True)
    for event in TrainingRun(options, corpus).iterate_events():
        if isinstance(event, StepCompleted):
            assert list_resumable_runs() == []
            options.output_path.write_text("notes")
    assert (event.path.name, options.output_path.read_text()) == ("model 2.dragoman", "notes")


@pytest.mark.parametrize(
    ("output_name", "message"),
    [
        ("pairs.tsv", "an input of this run"),
        ("link.tsv", "an input of this run"),
        (".", "an input of this run"),
        ("base", "an input of this run"),
        ("base/model", "an input of this run"),
        ("notes.txt", "is not a model"),
        ("documents", "is not a model"),
        ("notes.txt/model", "Cannot write"),
    ],
)
def test_overwrite_refuses_inputs_and_other_files(tmp_path, corpus, output_name, message):
    (tmp_path / "notes.txt").write_text("notes")
    (tmp_path / "documents").mkdir()
    (tmp_path / "link.tsv").hardlink_to(tmp_path / "pairs.tsv")
    base_path = shutil.copytree(VERSION_1_MODELS / "fine-tuned t5.dragoman", tmp_path / "base")
    options = create_options(tmp_path / output_name, overwrite=True, base_model_path=base_path)
    with pytest.raises(DragomanError, match=message):
        next(TrainingRun(options, corpus).iterate_events())


def test_existing_model_needs_overwrite(overwrite_options, corpus):
    with pytest.raises(DragomanError, match="already exists"):
        next(TrainingRun(replace(overwrite_options, overwrite=False), corpus).iterate_events())
