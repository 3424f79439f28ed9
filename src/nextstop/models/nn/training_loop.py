"""The training loop that PyTorch models share: mini-batches, averaged weights, early stopping and progress."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel

from nextstop.core.arrays import Bundle, Ints
from nextstop.models.base import Run
from nextstop.models.nn.optimiser import Optimiser
from nextstop.models.nn.torch_setup import one_thread_each

Net = TypeVar("Net", bound=nn.Module)
_AVERAGED_EVERY = 4  # steps


@dataclass(frozen=True)
class LoopSettings:
    epochs: int  # at most
    batch: int
    rate: float
    decay: float = 0.0
    held_back: float = 0.0  # the share of the cases, taken from the end, that decides when to stop
    patience: int = 2  # epochs without a gain on those
    averaged: bool = True  # an epoch's result is the mean of the weights along it, not the last ones


@contextmanager
def seeded(run: Run) -> Iterator[None]:
    """Make and fit a network inside this, and the seed decides the result. The caller's random state is kept."""
    with one_thread_each(run.device), torch.random.fork_rng([torch.device("cuda")] if run.device == "cuda" else []):
        torch.manual_seed(run.seed)
        yield


def run_training_loop(
    network: Net, loss: Callable[[Net, Ints], Tensor], cases: Ints, schedule: LoopSettings, run: Run, stage: str
) -> list[float]:
    """Fit `network` on the run's device, and leave it on the CPU, ready to predict.

    `loss` is the mean over some of the `cases`, which come earliest first. The epoch that does best on the
    held-back cases is kept, or else the last; returns their loss by epoch.
    """
    learned, held_back = np.split(cases, [len(cases) - int(schedule.held_back * len(cases))])
    network.to(run.device)
    optimiser = Optimiser(network.parameters(), schedule.decay)
    rng, losses, best = np.random.default_rng(run.seed), [], network.state_dict()
    for epoch in range(schedule.epochs):
        average = AveragedModel(network.train(), multi_avg_fn=_running_mean, use_buffers=True)
        batches = _batches(rng.permutation(learned), schedule.batch)
        for step, batch in enumerate(batches):
            optimiser.lower(loss(network, batch), schedule.rate)
            if step % _AVERAGED_EVERY == 0:
                average.update_parameters(network)
                run.progress(stage, (epoch + step / len(batches)) / schedule.epochs)
        result = average.module if schedule.averaged else deepcopy(network)
        if len(held_back):
            losses.append(_mean_loss(result, loss, held_back, schedule.batch))
        epochs_since_best = epoch - int(np.argmin(losses)) if losses else 0
        if epochs_since_best == 0:
            best = result.state_dict()
        elif epochs_since_best >= schedule.patience:
            break
    network.load_state_dict(best)
    network.cpu().eval()
    run.progress(stage, 1.0)
    return losses


def weights_of(network: nn.Module) -> Bundle:
    return {name: tensor.numpy() for name, tensor in network.state_dict().items()}


def with_weights(network: Net, weights: Bundle) -> Net:
    network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    return network.eval()


@torch.no_grad()
def _running_mean(means: Sequence[Tensor], latest: Sequence[Tensor], count: Tensor | int) -> None:
    """PyTorch's own fails on batch normalisation's integer counter."""
    for mean, value in zip(means, latest, strict=True):
        if mean.is_floating_point():
            mean.lerp_(value, 1 / (int(count) + 1))


def _batches(cases: Ints, size: int) -> list[Ints]:
    """Of nearly equal size, since batch normalisation cannot take a last batch of one."""
    return np.array_split(cases, max(1, round(len(cases) / size)))


@torch.no_grad()
def _mean_loss(network: nn.Module, loss: Callable[..., Tensor], cases: Ints, size: int) -> float:
    network.eval()
    return sum(float(loss(network, batch)) * len(batch) for batch in _batches(cases, size)) / len(cases)
