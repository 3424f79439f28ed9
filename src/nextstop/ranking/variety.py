"""One branch of a chain, and a mix of kinds."""

import numpy as np

from nextstop.core.arrays import Floats, Ints, Mask
from nextstop.core.kinds import KINDS, UNKNOWN
from nextstop.core.places import Places
from nextstop.signals.compiled import kernel

USUAL_VARIETY, MOST_VARIETY = 1.0, 10.0
POOL = 60  # the best places, which change places among themselves; fixed, so that a longer list extends a shorter one
_FREE_OF_A_SORT = 2
_STEP = 0.06  # of the gap between the 3rd score and the 30th, for each better place of the same sort past the free ones


def sorts_of(places: Places) -> Ints:
    """Places to eat, and those of no known kind, differ by cuisine or category; others by kind. 0 is no sort."""
    finer = np.where(places.cuisine > 0, len(places.categories) + places.cuisine, places.category)
    by_finer = places.serving_food | places.of_kinds([UNKNOWN])
    return np.where(by_finer, np.where(finer > 0, len(KINDS) + finer, 0), places.kind).astype(np.int32)


@kernel
def varied(
    order: Ints, scores: Floats, places: Ints, sorts: Ints, chains: Ints, exempt: Mask, known: Ints, variety: float
) -> Ints:
    """`order` holds positions in `scores`, `places` and `exempt`, the best first. An exempt place gives way only to
    another branch of its chain, and one of the places `known` to none.

    Scores have no common scale, so a place gives way by a share of their spread: never to a far worse place.
    """
    size = min(POOL, len(order))
    if size < 2:
        return order
    spread = scores[order[min(2, size - 2)]] - scores[order[min(29, size - 1)]] + 1e-6
    adjusted, is_branch = np.empty(size), np.zeros(size, np.bool_)
    sort, chain = np.empty(size, np.int32), np.empty(size, np.int32)
    for at in range(size):
        stays = False
        for place in known:
            stays |= place == places[order[at]]
        sort[at], chain[at], alike = sorts[places[order[at]]], chains[places[order[at]]], 0
        for better in range(at):
            alike += sort[better] == sort[at] and not is_branch[better]
            is_branch[at] |= chain[better] == chain[at]
        is_branch[at] &= chain[at] > 0 and not stays
        excess = 0 if stays or exempt[order[at]] or sort[at] == 0 else max(alike + 1 - _FREE_OF_A_SORT, 0)
        adjusted[at] = scores[order[at]] - variety * _STEP * spread * excess
    changed, moved = order.copy(), np.empty(size, np.int64)
    for at in range(size):  # an insertion sort, since few places move far; further branches go last
        to = at
        while to > 0 and (is_branch[moved[to - 1]], adjusted[at]) > (is_branch[at], adjusted[moved[to - 1]]):
            moved[to], to = moved[to - 1], to - 1
        moved[to] = at
    for at in range(size):
        changed[at] = order[moved[at]]
    return changed
