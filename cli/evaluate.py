"""`dragoman evaluate`"""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

import msgspec

from dragoman.cli.arguments import add_corpus_arguments, add_decoder_argument, create_number_parser
from dragoman.cli.input_loading import load_corpus, resolve_model_argument
from dragoman.cli.progress_output import open_progress_bar
from dragoman.cli.table_output import format_table
from dragoman.core.evaluation.results import Evaluation, MetricResult, PairedComparison
lazy from dragoman.core.common import hardware
lazy from dragoman.core.evaluation.comparison import compare_models

_HEADINGS = ("BLEU", "p", "chrF", "p", "sentences/s", "parameters", "capped")
_PRINTED_DIFFERENCE_COUNT = 5


def add_arguments(parser: ArgumentParser) -> None:
    add_corpus_arguments(parser)
    add = parser.add_argument
    add(
        "--model",
        action="append",
        help="a file, a directory or a Hugging Face name; repeatable; default: the bundled model",
    )
    add_decoder_argument(
        parser,
        "repeatable; default: all of one model's, or the best of each of several",
        action="append",
        default=[],
    )
    add("--baseline", metavar="NAME", help="the decoder or model to test against; default: first")
    add("--beam", type=create_number_parser(int, 1), default=1, metavar="N", help="default: greedy")
    add("--precision", choices=("int8", "float32"), help="default: as for translate")
    add("--per-row", action="store_true", help="score each row against its own target alone")
    add("--json", action="store_true", help="print JSON instead of a table")


def run(arguments: Namespace) -> int:
    corpus = load_corpus(arguments.data, arguments)
    model_paths = list(map(resolve_model_argument, arguments.model or [None]))
    hardware.set_thread_count(hardware.get_max_thread_count())
    with open_progress_bar("Scoring", " pairs") as show_progress:
        evaluation = compare_models(
            model_paths,
            corpus.pairs,
            corpus.languages,
            arguments.decoder,
            arguments.baseline,
            arguments.per_row,
            arguments.beam,
            lambda fraction: show_progress(fraction * len(corpus.pairs), len(corpus.pairs)),
            arguments.precision,
        )
    if arguments.json:
        print(json.dumps(msgspec.to_builtins(evaluation.to_json()), indent=2))
    else:
        print(*_format_report(evaluation, compares_models=len(model_paths) > 1), sep="\n")
    return 0


def _format_report(evaluation: Evaluation, compares_models: bool) -> Iterator[str]:
    rows = [
        (
            name,
            *_format_metric(result.bleu),
            *_format_metric(result.chrf),
            f"{result.sentences_per_second:,.0f}",
            f"{result.parameter_count:,}",
            f"{result.truncated_count:,}",
        )
        for name, result in evaluation.results.items()
    ]
    yield format_table([("model" if compares_models else "decoder", *_HEADINGS), *rows])
    yield (
        f"\n{len(evaluation.sources):,} sentences. ± is the 95% interval; "
        f"p is from a paired bootstrap test against {evaluation.baseline}."
    )
    yield from evaluation.notes
    yield f"BLEU|{evaluation.signatures['bleu']}"
    yield f"chrF2|{evaluation.signatures['chrf']}"
    if compares_models:
        for comparison in evaluation.get_comparisons(_PRINTED_DIFFERENCE_COUNT):
            yield from _format_comparison(comparison)


def _format_metric(result: MetricResult) -> tuple[str, str]:
    return str(result), "-" if result.p_value is None else f"{result.p_value:.3f}"


def _format_comparison(comparison: PairedComparison) -> Iterator[str]:
    yield f"\n{comparison.headline}. {comparison.summary}"
    if comparison.differences:
        yield "The sentences that changed most:"
    for difference in comparison.differences:
        outputs = zip(comparison.names, difference.chrf, difference.outputs, strict=True)
        rows = [("source", difference.source), ("reference", difference.references[0])]
        rows += [(f"{name} (chrF {chrf:.0f})", output) for name, chrf, output in outputs]
        yield f"\n{format_table(rows, text_column_count=2)}"
