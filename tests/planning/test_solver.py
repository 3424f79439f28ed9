from itertools import permutations, product

import numpy as np
import pytest

from nextstop.planning.solver.problem import ESSENTIAL, Problem, value_of
from nextstop.planning.solver.search import solve


def small_problem(seed, count=6, days=2):
    rng = np.random.default_rng(seed)
    points = rng.integers(0, 25, (count + 2 * days, 2))
    travel = np.abs(points[:, None] - points).sum(axis=2)
    opens = rng.integers(0, 80, count)
    return Problem(
        travel=travel,
        cost=travel,
        opens=opens,
        latest=opens + rng.integers(0, 60, count),
        stay=rng.integers(5, 30, count),
        prize=rng.integers(100, 900, count) + ESSENTIAL * (np.arange(count) == 5),
        group=np.array([0, 0, 1, 2, 3, 4]),
        allowed=rng.random((days, count)) < 0.8,
        uses=rng.integers(0, 2, (count, 1)),
        quota=np.full((days, 1), 2),
        hours=np.array([[0, 130], [20, 140]]),
    )


def keeps_the_rules(problem, tours):
    groups = [problem.group[option] for tour in tours for option in tour]
    for day, tour in enumerate(tours):
        clock, here = problem.hours[day, 0], len(problem.prize) + 2 * day
        end = here + 1
        for option in tour:
            clock = max(clock + problem.travel[here, option], problem.opens[option])
            if clock > problem.latest[option] or not problem.allowed[day, option]:
                return False
            clock, here = clock + problem.stay[option], option
        if clock + problem.travel[here, end] > problem.hours[day, 1] or problem.uses[tour].sum() > 2:
            return False
    return len(groups) == len(set(groups))


def best_by_trying_all(problem):
    values = []
    for days in product((0, 1, None), repeat=len(problem.prize)):
        orders = [permutations([option for option, on in enumerate(days) if on == day]) for day in (0, 1)]
        candidates = ([list(tour) for tour in tours] for tours in product(*orders))
        values += [value_of(problem, tours) for tours in candidates if keeps_the_rules(problem, tours)]
    return max(values)


@pytest.mark.parametrize("seed", range(10))
def test_small_problems_are_solved_to_the_optimum(seed):
    problem = small_problem(seed)
    if seed % 2:
        pairs = [(1, 90), (1, 90), (0, 90), (3, 40), (2, 40), (0, 0)]
        problem = problem._replace(apart=np.array(pairs)[:, None])
    tours = solve(problem).tours
    assert keeps_the_rules(problem, tours)
    assert value_of(problem, tours) == best_by_trying_all(problem)


def test_parting_an_option_from_its_neighbour_costs_only_across_days():
    apart = np.zeros((6, 1, 2), np.int64)
    apart[2, 0] = 2, 70  # option 3 is of group 2
    plain = small_problem(0)
    tours = [[[2, 3], []], [[2], [3]], [[2], []]]
    assert [value_of(plain, each) - value_of(plain._replace(apart=apart), each) for each in tours] == [0, 70, 0]
