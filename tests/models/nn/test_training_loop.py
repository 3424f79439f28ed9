import numpy as np
import pytest
import torch

import nextstop
from nextstop.models.base import Run
from nextstop.models.nn.training_loop import LoopSettings, run_training_loop, seeded


def fit(targets, schedule, run):
    """One number, drawn toward the targets."""
    targets = torch.tensor(targets)
    with seeded(run):
        network = torch.nn.Linear(1, 1)
        torch.nn.init.zeros_(network.bias)

        def loss(network, batch):
            return ((network.bias - targets[batch]) ** 2).mean()

        losses = run_training_loop(network, loss, np.arange(len(targets)), schedule, run, "Fitting")
    return network.bias.item(), losses


def test_it_stops_early_and_keeps_the_best_epoch():
    shares = []
    schedule = LoopSettings(epochs=50, batch=10, rate=0.02, held_back=0.2, patience=3)
    found, losses = fit([5.0] * 80 + [1.0] * 20, schedule, Run(progress=lambda stage, done: shares.append(done)))
    assert len(losses) == np.argmin(losses) + 1 + 3 < 50
    assert (found - 1) ** 2 == pytest.approx(min(losses), abs=1e-6)
    assert abs(found - 1) < 0.1
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_the_seed_decides_the_result_and_the_callers_randomness_is_kept():
    state, schedule = torch.get_rng_state(), LoopSettings(epochs=2, batch=4, rate=0.1)
    first, again, other = (fit(np.arange(-20.0, 20), schedule, Run(seed))[0] for seed in (1, 1, 2))
    assert first == again != other
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize("model", ["bst", "deepconn", "nextstop.models.raters.default:DefaultRater"])
def test_networks_train_on_cuda_or_say_that_there_is_none(copy, model):
    if torch.cuda.is_available():
        copy.train(model, device="cuda", activate=True)
        assert 1 < copy.stars(["p1"], "u1")[0] < 5
    else:
        with pytest.raises(nextstop.RequestError, match="--device cpu"):
            copy.train(model, device="cuda")
