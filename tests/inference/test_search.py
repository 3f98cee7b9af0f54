"""Greedy and beam search, on bigram networks."""

import math
from types import SimpleNamespace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from dragoman.core.inference import search
from dragoman.core.inference.search import SearchInput
from dragoman.core.networks.base import DecoderOutput, DecoderState, Network

BOS, EOS, A, B, C, SLOT, OTHER_SLOT = range(7)
TOKENIZER = SimpleNamespace(bos_id=BOS, eos_id=EOS)
SUPPRESSED = BOS, SLOT, OTHER_SLOT


class BigramNetwork(Network):
    """The next token's distribution depends on the previous token alone."""

    def __init__(self, probabilities):
        super().__init__()
        self.logits = torch.nn.Parameter(probabilities.log())

    def forward(self, source, target):
        return self.logits[target.ids[target.mask]]

    def init_decoder_state(self, source):
        return DecoderState()

    def decode_step(self, tokens, state, with_diagnostics=False):
        return DecoderOutput(self.logits[tokens], state)


def build_bigram_network(transitions):
    probabilities = torch.full((7, 7), 1e-6)
    for previous, distribution in transitions.items():
        for token, probability in distribution.items():
            probabilities[previous, token] = probability
    return BigramNetwork(probabilities)


def build_random_bigram_network(seed, vocab_size=7):
    generator = torch.Generator().manual_seed(seed)
    return BigramNetwork(torch.rand(vocab_size, vocab_size, generator=generator) ** 3 + 1e-4)


def create_input(max_output_length=10, suppressed_token_ids=SUPPRESSED, **constraints):
    return SearchInput([A, EOS], max_output_length, suppressed_token_ids, **constraints)


def find_greedy_ids(network, *sources):
    return [best.ids for best in search.run_greedy_search(network, TOKENIZER, sources)]


GREEDY_IS_SUBOPTIMAL = build_bigram_network(
    {
        BOS: {A: 0.6, B: 0.4},
        A: {EOS: 0.4, B: 0.3, C: 0.3},
        B: {EOS: 1},
        C: {EOS: 1},
        SLOT: {EOS: 1},
    }
)
REPEATS_FOREVER = build_bigram_network({token: {A: 1} for token in range(7)})


def test_beam_search_finds_a_better_hypothesis_than_greedy_search():
    assert find_greedy_ids(GREEDY_IS_SUBOPTIMAL, create_input()) == [[A, EOS]]
    [[best, *others]] = search.run_beam_search(GREEDY_IS_SUBOPTIMAL, TOKENIZER, [create_input()], 3)
    assert best.ids == [B, EOS]
    assert best.score == pytest.approx(math.log(0.4) / 2, abs=1e-3)
    assert len(others) == 2


def test_repetition_is_not_penalized_and_ends_at_max_output_length():
    found = find_greedy_ids(REPEATS_FOREVER, create_input(3), create_input(9), create_input(5))
    assert found == [[A] * length + [EOS] for length in (3, 9, 5)]


def test_suppressed_token_is_generated_exactly_as_often_as_it_is_required():
    network = build_bigram_network(
        {BOS: {SLOT: 0.9, A: 0.1}, SLOT: {SLOT: 0.9, EOS: 0.1}, A: {EOS: 1}}
    )
    found = find_greedy_ids(network, create_input(), create_input(required_token_ids=(SLOT, SLOT)))
    assert found == [[A, EOS], [SLOT, SLOT, EOS]]


def test_each_source_has_its_own_suppressed_tokens():
    sources = create_input(), create_input(suppressed_token_ids=(A,)), create_input(10, ())
    assert find_greedy_ids(GREEDY_IS_SUBOPTIMAL, *sources) == [[A, EOS], [B, EOS], [A, EOS]]


def test_eos_waits_for_required_tokens():
    source = create_input(required_token_ids=(SLOT,))
    assert find_greedy_ids(GREEDY_IS_SUBOPTIMAL, source) == [[A, SLOT, EOS]]


def test_hundreds_of_required_tokens_take_one_step_each():
    source = create_input(5, required_token_ids=(SLOT,) * 300)
    assert find_greedy_ids(REPEATS_FOREVER, source) == [[A] * 5 + [SLOT] * 300 + [EOS]]


def test_decoding_continues_from_a_target_prefix():
    network, source = GREEDY_IS_SUBOPTIMAL, create_input(target_prefix_ids=(A, C))
    assert find_greedy_ids(network, source, create_input()) == [[A, C, EOS], [A, EOS]]
    assert search.run_beam_search(network, TOKENIZER, [source], 3)[0][0].ids == [A, C, EOS]


def test_suspended_search_leaves_inference_mode():
    steps = search.stream_greedy_search(GREEDY_IS_SUBOPTIMAL, TOKENIZER, [create_input()])
    next(steps)
    assert torch.is_grad_enabled()


@pytest.mark.parametrize("best_token", [3, 640, 1_099])
def test_beam_candidates_in_a_large_vocabulary_are_the_exact_top_k(best_token):
    network = build_random_bigram_network(0, vocab_size=1_100)
    network.logits.data[BOS, [best_token, best_token - 1]] = torch.tensor([2.0, 1.0])
    [beam] = search.run_beam_search(network, TOKENIZER, [create_input(1, ())], 4)
    logits = network.logits[BOS].index_fill(0, torch.tensor(EOS), -torch.inf)
    log_probs, tokens = logits.log_softmax(0).topk(4)
    assert [hypothesis.ids for hypothesis in beam] == [[token, EOS] for token in tokens.tolist()]
    assert [2 * hypothesis.score for hypothesis in beam] == pytest.approx(log_probs.tolist(), 1e-5)


slot_lists = st.lists(st.sampled_from([SLOT, OTHER_SLOT]), max_size=4).map(tuple)


@given(
    st.integers(0, 10**6),
    st.lists(st.tuples(slot_lists, st.booleans()), min_size=1, max_size=4),
    st.integers(2, 9),
)
def test_constraints_hold_and_a_beam_of_one_is_greedy(seed, requirements, beam_size):
    network = build_random_bigram_network(seed)
    sources = [
        create_input(3 + index, required_token_ids=slots, ordered_token_ids=slots * is_ordered)
        for index, (slots, is_ordered) in enumerate(requirements)
    ]
    greedy = search.run_greedy_search(network, TOKENIZER, sources, with_scores=True)
    narrow = [best for [best] in search.run_beam_search(network, TOKENIZER, sources, 1)]
    assert [best.ids for best in narrow] == [best.ids for best in greedy]
    assert [best.score for best in narrow] == pytest.approx([h.score for h in greedy], abs=1e-5)
    beams = search.run_beam_search(network, TOKENIZER, sources, beam_size)
    for source, beam, greedy_best in zip(sources, beams, greedy, strict=True):
        for ids in (hypothesis.ids for hypothesis in [*beam, greedy_best]):
            slots = tuple(token for token in ids if token in SUPPRESSED)
            assert sorted(slots) == sorted(source.required_token_ids)
            assert slots == (source.ordered_token_ids or slots)
            assert ids.index(EOS) == len(ids) - 1
        [[alone, *_]] = search.run_beam_search(network, TOKENIZER, [source], beam_size)
        assert beam[0].score == pytest.approx(alone.score)
