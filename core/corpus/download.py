"""Public corpora, downloaded on request to the cache directory."""

import hashlib
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

lazy import requests

from dragoman.core.common.directories import get_cache_directory
from dragoman.core.common.errors import DragomanError
from dragoman.core.common.languages import get_language_code, get_language_name, is_same_language
from dragoman.core.common.types import LanguagePair
from dragoman.core.corpus.archives import check_size, extract_files
from dragoman.core.corpus.corpus import CorpusReadOptions

BOOK_URL = "https://d2l-data.s3-accelerate.amazonaws.com/fra-eng.zip"
BOOK_SHA1 = "94646ad1522d915e7b0f9296181140edcf86a4f5"
TATOEBA_URL = "https://object.pouta.csc.fi/OPUS-Tatoeba/v2023-04-12/moses"
TIMEOUT_SECONDS = 15.0

_LICENCE = "Sentences by the contributors of tatoeba.org, under the licence CC BY 2.0 FR"
# OPUS lists these languages under another code, mostly that of their standard variety.
_OPUS_CODES = {
    "fa": "pes",
    "fil": "tl",
    "ms": "zsm",
    "ne": "npi",
    "no": "nb",
    "sw": "swh",
    "zh": "cmn",
}
_CHUNK_BYTES = 1 << 15


@dataclass(frozen=True)
class CorpusDownload:
    name: str
    url: str
    licence: str
    languages: LanguagePair
    file_name: str
    sha1: str | None = None

    @property
    def path(self) -> Path:
        return get_cache_directory() / "corpora" / self.file_name


def get_d2l_download() -> CorpusDownload:
    """The English-French pairs that Dive into Deep Learning trains on."""
    licence = f"{_LICENCE}, by way of manythings.org and Dive into Deep Learning."
    name = "The book's English-French corpus"
    return CorpusDownload(name, BOOK_URL, licence, ("en", "fr"), "fra-eng.zip", BOOK_SHA1)


def get_tatoeba_download(source: str, target: str) -> CorpusDownload:
    """Accepts language codes or names. Both directions share one file."""
    languages = _require_language_code(source), _require_language_code(target)
    if is_same_language(*languages):
        raise DragomanError("Choose two different languages.")
    code_pair = "-".join(sorted(_OPUS_CODES.get(code, code) for code in languages))
    return CorpusDownload(
        name=f"Tatoeba {get_language_name(source)}-{get_language_name(target)}",
        url=f"{TATOEBA_URL}/{code_pair}.txt.zip",
        licence=f"{_LICENCE}, by way of OPUS (opus.nlpl.eu).",
        languages=languages,
        file_name=f"Tatoeba.{code_pair}.zip",
    )


def is_cached(download: CorpusDownload) -> bool:
    return download.path.is_file()


def fetch_corpus(
    download: CorpusDownload,
    report_progress: Callable[[int, int], None] = lambda *byte_counts: None,
) -> CorpusReadOptions:
    """`report_progress` receives the received and total bytes (0 if unknown), and may raise."""
    if not is_cached(download):
        directory = download.path.parent
        try:
            directory.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=directory) as temporary_directory:
                temporary_path = Path(temporary_directory, download.file_name)
                _download_file(download, temporary_path, report_progress)
                if not _verify_checksum(download, temporary_path):
                    raise DragomanError(f"{download.name} was damaged in transfer. Try again.")
                temporary_path.replace(download.path)
        except OSError as error:
            raise DragomanError(f"Cannot save to {directory}: {error.strerror or error}.") from None
    return CorpusReadOptions((download.path,), languages=download.languages)


def _require_language_code(language: str) -> str:
    if code := get_language_code(language):
        return code
    raise DragomanError(f'Tatoeba identifies languages by code, and "{language}" has none.')


def _download_file(
    download: CorpusDownload, path: Path, report_progress: Callable[[int, int], None]
) -> None:
    host = urlsplit(download.url).hostname
    try:
        response = requests.get(download.url, stream=True, timeout=TIMEOUT_SECONDS)
    except requests.RequestException:
        raise DragomanError(f"Cannot reach {host}. Check your internet connection.") from None
    with response, path.open("wb") as file:
        if response.status_code == requests.codes.not_found:
            raise DragomanError(f"{download.name} does not exist at {host}.")
        if not response.ok:
            raise DragomanError(
                f"{host} returned HTTP error {response.status_code}. Try again later."
            )
        content_length = response.headers.get("Content-Length", "")
        total_bytes = int(content_length) if content_length.isdecimal() else 0
        check_size(download.name, total_bytes)
        report_progress(0, total_bytes)
        try:
            for chunk in response.iter_content(_CHUNK_BYTES):
                file.write(chunk)
                check_size(download.name, file.tell())
                report_progress(file.tell(), total_bytes)
        except requests.RequestException:
            raise DragomanError(
                f"The download of {download.name} was interrupted. Try again."
            ) from None


def _verify_checksum(download: CorpusDownload, path: Path) -> bool:
    """Without a published checksum, extraction verifies the archive's own CRCs."""
    if download.sha1:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha1").hexdigest() == download.sha1
    try:
        return extract_files(path).member_name is not None  # A login page has none.
    except DragomanError:
        return False
