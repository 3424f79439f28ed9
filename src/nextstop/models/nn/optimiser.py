"""AdamW by PyTorch's own function. Its class gives the same weights, but first takes a second to import a compiler."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor
from torch.optim.adamw import adamw

_USUAL: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "amsgrad": False, "maximize": False, "fused": True}


class Optimiser:
    def __init__(self, weights: Iterable[Tensor], decay: float) -> None:
        self._decay = decay
        self._states = [(each, torch.zeros_like(each), torch.zeros_like(each), each.new_zeros(())) for each in weights]

    def lower(self, loss: Tensor, rate: float) -> None:
        """One step, for the weights that the loss depends on."""
        for weight, *_ in self._states:
            weight.grad = None
        loss.backward()
        moving = ((weight.grad, weight, *state) for weight, *state in self._states if weight.grad is not None)
        gradients, weights, means, squares, steps = map(list, zip(*moving, strict=True))
        with torch.no_grad():
            adamw(weights, gradients, means, squares, [], steps, lr=rate, weight_decay=self._decay, **_USUAL)
