"""How well a planned route matches a trip that was taken."""

from collections.abc import Sequence
from collections.abc import Set as AbstractSet
from itertools import combinations

TRIP_METRICS = ("f1", "pairs_f1", "inner_f1")


def trip_scores(planned: Sequence[int], taken: Sequence[int]) -> tuple[float, float, float]:
    """F1 of the stops, of their ordered pairs, and of the stops between the ends. Each has three stops or more."""
    return (
        _f1(set(planned), set(taken)),
        _f1(set(combinations(planned, 2)), set(combinations(taken, 2))),
        _f1(set(planned[1:-1]), set(taken[1:-1])),
    )


def _f1(planned: AbstractSet[object], taken: AbstractSet[object]) -> float:
    return 2 * len(planned & taken) / (len(planned) + len(taken))
