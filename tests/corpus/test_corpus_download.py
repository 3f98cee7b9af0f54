import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from dragoman.core.common.errors import DragomanError, OperationCancelledError
from dragoman.core.corpus import download, limits
from dragoman.core.corpus.download import (
    fetch_corpus,
    get_d2l_download,
    get_tatoeba_download,
    is_cached,
)
from dragoman.core.corpus.loader import read_corpus


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requested_paths.append(self.path)
        status, body, length = self.server.responses.get(self.path, (404, b"", 0))
        self.send_response(status)
        if length is not None:
            self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.responses, server.requested_paths = {}, []
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(download, "BOOK_URL", f"{address}/book.zip")
        monkeypatch.setattr(download, "TATOEBA_URL", address)
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


@pytest.fixture
def serve_opus(server, create_zip):
    def serve(first="en", second="fr"):
        stem = f"Tatoeba.{first}-{second}"
        members = {f"{stem}.{first}": "First\n", f"{stem}.{second}": "Second\n"}
        body = create_zip({"README": "x", "LICENSE": "x", f"{stem}.xml": "<cesAlign/>", **members})
        server.responses[f"/{first}-{second}.txt.zip"] = 200, body, len(body)
        return body

    return serve


def list_cached_files(home):
    return list((home / "cache" / "corpora").iterdir())


def test_both_directions_share_one_download(server, serve_opus):
    size, reports = len(serve_opus()), []
    assert not is_cached(get_tatoeba_download("fr", "en"))
    assert not server.requested_paths
    corpus = read_corpus(
        fetch_corpus(
            get_tatoeba_download("French", "en-GB"), lambda *report: reports.append(report)
        )
    )
    assert (corpus.pairs, corpus.languages) == ([("Second", "First")], ("fr", "en"))
    assert reports == [(0, size), (size, size)]
    assert is_cached(get_tatoeba_download("en", "fr"))
    assert read_corpus(fetch_corpus(get_tatoeba_download("en", "fr"))).pairs == [
        ("First", "Second")
    ]
    assert server.requested_paths == ["/en-fr.txt.zip"]


@pytest.mark.parametrize(
    ("code", "first", "second"),
    [
        ("zh", "cmn", "en"),
        ("sw", "en", "swh"),
        ("ms", "en", "zsm"),
        ("ne", "en", "npi"),
        ("fil", "en", "tl"),
    ],
)
def test_download_url_uses_opus_language_code(serve_opus, code, first, second):
    serve_opus(first, second)
    corpus = read_corpus(fetch_corpus(get_tatoeba_download("en", code)))
    assert corpus.languages == ("en", code)
    assert corpus.pairs == [("First", "Second") if first == "en" else ("Second", "First")]


def test_d2l_corpus_checksum_is_verified(server, create_zip, monkeypatch, home):
    body = create_zip({"fra-eng/fra.txt": "Go.\tVa !\n", "fra-eng/_about.txt": "x"})
    server.responses["/book.zip"] = 200, body, len(body)
    with pytest.raises(DragomanError, match="damaged"):
        fetch_corpus(get_d2l_download())
    assert not list_cached_files(home)
    monkeypatch.setattr(download, "BOOK_SHA1", hashlib.sha1(body).hexdigest())
    assert read_corpus(fetch_corpus(get_d2l_download())).pairs == [("Go.", "Va !")]


@pytest.mark.parametrize(
    ("create_response", "expected_message"),
    [
        (lambda body: (404, b"", 0), "English-French does not exist"),
        (lambda body: (503, b"", 0), "error 503"),
        (lambda body: (200, body[:200], len(body)), "interrupted"),
        (lambda body: (200, body[:200], None), "damaged"),
        (lambda body: (200, body.replace(b"en-fr.fr", b"en-fr.f?", 1), len(body)), "damaged"),
        (lambda body: (200, b"<html>Sign in</html>", None), "damaged"),
        (lambda body: (200, body, limits.MAX_FILE_BYTES + 1), "over the limit"),
    ],
)
def test_invalid_response_is_reported_and_not_cached(
    server, serve_opus, home, create_response, expected_message
):
    server.responses["/en-fr.txt.zip"] = create_response(serve_opus())
    with pytest.raises(DragomanError, match=expected_message):
        fetch_corpus(get_tatoeba_download("en", "fr"))
    assert not list_cached_files(home)
    serve_opus()
    assert read_corpus(fetch_corpus(get_tatoeba_download("en", "fr"))).pairs == [
        ("First", "Second")
    ]


def test_cancelled_download_is_not_cached(serve_opus, home):
    def cancel(done, total):
        if done:
            raise OperationCancelledError

    serve_opus()
    with pytest.raises(OperationCancelledError):
        fetch_corpus(get_tatoeba_download("en", "fr"), cancel)
    assert not list_cached_files(home)


def test_timeout_is_reported_as_connection_error(server, monkeypatch):
    server.shutdown()
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.05)
    with pytest.raises(DragomanError, match="Check your internet connection"):
        fetch_corpus(get_d2l_download())


def test_unwritable_cache_is_reported(server, home):
    home.write_text("a file where the directory should be")
    with pytest.raises(DragomanError, match="Cannot save"):
        fetch_corpus(get_d2l_download())


@pytest.mark.parametrize(
    ("other", "expected_message"), [("Elvish", "has none"), ("English", "different")]
)
def test_tatoeba_requires_two_distinct_language_codes(other, expected_message):
    with pytest.raises(DragomanError, match=expected_message):
        get_tatoeba_download("en", other)
