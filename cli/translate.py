"""`dragoman translate`"""

import os
import shlex
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from dragoman.cli.arguments import (
    add_decoder_argument,
    add_encoding_argument,
    add_languages_argument,
    add_model_arguments,
)
from dragoman.cli.input_loading import get_languages, resolve_model_argument
from dragoman.cli.progress_output import open_progress_bar, print_message
from dragoman.core.common import hardware
from dragoman.core.common.atomic_write import write_atomically
from dragoman.core.common.errors import DragomanError
from dragoman.core.common.types import LanguagePair
from dragoman.core.corpus.corpus import AmbiguousCorpusError, Corpus, CorpusReadOptions
from dragoman.core.corpus.loader import read_corpus
from dragoman.core.documents.document import DocumentOptions
from dragoman.core.inference.file_translation import check_paths, translate_file
from dragoman.core.inference.line_reader import LineReader
from dragoman.core.inference.oov_warnings import get_oov_warning
from dragoman.core.inference.pipeline import Pipeline, load_pipeline
from dragoman.core.inference.resources.loading import build_glossary, build_memory
from dragoman.core.inference.stream_translation import (
    LineStreamTranslator,
    format_truncation_warning,
)
from dragoman.core.inference.translator import Translator
from dragoman.core.models.metadata import format_direction
from dragoman.core.models.routes import find_installed_route
from dragoman.core.models.serialization import load_model


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, nargs="?", metavar="FILE", help="a document; else standard input")
    add("--out", type=Path, metavar="PATH", help="the output file; else standard output")
    add("--overwrite", action="store_true", help="replace an existing output file")
    add_model_arguments(parser)
    add_decoder_argument(parser, "the model's best unless named")
    add_languages_argument(parser)
    for flag, content in [("--glossary", "terms"), ("--memory", "approved sentences")]:
        description = f"a file of {content} with their translations; repeatable"
        add(flag, type=Path, action="append", default=[], metavar="DATA", help=description)
    add("--per-line", action="store_true", help="never join hard-wrapped lines")
    add_encoding_argument(parser)
    add("--precision", choices=["int8", "float32"], help="of the matrix products")


def run(options: Namespace) -> int:
    hardware.set_thread_count(hardware.get_max_thread_count())
    if options.file and str(options.file) != "-":
        check_paths(options.file, options.out, options.overwrite, options.encoding)
        _check_output_is_not_input(options)
        _translate_document(_load_pipeline(options), options)
    else:
        _check_output_is_not_input(options)
        if options.out and options.out.exists() and not options.overwrite:
            raise DragomanError(f"{options.out} exists. Use --overwrite to replace it.")
        # The interpreter aborts at exit if a daemon thread holds the buffered stream's lock.
        stream = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
        reader = LineReader(stream.read, options.encoding)
        _translate_stream(_load_pipeline(options), reader, options)
    return 0


def _check_output_is_not_input(options: Namespace) -> None:
    if not (options.out and options.out.exists()):
        return
    paths = [*options.glossary, *options.memory, *([Path(options.model)] if options.model else [])]
    input_statuses = [path.stat() for path in paths if path.exists()]
    with suppress(OSError):  # Standard input may have no file descriptor.
        input_statuses.append(os.fstat(sys.stdin.fileno()))
    if any(os.path.samestat(options.out.stat(), status) for status in input_statuses):
        raise DragomanError(f"The output path {options.out} is an input of this command.")


def _load_pipeline(options: Namespace) -> Pipeline:
    languages = get_languages(options)
    if languages and options.model is None:
        pipeline = _load_installed_route(languages, options)
    else:
        model = load_model(resolve_model_argument(options.model), languages)
        pipeline = Pipeline([Translator(model, options.precision)])
    pipeline.translators[-1].model.metadata.resolve_decoder(options.decoder)
    languages = languages or pipeline.languages
    return Pipeline(
        pipeline.translators,
        build_memory(_read_corpora(options.memory, languages), languages)
        if options.memory
        else None,
        build_glossary(_read_corpora(options.glossary, languages)),
    )


def _load_installed_route(languages: LanguagePair, options: Namespace) -> Pipeline:
    route = find_installed_route(languages)
    if route is None:
        raise DragomanError(
            f"No installed model translates {format_direction(languages)}."
            f" Install one with: dragoman models install --languages {shlex.join(languages)}"
        )
    if route.is_pivot:
        print_message(f"Translating by pivot: {route}.")
    return load_pipeline(route, precision=options.precision)


def _read_corpora(paths: Iterable[Path], languages: LanguagePair) -> Iterator[Corpus]:
    for path in paths:
        try:
            corpus = read_corpus(CorpusReadOptions((path,), languages=languages))
        except AmbiguousCorpusError as error:
            raise DragomanError(
                f"{path.name}: {error} Extract the pairs with `dragoman pairs` first."
            ) from None
        for line in corpus.format_skipped_rows():
            print_message(f"{path.name}: {line}")
        yield corpus


def _translate_document(pipeline: Pipeline, options: Namespace) -> None:
    with open_progress_bar("Translating", "%") as show_progress:
        translated = translate_file(
            pipeline,
            options.file,
            options.out,
            options.decoder,
            options.beam,
            lambda fraction: show_progress(100 * fraction, 100),
            options=DocumentOptions(options.per_line, options.encoding),
            overwrite=options.overwrite,
        )
    if options.out is None:
        sys.stdout.buffer.write(translated.to_bytes())
    _print_oov_warning(pipeline, "\n".join(translated.document.units[:100]))
    for warning in translated.warnings:
        print_message(warning)


def _translate_stream(pipeline: Pipeline, reader: LineReader, options: Namespace) -> None:
    translator = LineStreamTranslator(pipeline, options.decoder, options.beam, not options.per_line)
    has_warned = False
    with _open_output(options.out) as output:
        for batch in reader:
            with open_progress_bar("Translating", "%") as show_progress:
                text = translator.translate_batch(batch, lambda f: show_progress(100 * f, 100))
            output.write(text)
            output.flush()
            has_warned = has_warned or _print_oov_warning(pipeline, batch.text)
            if translator.truncated_line_numbers:
                print_message(format_truncation_warning(translator.truncated_line_numbers))
                translator.truncated_line_numbers.clear()


@contextmanager
def _open_output(path: Path | None) -> Iterator[TextIO]:
    if path is None:
        yield sys.stdout
        return
    with write_atomically(path) as temporary_path, temporary_path.open("w", -1, "utf-8") as file:
        yield file


def _print_oov_warning(pipeline: Pipeline, text: str) -> bool:
    warning = get_oov_warning(pipeline.translators[0].model, text)
    if warning:
        print_message(warning.text)
    return bool(warning)
