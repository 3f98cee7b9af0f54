"""Builds a decoder's network from its stored configuration."""

from collections.abc import Callable
from typing import Any

from dragoman.core.networks.attention_gru import AttentionGru
from dragoman.core.networks.base import Network
from dragoman.core.networks.config import parse_network_config
from dragoman.core.networks.gru_seq2seq import Seq2SeqOriginal, Seq2SeqV1, Seq2SeqV2
from dragoman.core.networks.transformer import Transformer

_NETWORK_CLASSES: dict[str, Callable[[Any], Network[Any]]] = {
    "original": Seq2SeqOriginal,
    "v1": Seq2SeqV1,
    "v2": Seq2SeqV2,
    "attention": AttentionGru,
    "transformer": Transformer,
    "pretrained": Transformer,
}


def build_network(decoder: str, config: dict[str, Any]) -> Network[Any]:
    """The caller must initialize or load the weights."""
    return _NETWORK_CLASSES[decoder](parse_network_config(decoder, config))
