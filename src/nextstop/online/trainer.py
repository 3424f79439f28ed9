"""The actor and the critic, learning from feedback a round at a time."""

from copy import deepcopy
from typing import NamedTuple

import numpy as np
import torch
from scipy.special import softmax
from threadpoolctl import threadpool_limits
from torch import Tensor

from nextstop.core.arrays import Bundle, Floats, Ints, Mask, nested, within
from nextstop.models.base import Run
from nextstop.models.nn.actor_critic import THE_END, ActorCritic, Offers, Replay, follow, reward
from nextstop.models.nn.training_loop import LoopSettings, run_training_loop, seeded, weights_of, with_weights
from nextstop.models.rankers.actor import LEAST_CHANCE, TASKS
from nextstop.models.rankers.sequence.scorer import LearnedScalar
from nextstop.online.linear_weights import Belief

GAMMA = 0.4
USUAL_REWARD = 4.0
SCHEDULE = LoopSettings(epochs=3, batch=64, rate=0.003, decay=0.3)
KL_PENALTY = 0.5
LEAST_PRIOR_STRENGTH = 3.0  # choices' worth of belief that the ranker is right about a place
MEMORY = 20_000  # choices, after which what they taught the slopes and pulls has faded to 1/e
_LEAST_SPREAD = 0.3  # of a feature, so that one that was constant at first cannot swamp the rest later


class OnlineExamples(NamedTuple):
    """One row an example, earliest first. Candidate 0 is the place that was chosen or dismissed."""

    states: Floats
    actions: Floats  # examples × candidates × features
    chances: Floats  # the frozen ranker's, as logarithms
    offsets: Floats  # added to those, they undo the sampling of negatives and rule out padding
    depths: Floats  # the logarithm of the position in the list; 0 without a list
    places: Ints
    tasks: Ints
    clicked: Mask  # False: dismissed
    ratings: Floats  # NaN where none was given
    expected: Floats  # stars
    votes: Mask  # whether it counts toward its place's pull
    weights: Floats
    visitors: Ints

    def take(self, rows: Ints | slice) -> "OnlineExamples":
        return OnlineExamples._make(column[rows] for column in self)

    @property
    def rewards(self) -> Floats:
        return reward(*map(torch.tensor, (self.clicked, self.ratings, self.expected))).numpy()

    @property
    def following(self) -> Ints:
        """The same visitor's next example of the same task."""
        keys = len(TASKS) * self.visitors + self.tasks
        order, following = np.argsort(keys, kind="stable"), np.full(len(keys), THE_END)
        following[order[:-1]] = np.where(keys[order[1:]] == keys[order[:-1]], order[1:], THE_END)
        return following


class Heads(ActorCritic):
    def __init__(self, states: int, actions: int) -> None:
        super().__init__(states + len(TASKS), actions)
        self.position_bias = LearnedScalar(0.5)  # how fast attention falls down a list

    def choices(self, offers: Offers, offsets: Tensor, depths: Tensor) -> Tensor:
        """The logarithm of each candidate's chance of being the one chosen."""
        return (offers.chances + offsets + self.actor(offers) - self.position_bias() * depths).log_softmax(dim=1)


