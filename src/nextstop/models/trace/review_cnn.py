"""Equations 1 and 2: the long-term features of a visitor or a place, from a set of reviews.

No window spans two reviews, so a set's maximum is the maximum of its reviews' own. Each review is therefore
encoded once, however many cases it belongs to.
"""

import numpy as np
import torch
from torch import Tensor, nn

from nextstop.core.arrays import Floats, Ints

SILENT = -1.0  # each feature of a review without words: the floor of tanh, so it never wins a maximum
_AT_ONCE = 2000


class ReviewCnn(nn.Module):
    def __init__(self, words: Floats, size: int, kernels: int) -> None:
        """`words` holds word 1 onward; word 0 is padding."""
        super().__init__()
        self.words = nn.Buffer(nn.functional.pad(torch.tensor(words), (0, 0, 1, 0)))
        self.kernels = nn.Parameter(0.1 * torch.randn(words.shape[1], size, kernels))
        self.bias = nn.Parameter(torch.zeros(kernels))

    def forward(self, rows: Tensor) -> Tensor:
        """Reviews × words to reviews × kernels."""
        _, size, kernels = self.kernels.shape
        lengths = (rows > 0).sum(dim=1, keepdim=True)
        # Each distinct word meets the kernels once, and a window is a sum of the results.
        distinct, rows = rows[:, : max(size, int(lengths.max()))].unique(return_inverse=True)
        products = (self.words[distinct] @ self.kernels.flatten(1)).view(-1, kernels)
        windows = rows.unfold(1, size, 1) * size + torch.arange(size, device=rows.device)
        sums = nn.functional.embedding_bag(windows.flatten(0, 1), products, mode="sum").view(len(rows), -1, kernels)
        whole = torch.arange(windows.shape[1], device=rows.device) <= (lengths - size).clamp(min=0)
        best = sums.masked_fill(~whole[..., None], -torch.inf).max(dim=1).values
        return torch.where(lengths > 0, (best + self.bias).tanh(), SILENT)

    @torch.no_grad()
    def encode(self, rows: Ints) -> Floats:
        return np.concatenate([self(chunk).numpy() for chunk in torch.tensor(rows).split(_AT_ONCE)])


def pooled(features: Floats, sets: Ints) -> Floats:
    """Equation 2 for each row of `sets`, which lists rows of `features`."""
    return features[sets].max(axis=1)


def centred(features: Floats, usual: Floats) -> Floats:
    """How sets differ from the usual one. A set without words is taken to be usual."""
    return (features - usual) * (features > SILENT).any(axis=1, keepdims=True)


def usual_of(features: Floats) -> Floats:
    spoken = features[(features > SILENT).any(axis=1)]
    return spoken.sum(axis=0) / max(len(spoken), 1)
