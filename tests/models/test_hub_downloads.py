import json
import shutil
import subprocess
import sys

import pytest
import safetensors.torch
import torch
from fake_hub import LISTING, REVISION, Fault
from filelock import FileLock

from dragoman.core.common.errors import DragomanError, OperationCancelledError
from dragoman.core.models import hub
from dragoman.core.models.hub_client import DownloadInterruptedError
from dragoman.core.models.serialization import load_model

HUB_NAME = "someone/opus-mt-en-fr"
WEIGHTS = "model.safetensors"
RETRY_COUNT = 2


@pytest.fixture
def published(fake_hub):
    return fake_hub.publish(HUB_NAME, "marian")


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def list_offsets(fake_hub):
    return [request.offset for request in fake_hub.list_weight_requests()]


def test_only_required_files_are_downloaded_and_then_work_offline(fake_hub, published):
    expected_files = read_files(published)
    for name in ("tf_model.h5", "modeling.py", "pytorch_model.bin"):
        (published / name).write_text("unused")
    size_bytes, progress = hub.fetch_download_size(HUB_NAME), []
    assert size_bytes == sum(map(len, expected_files.values()))
    assert not fake_hub.list_weight_requests()
    directory = hub.resolve_model_path(HUB_NAME, lambda *report: progress.append(report))
    assert read_files(directory) == expected_files
    assert progress == sorted(progress)
    assert progress[-1] == (size_bytes, size_bytes)
    fake_hub.close()
    assert (hub.resolve_model_path(HUB_NAME), hub.fetch_download_size(HUB_NAME)) == (directory, 0)
    assert load_model(directory).metadata.languages == ("en", "fr")


def test_hugging_face_cache_is_used_in_place(fake_hub, published, tmp_path):
    repository = tmp_path / "hub-cache" / "models--someone--opus-mt-en-fr"
    snapshot = shutil.copytree(published, repository / "snapshots" / REVISION)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(REVISION)
    assert (hub.resolve_model_path(HUB_NAME), fake_hub.requests) == (snapshot, [])


@pytest.mark.parametrize("supports_ranges", [True, False])
def test_connection_lost_at_95_percent_is_resumed(fake_hub, published, supports_ranges):
    fake_hub.supports_ranges = supports_ranges
    fake_hub.faults[WEIGHTS] = [Fault(sent_fraction=0.95)]
    assert read_files(hub.resolve_model_path(HUB_NAME)) == read_files(published)
    assert list_offsets(fake_hub) == [0, round(0.95 * (published / WEIGHTS).stat().st_size)]


def test_retries_are_unlimited_while_the_transfer_advances(fake_hub, published):
    fake_hub.faults[WEIGHTS] = [Fault(sent_fraction=0.1)] * (RETRY_COUNT + 4)
    assert read_files(hub.resolve_model_path(HUB_NAME)) == read_files(published)


