"""Which places may be suggested, and which of those deserve a closer look."""

import numpy as np

from nextstop.core.arrays import Floats, Ints, Mask
from nextstop.core.context import Context
from nextstop.core.visits import Records
from nextstop.signals.compiled import kernel, step
from nextstop.signals.crowd import MOVES, SIMILAR, Crowd, CrowdArrays
from nextstop.signals.selection import largest
from nextstop.signals.situation import (
    LOOK_BACK,
    Point,
    Situation,
    footprint,
    has_moved,
    heaviest,
    is_somewhere,
    point_of,
    situation_of,
    squared_km,
    standing_at,
)

_UNITS = 2**26


@kernel
def allowed_places(public: Mask, closed: Mask, history: Records, revisits: bool) -> Mask:
    """Public places, without the visitor's known ones or with all of them, unlisted or not."""
    allowed = public.copy()
    for i in range(len(history)):
        place = history[i]["place"]
        allowed[place] = revisits and not closed[place]
    return allowed


def shortlist(crowd: Crowd, context: Context, eligible: Mask, size: int) -> Ints:
    """The `size` likeliest eligible places by the rough chance, or all of them if there are fewer."""
    return largest(rough_chances(crowd.arrays, context.history, situation_of(crowd, context), eligible), size)


@kernel
def rough_chances(crowd: CrowdArrays, history: Records, situation: Situation, eligible: Mask) -> Floats:
    """A fixed mixture of popularity, nearness, moves, similar places and habit. Zero only where not eligible."""
    history = history[-LOOK_BACK:]
    size = len(eligible)
    chances = np.empty(size, np.float32)
    for place in range(size):
        chances[place] = crowd.appeal[place]
    moved = has_moved(crowd, history, situation)
    _add_surroundings(chances, crowd, standing_at(crowd, history, situation), 0.25, 5.0 if moved else 1.5)
    known, weights = footprint(history, size)
    places, shares = heaviest(known, weights, 0 if moved else 8)
    for i in range(len(places)):
        _add_surroundings(chances, crowd, point_of(crowd, places[i]), 0.4, shares[i])
    for steps in range(0 if moved else min(len(history), 5)):
        _add_links(chances, crowd, MOVES, history[-1 - steps]["place"], 0.6 * 0.5**steps)
    places, shares = heaviest(known, weights, 20)
    for i in range(len(places)):
        _add_links(chances, crowd, SIMILAR, places[i], 0.7 * shares[i])
    places, shares = heaviest(known, weights * weights, 150)
    for i in range(len(places)):
        chances[places[i]] += 6 * shares[i] * len(history) / (len(places) + 5) * (1.02 - len(known) / len(history))
    for place in range(size):
        chances[place] *= eligible[place]
    return chances


@step
def _add_surroundings(chances: Floats, crowd: CrowdArrays, point: Point, radius_km: float, weight: float) -> None:
    if not is_somewhere(point):
        return
    x, y, z, pull = crowd.xyz[0], crowd.xyz[1], crowd.xyz[2], crowd.pull
    gravity, softening, total = np.empty(len(chances), np.float32), np.float32(radius_km**2), np.int64(0)
    for place in range(len(chances)):
        gravity[place] = pull[place] / (softening + squared_km(point, (x[place], y[place], z[place])))
        total += np.int32(gravity[place] * np.float32(_UNITS))  # whole numbers, whose sum vectorises
    scale = np.float32(weight * _UNITS / (total + len(chances)))
    for place in range(len(chances)):
        chances[place] += scale * gravity[place]


@step
def _add_links(chances: Floats, crowd: CrowdArrays, table: int, place: int, weight: float) -> None:
    row = table * len(chances) + place
    scale = np.float32(weight / (crowd.link_totals[row] + (5 if table == MOVES else 1)))
    for link in range(crowd.link_starts[row], crowd.link_starts[row + 1]):
        chances[crowd.link_to[link]] += scale * crowd.link_weights[link]
