"""`dragoman runs`"""

import json
from argparse import ArgumentParser, Namespace
from typing import Any

import msgspec

from dragoman.cli.progress_output import print_message
from dragoman.cli.table_output import format_table
from dragoman.core.training.run_store import StoredRun, list_runs

_HEADINGS = ("name", "started", "status", "recipe", "corpus", "best", "steps", "BLEU", "chrF")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print settings, scores and curves")


def run(arguments: Namespace) -> int:
    runs = list_runs()
    if arguments.json:
        print(json.dumps(msgspec.to_builtins(list(map(_convert_to_json, runs))), indent=2))
    elif runs:
        print(format_table([_HEADINGS, *map(_format_row, runs)], text_column_count=6))
    else:
        print_message("There are no runs yet. Start one with `dragoman train`.")
    return 0


def _format_row(stored_run: StoredRun) -> tuple[str, ...]:
    scores = stored_run.scores
    best = max(scores, key=lambda decoder: (scores[decoder].chrf, decoder), default=None)
    return (
        stored_run.name,
        f"{stored_run.started_at:%Y-%m-%d %H:%M}",
        stored_run.status,
        str(stored_run.metadata.options.recipe),
        stored_run.corpus_name,
        best or "-",
        f"{stored_run.metadata.step:,}",
        f"{scores[best].bleu:.1f}" if best else "-",
        f"{scores[best].chrf:.1f}" if best else "-",
    )


def _convert_to_json(stored_run: StoredRun) -> dict[str, Any]:
    metadata = stored_run.metadata
    return {
        "name": stored_run.name,
        "directory": str(stored_run.directory),
        "started": stored_run.started_at.astimezone().isoformat(timespec="seconds"),
        "status": stored_run.status,
        "resumable": stored_run.is_resumable,
        "corpus": stored_run.corpus_name,
        "model": metadata.stored_model_path,
        "steps": metadata.step,
        "seconds": metadata.elapsed_seconds,
        "settings": stored_run.settings,
        "parameters": metadata.parameter_counts,
        "scores": stored_run.scores,
        "base_comparison": metadata.base_comparison,
        "messages": metadata.messages,
        "loss_curve": [
            {"step": point.step, "epoch": point.epoch, "losses": point.losses}
            for point in metadata.loss_history
        ],
        "score_curve": [
            {"step": each.step, "decoder": each.decoder, "loss": each.loss, "score": each.score}
            for each in metadata.validation_results
        ],
    }
