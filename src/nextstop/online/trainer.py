"""One round of live learning: learn from the earlier examples, be judged on the latest, and then learn those too.

Two things are learned on top of the frozen ranker's scores, for each task: a linear weight for each signal, and a bias
for each place. A ranker with features of its own, which is TRACE, also gets its `actor_critic`. There is no I/O here.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from threadpoolctl import threadpool_limits

from nextstop.core.arrays import Bundle, Floats, Mask
from nextstop.core.voices import SMALLEST_GROUP
from nextstop.evaluation.ranks import rank_metrics
from nextstop.models.base import Features
from nextstop.models.rankers.actor import LEAST_CHANCE, TASKS, Actor
from nextstop.models.signal_names import ANY_PLACE_NAMES
from nextstop.online.examples import USUAL_REWARD, OnlineExamples, Reaction, examples_of, scale_of
from nextstop.online.updates import FEWEST_EXAMPLES, Round
from nextstop.ranking.recommender import Recommender

if TYPE_CHECKING:
    from nextstop.online.actor_critic import LiveActorCritic

HELD_BACK_SHARE = 0.25
MOST_WEIGHT, MOST_SAY = 5.0, 1.0  # of one visitor's examples together: in learning, and in the verdict
POSITION_BIAS = 0.5  # attention falls with this power of the position in a list
# Priors, in choices' worth of belief that the ranker is right:
PRIOR_STRENGTHS = 15, 300  # about the signals, for visitors who are unlike those of its training, and like them
LEAST_PRIOR_STRENGTH = 3.0  # about a place
MEMORY = 20_000  # choices, after which what they taught has faded to 1/e
# Standard errors by which the learner must have beaten the frozen ranker. Visits made without a list are like those
# that the ranker was trained on, so a lead there is more often luck.
PROOF_ON_LISTS, PROOF_WITHOUT = 1.0, 2.0


def learn_round(recommender: Recommender, reactions: Sequence[Reaction], state: Bundle) -> Round | None:
    """None where there is too little to learn from. The recommender's actor is the one to beat."""
    examples = examples_of(recommender.with_actor(None), reactions)
    return None if examples is None else study(examples, recommender.actor, state, len(recommender.places))


def study(examples: OnlineExamples, live: Actor | None, state: Bundle, places: int) -> Round | None:
    by_visitor, weights = np.bincount(examples.visitors), _capped(examples, MOST_WEIGHT).weights
    visitors = int(np.count_nonzero(by_visitor))
    if by_visitor.clip(max=2 * MOST_WEIGHT).sum() < FEWEST_EXAMPLES or visitors < SMALLEST_GROUP:
        return None
    # The share is of the weight, so that a flood at the end cannot be all that is held back.
    cut = int(np.searchsorted(weights.cumsum(), (1 - HELD_BACK_SHARE) * weights.sum()))
    earlier, latest = examples.take(slice(cut)), examples.take(slice(cut, None))
    trainer = OnlineTrainer(state, earlier, places)
    trainer.test(_capped(earlier, MOST_WEIGHT))
    trainer.learn(_capped(earlier, MOST_WEIGHT))
    trainer.test(_capped(latest, MOST_WEIGHT))
    actor = trainer.actor() | {"tasks": trainer.proven}
    accepted, figures = _verdict(live, Actor(actor), _capped(latest, MOST_SAY), trainer.position_bias)
    trainer.learn(_capped(latest, MOST_WEIGHT))
    weak = int(np.count_nonzero(examples.clicked & np.isnan(examples.ratings)))
    report = {"lessons": len(weights), "weak": weak, "visitors": visitors, "held_back": len(latest.weights)}
    return Round(accepted, report | figures, actor, trainer.state())


