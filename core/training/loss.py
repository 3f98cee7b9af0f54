"""Cross-entropy with label smoothing, differentiated by hand."""

import torch
from torch import Tensor


def backpropagate_cross_entropy(logits: Tensor, labels: Tensor, label_smoothing: float) -> Tensor:
    """Accumulates the gradient of the summed loss. Returns that sum without smoothing.

    The gradient at `logits` [N, V] is the softmax minus the target distribution. It overwrites
    `logits`, where autograd would allocate several tensors of that size.
    """
    gradient = torch.softmax(logits.data, 1, out=logits.data)
    label_probabilities = gradient.gather(1, labels[:, None])
    gradient.scatter_(1, labels[:, None], label_probabilities - (1 - label_smoothing))
    if label_smoothing:
        gradient -= label_smoothing / gradient.shape[1]
    # Autograd's own CUDA thread would start without a context, and adds latency.
    with torch.autograd.set_multithreading_enabled(False):
        logits.backward(gradient)
    return -label_probabilities.float().clamp_min(1e-30).log().sum()
