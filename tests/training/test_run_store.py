"""The run history, and the sample translations kept with it."""

import subprocess
import sys
from copy import replace

import pytest
from run_driver import (
    CORPUS,
    create_options,
    edit_checkpoint_header,
    filter_events,
    finish_run,
    write_corpus,
)

from dragoman.core.common.errors import DragomanError
from dragoman.core.inference.translator import Translator
from dragoman.core.models.serialization import load_model
from dragoman.core.training import sample_recorder
from dragoman.core.training.events import SamplesTranslated, StepCompleted
from dragoman.core.training.run_store import (
    CHECKPOINT_FILE,
    METADATA_FILE,
    get_differing_settings,
    list_resumable_runs,
    list_runs,
    update_model_path,
)
from dragoman.core.training.sample_translation import BOOK_PAIRS
from dragoman.core.training.seed_experiment import ExperimentResult, iterate_seed_experiment
from dragoman.core.training.training_run import TrainingRun


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path / "pairs.tsv", CORPUS.pairs[:60])


def test_runs_are_kept_compared_renamed_repeated_and_deleted(tmp_path, corpus):
    options = create_options(tmp_path / "first.dragoman", 3)
    finished = finish_run(TrainingRun(options, corpus))
    changed = replace(options, output_path=tmp_path / "second", overrides={"width": 16})
    finish_run(TrainingRun(changed, corpus))
    second, first = list_runs()
    assert (first.name, first.status, first.corpus_name) == ("first", "finished", "pairs.tsv")
    assert [point.step for point in first.metadata.loss_history] == [1, 2, 3]
    assert first.scores.keys() == {"original", "v2"}
    assert first.scores["v2"] == finished.metadata.networks["v2"].score
    assert not (first.directory / CHECKPOINT_FILE).exists()
    assert get_differing_settings([first, second]) == {"width": [32, 16]}

    update_model_path(finished.path, tmp_path / "renamed")
    assert [run.metadata.model_path.name for run in list_runs()] == ["second", "renamed"]
    first.rename(" <b>Baseline</b>\n")
    second.delete()
    assert [run.name for run in list_runs()] == ["<b>Baseline</b>"]
    assert changed.output_path.exists()
    repeated = finish_run(TrainingRun(first.get_repeat_options(), corpus))
    assert repeated.path.name == "first 2.dragoman"
    assert repeated.path.read_bytes() == finished.path.read_bytes()


def test_running_run_can_be_renamed_but_not_deleted(tmp_path, corpus):
    run = TrainingRun(create_options(tmp_path / "model", 3), corpus)
    for event in run.iterate_events():
        if isinstance(event, StepCompleted) and event.step == 1:
            run.save_checkpoint()
            [stored_run], live_run = list_runs(), run.get_stored_run()
            stored_run.rename("Renamed")
            with pytest.raises(DragomanError, match="in progress"):
                stored_run.delete()
    assert stored_run.status == live_run.status == "running"
    assert len(live_run.metadata.loss_history) == 1
    assert list_runs()[0].name == run.get_stored_run().name == "Renamed"
    assert list_runs()[0].metadata == run.get_stored_run().metadata


@pytest.mark.parametrize(
    ("edit", "is_resumable"),
    [
        (lambda run: run.update(unknown=1), True),
        (lambda run: run["plan"].update(unknown=1), True),
        (lambda run: run["request"].update(unknown=1), True),
        (lambda run: run.pop("plan"), False),
        (lambda run: run.update(step="7"), False),
        (lambda run: run.update(corpus={}), False),
        (lambda run: run["plan"].update(groups=0), False),
        (lambda run: run["request"].update(recipe="unknown"), False),
        (lambda run: run["rates"].update(v1=0.1), False),
    ],
)
def test_unexpected_checkpoint_never_breaks_training(tmp_path, corpus, run_cli, edit, is_resumable):
    run = TrainingRun(create_options(tmp_path / "model"), corpus)
    finish_run(run, stop_at_step=1)
    (run.directory / METADATA_FILE).write_text("{")
    edit_checkpoint_header(run.directory / CHECKPOINT_FILE, lambda header: edit(header["run"]))
    assert len(list_resumable_runs()) == is_resumable
    exit_status, _, errors = run_cli("train", "--out", tmp_path / "model", "--resume")
    assert (exit_status == 0) if is_resumable else ("no unfinished run" in errors)


def test_samples_show_where_original_and_v2_differ_in_every_frame(tmp_path, monkeypatch):
    monkeypatch.setattr(sample_recorder, "_FRAME_COUNT", 3)
    monkeypatch.setattr(sample_recorder, "_MAX_TIME_FRACTION", 1e9)
    options = create_options(tmp_path / "model", 100, decoders=("v2", "attention"))
    corpus = replace(CORPUS, pairs=CORPUS.pairs[:128])
    events = list(TrainingRun(options, corpus).iterate_events())
    history = list_runs()[0].read_sample_history()
    assert [frame.step for frame in history] == [1, 12, 45, 100]
    assert history[-1] == filter_events(SamplesTranslated, events)[-1]
    pairs = [(sample.source, sample.reference) for sample in history[-1].samples]
    assert pairs[:4] == BOOK_PAIRS
    assert len(pairs) == 8
    assert set(pairs[4:]) <= set(corpus.pairs)
    assert all([(s.source, s.reference) for s in frame.samples] == pairs for frame in history)
    assert history[0].samples != history[-1].samples

    translator = Translator(load_model(events[-1].path), "float32")
    for sample in history[-1].samples[4:]:
        original, v2, attention = sample.translations.values()
        assert sample.is_automatic
        assert v2.text != original.text == translator.translate([sample.source], "original")[0].text
        assert (v2.attention, len(attention.attention)) == ([], len(attention.target_labels))
        assert len(attention.attention[0]) == len(attention.source_labels)
        assert sum(attention.attention[0]) == pytest.approx(1, abs=0.01)


def test_seed_experiment_reports_mean_and_spread_and_stores_nothing(corpus):
    events = list(iterate_seed_experiment(corpus, seed_count=2, epoch_count=40))
    first, last = filter_events(ExperimentResult, events)
    assert (first.seed_count, last.seed_count, events[-2].progress_fraction) == (1, 2, 1)
    assert list(last.book_scores) == list(last.corpus_scores) == ["original", "v1", "v2"]
    scores = last.corpus_scores["v2"]
    a, b = scores.values
    assert first.corpus_scores["v2"].values == (a,) != (b,)
    assert (scores.mean, scores.standard_deviation) == pytest.approx(
        ((a + b) / 2, abs(a - b) / 2**0.5)
    )
    assert list_runs() == []


def test_history_and_validation_do_not_import_torch():
    modules = "run_store", "option_validation", "sample_translation", "seed_experiment"
    imports = "".join(f"import dragoman.core.training.{name}\n" for name in modules)
    program = f"{imports}import sys\nsys.exit('torch' in sys.modules or 'numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)
