"""`dragoman train`"""

import signal
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path

from tqdm import tqdm

from dragoman.cli.arguments import add_corpus_arguments, add_decoder_argument, create_number_parser
from dragoman.cli.input_loading import (
    get_languages,
    load_corpora,
    load_corpus,
    resolve_model_argument,
)
from dragoman.cli.progress_output import EXIT_INTERRUPTED, print_message
from dragoman.core.common.errors import DragomanError
from dragoman.core.corpus.corpus import Corpus
from dragoman.core.corpus.loader import STARTER_READ_OPTIONS, read_corpus
from dragoman.core.models.metadata import read_metadata
from dragoman.core.training import events
from dragoman.core.training.corpus_merging import orient_corpus
from dragoman.core.training.hyperparameters import HYPERPARAMETERS, parse_override
from dragoman.core.training.model_output import check_output_path
from dragoman.core.training.option_validation import resolve_options
from dragoman.core.training.options import SIZE_PRESETS, Budget, TrainingOptions
from dragoman.core.training.recipes import FROM_SCRATCH_RECIPES
from dragoman.core.training.run_store import StoredRun, list_resumable_runs
lazy from dragoman.core.training.training_run import TrainingRun


def add_arguments(parser: ArgumentParser) -> None:
    add_corpus_arguments(parser, optional=True)
    add, count = parser.add_argument, create_number_parser(int, 1)
    add(
        "--add",
        type=Path,
        nargs="+",
        action="append",
        default=[],
        metavar="DATA",
        help="another corpus to train on; repeatable",
    )
    add("--out", type=Path, required=True, metavar="MODEL", help="where to save the model")
    add("--recipe", choices=FROM_SCRATCH_RECIPES, help="default: standard, or that of --from")
    add_decoder_argument(parser, "a decoder to train; repeatable", action="append", default=[])
    add_budget = parser.add_mutually_exclusive_group().add_argument
    add_budget("--minutes", type=create_number_parser(float, 1e-3), metavar="N", help="in total")
    add_budget("--epochs", type=count, metavar="N", help="for each network")
    add_budget("--steps", type=count, metavar="N", help="for each network")
    add("--seed", type=create_number_parser(int, 0), default=0, metavar="N")
    add("--dev", type=Path, nargs="+", metavar="DATA", help="score on these pairs; hold none out")
    add("--from", dest="base_model", metavar="MODEL", help="fine-tune this model")
    add("--resume", action="store_true", help="continue the unfinished run for --out")
    add("--overwrite", action="store_true", help="replace an existing model if the run finishes")
    add("--device", metavar="D", help="cpu, cuda or cuda:N; default: CUDA when present")
    add_advanced = parser.add_argument_group("hyperparameters (automatic unless set)").add_argument
    add_advanced("--size", choices=SIZE_PRESETS)
    add_advanced(
        "--set",
        dest="overrides",
        type=_parse_override,
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help=f"repeatable; the keys are {', '.join(HYPERPARAMETERS)}",
    )
    for key in ("vocabulary", "dropout", "learning-rate"):
        add_advanced(
            f"--{key}",
            dest="overrides",
            type=partial(_parse_override, prefix=f"{key}="),
            action="append",
            metavar="N",
            help=f"the same as --set {key.replace('-', '_')}=N",
        )


def run(arguments: Namespace) -> int:
    training_run = _create_run(arguments)
    with _stop_on_interrupt(training_run):
        finished = _print_progress(training_run)
    if not finished:
        print_message("Stopped before the first step.")
        return EXIT_INTERRUPTED
    for name, network in finished.metadata.networks.items():
        print(f"{name}: {network.score or 'not scored'}, after {network.step_count:,} steps")
    stored_run = training_run.get_stored_run()
    for name, score in stored_run.metadata.scores.items() if stored_run else ():
        if name not in finished.metadata.networks:
            print(f"{name}: {score}")
    if finished.comparison:
        print(f"{finished.comparison.headline}. {finished.comparison.summary}")
    print(f"Saved {finished.path}")
    if finished.stopped:
        print_message("Stopped early. Add --resume to continue.")
    return EXIT_INTERRUPTED if finished.stopped else 0


def _parse_override(text: str, prefix: str = "") -> tuple[str, float]:
    try:
        return parse_override(prefix + text)
    except DragomanError as error:
        raise ArgumentTypeError(str(error)) from None


