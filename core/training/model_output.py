"""Decides where a run saves its model, and which existing model it may replace."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from dragoman.core.common.atomic_write import check_writable, get_unique_path
from dragoman.core.common.errors import DragomanError
from dragoman.core.models.metadata import ModelMetadata, read_metadata
from dragoman.core.training.options import TrainingOptions
from dragoman.core.training.run_schema import RunMetadata


def check_output_path(options: TrainingOptions, corpus_paths: Iterable[Path]) -> None:
    """Refuses an output path that overlaps an input, or that holds anything but a model."""
    path = options.output_path
    for input_path in filter(None, [*corpus_paths, options.base_model_path]):
        if _contains(path, input_path) or _contains(input_path, path):
            raise DragomanError(
                f"Saving to {path} would overwrite or alter {input_path}, an input of this run. "
                "Choose another output path."
            )
    if path.exists() and not _read_optional_metadata(path):
        raise DragomanError(f"{path} exists and is not a model. Choose another output path.")
    if path.exists() and not options.overwrite:
        raise DragomanError(f"{path} already exists. Choose another name, or overwrite it.")
    check_writable(path)


def compute_model_signature(path: Path) -> str:
    """Changes when the model at `path` is replaced. Empty if there is none."""
    files = sorted(path.iterdir()) if path.is_dir() else filter(Path.exists, [path])
    return " ".join(f"{file.stat().st_size}:{file.stat().st_mtime_ns}" for file in files)


def select_output_path(run: RunMetadata, model: ModelMetadata) -> Path:
    """The requested path if the run may replace what is there, or else an alternative.

    A run may replace its own stopped model. Only a finished run may replace another model, and
    only the one that was there when the user asked to overwrite it.
    """
    path = run.options.output_path
    if not path.exists() or _is_stopped_model_of(run, path):
        return path
    if (
        not model.resumable_run_id
        and run.overwritten_model_signature
        and run.overwritten_model_signature == compute_model_signature(path)
        and path.is_dir() == model.is_pretrained
    ):
        return path
    if run.model_path and _is_stopped_model_of(run, run.model_path):
        return run.model_path
    return get_unique_path(path)


def remove_superseded_model(run: RunMetadata, saved_path: Path) -> None:
    """Removes the model that the run saved under an alternative name when it was stopped."""
    path = run.model_path
    if path and path != saved_path and _is_stopped_model_of(run, path):
        (shutil.rmtree if path.is_dir() else Path.unlink)(path)


def _is_stopped_model_of(run: RunMetadata, path: Path) -> bool:
    metadata = _read_optional_metadata(path)
    return metadata is not None and metadata.resumable_run_id == run.run_id


def _read_optional_metadata(path: Path) -> ModelMetadata | None:
    try:
        return read_metadata(path)
    except DragomanError, OSError:
        return None


def _contains(ancestor: Path, path: Path) -> bool:
    """Compares file identities, so that links and case-insensitive names are detected."""
    resolved = path.resolve()
    return ancestor.exists() and any(
        each.exists() and each.samefile(ancestor) for each in [resolved, *resolved.parents]
    )
