"""Word alignment by IBM model 1 with a diagonal prior (Brown et al. 1993, Dyer et al. 2013).

A link connects one source word to one target word of the same pair.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

type WordIds = Sequence[Sequence[int]]

UNALIGNED = -1

_ITERATION_COUNT = 4
_DIAGONAL_TENSION = 3.0
_MIN_POSTERIOR = 0.1


def align_words(
    sources: WordIds, targets: WordIds, raise_if_cancelled: Callable[[], None]
) -> list[list[int]]:
    """For each target word of each pair, the index of its source word, or `UNALIGNED`."""
    source_words, source_lengths, source_starts = _flatten_rows(sources)
    target_words, target_lengths, target_starts = _flatten_rows(targets)
    # Indexed by target word.
    pair_indices = np.repeat(np.arange(len(targets), dtype=np.int32), target_lengths)
    link_counts = source_lengths[pair_indices]
    link_starts = np.cumsum(link_counts, dtype=np.int32) - link_counts
    target_positions = (
        np.arange(len(pair_indices)) - target_starts[pair_indices] + 0.5
    ) / target_lengths[pair_indices]
    # Indexed by link.
    link_targets = np.repeat(np.arange(len(target_words), dtype=np.int32), link_counts)
    source_indices = np.arange(len(link_targets), dtype=np.int32) - link_starts[link_targets]
    link_sources = source_starts[pair_indices][link_targets] + source_indices
    distances = np.abs(
        (source_indices + 0.5) / link_counts[link_targets] - target_positions[link_targets]
    )
    prior = np.exp(-_DIAGONAL_TENSION * distances.astype(np.float32))
    vocab_size = int(target_words.max()) + 1
    keys = source_words[link_sources].astype(np.int64) * vocab_size + target_words[link_targets]
    raise_if_cancelled()
    word_pairs, word_pair_indices = np.unique(keys, return_inverse=True)

    def compute_posterior(
        generated: NDArray[np.int32], given: NDArray[np.int64]
    ) -> NDArray[np.float32]:
        weights = prior
        for _ in range(_ITERATION_COUNT):
            raise_if_cancelled()
            fractions = weights / np.bincount(generated, weights).astype(np.float32)[generated]
            counts = np.bincount(word_pair_indices, fractions) + 1e-9
            probabilities = (counts / np.bincount(given, counts)[given]).astype(np.float32)
            weights = prior * probabilities[word_pair_indices]
        return np.asarray(weights / np.bincount(generated, weights).astype(np.float32)[generated])

    # The product is high only where both directions agree.
    posterior = compute_posterior(link_targets, word_pairs // vocab_size)
    posterior *= compute_posterior(link_sources, word_pairs % vocab_size)
    maxima = np.maximum.reduceat(posterior, link_starts)
    best_links = np.flatnonzero((posterior == maxima[link_targets]) & (posterior > _MIN_POSTERIOR))
    alignment = np.full(len(target_words), UNALIGNED)
    alignment[link_targets[best_links]] = source_indices[best_links]
    return [
        alignment[start : start + len(row)].tolist()
        for start, row in zip(target_starts, targets, strict=True)
    ]


def _flatten_rows(rows: WordIds) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]:
    """The concatenated rows, their lengths and their start indices."""
    lengths = np.array([len(row) for row in rows], dtype=np.int32)
    words = np.fromiter((*row for row in rows), dtype=np.int32)
    return words, lengths, np.cumsum(lengths, dtype=np.int32) - lengths