class OnlineTrainer:
    """All that one round hands to the next: the slopes, the heads, their features' scales, and counts by place."""

    def __init__(self, state: Bundle, examples: OnlineExamples, places: int, run: Run) -> None:
        """An empty `state` starts afresh, with the scales of these examples."""
        self._run = run
        with seeded(run):
            self._heads = Heads(examples.states.shape[1], examples.actions.shape[2])
        # The reward earned, what was expected, and its variance.
        self._counts = np.zeros((len(TASKS), 3, places + 1), np.float32)
        linear_weights = examples.actions.shape[2] + 1  # the last is for the ranker's own score
        self._curvatures = np.array(state.get("curvatures", np.zeros((len(TASKS), linear_weights, linear_weights))))
        self._gradients = np.array(state.get("gradients", np.zeros((len(TASKS), linear_weights))))
        if state:
            with_weights(self._heads, within("heads", state))
            self._scales = within("scales", state)
            self._counts[..., : state["counts"].shape[2]] = state["counts"]
        else:
            self._scales = {"states": _scale_of(examples.states), "actions": _scale_of(examples.actions[:, 0])}

    def state(self) -> Bundle:
        totals = {"counts": self._counts, "curvatures": self._curvatures, "gradients": self._gradients}
        return nested("heads", weights_of(self._heads)) | nested("scales", self._scales) | totals

    @property
    def position_bias(self) -> float:
        return float(self._heads.position_bias().detach())

    @property
    def item_biases(self) -> Floats:
        return np.stack([_item_biases(*counts) for counts in self._counts])

    @property
    def linear_weights(self) -> Floats:
        return np.stack([belief.linear_weights for belief in map(Belief, self._curvatures, self._gradients)])

    def actor(self) -> Bundle:
        """The weights of `live_actor.Actor`, with the scales folded in."""
        head = weights_of(self._heads.actor)
        of_state, of_action = head["of_state.weight"].T, head["of_action.weight"].T
        (state_mean, state_spread), (action_mean, action_spread) = self._scales["states"], self._scales["actions"]
        by_state, by_action = of_state[: -len(TASKS)] / state_spread[:, None], of_action[:-1] / action_spread[:, None]
        bias = head["of_state.bias"] - state_mean @ by_state - action_mean @ by_action
        weights = {
            "of_state": by_state,
            "of_action": by_action,
            "of_chance": of_action[-1],
            "by_task": bias + of_state[-len(TASKS) :],
            "out": head["out"],
            "linear_weights": self.linear_weights / np.append(action_spread, 1),
            "item_biases": self.item_biases,
        }
        return {name: np.array(array, np.float32, order="C") for name, array in weights.items()}

    def offers(self, examples: OnlineExamples) -> Offers:
        states = np.column_stack([_scaled(examples.states, self._scales["states"]), np.eye(len(TASKS))[examples.tasks]])
        actions = _scaled(examples.actions, self._scales["actions"])
        return Offers(*(torch.tensor(array, dtype=torch.float32) for array in (states, actions, examples.chances)))

    def learn(self, examples: OnlineExamples) -> None:
        """The slopes and then the heads learn beside pulls that know nothing of these examples; then the pulls."""
        item_biases = self.item_biases[examples.tasks[:, None], examples.places]
        offers, offsets = self.offers(examples), torch.tensor(examples.offsets + item_biases)
        depths = torch.tensor(examples.depths)
        offsets += self._tilt(examples, offers, self._heads.choices(offers, offsets, depths).detach().numpy())
        rewards = torch.zeros(examples.places.shape)
        rewards[:, 0] = torch.tensor(examples.rewards)
        replay, target = Replay(offers, rewards, torch.tensor(examples.following)), deepcopy(self._heads.critic)
        weights, clicked = torch.tensor(examples.weights / examples.weights.mean()), torch.tensor(examples.clicked)

        def loss(heads: Heads, batch: Ints) -> Tensor:
            follow(target, heads.critic)
            rows = torch.tensor(batch)
            offered, wanted = offers.take(rows), heads.wanted(target, replay, rows, GAMMA)
            real = offsets[rows] > -100
            critic_loss = ((heads.critic(offered) - wanted) ** 2 * real).sum(dim=1) / real.sum(dim=1)
            # Weighing each choice by what it gained over no choice makes the policy proportional to chance × gain,
            # which is the order of Q. It needs far less feedback than climbing a fitted Q does.
            gain = (wanted[:, 0] - wanted[:, 1]).clamp(min=0) / USUAL_REWARD
            choices = heads.choices(offered, offsets[rows], depths[rows])
            actor_loss = -torch.where(clicked[rows], gain * choices[:, 0], choices[:, 1:].logsumexp(dim=1))
            shift = heads.actor(offered)
            shares = choices.exp().detach()
            strayed = (shares * (shift - (shares * shift).sum(dim=1, keepdim=True)) ** 2).sum(dim=1) / 2
            return (weights[rows] * (critic_loss + actor_loss + KL_PENALTY * strayed)).mean()

        with seeded(self._run):
            run_training_loop(self._heads, loss, np.arange(len(weights)), SCHEDULE, self._run, "Learning from feedback")
            with torch.no_grad():
                choices = self._heads.choices(offers, offsets, depths).numpy()
        self._count(examples, softmax(choices, axis=1) / np.exp(item_biases))

    def _tilt(self, examples: OnlineExamples, offers: Offers, scores: Floats) -> Tensor:
        """Learns the slopes, and returns what they add to each candidate."""
        features = np.dstack([offers.actions.numpy(), np.maximum(examples.chances, LEAST_CHANCE)])
        worth = examples.weights * examples.rewards / USUAL_REWARD
        with threadpool_limits(1, "blas"):
            for task in np.unique(examples.tasks):
                own = examples.tasks == task
                kept = np.exp(-examples.weights[own].sum() / MEMORY)
                belief = Belief(kept * self._curvatures[task], kept * self._gradients[task])
                learned = belief.after(features[own].astype(float), scores[own], worth[own])
                self._curvatures[task], self._gradients[task] = learned
            return torch.tensor(
                np.einsum("lcf,lf->lc", features, self.linear_weights[examples.tasks]), dtype=torch.float32
            )

    def _count(self, examples: OnlineExamples, exposure: Floats) -> None:
        """A pull is the logarithm of the reward that a place earned over what it would have earned without one."""
        weights = examples.weights * examples.votes
        worth = weights * examples.rewards / USUAL_REWARD
        self._counts *= np.exp(-weights.sum() / MEMORY) ** np.array([[1], [1], [2]], np.float32)
        earned, expected, variance = self._counts.transpose(1, 0, 2)
        chosen, candidates = (examples.tasks, examples.places[:, 0]), (examples.tasks[:, None], examples.places)
        np.add.at(earned, chosen, worth)
        np.add.at(expected, chosen, weights * ~examples.clicked)  # a dismissal counts as a choice that did not come
        np.add.at(expected, candidates, worth[:, None] * exposure)
        np.add.at(variance, candidates, worth[:, None] ** 2 * exposure)


def _item_biases(earned: Floats, expected: Floats, variance: Floats) -> Floats:
    """Shrunk toward 0, and the more so the less that places differ from expectation beyond mere chance."""
    spread = (((earned - expected) ** 2 - variance) / (expected + 1)).sum()
    if spread <= 0:
        return np.zeros_like(earned)
    prior_strength = max(LEAST_PRIOR_STRENGTH, (variance * expected / (expected + 1)).sum() / spread)
    return np.log((earned + prior_strength) / (expected + prior_strength), dtype=np.float32)


def _scale_of(rows: Floats) -> Floats:
    return np.stack([rows.mean(axis=0), np.maximum(rows.std(axis=0), _LEAST_SPREAD)])


def _scaled(values: Floats, scale: Floats) -> Floats:
    return (values - scale[0]) / scale[1]
