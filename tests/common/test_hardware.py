import pytest
import torch

from dragoman.core.common import hardware
from dragoman.core.common.errors import DragomanError


@pytest.mark.parametrize(
    ("has_instructions", "max_isa", "expected"),
    [
        (True, "ALL", torch.bfloat16),
        (True, "AVX2", torch.float32),
        (False, "ALL", torch.float32),
    ],
)
def test_bfloat16_is_never_emulated(monkeypatch, has_instructions, max_isa, expected):
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: has_instructions)
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", max_isa)
    assert hardware.get_training_dtype(torch.device("cpu")) == expected


def test_unknown_device_is_refused_with_the_choices():
    with pytest.raises(DragomanError, match=r"no device 'cuda:99'\. Choose from: cpu"):
        hardware.resolve_device("cuda:99")
