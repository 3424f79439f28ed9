"""The planner's solver against stock PyVRP and OR-Tools, on the orienteering problem with time windows.

    python benchmarks/orienteering.py FOLDER [--tours 1 3] [--solvers nextstop pyvrp ortools]

FOLDER holds the instances of Solomon and of Cordeau, and reference_scores.csv. Needs `pip install ortools`.
Each solver's time includes building its model, and every answer is checked here before it is scored.
"""

import argparse
import csv
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import numpy as np
import pyvrp
from pyvrp.stop import MaxRuntime

from nextstop.planning.solver.problem import Problem
from nextstop.planning.solver.search import solve

PRIZE_SCALE = 10  # a point of score, in units of distance; of those tried, the peers did best with this


class Instance(NamedTuple):
    """Node 0 is the start and the end."""

    travel: np.ndarray
    stay: np.ndarray
    score: np.ndarray
    opens: np.ndarray
    closes: np.ndarray
    prize: np.ndarray


def read_instance(path):
    rows = [line.split() for line in path.read_text().splitlines()[2:] if line.strip()]
    x, y, stay, score, opens, closes = np.array([row[1:5] + row[-2:] for row in rows], float).T
    unit = 100 if path.stem.startswith("pr") else 10
    travel = np.floor(np.hypot(x[:, None] - x, y[:, None] - y) * unit + 1e-9)
    columns = travel, stay * unit, score, opens * unit, closes * unit, score * unit * PRIZE_SCALE
    return Instance(*(column.round().astype(np.int64) for column in columns))


def checked_score(instance, tours):
    stops = [node for tour in tours for node in tour]
    assert len(stops) == len(set(stops)), "a node is visited twice"
    for tour in tours:
        clock, here = 0, 0
        for node in [*tour, 0]:
            clock = max(clock + instance.stay[here] + instance.travel[here, node], instance.opens[node])
            assert clock <= instance.closes[node], "a window is missed"
            here = node
    return int(instance.score[stops].sum())


def with_nextstop(instance, tours, seconds):
    deadline, count = perf_counter() + seconds, len(instance.score) - 1
    nodes = [*range(1, count + 1), *[0] * 2 * tours]
    travel = instance.travel[np.ix_(nodes, nodes)]
    problem = Problem(
        travel=travel,
        cost=travel,
        opens=instance.opens[1:],
        latest=instance.closes[1:],
        stay=instance.stay[1:],
        prize=instance.prize[1:],
        group=np.arange(count),
        allowed=np.ones((tours, count), bool),
        uses=np.zeros((count, 0), np.int64),
        quota=np.zeros((tours, 0), np.int64),
        hours=np.array([[0, instance.closes[0]]] * tours),
    )
    return [[option + 1 for option in tour] for tour in solve(problem, deadline=deadline).tours]


def with_pyvrp(instance, tours, seconds):
    travel, stay, _, opens, closes, prize = instance
    clients = [
        pyvrp.Client(node, [], [], stay[node], opens[node], closes[node], prize=prize[node], required=False)
        for node in range(1, len(stay))
    ]
    vehicles = [pyvrp.VehicleType(tours, tw_late=closes[0])]
    locations = [pyvrp.Location(0, 0)] * len(stay)
    data = pyvrp.ProblemData(locations, clients, [pyvrp.Depot(0)], vehicles, [travel], [travel])
    best = pyvrp.solve(data, MaxRuntime(seconds), collect_stats=False).best
    routes = best.routes() if best.is_feasible() else []
    return [[step.idx + 1 for step in route if step.is_client()] for route in routes]


def with_ortools(instance, tours, seconds):
    from ortools.constraint_solver import pywrapcp, routing_enums_pb2

    travel, stay, _, opens, closes, prize = instance
    nodes = pywrapcp.RoutingIndexManager(len(stay), tours, 0)
    model = pywrapcp.RoutingModel(nodes)
    model.SetArcCostEvaluatorOfAllVehicles(model.RegisterTransitMatrix(travel.tolist()))
    budget = int(closes[0])
    model.AddDimension(model.RegisterTransitMatrix((travel + stay[:, None]).tolist()), budget, budget, True, "time")
    for node in range(1, len(stay)):
        index = nodes.NodeToIndex(node)
        model.GetDimensionOrDie("time").CumulVar(index).SetRange(int(opens[node]), int(closes[node]))
        model.AddDisjunction([index], int(prize[node]))
    parameters = pywrapcp.DefaultRoutingSearchParameters()
    parameters.local_search_metaheuristic = routing_enums_pb2.LocalSearchMetaheuristic.GUIDED_LOCAL_SEARCH
    parameters.time_limit.FromMilliseconds(round(1000 * seconds))
    solution = model.SolveWithParameters(parameters)
    found = [[] for _ in range(tours if solution else 0)]
    for vehicle, tour in enumerate(found):
        index = model.Start(vehicle)
        while not model.IsEnd(index := solution.Value(model.NextVar(index))):
            tour.append(nodes.IndexToNode(index))
    return found


SOLVERS = {"nextstop": (with_nextstop, 0.25), "pyvrp": (with_pyvrp, 0.5), "ortools": (with_ortools, 2.5)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tours", type=int, nargs="+", default=[1, 3])
    parser.add_argument("--solvers", nargs="+", choices=SOLVERS, default=list(SOLVERS))
    arguments = parser.parse_args()
    with (arguments.folder / "reference_scores.csv").open() as file:
        references = {(row["instance"], int(row["tours"])): int(row["score"]) for row in csv.DictReader(file)}
    instances = {name: read_instance(arguments.folder / f"{name}.txt") for name, _ in references}
    print("tours  solver    limit  longest  mean score  of reference")
    for tours in arguments.tours:
        reference = np.mean([references[name, tours] for name in instances])
        for solver in arguments.solvers:
            run, limit = SOLVERS[solver]
            run(next(iter(instances.values())), tours, 0.05)  # loads the solver
            scores, times = [], []
            for instance in instances.values():
                began = perf_counter()
                found = run(instance, tours, limit)
                times.append(perf_counter() - began)
                scores.append(checked_score(instance, found))
            mean = np.mean(scores)
            print(f"{tours:5}  {solver:8} {limit:5} s {max(times):5.2f} s  {mean:10.1f}  {mean / reference:12.2%}")


if __name__ == "__main__":
    main()
