"""The embeddings, the encoder and the output layer that all GRU decoders share."""

import torch
from torch import Tensor, nn

from dragoman.core.networks.base import DecoderState, Network, PaddedBatch
from dragoman.core.networks.config import GruConfig
from dragoman.core.networks.gru import Gru
from dragoman.core.networks.layers import Dropout, Embedding, Linear, OutputLayer
from dragoman.core.networks.stored_names import get_stored_gru_name


class RecurrentNetwork[StateT: DecoderState](Network[StateT]):
    def __init__(self, config: GruConfig) -> None:
        super().__init__()
        self.config = config
        size = config.model_size
        self.output_layer: nn.Module
        if config.source_vocab_size:
            self.embedding = Embedding(config.target_vocab_size, size)
            self.source_embedding = Embedding(config.source_vocab_size, size)
            self.output_layer = Linear(size, config.target_vocab_size)
        else:
            self.embedding = self.source_embedding = Embedding(
                config.target_vocab_size, size, size**0.5
            )
            self.output_layer = nn.Sequential(Dropout(), OutputLayer(self.embedding))
        self.encoder = Gru(size, size, config.layer_count)

    def encode(self, source: PaddedBatch) -> tuple[Tensor, list[Tensor]]:
        """The top layer's states [S, B, H], and each layer's state [B, H] after the last token."""
        x = self.source_embedding(source.ids.T)
        states = self.encoder(x, [torch.zeros_like(x[0])] * len(self.encoder.layers))
        last_indices = (source.mask.sum(1) - 1)[None, :, None].expand_as(x[:1])
        return states[-1], [layer.gather(0, last_indices)[0] for layer in states]

    def compute_logits(self, states: Tensor, target: PaddedBatch) -> Tensor:
        """States [T, B, H] -> logits [N, V]."""
        logits: Tensor = self.output_layer(target.remove_padding(states.transpose(0, 1)))
        return logits

    def get_stored_parameters(self) -> dict[str, nn.Parameter]:
        return {get_stored_gru_name(name): value for name, value in self.named_parameters()}
