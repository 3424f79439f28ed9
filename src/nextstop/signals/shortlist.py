"""Which places may be suggested, and which of those deserve a closer look."""

import numpy as np

from nextstop.core.arrays import Floats, Ints, Mask
from nextstop.core.context import Context
from nextstop.core.visits import Records
from nextstop.signals.compiled import kernel, step
from nextstop.signals.crowd import MOVES, SIMILAR, Crowd, CrowdArrays, Regions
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
from nextstop.signals.slots import empty_table, enlist, slot_of

_UNITS = 2**26
_CELLS, _PLACES_PER_CELL = 64, 16  # cells searched; and one more for every so many places wanted
_RECENT, _ANCHORS, _SEEDS, _HAUNTS = 5, 8, 20, 150  # of the visitor's places, for moves, nearness, likeness and habit


@kernel
def allowed_places(public: Mask, closed: Mask, history: Records, revisits: bool) -> Mask:
    """Public places, without the visitor's known ones or with all of them, unlisted or not."""
    allowed = np.empty(len(public), np.bool_)
    to, source = allowed.view(np.uint8), public.view(np.uint8)
    for place in range(len(to)):  # Numba's own copy takes forty times as long
        to[place] = source[place]
    for i in range(len(history)):
        place = history[i]["place"]
        allowed[place] = revisits and not closed[place]
    return allowed


def shortlist(crowd: Crowd, context: Context, eligible: Mask, size: int) -> Ints:
    """The `size` likeliest eligible places by the rough chance, ascending, or all of them if there are fewer."""
    places, _ = likeliest(crowd.arrays, crowd.regions, context.history, situation_of(crowd, context), eligible, size)
    places.sort()
    return places


@kernel
def likeliest(
    crowd: CrowdArrays, regions: Regions, history: Records, situation: Situation, eligible: Mask, count: int
) -> tuple[Ints, Floats]:
    """Places and their rough chances: a fixed mixture of popularity, nearness, moves, similar places and habit."""
    history, size = history[-LOOK_BACK:], len(eligible)
    moved = has_moved(crowd, history, situation)
    known, weights, _ = footprint(history, size)
    spots = _spots(crowd, standing_at(crowd, history, situation), moved, known, weights)
    sources, scales = _sources(crowd, history[:0] if moved else history, known, weights)
    haunts, shares = heaviest(known, weights * weights, _HAUNTS)

    pooled = len(regions.by_appeal) > 0
    if pooled:
        table, pool = _pool(crowd, regions, eligible, count, spots, sources, haunts)
        chances, points = np.empty(len(pool), np.float32), np.empty((4, len(pool) * (len(spots) > 0)), np.float32)
        for slot, place in enumerate(pool):
            chances[slot] = crowd.appeal[place]
        for slot in range(points.shape[1]):
            points[0, slot], points[1, slot], points[2, slot] = point_of(crowd, pool[slot])
            points[3, slot] = crowd.mass[pool[slot]]
        _add_surroundings(chances, points, points[3], spots)
    else:
        table, pool, chances = np.empty(0, np.int32), np.empty(0, np.int64), np.empty(size, np.float32)
        for place in range(size):
            chances[place] = crowd.appeal[place]
        _add_surroundings(chances, crowd.xyz, crowd.mass, spots)

    for i, source in enumerate(sources):
        for link in range(crowd.link_starts[source], crowd.link_starts[source + 1]):
            place = crowd.link_to[link]
            chances[slot_of(table, pool, place) if pooled else place] += scales[i] * crowd.link_weights[link]
    for i, place in enumerate(haunts):
        habit = 6 * shares[i] * len(history) / (len(haunts) + 5) * (1.02 - len(known) / len(history))
        chances[slot_of(table, pool, place) if pooled else place] += habit
    for slot in range(len(chances)):
        chances[slot] *= eligible[pool[slot] if pooled else slot]
    best = largest(chances, count)
    kept = np.empty(len(best), np.float32)
    for i, slot in enumerate(best):
        best[i], kept[i] = pool[slot] if pooled else slot, chances[slot]
    return best, kept


