"""Requests to the Hugging Face Hub, with retries and one-line errors.

Files are streamed through huggingface_hub's session. Its `hf_hub_download` deletes a partial
file when it fails or is cancelled, verifies no checksum, and cannot be cancelled during a backoff.
"""

import hashlib
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

lazy import httpx2
lazy from huggingface_hub import HfApi, get_session, get_token, hf_raise_for_status
lazy from huggingface_hub.errors import (
    GatedRepoError,
    HfHubHTTPError,
    HFValidationError,
    OfflineModeIsEnabled,
)

from dragoman.core.common.errors import DragomanError

TIMEOUT_SECONDS = 15.0
RETRY_DELAYS_SECONDS = (1.0, 2.0, 4.0, 8.0)
_MAX_RETRY_AFTER_SECONDS = 60
_POLL_INTERVAL_SECONDS = 0.1


class DownloadInterruptedError(DragomanError):
    """A temporary failure. What was received is kept, and the next attempt resumes from it."""


@dataclass
class RemoteFile:
    name: str
    size_bytes: int
    sha256: str | None  # Of a file in large file storage.
    git_blob_id: str | None  # Otherwise, the SHA-1 of the file as a Git object.

    def is_intact(self, path: Path) -> bool:
        if path.stat().st_size != self.size_bytes:
            return False
        expected_digest = self.sha256 or self.git_blob_id
        if not expected_digest:  # A mirror may publish none for a small file.
            return True
        hasher = hashlib.sha256() if self.sha256 else hashlib.sha1(b"blob %d\0" % self.size_bytes)
        with path.open("rb") as file:
            return hashlib.file_digest(file, lambda: hasher).hexdigest() == expected_digest


