"""Decoding with published architectures, against `transformers` as the reference."""

from dataclasses import replace
from statistics import fmean

import pytest
import torch
from model_factories import load_with_transformers
from torch.testing import assert_close

from dragoman.core.inference.engine import DecodingEngine
from dragoman.core.inference.search import SearchInput
from dragoman.core.models.serialization import load_model
from dragoman.core.text.segments import Sentence
from dragoman.core.training.batch_iterator import MicroBatch

SOURCES = ["Go away!", "I don't know what you want, and he is not at home today or tomorrow."]
TARGETS = ["Va-t'en.", "Je ne sais pas ce que tu veux, et il n'est pas chez lui."]
MAX_OUTPUT_LENGTH = 30


def add_task_prefix(reference, texts):
    prefix = "translate English to French: " * (reference.config.model_type == "t5")
    return [prefix + text for text in texts]


def test_greedy_ids_equal_those_of_generate(variant_directory):
    model = load_model(variant_directory)
    tokenizer, reference = load_with_transformers(variant_directory)
    encodings = [model.codec.encode(Sentence(text)) for text in SOURCES]
    inputs = [SearchInput(e.ids, MAX_OUTPUT_LENGTH, e.suppressed_token_ids) for e in encodings]
    found = [best.ids for [best] in DecodingEngine(model, "float32").search(inputs, None)]
    for text, source, ids in zip(add_task_prefix(reference, SOURCES), inputs, found, strict=True):
        expected = reference.generate(
            **tokenizer(text, return_tensors="pt"),
            num_beams=1,
            max_new_tokens=MAX_OUTPUT_LENGTH + 1,
            forced_eos_token_id=tokenizer.eos_token_id,
            suppress_tokens=list(source.suppressed_token_ids),
        )
        assert [model.codec.bos_id, *ids] == expected[0].tolist()
    assert len({token for ids in found for token in ids} - {model.codec.eos_id}) > 1


@torch.no_grad()
def test_logits_and_attention_equal_those_of_transformers(variant_directory):
    model = load_model(variant_directory)
    tokenizer, reference = load_with_transformers(variant_directory)
    engine = DecodingEngine(model, "float32")
    network = engine.get_network(None)
    examples = model.codec.encode_pairs(list(zip(SOURCES, TARGETS, strict=True)))
    source, target, labels = MicroBatch.from_examples(examples, model.codec.bos_id)
    texts = add_task_prefix(reference, SOURCES)
    inputs = tokenizer(texts, text_target=TARGETS, padding=True, return_tensors="pt")
    expected = reference(**inputs, output_attentions=True)
    assert labels.tolist() == inputs.labels[target.mask].tolist()
    assert_close(network(source, target), expected.logits[target.mask], atol=1e-4, rtol=1e-4)

    start = len(network.config.source_prefix_ids)
    for row, maps in enumerate(engine.compute_attention(*zip(*examples, strict=True), None)):
        source_length, target_length = map(len, examples[row])
        sources, targets = slice(start, start + source_length), slice(target_length)
        for actual, layers, queries, keys in [
            (maps.encoder, expected.encoder_attentions, sources, sources),
            (maps.decoder, expected.decoder_attentions, targets, targets),
            (maps.cross, expected.cross_attentions, targets, sources),
        ]:
            assert_close(actual, torch.stack(layers)[:, row, :, queries, keys], atol=1e-4, rtol=0)

    state = network.init_decoder_state(source)
    step = network.decode_step(target.ids[:, 0], state, with_diagnostics=True)
    mean_attention = torch.stack(expected.cross_attentions).mean((0, 2))[:, 0, start:]
    assert_close(step.attention, mean_attention / mean_attention.sum(1, keepdim=True))


def test_only_control_tokens_are_suppressed(variant_directory):
    codec = load_model(variant_directory).codec
    tokenizer, _ = load_with_transformers(variant_directory)
    control_ids = set(tokenizer.all_special_ids) - {tokenizer.eos_token_id, tokenizer.unk_token_id}
    unused_ids = set(range(len(tokenizer), codec.vocab_sizes[1]))
    assert set(codec.encode(Sentence("Go.")).suppressed_token_ids) == control_ids | unused_ids


def test_building_draws_no_random_numbers_and_copies_no_weights(family_directory):
    rng_state = torch.get_rng_state()
    model = load_model(family_directory)
    for name, parameter in model.build_network("pretrained").get_stored_parameters().items():
        assert parameter.data_ptr() == model.weights["pretrained"][name].data_ptr()
    assert torch.equal(torch.get_rng_state(), rng_state)


@pytest.fixture
def engine(family_directory):
    return DecodingEngine(load_model(family_directory))


@pytest.fixture
def source(engine):
    encoding = engine.model.codec.encode(Sentence(SOURCES[0]))
    return SearchInput(encoding.ids, 8, encoding.suppressed_token_ids)


def test_streaming_equals_batch_search(engine, source):
    steps = list(engine.stream(source, None))
    [best], _ = engine.search([source, replace(source, ids=source.ids * 3)], None)
    assert [step.tokens[0] for step in steps] == best.ids
    assert {step.step.attention.shape for step in steps} == {(1, len(source.ids))}


def test_beam_scores_equal_those_of_forced_decoding(engine, source):
    [hypotheses] = engine.search([source], None, beam_size=3)
    assert len(hypotheses) == 3
    for hypothesis in hypotheses:
        steps = list(engine.stream(replace(source, target_prefix_ids=tuple(hypothesis.ids)), None))
        assert [step.tokens[0] for step in steps] == hypothesis.ids
        log_probs = [step.step.logits.log_softmax(1)[0, step.tokens[0]].item() for step in steps]
        assert hypothesis.score == pytest.approx(fmean(log_probs), abs=1e-4)
