"""One round of live learning: learn from the earlier feedback, and be judged on the latest. It does no I/O."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import log_softmax

from nextstop.core.arrays import Bundle, Floats
from nextstop.evaluation.ranks import rank_metrics
from nextstop.models.base import Features, Run
from nextstop.models.rankers.actor import Actor
from nextstop.online.examples import Reaction, examples_of
from nextstop.online.schedule import FEWEST_EXAMPLES, FEWEST_VISITORS
from nextstop.online.trainer import USUAL_REWARD, OnlineExamples, OnlineTrainer
from nextstop.ranking.recommender import Recommender
from nextstop.training.check import METRIC, winner

HELD_BACK_SHARE = 0.25
MOST_WEIGHT, MOST_SAY = 5.0, 1.0  # of one visitor's examples together: in learning, and in the verdict


class Round(NamedTuple):
    accepted: bool
    report: dict[str, Any]
    actor: Bundle  # as it was judged
    state: Bundle  # for the next round; it has learned from the held-back feedback too


def learn_round(recommender: Recommender, reactions: Sequence[Reaction], state: Bundle) -> Round | None:
    """None where there is too little to learn from. The recommender's actor is the one to beat."""
    examples = examples_of(recommender.with_actor(None), reactions)
    return None if examples is None else study(examples, recommender.actor, state, len(recommender.places), Run())


def study(examples: OnlineExamples, live: Actor | None, state: Bundle, places: int, run: Run) -> Round | None:
    by_visitor, weights = np.bincount(examples.visitors), _capped(examples, MOST_WEIGHT).weights
    visitors = int(np.count_nonzero(by_visitor))
    if by_visitor.clip(max=2 * MOST_WEIGHT).sum() < FEWEST_EXAMPLES or visitors < FEWEST_VISITORS:
        return None
    # The share is of the weight, so that a flood at the end cannot be all that is held back.
    cut = int(np.searchsorted(weights.cumsum(), (1 - HELD_BACK_SHARE) * weights.sum()))
    learned, latest = _capped(examples.take(slice(cut)), MOST_WEIGHT), examples.take(slice(cut, None))
    held_back = _capped(latest, MOST_SAY)
    trainer = OnlineTrainer(state, learned, places, run)
    trainer.learn(learned)
    actor = trainer.actor()
    (fit_before, before), (fit_after, after) = (
        _measure(each, held_back, trainer.position_bias) for each in (live, Actor(actor))
    )
    accepted = bool(fit_after.sum() >= fit_before.sum()) and winner({"update": after, "live": before}) == "update"
    trainer.learn(_capped(latest, MOST_WEIGHT))
    weak = int(np.count_nonzero(examples.clicked & np.isnan(examples.ratings)))
    figures = {"before": before, "after": after, "fit_before": fit_before, "fit_after": fit_after}
    report: dict[str, Any] = {
        "lessons": len(weights),
        "weak": weak,
        "visitors": visitors,
        "held_back": len(held_back.weights),
    }
    report |= {name: round(float(gains.sum() / held_back.weights.sum()), 4) for name, gains in figures.items()}
    return Round(accepted, report, actor, trainer.state())


def _capped(examples: OnlineExamples, most: float) -> OnlineExamples:
    totals = np.bincount(examples.visitors, examples.weights)[examples.visitors]
    return examples._replace(weights=(examples.weights * np.minimum(1, most / totals)).astype(np.float32))


def _measure(actor: Actor | None, examples: OnlineExamples, position_bias: float) -> tuple[Floats, Floats]:
    """By visitor, and weighed by reward: the log chance of what they did, and the NDCG of what they chose.

    For a dismissed place, it is the lower the better.
    """
    scores = examples.chances - position_bias * examples.depths
    if actor:
        features = map(Features, examples.states, examples.actions)
        scores += list(map(actor.residual, features, examples.chances, examples.places, examples.tasks))
    chance = log_softmax(scores + examples.offsets, axis=1)[:, 0]
    fit = np.where(examples.clicked, chance, np.log1p(-np.exp(chance).clip(max=0.999)))
    above = ((scores > scores[:, :1]) * np.exp(examples.offsets)).sum(axis=1).round().astype(int)
    gain = rank_metrics(above, np.ones_like(above), 10)[METRIC]
    gain = np.where(examples.clicked, gain, 1 - gain)
    worth = examples.weights * np.where(examples.clicked, examples.rewards / USUAL_REWARD, 1)
    visitors = np.unique(examples.visitors, return_inverse=True)[1]
    return np.bincount(visitors, worth * fit).astype(float), np.bincount(visitors, worth * gain).astype(float)
