"""Batching, threads, precision and devices, with the bundled model."""

import time
from itertools import count

import pytest
import torch

from dragoman.core.common import hardware
from dragoman.core.common.errors import DragomanError, OperationCancelledError
from dragoman.core.corpus.loader import STARTER_READ_OPTIONS, read_corpus
from dragoman.core.inference.batch_runner import run_batches
from dragoman.core.inference.engine import DecodingEngine
from dragoman.core.inference.search import SearchInput
from dragoman.core.models.serialization import load_model
from dragoman.core.networks.int8_layers import Int8Linear
from dragoman.core.networks.int8_operators import is_int8_supported

needs_int8 = pytest.mark.skipif(not is_int8_supported(), reason="needs an x86 CPU with AVX2")


@pytest.fixture(scope="module")
def model():
    return load_model()


@pytest.fixture(scope="module")
def sources(model):
    pairs = model.codec.encode_pairs(read_corpus(STARTER_READ_OPTIONS).pairs[::80])
    return [SearchInput(ids, 2 * len(ids) + 5) for ids, _ in pairs]


@pytest.fixture(autouse=True)
def two_threads():
    thread_count = torch.get_num_threads()
    hardware.set_thread_count(2)
    yield
    hardware.set_thread_count(thread_count)


def find_best_ids(engine, sources, decoder=None, beam_size=1):
    return [best.ids for best, *_ in engine.search(sources, decoder, beam_size)]


def compute_agreement(first, second):
    return sum(a == b for a, b in zip(first, second, strict=True)) / len(first)


@pytest.mark.parametrize("precision", ["float32", pytest.param("int8", marks=needs_int8)])
@pytest.mark.parametrize("beam_size", [1, 3])
def test_translation_does_not_depend_on_the_batch(model, sources, precision, beam_size):
    engine = DecodingEngine(model, precision)
    batched = find_best_ids(engine, sources, None, beam_size)
    separate = [find_best_ids(engine, [source], None, beam_size)[0] for source in sources]
    # In int8, a difference in the last bit can change an integer, and then break a near tie.
    assert compute_agreement(batched, separate) >= (1 if precision == "float32" else 0.95)


def test_stream_equals_search(model, sources):
    engine = DecodingEngine(model)
    streamed = [step.tokens[0] for step in engine.stream(sources[-1], None)]
    assert [streamed] == find_best_ids(engine, sources[-1:])


@needs_int8
def test_int8_is_the_default_only_for_the_transformer(model):
    def is_quantized(precision, decoder):
        modules = DecodingEngine(model, precision).get_network(decoder).modules()
        return any(isinstance(module, Int8Linear) for module in modules)

    assert is_quantized(None, "transformer")
    assert is_quantized("int8", "v2")
    assert not is_quantized(None, "v2")
    assert not is_quantized("float32", "transformer")


@needs_int8
def test_int8_changes_few_translations(model, sources):
    outputs = (find_best_ids(DecodingEngine(model, p), sources) for p in ("int8", "float32"))
    assert compute_agreement(*outputs) >= 0.9


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("decoder", ["transformer", "attention", "original"])
@pytest.mark.parametrize("beam_size", [1, 3])
def test_large_input_runs_on_cuda_and_equals_the_cpu(model, sources, decoder, beam_size):
    engine = DecodingEngine(model, "float32")
    sources = [SearchInput(s.ids, 8, (5, 6), (6, 5), (7,), (6, 5)) for s in sources[:5]] + sources

    def count_allocations():
        return torch.cuda.memory_stats().get("allocation.all.allocated", 0)

    allocation_count = count_allocations()
    expected = find_best_ids(engine, sources, decoder, beam_size)
    assert count_allocations() == allocation_count
    actual = find_best_ids(engine, sources * 60, decoder, beam_size)
    assert count_allocations() > allocation_count
    assert compute_agreement(actual, expected * 60) >= 0.95


def test_attention_maps_have_the_shape_of_each_pair(model, sources):
    engine, source_ids = DecodingEngine(model, "float32"), [source.ids for source in sources]
    target_ids = find_best_ids(engine, sources)
    all_maps = engine.compute_attention(source_ids, target_ids, "transformer")
    config = engine.get_network("transformer").config
    for maps, source, target in zip(all_maps, source_ids, target_ids, strict=True):
        heads = config.decoder.layer_count, config.decoder.head_count
        assert maps.cross.shape == (*heads, len(target), len(source))
        assert maps.encoder.shape[2:] == (len(source), len(source))
        assert torch.equal(maps.decoder, maps.decoder.tril())
        for weights in maps:
            torch.testing.assert_close(weights.sum(-1), torch.ones(weights.shape[:-1]))
    streamed = torch.cat([step.step.attention for step in engine.stream(sources[3], "transformer")])
    torch.testing.assert_close(all_maps[3].cross[-1].mean(0), streamed)
    [maps] = engine.compute_attention(source_ids[:1], target_ids[:1], "attention")
    assert (maps.cross.shape[:2], maps.encoder, maps.decoder) == ((1, 1), None, None)
    assert engine.compute_attention(source_ids, target_ids, "v2") is None


def test_progress_rises_to_one(model, sources):
    fractions = []
    DecodingEngine(model).search(sources, "v2", report_progress=fractions.append)
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


def test_empty_input_gives_empty_output(model):
    assert DecodingEngine(model).search([], "v2") == []
    assert DecodingEngine(model).compute_attention([], [], "attention") == []


@pytest.mark.parametrize("beam_size", [0, 33])
def test_beam_size_out_of_range_is_refused(model, sources, beam_size):
    with pytest.raises(DragomanError, match=f"between 1 and 32, got {beam_size}"):
        DecodingEngine(model).search(sources, None, beam_size)


@pytest.mark.parametrize("worker_count", [1, 2])
def test_progress_callback_pauses_and_cancels_running_batches(worker_count):
    steps, step_counts = [], []

    def process_forever(batch, on_step):
        for index in count():
            steps.append(index)
            on_step()
            time.sleep(0.001)

    def pause_then_cancel(fraction):
        for _ in range(2):
            time.sleep(0.05)
            step_counts.append(len(steps))
        raise OperationCancelledError

    with pytest.raises(OperationCancelledError):
        run_batches(process_forever, [[0], [1], [2]], worker_count, pause_then_cancel)
    assert step_counts[1] - step_counts[0] <= worker_count
