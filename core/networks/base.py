"""The interface between a network and the search or the trainer.

Shapes: B sentences, S source tokens, T target tokens, N tokens in a batch without its padding,
H model size, L layers, A attention heads, D head size, V target vocabulary size.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from dragoman.core.common.errors import DragomanError
from dragoman.core.networks.config import GruConfig
from dragoman.core.networks.transformer_config import TransformerConfig


class PaddedBatch(NamedTuple):
    ids: Tensor  # [B, S] or [B, T]
    mask: Tensor  # False at padding, which follows the tokens.
    token_count: int  # N. Knowing it on the host avoids synchronizing with a CUDA device.

    @classmethod
    def from_sequences(
        cls, rows: Sequence[Sequence[int]], device: torch.device | None = None
    ) -> Self:
        lengths = np.array([len(row) for row in rows])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.zeros(mask.shape, np.int64)
        ids[mask] = [*row for row in rows]
        ids_tensor, mask_tensor = (torch.as_tensor(x, device=device) for x in (ids, mask))
        return cls(ids_tensor, mask_tensor, int(lengths.sum()))

    def add_prefix(self, prefix_ids: Tensor) -> PaddedBatch:
        prefixes = prefix_ids.expand(len(self.ids), -1)
        return PaddedBatch(
            torch.cat([prefixes, self.ids], dim=1),
            torch.cat([torch.ones_like(prefixes, dtype=torch.bool), self.mask], dim=1),
            self.token_count + prefixes.numel(),
        )

    def find_token_indices(self) -> Tensor:
        """[N]: the indices of the tokens in the flattened batch."""
        return self.mask.flatten().nonzero_static(size=self.token_count)[:, 0]

    def remove_padding(self, x: Tensor) -> Tensor:
        """[B, T, H] -> [N, H]."""
        return x.flatten(0, 1).index_select(0, self.find_token_indices())


@dataclass(frozen=True)
class DecoderState:
    """Tensors, and lists of tensors, with one row per hypothesis.

    A state may be updated in place: use only the one that the latest call returned.
    """

    def select_rows(self, rows: Tensor, beam_size: int = 1) -> Self:
        """Each run of `beam_size` consecutive `rows` must belong to one source sentence."""

        def select(value: Any) -> Any:
            if isinstance(value, list):
                return [select(item) for item in value]
            return value.index_select(0, rows) if isinstance(value, Tensor) else value

        return replace(self, **{f.name: select(getattr(self, f.name)) for f in fields(self)})


@dataclass(frozen=True)
class DecoderOutput[StateT: DecoderState]:
    logits: Tensor  # [B, V]
    state: StateT
    attention: Tensor | None = None  # [B, S]
    drift: Tensor | None = None  # [B]: the context's relative distance from the encoder's.


class AttentionMaps(NamedTuple):
    """Attention weights by layer and head. Row t of T is the step that predicts target token t.

    A network returns them with a leading batch dimension. The weight on a model's source prefix is
    left out, so a row may sum to less than 1.
    """

    cross: Tensor  # [L, A, T, S]
    encoder: Tensor | None = None  # [L, A, S, S]
    decoder: Tensor | None = None  # [L, A, T, T]

    def select_sentence(self, row: int, source_length: int, target_length: int) -> AttentionMaps:
        """Copies one sentence's weights out of a batch, without the padding."""

        def crop(weights: Tensor, query_count: int, key_count: int) -> Tensor:
            return weights[row, :, :, :query_count, :key_count].clone()

        return AttentionMaps(
            crop(self.cross, target_length, source_length),
            None if self.encoder is None else crop(self.encoder, source_length, source_length),
            None if self.decoder is None else crop(self.decoder, target_length, target_length),
        )


class Network[StateT: DecoderState](nn.Module, ABC):
    """Constructed with uninitialized weights, so construction draws no random numbers."""

    config: GruConfig | TransformerConfig
    has_attention = False

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @abstractmethod
    def forward(self, source: PaddedBatch, target: PaddedBatch) -> Tensor:
        """Teacher forcing: logits [N, V] for the token after each token of `target`."""

    @abstractmethod
    def init_decoder_state(self, source: PaddedBatch) -> StateT: ...

    @abstractmethod
    def decode_step(
        self, tokens: Tensor, state: StateT, with_diagnostics: bool = False
    ) -> DecoderOutput[StateT]:
        """Consumes one token [B] per row. `with_diagnostics` adds attention or drift."""

    def compute_attention(self, source: PaddedBatch, target: PaddedBatch) -> AttentionMaps:
        """The weights under teacher forcing. Requires `has_attention`."""
        raise NotImplementedError

    def get_stored_parameters(self) -> dict[str, nn.Parameter]:
        """The parameters under the names, and in the order, of model files and checkpoints."""
        return dict(self.named_parameters())

    def load_weights(self, weights: dict[str, Tensor]) -> None:
        """Loads tensors by their stored names. Those already in float32 are shared, not copied."""
        for name, parameter in self.get_stored_parameters().items():
            if name not in weights or weights[name].shape != parameter.shape:
                raise DragomanError(
                    f"The model is damaged: it has no tensor {name} of shape {[*parameter.shape]}."
                )
            parameter.data = weights[name].float()
