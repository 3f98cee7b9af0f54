"""Resolves a new run's configuration, and creates its initial model and metadata."""

import secrets
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from copy import replace
from dataclasses import dataclass
from statistics import fmean
from typing import Self

import torch

from dragoman.core.common import hardware
from dragoman.core.common.types import SentencePair
from dragoman.core.corpus.validation_split import ValidationSplit
from dragoman.core.models.codec import SentenceCodec
from dragoman.core.models.metadata import ModelMetadata, NetworkMetadata
from dragoman.core.models.model import Model, Weights
from dragoman.core.networks.decoder_variants import get_network_names
from dragoman.core.networks.factory import build_network
from dragoman.core.networks.layers import initialize_weights
from dragoman.core.text.unicode import WORD
from dragoman.core.training.architecture import Architecture
from dragoman.core.training.config_resolution import TrainingResources
from dragoman.core.training.model_output import compute_model_signature
from dragoman.core.training.options import TrainingOptions
from dragoman.core.training.recipes import get_recipe
from dragoman.core.training.run_data import RunData, subsample_pairs
from dragoman.core.training.run_schema import RunMetadata, StoredOptions
from dragoman.core.training.training_config import TrainingConfig


@dataclass(frozen=True)
class RunPlan:
    """All that is decided before the tokenizer is trained."""

    options: TrainingOptions
    data: RunData
    base: ModelMetadata | None
    config: TrainingConfig
    architecture: Architecture

    @classmethod
    def resolve(cls, options: TrainingOptions, data: RunData, base: ModelMetadata | None) -> Self:
        resources = _estimate_resources(options, data.split, base)
        config, architecture = get_recipe(options).resolve_config(options, resources)
        config = replace(config, validation_bucket_count=data.validation_bucket_count)
        return cls(options, data, base, config, architecture)

    @property
    def learning_rates(self) -> dict[str, float]:
        """The peak learning rate of each trained network."""
        return {
            name: self.config.fine_tuning_learning_rate
            if self.base and name in self.base.networks
            else self.config.learning_rate
            for name in get_network_names(self.options.decoders)
        }

    def describe_networks(self, vocab_sizes: tuple[int, int]) -> dict[str, NetworkMetadata]:
        """The base model's networks, and new ones for the decoders that it lacks."""
        networks = dict(self.base.networks) if self.base else {}
        for name in self.learning_rates:
            if name not in networks:
                config = self.architecture.create_network_config(name, vocab_sizes)
                parameters = build_network(name, config).get_stored_parameters().values()
                networks[name] = NetworkMetadata(config, sum(each.numel() for each in parameters))
            networks[name] = replace(networks[name], seed=self.options.seed, score=None)
        return networks

    def create_codec(
        self, base_model: Model | None, raise_if_cancelled: Callable[[], None] = lambda: None
    ) -> SentenceCodec:
        sample = subsample_pairs(self.data.split.training, self.config.tokenizer_sample_size)
        pairs = _CancellablePairs(sample, raise_if_cancelled)
        if base_model:
            return base_model.codec.adapt_to_corpus(pairs)
        train_codec = get_recipe(self.options).train_codec
        assert train_codec
        return train_codec(pairs, self.data.corpus.languages, self.config.vocab_size)

    def create_model(self, base_model: Model | None, codec: SentenceCodec) -> Model:
        networks = self.describe_networks(codec.vocab_sizes)
        weights = dict(base_model.weights) if base_model else {}
        for name, network in networks.items():
            if name not in weights:
                weights[name] = _create_weights(name, network, self.options.seed)
        source, target = self.data.corpus.languages
        is_contaminated = not self.data.split.is_hash_split
        if self.base:
            source, target = self.base.languages[0] or source, self.base.languages[1] or target
            is_contaminated |= self.base.trained_on_validation_split
        recipe = get_recipe(self.options).name
        return Model(
            ModelMetadata((source, target), recipe, networks, is_contaminated), codec, weights
        )

    def create_run_metadata(self, model: ModelMetadata) -> RunMetadata:
        options, validation_corpus = self.options, self.data.validation_corpus
        validation = validation_corpus.read_options if validation_corpus else None
        corpus, *additional_corpora = (each.read_options.to_json() for each in self.data.corpora)
        metadata = RunMetadata(
            run_id=secrets.token_hex(8),
            stored_options=StoredOptions.from_options(options),
            stored_corpus=corpus,
            stored_additional_corpora=additional_corpora,
            stored_validation_corpus=validation.to_json() if validation else None,
            corpus_name=self.data.corpus.name,
            corpus_fingerprint=self.data.compute_fingerprint(),
            config=self.config,
            peak_learning_rates=self.learning_rates,
            thread_count=1 if get_recipe(options).is_small else hardware.get_max_thread_count(),
            start_timestamp=time.time(),
        )
        if options.overwrite:
            metadata.overwritten_model_signature = compute_model_signature(options.output_path)
        metadata.describe_networks(model)
        metadata.settings["device"] = str(hardware.resolve_device(options.device))
        return metadata


def _estimate_resources(
    options: TrainingOptions, split: ValidationSplit, base: ModelMetadata | None
) -> TrainingResources:
    pairs = split.training
    word_count = fmean(len(WORD.findall(target)) for _, target in subsample_pairs(pairs, 2_000))
    networks = get_network_names(options.decoders)
    base_networks = [base.networks[name] for name in networks if base and name in base.networks]
    device = hardware.resolve_device(options.device)
    has_gpu = device.type == "cuda"
    thread_throughput = 2.5e10 if hardware.get_training_dtype(device) == torch.bfloat16 else 1e10
    return TrainingResources(
        len(pairs),
        int((1.2 * word_count + 1.5) * len(pairs)),
        len(networks),
        2e12 if has_gpu else thread_throughput * min(hardware.get_max_thread_count(), 6),
        has_gpu,
        max((network.parameter_count for network in base_networks), default=0),
        bool(split.validation),
    )


def _create_weights(name: str, metadata: NetworkMetadata, seed: int) -> Weights:
    network = build_network(name, metadata.config)
    initialize_weights(network, zlib.crc32(f"{seed} {name}".encode()))
    return {key: value.detach() for key, value in network.get_stored_parameters().items()}


class _CancellablePairs(list[SentencePair]):
    """Checks for cancellation inside any loop over the pairs."""

    def __init__(self, pairs: Sequence[SentencePair], raise_if_cancelled: Callable[[], None]):
        super().__init__(pairs)
        self._raise_if_cancelled = raise_if_cancelled

    def __iter__(self) -> Iterator[SentencePair]:
        for start in range(0, len(self), 1_000):
            self._raise_if_cancelled()
            yield from self[start : start + 1_000]
