"""The linear layers in each precision, and dropout."""

import pytest
import torch
import torch.nn.functional as F
from network_factories import (
    ARCHITECTURES,
    SOURCES,
    TARGETS,
    build_random_network,
    compute_forced_logits,
)
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode

from dragoman.core.networks.int8_layers import Int8ReluLinear, Int8SourceCache, quantize_network
from dragoman.core.networks.int8_operators import is_int8_supported
from dragoman.core.networks.kv_cache import KeysValues, RowSelection
from dragoman.core.networks.layers import Dropout, Embedding, Linear, OutputLayer
from dragoman.core.networks.onednn_linear import linear

needs_int8 = pytest.mark.skipif(not is_int8_supported(), reason="needs an x86 CPU with AVX2")
needs_onednn = pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")


class OperatorLog(TorchDispatchMode):
    """Records the name and the arguments of each operator call."""

    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        self.calls.append((operator.name(), args))
        return operator(*args, **kwargs or {})


def draw_tensors(*shapes):
    generator = torch.Generator().manual_seed(0)
    return [torch.randn(shape, generator=generator) for shape in shapes]


def compute_relative_error(actual, expected):
    return ((actual - expected).norm() / expected.norm()).item()


def quantize_layer(layer):
    container = torch.nn.Sequential(layer)
    quantize_network(container)
    return container[0]


@needs_onednn
@pytest.mark.parametrize(("row_count", "padded_row_count"), [(9, 16), (64, 64), (100, 128)])
def test_float32_inference_uses_a_padded_onednn_product(row_count, padded_row_count):
    x, weight, bias = draw_tensors((row_count, 128), (160, 128), (160,))
    with torch.no_grad(), OperatorLog() as log:
        actual = linear(x, weight, bias)
    row_counts = [len(args[0]) for name, args in log.calls if name == "mkldnn::_linear_pointwise"]
    assert row_counts == [padded_row_count]
    expected = x.double() @ weight.double().T + bias
    assert_close(actual, expected.float(), atol=1e-4, rtol=1e-5)


@needs_onednn
@pytest.mark.parametrize("row_count", [9, 100])
def test_padded_bfloat16_product_has_the_gradients_of_a_float32_one(row_count):
    *inputs, grad_output = draw_tensors((row_count, 128), (160, 128), (160,), (row_count, 160))
    inputs = [tensor.requires_grad_() for tensor in inputs]
    with OperatorLog() as log:
        actual = linear(*(tensor.bfloat16() for tensor in inputs)).float()
    [padded] = [args[1] for name, args in log.calls if name == "aten::addmm"]
    assert len(padded) > row_count
    expected = F.linear(*inputs)
    actual_tensors = actual, *torch.autograd.grad(actual, inputs, grad_output)
    expected_tensors = expected, *torch.autograd.grad(expected, inputs, grad_output)
    assert max(map(compute_relative_error, actual_tensors, expected_tensors, strict=True)) < 0.01


@needs_int8
@torch.no_grad()
def test_int8_rows_are_accurate_and_independent():
    layer = Linear(256, 64)
    layer.weight.data, layer.bias.data, x = draw_tensors((64, 256), (64,), (4, 256))
    x *= torch.tensor([[1e-3], [1], [1e4], [0]])
    quantized = quantize_layer(layer)
    batched = quantized(x)
    assert torch.equal(batched, torch.cat([quantized(row) for row in x.split(1)]))
    assert torch.equal(batched, quantized(x[None])[0])
    assert torch.equal(batched[3], layer.bias)
    errors = map(
        compute_relative_error, batched[:3] - layer.bias, x[:3] @ layer.weight.T, strict=True
    )
    assert all(0 < error < 0.03 for error in errors)


@needs_int8
@torch.no_grad()
@pytest.mark.parametrize("sign", [1, -1])
def test_int8_products_do_not_saturate(sign):
    layer = Linear(256, 8, bias=False)
    layer.weight.fill_(sign)
    assert_close(quantize_layer(layer)(torch.ones(2, 256)), torch.full((2, 8), 256.0 * sign))


@needs_int8
@torch.no_grad()
def test_int8_output_layer_tolerates_outlier_channels():
    embedding = Embedding(100, 64)
    embedding.weight.data, x = draw_tensors((100, 64), (8, 64))
    x[:, 0] *= 200
    embedding.weight[:, 0] = 3 + embedding.weight[:, 0] / 200
    expected = OutputLayer(embedding)(x).log_softmax(1)
    actual = quantize_layer(OutputLayer(embedding))(x).log_softmax(1)
    assert compute_relative_error(actual, expected) < 0.02


@needs_int8
@torch.no_grad()
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_quantized_network_approximates_float32(architecture):
    network = build_random_network(architecture)
    expected = compute_forced_logits(network, SOURCES, TARGETS).log_softmax(1)
    quantize_network(network)
    actual = compute_forced_logits(network, SOURCES, TARGETS).log_softmax(1)
    assert 0 < compute_relative_error(actual, expected) < 0.05


@needs_int8
@torch.no_grad()
def test_quantized_transformer_runs_only_int8_kernels_and_drops_float32_weights():
    network = build_random_network("t5")
    quantize_network(network)
    with OperatorLog() as log:
        compute_forced_logits(network, SOURCES, TARGETS)
    names = [name for name, _ in log.calls]
    assert not {"aten::mm", "aten::addmm", "mkldnn::_linear_pointwise"} & set(names)
    assert names.count("quantized::embedding_bag_byte_rowwise_offsets") == 4  # Cross-attention.
    # Four per encoder layer, seven per decoder layer, and the output layer.
    assert names.count("quantized::linear_with_input_q_dq_qweight_dq_output_fp32") == 23
    assert all("embedding" in name for name, p in network.named_parameters() if p.dim() > 1)


@needs_int8
@torch.no_grad()
def test_sparse_layer_applies_the_relu_and_accepts_rows_with_no_positive_input():
    weight, bias, x = draw_tensors((16, 1_024), (16,), (5, 1_024))
    x[[1, 4]] = -1
    assert (
        compute_relative_error(Int8ReluLinear(weight, bias)(x), F.linear(x.relu(), weight, bias))
        < 0.01
    )


@needs_int8
@pytest.mark.parametrize("rows", [[0, 1, 2], [2, 1], [1, 1, 0, 2]])
def test_int8_source_cache_approximates_float32_after_selecting_rows(rows):
    keys, values, queries = draw_tensors((3, 2, 7, 16), (3, 2, 7, 16), (len(rows), 2, 4, 16))
    cache, expected = Int8SourceCache(keys, values), KeysValues(keys[rows], values[rows])
    cache.select_rows(RowSelection.from_rows(torch.tensor(rows)))
    scores = expected.score(queries)
    assert compute_relative_error(cache.score(queries), scores) < 0.01
    assert compute_relative_error(cache.sum_values(scores), expected.sum_values(scores)) < 0.01


def test_dropout_zeroes_its_rate_preserves_the_mean_and_varies():
    dropout, ones = Dropout(), torch.ones(200, 200)
    dropout.rate = 0.25
    first, second = dropout(ones), dropout(ones)
    assert (first == 0).float().mean() == pytest.approx(0.25, abs=0.01)
    assert first.mean() == pytest.approx(1, abs=0.02)
    assert not torch.equal(first, second)
    assert torch.equal(dropout.eval()(ones), ones)
