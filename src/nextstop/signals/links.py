"""Sparse links between places: who moved where next, and which places share trips and visitors."""

import numpy as np
from scipy import sparse

from nextstop.core.arrays import Bundle, Floats, Ints, distinct
from nextstop.core.visits import Visits
from nextstop.signals.compiled import kernel
from nextstop.signals.selection import largest
from nextstop.signals.situation import TRIP_BREAK

LINKS_PER_PLACE = 200
PLACES_PER_GROUP = 100  # a visitor's or a trip's latest; the pairs in a group grow with the square of its size
SHRINKAGE = 3.0  # visitors' worth of doubt, so that two places with one shared visitor are not twins


def find_links(visits: Visits, places: int) -> Bundle:
    """The tables MOVES, MOVES_BACK, SAME_TRIP and SIMILAR of `crowd`, one above the other."""
    user, place = visits.records["user"].astype(np.int64), visits.records["place"].astype(np.int64)
    origin, destination, movers = visits.moves()
    moves = sparse.csr_array((movers.astype(np.float32), (origin, destination)), shape=(places, places))

    itself = sparse.eye_array(places, dtype=np.float32, format="csr")
    by_trip = _membership(np.cumsum(visits.gaps > TRIP_BREAK), place, places)
    by_visitor = _membership(user, place, places)
    norms = np.sqrt(by_visitor.sum(axis=0) + SHRINKAGE, dtype=np.float32)
    cosine = by_visitor @ sparse.diags_array(1 / norms)
    factors = [(itself, moves), (itself, moves.T), (by_trip.T, by_trip), (cosine.T, cosine)]
    tables = [_strongest_product(left.tocsr(), right.tocsr()) for left, right in factors]
    weights, linked, counts = map(np.concatenate, zip(*tables, strict=True))
    starts, totals = np.append(0, counts.cumsum()), np.zeros(len(counts), np.float32)
    totals[counts > 0] = np.add.reduceat(weights, starts[:-1][counts > 0])
    return {
        "link_starts": starts,
        "link_to": linked,
        "link_weights": weights,
        "link_totals": totals,
        "norms": norms,
    }


def _membership(group: Ints, place: Ints, places: int) -> sparse.csr_array:
    """Groups × places, 1 for a member. `group` must be ascending."""
    latest = np.cumsum(np.bincount(group))[group] - np.arange(len(group)) <= PLACES_PER_GROUP
    members = distinct(np.sort(group[latest] << 32 | place[latest]))
    starts = np.append(0, np.bincount(members >> 32, minlength=1).cumsum()).astype(np.int32)
    return sparse.csr_array(
        (np.ones(len(members), np.float32), members.astype(np.int32), starts), (len(starts) - 1, places)
    )


def _strongest_product(left: sparse.csr_array, right: sparse.csr_array) -> tuple[Floats, Ints, Ints]:
    """The largest off the diagonal of `left @ right`, which is never held whole, and their number by row."""
    arrays = [
        (np.asarray(m.indptr, np.int64), np.asarray(m.indices, np.int32), np.asarray(m.data, np.float32))
        for m in (left, right)
    ]
    weights, linked, starts = _multiply(*arrays[0], *arrays[1])
    return weights, linked, np.diff(starts)


@kernel
def _multiply(
    left_starts: Ints, left_to: Ints, left: Floats, right_starts: Ints, right_to: Ints, right: Floats
) -> tuple[Floats, Ints, Ints]:
    places = len(left_starts) - 1
    starts = np.zeros(places + 1, np.int64)
    linked, weights = np.empty(places * LINKS_PER_PLACE, np.int32), np.empty(places * LINKS_PER_PLACE, np.float32)
    sums, touched, values = np.zeros(places, np.float32), np.empty(places, np.int32), np.empty(places, np.float32)
    for place in range(places):
        found = 0
        for i in range(left_starts[place], left_starts[place + 1]):
            for j in range(right_starts[left_to[i]], right_starts[left_to[i] + 1]):
                other = right_to[j]
                if other != place:
                    if sums[other] == 0:
                        touched[found] = other
                        found += 1
                    sums[other] += left[i] * right[j]
        for i in range(found):
            values[i] = sums[touched[i]]
            sums[touched[i]] = 0
        end = starts[place]
        for i in largest(values[:found], LINKS_PER_PLACE):
            linked[end], weights[end] = touched[i], values[i]
            end += 1
        starts[place + 1] = end
    return weights[: starts[-1]], linked[: starts[-1]], starts