def _create_run(arguments: Namespace) -> TrainingRun:
    path, unfinished_run = arguments.out, _find_resumable_run(arguments.out)
    if arguments.resume and unfinished_run:
        corpora = _load_training_corpora(arguments) if arguments.data else []
        return TrainingRun.resume(unfinished_run, *corpora)
    if arguments.resume and not arguments.data:
        raise DragomanError(f"There is no unfinished run for {path}.")
    if unfinished_run and path.exists() and not arguments.overwrite:
        raise DragomanError(f"{path} has an unfinished run. Add --resume or --overwrite.")
    options = _create_options(arguments)
    check_output_path(options, [*arguments.data, *(arguments.dev or ()), *chain(*arguments.add)])
    base_path = options.base_model_path
    resolve_options(options, read_metadata(base_path) if base_path else None)
    if arguments.resume:
        print_message(f"There is no checkpoint for {path}, so the run starts from step 0.")
    elif unfinished_run:
        print_message(f"Starting a new run. An earlier unfinished run for {path} is kept.")
    corpora = _load_training_corpora(arguments)
    validation_corpus = load_corpus(arguments.dev, arguments) if arguments.dev else None
    return TrainingRun(options, *corpora, validation_corpus=validation_corpus)


def _find_resumable_run(path: Path) -> StoredRun | None:
    for stored_run in list_resumable_runs():
        paths = stored_run.metadata.options.output_path, stored_run.metadata.model_path
        if path.resolve() in [each.resolve() for each in paths if each]:
            return stored_run
    return None


def _create_options(arguments: Namespace) -> TrainingOptions:
    budgets = (
        Budget(amount, unit)
        for unit in ("minutes", "epochs", "steps")
        if (amount := getattr(arguments, unit))
    )
    return TrainingOptions(
        arguments.out,
        arguments.recipe,
        tuple(arguments.decoder),
        next(budgets, None),
        arguments.seed,
        resolve_model_argument(arguments.base_model) if arguments.base_model else None,
        arguments.overwrite,
        arguments.device,
        arguments.size,
        dict(arguments.overrides),
    )


def _load_training_corpora(arguments: Namespace) -> list[Corpus]:
    corpora = (
        load_corpora(arguments.data, arguments) if arguments.data else [_load_starter(arguments)]
    )
    languages = corpora[0].languages if all(corpora[0].languages) else arguments.languages
    # --part and --columns describe DATA alone.
    shared = Namespace(**vars(arguments) | {"part": None, "columns": None, "languages": languages})
    return corpora + [*load_corpora(paths, shared) for paths in arguments.add]


def _load_starter(arguments: Namespace) -> Corpus:
    corpus = read_corpus(STARTER_READ_OPTIONS.swapped() if arguments.swap else STARTER_READ_OPTIONS)
    try:
        return orient_corpus(corpus, get_languages(arguments) or corpus.languages)
    except DragomanError as error:
        raise DragomanError(f"{error} Give DATA in those languages.") from None


def _print_progress(training_run: TrainingRun) -> events.RunFinished | None:
    finished, bar_format = None, "{percentage:3.0f}% |{bar:20}| {desc}"
    with tqdm(total=1, bar_format=bar_format, leave=False, disable=None) as bar:
        for event in training_run.iterate_events():
            match event:
                case events.MessageLogged(text):
                    print_message(text)
                case events.PhaseStarted(phase):
                    bar.set_description_str(phase)
                case events.StepCompleted():
                    bar.set_description_str(_format_step(event), refresh=False)
                    bar.update(event.progress_fraction - bar.n)
                case events.ValidationCompleted(decoder, step, loss, score):
                    print_message(f"Step {step:,}, {decoder}: loss {loss:.3f}, {score}")
                case events.RunFinished():
                    finished = event
    return finished


def _format_step(event: events.StepCompleted) -> str:
    losses = ", ".join(f"{name} {loss:.2f}" for name, loss in event.losses.items())
    remaining = tqdm.format_interval(event.remaining_seconds)
    return f"{remaining} left, {event.tokens_per_second:,.0f} tokens/s, loss: {losses}"


@contextmanager
def _stop_on_interrupt(training_run: TrainingRun) -> Iterator[None]:
    """Stops between steps, so that the checkpoint is consistent."""
    previous_handlers = {
        number: signal.signal(number, lambda *_: training_run.stop())
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in previous_handlers.items():
            signal.signal(number, handler)
