"""Training: throughput beside peers, and the quality that a time budget gives."""

import gettext
import json
import random
import re
import resource
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from harness import (
    AVX2_ENVIRONMENT,
    BenchmarkContext,
    report_figures,
    run_command,
    time_dragoman_command,
)

from dragoman.core.corpus.corpus import CorpusReadOptions
from dragoman.core.corpus.loader import read_corpus
from dragoman.core.models.hub import resolve_model_path
from dragoman.core.training.events import StepCompleted
from dragoman.core.training.options import Budget, TrainingOptions
from dragoman.core.training.training_run import TrainingRun

T5_SMALL = "google-t5/t5-small"
THROUGHPUT_SECONDS = 40
JOEY_OVERRIDES = {
    "width": 256,
    "heads": 4,
    "feed_forward": 768,
    "encoder_layers": 3,
    "decoder_layers": 1,
    "vocabulary": 4_000,
    "dropout": 0.1,
}
# Git's French messages, from Debian's `git` package: one technical domain, translated by people.
DOMAIN_CATALOG = Path("/usr/share/locale/fr/LC_MESSAGES/git.mo")


def compare_with_book(context: BenchmarkContext) -> None:
    relative_path = "files/fra-eng.zip"
    options = TrainingOptions(context.temporary_directory / "model", "textbook", ("v2",))
    corpus = context.read_corpus(relative_path)
    start_time = time.perf_counter()
    list(TrainingRun(options, corpus).iterate_events())
    seconds = time.perf_counter() - start_time
    book = context.run_peer("book", context.data_directory / relative_path)["seconds"]
    report_figures("One textbook network, seconds", ours=seconds, book=book, ratio=book / seconds)


def compare_throughput_with_joey(context: BenchmarkContext) -> None:
    path, output_path = context.get_split_path("train"), context.temporary_directory / "model"
    for name, env in {"native": None, "AVX2": AVX2_ENVIRONMENT}.items():
        ours = _measure_in_subprocess("from-scratch", path, output_path, env=env)
        joey = context.run_peer("joey", path, 40, env=env)["tokens_per_second"]
        report_figures(f"Target tokens a second, {name}", ours=ours, joey=joey, ratio=ours / joey)


def compare_throughput_with_transformers(context: BenchmarkContext) -> None:
    """The peer is given its better batch size."""
    path = context.get_split_path("train")
    ours = _measure_in_subprocess("fine-tuning", path, context.temporary_directory / "model")
    peer = max(
        context.run_peer("transformers_loop", T5_SMALL, path, *sizes)["tokens_per_second"]
        for sizes in [(16, 16), (64, 6)]
    )
    title = "Fine-tuning t5-small, target tokens a second"
    report_figures(title, ours=ours, transformers=peer, ratio=ours / peer)


def compare_quality_with_joey(context: BenchmarkContext) -> None:
    """Our whole command gets an eighth of the time of Joey NMT's training loop."""
    joey = context.run_peer(
        "joey", context.get_split_path("train"), 1_300, context.get_split_path("test")
    )
    report_figures("Joey NMT, 1,300 updates", **joey)
    _report_test_bleu(context, context.get_split_path("train"), (joey["seconds"] / 8 - 5) / 60)


def measure_ten_minutes(context: BenchmarkContext) -> None:
    _report_test_bleu(context, context.get_split_path("train"), 10)