@step
def _spots(crowd: CrowdArrays, here: Point, moved: bool, known: Ints, weights: Floats) -> Floats:
    """Around where the visitor may look: rows of x, y, z, a radius in km and a weight."""
    places, shares = heaviest(known, weights, 0 if moved else _ANCHORS)
    spots, found = np.empty((1 + len(places), 5)), 0
    for i in range(-1, len(places)):
        point = here if i < 0 else point_of(crowd, places[i])
        spots[found, 0], spots[found, 1], spots[found, 2] = point
        spots[found, 3], spots[found, 4] = (0.25, 5.0 if moved else 1.5) if i < 0 else (0.4, np.float64(shares[i]))
        found += is_somewhere(point)
    return spots[:found]


@step
def _sources(crowd: CrowdArrays, path: Records, known: Ints, weights: Floats) -> tuple[Ints, Floats]:
    """The rows of the links to follow, and what to multiply each one's weights by."""
    recent, size = min(len(path), _RECENT), len(crowd.appeal)
    places, shares = heaviest(known, weights, _SEEDS)
    rows, scales = np.empty(recent + len(places), np.int64), np.empty(recent + len(places), np.float32)
    for steps in range(recent):
        rows[steps] = MOVES * size + path[-1 - steps]["place"]
        scales[steps] = 0.6 * 0.5**steps / (crowd.link_totals[rows[steps]] + 5)
    for i, place in enumerate(places):
        rows[recent + i] = SIMILAR * size + place
        scales[recent + i] = 0.7 * shares[i] / (crowd.link_totals[rows[recent + i]] + 1)
    return rows, scales


@step
def _pool(
    crowd: CrowdArrays, regions: Regions, eligible: Mask, count: int, spots: Floats, sources: Ints, haunts: Ints
) -> tuple[Ints, Ints]:
    """The places of a large guide that can come out on top, and their table: the famous, the near and the linked."""
    item_biases, searched = np.zeros(regions.cells.shape[1] * (len(spots) > 0), np.float32), 0
    if len(item_biases):
        _add_surroundings(item_biases, regions.cells, regions.cells[3], spots)
        sample = eligible[:: 1 + len(eligible) // 1000]  # the fewer are eligible, the wider the search
        searched = (_CELLS + count // _PLACES_PER_CELL) * (len(sample) + 1) // (sample.sum() + 1)
    cells, famous = largest(item_biases, min(searched, len(item_biases))), 2 * count
    most = famous + len(haunts)
    for cell in cells:
        most += regions.cell_starts[cell + 1] - regions.cell_starts[cell]
    for source in sources:
        most += crowd.link_starts[source + 1] - crowd.link_starts[source]

    table, pool, found = empty_table(3 * most, len(eligible)), np.empty(most, np.int64), 0
    for place in regions.by_appeal:
        if found == famous:
            break
        if eligible[place]:
            found = enlist(table, pool, found, place)
    for cell in cells:
        for place in regions.cell_places[regions.cell_starts[cell] : regions.cell_starts[cell + 1]]:
            if eligible[place]:
                found = enlist(table, pool, found, place)
    for source in sources:
        for link in range(crowd.link_starts[source], crowd.link_starts[source + 1]):
            found = enlist(table, pool, found, crowd.link_to[link])
    for place in haunts:
        found = enlist(table, pool, found, place)
    return table, pool[:found]


@step
def _add_surroundings(chances: Floats, xyz: Floats, mass: Floats, spots: Floats) -> None:
    x, y, z, gravity = xyz[0], xyz[1], xyz[2], np.empty(len(chances), np.float32)
    for spot in spots:
        point = np.float32(spot[0]), np.float32(spot[1]), np.float32(spot[2])
        softening, total = np.float32(spot[3] ** 2), np.int64(0)
        for place in range(len(chances)):
            gravity[place] = mass[place] / (softening + squared_km(point, (x[place], y[place], z[place])))
            total += np.int32(gravity[place] * np.float32(_UNITS))  # whole numbers, whose sum vectorises
        scale = np.float32(spot[4] * _UNITS / (total + len(chances)))
        for place in range(len(chances)):
            chances[place] += scale * gravity[place]
