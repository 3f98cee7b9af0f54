"""Selects one matrix from a sentence's attention weights. Runs on the worker thread."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from dragoman.core.inference.results import DecodingTrace
lazy from dragoman.core.inference.engine import DecodingEngine

type AttentionType = Literal["cross", "encoder", "decoder"]

ATTENTION_DECODERS = ("attention", "transformer", "pretrained")
BOS_LABEL = "<start>"


class AttentionSelection(NamedTuple):
    attention_type: AttentionType = "cross"
    layer_index: int | None = None  # None is the mean over layers.
    head_index: int | None = None  # None is the mean over heads.


class AttentionView(NamedTuple):
    selection: AttentionSelection = AttentionSelection()
    row_labels: Sequence[str] = ()
    column_labels: Sequence[str] = ()
    weights: Sequence[Sequence[float]] = ()
    layer_count: int = 0
    head_count: int = 0
    has_self_attention: bool = False


def compute_attention_view(
    engine: DecodingEngine, decoder: str, trace: DecodingTrace, selection: AttentionSelection
) -> AttentionView:
    """A part of `selection` that the network does not have is replaced by its default."""
    if not (trace.source_ids and trace.ids):
        return AttentionView()
    all_maps = engine.compute_attention([trace.source_ids], [trace.ids], decoder)
    assert all_maps, f"Decoder {decoder} has no attention."
    [maps] = all_maps
    has_self_attention = maps.encoder is not None
    attention_type = selection.attention_type if has_self_attention else "cross"
    weights = getattr(maps, attention_type)  # [layers, heads, queries, keys]
    layer_count, head_count = weights.shape[:2]
    indices = [
        index if index is not None and index < count else None
        for index, count in zip(selection[1:], (layer_count, head_count), strict=True)
    ]
    for index in indices:
        weights = weights.mean(dim=0) if index is None else weights[index]
    output_labels = [token.label for token in trace.tokens]
    return AttentionView(
        AttentionSelection(attention_type, *indices),
        trace.source_labels if attention_type == "encoder" else output_labels,
        [BOS_LABEL, *output_labels[:-1]] if attention_type == "decoder" else trace.source_labels,
        weights.tolist(),
        layer_count,
        head_count,
        has_self_attention,
    )
