import hashlib
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from training_driver import TrainingDriver, click, get_cells
from window_driver import wait_until

from dragoman.core.corpus import download
from dragoman.gui.train.goals import STUDY
from dragoman.gui.workers import Worker


def create_zip(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return buffer.getvalue()


D2L_ZIP = create_zip({"fra-eng/fra.txt": "Go.\tVa !\n"})
TATOEBA_ZIP = create_zip({"Tatoeba.de-en.de": "Hund\n", "Tatoeba.de-en.en": "Dog\n"})
# The body and the declared length, by path.
RESPONSES = {
    "/d2l.zip": (D2L_ZIP, None),
    "/de-en.txt.zip": (TATOEBA_ZIP, None),
    "/en-es.txt.zip": (D2L_ZIP[:20], len(D2L_ZIP)),
    "/en-it.txt.zip": (b"<html>Sign in</html>", None),
    "/en-pt.txt.zip": (bytes(200_000), 1_000_000),
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requested_paths.append(self.path)
        body, length = RESPONSES.get(self.path, (b"", 0))
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(length or len(body)))
        self.end_headers()
        self.wfile.write(body)
        self.server.close_allowed.wait(30)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requested_paths, server.close_allowed = [], threading.Event()
        server.close_allowed.set()
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(download, "BOOK_URL", f"{url}/d2l.zip")
        monkeypatch.setattr(download, "BOOK_SHA1", hashlib.sha1(D2L_ZIP).hexdigest())
        monkeypatch.setattr(download, "TATOEBA_URL", url)
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.close_allowed.set()
        server.shutdown()
        thread.join()


@pytest.fixture
def driver(server, window):
    driver = TrainingDriver(window)
    driver.open_goal(STUDY).corpora.download_action.trigger()
    return driver


@pytest.fixture
def dialog(driver):
    return driver.page.corpora.download_dialog


def download_tatoeba(dialog, target_language):
    click(dialog.tatoeba_option)
    dialog.languages[1].select_language(target_language)
    click(dialog.download_button)


def wait_until_downloaded(driver, dialog):
    wait_until(lambda: not dialog.worker.is_busy)
    driver.wait_until_corpora_read()


def test_d2l_corpus_is_fetched_once_and_only_on_request(driver, dialog, server):
    assert "CC BY 2.0 FR" in dialog.license.text()
    assert not server.requested_paths
    for _ in range(2):
        click(dialog.download_button)
        wait_until_downloaded(driver, dialog)
        assert get_cells(driver.corpus_view.preview) == [["Go.", "Va !"]]
        driver.page.corpora.download_action.trigger()
        assert "already" in dialog.status.text()
    assert server.requested_paths == ["/d2l.zip"]


def test_failures_are_reported_and_another_language_can_be_tried(driver, dialog):
    for language, expected in [("zu", "not exist"), ("es", "interrupted"), ("it", "damaged")]:
        download_tatoeba(dialog, language)
        wait_until_downloaded(driver, dialog)
        assert expected in dialog.status.text()
    download_tatoeba(dialog, "de")
    wait_until_downloaded(driver, dialog)
    assert not dialog.isVisible()
    assert get_cells(driver.corpus_view.preview) == [["Dog", "Hund"]]


def test_download_shows_progress_and_can_be_cancelled(driver, dialog, server, home):
    server.close_allowed.clear()
    download_tatoeba(dialog, "pt")
    wait_until(lambda: dialog.status.text() == "0.2 MB of 1.0 MB")
    assert dialog.progress.value() > 0
    click(dialog.cancel_button)
    assert not dialog.worker.is_busy
    server.close_allowed.set()
    Worker.cancel_and_join_all()
    assert not list((home / "cache" / "corpora").iterdir())
    assert driver.corpus_view.corpus.name == "Starter corpus"
