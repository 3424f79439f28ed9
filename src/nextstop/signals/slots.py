"""Finding a few places among many inside a kernel, with a table that need not be as long as the guide."""

import numpy as np

from nextstop.core.arrays import Ints
from nextstop.signals.compiled import step


@step
def empty_table(room: int, size: int) -> Ints:
    """Of positions in a list of places, or -1. The more `room` is left over, the quicker. `size` is the guide's."""
    length = 1
    while length <= min(size, room):
        length *= 2
    return np.full(length, -1, np.int32)


@step
def entry_of(table: Ints, places: Ints, place: int) -> int:
    """Where in the table a place is, or would go."""
    mask = len(table) - 1
    entry = place & mask
    while table[entry] >= 0 and places[table[entry]] != place:
        entry = (entry + (place * 40503 >> 7 | 1)) & mask  # a stride of its own, since places come in runs
    return entry


@step
def slot_of(table: Ints, places: Ints, place: int) -> int:
    return table[entry_of(table, places, place)]


@step
def enlist(table: Ints, places: Ints, count: int, place: int) -> int:
    """Add a place to the first `count` of `places` unless it is among them. Returns their new number."""
    entry = entry_of(table, places, place)
    if table[entry] >= 0:
        return count
    table[entry], places[count] = count, place
    return count + 1
