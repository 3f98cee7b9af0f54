"""What each decoder computes."""

import pytest
import torch
from network_factories import (
    ARCHITECTURES,
    SOURCES,
    TARGETS,
    TRANSFORMERS,
    build_random_network,
    compute_forced_logits,
    compute_stepwise_logits,
    iterate_steps,
)
from torch.testing import assert_close

from dragoman.core.networks.base import PaddedBatch
from dragoman.core.networks.gru import Gru
from dragoman.core.networks.layers import initialize_weights

WITH_ATTENTION = ["attention", *TRANSFORMERS]


def build_torch_gru(gru):
    weights = gru.layers[0].input_projection.weight, gru.layers[0].hidden_projection.weight
    reference = torch.nn.GRU(*(w.shape[1] for w in weights), len(gru.layers)).to(weights[0].dtype)
    for index, layer in enumerate(gru.layers):
        for kind, linear in {"ih": layer.input_projection, "hh": layer.hidden_projection}.items():
            getattr(reference, f"weight_{kind}_l{index}").data = linear.weight.data
            getattr(reference, f"bias_{kind}_l{index}").data = linear.bias.data
    return reference


@pytest.mark.parametrize("architecture", [name for name in ARCHITECTURES if name != "original"])
def test_stepwise_decoding_equals_teacher_forcing(architecture):
    network = build_random_network(architecture)
    long_target = TARGETS[1] * 5  # Outgrows the initial KV cache twice.
    for source, target in [*zip(SOURCES, TARGETS, strict=True), (SOURCES[1], long_target)]:
        expected = compute_forced_logits(network, [source], [target])
        assert_close(compute_stepwise_logits(network, source, target), expected)


def test_original_equals_teacher_forcing_only_at_the_first_token():
    network = build_random_network("original")
    stepwise = compute_stepwise_logits(network, SOURCES[0], TARGETS[0])
    forced = compute_forced_logits(network, SOURCES[:1], TARGETS[:1])
    assert_close(stepwise[0], forced[0])
    assert (stepwise[1:] - forced[1:]).abs().amax(1).min() > 1e-3


def test_original_trains_exactly_as_v2():
    networks = map(build_random_network, ("original", "v2"))
    assert torch.equal(*(compute_forced_logits(n, SOURCES, TARGETS) for n in networks))


@pytest.mark.parametrize("decoder", ["original", "v1", "v2"])
def test_gru_decoder_equals_its_definition_in_torch_modules(decoder):
    network, source, target = build_random_network(decoder), SOURCES[0], TARGETS[1]
    encoder, recurrence = build_torch_gru(network.encoder), build_torch_gru(network.decoder)
    _, encoder_state = encoder(network.source_embedding(torch.tensor(source)))
    hidden = torch.zeros_like(encoder_state) if decoder == "v1" else encoder_state
    expected = []
    for token in target:
        context = hidden[-1] if decoder == "original" else encoder_state[-1]
        x = torch.cat([network.embedding.weight[token], context])
        output, hidden = recurrence(x[None], hidden)
        expected.append(network.output_layer(output))
    assert_close(compute_stepwise_logits(network, source, target), torch.cat(expected))


@pytest.mark.parametrize(("decoder", "drifts"), [("original", True), ("v1", False), ("v2", False)])
def test_only_the_context_of_original_drifts(decoder, drifts):
    steps = iterate_steps(build_random_network(decoder), SOURCES[0], TARGETS[1])
    first, *later = (step.drift.item() for step in steps)
    assert first == 0
    assert [drift > 0 for drift in later] == [drifts] * len(later)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_padding_changes_neither_logits_nor_gradients(architecture):
    network = build_random_network(architecture)
    pairs = zip(SOURCES, TARGETS, strict=True)
    separate = torch.cat([compute_forced_logits(network, [s], [t]) for s, t in pairs])
    batched = compute_forced_logits(network, SOURCES, TARGETS)
    assert_close(batched, separate)
    parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
    gradients = [torch.autograd.grad(y.square().mean(), parameters) for y in (batched, separate)]
    assert_close(*gradients, atol=1e-4, rtol=1e-4)


