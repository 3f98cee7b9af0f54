"""Trains one network."""

import math
import random
from typing import Any

import torch
from torch import Tensor

from dragoman.core.common.errors import DragomanError
from dragoman.core.common.hardware import MapFunction
from dragoman.core.models.model import Weights
from dragoman.core.networks.base import Network
from dragoman.core.networks.layers import Dropout
from dragoman.core.training.batch_iterator import Batch
from dragoman.core.training.loss import backpropagate_cross_entropy
from dragoman.core.training.optimizer import MuonAdamOptimizer
from dragoman.core.training.training_config import TrainingConfig


class NetworkTrainer:
    """Replicas share their weights, and process micro-batches in parallel threads."""

    def __init__(
        self,
        replicas: list[Network[Any]],
        config: TrainingConfig,
        device: torch.device,
        dtype: torch.dtype,
        loss_divisor: int | None = None,
    ) -> None:
        self._replicas = [replica.train() for replica in replicas]
        self._config, self._loss_divisor = config, loss_divisor
        self.optimizer = MuonAdamOptimizer(replicas, config, device, dtype)
        self._dropout_rngs = [random.Random() for _ in replicas]
        for replica, rng in zip(replicas, self._dropout_rngs, strict=True):
            for module in replica.modules():
                if isinstance(module, Dropout):
                    module.rate, module.offsets = config.dropout, rng

    def train_step(
        self, batch: Batch, learning_rate: float, seed: str, parallel_map: MapFunction
    ) -> float:
        """Returns the cross-entropy per target token."""
        replica_count, smoothing = len(self._replicas), self._config.label_smoothing

        @torch.enable_grad()
        def accumulate_gradients(index: int) -> Tensor:
            self._dropout_rngs[index].seed(f"{seed} {index}")
            forward = self._replicas[index].forward
            losses = [
                backpropagate_cross_entropy(forward(source, target), labels, smoothing)
                for source, target, labels in batch.micro_batches[index::replica_count]
            ]
            return torch.stack(losses).sum()

        indices = range(min(replica_count, len(batch.micro_batches)))
        total_loss = torch.stack(list(parallel_map(accumulate_gradients, indices))).sum()
        norm = self.optimizer.step(learning_rate, self._loss_divisor or batch.token_count)
        loss, gradient_norm = torch.stack([total_loss, norm]).tolist()  # One device sync.
        if not math.isfinite(gradient_norm):
            raise DragomanError(
                f"The gradient norm is {gradient_norm}. Lower learning_rate ({learning_rate:g})."
            )
        return float(loss / batch.token_count)

    def copy_weights(self, dtype: torch.dtype) -> Weights:
        weights = self.optimizer.get_weights()
        return {name: weight.to("cpu", dtype, copy=True) for name, weight in weights.items()}
