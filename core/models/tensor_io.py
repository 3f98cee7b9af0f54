"""Writing and validating tensors, for both model formats."""

from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError
from torch import Tensor

from dragoman.core.common.errors import DragomanError


def save_tensors(tensors: dict[str, Tensor], path: Path, metadata: dict[str, str]) -> None:
    path.touch()
    default_mode = path.stat().st_mode  # The library makes the file readable by its owner only.
    try:
        safetensors.torch.save_file(tensors, path, metadata)
    except SafetensorError as error:
        raise OSError(str(error).rpartition("I/O error: ")[2]) from error
    path.chmod(default_mode)


def check_finite(tensors: dict[str, Tensor], source_name: str) -> None:
    for name, tensor in tensors.items():
        # The extremes propagate NaN, and need no mask of the tensor's size.
        if tensor.numel() and not all(extreme.isfinite() for extreme in tensor.aminmax()):
            raise DragomanError(
                f"{source_name} is damaged: tensor {name} has NaN or infinite values."
            )
