"""A context in the form that kernels read, and the small sums that several of them need."""

from typing import NamedTuple

import numpy as np

from nextstop.core.arrays import Floats, Ints
from nextstop.core.context import Context
from nextstop.core.moments import DAY
from nextstop.core.visits import Records
from nextstop.geo.distance import in_space
from nextstop.signals.compiled import step
from nextstop.signals.crowd import NOWHERE, Crowd, CrowdArrays
from nextstop.signals.selection import largest
from nextstop.signals.slots import empty_table, enlist, slot_of

LOOK_BACK = 600  # visits; older ones still rule a place out as new, and count for nothing else
TRIP_BREAK = DAY / 2  # a longer pause starts a new trip
_SAME_SPOT_KM = 0.4

Point = tuple[np.float32, np.float32, np.float32]


class Situation(NamedTuple):
    instant: float
    offset: int
    precision: int
    x: float  # a stated position, or NOWHERE
    y: float
    z: float


def situation_of(crowd: Crowd, context: Context) -> Situation:
    x, y, z = (in_space(*context.near) - crowd.arrays.centre).tolist() if context.near else (NOWHERE,) * 3
    return Situation(*context.at, x, y, z)


@step
def point_of(crowd: CrowdArrays, place: int) -> Point:
    return crowd.xyz[0, place], crowd.xyz[1, place], crowd.xyz[2, place]


@step
def is_somewhere(point: Point) -> bool:
    return bool(point[0] < NOWHERE / 2)


@step
def squared_km(a: Point, b: Point) -> np.float32:
    return (a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2


@step
def km_if_known(a: Point, b: Point) -> float:
    """Where the distance is not known, a middling one stands in."""
    return float(np.sqrt(squared_km(a, b))) if is_somewhere(a) and is_somewhere(b) else 3.0


@step
def standing_at(crowd: CrowdArrays, history: Records, situation: Situation) -> Point:
    stated = np.float32(situation.x), np.float32(situation.y), np.float32(situation.z)
    return stated if is_somewhere(stated) or len(history) == 0 else point_of(crowd, history[-1]["place"])


@step
def has_moved(crowd: CrowdArrays, history: Records, situation: Situation) -> bool:
    """Whether the visitor states a position away from their last visit. Where they usually go then says little."""
    stated = standing_at(crowd, history[:0], situation)
    if not is_somewhere(stated) or len(history) == 0:
        return is_somewhere(stated)
    return bool(squared_km(stated, point_of(crowd, history[-1]["place"])) > _SAME_SPOT_KM**2)


@step
def footprint(history: Records, places: int) -> tuple[Ints, Floats, Ints]:
    """The visitor's distinct places, latest first; weights by how often and how lately; and each visit's among them."""
    table, known, found = empty_table(8 * len(history), places), np.empty(len(history), np.int64), 0
    weights, which = np.zeros(len(history), np.float32), np.empty(len(history), np.int64)
    for steps in range(len(history)):
        place = history[-1 - steps]["place"]
        found = enlist(table, known, found, place)
        which[-1 - steps] = slot_of(table, known, place)
        weights[which[-1 - steps]] += 1 / (1 + steps / 30)
    for i in range(found):
        weights[i] = np.sqrt(weights[i])
    return known[:found], weights[:found], which


@step
def heaviest(known: Ints, weights: Floats, count: int) -> tuple[Ints, Floats]:
    """The main part of a footprint, with weights that sum to 1."""
    chosen = largest(weights, count)
    places, shares, total = np.empty(len(chosen), np.int64), np.empty(len(chosen), np.float32), 0.0
    for i in chosen:
        total += weights[i]
    for j, i in enumerate(chosen):
        places[j], shares[j] = known[i], weights[i] / total
    return places, shares
