"""The decoder variants, and the network whose weights each runs. Does not import torch."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class DecoderVariant:
    name: str
    label: str
    network: str  # The name of the network whose weights it runs.
    explanation: str


DECODER_VARIANTS = {
    decoder.name: decoder
    for decoder in (
        DecoderVariant(
            "original",
            "Original",
            "v2",
            "The book's decoder: it trains on the encoder's summary, but translates on its own "
            "last state instead, and so it stutters.",
        ),
        DecoderVariant(
            "v1",
            "V1",
            "v1",
            "The first repair: the encoder's summary is the context at every step, and the hidden "
            "state starts from zeros.",
        ),
        DecoderVariant(
            "v2",
            "V2",
            "v2",
            "The second repair: Original's own weights, with the encoder's summary kept as the "
            "context at every step.",
        ),
        DecoderVariant(
            "attention",
            "Attention",
            "attention",
            "A GRU that looks back over the whole source for a new context at every step.",
        ),
        DecoderVariant(
            "transformer",
            "Transformer",
            "transformer",
            "Attention alone, over the source and over the output so far, with no hidden state.",
        ),
        DecoderVariant(
            "pretrained",
            "Pretrained",
            "pretrained",
            "A larger Transformer that its publisher trained on general text.",
        ),
    )
}

FROM_SCRATCH_DECODERS = tuple(name for name in DECODER_VARIANTS if name != "pretrained")


def get_network_names(decoders: Iterable[str]) -> tuple[str, ...]:
    required_networks = {DECODER_VARIANTS[name].network for name in decoders}
    return tuple(name for name in DECODER_VARIANTS if name in required_networks)


def get_decoder_names(networks: Iterable[str]) -> tuple[str, ...]:
    available_networks = set(networks)
    return tuple(
        name for name, decoder in DECODER_VARIANTS.items() if decoder.network in available_networks
    )
