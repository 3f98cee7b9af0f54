"""The Transformer (Vaswani et al. 2017). Its configuration selects ours, Marian's or T5's."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self, cast

import torch
from torch import Tensor, nn

from dragoman.core.networks.base import (
    AttentionMaps,
    DecoderOutput,
    DecoderState,
    Network,
    PaddedBatch,
)
from dragoman.core.networks.kv_cache import KVCache, RowSelection, SourceCache
from dragoman.core.networks.layers import Dropout, Embedding, Layer, OutputLayer
from dragoman.core.networks.positions import RelativePositionBias, get_sinusoids
from dragoman.core.networks.stored_names import get_stored_transformer_names
from dragoman.core.networks.transformer_config import TransformerConfig
from dragoman.core.networks.transformer_layers import (
    AttentionContext,
    TokenLayout,
    TransformerLayer,
    build_norm,
)

type Recorder = list[Tensor] | None  # Collects each layer's attention weights [B, A, T, S].


@dataclass(frozen=True)
class TransformerState(DecoderState):
    """The hypotheses of one beam share a row of `source_caches` and `source_bias`."""

    source_caches: list[SourceCache]  # By layer.
    target_caches: list[KVCache]  # By layer.
    source_bias: Tensor  # [B, 1, 1, S]: -inf at padding.
    position: int = 0
    beam_size: int = 1

    def select_rows(self, rows: Tensor, beam_size: int = 1) -> Self:
        sentences = rows[::beam_size] // self.beam_size
        for caches, indices in (self.source_caches, sentences), (self.target_caches, rows):
            selection = RowSelection.from_rows(indices)
            for cache in caches:
                cache.select_rows(selection)
        return replace(self, source_bias=self.source_bias[sentences], beam_size=beam_size)


class Stack(Layer):
    """The modules of the encoder or of the decoder."""

    def __init__(self, config: TransformerConfig, embedding: Embedding, is_decoder: bool) -> None:
        super().__init__()
        stack = config.decoder if is_decoder else config.encoder
        self.config, self.is_decoder = config, is_decoder
        self.embedding = embedding
        self.dropout = Dropout()
        layers = nn.ModuleList(
            TransformerLayer(config, stack, is_decoder) for _ in range(stack.layer_count)
        )
        self.layers = cast(Iterable[TransformerLayer], layers)
        self.final_norm = build_norm(config) if config.layer_norm == "pre" else nn.Identity()
        self.relative_position_bias = None
        if config.position_encoding == "relative":
            self.relative_position_bias = RelativePositionBias(config, stack.head_count, is_decoder)

    def embed(self, ids: Tensor, layout: TokenLayout, start: int) -> tuple[Tensor, Tensor | None]:
        """Ids [B, T] from position `start` -> the input [N, H], and the self-attention bias."""
        x, bias, end = self.embedding(ids), None, start + ids.shape[1]
        if self.relative_position_bias:
            bias = self.relative_position_bias(start, end)
        else:
            x = x + get_sinusoids(self.config, end, x.device)[start:end].type_as(x)
        if self.is_decoder and end > start + 1:
            causal = torch.full((end - start, end), -torch.inf, device=x.device).triu(start + 1)
            bias = causal if bias is None else bias + causal
        return self.dropout(layout.pack(x.flatten(0, 1))), bias


class Transformer(Network[TransformerState]):
    config: TransformerConfig
    has_attention = True
    source_prefix_ids: Tensor

    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.config = config
        scale = config.model_size**0.5 if config.scale_embeddings else 1.0

        def build_embedding(vocab_size: int) -> Embedding:
            # Fine-tuning freezes published embeddings, so that unseen words keep their meaning.
            embedding = Embedding(vocab_size, config.model_size, scale, config.embedding_gain)
            return embedding.requires_grad_(config.published_format is None)

        source = build_embedding(config.source_vocab_size)
        target = source if config.share_embeddings else build_embedding(config.target_vocab_size)
        output = target if config.tie_output else build_embedding(config.target_vocab_size)
        self.encoder = Stack(config, source, is_decoder=False)
        self.decoder = Stack(config, target, is_decoder=True)
        self.output_layer = OutputLayer(output, config.output_bias)
        prefix_ids = torch.tensor(config.source_prefix_ids, dtype=torch.long)
        self.register_buffer("source_prefix_ids", prefix_ids, persistent=False)

    def forward(self, source: PaddedBatch, target: PaddedBatch) -> Tensor:
        logits: Tensor = self.output_layer(self._decode(target, self.init_decoder_state(source)))
        return logits

    def init_decoder_state(
        self, source: PaddedBatch, recorder: Recorder = None
    ) -> TransformerState:
        source = source.add_prefix(self.source_prefix_ids)
        layout = TokenLayout.from_batch(source)
        x, position_bias = self.encoder.embed(source.ids, layout, 0)
        source_bias = source.mask[:, None, None].float().log()
        bias = source_bias if position_bias is None else source_bias + position_bias
        for layer in self.encoder.layers:
            x = layer(x, AttentionContext(layout, bias, recorder))
        x = self.encoder.final_norm(x)
        source_caches = [
            layer.cross_attention.project_source(x, layout) for layer in self.decoder.layers
        ]
        capacity = source.ids.shape[1] * 5 // 4 + 4  # Enough for most translations.
        target_caches = [KVCache(capacity) for _ in source_caches]
        return TransformerState(source_caches, target_caches, source_bias)

    def decode_step(
        self, tokens: Tensor, state: TransformerState, with_diagnostics: bool = False
    ) -> DecoderOutput[TransformerState]:
        recorder: Recorder = [] if with_diagnostics else None
        layout = TokenLayout(len(tokens))
        x, bias = self.decoder.embed(tokens[:, None], layout, state.position)
        self_context = AttentionContext(layout, bias)
        # To cross-attention, the hypotheses of a beam are so many queries of one sentence.
        beam_layout = TokenLayout(len(tokens) // state.beam_size)
        cross_context = AttentionContext(beam_layout, state.source_bias, recorder)
        for layer, source_cache, target_cache in zip(
            self.decoder.layers, state.source_caches, state.target_caches, strict=True
        ):
            x = layer(x, self_context, cross_context, source_cache, target_cache)
        return DecoderOutput(
            self.output_layer(self._normalize_output(x)),
            replace(state, position=state.position + 1),
            self._summarize_attention(recorder) if recorder else None,
        )

    def compute_attention(self, source: PaddedBatch, target: PaddedBatch) -> AttentionMaps:
        encoder, decoder, cross = list[Tensor](), list[Tensor](), list[Tensor]()
        self._decode(target, self.init_decoder_state(source, encoder), decoder, cross)
        start = len(self.config.source_prefix_ids)
        return AttentionMaps(
            cross=torch.stack(cross, dim=1)[..., start:],
            encoder=torch.stack(encoder, dim=1)[..., start:, start:],
            decoder=torch.stack(decoder, dim=1),
        )

    def get_stored_parameters(self) -> dict[str, nn.Parameter]:
        parameters = dict(self.named_parameters())
        names = get_stored_transformer_names(self.config)
        return {stored: parameters[name] for name, stored in names.items() if name in parameters}

    def _decode(
        self,
        target: PaddedBatch,
        state: TransformerState,
        self_recorder: Recorder = None,
        cross_recorder: Recorder = None,
    ) -> Tensor:
        """Teacher forcing: the output layer's input [N, H]."""
        layout = TokenLayout.from_batch(target)
        x, bias = self.decoder.embed(target.ids, layout, 0)
        self_context = AttentionContext(layout, bias, self_recorder)
        cross_context = AttentionContext(layout, state.source_bias, cross_recorder)
        for layer, source_cache in zip(self.decoder.layers, state.source_caches, strict=True):
            x = layer(x, self_context, cross_context, source_cache)
        return self._normalize_output(x)

    def _normalize_output(self, x: Tensor) -> Tensor:
        output: Tensor = self.decoder.final_norm(x)
        return output.mul(self.config.model_size**-0.5) if self.config.scale_output else output

    def _summarize_attention(self, weights: list[Tensor]) -> Tensor:
        """[B, S]: the mean over heads, of all layers if published and otherwise of the last."""
        layers = weights if self.config.published_format else weights[-1:]
        total = torch.cat(layers, dim=1).sum(1).flatten(0, 1)
        total = total[:, len(self.config.source_prefix_ids) :]
        return total / total.sum(1, keepdim=True).clamp_min(1e-12)
