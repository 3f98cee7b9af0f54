"""Real runs on small corpora."""

import time
from copy import replace

import pytest
import torch
from run_driver import (
    CORPUS,
    SMALL_NETWORK,
    create_options,
    filter_events,
    finish_run,
    join_messages,
    write_corpus,
)

from dragoman.core.common.errors import DragomanError
from dragoman.core.corpus.corpus import CorpusReadOptions
from dragoman.core.corpus.loader import read_corpus
from dragoman.core.evaluation.comparison import compare_models
from dragoman.core.inference.translator import Translator
from dragoman.core.models.codec_schema import serialize_codec
from dragoman.core.models.serialization import load_model
from dragoman.core.networks.decoder_variants import FROM_SCRATCH_DECODERS
from dragoman.core.text.segments import Sentence
from dragoman.core.training import progress_tracker
from dragoman.core.training.events import (
    MessageLogged,
    RunFinished,
    StepCompleted,
    ValidationCompleted,
)
from dragoman.core.training.options import Budget
from dragoman.core.training.run_store import list_resumable_runs, list_runs
from dragoman.core.training.training_run import TrainingRun

SMALL_CORPUS = replace(CORPUS, pairs=CORPUS.pairs[:200])


@pytest.fixture
def train_small(train):
    def run(step_count, corpus=SMALL_CORPUS, **options):
        overrides = {} if "base_model_path" in options else SMALL_NETWORK
        return train(corpus, budget=Budget(step_count, "steps"), overrides=overrides, **options)

    return run


def test_textbook_run_scores_three_decoders_on_training_pairs(train):
    events = train(recipe="textbook", budget=Budget(2, "epochs"))
    assert "first 601 pairs" in join_messages(events)
    assert filter_events(StepCompleted, events)[-1].step == 20
    assert events[-1].metadata.decoders == ("original", "v1", "v2")
    assert "601 training pairs" in str(events[-1].metadata.networks["v2"].score)
    assert {e.decoder for e in filter_events(ValidationCompleted, events)} == {
        "original",
        "v1",
        "v2",
    }
    assert list_resumable_runs() == []


def test_textbook_recipe_trains_attention_and_transformer_with_the_books_sizes(train):
    decoders = "attention", "transformer"
    events = train(SMALL_CORPUS, recipe="textbook", decoders=decoders, budget=Budget(25, "steps"))
    first, *_, last = filter_events(StepCompleted, events)
    assert all(last.losses[name] < first.losses[name] - 1 for name in decoders)
    config = events[-1].metadata.networks["transformer"].config
    assert (config["width"], config["heads"], config["hidden"], config["decoders"]) == (
        32,
        4,
        64,
        2,
    )


def test_seed_alone_determines_the_weights(train_small):
    def train_v2(seed, *decoders):
        finished = train_small(3, recipe="textbook", seed=seed, decoders=decoders)[-1]
        torch.rand(1)
        return load_model(finished.path).weights["v2"]["output.weight"]

    weights = train_v2(1, "v2")
    assert torch.equal(weights, train_v2(1, "v1", "v2"))
    assert not torch.equal(weights, train_v2(2, "v2"))


def test_twenty_pairs_are_memorized_with_a_warning(train, tmp_path):
    pairs = CORPUS.pairs[300:1300:50]
    events = train(write_corpus(tmp_path / "pairs.tsv", pairs), budget=Budget(100, "steps"))
    assert "memorize" in join_messages(events)
    assert not events[-1].metadata.networks["transformer"].score.is_validation
    results = Translator(load_model(events[-1].path)).translate([source for source, _ in pairs])
    assert sum(r.text == target for r, (_, target) in zip(results, pairs, strict=True)) >= 18


def test_best_weights_are_saved_with_their_score(train_small):
    events = train_small(20)
    results = filter_events(ValidationCompleted, events)
    best = max(reversed(results), key=lambda result: result.score.chrf)
    network = events[-1].metadata.networks["transformer"]
    assert len(results) > 1
    assert (network.step_count, network.score) == (best.step, best.score)
    fine_tuning_events = train_small(1, base_model_path=events[-1].path)
    assert filter_events(ValidationCompleted, fine_tuning_events)[0] == replace(best, step=0)


