"""TRACE's actor and critic, going on learning from feedback a round at a time."""

from copy import deepcopy

import numpy as np
import torch
from torch import Tensor

from nextstop.core.arrays import Bundle, Floats, Ints, nested, within
from nextstop.models.base import Run
from nextstop.models.nn.actor_critic import THE_END, ActorCritic, Offers, Replay, follow
from nextstop.models.nn.training_loop import LoopSettings, run_training_loop, seeded, weights_of, with_weights
from nextstop.models.rankers.actor import TASKS
from nextstop.models.rankers.sequence.scorer import LearnedScalar
from nextstop.online.examples import PADDING, USUAL_REWARD, OnlineExamples, scale_of

GAMMA = 0.4
KL_PENALTY = 0.5
_LOOP = LoopSettings(epochs=3, batch=64, rate=0.003, decay=0.3)


class _Heads(ActorCritic):
    def __init__(self, states: int, actions: int, position_bias: float) -> None:
        super().__init__(states + len(TASKS), actions)
        self.position_bias = LearnedScalar(position_bias)


class LiveActorCritic:
    def __init__(self, state: Bundle, examples: OnlineExamples, action_scale: Floats, position_bias: float) -> None:
        with seeded(Run()):
            self._heads = _Heads(examples.states.shape[1], examples.actions.shape[2], position_bias)
        if weights := within("heads", state):
            with_weights(self._heads, weights)
        self._scales = state.get("scales.states", scale_of(examples.states)), action_scale

    @property
    def position_bias(self) -> float:
        return float(self._heads.position_bias().detach())

    def state(self) -> Bundle:
        return nested("heads", weights_of(self._heads)) | {"scales.states": self._scales[0]}

    def actor(self) -> Bundle:
        """The head's weights as `Actor` reads them, with the scales folded in."""
        head = weights_of(self._heads.actor)
        of_state, of_action = head["of_state.weight"].T, head["of_action.weight"].T
        (state_mean, state_spread), (action_mean, action_spread) = self._scales
        by_state, by_action = of_state[: -len(TASKS)] / state_spread[:, None], of_action[:-1] / action_spread[:, None]
        bias = head["of_state.bias"] - state_mean @ by_state - action_mean @ by_action
        return {
            "of_state": by_state,
            "of_action": by_action,
            "of_chance": of_action[-1],
            "by_task": bias + of_state[-len(TASKS) :],
            "out": head["out"],
        }

    @torch.no_grad()
    def shifts(self, examples: OnlineExamples) -> Floats:
        """What the actor adds to each candidate's score."""
        return self._heads.actor(self._offers(examples)).numpy()

    def learn(self, examples: OnlineExamples, added: Floats) -> None:
        """`added` is what everything else adds to the frozen ranker's scores."""
        offers, rewards = self._offers(examples), torch.zeros(examples.places.shape)
        rewards[:, 0] = torch.tensor(examples.rewards)
        replay, target = Replay(offers, rewards, torch.tensor(_following(examples))), deepcopy(self._heads.critic)
        weights, clicked = torch.tensor(examples.weights / examples.weights.mean()), torch.tensor(examples.clicked)
        scores, depths = offers.chances + torch.tensor(added, dtype=torch.float32), torch.tensor(examples.depths)
        real = torch.tensor(examples.offsets > PADDING)

        def loss(heads: _Heads, batch: Ints) -> Tensor:
            follow(target, heads.critic)
            rows = torch.tensor(batch)
            offered, wanted = offers.take(rows), heads.wanted(target, replay, rows, GAMMA)
            critic_loss = ((heads.critic(offered) - wanted) ** 2 * real[rows]).sum(dim=1) / real[rows].sum(dim=1)
            # Weighing each choice by what it gained over no choice makes the policy proportional to chance × gain,
            # which is the order of Q. It needs far less feedback than climbing a fitted Q does.
            gain = (wanted[:, 0] - wanted[:, 1]).clamp(min=0) / USUAL_REWARD
            shift = heads.actor(offered)
            choices = (scores[rows] + shift - heads.position_bias() * depths[rows]).log_softmax(dim=1)
            actor_loss = -torch.where(clicked[rows], gain * choices[:, 0], choices[:, 1:].logsumexp(dim=1))
            shares = choices.exp().detach()
            strayed = (shares * (shift - (shares * shift).sum(dim=1, keepdim=True)) ** 2).sum(dim=1) / 2
            return (weights[rows] * (critic_loss + actor_loss + KL_PENALTY * strayed)).mean()

        with seeded(Run()):
            run_training_loop(self._heads, loss, np.arange(len(weights)), _LOOP, Run(), "Learning from feedback")

    def _offers(self, examples: OnlineExamples) -> Offers:
        (state_mean, state_spread), (action_mean, action_spread) = self._scales
        states = np.column_stack([(examples.states - state_mean) / state_spread, np.eye(len(TASKS))[examples.tasks]])
        actions = (examples.actions - action_mean) / action_spread
        return Offers(*(torch.tensor(array, dtype=torch.float32) for array in (states, actions, examples.chances)))


def _following(examples: OnlineExamples) -> Ints:
    """The same visitor's next example of the same task."""
    keys = len(TASKS) * examples.visitors + examples.tasks
    order, following = np.argsort(keys, kind="stable"), np.full(len(keys), THE_END)
    following[order[:-1]] = np.where(keys[order[1:]] == keys[order[:-1]], order[1:], THE_END)
    return following
