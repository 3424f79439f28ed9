"""Improving tours with PyVRP's iterated local search: a day is a vehicle type, and an option a client."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyvrp
from pyvrp import search

from nextstop.core.arrays import Ints
from nextstop.planning.solver.problem import ESSENTIAL, Problem, Tours, keeping

_ALTERNATIVES_PER_STOP, _MOST_ALTERNATIVES = 3, 120
_NEIGHBOURS = search.NeighbourhoodParams(num_neighbours=20)
_PERTURBATION = search.PerturbationParams(1, 8)
_LATENESS_PENALTY = 2.0  # for each unit of time, in what the tours earn in one
_PENALTY_UPDATES = 50


def improve(problem: Problem, tours: Tours, seed: int, stop: Callable[[], bool]) -> Tours:
    """Search from `tours`, which keep every rule, until told to stop. Essential stops stay."""
    options = _worth_trying(problem, tours)
    problem = keeping(problem, options)
    start = [np.searchsorted(options, tour).tolist() for tour in tours]
    data = _as_routing(problem)
    rng = pyvrp.RandomNumberGenerator(seed=seed)
    neighbours = search.compute_neighbours(data, _NEIGHBOURS)
    moves = search.LocalSearch(data, rng, neighbours, search.PerturbationManager(_PERTURBATION))
    for operator in search.OPERATORS:
        if operator.supports(data):
            moves.add_operator(operator(data))
    initial = pyvrp.Solution(data, [pyvrp.Route(data, tour, day) for day, tour in enumerate(start) if tour])
    # PyVRP's own penalties start high and adapt over many thousand iterations; these start where they would settle.
    lateness = _LATENESS_PENALTY * initial.prizes() / max(1, initial.duration())
    excess = 4.0 * float((problem.prize % ESSENTIAL).max())
    limits = pyvrp.PenaltyParams(_PENALTY_UPDATES, max_penalty=np.inf)
    penalties = pyvrp.PenaltyManager(([excess] * data.num_load_dimensions, lateness, 0.0), limits)
    params = pyvrp.IteratedLocalSearchParams(history_length=30)
    best = pyvrp.IteratedLocalSearch(data, penalties, moves, initial, params).run(lambda _: stop(), False).best
    found = {route.vehicle_type(): [step.idx for step in route if step.is_client()] for route in best.routes()}
    return [options[found.get(day, [])].tolist() for day in range(len(tours))]


def _worth_trying(problem: Problem, tours: Tours) -> Ints:
    """The stops, and the options that would earn most for the time that they take beside one."""
    stops = np.array([option for tour in tours for option in tour])
    merit = problem.prize / (1 + problem.stay + 2 * problem.travel[stops, : len(problem.prize)].min(axis=0))
    merit[(problem.prize >= ESSENTIAL) & ~np.isin(problem.group, problem.group[stops])] = 0  # these did not fit
    merit[stops] = 0
    alternatives = np.argsort(-merit, kind="stable")[: min(_ALTERNATIVES_PER_STOP * len(stops), _MOST_ALTERNATIVES)]
    return np.union1d(stops, alternatives[merit[alternatives] > 0])


def _as_routing(problem: Problem) -> pyvrp.ProblemData:
    days, count = problem.allowed.shape
    required = problem.prize >= ESSENTIAL
    group_of: dict[int, int] = {}
    groups: list[pyvrp.ClientGroup] = []
    for shared in np.flatnonzero(np.bincount(problem.group) > 1):
        members = np.flatnonzero(problem.group == shared).tolist()
        group_of |= dict.fromkeys(members, len(groups))
        groups.append(pyvrp.ClientGroup(members, required=bool(required[members].any())))
    columns = (problem.uses, problem.stay, problem.opens, problem.latest, problem.prize % ESSENTIAL, required)
    clients = []
    for option, (uses, *times, prize, must) in enumerate(zip(*(column.tolist() for column in columns), strict=True)):
        stay, opens, latest = times
        alone, group = must and option not in group_of, group_of.get(option)
        clients.append(pyvrp.Client(option, uses, [], stay, opens, latest, 0, prize, alone, group))
    # A day's own travel times make the options that it does not allow too far to reach.
    profiles, profile_of = np.unique(problem.allowed, axis=0, return_inverse=True)
    durations = [problem.travel + np.pad(~allowed, (0, 2 * days)) * 2 * problem.hours.max() for allowed in profiles]
    for matrix in (problem.cost, *durations):
        np.fill_diagonal(matrix, 0)
    vehicles = []
    for day, (quota, (first, last)) in enumerate(zip(problem.quota.tolist(), problem.hours.tolist(), strict=True)):
        depot, profile = 2 * day, int(profile_of[day])
        vehicles.append(pyvrp.VehicleType(1, quota, depot, depot + 1, tw_early=first, tw_late=last, profile=profile))
    locations = [pyvrp.Location(0, 0)] * len(problem.travel)
    depots = [pyvrp.Depot(node) for node in range(count, len(problem.travel))]
    costs: list[Any] = [problem.cost] * len(durations)
    return pyvrp.ProblemData(locations, clients, depots, vehicles, costs, durations, groups)