@torch.no_grad()
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_selected_rows_continue_their_own_hypotheses(architecture):
    network = build_random_network(architecture)
    state = network.init_decoder_state(PaddedBatch.from_sequences(SOURCES))
    hypotheses = [(source, []) for source in SOURCES]
    for tokens, rows, beam_size in [
        ([1, 1, 1], [0, 0, 1, 1, 2, 2], 2),
        ([3, 4, 5, 6, 7, 8], [1, 0, 3, 3, 4, 5], 2),
        ([9, 8, 7, 6, 5, 4], [5, 4, 2, 2], 2),
        ([3, 5, 7, 9], [3], 1),
        ([4], [0], 1),
    ]:
        step = network.decode_step(torch.tensor(tokens), state)
        hypotheses = [(s, [*t, token]) for (s, t), token in zip(hypotheses, tokens, strict=True)]
        expected = [compute_stepwise_logits(network, *hypothesis)[-1] for hypothesis in hypotheses]
        assert_close(step.logits, torch.stack(expected))
        state = step.state.select_rows(torch.tensor(rows), beam_size)
        hypotheses = [hypotheses[row] for row in rows]


@torch.no_grad()
@pytest.mark.parametrize("architecture", WITH_ATTENTION)
def test_step_attention_is_a_distribution_over_source_tokens(architecture):
    network, source = build_random_network(architecture), PaddedBatch.from_sequences(SOURCES)
    state = network.init_decoder_state(source)
    attention = network.decode_step(torch.tensor([1, 1, 1]), state, with_diagnostics=True).attention
    assert_close(attention.sum(1), torch.ones(3))
    assert torch.equal(attention > 0, source.mask)


@torch.no_grad()
@pytest.mark.parametrize("architecture", ["attention", "transformer"])
def test_attention_maps_agree_with_step_attention(architecture):
    network = build_random_network(architecture)
    maps = network.compute_attention(*map(PaddedBatch.from_sequences, (SOURCES, TARGETS)))
    cross = maps.select_sentence(2, len(SOURCES[2]), len(TARGETS[2])).cross
    expected = [step.attention for step in iterate_steps(network, SOURCES[2], TARGETS[2])]
    assert_close(cross[-1].mean(0), torch.cat(expected))


@pytest.mark.parametrize("architecture", ["attention", "textbook-transformer"])
def test_separate_vocabularies_have_separate_embeddings(architecture):
    parameters = build_random_network(architecture).parameters()
    row_counts = [len(p) for p in parameters if p.shape in [(10, 16), (12, 16)]]
    assert sorted(row_counts) == [10, 12, 12]


@pytest.mark.parametrize("architecture", ["attention", *TRANSFORMERS])
def test_training_in_bfloat16_approximates_float32(architecture, device):
    network = build_random_network(architecture).train()
    expected = compute_forced_logits(network, SOURCES, TARGETS).detach()
    batches = (PaddedBatch.from_sequences(rows, device) for rows in (SOURCES, TARGETS))
    logits = network.to(device, torch.bfloat16)(*batches)
    logits.sum().backward()
    assert logits.dtype == torch.bfloat16
    assert (logits.cpu() - expected).norm() < 0.05 * expected.norm()


def test_explicit_gru_gradient_equals_that_of_torch():
    gru = Gru(5, 4, layer_count=2)
    initialize_weights(gru, seed=0)
    reference = build_torch_gru(gru.double())
    generator = torch.Generator().manual_seed(0)
    x, hidden, grad_output = (
        torch.randn(shape, dtype=torch.float64, generator=generator, requires_grad=True)
        for shape in [(6, 3, 5), (2, 3, 4), (6, 3, 4)]
    )
    actual, expected = gru(x, list(hidden))[-1], reference(x, hidden)[0]
    assert_close(actual, expected)
    reference_parameters = [
        getattr(reference, f"{part}_{kind}_l{layer}")
        for layer in range(2)
        for kind in ("ih", "hh")
        for part in ("weight", "bias")
    ]
    assert_close(
        torch.autograd.grad(actual, [x, hidden, *gru.parameters()], grad_output),
        torch.autograd.grad(expected, [x, hidden, *reference_parameters], grad_output),
    )


def test_building_networks_draws_from_no_global_generator():
    rng_state = torch.get_rng_state()
    for architecture in ARCHITECTURES:
        build_random_network(architecture)
    assert torch.equal(torch.get_rng_state(), rng_state)
