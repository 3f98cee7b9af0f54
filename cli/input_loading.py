"""Loads the corpora and resolves the models that the arguments name."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from dragoman import assets
from dragoman.cli.progress_output import open_progress_bar, print_message
from dragoman.core.common.errors import DragomanError
from dragoman.core.common.types import LanguagePair
from dragoman.core.corpus.corpus import (
    AmbiguousCorpusError,
    Corpus,
    CorpusReadOptions,
    MissingOption,
)
from dragoman.core.corpus.loader import read_corpus
from dragoman.core.corpus.path_grouping import group_corpus_paths
from dragoman.core.models.hub import resolve_model_path

_ADVICE: dict[MissingOption, str] = {
    "part": "Use --part NAME.",
    "columns": "Use --columns I J.",
    "languages": "Use --languages SRC TGT.",
    "encoding": "Save the file as UTF-8, or use --encoding NAME.",
}


def load_corpora(paths: Sequence[Path], arguments: Namespace) -> list[Corpus]:
    """One corpus per file, except that two aligned files are one."""
    return [load_corpus(group, arguments) for group in group_corpus_paths(paths)]


def load_corpus(paths: Sequence[Path], arguments: Namespace) -> Corpus:
    """Reports the skipped rows on standard error."""
    read_options = CorpusReadOptions(
        tuple(paths),
        arguments.part,
        arguments.columns and tuple(arguments.columns),
        get_languages(arguments),
        arguments.swap,
        arguments.encoding,
    )
    try:
        corpus = read_corpus(read_options)
    except AmbiguousCorpusError as error:
        name = " + ".join(path.name for path in paths)
        message = str(error) if str(error).startswith(name) else f"{name}: {error}"
        raise DragomanError(f"{message} {_ADVICE[error.missing_option]}") from None
    for line in corpus.format_skipped_rows():
        print_message(line)
    return corpus


def resolve_model_argument(name: str | None) -> Path:
    """Naming a model on the hub is consent to download it."""
    if name is None:
        return assets.BUNDLED_MODEL
    with open_progress_bar("Downloading", "B") as report_progress:
        return resolve_model_path(name, report_progress)


def get_languages(arguments: Namespace) -> LanguagePair | None:
    return (arguments.languages[0], arguments.languages[1]) if arguments.languages else None
