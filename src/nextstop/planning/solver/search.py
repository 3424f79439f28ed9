"""Solving a problem: two searches side by side, each a greedy start followed by PyVRP."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count
from time import perf_counter
from typing import NamedTuple

from nextstop.planning.solver.local_search import improve
from nextstop.planning.solver.problem import Problem, Tours, value_of
from nextstop.planning.solver.ruin_and_recreate import RuinAndRecreate

BACKSTOP_SECONDS = 30.0
_SEARCHES = 2  # on any machine, so that all give the same plan
_ROUNDS_AT_ONCE = 25
_STEPS_PER_DAY, _ITERATIONS_PER_DAY = 60, 100  # of the greedy start and of PyVRP, without a deadline
_RUIN_AND_RECREATE_SHARE = 0.85  # of the time until a deadline
_LEAST_SECONDS = 0.02  # in which PyVRP can be set up and make a move


class Solved(NamedTuple):
    tours: Tours
    cut_short: bool  # the backstop struck, so that another run may differ


def solve(problem: Problem, seed: int = 0, deadline: float | None = None) -> Solved:
    """Search until `deadline`, by `perf_counter`; without one, for a fixed number of steps, which repeats exactly."""
    if not problem.allowed.any():
        return Solved([[] for _ in problem.hours], False)
    seeds = range(_SEARCHES * seed, _SEARCHES * (seed + 1))
    with ThreadPoolExecutor(_SEARCHES) as pool:
        starts = list(pool.map(partial(RuinAndRecreate, problem), seeds))
        backstop = perf_counter() + BACKSTOP_SECONDS  # only now, since the first start may have had to compile
        search = partial(_by_steps, problem, backstop) if deadline is None else partial(_by_clock, problem, deadline)
        found = [tours for each in pool.map(search, starts, seeds) for tours in each]
    return Solved(max(found, key=partial(value_of, problem)), deadline is None and perf_counter() > backstop)


def _by_steps(problem: Problem, backstop: float, search_run: RuinAndRecreate, seed: int) -> list[Tours]:
    steps = _STEPS_PER_DAY * (1 + len(problem.hours))
    for step in range(steps):
        if perf_counter() < backstop:
            search_run.rebuild(_ROUNDS_AT_ONCE, step / steps)
    tours, left = search_run.tours, count(_ITERATIONS_PER_DAY * (1 + len(problem.hours)), -1)
    if not any(tours):
        return [tours]
    return [tours, improve(problem, tours, seed, lambda: next(left) <= 0 or perf_counter() > backstop)]


def _by_clock(problem: Problem, deadline: float, search_run: RuinAndRecreate, seed: int) -> list[Tours]:
    began = perf_counter()
    seconds = _RUIN_AND_RECREATE_SHARE * (deadline - began)
    while (elapsed := perf_counter() - began) < seconds:
        search_run.rebuild(_ROUNDS_AT_ONCE, elapsed / seconds)
    tours = search_run.tours
    if not any(tours) or deadline - perf_counter() < _LEAST_SECONDS:
        return [tours]
    return [tours, improve(problem, tours, seed, lambda: perf_counter() > deadline)]
