"""The floating-point linear layer's matrix product, by the fastest library for its operands.

torch multiplies bfloat16 with oneDNN, and float32 with MKL, which has half of oneDNN's speed on AMD
processors with AVX-512. oneDNN compiles a kernel for each new shape, at a millisecond and half a
megabyte each, so the row count is padded to one of a few sizes.
"""

from functools import cache
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

_ROW_ALIGNMENT = 64
_MAX_MEMORY_BOUND_ROWS = 8  # Up to this row count, memory bandwidth limits every library alike.
_MIN_FLOAT32_WEIGHT_SIZE = 2**14


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """Equivalent to `torch.nn.functional.linear`."""
    row_count = x.numel() // x.shape[-1]
    if row_count <= _MAX_MEMORY_BOUND_ROWS or not x.is_cpu or not _has_onednn():
        return F.linear(x, weight, bias)
    if x.dtype == torch.float32 and (
        weight.numel() < _MIN_FLOAT32_WEIGHT_SIZE or torch.is_grad_enabled()
    ):
        return F.linear(x, weight, bias)
    product: Tensor = _PaddedProduct.apply(x.reshape(row_count, -1), weight, bias)
    return product.view(*x.shape[:-1], -1)


class _PaddedProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        padded = _pad_rows(x)
        ctx.save_for_backward(padded, weight)
        product: Tensor
        if x.dtype == torch.float32:
            product = torch.ops.mkldnn._linear_pointwise(padded, weight, bias, "none", [], "")
        else:
            product = F.linear(padded, weight, bias)
        return product[: len(x)].detach()

    @staticmethod
    def backward(ctx: Any, grad_output: Tensor) -> tuple[Tensor, Tensor | None, Tensor | None]:
        x, weight = ctx.saved_tensors
        padded = _pad_rows(grad_output)
        grad_weight = padded.T @ x if ctx.needs_input_grad[1] else None
        grad_bias = grad_output.sum(0) if ctx.needs_input_grad[2] else None
        return (padded @ weight)[: len(grad_output)], grad_weight, grad_bias


def _pad_rows(x: Tensor) -> Tensor:
    padding = -len(x) % min(_ROW_ALIGNMENT, 1 << (len(x) - 1).bit_length())
    return torch.cat([x, x.new_zeros(padding, x.shape[1])]) if padding else x.contiguous()


@cache
def _has_onednn() -> bool:
    return torch.backends.mkldnn.is_available() and hasattr(torch.ops.mkldnn, "_linear_pointwise")
