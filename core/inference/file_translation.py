"""Translates a file: the one call that both front ends make."""

import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import batched
from pathlib import Path

from dragoman.core.common.atomic_write import check_writable, get_unique_path, write_atomically
from dragoman.core.common.errors import DragomanError
from dragoman.core.common.types import LanguagePair
from dragoman.core.documents.document import Document, DocumentOptions
from dragoman.core.documents.formats import DocumentFormat, detect_format
from dragoman.core.documents.loader import open_document
from dragoman.core.inference.results import TranslationResult
from dragoman.core.inference.text_translator import ProgressCallback
from dragoman.core.text.inline_tags import strip_tags
lazy from dragoman.core.inference.pipeline import Pipeline
lazy from dragoman.core.inference.resources.corrections import save_correction
lazy from dragoman.core.inference.stream_translation import format_truncation_warning

_UNITS_PER_CHUNK = 10_000  # Enough to fill batches with sentences of equal length.
_MAX_PARTIAL_PROGRESS = 0.99  # Retries follow the last batch, and 1 means that saving has begun.
_OUTPUT_SUFFIXES = {".pdf": ".docx", ".pot": ".po"}


@dataclass
class TranslatedDocument:
    document: Document
    languages: LanguagePair
    results: dict[str, TranslationResult]  # By text unit, in document order.
    output_path: Path | None = None
    _saved_state: tuple[int, int] | None = None

    @property
    def warnings(self) -> list[str]:
        warnings = list(self.document.warnings)
        if not self.results:
            warnings.append("The file has no text to translate.")
        if units := [unit for unit, result in self.results.items() if result.truncated]:
            warnings.append(self._format_truncation_warning(units))
        return warnings

    def to_bytes(self) -> bytes:
        return self.document.merge({unit: result.text for unit, result in self.results.items()})

    def save(self, output_path: Path) -> None:
        data = self.to_bytes()
        with write_atomically(output_path) as temporary_path:
            temporary_path.write_bytes(data)
        self.output_path, self._saved_state = output_path, _get_file_state(output_path)

    def apply_corrections(self, corrections: Mapping[str, str]) -> None:
        """Saves tagged translations, by text unit, in the memory and in the output file.

        If another program has changed that file, `output_path` becomes a new file beside it.
        """
        assert self.output_path
        for unit, text in corrections.items():
            self.results[unit] = replace(self.results[unit], text=text, truncated=False)
            if strip_tags(text).strip():
                save_correction(self.languages, unit, text)
        is_unchanged = _get_file_state(self.output_path) == self._saved_state
        self.save(self.output_path if is_unchanged else get_unique_path(self.output_path))

    def _format_truncation_warning(self, units: list[str]) -> str:
        if line_numbers := [n for unit in units if (n := self.document.line_numbers[unit])]:
            return format_truncation_warning(line_numbers)
        excerpt = textwrap.shorten(strip_tags(units[0]), 60, placeholder="…")
        others = f" and {len(units) - 1:,} more" * (len(units) > 1)
        return f"The translation reached the maximum output length in “{excerpt}”{others}."


def get_default_output_path(source_path: Path, languages: LanguagePair) -> Path:
    """An unused path beside the source: "name.fr.docx" for "name.docx" or "name.en.docx"."""
    source_tag, target_tag = (re.sub(r"[^\w-]+", "-", language) for language in languages)
    stem, suffix = source_path.stem, source_path.suffix
    if source_tag and suffix.lower() == f".{source_tag}":  # As in "corpus.en".
        suffix = ""
    stem = stem.removesuffix(f".{source_tag}") or stem
    suffix = _OUTPUT_SUFFIXES.get(suffix.lower(), suffix)
    return get_unique_path(source_path.with_name(f"{stem}.{target_tag or 'translated'}{suffix}"))


def check_paths(
    source_path: Path,
    output_path: Path | None,
    overwrite: bool = False,
    encoding: str | None = None,
) -> None:
    """Raises the errors of `translate_file` that can be found without loading a model."""
    document_format = detect_format(source_path, encoding)
    if output_path is None:
        if document_format.is_package:
            raise DragomanError(f"{source_path.name} is a binary file: name the output with --out.")
        return
    _check_output_suffix(source_path, document_format, output_path)
    if output_path.is_dir():
        raise DragomanError(f"The output path {output_path} is a directory.")
    if output_path.exists():
        if output_path.samefile(source_path):
            raise DragomanError(f"The output path {output_path} is the input file.")
        if not overwrite:
            raise DragomanError(f"{output_path} exists. Use --overwrite to replace it.")
    check_writable(output_path)


def translate_file(
    pipeline: Pipeline,
    source_path: Path,
    output_path: Path | None,
    decoder: str | None = None,
    beam_size: int = 1,
    report_progress: ProgressCallback = lambda fraction: None,
    *,
    options: DocumentOptions | None = None,
    overwrite: bool = False,
    with_confidence: bool = False,
) -> TranslatedDocument:
    """Writes `output_path` atomically. If it is None, the caller writes `to_bytes()` instead.

    If a file appears at `output_path` during the translation, the output gets a numbered name.
    """
    options = options or DocumentOptions()
    check_paths(source_path, output_path, overwrite, options.encoding)
    output_suffix = output_path.suffix if output_path else ""
    document = open_document(source_path, pipeline.languages, options, output_suffix)

    translated = TranslatedDocument(document, pipeline.languages, {})
    total_length, completed_length = sum(map(len, document.units)), 0
    for units in batched(document.units, _UNITS_PER_CHUNK, strict=False):
        length = sum(map(len, units))

        def report(fraction: float, start: int = completed_length, length: int = length) -> None:
            report_progress(min((start + fraction * length) / total_length, _MAX_PARTIAL_PROGRESS))

        results = pipeline.translate(
            units,
            decoder,
            beam_size,
            report,
            with_confidence=with_confidence,
            join_lines=not options.per_line,
        )
        translated.results.update(zip(units, results, strict=True))
        completed_length += length
    report_progress(1.0)  # The last opportunity to cancel.
    if output_path:
        translated.save(output_path if overwrite else get_unique_path(output_path))
    return translated


def _check_output_suffix(
    source_path: Path, document_format: DocumentFormat, output_path: Path
) -> None:
    """No format is converted into another, so a suffix must not claim that one is."""
    suffix = output_path.suffix.lower()
    if document_format is DocumentFormat.PDF:
        if suffix not in (".txt", ".docx"):
            raise DragomanError("The output for a PDF file must end in .txt or .docx.")
    elif suffix != source_path.suffix.lower():
        formats = [each for each in DocumentFormat if suffix in each.suffixes]
        if any(
            document_format.is_package or f.is_package or f is DocumentFormat.PDF for f in formats
        ):
            raise DragomanError(
                f"The translation of {source_path.name} keeps its format, and cannot be {suffix}."
            )


def _get_file_state(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.exists() else None
