"""The gated recurrent unit (Cho et al. 2014), with the same equations as `torch.nn.GRU`."""

from typing import Any

import torch
from torch import Tensor, nn

from dragoman.core.networks.layers import Dropout, Linear


class GruLayer(nn.Module):
    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.input_projection = Linear(input_size, 3 * hidden_size)
        self.hidden_projection = Linear(hidden_size, 3 * hidden_size)

    def forward(self, x: Tensor, hidden: Tensor) -> Tensor:
        """Inputs [T, B, *] and the initial state [B, H] -> the state after each [T, B, H]."""
        weight, bias = self.hidden_projection.weight, self.hidden_projection.bias
        states: Tensor = _Recurrence.apply(self.input_projection(x), hidden, weight, bias)
        return states


class Gru(nn.Module):
    def __init__(self, input_size: int, hidden_size: int, layer_count: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            GruLayer(hidden_size if index else input_size, hidden_size)
            for index in range(layer_count)
        )
        self.dropout = Dropout()

    def forward(self, x: Tensor, hidden: list[Tensor]) -> list[Tensor]:
        """Inputs [T, B, *] and each layer's state [B, H] -> each layer's states [T, B, H]."""
        states: list[Tensor] = []
        for layer, initial_state in zip(self.layers, hidden, strict=True):
            states.append(layer(self.dropout(states[-1]) if states else x, initial_state))
        return states


class _Recurrence(torch.autograd.Function):
    """The loop over time, with an explicit backward pass.

    Autograd would record a dozen small operations per token. This backward loop has three, and the
    rest is computed for all tokens at once.
    """

    @staticmethod
    def forward(ctx: Any, inputs: Tensor, initial: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        gate_size = 2 * initial.shape[-1]
        gates, candidates = (part.contiguous() for part in inputs.clone().split(gate_size, dim=-1))
        projections = torch.empty_like(inputs)  # Of the previous hidden state.
        states = torch.empty_like(candidates)
        hidden, transposed_weight = initial, weight.T
        for gate, reset, update, candidate, projection, gate_term, candidate_term, state in zip(
            *(gates, *gates.chunk(2, dim=-1), candidates),
            *(projections, *projections.split(gate_size, dim=-1), states),
            strict=True,
        ):
            torch.addmm(bias, hidden, transposed_weight, out=projection)
            gate.add_(gate_term).sigmoid_()
            candidate.addcmul_(reset, candidate_term).tanh_()
            hidden = torch.lerp(candidate, hidden, update, out=state)
        ctx.save_for_backward(initial, weight, gates, candidates, projections, states)
        return states

    @staticmethod
    def backward(ctx: Any, grad_output: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        initial, weight, gates, candidates, projections, states = ctx.saved_tensors
        reset, update = gates.chunk(2, dim=-1)
        previous_states = torch.cat([initial[None], states[:-1]])
        # The derivatives of each state by the pre-activations of its candidate and its two gates.
        candidate_share = 1 - update
        d_candidate = candidate_share * (1 - candidates * candidates)
        d_candidate_term = d_candidate * reset
        d_reset = d_candidate_term * (1 - reset) * projections.chunk(3, dim=-1)[2]
        d_update = (previous_states - candidates) * update * candidate_share
        grad_projections = torch.stack([d_reset, d_update, d_candidate_term], dim=2)  # [T, B, 3, H]
        grad_states = torch.cat([torch.zeros_like(initial)[None], grad_output])
        grad_steps = grad_states.unbind()
        for grad_previous, grad_state, grad_projection, update_gate in reversed(
            list(zip(grad_steps[:-1], grad_steps[1:], grad_projections, update, strict=True))
        ):
            grad_projection.mul_(grad_state[:, None])
            grad_previous.addcmul_(grad_state, update_gate)
            grad_previous.addmm_(grad_projection.flatten(1), weight)
        grad_rows = grad_projections.flatten(2).flatten(0, 1)
        grad_weight, grad_bias = grad_rows.T @ previous_states.flatten(0, 1), grad_rows.sum(0)
        torch.mul(grad_states[1:], d_candidate, out=grad_projections[:, :, 2])
        return grad_projections.flatten(2), grad_states[0], grad_weight, grad_bias
