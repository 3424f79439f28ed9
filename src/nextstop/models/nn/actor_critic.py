"""An actor and a critic (TRACE's equations 18 to 23), as small heads over the frozen features of any ranker."""

from copy import deepcopy
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from nextstop.core.arrays import Ints
from nextstop.models.base import Run
from nextstop.models.nn.training_loop import LoopSettings, run_training_loop

THE_END = -1
_HIDDEN = 32
_FOLLOWING = 0.1  # of the way that a target network moves at each step
_BATCH, _RATE, _DECAY = 128, 0.01, 0.05


class Offers(NamedTuple):
    """Some states, each with its K candidates."""

    states: Tensor  # states × features
    actions: Tensor  # states × K × features
    chances: Tensor  # states × K: the logarithm of the frozen ranker's chance that each is chosen

    def take(self, rows: Tensor) -> "Offers":
        return Offers(*(column[rows] for column in self))


class Replay(NamedTuple):
    """What came of each candidate."""

    offers: Offers
    rewards: Tensor  # states × K
    following: Tensor  # by state: the one that a reward above 0 leads to, or THE_END


def reward(clicked: Tensor | int, rating: Tensor, expected: Tensor) -> Tensor:
    """Equation 23: click × rating. The expected stars stand in for a rating that was not given."""
    return clicked * torch.where(rating.isnan(), expected, rating)


@torch.no_grad()
def follow(target: nn.Module, network: nn.Module) -> None:
    for lagging, leading in zip(target.parameters(), network.parameters(), strict=True):
        lagging.lerp_(leading, _FOLLOWING)


class Head(nn.Module):
    """A number for each candidate, and at first 0."""

    def __init__(self, states: int, actions: int) -> None:
        super().__init__()
        self.of_state, self.of_action = nn.Linear(states, _HIDDEN), nn.Linear(actions + 1, _HIDDEN, bias=False)
        self.out, self.bias = nn.Parameter(torch.zeros(_HIDDEN)), nn.Parameter(torch.zeros(()))

    def forward(self, offers: Offers) -> Tensor:
        actions = torch.cat([offers.actions, offers.chances.exp()[..., None]], dim=2)
        return (self.of_state(offers.states)[:, None] + self.of_action(actions)).relu() @ self.out + self.bias


class Critic(nn.Module):
    """Q(s, a) of equation 19: what the state is worth if nothing is chosen, plus a choice's chance times its gain."""

    def __init__(self, states: int, actions: int) -> None:
        super().__init__()
        self.value = nn.Sequential(nn.Linear(states, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, 1))
        self.gain = Head(states, actions)

    def forward(self, offers: Offers) -> Tensor:
        return self.value(offers.states) + offers.chances.exp() * (3 + self.gain(offers))  # from a middling rating


class ActorCritic(nn.Module):
    def __init__(self, states: int, actions: int) -> None:
        super().__init__()
        self.actor, self.critic = Head(states, actions), Critic(states, actions)

    def policy(self, offers: Offers) -> Tensor:
        """The logarithm of each candidate's chance of being put first. Unfitted, it agrees with the frozen ranker."""
        return (offers.chances + self.actor(offers)).log_softmax(dim=1)

    def actor_loss(self, offers: Offers, q: Tensor, kl_penalty: float) -> Tensor:
        """Equation 18, plus `kl_penalty` times the divergence from the frozen ranker."""
        policy = self.policy(offers)
        return (policy.exp() * (kl_penalty * (policy - offers.chances.log_softmax(dim=1)) - q)).sum(dim=1).mean()

    @torch.no_grad()
    def wanted(self, target: Critic, replay: Replay, rows: Tensor, gamma: float) -> Tensor:
        """Equation 21, by the target network. The state moves on only with a reward above 0 (algorithm 4)."""
        following, rewards = replay.following[rows], replay.rewards[rows]
        offers = replay.offers.take(torch.cat([rows, following]))
        staying, onward = (self.policy(offers).exp() * target(offers)).sum(dim=1).chunk(2)
        return rewards + gamma * torch.where(rewards > 0, (onward * (following != THE_END))[:, None], staying[:, None])

    def learn(
        self, replay: Replay, gamma: float, kl_penalty: float, epochs: int, run: Run, averaged: bool = True
    ) -> None:
        target = deepcopy(self.critic).to(run.device)
        offers = Offers(*(column.to(run.device) for column in replay.offers))
        replay = Replay(offers, replay.rewards.to(run.device), replay.following.to(run.device))

        def loss(heads: ActorCritic, batch: Ints) -> Tensor:
            follow(target, heads.critic)
            rows = torch.tensor(batch, device=run.device)
            offered = offers.take(rows)
            q = heads.critic(offered)
            critic_loss = nn.functional.mse_loss(q, heads.wanted(target, replay, rows, gamma))  # equations 20 and 22
            return critic_loss + heads.actor_loss(offered, q.detach(), kl_penalty)

        schedule = LoopSettings(epochs, _BATCH, _RATE, _DECAY, averaged=averaged)
        run_training_loop(self, loss, np.arange(len(replay.rewards)), schedule, run, "Learning from rewards")
