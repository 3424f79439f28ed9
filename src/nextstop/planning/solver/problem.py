"""The orienteering problem with time windows, in whole numbers. It knows nothing of places, dates or models."""

from typing import NamedTuple, TypeAlias

import numpy as np

from nextstop.core.arrays import Ints, Mask

Tours: TypeAlias = list[list[int]]  # the options taken on each day, in order
ESSENTIAL = 10**10  # a prize that no number of ordinary ones outweighs


class Problem(NamedTuple):
    """An option is one way to visit a place. Nodes are the options, then each day's start and end in turn.

    All days share one clock, so a place with the same hours every day is one option.
    """

    travel: Ints  # time from node to node
    cost: Ints  # of going from node to node, in the unit of the prizes
    opens: Ints  # the earliest start of each option's visit
    latest: Ints  # and the latest
    stay: Ints
    prize: Ints  # with a multiple of ESSENTIAL on top for what comes before all else
    group: Ints  # numbered from 0; at most one option of a group is taken
    allowed: Mask  # days × options
    uses: Ints  # options × quotas
    quota: Ints  # days × quotas
    hours: Ints  # days × (first moment, last moment)
    turn: Ints = np.zeros(0, np.int64)  # if given, options with a turn above 0 come in rising order, across the days
    # If given, options × a few × (group, cost): what an option costs when that group is taken on another day.
    # The search expects most of these to be mutual.
    apart: Ints = np.zeros((0, 0, 2), np.int64)


def value_of(problem: Problem, tours: Tours) -> int:
    """Prizes less costs."""
    value, day_of = 0, {problem.group[option]: day for day, tour in enumerate(tours) for option in tour}
    for day, tour in enumerate(tours):
        start = len(problem.prize) + 2 * day
        value += int(problem.prize[tour].sum() - problem.cost[[start, *tour], [*tour, start + 1]].sum())
        for group, cost in problem.apart[tour].reshape(-1, 2).tolist() if problem.apart.size else ():
            value -= cost * (day_of.get(group, day) != day)
    return value
