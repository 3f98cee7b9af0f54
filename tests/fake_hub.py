"""A loopback server with the Hugging Face Hub's API, and tiny models for it to serve.

Importing this module blocks the real hub and its cache, in subprocesses too, unless
DRAGOMAN_TEST_HUB=1.
"""

import hashlib
import json
import os
import shutil
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import urlsplit

import pytest
from stored_fixtures import VERSION_1_MODELS

from dragoman.core.models import hub_client

REVISION = "abc123"
LISTING = ""  # The file name under which a request for a model's listing is recorded.

if os.environ.get("DRAGOMAN_TEST_HUB") != "1":
    os.environ |= {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(VERSION_1_MODELS / "no-hub-cache")}


def copy_published_model(family, directory):
    """A tiny English-French "marian", or a "t5" that also has German, without dragoman.json."""
    source = VERSION_1_MODELS / f"fine-tuned {family}.dragoman"
    return shutil.copytree(source, directory, ignore=shutil.ignore_patterns("dragoman.json"))


class Request(NamedTuple):
    hub_name: str
    file_name: str
    offset: int
    token: str | None


class Fault(NamedTuple):
    """Replaces one response with an HTTP error, or truncates or corrupts its body."""

    status: int = 0
    headers: tuple = ()
    sent_fraction: float = 1.0
    is_corrupt: bool = False


class FakeHub(ThreadingHTTPServer):
    daemon_threads = False

    def __init__(self, directory):
        super().__init__(("127.0.0.1", 0), _RequestHandler)
        self.directory = directory
        self.models = {}  # Directories by hub name.
        self.requests = []
        self.faults = defaultdict(list)  # By file name. Each request consumes one.
        self.gated_names = set()
        self.valid_token = "valid-token"
        self.supports_ranges = True
        self.lists_checksums = True  # A mirror sends them only as ETags.
        self.weights_released = threading.Event()  # The second half of any weights waits for it.
        self.weights_released.set()

    def publish(self, hub_name, family):
        self.models[hub_name] = copy_published_model(family, self.directory / hub_name)
        return self.models[hub_name]

    def list_weight_requests(self):
        return [r for r in self.requests if r.file_name.endswith((".bin", ".safetensors"))]

    def handle_error(self, request, client_address):
        """A client that cancels closes its connection."""

    def close(self):
        self.weights_released.set()
        self.shutdown()
        self.server_close()


class _RequestHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, urlsplit(self.path).path.removeprefix("/api/models")
        hub_name, _, file_name = path[1:].partition(f"/resolve/{REVISION}/")
        offset = int(self.headers.get("Range", "0").removeprefix("bytes=").removesuffix("-"))
        token = self.headers.get("Authorization", "").removeprefix("Bearer ") or None
        hub.requests.append(Request(hub_name, file_name, offset, token))
        fault = hub.faults[file_name].pop(0) if hub.faults[file_name] else Fault()
        if token not in (None, hub.valid_token):
            self._send_headers(
                401, {"X-Error-Message": "Invalid credentials in Authorization header"}
            )
        elif fault.status:
            self._send_headers(fault.status, dict(fault.headers))
        elif hub_name not in hub.models:  # 401, because a private model is indistinguishable.
            self._send_headers(401, {"X-Error-Message": "Invalid username or password."})
        elif file_name == LISTING:
            self._send_listing(hub_name)
        elif hub_name in hub.gated_names and not token:
            self._send_headers(401, {"X-Error-Code": "GatedRepo"})
        else:
            self._send_file(hub.models[hub_name] / file_name, offset * hub.supports_ranges, fault)

    def log_message(self, *arguments):
        pass

    def _send_headers(self, status, headers=(), content_length=0):
        self.send_response(status)
        for name, value in {**dict(headers), "Content-Length": content_length}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def _send_listing(self, hub_name):
        siblings = list(map(_describe_file, self.server.models[hub_name].iterdir()))
        if not self.server.lists_checksums:
            siblings = [{key: file[key] for key in ("rfilename", "size")} for file in siblings]
        body = json.dumps({"id": hub_name, "sha": REVISION, "siblings": siblings}).encode()
        self._send_headers(200, content_length=len(body))
        self.wfile.write(body)

    def _send_file(self, path, offset, fault):
        body = path.read_bytes()[offset:]
        description = _describe_file(path)
        etag = description["lfs"]["sha256"] if "lfs" in description else description["blobId"]
        self._send_headers(206 if offset else 200, {"ETag": f'"{etag}"'}, len(body))
        if fault.is_corrupt:
            body = body[:-1] + bytes([body[-1] ^ 1])
        body = body[: round(len(body) * fault.sent_fraction)]
        self.wfile.write(body[: len(body) // 2])
        if path.suffix in (".bin", ".safetensors"):
            self.server.weights_released.wait()
        self.wfile.write(body[len(body) // 2 :])


def _describe_file(path):
    content = path.read_bytes()
    blob_id = hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()
    description = {"rfilename": path.name, "size": len(content), "blobId": blob_id}
    if path.suffix in (".bin", ".safetensors"):
        lfs = {
            "size": len(content),
            "sha256": hashlib.sha256(content).hexdigest(),
            "pointerSize": 130,
        }
        description |= {"lfs": lfs, "blobId": "0" * 40}  # That of the pointer file.
    return description


@pytest.fixture
def fake_hub(monkeypatch, tmp_path):
    """The running server. huggingface_hub reaches only it, with an empty cache and no token."""
    from huggingface_hub import constants

    hub = FakeHub(tmp_path / "published")
    monkeypatch.setattr(constants, "ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub-cache"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "token"))
    monkeypatch.delenv("HF_TOKEN", raising=False)
    monkeypatch.setattr(hub_client, "RETRY_DELAYS_SECONDS", (0.01, 0.01))
    thread = threading.Thread(target=hub.serve_forever, args=[0.01])
    thread.start()
    yield hub
    hub.close()
    thread.join()
