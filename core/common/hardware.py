"""Threads, devices and the training dtype."""

import ctypes
import os
import platform
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

import torch

from dragoman.core.common.errors import DragomanError

type MapFunction = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]

_MAX_THREAD_COUNT = torch.get_num_threads()


def get_max_thread_count() -> int:
    return _MAX_THREAD_COUNT


def set_thread_count(count: int) -> None:
    """Sets the intra-op thread count and flushes denormals, for the calling thread."""
    if torch.get_num_threads() != count:
        torch.set_num_threads(count)
    torch.set_flush_denormal(True)
    _configure_malloc()


@contextmanager
def open_thread_pool(worker_count: int, thread_count: int) -> Iterator[ThreadPoolExecutor]:
    """Divides `thread_count` among the workers: small products parallelize poorly."""
    threads_per_worker = max(thread_count // worker_count, 1)
    pool = ThreadPoolExecutor(
        worker_count, "dragoman-compute", set_thread_count, (threads_per_worker,)
    )
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def open_parallel_map(worker_count: int, thread_count: int) -> Iterator[MapFunction]:
    """A `map` over a thread pool, or with one worker the builtin."""
    set_thread_count(thread_count)
    if worker_count <= 1:
        yield map
        return
    with open_thread_pool(worker_count, thread_count) as pool:
        yield pool.map


@cache
def _configure_malloc() -> None:
    """By default glibc unmaps each step's freed tensors, and the next step page-faults on them."""
    if _has_glibc():
        trim_threshold, top_pad, mmap_threshold = -1, -2, -3
        for option, megabytes in {trim_threshold: 512, top_pad: 64, mmap_threshold: 31}.items():
            ctypes.CDLL(None).mallopt(option, megabytes << 20)


def release_free_memory() -> None:
    """Returns freed memory to the operating system, after a large task or an unloaded model."""
    torch.cuda.empty_cache()
    if _has_glibc():
        ctypes.CDLL(None).malloc_trim(0)


def _has_glibc() -> bool:
    return platform.libc_ver()[0] == "glibc"


def resolve_device(name: str | None) -> torch.device:
    """CUDA when it is present, unless another device is named."""
    if name is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    available = ["cpu", *(f"cuda:{index}" for index in range(torch.cuda.device_count()))]
    if name not in available and f"{name}:0" not in available:
        raise DragomanError(f"There is no device {name!r}. Choose from: {', '.join(available)}.")
    return torch.device(name)


def get_training_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 only where there are instructions for it: emulated, it is many times slower."""
    if device.type == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = _has_native_cpu_bfloat16()
    return torch.bfloat16 if is_native else torch.float32


def _has_native_cpu_bfloat16() -> bool:
    # oneDNN computes the products, and these variables can restrict its instruction set.
    max_isa = os.environ.get("ONEDNN_MAX_CPU_ISA") or os.environ.get("DNNL_MAX_CPU_ISA") or "ALL"
    is_allowed = any(name in max_isa.upper() for name in ("ALL", "DEFAULT", "BF16", "FP16", "AMX"))
    return (
        is_allowed
        and torch.backends.mkldnn.is_available()
        and torch.cpu._is_avx512_bf16_supported()
    )
