"""Matrix products with 8-bit operands on x86 CPUs.

This is the only module that calls torch's quantized operators, which are private and deprecated.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial

import torch
from torch import ScriptObject, Tensor

# Without VNNI, the sum of two uint8 x int8 products saturates at 16 bits. 2 * 255 * 64 fits.
_MAX_WEIGHT = 64
_MAX_INPUT, _INPUT_ZERO_POINT = 127, 128
EPSILON = 1e-20


def is_int8_supported() -> bool:
    has_avx2 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    return has_avx2 and torch.backends.quantized.engine in ("x86", "fbgemm")


@contextmanager
def ignore_deprecation_warning() -> Iterator[None]:
    """For `pack_weight`. Enter it on one thread only, because warning filters are global."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "torch.quantize_per_tensor", UserWarning)
        yield


def pack_weight(weight: Tensor) -> ScriptObject:
    """Quantizes `weight` [outputs, inputs] for `multiply_packed`, with a scale per output."""
    magnitudes = weight.abs()
    scales = magnitudes.amax(1).clamp_min(EPSILON) / _MAX_WEIGHT
    integers = torch.div(weight, scales[:, None], out=magnitudes).round_().to(torch.int8)
    zero_points = torch.zeros(len(weight), dtype=torch.long)
    quantized = torch._make_per_channel_quantized_tensor(integers, scales, zero_points, 0)
    packed: ScriptObject = torch.ops.quantized.linear_prepack(quantized, None)
    return packed


def multiply_packed(x: Tensor, weight: ScriptObject, bias: Tensor | None) -> Tensor:
    """`x @ weight.T + bias`. Each row of `x` has its own scale, so no row affects another."""
    multiply = _bind_operator("linear_with_input_q_dq_qweight_dq_output_fp32")
    magnitudes = x.abs()
    maxima = magnitudes.amax(-1, True)
    # A row of zeros becomes NaN here, then arbitrary integers, and is finally multiplied by 0.
    y = multiply(torch.div(x, maxima, out=magnitudes), 1 / _MAX_INPUT, _INPUT_ZERO_POINT, weight)
    return y.mul_(maxima) if bias is None else torch.addcmul(bias, y, maxima, out=y)


def quantize_rows(x: Tensor) -> Tensor:
    """[*, width] -> bytes [*, width + 8]. Each row ends with its float32 scale and offset."""
    return _bind_operator("embedding_bag_byte_prepack")(x.contiguous())


def sum_rows(table: Tensor, indices: Tensor, offsets: Tensor, weights: Tensor) -> Tensor:
    """Weighted sums of rows from `quantize_rows`. Sum i begins at `indices[offsets[i]]`."""
    return _bind_operator("embedding_bag_byte_rowwise_offsets")(
        table, indices, offsets, False, 0, False, weights
    )


@cache
def _bind_operator(name: str) -> Callable[..., Tensor]:
    """Bypasses `torch.ops`, whose probing of a packed weight throws a C++ exception per call.

    That costs as much as a whole product with one row.
    """
    return partial(
        torch._C._dispatch_call_boxed, getattr(torch.ops.quantized, name).default._handle
    )
