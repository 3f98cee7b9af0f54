"""A GRU decoder with additive attention (Bahdanau et al. 2015)."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from dragoman.core.networks.base import AttentionMaps, DecoderOutput, DecoderState, PaddedBatch
from dragoman.core.networks.config import GruConfig
from dragoman.core.networks.gru import Gru, GruLayer
from dragoman.core.networks.gru_encoder import RecurrentNetwork
from dragoman.core.networks.layers import Dropout, Linear


@dataclass(frozen=True)
class AttentionState(DecoderState):
    hidden: list[Tensor]  # [B, H] for each layer.
    encoder_outputs: Tensor  # [B, S, H]
    keys: Tensor  # [B, S, H / 2]
    padding_mask: Tensor  # [B, S]


class AttentionGru(RecurrentNetwork[AttentionState]):
    """The first layer computes the query, and the others receive the context (Wu et al. 2016).

    No query depends on an earlier context, so training computes attention for all tokens at once.
    """

    has_attention = True

    def __init__(self, config: GruConfig) -> None:
        super().__init__(config)
        size = config.model_size
        self.query_gru = GruLayer(size, size)
        self.query_projection = Linear(size, size // 2)
        self.key_projection = Linear(size, size // 2, bias=False)
        self.energy_projection = Linear(size // 2, 1, bias=False)
        self.dropout = Dropout()
        self.output_gru = Gru(2 * size, size, config.layer_count - 1)

    def init_decoder_state(self, source: PaddedBatch) -> AttentionState:
        states, encoder_state = self.encode(source)
        outputs = states.transpose(0, 1).contiguous()
        return AttentionState(encoder_state, outputs, self.key_projection(outputs), ~source.mask)

    def decode(self, tokens: Tensor, state: AttentionState) -> tuple[list[Tensor], Tensor]:
        """Tokens [T, B] -> each layer's states [T, B, H], and attention weights [B, T, S]."""
        query_states = self.query_gru(self.embedding(tokens), state.hidden[0])
        queries = self.query_projection(query_states).transpose(0, 1)
        features = torch.tanh(queries[:, :, None] + state.keys[:, None])  # [B, T, S, H / 2]
        energies = (features * self.energy_projection.weight).sum(-1).float()
        weights = energies.masked_fill(state.padding_mask[:, None], -torch.inf).softmax(-1)
        context = (weights @ state.encoder_outputs.float()).transpose(0, 1).type_as(query_states)
        x = self.dropout(torch.cat([query_states, context], dim=-1))
        return [query_states, *self.output_gru(x, state.hidden[1:])], weights

    def forward(self, source: PaddedBatch, target: PaddedBatch) -> Tensor:
        states, _ = self.decode(target.ids.T, self.init_decoder_state(source))
        return self.compute_logits(states[-1], target)

    def decode_step(
        self, tokens: Tensor, state: AttentionState, with_diagnostics: bool = False
    ) -> DecoderOutput[AttentionState]:
        states, weights = self.decode(tokens[None], state)
        hidden = [layer[0] for layer in states]
        logits = self.output_layer(hidden[-1])
        return DecoderOutput(logits, replace(state, hidden=hidden), weights[:, 0])

    def compute_attention(self, source: PaddedBatch, target: PaddedBatch) -> AttentionMaps:
        _, weights = self.decode(target.ids.T, self.init_decoder_state(source))
        return AttentionMaps(cross=weights[:, None, None])
