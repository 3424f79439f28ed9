"""Improving tours where a leg's length depends on when it begins, as it does by public transport.

The problem's travel times are then only typical. They rank the small changes that a tour could have, and the most
promising of those are timed against the real departures.
"""

from collections.abc import Callable, Iterator
from itertools import combinations, permutations
from typing import TypeAlias

import numpy as np

from nextstop.planning.solver.problem import Problem, Tours

Timing: TypeAlias = Callable[[int, list[int]], int | None]
"""The minutes under way, waits for rides included, of a tour on a day; None if it does not fit."""

_ROUNDS, _TIMED_A_ROUND, _ALTERNATIVES = 4, 10, 10
_LUCKY_MINUTES = 10  # by which real departures may beat the typical ones


def retimed(problem: Problem, tours: Tours, timing: Timing) -> Tours:
    """A tour that fits is replaced only by a better one that does."""
    tours = list(tours)
    for day in range(len(tours)):
        if tours[day]:
            elsewhere = [option for other, tour in enumerate(tours) if other != day for option in tour]
            tours[day] = _Day(problem, day, tours[day], elsewhere, timing).improved()
    return tours


class _Day:
    def __init__(self, problem: Problem, day: int, tour: list[int], elsewhere: list[int], timing: Timing) -> None:
        self._problem, self._day, self._tour, self._timing = problem, day, tour, timing
        self._start = len(problem.prize) + 2 * day
        free = problem.allowed[day] & ~np.isin(problem.group, problem.group[elsewhere])
        merit = free * problem.prize / (1 + problem.stay + 2 * problem.travel[tour, : len(free)].min(axis=0))
        merit[tour] = 0
        if len(problem.turn):  # their order holds across the days
            merit[problem.turn > 0] = 0
        self._options = [*tour, *(each for each in np.argsort(-merit)[:_ALTERNATIVES].tolist() if merit[each] > 0)]
        legs = [self._start, *tour], [*tour, self._start + 1]
        self._cost_a_minute = float((problem.cost[legs] / problem.travel[legs].clip(1)).min())

    def improved(self) -> list[int]:
        best, value, tried = self._tour, self._real_value(self._tour), {tuple(self._tour)}
        for _ in range(_ROUNDS):
            untried = (each for each in dict.fromkeys(self._changes(best)) if each not in tried)
            hopes = {each: hope for each in untried if (hope := self._hope(each)) is not None}
            ranked, before = sorted(hopes, key=lambda each: -hopes[each]), best
            shorter = [each for each in ranked if len(each) < len(best)] if value == -np.inf else []
            for tour in dict.fromkeys(ranked[:_TIMED_A_ROUND] + shorter):
                if hopes[tour] + _LUCKY_MINUTES * self._cost_a_minute > value:
                    tried.add(tour)
                    if (found := self._real_value(list(tour))) > value:
                        best, value = list(tour), found
            if best is before:
                break
        return best

    def _changes(self, tour: list[int]) -> Iterator[tuple[int, ...]]:
        """A stop dropped, moved, added or replaced, or a run of them reversed."""
        without = [tour[:at] + tour[at + 1 :] for at in range(len(tour))]
        yield from map(tuple, without)
        for at, to in permutations(range(len(tour)), 2):
            yield (*without[at][:to], tour[at], *without[at][to:])
        for first, end in combinations(range(len(tour) + 1), 2):
            yield (*tour[:first], *tour[first:end][::-1], *tour[end:])
        for option in (each for each in self._options if each not in tour):
            for at in range(len(tour) + 1):
                yield (*tour[:at], option, *tour[at:])
                yield (*tour[:at], option, *tour[at + 1 :])

    def _real_value(self, tour: list[int]) -> float:
        if (minutes := self._timing(self._day, tour)) is None:
            return -np.inf
        value, typical = self._typical(tour)
        return value - self._cost_a_minute * (minutes - typical)

    def _typical(self, tour: list[int]) -> tuple[int, int]:
        """Prizes less costs, and minutes under way."""
        problem, legs = self._problem, ([self._start, *tour], [*tour, self._start + 1])
        return int(problem.prize[tour].sum() - problem.cost[legs].sum()), int(problem.travel[legs].sum())

    def _hope(self, changed: tuple[int, ...]) -> int | None:
        """Its typical value, if it keeps the rules and might fit."""
        problem, tour, here = self._problem, list(changed), self._start
        minute, last = problem.hours[self._day].tolist()
        for option in tour:
            minute = max(minute + problem.travel.item(here, option), problem.opens.item(option))
            if minute > problem.latest.item(option) + _LUCKY_MINUTES:
                return None
            minute, here = minute + problem.stay.item(option), option
        if minute + problem.travel.item(here, self._start + 1) > last + _LUCKY_MINUTES:
            return None
        if len(problem.turn) and (np.diff(problem.turn[tour][problem.turn[tour] > 0]) < 0).any():
            return None
        within_quotas = (problem.uses[tour].sum(axis=0) <= problem.quota[self._day]).all()
        return self._typical(tour)[0] if within_quotas and len(set(problem.group[tour].tolist())) == len(tour) else None
