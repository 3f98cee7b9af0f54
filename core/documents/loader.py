"""Opens a file with the filter of its format."""

from codecs import BOM_BE, BOM_LE, BOM_UTF8
from collections.abc import Callable
from functools import partial
from pathlib import Path

from dragoman.core.common.character_encoding import decode_text
from dragoman.core.common.types import LanguagePair
from dragoman.core.corpus.archives import check_size
from dragoman.core.documents.document import Document, DocumentOptions, Filter
from dragoman.core.documents.filter_context import FilterContext
from dragoman.core.documents.formats import DocumentFormat, detect_format, is_unfiltered
from dragoman.core.documents.limits import check_markup_size
lazy from dragoman.core.documents.catalogs.gettext_filter import rewrite_gettext
lazy from dragoman.core.documents.catalogs.qt_linguist import rewrite_qt_linguist
lazy from dragoman.core.documents.catalogs.xliff_filter import rewrite_xliff
lazy from dragoman.core.documents.office.parts import translate_office_package
lazy from dragoman.core.documents.office.word_export import create_docx
lazy from dragoman.core.documents.open_document_format import translate_open_document
lazy from dragoman.core.documents.package import rewrite_package
lazy from dragoman.core.documents.pdf import extract_pdf_text
lazy from dragoman.core.documents.plain_text import rewrite_plain_text
lazy from dragoman.core.documents.subtitles import TIMING_LINE, rewrite_subtitles
lazy from dragoman.core.documents.web.epub import translate_epub
lazy from dragoman.core.documents.web.html_filter import rewrite_html
lazy from dragoman.core.documents.web.markdown_filter import rewrite_markdown


def open_document(
    path: Path,
    languages: LanguagePair,
    options: DocumentOptions | None = None,
    output_suffix: str = "",
) -> Document:
    """`output_suffix` matters only for a PDF file, which becomes a Word file if it is ".docx"."""
    options = options or DocumentOptions()
    document_format = detect_format(path, options.encoding)
    file_size = path.stat().st_size
    check_size(path.name, file_size)
    warnings: list[str] = []
    if document_format is DocumentFormat.PDF:
        rewrite = _create_pdf_filter(path, output_suffix, warnings)
    else:
        if not document_format.is_package and document_format is not DocumentFormat.PLAIN_TEXT:
            check_markup_size(path.name, file_size)
        rewrite = _create_filter(path, document_format, options.encoding)
    if is_unfiltered(path, document_format):
        warnings.append(f"{path.name} was translated as plain text, keys and markup included.")
    return Document(path.name, rewrite, languages, options.per_line, tuple(warnings))


def _create_filter(path: Path, document_format: DocumentFormat, encoding: str | None) -> Filter:
    data = path.read_bytes()
    match document_format:
        case DocumentFormat.OFFICE:
            return partial(rewrite_package, translate_office_package, data)
        case DocumentFormat.OPEN_DOCUMENT:
            return partial(rewrite_package, translate_open_document, data)
        case DocumentFormat.EPUB:
            return partial(rewrite_package, translate_epub, data)
        case DocumentFormat.XLIFF:
            return partial(rewrite_xliff, data)
        case DocumentFormat.QT_LINGUIST:
            return partial(rewrite_qt_linguist, data)
    text = decode_text(data, encoding)
    # Some subtitle players recognize UTF-8 only by its byte-order mark.
    output_encoding = "utf-8-sig" if data.startswith((BOM_UTF8, BOM_LE, BOM_BE)) else "utf-8"
    match document_format:
        case DocumentFormat.HTML:
            return _bind_text(rewrite_html, text, output_encoding)
        case DocumentFormat.MARKDOWN:
            return _bind_text(rewrite_markdown, text, output_encoding)
        case DocumentFormat.SUBTITLES if TIMING_LINE.search(text) or text.startswith("WEBVTT"):
            return _bind_text(rewrite_subtitles, text, output_encoding)
        case DocumentFormat.GETTEXT if "msgid" in text:
            return _bind_text(rewrite_gettext, text)
    return _bind_text(rewrite_plain_text, text)


def _create_pdf_filter(path: Path, output_suffix: str, warnings: list[str]) -> Filter:
    pdf_text = extract_pdf_text(path.name, path.read_bytes())
    warnings.append("Only the text of a PDF file is translated: its layout is not kept.")
    if count := pdf_text.scanned_page_count:
        warnings.append(f"Pages without text, such as scans, were left out: {count:,}.")
    if output_suffix.lower() == ".docx":
        return partial(rewrite_package, translate_office_package, create_docx(pdf_text.paragraphs))
    return _bind_text(rewrite_plain_text, pdf_text.to_plain_text())


def _bind_text(
    rewrite: Callable[[str, FilterContext], str], text: str, encoding: str = "utf-8"
) -> Filter:
    return lambda context: rewrite(text, context).encode(encoding)
