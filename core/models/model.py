"""A model: a tokenizer and the weights of its networks."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from dragoman.core.models.codec import SentenceCodec
from dragoman.core.models.metadata import ModelMetadata
from dragoman.core.networks.base import Network
from dragoman.core.networks.decoder_variants import DECODER_VARIANTS
from dragoman.core.networks.factory import build_network

type Weights = dict[str, Tensor]


@dataclass(frozen=True, eq=False)
class Model:
    """Immutable, so threads can share it. Each thread builds its own networks."""

    metadata: ModelMetadata
    codec: SentenceCodec
    weights: dict[str, Weights]  # By network name, then by stored tensor name. On the CPU.

    @torch.inference_mode(False)  # Inference-mode parameters cannot load ordinary tensors.
    def build_network(self, decoder: str) -> Network[Any]:
        """A float32 network for decoding. It may share this model's tensors."""
        name = DECODER_VARIANTS[decoder].network
        network = build_network(decoder, self.metadata.networks[name].config)
        network.load_weights(self.weights[name])
        return network.eval()