def test_failed_download_is_resumed_by_the_next_call(fake_hub, published):
    fake_hub.faults[WEIGHTS] = [Fault(sent_fraction=0.5), *[Fault(sent_fraction=0)] * RETRY_COUNT]
    with pytest.raises(DownloadInterruptedError, match="Check your internet connection"):
        hub.resolve_model_path(HUB_NAME)
    fake_hub.requests.clear()
    assert read_files(hub.resolve_model_path(HUB_NAME)) == read_files(published)
    assert list_offsets(fake_hub) == [(published / WEIGHTS).stat().st_size // 2]
    assert "vocab.json" not in [request.file_name for request in fake_hub.requests]


def test_cancelled_download_is_unusable_until_resumed(fake_hub, published):
    def cancel_within_weights(done_bytes, total_bytes):
        if done_bytes > total_bytes - (published / WEIGHTS).stat().st_size > 0:
            raise OperationCancelledError

    with pytest.raises(OperationCancelledError):
        hub.resolve_model_path(HUB_NAME, cancel_within_weights)
    assert hub.fetch_download_size(HUB_NAME) > 0
    assert read_files(hub.resolve_model_path(HUB_NAME)) == read_files(published)
    assert list_offsets(fake_hub)[-1] > 0


def test_backoff_can_be_cancelled(fake_hub, published):
    def cancel_after_request(done_bytes, total_bytes):
        if fake_hub.requests:
            raise OperationCancelledError

    fake_hub.faults[LISTING] = [Fault(429, (("Retry-After", 50),))]
    with pytest.raises(OperationCancelledError):
        hub.resolve_model_path(HUB_NAME, cancel_after_request)
    assert len(fake_hub.requests) == 1


@pytest.mark.parametrize("file_name", [LISTING, "config.json", WEIGHTS])
@pytest.mark.parametrize(("status", "message"), [(429, "limiting requests"), (503, "unavailable")])
def test_temporary_errors_are_retried(fake_hub, published, file_name, status, message):
    fake_hub.faults[file_name] = [Fault(status)] * (2 * RETRY_COUNT + 1)
    with pytest.raises(DownloadInterruptedError, match=message):
        hub.resolve_model_path(HUB_NAME)
    assert read_files(hub.resolve_model_path(HUB_NAME)) == read_files(published)


def test_long_rate_limit_is_reported_without_waiting(fake_hub, published):
    fake_hub.faults[LISTING] = [Fault(429, (("Retry-After", 300),))]
    with pytest.raises(DownloadInterruptedError, match="HTTP 429"):
        hub.resolve_model_path(HUB_NAME)


@pytest.mark.parametrize(
    ("file_name", "lists_checksums"), [(WEIGHTS, True), (WEIGHTS, False), ("vocab.json", True)]
)
def test_corrupt_file_fails_its_checksum(fake_hub, published, file_name, lists_checksums):
    fake_hub.lists_checksums = lists_checksums
    fake_hub.faults[file_name] = [Fault(is_corrupt=True)] * 3
    with pytest.raises(
        DragomanError, match=f"{file_name} of {HUB_NAME} does not match its checksum"
    ):
        hub.resolve_model_path(HUB_NAME)
    assert read_files(hub.resolve_model_path(HUB_NAME)) == read_files(published)


def test_sharded_weights_are_downloaded_and_loaded(published):
    expected_weights = load_model(published).weights["pretrained"]
    tensors = safetensors.torch.load((published / WEIGHTS).read_bytes())
    (published / WEIGHTS).unlink()
    weight_map = {name: f"model-{index % 2}.safetensors" for index, name in enumerate(tensors)}
    for shard_name in set(weight_map.values()):
        shard = {name: tensors[name] for name in tensors if weight_map[name] == shard_name}
        safetensors.torch.save_file(shard, published / shard_name)
    (published / f"{WEIGHTS}.index.json").write_text(json.dumps({"weight_map": weight_map}))
    actual_weights = load_model(hub.resolve_model_path(HUB_NAME)).weights["pretrained"]
    torch.testing.assert_close(actual_weights, expected_weights, rtol=0, atol=0)


def test_shard_name_cannot_leave_the_directory(published):
    (published / WEIGHTS).unlink()
    (published / f"{WEIGHTS}.index.json").write_text('{"weight_map": {"x": "../x.safetensors"}}')
    with pytest.raises(DragomanError, match="invalid shard name"):
        hub.resolve_model_path(HUB_NAME)


def test_expired_token_does_not_block_a_public_model(published, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "expired-token")
    assert read_files(hub.resolve_model_path(HUB_NAME)) == read_files(published)


def test_gated_model_needs_a_valid_token(fake_hub, published, monkeypatch):
    fake_hub.gated_names.add(HUB_NAME)
    with pytest.raises(DragomanError, match=f"{HUB_NAME} is gated. Accept its terms"):
        hub.resolve_model_path(HUB_NAME)
    monkeypatch.setenv("HF_TOKEN", "expired-token")
    with pytest.raises(DragomanError, match="token is invalid or expired"):
        hub.resolve_model_path(HUB_NAME)
    monkeypatch.setenv("HF_TOKEN", fake_hub.valid_token)
    assert hub.resolve_model_path(HUB_NAME).is_dir()


def test_offline_mode_sends_no_request(fake_hub, published, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(DragomanError, match="Offline mode is on"):
        hub.resolve_model_path(HUB_NAME)
    assert fake_hub.requests == []


@pytest.mark.skipif("os.environ.get('DRAGOMAN_TEST_HUB') == '1'", reason="the real hub is enabled")
def test_suite_and_its_subprocesses_are_offline():
    program = "from huggingface_hub import constants; print(constants.is_offline_mode())"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "True"


def test_permanent_failures_name_their_cause(fake_hub, published):
    with pytest.raises(DragomanError, match="no public model named someone/else"):
        hub.resolve_model_path("someone/else")
    fake_hub.faults[LISTING] = [Fault(403)]
    with pytest.raises(DragomanError, match=r"refused access .* \(HTTP 403\)"):
        hub.resolve_model_path(HUB_NAME)
    with pytest.raises(DragomanError, match="more than was offered"):
        hub.resolve_model_path(HUB_NAME, max_size_bytes=1000)
    (published / "config.json").write_text('{"model_type": "llama"}')
    with pytest.raises(DragomanError, match="has model_type 'llama'"):
        hub.resolve_model_path(HUB_NAME)
    assert not fake_hub.list_weight_requests()
    fake_hub.close()
    with pytest.raises(DragomanError, match="Check your internet connection"):
        hub.fetch_download_size(HUB_NAME)


def test_concurrent_download_of_one_model_is_refused(published, home):
    with (
        FileLock(home / "cache" / "partial" / f"{HUB_NAME}.lock"),
        pytest.raises(DownloadInterruptedError, match="already being downloaded"),
    ):
        hub.resolve_model_path(HUB_NAME)


@pytest.mark.parametrize(
    "name",
    ["missing.dragoman", "out/x.dragoman", "mine", "here/x", "./a/b", "a/b/c", "~/x", "模型/x"],
)
def test_mistyped_path_never_reaches_the_network(fake_hub, tmp_path, monkeypatch, name):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path)
    assert hub.fetch_download_size(name) == 0
    with pytest.raises(DragomanError, match="There is no model at"):
        hub.resolve_model_path(name)
    assert fake_hub.requests == []
