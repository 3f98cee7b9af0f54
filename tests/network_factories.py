"""Tiny random networks of every architecture, and ways to run them."""

import torch

from dragoman.core.networks.base import PaddedBatch
from dragoman.core.networks.factory import build_network
from dragoman.core.networks.layers import initialize_weights

SOURCES = [[5, 9, 4, 7, 2], [8, 2], [6, 6, 3, 2]]
TARGETS = [[1, 4, 8, 3], [1, 7, 7, 9, 5, 6], [1, 3]]

GRU_CONFIG = {"tokens": 12, "width": 16, "layers": 2, "source_tokens": 10}
TRANSFORMER_CONFIG = {
    "tokens": 12, "width": 16, "heads": 2, "hidden": 24, "encoders": 2, "decoders": 2,
}  # fmt: skip
T5_CONFIG = {
    "model_type": "t5", "vocab_size": 12, "d_model": 16, "d_kv": 6, "d_ff": 24, "num_heads": 2,
    "num_layers": 2, "task_ids": [10, 11],
}  # fmt: skip
MARIAN_CONFIG = {"model_type": "marian", "vocab_size": 12, "d_model": 16} | {
    f"{side}_{key}": value
    for side in ("encoder", "decoder")
    for key, value in {"layers": 2, "attention_heads": 2, "ffn_dim": 24}.items()
}
TRANSFORMERS = {
    "transformer": ("transformer", TRANSFORMER_CONFIG),
    "textbook-transformer": ("transformer", TRANSFORMER_CONFIG | {"source_tokens": 10}),
    "t5": ("pretrained", T5_CONFIG),
    "gated-t5": ("pretrained", T5_CONFIG | {"feed_forward_proj": "gated-gelu"}),
    "marian": ("pretrained", MARIAN_CONFIG),
}
ARCHITECTURES = {
    name: (name, GRU_CONFIG) for name in ("original", "v1", "v2", "attention")
} | TRANSFORMERS


def build_random_network(architecture, **overrides):
    decoder, config = ARCHITECTURES[architecture]
    network = build_network(decoder, config | overrides)
    initialize_weights(network, seed=1)
    generator = torch.Generator().manual_seed(1)
    for name, parameter in network.named_parameters():
        if name.endswith("bias"):
            parameter.data.normal_(std=0.1, generator=generator)
    return network.eval()


def iterate_steps(network, source, target):
    state = network.init_decoder_state(PaddedBatch.from_sequences([source]))
    for token in target:
        step = network.decode_step(torch.tensor([token]), state, with_diagnostics=True)
        state = step.state
        yield step


@torch.no_grad()
def compute_stepwise_logits(network, source, target):
    return torch.cat([step.logits for step in iterate_steps(network, source, target)])


def compute_forced_logits(network, sources, targets):
    return network(PaddedBatch.from_sequences(sources), PaddedBatch.from_sequences(targets))
