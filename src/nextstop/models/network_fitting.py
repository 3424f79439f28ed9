"""Fitting the default ranker's network: a softmax over each example's candidates."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from nextstop.core.arrays import Bundle, Floats

FIRST, SECOND, STEERING = 64, 32, 48
BATCH = 128
LEARNING_RATE, WEIGHT_DECAY = 6e-3, 0.05
_SAMPLE = 4000  # examples from which means and spreads are taken


class Lessons(NamedTuple):
    """Examples as the network reads them."""

    candidates: Floats  # logarithms, in half precision to save memory; the place visited comes first
    request: Floats  # logarithms
    offset: Floats  # added to each score: undoes the sampling of rivals, and rules out padding


class Scale(NamedTuple):
    """Standardises signals. One that never varies is switched off, since nothing can be learned about it."""

    mean: Tensor
    gain: Tensor

    @classmethod
    def of(cls, rows: Tensor) -> "Scale":
        spread = rows.std(dim=0)
        return cls(rows.mean(dim=0), torch.where(spread > 1e-3, 1 / spread.clamp(min=0.15), 0))

    def fold(self, weight: Tensor) -> tuple[Tensor, Tensor]:
        """The weight and the bias that do to raw signals what `weight` does to standardised ones."""
        return self.gain[:, None] * weight, -(self.mean * self.gain) @ weight


class TorchNetwork(nn.Module):
    def __init__(self, lessons: Lessons, generator: torch.Generator) -> None:
        super().__init__()
        step = max(1, len(lessons.request) // _SAMPLE)
        rows = torch.from_numpy(lessons.candidates[::step][lessons.offset[::step] > -np.inf]).float()
        request = torch.from_numpy(lessons.request)
        self.candidate_scale, self.request_scale = Scale.of(rows), Scale.of(request)
        self.request_range = request.aminmax(dim=0)

        def weight(inputs: int, outputs: int, size: float = 1.0) -> nn.Parameter:
            return nn.Parameter(torch.randn(inputs, outputs, generator=generator) * size / inputs**0.5)

        self.widths = [FIRST, SECOND, rows.shape[1]]
        self.first, self.second = weight(rows.shape[1], FIRST), weight(FIRST, SECOND)
        self.request, self.steering = weight(request.shape[1], STEERING), weight(STEERING, sum(self.widths), 0.02)
        self.second_bias, self.request_bias = nn.Parameter(torch.zeros(SECOND)), nn.Parameter(torch.zeros(STEERING))
        self.steering_bias = nn.Parameter(torch.zeros(sum(self.widths)))
        self.steering_bias.data[FIRST : FIRST + SECOND] = weight(SECOND, 1, 0.5).data[:, 0]
        self.damping = torch.tensor([1.0] * (FIRST + SECOND) + [0.2] * rows.shape[1])

    def forward(self, candidates: Tensor, request: Tensor) -> Tensor:
        rows = (candidates - self.candidate_scale.mean).mul_(self.candidate_scale.gain)
        request = (request - self.request_scale.mean) * self.request_scale.gain
        steering = torch.addmm(self.request_bias, request, self.request).relu_() @ self.steering + self.steering_bias
        shift, out, direct = (steering * self.damping)[:, None].split(self.widths, dim=2)
        hidden = (rows @ self.first).add_(shift).relu_()
        hidden = (hidden @ self.second).add_(self.second_bias).relu_()
        return (hidden * out).sum(dim=2) + (rows * direct).sum(dim=2)

    @torch.no_grad()
    def weights(self) -> Bundle:
        """For `Network`. Its scores differ from these by a constant for each request, which orders nothing."""
        first, first_bias = self.candidate_scale.fold(self.first)
        request, request_bias = self.request_scale.fold(self.request)
        gain = self.damping * torch.cat([self.damping.new_ones(FIRST + SECOND), self.candidate_scale.gain])
        steering_bias = self.steering_bias * gain
        steering_bias[:FIRST] += first_bias
        tensors = {
            "first": first,
            "second": self.second,
            "second_bias": self.second_bias,
            "request": request,
            "request_bias": request_bias + self.request_bias,
            "steering": self.steering * gain,
            "steering_bias": steering_bias,
            "request_low": self.request_range[0],
            "request_high": self.request_range[1],
        }
        return {name: tensor.cpu().numpy().copy() for name, tensor in tensors.items()}


def fit_network(lessons: Lessons, steps: int, seed: int, device: str, report: Callable[[float], None]) -> TorchNetwork:
    generator = torch.Generator().manual_seed(seed)
    network = TorchNetwork(lessons, generator).to(device)
    optimiser = torch.optim.AdamW(network.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True)
    tensors = [torch.from_numpy(array).to(device) for array in lessons]
    examples = len(lessons.request)
    order = torch.cat([torch.randperm(examples, generator=generator) for _ in range(1 + steps * BATCH // examples)])
    for step, batch in enumerate(order.to(device).split(BATCH)[:steps]):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min((step + 1) / (0.05 * steps), 1 - step / steps)
        candidates, request, offset = (tensor.index_select(0, batch) for tensor in tensors)
        loss = -(network(candidates.float(), request) + offset).log_softmax(dim=1)[:, 0].mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        if step % 50 == 0:
            report(step / steps)
    return network