def measure_fine_tuning(context: BenchmarkContext) -> None:
    report_figures("t5-small as published", bleu=context.evaluate_model(T5_SMALL)["bleu"]["score"])
    _report_test_bleu(context, context.get_split_path("train"), 5, "--from", T5_SMALL)
    pairs = context.read_corpus("en-fr/train.tsv").pairs
    path = _write_pairs(context, "subset", pairs[:: len(pairs) // 2_000][:2_000])
    _report_test_bleu(context, path, 1, "--from", T5_SMALL)


def measure_domain_adaptation(context: BenchmarkContext) -> None:
    """Three minutes on 400 pairs. Defaults were tuned on pairs 400-599, which are not used here."""
    pairs = _read_domain_pairs()
    training_path = _write_pairs(context, "domain", pairs[:400])
    model_path, seconds = _train_model(context, training_path, 3, "--from", T5_SMALL)
    report_figures("Adapting t5-small to 400 pairs", seconds=seconds)
    for path, metric in [
        (_write_pairs(context, "unseen-domain", pairs[600:]), "chrf"),
        (context.data_directory / "general" / "news-dev.tsv", "bleu"),
    ]:
        base, adapted = (
            context.evaluate_model(model, path)[metric]["score"] for model in (T5_SMALL, model_path)
        )
        report_figures(f"{path.name}, {metric}", base=base, adapted=adapted, change=adapted - base)


def measure_large_corpus(context: BenchmarkContext) -> None:
    pairs = context.read_corpus("en-fr/train.tsv").pairs
    for copy_count in (1, 5, 10):
        copies = [(f"{s} {index}", f"{t} {index}") for index in range(copy_count) for s, t in pairs]
        path = _write_pairs(context, "copies", copies)
        start_time = time.perf_counter()
        megabytes = _measure_in_subprocess("memory", path, context.temporary_directory / "model")
        seconds = time.perf_counter() - start_time
        report_figures(f"To the first step on {len(copies):,} pairs", seconds=seconds, MB=megabytes)


def _read_domain_pairs() -> list[tuple[str, str]]:
    """Single-line messages of five words or more, without format fields or option syntax."""
    with DOMAIN_CATALOG.open("rb") as file:
        messages = gettext.GNUTranslations(file)._catalog
    pairs = sorted((s.strip(), t.strip()) for s, t in messages.items() if isinstance(s, str))
    syntax = re.compile(r"[%<\[\n\t]|--")
    pairs = [(s, t) for s, t in pairs if len(s.split()) >= 5 and not syntax.search(s + t)]
    random.Random(0).shuffle(pairs)
    return pairs


def _write_pairs(context: BenchmarkContext, name: str, pairs: Sequence[tuple[str, str]]) -> Path:
    path = context.temporary_directory / f"{name}.tsv"
    path.write_text("English\tFrench\n" + "".join(f"{s}\t{t}\n" for s, t in pairs), "utf-8")
    return path


def _train_model(
    context: BenchmarkContext, pairs_path: Path, minutes: float, *arguments: object
) -> tuple[Path, float]:
    """Returns the model's path and the command's duration."""
    path = context.temporary_directory / f"{minutes} minutes"
    options = "--languages", "en", "fr", "--minutes", minutes, "--out", path, *arguments
    return path, time_dragoman_command("train", pairs_path, *options)


def _report_test_bleu(
    context: BenchmarkContext, pairs_path: Path, minutes: float, *arguments: str
) -> None:
    model_path, seconds = _train_model(context, pairs_path, minutes, *arguments)
    title = " ".join([pairs_path.name, f"--minutes {minutes:.2f}", *arguments])
    report_figures(title, seconds=seconds, bleu=context.evaluate_model(model_path)["bleu"]["score"])


def _measure_in_subprocess(*arguments: object, env: dict[str, str] | None = None) -> float:
    return json.loads(run_command(sys.executable, __file__, *arguments, env=env))


def _iterate_steps(pairs_path: str, options: TrainingOptions) -> Iterator[StepCompleted]:
    corpus = read_corpus(CorpusReadOptions((Path(pairs_path),), languages=("en", "fr")))
    with closing(TrainingRun(options, corpus).iterate_events()) as events:
        yield from (event for event in events if isinstance(event, StepCompleted))


def _measure(quantity: str, pairs_path: str, output_name: str) -> float:
    """Throughput is measured from the end of the first step."""
    output_path = Path(output_name)
    options = {
        "memory": TrainingOptions(output_path, budget=Budget(10, "minutes")),
        "from-scratch": TrainingOptions(
            output_path, budget=Budget(1_300, "steps"), overrides=JOEY_OVERRIDES
        ),
        "fine-tuning": TrainingOptions(
            output_path,
            budget=Budget(60, "minutes"),
            base_model_path=resolve_model_path(T5_SMALL) if quantity == "fine-tuning" else None,
        ),
    }[quantity]
    with closing(_iterate_steps(pairs_path, options)) as steps:
        first = next(steps)
        if quantity == "memory":
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        last = next(
            step
            for step in steps
            if step.elapsed_seconds > first.elapsed_seconds + THROUGHPUT_SECONDS
        )
        return (last.token_count - first.token_count) / (
            last.elapsed_seconds - first.elapsed_seconds
        )


SECTIONS = {
    "book": compare_with_book,
    "throughput": compare_throughput_with_joey,
    "race": compare_quality_with_joey,
    "ten-minutes": measure_ten_minutes,
    "large-corpus": measure_large_corpus,
    "fine-tuning": measure_fine_tuning,
    "fine-tuning-throughput": compare_throughput_with_transformers,
    "adaptation": measure_domain_adaptation,
}

if __name__ == "__main__":
    print(_measure(*sys.argv[1:]))
