"""The run history: one directory per run, with a checkpoint while the run can be resumed."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import replace
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec
from filelock import FileLock, Timeout

from dragoman.core.common.atomic_write import get_unique_path, write_atomically
from dragoman.core.common.directories import get_data_directory
from dragoman.core.common.errors import DragomanError
from dragoman.core.common.schema import decode_json
from dragoman.core.common.types import SentencePair
from dragoman.core.models.metadata import MODEL_SUFFIX, Score, read_header
from dragoman.core.training.events import SamplesTranslated
from dragoman.core.training.options import TrainingOptions
from dragoman.core.training.run_schema import RunMetadata, StoredOptions, parse_checkpoint_header
from dragoman.core.training.run_settings import Settings, get_setting_label
lazy from dragoman.core.training.run_data import read_run_data

__all__ = [
    "CHECKPOINT_FILE",
    "METADATA_FILE",
    "SAMPLES_FILE",
    "StoredRun",
    "get_differing_settings",
    "get_runs_directory",
    "get_setting_label",
    "list_resumable_runs",
    "list_runs",
    "lock_run_directory",
    "read_run",
    "read_run_name",
    "update_model_path",
    "write_json",
]

type RunStatus = Literal["running", "stopped", "finished", "failed"]

CHECKPOINT_FILE = "checkpoint.safetensors"
METADATA_FILE = "run.json"
SAMPLES_FILE = "samples.json"
_NAME_FILE = "name.json"  # Separate, so that a rename never races with the run's own writes.


@dataclass(frozen=True)
class StoredRun:
    directory: Path
    name: str
    metadata: RunMetadata
    saved_at: datetime
    is_running: bool
    has_checkpoint: bool

    @property
    def status(self) -> RunStatus:
        if self.metadata.is_finished:
            return "finished"
        return "running" if self.is_running else "failed" if self.metadata.has_failed else "stopped"

    @property
    def is_resumable(self) -> bool:
        return self.has_checkpoint and not self.is_running and not self.metadata.is_finished

    @property
    def started_at(self) -> datetime:
        timestamp = self.metadata.start_timestamp
        return datetime.fromtimestamp(timestamp) if timestamp else self.saved_at

    @property
    def corpus_name(self) -> str:
        return self.metadata.corpus_name

    @property
    def settings(self) -> Settings:
        return {"corpus": self.corpus_name} | self.metadata.settings

    @property
    def scores(self) -> dict[str, Score]:
        """By decoder: the saved model's scores, or else the latest."""
        latest = {result.decoder: result.score for result in self.metadata.validation_results}
        return self.metadata.scores if self.metadata.is_finished else latest

    def rename(self, name: str) -> None:
        if not name.strip():
            raise DragomanError("A run's name cannot be empty.")
        write_json(self.directory / _NAME_FILE, " ".join(name.split()))

    def delete(self) -> None:
        """Deletes the history and the checkpoint. The model is kept."""
        with lock_run_directory(self.directory):
            for file_name in (CHECKPOINT_FILE, METADATA_FILE):
                (self.directory / file_name).unlink(missing_ok=True)
        shutil.rmtree(self.directory, ignore_errors=True)

    def discard_checkpoint(self) -> None:
        """Keeps the history of a run that will not be resumed."""
        with lock_run_directory(self.directory):
            if not (self.directory / METADATA_FILE).exists():
                write_json(self.directory / METADATA_FILE, self.metadata)
            (self.directory / CHECKPOINT_FILE).unlink(missing_ok=True)

    def read_sample_history(self) -> list[SamplesTranslated]:
        """Empty if the file is missing or damaged."""
        with suppress(OSError, DragomanError):
            content = (self.directory / SAMPLES_FILE).read_bytes()
            return decode_json(content, list[SamplesTranslated], SAMPLES_FILE)
        return []

    def read_validation_pairs(self) -> list[SentencePair]:
        """The pairs that the run was scored on. Reads its corpora again."""
        return read_run_data(self.metadata).get_scored_pairs(self.metadata.config)

    def get_repeat_options(self) -> TrainingOptions:
        options = self.metadata.options
        return replace(options, output_path=get_unique_path(options.output_path))


def get_runs_directory() -> Path:
    return get_data_directory() / "runs"


def read_run(directory: Path) -> StoredRun:
    path, checkpoint_path = directory / METADATA_FILE, directory / CHECKPOINT_FILE
    try:
        metadata = decode_json(path.read_bytes(), RunMetadata, path.name)
    except FileNotFoundError, DragomanError:  # Version 1 wrote only a checkpoint.
        path = checkpoint_path
        metadata = parse_checkpoint_header(read_header(path, "checkpoint"), path.name)
    return StoredRun(
        directory,
        read_run_name(directory, metadata),
        metadata,
        datetime.fromtimestamp(path.stat().st_mtime),
        is_running=not metadata.is_finished and _is_locked(directory),
        has_checkpoint=checkpoint_path.exists(),
    )


def read_run_name(directory: Path, metadata: RunMetadata) -> str:
    """By default, the name of the run's model."""
    with suppress(OSError, DragomanError):
        return decode_json((directory / _NAME_FILE).read_bytes(), str, _NAME_FILE)
    return metadata.options.output_path.name.removesuffix(MODEL_SUFFIX)


def list_runs() -> list[StoredRun]:
    """Newest first. Directories that cannot be read are skipped."""
    runs = []
    for directory in get_runs_directory().glob("[!.]*/"):
        with suppress(DragomanError, OSError):
            runs.append(read_run(directory))
    return sorted(runs, key=lambda run: run.started_at, reverse=True)


def list_resumable_runs() -> list[StoredRun]:
    """The most recently saved first."""
    runs = [run for run in list_runs() if run.is_resumable]
    return sorted(runs, key=lambda run: run.saved_at, reverse=True)


def get_differing_settings(runs: Sequence[StoredRun]) -> dict[str, list[str | float | None]]:
    """Each run's value, or None, for every setting on which the runs disagree."""
    values = {key: [run.settings.get(key) for run in runs] for run in runs for key in run.settings}
    return {key: row for key, row in values.items() if len(set(row)) > 1}


def update_model_path(old_path: Path, new_path: Path) -> None:
    """Points finished runs at a renamed model. A renamed stopped model is left to its user."""
    for run in list_runs():
        metadata, options = run.metadata, run.metadata.options
        if metadata.is_finished and old_path in (metadata.model_path, options.base_model_path):
            if metadata.model_path == old_path:
                metadata.stored_model_path = str(new_path)
            else:
                options = replace(options, base_model_path=new_path)
                metadata.stored_options = StoredOptions.from_options(options)
            write_json(run.directory / METADATA_FILE, metadata)


def write_json(path: Path, content: object) -> None:
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes(msgspec.json.encode(content))


@contextmanager
def lock_run_directory(directory: Path, timeout: float = 0.5) -> Iterator[None]:
    """Excludes other threads and processes. The lock is released if this process is killed."""
    lock = FileLock(directory / "lock", timeout=timeout, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise DragomanError("This run is in progress, here or in another instance.") from None
    try:
        yield
    finally:
        lock.release()


def _is_locked(directory: Path) -> bool:
    with suppress(DragomanError), lock_run_directory(directory, timeout=0):
        return False
    return True
