"""Solving a problem: two searches side by side, of which the better counts."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from time import perf_counter
from typing import NamedTuple

from nextstop.core.progress import Progress, silent
from nextstop.planning.solver.problem import Problem, Tours, value_of
from nextstop.planning.solver.ruin_and_recreate import RuinAndRecreate

BACKSTOP_SECONDS = 30.0
_SEARCHES = 2  # on any machine, so that all give the same plan
_ROUNDS_AT_ONCE = 25
STEPS_PER_DAY = 80  # without a deadline


class Solved(NamedTuple):
    tours: Tours
    cut_short: bool  # the backstop struck, so that another run may differ


def solve(problem: Problem, seed: int = 0, deadline: float | None = None, progress: Progress = silent) -> Solved:
    """Search until `deadline`, by `perf_counter`; without one, for a fixed number of steps, which repeats exactly."""
    if not problem.allowed.any():
        return Solved([[] for _ in problem.hours], False)
    with ThreadPoolExecutor(_SEARCHES) as pool:
        searches = list(pool.map(partial(RuinAndRecreate, problem), range(_SEARCHES * seed, _SEARCHES * (seed + 1))))
        began = perf_counter()  # only now, since the first start may have had to compile
        end = began + BACKSTOP_SECONDS if deadline is None else deadline
        steps = STEPS_PER_DAY * (1 + int(problem.allowed.any(axis=1).sum()))

        def run(search: RuinAndRecreate) -> Tours:
            step = 0
            while (now := perf_counter()) < end and (deadline is not None or step < steps):
                share = step / steps if deadline is None else (now - began) / (end - began)
                progress("Planning", share)
                search.rebuild(_ROUNDS_AT_ONCE, share)
                step += 1
            return search.tours

        found = list(pool.map(run, searches))
    return Solved(max(found, key=partial(value_of, problem)), deadline is None and perf_counter() > end)
