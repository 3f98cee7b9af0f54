"""The keys and values that attention reads, and that a Transformer decoder keeps between steps."""

from functools import lru_cache
from typing import NamedTuple, Protocol, Self

import torch
import torch.nn.functional as F
from torch import Tensor


class RowSelection(NamedTuple):
    rows: Tensor  # The previous index of each row.
    changed_rows: Tensor  # The indices at which `rows` is not the identity.
    moved_rows: Tensor  # `rows[changed_rows]`

    @classmethod
    def from_rows(cls, rows: Tensor) -> Self:
        changed_rows = (rows != torch.arange(len(rows), device=rows.device)).nonzero()[:, 0]
        return cls(rows, changed_rows, rows[changed_rows])

    def apply(self, x: Tensor) -> Tensor:
        """`x[rows]`. If that fits in `x`, it is a view of it, and only changed rows are copied."""
        if len(self.rows) > len(x):
            return x[self.rows]
        if len(self.changed_rows):
            # numpy copies whole rows, where torch copies one element at a time.
            array, changed_rows, moved_rows = (
                each.numpy() if x.is_cpu else each for each in (x, *self[1:])
            )
            array[changed_rows] = array[moved_rows]
        return x[: len(self.rows)]


class AttentionMemory(Protocol):
    def score(self, queries: Tensor) -> Tensor:
        """[B, A, T, D] -> [B, A, T, S]: the dot product of each query with each key."""

    def sum_values(self, weights: Tensor) -> Tensor:
        """[B, A, T, S] -> [B, A, T, D]."""


class SourceCache(AttentionMemory, Protocol):
    def select_rows(self, selection: RowSelection) -> None: ...


class KeysValues:
    """Serves as a `SourceCache` in floating point."""

    def __init__(self, keys: Tensor, values: Tensor) -> None:
        self.keys, self.values = keys, values  # [B, A, S, D]

    def score(self, queries: Tensor) -> Tensor:
        return queries @ self.keys.mT

    def sum_values(self, weights: Tensor) -> Tensor:
        return weights @ self.values

    def select_rows(self, selection: RowSelection) -> None:
        self.keys, self.values = selection.apply(self.keys), selection.apply(self.values)


class KVCache(KeysValues):
    """One layer's target keys and values in a preallocated buffer, which is updated in place."""

    _buffer: Tensor  # [2, B, A, capacity, D], from the first `append` on.

    def __init__(self, min_capacity: int) -> None:
        self._length, self._min_capacity = 0, min_capacity

    def append(self, keys_values: Tensor) -> Self:
        """Adds one position [2, B, A, 1, D]."""
        if not self._length:
            self._reallocate(keys_values[:, :, :, :0])
        elif self._length == self._buffer.shape[3]:
            self._reallocate(self._buffer)
        self._buffer.narrow(3, self._length, 1).copy_(keys_values)
        self._length += 1
        self.keys, self.values = self._buffer.narrow(3, 0, self._length).unbind()
        return self

    def score(self, queries: Tensor) -> Tensor:
        return (self.keys @ queries.mT).mT  # For one query, faster than its transpose.

    def sum_values(self, weights: Tensor) -> Tensor:
        """An embedding bag takes half the time of a batch of products with one row each."""
        _, batch_size, head_count, capacity, head_size = self._buffer.shape
        bags = build_bags(batch_size * head_count, 1, self._length, capacity, weights.device)
        table = self._buffer[1].view(-1, head_size)
        sums = F.embedding_bag(
            bags[0], table, bags[1], mode="sum", per_sample_weights=weights.ravel()
        )
        return sums.view(batch_size, head_count, 1, head_size)

    def select_rows(self, selection: RowSelection) -> None:
        selected = selection.apply(self._buffer.narrow(3, 0, self._length).transpose(0, 1))
        if len(selected) > self._buffer.shape[1]:
            self._reallocate(selected.transpose(0, 1))
        self._buffer = self._buffer[:, : len(selected)]

    def _reallocate(self, keys_values: Tensor) -> None:
        *outer_sizes, length, head_size = keys_values.shape
        capacity = max(2 * length, self._min_capacity)
        self._buffer = keys_values.new_empty(*outer_sizes, capacity, head_size)
        self._buffer.narrow(3, 0, length).copy_(keys_values)


@lru_cache(maxsize=16)  # Every layer, and often the next step, has the same shapes.
def build_bags(
    matrix_count: int, query_count: int, row_count: int, stride: int, device: torch.device
) -> tuple[Tensor, Tensor]:
    """The indices and offsets with which an embedding bag computes a batch of matrix products.

    Each query sums the `row_count` rows of its own matrix. Matrices begin `stride` rows apart.
    """
    rows = torch.arange(matrix_count * stride, dtype=torch.int32, device=device).view(-1, 1, stride)
    indices = rows[..., :row_count].expand(-1, query_count, -1).ravel()
    return indices, torch.arange(0, len(indices), row_count, dtype=torch.int32, device=device)
