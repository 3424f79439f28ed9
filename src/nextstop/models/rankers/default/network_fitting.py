"""Fitting the default ranker's network: a softmax over each example's candidates."""

from typing import NamedTuple

import numpy as np
import torch
from scipy.special import log_softmax
from torch import Tensor, nn

from nextstop.core.arrays import Bundle, Floats, Ints
from nextstop.models.base import Run
from nextstop.models.nn.optimiser import Optimiser
from nextstop.models.rankers.blend import BLEND

STEERING, STEERING_GAIN = 48, 0.6
BATCH, PASSES, MOST_STEPS = 128, 4, 3500
LEARNING_RATE = 7e-3
DECAY_EXAMPLES = 30_000  # weight decay is 1 for this many examples, and stronger for fewer
_HALF_TRUSTED, _TRUST_SPREAD = 5000, 0.07  # examples; and the standard deviation of the prior on trust
_SAMPLE = 4000  # examples from which means and spreads are taken


class RankingExamples(NamedTuple):
    """Examples as the network reads them."""

    candidates: Floats  # logarithms, in half precision to save memory; the place visited comes first
    request: Floats  # logarithms
    offset: Floats  # added to each score: it holds the blend's, undoes the sampling of negatives, and rules out padding
    places: Ints
    histories: Ints

    def part(self, rows: slice) -> "RankingExamples":
        return RankingExamples._make(array[rows] for array in self)


class Scale(nn.Module):
    """Standardises signals. One that never varies is switched off, since nothing can be learned about it."""

    def __init__(self, rows: Tensor) -> None:
        super().__init__()
        spread = rows.std(dim=0)
        self.mean = nn.Buffer(rows.mean(dim=0))
        self.gain = nn.Buffer(torch.where(spread > 1e-3, 1 / spread.clamp(min=0.15), 0))

    def forward(self, rows: Tensor) -> Tensor:
        return torch.addcmul(-self.mean * self.gain, rows, self.gain)

    def fold(self, weight: Tensor) -> tuple[Tensor, Tensor]:
        """The weight and the bias that do to raw signals what `weight` does to standardised ones."""
        return self.gain[:, None] * weight, -(self.mean * self.gain) @ weight


class TorchNetwork(nn.Module):
    def __init__(self, examples: RankingExamples, layers: tuple[int, int], generator: torch.Generator) -> None:
        super().__init__()
        step = max(1, len(examples.request) // _SAMPLE)
        rows = torch.from_numpy(examples.candidates[::step][examples.offset[::step] > -np.inf]).float()
        request = torch.from_numpy(examples.request)
        self.candidate_scale, self.request_scale = Scale(rows), Scale(request)
        self.request_range = request.aminmax(dim=0)

        def weight(inputs: int, outputs: int, size: float = 1.0) -> nn.Parameter:
            return nn.Parameter(torch.randn(inputs, outputs, generator=generator) * size / inputs**0.5)

        (first, second), signals = layers, rows.shape[1]
        self.widths = [first, second, signals]
        self.first, self.second = weight(signals, first), weight(first, second)
        self.request, self.steering = weight(request.shape[1], STEERING), weight(STEERING, sum(self.widths), 0.02)
        self.second_bias, self.request_bias = nn.Parameter(torch.zeros(second)), nn.Parameter(torch.zeros(STEERING))
        out = weight(second, 1, 0.1).data[:, 0]
        self.steering_bias = nn.Parameter(torch.cat([torch.zeros(first), out, torch.zeros(signals)]))
        # The direct weights sum over many related signals, so they learn in smaller steps.
        self.damping = nn.Buffer(torch.tensor([1.0] * (first + second) + [0.2] * signals))

    def forward(self, candidates: Tensor, request: Tensor) -> Tensor:
        rows = self.candidate_scale(candidates)
        situation = torch.addmm(self.request_bias, self.request_scale(request), self.request).relu_()
        steering = torch.addmm(self.steering_bias, situation, self.steering, alpha=STEERING_GAIN) * self.damping
        shift, out, direct = steering[:, None].split(self.widths, dim=2)
        hidden = (rows @ self.first).add_(shift).relu_()
        hidden = (hidden @ self.second).add_(self.second_bias).relu_()
        return (hidden * out).sum(dim=2) + (rows * direct).sum(dim=2)

    @torch.no_grad()
    def corrections(self, examples: RankingExamples) -> Floats:
        device = self.first.device
        chunks = (torch.from_numpy(array).split(_SAMPLE) for array in (examples.candidates, examples.request))
        scores = [self(rows.to(device).float(), asked.to(device)) for rows, asked in zip(*chunks, strict=True)]
        return torch.cat(scores).cpu().numpy()

    @torch.no_grad()
    def weights(self, trust: float = 1.0) -> Bundle:
        """For `Network`, which adds `trust` times these scores to the blend's, give or take a constant a request."""
        first, first_bias = self.candidate_scale.fold(self.first)
        request, request_bias = self.request_scale.fold(self.request)
        gain = self.damping.clone()
        gain[-len(first) :] *= self.candidate_scale.gain
        gain[len(first_bias) :] *= trust
        steering_bias = self.steering_bias * gain
        steering_bias[: len(first_bias)] += first_bias
        tensors = {
            "blend_weights": torch.from_numpy(BLEND[:, : len(first)]),
            "first": first,
            "second": self.second,
            "second_bias": self.second_bias,
            "request": request,
            "request_bias": request_bias + self.request_bias,
            "steering": self.steering * gain * STEERING_GAIN,
            "steering_bias": steering_bias,
            "request_low": self.request_range[0],
            "request_high": self.request_range[1],
        }
        return {name: tensor.detach().cpu().numpy().copy() for name, tensor in tensors.items()}


def fit_network(
    examples: RankingExamples, layers: tuple[int, int], run: Run, stage: str, effort: float
) -> TorchNetwork:
    generator, count = torch.Generator().manual_seed(run.seed), len(examples.request)
    network = TorchNetwork(examples, layers, generator).to(run.device)
    decay = float(np.clip(DECAY_EXAMPLES / count, 0.2, 3))
    optimiser = Optimiser(network.parameters(), decay)
    tensors = [
        torch.from_numpy(array).to(run.device) for array in (examples.candidates, examples.request, examples.offset)
    ]
    steps = 20 + int(effort * min(MOST_STEPS, PASSES * count / BATCH))
    order = torch.cat([torch.randperm(count, generator=generator) for _ in range(1 + steps * BATCH // count)])
    for step, batch in enumerate(order.to(run.device).split(BATCH)[:steps]):
        candidates, request, offset = (tensor.index_select(0, batch) for tensor in tensors)
        loss = -(network(candidates.float(), request) + offset).log_softmax(dim=1)[:, 0].mean()
        optimiser.lower(loss, LEARNING_RATE * min((step + 1) / (0.05 * steps), 1 - step / steps))
        run.progress(stage, (step + 1) / steps)
    return network


def trust_in(network: TorchNetwork, learned_from: int, held_back: RankingExamples) -> float:
    """The share of its correction, from 0 to 1, that is likeliest to hold for later visits.

    The prior grows with the number of examples that it `learned_from`, and the held-back ones move it.
    """
    expected, shares = learned_from**2 / (learned_from**2 + _HALF_TRUSTED**2), np.linspace(0, 1, 21)
    corrections = network.corrections(held_back)
    fits = [log_softmax(held_back.offset + share * corrections, axis=1)[:, 0].sum() for share in shares.tolist()]
    return float(shares[np.argmax(fits - (shares - expected) ** 2 / (2 * _TRUST_SPREAD**2))])
