"""The entry point for reading a corpus in any format."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from dragoman import assets
from dragoman.core.common.character_encoding import EncodingError
from dragoman.core.common.errors import DragomanError
from dragoman.core.corpus.anki import read_anki
from dragoman.core.corpus.archives import ExtractedFiles, InputFile, extract_files
from dragoman.core.corpus.corpus import (
    AmbiguousCorpusError,
    AvailableReadOptions,
    Corpus,
    CorpusReadOptions,
)
from dragoman.core.corpus.delimited import read_delimited
from dragoman.core.corpus.filename_languages import parse_language_pair
from dragoman.core.corpus.format_detection import SUFFIXES, CorpusFormat, detect_format
from dragoman.core.corpus.gettext_catalogs import read_po
from dragoman.core.corpus.identifiers import skip_message_keys
from dragoman.core.corpus.json_records import read_json
from dragoman.core.corpus.language_selection import resolve_direction
from dragoman.core.corpus.moses_reader import read_aligned_files
from dragoman.core.corpus.pair_cleaning import (
    ParsedFile,
    ProgressCallback,
    collect_pairs,
    track_progress,
)
from dragoman.core.corpus.path_grouping import is_monolingual
from dragoman.core.corpus.qt_catalogs import parse_qt_catalog
from dragoman.core.corpus.tbx import parse_tbx
from dragoman.core.corpus.tmx import parse_tmx
from dragoman.core.corpus.translation_units import read_units
from dragoman.core.corpus.workbooks import read_workbook
from dragoman.core.corpus.xliff import parse_xliff

STARTER_READ_OPTIONS = CorpusReadOptions((assets.STARTER_CORPUS,), languages=("en", "fr"))
FILE_SUFFIXES = (*SUFFIXES, ".zip", ".gz")

_MEMORY_PARSERS = {CorpusFormat.TMX: parse_tmx, CorpusFormat.TBX: parse_tbx}
_CATALOG_PARSERS = {CorpusFormat.XLIFF: parse_xliff, CorpusFormat.QT_LINGUIST: parse_qt_catalog}


def read_corpus(
    options: CorpusReadOptions, report_progress: ProgressCallback = lambda row_count: None
) -> Corpus:
    """`report_progress` is called every few thousand rows, and may raise to cancel."""
    report_progress = _make_progress_monotonic(report_progress)
    extracted = _extract_corpus_files(options)
    with _complete_ambiguity_errors(extracted):
        parsed = _parse_member(extracted, options, report_progress)
        is_swapped, languages = resolve_direction(parsed.languages, options)
        pairs, skipped = collect_pairs(track_progress(parsed.rows, report_progress), is_swapped)
    is_starter = options.paths == STARTER_READ_OPTIONS.paths
    corpus = Corpus(
        "Starter corpus" if is_starter else " + ".join(path.name for path in options.paths),
        pairs,
        languages,
        skipped,
        replace(options, member_name=parsed.member_name, columns=parsed.columns),
        parsed.available_options,
        parsed.encoding or options.encoding,
    )
    if not pairs:
        problem = f"{corpus.name} contains no sentence pairs"
        raise DragomanError(". ".join([problem, *corpus.format_skipped_rows()]))
    return corpus


def _extract_corpus_files(options: CorpusReadOptions) -> ExtractedFiles:
    if len(options.paths) == 1:
        return extract_files(options.paths[0], options.member_name)
    files = [*extract_files(path).files for path in options.paths]
    if len(files) != 2:
        raise DragomanError("A corpus is one file of pairs, or two aligned files.")
    for file in files:
        if not is_monolingual(file):
            raise DragomanError(
                f"{file.name} is a corpus of its own, not one of two aligned files."
            )
    return ExtractedFiles(files)


def _make_progress_monotonic(report_progress: ProgressCallback) -> ProgressCallback:
    """Some formats iterate over their rows twice."""
    max_row_count = 0

    def report_maximum(row_count: int) -> None:
        nonlocal max_row_count
        max_row_count = max(max_row_count, row_count)
        report_progress(max_row_count)

    return report_maximum


@contextmanager
def _complete_ambiguity_errors(extracted: ExtractedFiles) -> Iterator[None]:
    """Turns an encoding error into a missing option, and adds the archive's member names."""
    member_names = extracted.available_member_names
    try:
        yield
    except EncodingError as error:
        available_options = AvailableReadOptions(member_names)
        raise AmbiguousCorpusError(error.cause, available_options, "encoding") from None
    except AmbiguousCorpusError as error:
        if len(member_names) > 1:
            if error.missing_option == "part":
                message = f"{extracted.member_name} has several sheets. Extract it to choose one."
                raise DragomanError(message) from None
            error.available_options = replace(error.available_options, member_names=member_names)
        raise


def _parse_member(
    extracted: ExtractedFiles, options: CorpusReadOptions, report_progress: ProgressCallback
) -> ParsedFile:
    """`options.member_name` is a member of a zip that has several, and otherwise a sheet."""
    if options.member_name == extracted.member_name:
        options = replace(options, member_name=None)
    file, *aligned_files = extracted.files
    if aligned_files:
        parsed = read_aligned_files(file, aligned_files[0], options.encoding)
    else:
        parsed = _parse_file(file, options, report_progress)
        if not any(parsed.languages):
            parsed = replace(
                parsed, languages=parse_language_pair(file.name, options.paths[0].name)
            )
    member_names = extracted.available_member_names
    if parsed.member_name and len(member_names) < 2:
        return parsed
    available_options = replace(parsed.available_options, member_names=member_names)
    return replace(parsed, member_name=extracted.member_name, available_options=available_options)


def _parse_file(
    file: InputFile, options: CorpusReadOptions, report_progress: ProgressCallback
) -> ParsedFile:
    corpus_format = detect_format(file)
    if parse_memory := _MEMORY_PARSERS.get(corpus_format):
        return read_units(parse_memory(file, options.encoding), options, report_progress)
    if parse_catalog := _CATALOG_PARSERS.get(corpus_format):
        parsed = read_units(parse_catalog(file, options.encoding), options, report_progress)
        return replace(parsed, rows=skip_message_keys(parsed.rows))
    if corpus_format is CorpusFormat.WORKBOOK:
        return read_workbook(file, options)
    if corpus_format is CorpusFormat.OTHER_MARKUP:
        raise DragomanError(f"{file.name} is a web page, or XML other than TMX, XLIFF, TBX or TS.")
    text = file.open_text(options.encoding)
    match corpus_format:
        case CorpusFormat.ANKI:
            parsed = read_anki(text.read_lines(), options)
        case CorpusFormat.JSON:
            parsed = read_json(text, file.name, options)
        case CorpusFormat.PO:
            parsed = read_po(text.read_lines(), file.name)
        case _:
            parsed = read_delimited(text.read_lines(), file.suffix, options)
    return replace(parsed, encoding=text.encoding)
