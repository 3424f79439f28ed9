"""One round of live learning: learn from the earlier feedback, and be judged on the latest. It does no I/O."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import log_softmax

from nextstop.core.arrays import Bundle, Floats
from nextstop.evaluation.ranks import rank_metrics
from nextstop.models.base import Features, Run
from nextstop.models.rankers.actor import Actor
from nextstop.online.examples import Reaction, lessons_of
from nextstop.online.schedule import FEWEST_LESSONS, FEWEST_VISITORS
from nextstop.online.trainer import USUAL_REWARD, Lessons, Student
from nextstop.ranking.recommender import Recommender
from nextstop.training.check import METRIC, winner

HELD_BACK_SHARE = 0.25
MOST_WEIGHT, MOST_SAY = 5.0, 1.0  # of one visitor's lessons together: in learning, and in the verdict


class Round(NamedTuple):
    accepted: bool
    report: dict[str, Any]
    actor: Bundle  # as it was judged
    state: Bundle  # for the next round; it has learned from the held-back feedback too


def learn_round(recommender: Recommender, reactions: Sequence[Reaction], state: Bundle) -> Round | None:
    """None where there is too little to learn from. The recommender's actor is the one to beat."""
    lessons = lessons_of(recommender.with_actor(None), reactions)
    return None if lessons is None else study(lessons, recommender.actor, state, len(recommender.places), Run())


def study(lessons: Lessons, live: Actor | None, state: Bundle, places: int, run: Run) -> Round | None:
    by_visitor, weights = np.bincount(lessons.visitors), _capped(lessons, MOST_WEIGHT).weights
    visitors = int(np.count_nonzero(by_visitor))
    if by_visitor.clip(max=2 * MOST_WEIGHT).sum() < FEWEST_LESSONS or visitors < FEWEST_VISITORS:
        return None
    # The share is of the weight, so that a flood at the end cannot be all that is held back.
    cut = int(np.searchsorted(weights.cumsum(), (1 - HELD_BACK_SHARE) * weights.sum()))
    learned, latest = _capped(lessons.take(slice(cut)), MOST_WEIGHT), lessons.take(slice(cut, None))
    held_back = _capped(latest, MOST_SAY)
    student = Student(state, learned, places, run)
    student.learn(learned)
    actor = student.actor()
    (fit_before, before), (fit_after, after) = (
        _measure(each, held_back, student.fatigue) for each in (live, Actor(actor))
    )
    accepted = bool(fit_after.sum() >= fit_before.sum()) and winner({"update": after, "live": before}) == "update"
    student.learn(_capped(latest, MOST_WEIGHT))
    weak = int(np.count_nonzero(lessons.clicked & np.isnan(lessons.ratings)))
    figures = {"before": before, "after": after, "fit_before": fit_before, "fit_after": fit_after}
    report: dict[str, Any] = {
        "lessons": len(weights),
        "weak": weak,
        "visitors": visitors,
        "held_back": len(held_back.weights),
    }
    report |= {name: round(float(gains.sum() / held_back.weights.sum()), 4) for name, gains in figures.items()}
    return Round(accepted, report, actor, student.state())


def _capped(lessons: Lessons, most: float) -> Lessons:
    totals = np.bincount(lessons.visitors, lessons.weights)[lessons.visitors]
    return lessons._replace(weights=(lessons.weights * np.minimum(1, most / totals)).astype(np.float32))


def _measure(actor: Actor | None, lessons: Lessons, fatigue: float) -> tuple[Floats, Floats]:
    """By visitor, and weighed by reward: the log chance of what they did, and the NDCG of what they chose.

    For a dismissed place, it is the lower the better.
    """
    scores = lessons.chances - fatigue * lessons.depths
    if actor:
        features = map(Features, lessons.states, lessons.actions)
        scores += list(map(actor.residual, features, lessons.chances, lessons.places, lessons.tasks))
    chance = log_softmax(scores + lessons.offsets, axis=1)[:, 0]
    fit = np.where(lessons.clicked, chance, np.log1p(-np.exp(chance).clip(max=0.999)))
    above = ((scores > scores[:, :1]) * np.exp(lessons.offsets)).sum(axis=1).round().astype(int)
    gain = rank_metrics(above, np.ones_like(above), 10)[METRIC]
    gain = np.where(lessons.clicked, gain, 1 - gain)
    worth = lessons.weights * np.where(lessons.clicked, lessons.rewards / USUAL_REWARD, 1)
    visitors = np.unique(lessons.visitors, return_inverse=True)[1]
    return np.bincount(visitors, worth * fit).astype(float), np.bincount(visitors, worth * gain).astype(float)
