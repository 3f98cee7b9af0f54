"""The input of a search, and the tokens that it allows at each step."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from torch import Tensor

from dragoman.core.networks.base import PaddedBatch

UNCONSTRAINED = -1


@dataclass(frozen=True)
class SearchInput:
    """One source sequence and the constraints on its translation.

    Each of `required_token_ids` is generated at least as often as it is listed, and exactly that
    often if it is also suppressed. `ordered_token_ids` are suppressed, required tokens that must be
    generated in that order. EOS must not be suppressed.
    """

    ids: Sequence[int]  # Ends with EOS.
    max_output_length: int  # At this length, only unmet required tokens and EOS may follow.
    suppressed_token_ids: tuple[int, ...] = ()  # Generated only if required or in the prefix.
    required_token_ids: tuple[int, ...] = ()
    target_prefix_ids: tuple[int, ...] = ()
    ordered_token_ids: tuple[int, ...] = ()


@dataclass(frozen=True)
class DecodingConstraints:
    """One row per hypothesis. The same for every decoder, with no repetition penalty."""

    eos_id: int
    shortest_limit: int  # No row's max_output_length is lower.
    suppression_masks: Tensor  # [distinct sets, at most V]: -inf at suppressed tokens, else 0.
    mask_indices: Tensor  # [B]
    max_output_lengths: Tensor  # [B]
    prefix_ids: Tensor  # [B, *], padded with UNCONSTRAINED.
    # [B, *]: the required tokens that may come next, with EOS in place of those already generated.
    # Column 0 is the next ordered token. There are no columns if no sentence requires a token.
    required_ids: Tensor
    queued_ids: Tensor  # [B, *]: the ordered tokens after the next one, followed by EOS.

    @classmethod
    def from_inputs(cls, inputs: Sequence[SearchInput], eos_id: int, device: torch.device) -> Self:
        def pad(rows: list[Sequence[int]], padding_id: int) -> Tensor:
            ids, mask, _ = PaddedBatch.from_sequences(rows, device)
            return ids.masked_fill(~mask, padding_id)

        # By identity, because sentences share these tuples, which can hold thousands of ids.
        token_sets = {id(item.suppressed_token_ids): item.suppressed_token_ids for item in inputs}
        set_indices = {key: index for index, key in enumerate(token_sets)}
        mask_indices = [set_indices[id(item.suppressed_token_ids)] for item in inputs]
        max_output_lengths = [item.max_output_length for item in inputs]
        return cls(
            eos_id,
            min(max_output_lengths),
            _build_suppression_masks(list(token_sets.values())).to(device),
            torch.tensor(mask_indices, device=device),
            torch.tensor(max_output_lengths, device=device),
            pad([item.target_prefix_ids for item in inputs], UNCONSTRAINED),
            pad([_list_required_ids(item, eos_id) for item in inputs], eos_id),
            pad([(*item.ordered_token_ids[1:], eos_id) for item in inputs], eos_id),
        )

    def mask_logits(self, logits: Tensor, position: int) -> None:
        """Sets the `logits` [B, V] of disallowed tokens to -inf, in place."""
        if not self.required_ids.shape[1] and 0 < position < self.shortest_limit:
            self._suppress_tokens(logits)
            return
        eos_logits = logits[:, self.eos_id].clone()
        required_logits = logits.gather(1, self.required_ids)
        self._suppress_tokens(logits)
        if position >= self.shortest_limit:
            logits[position >= self.max_output_lengths] = -torch.inf
        # EOS is disallowed while tokens are unmet, and its probability goes to those tokens.
        logits.scatter_(1, self.required_ids, required_logits.logaddexp(eos_logits[:, None]))
        is_incomplete = (self.required_ids != self.eos_id).any(1) | (position == 0)
        logits[:, self.eos_id] = eos_logits.masked_fill(is_incomplete, -torch.inf)

    def _suppress_tokens(self, logits: Tensor) -> None:
        masks = self.suppression_masks
        logits[:, : masks.shape[1]].add_(masks[self.mask_indices] if len(masks) > 1 else masks)

    def apply_forced_tokens(self, tokens: Tensor, position: int) -> Tensor:
        """Replaces `tokens` [B] in the rows whose target prefix extends to `position`."""
        if position >= self.prefix_ids.shape[1]:
            return tokens
        forced_tokens = self.prefix_ids[:, position]
        return tokens.where(forced_tokens == UNCONSTRAINED, forced_tokens)

    def advance(self, tokens: Tensor) -> Self:
        """The constraints after each row has generated its one of `tokens` [B]."""
        if not self.required_ids.shape[1]:
            return self
        matches = self.required_ids == tokens[:, None]
        required_ids = self.required_ids.masked_fill(
            matches & (matches.cumsum(1) == 1), self.eos_id
        )
        dequeues, queue = matches[:, :1], self.queued_ids
        required_ids[:, :1] = queue[:, :1].where(dequeues, required_ids[:, :1])
        shifted_queue = torch.cat([queue[:, 1:], queue[:, -1:]], dim=1)
        return replace(
            self, required_ids=required_ids, queued_ids=shifted_queue.where(dequeues, queue)
        )

    def select_rows(self, rows: Tensor) -> Self:
        return replace(
            self,
            mask_indices=self.mask_indices[rows],
            max_output_lengths=self.max_output_lengths[rows],
            prefix_ids=self.prefix_ids[rows],
            required_ids=self.required_ids[rows],
            queued_ids=self.queued_ids[rows],
        )


def _list_required_ids(item: SearchInput, eos_id: int) -> list[int]:
    if not item.required_token_ids:
        return []
    unordered = Counter(item.required_token_ids) - Counter(item.ordered_token_ids)
    return [next(iter(item.ordered_token_ids), eos_id), *unordered.elements()]


def _build_suppression_masks(token_sets: list[tuple[int, ...]]) -> Tensor:
    arrays = [np.fromiter(token_ids, np.int64, len(token_ids)) for token_ids in token_sets]
    masks = np.zeros((len(arrays), max(ids.max(initial=-1) for ids in arrays) + 1), np.float32)
    for mask, ids in zip(masks, arrays, strict=True):
        mask[ids] = -np.inf
    return torch.from_numpy(masks)
