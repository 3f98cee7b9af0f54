"""Greedy and beam search, each written once for every network and tokenizer."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, Protocol

import torch
from torch import Tensor

from dragoman.core.inference.constraints import UNCONSTRAINED, DecodingConstraints
from dragoman.core.inference.constraints import SearchInput as SearchInput
from dragoman.core.networks.base import DecoderOutput, Network, PaddedBatch

_TOP_K_CHUNK_SIZE = 64
_MIN_CHUNKED_LOGIT_COUNT = 20_000


class BoundaryTokens(Protocol):
    @property
    def bos_id(self) -> int: ...

    @property
    def eos_id(self) -> int: ...


@dataclass(frozen=True)
class GreedyStep:
    """One token for each sentence that has not ended."""

    rows: list[int]  # Indices into the sources, in no particular order.
    tokens: list[int]
    step: DecoderOutput[Any]  # Its logits are masked by the constraints.


@dataclass(frozen=True)
class Hypothesis:
    ids: list[int]  # Ends with EOS.
    score: float  # The mean log-probability of its tokens, or NaN if it was not requested.


@torch.inference_mode()  # On a generator, the mode is off while it is suspended.
def stream_greedy_search(
    network: Network[Any],
    tokenizer: BoundaryTokens,
    sources: Sequence[SearchInput],
    with_diagnostics: bool = False,
) -> Iterator[GreedyStep]:
    """Yields the most probable token at each step, until every sentence has ended."""
    state, constraints, tokens = _start_search(network, tokenizer, sources)
    source_indices = list(range(len(sources)))
    for position in count():
        step = network.decode_step(tokens, state, with_diagnostics)
        constraints.mask_logits(step.logits, position)
        tokens = constraints.apply_forced_tokens(_find_argmax(step.logits), position)
        token_ids = tokens.tolist()
        yield GreedyStep(source_indices, token_ids, step)
        state, constraints = step.state, constraints.advance(tokens)
        if tokenizer.eos_id in token_ids:
            active_rows = _compact_rows([token != tokenizer.eos_id for token in token_ids])
            if not active_rows:
                return
            source_indices = [source_indices[row] for row in active_rows]
            rows = tokens.new_tensor(active_rows)
            state, constraints = state.select_rows(rows), constraints.select_rows(rows)
            tokens = tokens[rows]


@torch.inference_mode()
def run_greedy_search(
    network: Network[Any],
    tokenizer: BoundaryTokens,
    sources: Sequence[SearchInput],
    with_scores: bool = False,
    on_step: Callable[[], None] = lambda: None,
) -> list[Hypothesis]:
    """One hypothesis per source. Tokens of a target prefix have probability 1."""
    ids: list[list[int]] = [[] for _ in sources]
    totals = [0.0 if with_scores else torch.nan] * len(sources)
    for position, step in enumerate(stream_greedy_search(network, tokenizer, sources)):
        for index, token in zip(step.rows, step.tokens, strict=True):
            ids[index].append(token)
        if with_scores:
            log_probs = _compute_max_log_probs(step.step.logits).tolist()
            for index, log_prob in zip(step.rows, log_probs, strict=True):
                if position >= len(sources[index].target_prefix_ids):
                    totals[index] += log_prob
        on_step()
    return [Hypothesis(row, total / len(row)) for row, total in zip(ids, totals, strict=True)]


@torch.inference_mode()
def run_beam_search(
    network: Network[Any],
    tokenizer: BoundaryTokens,
    sources: Sequence[SearchInput],
    beam_size: int,
    on_step: Callable[[], None] = lambda: None,
) -> list[list[Hypothesis]]:
    """The best `beam_size` hypotheses of each source, best first.

    A finished hypothesis stays in the beam while its score ranks, so a size of 1 is greedy search.
    """
    eos_id = tokenizer.eos_id
    results: list[list[Hypothesis]] = [[] for _ in sources]
    source_indices = list(range(len(sources)))
    state, constraints, tokens = _start_search(network, tokenizer, sources)
    # One row per hypothesis: at first one for each source, and then a beam for each.
    ids = tokens[:, None]
    totals, lengths = torch.zeros(2, len(sources), device=tokens.device)
    is_finished = torch.zeros_like(tokens, dtype=torch.bool)
    for position in count():
        step = network.decode_step(ids[:, -1], state)
        constraints.mask_logits(step.logits, position)
        forced_tokens = torch.full_like(ids[:, -1], UNCONSTRAINED)
        forced_tokens = constraints.apply_forced_tokens(forced_tokens, position)
        forced_tokens = forced_tokens.masked_fill(is_finished, eos_id)
        log_probs, tokens = _find_candidates(step.logits, forced_tokens, beam_size)
        sums, lengths = totals[:, None] + log_probs, lengths + ~is_finished
        scores = (sums / lengths[:, None]).view(len(source_indices), -1)
        offsets = torch.arange(0, scores.numel(), scores.shape[1], device=scores.device)
        best = scores.topk(min(beam_size, scores.shape[1])).indices  # [sources, beam]
        if best.numel() == len(sums):
            best = _keep_parent_rows(best, candidate_count=sums.shape[1])
        scores, best = scores.gather(1, best), best + offsets[:, None]
        parents, tokens, totals = best // sums.shape[1], tokens.take(best), sums.take(best)
        ids = torch.cat([ids[parents], tokens[..., None]], dim=2)
        is_finished = (tokens == eos_id) | totals.isinf()
        is_active = (~is_finished.all(1)).tolist()
        for beam in (beam for beam, active in enumerate(is_active) if not active):
            results[source_indices[beam]] = _rank_hypotheses(ids[beam], scores[beam], eos_id)
        on_step()
        if not (active_beams := _compact_rows(is_active)):
            break
        source_indices = [source_indices[beam] for beam in active_beams]
        beams = tokens.new_tensor(active_beams)
        parents, ids, totals, is_finished = (
            x[beams].flatten(0, 1) for x in (parents, ids, totals, is_finished)
        )
        state, lengths = step.state.select_rows(parents, best.shape[1]), lengths[parents]
        constraints = constraints.select_rows(parents).advance(ids[:, -1])
    return results


def _start_search(
    network: Network[Any], tokenizer: BoundaryTokens, sources: Sequence[SearchInput]
) -> tuple[Any, DecodingConstraints, Tensor]:
    """The initial decoder state, constraints and input tokens [B]."""
    device = network.device
    batch = PaddedBatch.from_sequences([source.ids for source in sources], device)
    return (
        network.init_decoder_state(batch),
        DecodingConstraints.from_inputs(sources, tokenizer.eos_id, device),
        torch.full((len(sources),), tokenizer.bos_id, device=device),
    )


def _compact_rows(is_active: list[bool]) -> list[int]:
    """The active rows, with the last ones moved into the gaps so that few cache rows are copied."""
    active_rows = [row for row, active in enumerate(is_active) if active]
    return [row if is_active[row] else active_rows.pop() for row in range(len(active_rows))]


def _keep_parent_rows(best: Tensor, candidate_count: int) -> Tensor:
    """Reorders each beam's `best` candidates so that each parent's row goes to one of its children.

    The cache is then copied only for further children, into the rows of childless parents.
    """
    best = best.sort().values
    rows = best // candidate_count
    is_childless = torch.ones_like(rows, dtype=torch.bool).scatter_(1, rows, False)
    is_further_child = rows.diff(prepend=rows[:, :1] - 1) == 0
    rows[is_further_child] = is_childless.nonzero()[:, 1]
    return best.scatter(1, rows, best)


def _rank_hypotheses(ids: Tensor, scores: Tensor, eos_id: int) -> list[Hypothesis]:
    """`ids` [beam, *] begin with BOS. A score of -inf marks an unused row."""
    hypotheses = [
        Hypothesis(row[1 : row.index(eos_id, 1) + 1], score)
        for row, score in zip(ids.tolist(), scores.tolist(), strict=True)
        if score > -torch.inf
    ]
    return sorted(hypotheses, key=lambda hypothesis: -hypothesis.score)


def _find_argmax(logits: Tensor) -> Tensor:
    """On a CPU, numpy's argmax is many times faster than torch's."""
    return torch.from_numpy(logits.numpy().argmax(1)) if logits.is_cpu else logits.argmax(1)


def _compute_max_log_probs(logits: Tensor) -> Tensor:
    """[B]. Overwrites `logits`: softmax in place is much faster than log_softmax or logsumexp."""
    return torch.softmax(logits, 1, out=logits).amax(1).log()


def _find_candidates(logits: Tensor, forced_tokens: Tensor, k: int) -> tuple[Tensor, Tensor]:
    """Each row's top `k` log-probabilities and tokens, or its forced token with probability 1."""
    top_logits, tokens = find_top_k(logits, k)
    log_probs = top_logits - top_logits[:, :1] + _compute_max_log_probs(logits)[:, None]
    is_forced = forced_tokens != UNCONSTRAINED
    log_probs.masked_fill_(is_forced[:, None], -torch.inf)[:, 0].masked_fill_(is_forced, 0.0)
    tokens[:, 0] = forced_tokens.where(is_forced, tokens[:, 0])
    return log_probs, tokens


def find_top_k(logits: Tensor, k: int) -> tuple[Tensor, Tensor]:
    """A faster `logits.topk(k)`: the top `k` lie in the `k` chunks with the highest maxima."""
    size, vocab_size = _TOP_K_CHUNK_SIZE, logits.shape[1]
    if vocab_size < 4 * k * size or logits.numel() < _MIN_CHUNKED_LOGIT_COUNT:
        return logits.topk(min(k, vocab_size))
    chunks = logits.unfold(1, size, size).amax(2).topk(k).indices
    columns = (size * chunks[..., None] + torch.arange(size, device=logits.device)).flatten(1)
    remainder = torch.arange(vocab_size - vocab_size % size, vocab_size, device=logits.device)
    columns = torch.cat([columns, remainder.expand(len(logits), -1)], dim=1)
    values, indices = logits.gather(1, columns).topk(k)
    return values, columns.gather(1, indices)
