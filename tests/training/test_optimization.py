"""The optimizer and the loss gradient, against torch's."""

import copy

import pytest
import torch
import torch.nn.functional as F

from dragoman.core.common import hardware
from dragoman.core.networks.factory import build_network
from dragoman.core.networks.layers import Linear, initialize_weights
from dragoman.core.training.loss import backpropagate_cross_entropy
from dragoman.core.training.optimizer import MuonAdamOptimizer, orthogonalize_matrices
from dragoman.core.training.options import Budget
from dragoman.core.training.training_config import TrainingConfig

NETWORK_CONFIG = {"tokens": 20, "width": 16, "heads": 2, "hidden": 40, "encoders": 1, "decoders": 1}
LEARNING_RATE, GRADIENT_DIVISOR = 0.01, 7


@pytest.mark.parametrize("label_smoothing", [0.0, 0.1])
def test_cross_entropy_gradient_matches_autograd(label_smoothing):
    generator = torch.Generator().manual_seed(0)
    inputs, labels = torch.randn(30, 8, generator=generator), torch.arange(30) % 11
    weight = torch.randn(11, 8, generator=generator).requires_grad_()
    logits = F.linear(inputs, weight)
    smoothed_loss = F.cross_entropy(
        logits, labels, reduction="sum", label_smoothing=label_smoothing
    )
    [expected_gradient] = torch.autograd.grad(smoothed_loss, weight)
    loss = backpropagate_cross_entropy(F.linear(inputs, weight), labels, label_smoothing)
    torch.testing.assert_close(weight.grad, expected_gradient)
    torch.testing.assert_close(loss, F.cross_entropy(logits, labels, reduction="sum"))


def optimize_both(create_reference_optimizers, **config):
    """Applies the same gradients with both sides. Returns each side's change in the weights."""
    reference = build_network("transformer", NETWORK_CONFIG)
    initialize_weights(reference, seed=0)
    expected = reference.get_stored_parameters()
    initial = {name: parameter.detach().clone() for name, parameter in expected.items()}
    replicas = [copy.deepcopy(reference) for _ in range(2)]
    config = TrainingConfig(Budget(1, "steps"), adam_beta2=0.98, weight_decay=0.3, **config)
    optimizer = MuonAdamOptimizer(replicas, config, torch.device("cpu"), torch.float32)
    reference_optimizers = create_reference_optimizers(reference)
    generator = torch.Generator().manual_seed(1)
    for scale in (1.0, 0.01, 0.3, 0.02):  # Alternately above and below the clipping threshold.
        for name, parameter in expected.items():
            gradients = scale * torch.randn(2, *parameter.shape, generator=generator)
            parameter.grad = gradients.sum(0) / GRADIENT_DIVISOR
            for replica, gradient in zip(replicas, gradients, strict=True):
                replica.get_stored_parameters()[name].grad += gradient
        expected_norm = torch.nn.utils.clip_grad_norm_(expected.values(), 1.0)
        torch.testing.assert_close(optimizer.step(LEARNING_RATE, GRADIENT_DIVISOR), expected_norm)
        for reference_optimizer in reference_optimizers:
            reference_optimizer.step()
    return [
        {name: parameters[name].detach() - weight for name, weight in initial.items()}
        for parameters in (replicas[1].get_stored_parameters(), expected)
    ]


def test_adam_matches_torch():
    def create_optimizers(network):
        betas = 0.9, 0.98
        return [torch.optim.AdamW(network.parameters(), LEARNING_RATE, betas, weight_decay=0.3)]

    torch.testing.assert_close(*optimize_both(create_optimizers), rtol=1e-3, atol=1e-6)


def test_muon_matches_torch_given_the_same_orthogonalization(monkeypatch):
    monkeypatch.setattr(
        "torch.optim._muon._zeropower_via_newtonschulz",
        lambda matrix, *_: orthogonalize_matrices(matrix[None].clone())[0],
    )

    def create_optimizers(network):
        matrices = [module.weight for module in network.modules() if isinstance(module, Linear)]
        others = set(network.parameters()) - set(matrices)
        return [
            torch.optim.Muon(matrices, LEARNING_RATE, 0.3, 0.95, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(list(others), 3 * LEARNING_RATE, (0.9, 0.98), weight_decay=0.1),
        ]

    changes = optimize_both(create_optimizers, use_muon=True, adam_learning_rate_factor=3.0)
    torch.testing.assert_close(*changes, rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize("shape", [(16, 48), (48, 16), (24, 32)])
def test_orthogonalization_approximates_the_polar_factor(shape):
    matrices = 100 * torch.randn(3, *shape, generator=torch.Generator().manual_seed(0))
    u, _, v = torch.linalg.svd(matrices, full_matrices=False)
    in_singular_basis = u.mT @ orthogonalize_matrices(matrices) @ v.mT
    singular_values = in_singular_basis.diagonal(dim1=1, dim2=2)
    assert (singular_values - 1).abs().max() < 0.3
    torch.testing.assert_close(in_singular_basis, singular_values.diag_embed(), atol=1e-3, rtol=0)


def test_orthogonalization_stays_bounded_while_a_momentum_decays_to_zero():
    hardware.set_thread_count(torch.get_num_threads())  # Flushes denormals, as training does.
    generator = torch.Generator().manual_seed(0)
    matrix = torch.randn(576, 1, generator=generator) * torch.randn(192, generator=generator)
    updates = orthogonalize_matrices(torch.logspace(0, -25, 76)[:, None, None] * matrix)
    assert torch.linalg.matrix_norm(updates).max() < 1.3
