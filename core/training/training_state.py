"""A run's whole state, and its conversion to and from a checkpoint."""

from copy import replace
from pathlib import Path
from typing import Any, Self

import msgspec
import torch
from msgspec import Struct, field
from torch import Tensor

from dragoman.core.common import hardware
from dragoman.core.common.errors import DragomanError
from dragoman.core.common.schema import convert_stored
from dragoman.core.models.metadata import Score, read_header
from dragoman.core.models.model import Model, Weights
from dragoman.core.models.serialization import (
    build_header,
    build_model,
    flatten_tensor_groups,
    get_tensor_group,
    read_tensors,
)
from dragoman.core.training.batch_iterator import Batch
from dragoman.core.training.events import ValidationCompleted
from dragoman.core.training.network_trainer import NetworkTrainer
from dragoman.core.training.recipes import get_recipe
from dragoman.core.training.run_schema import RunMetadata, parse_checkpoint_header

# Tensor groups in a checkpoint, by network name.
_BEST_WEIGHTS_GROUP = "best {}"
_OPTIMIZER_GROUP = "optimiser {}"


class ValidationOutputs(Struct):
    """Translations of the held-out pairs, by network, for the comparison with the base model."""

    base: dict[str, list[str]] = field(default_factory=dict, name="base")
    best: dict[str, list[str]] = field(default_factory=dict, name="best")


class RunState:
    def __init__(self, metadata: RunMetadata, initial_model: Model) -> None:
        self.metadata, self.initial_model = metadata, initial_model
        self.validation_outputs = ValidationOutputs()
        self._best_weights: dict[str, Weights] = {}
        options, config = metadata.options, metadata.config
        recipe = get_recipe(options)
        self.device = hardware.resolve_device(options.device)
        self._saved_dtype = torch.float32 if recipe.saves_float32 else torch.float16
        dtype = torch.float32 if recipe.is_small else hardware.get_training_dtype(self.device)
        counts = range(1, (metadata.thread_count if self.device.type == "cpu" else 1) + 1)
        self.replica_count = max(n for n in counts if config.micro_batch_count % n == 0)
        self.trainers = {
            name: NetworkTrainer(
                [initial_model.build_network(name) for _ in range(self.replica_count)],
                config,
                self.device,
                dtype,
                recipe.loss_divisor,
            )
            for name in metadata.peak_learning_rates
        }

    def train_step(self, batch: Batch, parallel_map: hardware.MapFunction) -> dict[str, float]:
        """Takes one step with every network. Returns their losses."""
        metadata = self.metadata
        seed, step = metadata.stored_options.seed, metadata.step
        factor = metadata.config.get_learning_rate_factor(step, metadata.progress_fraction)
        return {
            name: self.trainers[name].train_step(
                batch, factor * learning_rate, f"{seed} {name} {step}", parallel_map
            )
            for name, learning_rate in metadata.peak_learning_rates.items()
        }

    def get_current_model(self) -> Model:
        """A copy of the current weights, rounded as they would be saved."""
        return replace(self.initial_model, weights=self._copy_weights(self._saved_dtype))

    def record_validation(self, result: ValidationCompleted, outputs: list[str]) -> None:
        """Records a score of the current weights, and keeps them if it is the best."""
        self.metadata.validation_results.append(result)
        name = result.network
        if result is self.get_best_validation(name):
            self._best_weights[name] = self.trainers[name].copy_weights(self._saved_dtype)
            self.validation_outputs.best[name] = outputs
            if result.step == 0:
                self.validation_outputs.base[name] = outputs

    def get_best_validation(self, network: str) -> ValidationCompleted | None:
        """By held-out chrF, or else the latest. Original's score never selects weights."""
        results = (each for each in self.metadata.validation_results if each.decoder == network)
        return max(
            results,
            key=lambda each: (each.score.is_validation * each.score.chrf, each.step),
            default=None,
        )

    def get_best_scores(self) -> dict[str, Score]:
        """Each decoder's score with its network's best weights."""
        return {
            result.decoder: result.score
            for result in self.metadata.validation_results
            if (best := self.get_best_validation(result.network)) and best.step == result.step
        }

    def get_final_model(self, is_stopped: bool) -> Model:
        """The best weights, or the current ones of a stopped run that was still improving."""
        model, metadata = self.get_current_model(), self.metadata
        weights, networks = dict(model.weights), dict(model.metadata.networks)
        last_validated_step = max((each.step for each in metadata.validation_results), default=0)
        for name in self.trainers:
            step, score, best = metadata.step, None, self.get_best_validation(name)
            if best and not (is_stopped and best.step == last_validated_step < step):
                weights[name] = weights[name] | self._best_weights[name]
                step, score = best.step, best.score
            step_count = networks[name].step_count + step
            networks[name] = replace(networks[name], step_count=step_count, score=score)
        run_id = metadata.run_id if is_stopped else ""
        model_metadata = replace(model.metadata, networks=networks, resumable_run_id=run_id)
        return replace(model, metadata=model_metadata, weights=weights)

    def build_checkpoint(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        """A header and tensors that further steps do not modify."""
        groups = self._copy_weights(torch.float32)
        for name, trainer in self.trainers.items():
            groups[_BEST_WEIGHTS_GROUP.format(name)] = self._best_weights.get(name, {})
            groups[_OPTIMIZER_GROUP.format(name)] = {
                key: tensor.to("cpu", copy=True) for key, tensor in trainer.optimizer.state.items()
            }
        run = msgspec.to_builtins({"run": self.metadata, "outputs": self.validation_outputs})
        return build_header(self.initial_model) | run, flatten_tensor_groups(groups)

    @classmethod
    def load_checkpoint(cls, path: Path) -> Self:
        header, tensors = read_header(path, "checkpoint"), read_tensors(path)
        state = cls(parse_checkpoint_header(header, path.name), build_model(header, tensors))
        outputs = header.get("outputs", {})
        state.validation_outputs = convert_stored(outputs, ValidationOutputs, path.name)
        for name, trainer in state.trainers.items():
            state._best_weights[name] = get_tensor_group(_BEST_WEIGHTS_GROUP.format(name), tensors)
            stored_state = get_tensor_group(_OPTIMIZER_GROUP.format(name), tensors)
            for key, tensor in trainer.optimizer.state.items():
                if key not in stored_state or stored_state[key].shape != tensor.shape:
                    raise DragomanError(f"{path.name} is damaged: invalid {key} tensor for {name}.")
                tensor.copy_(stored_state[key])
        return state

    def _copy_weights(self, dtype: torch.dtype) -> dict[str, Weights]:
        weights = dict(self.initial_model.weights)
        for name, trainer in self.trainers.items():
            weights[name] = weights[name] | trainer.copy_weights(dtype)
        return weights
