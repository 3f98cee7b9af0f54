"""The dimensions of networks that are trained from scratch."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

# Embeddings that are also the output layer grow in training, and at full scale they would outweigh
# the positions and every layer's contribution.
_SHARED_EMBEDDING_GAIN = 0.25


@dataclass(frozen=True)
class Architecture:
    width: int
    head_count: int
    feed_forward_size: int
    encoder_layer_count: int
    decoder_layer_count: int
    gru_layer_count: int = 2

    def apply_overrides(self, overrides: Mapping[str, float]) -> Self:
        """Dimensions that are not overridden adapt to those that are."""
        values = {key: int(value) for key, value in overrides.items()}
        multiple = math.lcm(2, values.get("heads", 1))
        width = values.get("width", math.ceil(self.width / multiple) * multiple)
        return type(self)(
            width,
            values.get("heads", math.gcd(width, self.head_count)),
            values.get("feed_forward", self.feed_forward_size * width // self.width),
            values.get("encoder_layers", values.get("layers", self.encoder_layer_count)),
            values.get("decoder_layers", values.get("layers", self.decoder_layer_count)),
            values.get("layers", self.gru_layer_count),
        )

    def estimate_cost(self) -> int:
        """A Transformer's multiplications per token, with a typical vocabulary."""
        layer = 4 * self.width + 2 * self.feed_forward_size
        decoder = self.decoder_layer_count * (layer + 4 * self.width)
        return self.width * (self.encoder_layer_count * layer + decoder + 4_000)

    def create_network_config(self, network: str, vocab_sizes: tuple[int, int]) -> dict[str, Any]:
        """The configuration of `network`, with the keys that model files store."""
        source_vocab_size, vocab_size = vocab_sizes
        config: dict[str, Any] = {"source_tokens": source_vocab_size} if source_vocab_size else {}
        config |= {"tokens": vocab_size, "width": self.width}
        if network != "transformer":
            return config | {"layers": self.gru_layer_count}
        if not source_vocab_size:
            config["embedding_gain"] = _SHARED_EMBEDDING_GAIN
        return config | {
            "heads": self.head_count,
            "hidden": self.feed_forward_size,
            "encoders": self.encoder_layer_count,
            "decoders": self.decoder_layer_count,
        }


D2L_ARCHITECTURE = Architecture(32, 4, 64, 2, 2)
PRESET_ARCHITECTURES = {
    "tiny": Architecture(128, 4, 384, 2, 1),
    "small": Architecture(192, 4, 576, 3, 2),
    "medium": Architecture(256, 4, 768, 3, 2),
    "large": Architecture(256, 4, 1_024, 4, 2),
    "huge": Architecture(512, 8, 2_048, 6, 3),
}