def test_minutes_budget_completes_the_schedule_and_excludes_pauses(tmp_path, monkeypatch):
    options = replace(create_options(tmp_path / "model"), budget=Budget(0.02, "minutes"))
    steps, get_time = [], time.monotonic
    for event in TrainingRun(options, SMALL_CORPUS).iterate_events():
        steps += filter_events(StepCompleted, [event])
        if len(steps) == 1:  # A pause of one minute.
            monkeypatch.setattr(progress_tracker.time, "monotonic", lambda: get_time() + 60)
    assert steps[-1].elapsed_seconds < 30
    assert (steps[-1].progress_fraction, event.stopped) == (1, False)


def test_fine_tuning_adds_a_decoder_and_keeps_the_others(train_small):
    base_path = train_small(2, decoders=("v2",))[-1].path
    events = train_small(1, base_model_path=base_path, decoders=("attention",))
    base, model = load_model(base_path), load_model(events[-1].path)
    assert model.metadata.decoders == ("original", "v2", "attention")
    assert serialize_codec(model.codec)["subwords"] == serialize_codec(base.codec)["subwords"]
    torch.testing.assert_close(model.weights["v2"], base.weights["v2"], rtol=0, atol=0)
    assert "may have seen" not in join_messages(events)
    assert events[-1].comparison is None


def test_base_without_a_split_is_reported_as_having_seen_the_held_out_pairs(train_small, tmp_path):
    base_path = train_small(1, replace(CORPUS, pairs=CORPUS.pairs[:20]))[-1].path
    assert "may have seen" in join_messages(train_small(1, base_model_path=base_path))
    german = write_corpus(tmp_path / "pairs.tsv", [("Go.", "Geh!")], ("en", "de"))
    with pytest.raises(DragomanError, match="English → French, not English → German"):
        train_small(1, german, base_model_path=base_path)


def test_comparison_with_the_base_survives_a_resume_and_matches_evaluate(train_small, tmp_path):
    corpus = write_corpus(tmp_path / "pairs.tsv", SMALL_CORPUS.pairs)
    base_path = train_small(25)[-1].path
    options = create_options(
        tmp_path / "model",
        30,
        recipe=None,
        decoders=(),
        base_model_path=base_path,
        overrides={"learning_rate": 0.01},
    )
    assert finish_run(TrainingRun(options, corpus), stop_at_step=3).comparison is None
    finished = finish_run(TrainingRun.resume(*list_resumable_runs()))
    stored_run = list_runs()[0]
    assert stored_run.metadata.base_comparison == finished.comparison
    pairs, paths = stored_run.read_validation_pairs(), [base_path, finished.path]
    evaluation = compare_models(paths, pairs, corpus.languages, per_row=True, precision="float32")
    [expected] = evaluation.get_comparisons()
    assert expected.differences
    assert replace(finished.comparison, names=expected.names) == expected


@pytest.mark.parametrize("recipe", ["textbook", "standard"])
def test_stopped_run_resumes_to_the_same_file(tmp_path, recipe, device):
    corpus = write_corpus(tmp_path / "pairs.tsv", SMALL_CORPUS.pairs)
    overrides = SMALL_NETWORK | {"dropout": 0.2}
    options = create_options(
        tmp_path / "a", 14, recipe=recipe, decoders=(), device=device, overrides=overrides
    )
    expected = finish_run(TrainingRun(options, corpus)).path.read_bytes()
    options = replace(options, output_path=tmp_path / "b")
    stopped = finish_run(TrainingRun(options, corpus), stop_at_step=8)
    assert stopped.stopped
    assert load_model(stopped.path).metadata.resumable_run_id
    finished = finish_run(TrainingRun.resume(*list_resumable_runs()))
    assert finished == RunFinished(options.output_path, finished.metadata, stopped=False)
    assert options.output_path.read_bytes() == expected
    assert list_resumable_runs() == []