class OnlineTrainer:
    """All that one round hands to the next."""

    def __init__(self, state: Bundle, examples: OnlineExamples, places: int) -> None:
        """An empty `state` starts afresh, with the scales of these examples."""
        tasks, width = len(TASKS), examples.actions.shape[2] + 1  # the last weight is for the ranker's own score
        self._scale = state.get("scales.actions", scale_of(examples.actions[:, 0]))
        self._curvatures = np.array(state.get("curvatures", np.zeros((tasks, width, width))))
        self._gradients = np.array(state.get("gradients", np.zeros((tasks, width))))
        self._leads = np.array(state.get("leads", np.zeros((tasks, 2))))  # over the frozen ranker; see `proven`
        # For each place: the reward earned, what was expected, and its variance.
        self._counts = np.zeros((tasks, 3, places + 1), np.float32)
        if "counts" in state:
            self._counts[..., : state["counts"].shape[2]] = state["counts"]
        self._heads: LiveActorCritic | None = None
        if examples.actions.shape[2] > len(ANY_PLACE_NAMES):
            from nextstop.online import actor_critic  # which loads PyTorch

            self._heads = actor_critic.LiveActorCritic(state, examples, self._scale, POSITION_BIAS)

    def state(self) -> Bundle:
        own = {"counts": self._counts, "curvatures": self._curvatures, "gradients": self._gradients}
        return (
            own | {"leads": self._leads, "scales.actions": self._scale} | (self._heads.state() if self._heads else {})
        )

    def actor(self) -> Bundle:
        """The weights of an `Actor`, with the scales folded in."""
        weights = {
            "linear_weights": self._linear_weights() / np.append(self._scale[1], 1),
            "item_biases": self._item_biases(),
            **(self._heads.actor() if self._heads else {}),
        }
        return {name: np.array(array, np.float32, order="C") for name, array in weights.items()}

    @property
    def position_bias(self) -> float:
        return self._heads.position_bias if self._heads else POSITION_BIAS

    @property
    def proven(self) -> Mask:
        """The tasks to serve. In the others the frozen ranker's order stands, while learning goes on."""
        lead, needed_squared = self._leads.T
        return lead > np.sqrt(needed_squared)

    def test(self, examples: OnlineExamples) -> None:
        """Before learning from examples: add up how much better than the frozen ranker it would have done on them.

        That is in NDCG, which can fall while the likelihood rises. Within a list that was shown, NDCG mostly follows
        the positions, so there it is in likelihood.
        """
        learned, frozen = (_measure(each, examples, self.position_bias) for each in (Actor(self.actor()), None))
        listed = examples.depths.any(axis=1)
        leads = _worth(examples) * np.where(listed, *np.subtract(learned, frozen))
        scaled = leads * np.where(listed, PROOF_ON_LISTS, PROOF_WITHOUT)
        for task in np.unique(examples.tasks):
            own = examples.tasks == task
            by_visitor, kept = np.bincount(examples.visitors[own], scaled[own]), _kept(examples.weights[own])
            self._leads[task] = self._leads[task] * [kept, kept**2] + [leads[own].sum(), (by_visitor**2).sum()]

    def learn(self, examples: OnlineExamples) -> None:
        """The biases come last, so that the rest learns beside biases that know nothing of these examples."""
        biases = self._item_biases()[examples.tasks[:, None], examples.places]
        offsets = examples.offsets + biases
        offsets = offsets + self._fit_linear_weights(examples, offsets + self._scores(examples))
        if self._heads:
            self._heads.learn(examples, offsets)
        self._count(examples, softmax(offsets + self._scores(examples), axis=1) / np.exp(biases))

    def _scores(self, examples: OnlineExamples) -> Floats:
        """But for the linear weights and the biases."""
        scores = examples.chances - self.position_bias * examples.depths
        return scores + self._heads.shifts(examples) if self._heads else scores

    def _fit_linear_weights(self, examples: OnlineExamples, scores: Floats) -> Floats:
        """Returns what they add to each candidate."""
        scaled = (examples.actions - self._scale[0]) / self._scale[1]
        features = np.dstack([scaled, np.maximum(examples.chances, LEAST_CHANCE)]).astype(float)
        worth = examples.weights * examples.rewards / USUAL_REWARD
        with threadpool_limits(1, "blas"):
            for task in np.unique(examples.tasks):
                own = examples.tasks == task
                kept = _kept(examples.weights[own])
                belief = Belief(kept * self._curvatures[task], kept * self._gradients[task])
                self._curvatures[task], self._gradients[task] = belief.after(features[own], scores[own], worth[own])
            return np.einsum("lcf,lf->lc", features, self._linear_weights()[examples.tasks])

    def _linear_weights(self) -> Floats:
        return np.stack([belief.linear_weights for belief in map(Belief, self._curvatures, self._gradients)])

    def _count(self, examples: OnlineExamples, exposure: Floats) -> None:
        """`exposure` is each candidate's chance of being chosen, had it no bias."""
        weights = examples.weights * examples.votes
        worth = weights * examples.rewards / USUAL_REWARD
        self._counts *= _kept(weights) ** np.array([[1], [1], [2]], np.float32)
        earned, expected, variance = self._counts.transpose(1, 0, 2)
        chosen, candidates = (examples.tasks, examples.places[:, 0]), (examples.tasks[:, None], examples.places)
        np.add.at(earned, chosen, worth)
        np.add.at(expected, chosen, weights * ~examples.clicked)  # a dismissal counts as a choice that did not come
        np.add.at(expected, candidates, worth[:, None] * exposure)
        np.add.at(variance, candidates, worth[:, None] ** 2 * exposure)

    def _item_biases(self) -> Floats:
        """The logarithm of the reward that each place earned over the reward expected of it.

        They are shrunk toward 0, and the more so the less that places differ from expectation beyond mere chance.
        """
        biases = np.zeros_like(self._counts[:, 0])
        for task, (earned, expected, variance) in enumerate(self._counts):
            if (spread := (((earned - expected) ** 2 - variance) / (expected + 1)).sum()) > 0:
                prior_strength = max(LEAST_PRIOR_STRENGTH, (variance * expected / (expected + 1)).sum() / spread)
                biases[task] = np.log((earned + prior_strength) / (expected + prior_strength))
        return biases


