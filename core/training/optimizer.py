"""AdamW (Loshchilov and Hutter 2019), with Muon (Jordan et al. 2024) for the hidden matrices.

All trained weights are views of one float32 vector, so an update is a few large operations. The
network computes with a copy in its own dtype.
"""

from itertools import groupby
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from dragoman.core.models.model import Weights
from dragoman.core.networks.base import Network
from dragoman.core.networks.layers import Linear
from dragoman.core.training.training_config import TrainingConfig

MAX_GRADIENT_NORM = 1.0
MUON_MOMENTUM = 0.95
# The norm of a dead layer's Gram matrix can underflow to 0. Too low a bound diverges to NaN.
_MIN_GRAM_NORM = 1e-14
# Each odd polynomial moves a matrix's singular values toward 1.
_NEWTON_SCHULZ_COEFFICIENTS = (
    (7.642, -21.491, 15.482),
    (3.2, -2.356, 0.48),
    (2.218, -1.573, 0.397),
)


class MuonAdamOptimizer:
    def __init__(
        self,
        replicas: list[Network[Any]],
        config: TrainingConfig,
        device: torch.device,
        dtype: torch.dtype,
    ) -> None:
        self._config, network = config, replicas[0]
        matrices = {module.weight for module in network.modules() if isinstance(module, Linear)}

        def get_muon_shape(parameter: nn.Parameter) -> tuple[int, ...]:
            """Empty for the parameters that Adam updates."""
            uses_muon = config.use_muon and parameter in matrices and len(parameter) > 1
            return tuple(parameter.shape) if uses_muon else ()

        # Adam's parameters come first, then Muon's by shape. Checkpoints depend on this order.
        trained = (
            item for item in network.get_stored_parameters().items() if item[1].requires_grad
        )
        parameters = dict(sorted(trained, key=lambda item: get_muon_shape(item[1])))
        self._shapes = {name: parameter.shape for name, parameter in parameters.items()}
        self._master_weights = torch.cat([each.detach().flatten() for each in parameters.values()])
        self._master_weights = self._master_weights.to(device)
        self._working_weights = self._master_weights.to(dtype)
        self._gradients = [self._bind_replica(replica) for replica in replicas]
        self._float32_gradient = self._gradients[0].float()
        self._slices: dict[tuple[int, ...], slice] = {}
        end = 0
        for shape, group in groupby(parameters.values(), key=get_muon_shape):
            start, end = end, end + sum(parameter.numel() for parameter in group)
            self._slices[shape] = slice(start, end)
        self._adam_slice = self._slices.pop((), slice(0))
        self.state = {  # By checkpoint key.
            "momentum": torch.zeros_like(self._master_weights),
            "variance": torch.zeros_like(self._master_weights[self._adam_slice]),
            "steps": torch.zeros((), device=device),
        }

    def get_weights(self) -> Weights:
        """Views of the trained weights, which the next step changes."""
        return self._split_by_name(self._master_weights)

    def step(self, learning_rate: float, gradient_divisor: float) -> Tensor:
        """Applies and clears the accumulated gradient. Returns its norm before clipping."""
        for replica_gradient in self._gradients[1:]:
            self._gradients[0] += replica_gradient
        gradient = self._float32_gradient.copy_(self._gradients[0])
        norm = gradient.dot(gradient).sqrt() / gradient_divisor
        divisor = gradient_divisor * (norm / MAX_GRADIENT_NORM).clamp_min(1)
        self._update_with_adam(gradient, divisor, learning_rate)
        for shape in self._slices:
            self._update_with_muon(shape, gradient, divisor, learning_rate)
        self._working_weights.copy_(self._master_weights)
        for replica_gradient in self._gradients:
            replica_gradient.zero_()
        return norm

    def _update_with_adam(self, gradient: Tensor, divisor: Tensor, learning_rate: float) -> None:
        config, span = self._config, self._adam_slice
        adam(
            params=[self._master_weights[span]],
            grads=[gradient[span]],
            exp_avgs=[self.state["momentum"][span]],
            exp_avg_sqs=[self.state["variance"]],
            max_exp_avg_sqs=[],
            state_steps=[self.state["steps"]],
            grad_scale=divisor,
            lr=learning_rate * config.adam_learning_rate_factor,
            beta1=0.9,
            beta2=config.adam_beta2,
            eps=1e-8,
            weight_decay=config.weight_decay / config.adam_learning_rate_factor,
            decoupled_weight_decay=True,
            fused=True,
            amsgrad=False,
            maximize=False,
        )

    def _update_with_muon(
        self, shape: tuple[int, ...], gradient: Tensor, divisor: Tensor, learning_rate: float
    ) -> None:
        weights, gradient, momentum = (
            vector[self._slices[shape]].view(-1, *shape)
            for vector in (self._master_weights, gradient, self.state["momentum"])
        )
        momentum.lerp_(gradient.div_(divisor), 1 - MUON_MOMENTUM)
        nesterov_update = gradient.lerp_(momentum, MUON_MOMENTUM)
        update = orthogonalize_matrices(nesterov_update.to(self._working_weights.dtype))
        weights.mul_(1 - learning_rate * self._config.weight_decay)
        # Scaled to the RMS of an Adam update, so that one rate serves both (Liu et al. 2025).
        weights.sub_(update.float(), alpha=0.2 * learning_rate * max(shape) ** 0.5)

    def _bind_replica(self, replica: Network[Any]) -> Tensor:
        """Makes its parameters views of the working weights. Returns its flat gradient."""
        gradient = torch.zeros_like(self._working_weights)
        parameters = replica.to(gradient.device, gradient.dtype).get_stored_parameters()
        gradients = self._split_by_name(gradient)
        for name, weight in self._split_by_name(self._working_weights).items():
            parameters[name].data, parameters[name].grad = weight, gradients[name]
        return gradient

    def _split_by_name(self, vector: Tensor) -> Weights:
        parts = vector.split([shape.numel() for shape in self._shapes.values()])
        return {
            name: part.view(shape)
            for (name, shape), part in zip(self._shapes.items(), parts, strict=True)
        }


def orthogonalize_matrices(x: Tensor) -> Tensor:
    """Newton-Schulz iteration on a stack of matrices [K, M, N]."""
    is_tall = x.shape[1] > x.shape[2]
    for index, (a, b, c) in enumerate(_NEWTON_SCHULZ_COEFFICIENTS):
        gram = x.mT @ x if is_tall else x @ x.mT
        if index == 0:
            # This bounds the largest singular value more tightly than the norm of `x` does.
            bound = 1.03 * torch.linalg.matrix_norm(gram, keepdim=True) + _MIN_GRAM_NORM
            gram, x = gram.div_(bound), x * bound.rsqrt()
        factor = torch.baddbmm(gram, gram, gram, beta=b, alpha=c)
        factor.diagonal(dim1=1, dim2=2).add_(a)
        x = x @ factor if is_tall else factor @ x
    return x