def test_run_stopped_before_its_first_step_leaves_nothing(tmp_path, home):
    run = TrainingRun(create_options(tmp_path / "model"), SMALL_CORPUS)
    for event in run.iterate_events():
        run.stop()
        assert not isinstance(event, StepCompleted | RunFinished)
    assert list(home.glob("runs/*")) == []
    assert not (tmp_path / "model").exists()


def test_several_corpora_are_oriented_merged_and_checked_on_resume(tmp_path):
    first = write_corpus(tmp_path / "a.tsv", CORPUS.pairs[:40])
    reversed_pairs = [(target, source) for source, target in CORPUS.pairs[40:90]]
    second = write_corpus(tmp_path / "b.tsv", reversed_pairs, ("fr", "en"))
    run = TrainingRun(create_options(tmp_path / "model", 4), first, second)
    finish_run(run, stop_at_step=1)
    assert run.corpus.pairs == CORPUS.pairs[:90]
    [stored_run] = list_resumable_runs()
    assert stored_run.corpus_name == "a.tsv, b.tsv"
    assert TrainingRun.resume(stored_run).corpus.pairs == CORPUS.pairs[:90]
    write_corpus(tmp_path / "b.tsv", reversed_pairs[1:])
    with pytest.raises(DragomanError, match="have changed"):
        TrainingRun.resume(stored_run)
    with pytest.raises(DragomanError, match="is English → German, not English → French"):
        TrainingRun(run.options, first, replace(second, languages=("en", "de")))


def test_non_finite_gradient_fails_the_run_and_keeps_its_checkpoint(tmp_path):
    run = TrainingRun(create_options(tmp_path / "model", 5), SMALL_CORPUS)
    events = run.iterate_events()
    next(event for event in events if isinstance(event, StepCompleted))
    for weight in run._loop.state.trainers["v2"].optimizer.get_weights().values():
        weight.fill_(torch.nan)
    with pytest.raises(DragomanError, match=r"gradient norm is nan\. Lower learning_rate"):
        list(events)
    [stored_run] = list_resumable_runs()
    assert stored_run.status == "failed"
    assert not finish_run(TrainingRun.resume(stored_run, SMALL_CORPUS)).stopped
    assert list_runs()[0].status == "finished"


def test_long_pairs_are_split_or_skipped_and_reported(train_small, tmp_path):
    paragraphs = [
        tuple(" ".join(side) for side in zip(*CORPUS.pairs[start : start + 90], strict=True))
        for start in (700, 800)
    ]
    unaligned = paragraphs[0][0], "Va ! " + paragraphs[0][1]
    corpus = replace(CORPUS, pairs=[*CORPUS.pairs[:20], *paragraphs, unaligned])
    messages = [event.text for event in filter_events(MessageLogged, train_small(2, corpus))]
    assert [text for text in messages if "256" in text] == [
        "Pairs over 256 tokens: 3. Split into sentences: 2. "
        "Skipped, because their sentences do not align: 1."
    ]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_model_trained_on_a_gpu_opens_on_the_cpu(train):
    events = train(device="cuda", decoders=FROM_SCRATCH_DECODERS, budget=Budget(60, "steps"))
    translator = Translator(load_model(events[-1].path))
    for decoder in FROM_SCRATCH_DECODERS:
        assert translator.translate(["Go."], decoder)[0].text


@pytest.mark.parametrize("is_swapped", [False, True])
@pytest.mark.parametrize(("file", "language"), [("cmn-eng.zip", "zh"), ("ara.txt", "ar")])
def test_chinese_and_arabic_train_in_both_directions(
    train_small, real_data, file, language, is_swapped
):
    options = CorpusReadOptions((real_data / "files" / file,), languages=("en", language))
    corpus = read_corpus(options.swapped() if is_swapped else options)
    corpus = replace(corpus, pairs=corpus.pairs[:500])
    translator = Translator(load_model(train_small(40, corpus)[-1].path))
    texts = [trace.text for trace in translator.stream_translation(Sentence(corpus.pairs[-1][0]))]
    assert "\ufffd" not in "".join(texts)
    assert texts[-1].isascii() == is_swapped
