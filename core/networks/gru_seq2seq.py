"""The GRU decoder of *Dive into Deep Learning* 0.17, section 9.7, and its two corrections."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from dragoman.core.networks.base import DecoderOutput, DecoderState, PaddedBatch
from dragoman.core.networks.config import GruConfig
from dragoman.core.networks.gru import Gru
from dragoman.core.networks.gru_encoder import RecurrentNetwork


@dataclass(frozen=True)
class Seq2SeqState(DecoderState):
    hidden: list[Tensor]  # [B, H] for each layer.
    encoder_context: Tensor  # [B, H]: the top layer of the encoder's final state.


class Seq2SeqV2(RecurrentNetwork[Seq2SeqState]):
    """The context is always the encoder's, and the hidden state starts from the encoder's."""

    def __init__(self, config: GruConfig) -> None:
        super().__init__(config)
        self.decoder = Gru(2 * config.model_size, config.model_size, config.layer_count)

    def get_initial_hidden(self, encoder_state: list[Tensor]) -> list[Tensor]:
        return encoder_state

    def get_context(self, state: Seq2SeqState) -> Tensor:
        return state.encoder_context

    def init_decoder_state(self, source: PaddedBatch) -> Seq2SeqState:
        _, encoder_state = self.encode(source)
        return Seq2SeqState(self.get_initial_hidden(encoder_state), encoder_state[-1])

    def decode(self, tokens: Tensor, state: Seq2SeqState) -> list[Tensor]:
        """Tokens [T, B] -> each layer's states [T, B, H]. One context serves the whole call."""
        x = self.embedding(tokens)
        x = torch.cat([x, self.get_context(state).expand_as(x)], dim=-1)
        states: list[Tensor] = self.decoder(x, state.hidden)
        return states

    def forward(self, source: PaddedBatch, target: PaddedBatch) -> Tensor:
        states = self.decode(target.ids.T, self.init_decoder_state(source))
        return self.compute_logits(states[-1], target)

    def decode_step(
        self, tokens: Tensor, state: Seq2SeqState, with_diagnostics: bool = False
    ) -> DecoderOutput[Seq2SeqState]:
        hidden = [layer[0] for layer in self.decode(tokens[None], state)]
        logits = self.output_layer(hidden[-1])
        drift = self.compute_drift(state) if with_diagnostics else None
        return DecoderOutput(logits, replace(state, hidden=hidden), drift=drift)

    def compute_drift(self, state: Seq2SeqState) -> Tensor:
        distance: Tensor = (self.get_context(state) - state.encoder_context).norm(dim=1)
        return distance.div(state.encoder_context.norm(dim=1))


class Seq2SeqV1(Seq2SeqV2):
    """The hidden state starts from zeros, so only the context carries the source."""

    def get_initial_hidden(self, encoder_state: list[Tensor]) -> list[Tensor]:
        return [torch.zeros_like(layer) for layer in encoder_state]


class Seq2SeqOriginal(Seq2SeqV2):
    """The book takes the context from the state that `decode` receives.

    `forward` calls `decode` once, with the encoder's state, so this trains exactly as V2 does.
    `decode_step` calls it per token, and from the second token on the state is the decoder's own.
    """

    def get_context(self, state: Seq2SeqState) -> Tensor:
        return state.hidden[-1]
