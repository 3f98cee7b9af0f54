"""Token alignment from a network's cross-attention."""

from dragoman.core.networks.base import AttentionMaps
from dragoman.core.text.tag_projection import Matrix

_COLUMN_SMOOTHING = 0.1


def compute_alignment(attention: AttentionMaps) -> Matrix:
    """Weights [T, S]: the mean over all heads of the upper half of the layers."""
    weights = attention.cross[len(attention.cross) // 2 :].mean((0, 1))
    weights[:, -1] = 0  # A head with nothing to align attends to EOS.
    weights /= weights.sum(1, keepdim=True) + 1e-9
    # A source token to which many steps attend says little about each of them.
    return (weights / (weights.sum(0, keepdim=True) + _COLUMN_SMOOTHING)).numpy()