class HubRepository:
    """One revision of a model on the hub. `raise_if_cancelled` is polled during a backoff."""

    def __init__(self, hub_name: str, raise_if_cancelled: Callable[[], None]) -> None:
        self.hub_name, self._raise_if_cancelled = hub_name, raise_if_cancelled
        self._api = HfApi()
        self._is_token_rejected = False
        self._resumed_byte_count = 0
        listing = self._request(
            lambda: self._api.model_info(
                hub_name, files_metadata=True, timeout=TIMEOUT_SECONDS, token=self._get_token()
            )
        )
        self.revision = listing.sha or "main"
        self.files = {
            file.rfilename: RemoteFile(
                file.rfilename, file.size or 0, file.lfs.sha256 if file.lfs else None, file.blob_id
            )
            for file in listing.siblings or ()
        }

    def read_file(self, name: str) -> bytes:
        def read() -> bytes:
            with self._open_stream(name, 0) as response:
                return response.read()

        return self._request(read)

    def download_file(self, name: str, path: Path, report_size: Callable[[int], None]) -> None:
        """Resumes from what `path` already holds. `report_size` receives the size of `path`."""
        remote_file = self.files[name]

        def append_remainder() -> None:
            with path.open("ab") as file:
                if file.tell() >= remote_file.size_bytes:
                    return
                with self._open_stream(name, file.tell()) as response:
                    remote_file.sha256 = remote_file.sha256 or _parse_sha256_etag(response)
                    is_resumed = response.status_code == HTTPStatus.PARTIAL_CONTENT
                    if not is_resumed:
                        file.seek(0)
                        file.truncate()
                    for chunk in response.iter_bytes():
                        file.write(chunk)
                        if file.tell() > remote_file.size_bytes:
                            return
                        if is_resumed:
                            self._resumed_byte_count += len(chunk)
                        report_size(file.tell())

        for _ in range(2):  # A mismatch may be due to a partial file of another revision.
            self._request(append_remainder, is_transfer=True)
            if remote_file.is_intact(path):
                report_size(remote_file.size_bytes)
                return
            path.unlink()
        raise DragomanError(f"{name} of {self.hub_name} does not match its checksum.")

    @contextmanager
    def _open_stream(self, name: str, offset: int) -> Iterator[httpx2.Response]:
        url = f"{self._api.endpoint}/{self.hub_name}/resolve/{self.revision}/{name}"
        headers = {"Accept-Encoding": "identity"}  # Offsets refer to the uncompressed file.
        if token := self._get_token():
            headers["Authorization"] = f"Bearer {token}"
        if offset:
            headers["Range"] = f"bytes={offset}-"
        with get_session().stream(
            "GET", url, headers=headers, timeout=TIMEOUT_SECONDS, follow_redirects=True
        ) as response:
            hf_raise_for_status(response)
            yield response

    def _get_token(self) -> str | bool:
        return (not self._is_token_rejected and get_token()) or False

    def _request[T](self, send: Callable[[], T], is_transfer: bool = False) -> T:
        """Retries temporary failures. The retry count restarts whenever a transfer advances."""
        delays = iter(RETRY_DELAYS_SECONDS)
        while True:
            previous_byte_count, retry_after_seconds = self._resumed_byte_count, 0
            try:
                return send()
            except OfflineModeIsEnabled:
                raise DragomanError(
                    "Offline mode is on. Unset HF_HUB_OFFLINE to download."
                ) from None
            except HFValidationError:
                raise DragomanError(f"{self.hub_name} is not a valid Hugging Face name.") from None
            except httpx2.RequestError:
                message = "Cannot reach Hugging Face. Check your internet connection."
                if not is_transfer:
                    raise DragomanError(message) from None
            except HfHubHTTPError as error:
                status, headers = error.response.status_code, error.response.headers
                if self._get_token() and _is_token_error(error):
                    # A public model needs no token, so an expired one must not block it.
                    self._is_token_rejected = True
                    continue
                if status == HTTPStatus.TOO_MANY_REQUESTS:
                    message = (
                        "Hugging Face is limiting requests (HTTP 429). Retry in a few minutes."
                    )
                elif status >= HTTPStatus.INTERNAL_SERVER_ERROR:
                    message = f"Hugging Face is unavailable (HTTP {status}). Retry later."
                else:
                    raise DragomanError(self._format_refusal(error)) from None
                if headers.get("Retry-After", "").isdecimal():
                    retry_after_seconds = int(headers["Retry-After"])
            if self._resumed_byte_count > previous_byte_count:
                delays = iter(RETRY_DELAYS_SECONDS)
            delay_seconds = next(delays, None)
            if delay_seconds is None or retry_after_seconds > _MAX_RETRY_AFTER_SECONDS:
                raise DownloadInterruptedError(message)
            self._sleep(max(delay_seconds, retry_after_seconds))

    def _format_refusal(self, error: HfHubHTTPError) -> str:
        if self._is_token_rejected:
            return "Your Hugging Face token is invalid or expired. Set HF_TOKEN to a new one."
        if isinstance(error, GatedRepoError):
            url = f"{self._api.endpoint}/{self.hub_name}"
            return f"{self.hub_name} is gated. Accept its terms at {url} and set HF_TOKEN."
        status = error.response.status_code
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.NOT_FOUND):
            return f"Hugging Face has no public model named {self.hub_name}."
        return f"Hugging Face refused access to {self.hub_name} (HTTP {status})."

    def _sleep(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while (remaining_seconds := deadline - time.monotonic()) > 0:
            self._raise_if_cancelled()
            time.sleep(min(remaining_seconds, _POLL_INTERVAL_SECONDS))


def _parse_sha256_etag(response: httpx2.Response) -> str | None:
    """For mirrors, whose listings omit checksums. A CDN's ETag, after a redirect, is not one."""
    headers = [*response.history, response][0].headers
    match = re.fullmatch(r'"([0-9a-f]{64})"', headers.get("X-Linked-Etag", headers.get("ETag", "")))
    return match[1] if match else None


def _is_token_error(error: HfHubHTTPError) -> bool:
    """The hub also answers 401 for a model that is gated, private or missing."""
    headers = error.response.headers
    return (
        error.response.status_code == HTTPStatus.UNAUTHORIZED
        and "X-Error-Code" not in headers
        and bool(re.search("credentials|token", headers.get("X-Error-Message", ""), re.IGNORECASE))
    )
