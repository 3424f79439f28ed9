"""Changing one thing in a plan, and leaving the rest as it is."""

import numpy as np

from nextstop.planning.candidates import Need
from nextstop.planning.options import UNIT, Option
from nextstop.planning.solver.problem import Problem
from nextstop.planning.trip import Trip

_KEPT = 1000 * UNIT  # more than any new stop or meal can earn
_OUT_OF_TURN = 60 * UNIT  # a leg that breaks the order; half of it for one that only passes a stop over


def steadied(problem: Problem, options: list[Option], trip: Trip) -> Problem:
    """The stops of `trip.kept` hold their day and their order. Only meals and what was asked for join them."""
    prize, cost, allowed, uses = (getattr(problem, name).copy() for name in ("prize", "cost", "allowed", "uses"))
    offered = np.array([option.candidate.need == Need.OFFERED for option in options], bool)
    meal = np.array([option.window.meal is not None for option in options], bool)
    ids = [None if option.is_break else option.candidate.place_id for option in options]
    for day, outing in enumerate(trip.outings):
        if (stops := trip.kept.get(outing.clock.date)) is None:
            continue
        possible = {id for id, fits in zip(ids, allowed[day], strict=True) if fits}
        turns = {id: turn for turn, id in enumerate(filter(possible.__contains__, stops), 1)}
        own = np.array([id in turns for id in ids], bool)
        prize[own] += _KEPT
        uses[own & ~meal] = 0
        allowed[np.ix_(np.arange(len(allowed)) != day, own & offered)] = False
        allowed[day, ~own & offered & ~meal] = False

        start = len(options) + 2 * day
        nodes = [*np.flatnonzero(own), start, start + 1]
        turn = np.array([*(turns[id] for id in ids if id in turns), 0, len(turns) + 1])
        ahead = turn - turn[:, None]
        extra = np.zeros_like(cost)
        extra[nodes] = extra[:, nodes] = _OUT_OF_TURN
        extra[np.ix_(nodes, nodes)] = np.select([ahead == 1, ahead > 1], [0, _OUT_OF_TURN // 2], _OUT_OF_TURN)
        cost += extra
    return problem._replace(prize=prize, cost=cost, allowed=allowed, uses=uses)
