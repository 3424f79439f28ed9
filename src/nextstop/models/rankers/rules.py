"""Simple rules. They need no training, and any learned ranker has to beat them."""

from abc import ABC

import numpy as np

from nextstop.core.arrays import Floats, Ints
from nextstop.core.context import Context
from nextstop.models.base import Ranker
from nextstop.signals.catalog import Reason
from nextstop.signals.crowd import MOVES, Crowd
from nextstop.signals.situation import is_somewhere, situation_of, standing_at


class RuleRanker(Ranker, ABC):
    reads_text = holds_visitors = False


class Popular(RuleRanker):
    """The most visitors."""

    reason = Reason.POPULAR

    def score(self, crowd: Crowd, context: Context, places: Ints) -> Floats:
        return crowd.facts["visitors"][places]


class Nearest(RuleRanker):
    """The shortest distance from where the visitor stands; popularity where that is not known."""

    reason = Reason.NEAR

    def score(self, crowd: Crowd, context: Context, places: Ints) -> Floats:
        here = standing_at(crowd.arrays, context.history, situation_of(crowd, context))
        if not is_somewhere(here):
            return _tie_break(crowd, places)
        return -np.sqrt(sum((axis[places] - at) ** 2 for axis, at in zip(crowd.arrays.xyz, here, strict=True)))


class Markov(RuleRanker):
    """The most visitors who went there straight from the last place."""

    reason = Reason.FOLLOWS

    def score(self, crowd: Crowd, context: Context, places: Ints) -> Floats:
        movers = np.zeros(len(crowd))
        if len(context.history):
            linked, weights = crowd.links(MOVES, int(context.history["place"][-1]))
            movers[linked] = weights
        return movers[places] + _tie_break(crowd, places)


class Habit(RuleRanker):
    """The visitor's own most visited."""

    reason = Reason.HABIT

    def score(self, crowd: Crowd, context: Context, places: Ints) -> Floats:
        return np.bincount(context.history["place"], minlength=len(crowd))[places] + _tie_break(crowd, places)


def _tie_break(crowd: Crowd, places: Ints) -> Floats:
    """Popularity, squeezed below 1."""
    return 1 - 1 / (1 + crowd.facts["visitors"][places].astype(np.float64))