class Belief(NamedTuple):
    """Bayesian logistic regression: the log likelihood of the choices so far, as a quadratic in the linear weights."""

    curvature: Floats
    gradient: Floats  # at zero

    @property
    def prior_strength(self) -> float:
        """The one that makes those choices likeliest."""
        sizes, directions = np.linalg.eigh(self.curvature)
        along = self.gradient @ directions
        return max(
            PRIOR_STRENGTHS,
            key=lambda prior_strength: (along**2 / (sizes + prior_strength) - np.log1p(sizes / prior_strength)).sum(),
        )

    @property
    def linear_weights(self) -> Floats:
        return np.linalg.solve(self._precision(self.prior_strength), self.gradient)

    def after(self, features: Floats, scores: Floats, worth: Floats) -> "Belief":
        """Features are choices × candidates × weights, and candidate 0 was chosen. `scores` hold all the rest."""
        precision = self._precision(self._plus(features, scores, worth, self.linear_weights).prior_strength)
        flat = features.reshape(-1, features.shape[2])

        def loss(linear_weights: Floats) -> tuple[float, Floats]:
            chances = log_softmax(scores + (flat @ linear_weights).reshape(scores.shape), axis=1)
            misses = np.exp(chances)
            misses[:, 0] -= 1
            past = linear_weights @ (precision @ linear_weights / 2 - self.gradient)
            gradient = precision @ linear_weights - self.gradient + (worth[:, None] * misses).ravel() @ flat
            return past - worth @ chances[:, 0], gradient

        best = minimize(loss, self.linear_weights, jac=True, method="L-BFGS-B", options={"maxiter": 100}).x
        return self._plus(features, scores, worth, best)

    def _plus(self, features: Floats, scores: Floats, worth: Floats, linear_weights: Floats) -> "Belief":
        """With the quadratic that touches these choices' log likelihood at `linear_weights`."""
        chances = softmax(scores + features @ linear_weights, axis=1)
        unusual = features - chances[:, None] @ features
        gradient = worth @ unusual[:, 0]
        unusual *= np.sqrt(worth[:, None] * chances)[..., None]
        flat = unusual.reshape(-1, len(linear_weights))
        curvature = flat.T @ flat
        return Belief(self.curvature + curvature, self.gradient + gradient + curvature @ linear_weights)

    def _precision(self, prior_strength: float) -> Floats:
        return self.curvature + prior_strength * np.eye(len(self.gradient))


def _verdict(live: Actor | None, update: Actor, held: OnlineExamples, bias: float) -> tuple[bool, dict[str, Any]]:
    """An update must fit the held-back examples as well as the live one, and not be clearly behind it in NDCG.

    One that hands a task back to the frozen ranker goes live anyway.
    """
    worth, visitors = _worth(held), np.unique(held.visitors, return_inverse=True)[1]
    (fit_before, before), (fit_after, after) = (_measure(actor, held, bias) for actor in (live, update))
    behind = np.bincount(visitors, worth * (before - after))
    is_as_good = worth @ fit_after >= worth @ fit_before and behind.mean() <= behind.std() / np.sqrt(len(behind))
    hands_back = live is not None and (live.tasks & ~update.tasks).any()
    figures = {"before": before, "after": after, "fit_before": fit_before, "fit_after": fit_after}
    means = {name: round(float(worth @ values / worth.sum()), 4) for name, values in figures.items()}
    return bool(hands_back or (is_as_good and update.tasks.any())), means


def _measure(actor: Actor | None, examples: OnlineExamples, position_bias: float) -> tuple[Floats, Floats]:
    """For each example, the log chance of what the visitor did, and NDCG@10, or for a dismissal 1 less that."""
    scores = examples.chances - position_bias * examples.depths
    if actor:
        features = map(Features, examples.states, examples.actions)
        residuals = list(map(actor.residual, features, examples.chances, examples.places, examples.tasks))
        scores += residuals * actor.tasks[examples.tasks, None]
    chance = log_softmax(scores + examples.offsets, axis=1)[:, 0]
    fit = np.where(examples.clicked, chance, np.log1p(-np.exp(chance).clip(max=0.999)))
    above = ((scores > scores[:, :1]) * np.exp(examples.offsets)).sum(axis=1).round().astype(int)
    gain = rank_metrics(above, np.ones_like(above), 10)["ndcg@10"]
    return fit, np.where(examples.clicked, gain, 1 - gain)


def _worth(examples: OnlineExamples) -> Floats:
    return examples.weights * np.where(examples.clicked, examples.rewards / USUAL_REWARD, 1)


def _capped(examples: OnlineExamples, most: float) -> OnlineExamples:
    totals = np.bincount(examples.visitors, examples.weights)[examples.visitors]
    return examples._replace(weights=(examples.weights * np.minimum(1, most / totals)).astype(np.float32))


def _kept(weights: Floats) -> float:
    return float(np.exp(-weights.sum() / MEMORY))
