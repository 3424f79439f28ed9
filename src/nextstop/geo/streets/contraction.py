"""Building a contraction hierarchy.

Nodes are removed one by one, least important first, and shortcuts keep the distances between the rest. A node that has
gathered too many arcs stays, in the core: removing those few takes time that grows faster than the map.
"""

from heapq import heappop, heappush
from typing import Any, TypeAlias

import numpy as np
from numba import njit

from nextstop.core.arrays import Ints

OUT, IN = 0, 1
NONE = -1
# Columns of the table of arcs while it grows. _END + OUT is an arc's head, and _END + IN its tail.
_END, _NEXT, _VIA, _COST, _HOPS = 0, 2, 4, 5, 6
# Rows of the scratch table. Costs there are kept one too high, so that 0 means none.
_BEST, _THROUGH, _SEEN, _HEAP = 0, 1, 2, 3
_WITNESS_NODES = 80  # a shorter search for a way round only adds needless shortcuts
_WITNESS_NODES_IN_A_CHAIN = 3  # there one shortcut replaces two arcs anyway
_MOST_PAIRS = 144  # of arcs into and out of a node that is removed

_Shortcut: TypeAlias = tuple[int, int, int, int]  # tail, head, cost and hops
_wide: Any = np.int64  # Numba's lists hold one type of integer


def contract(count: int, tails: Ints, heads: Ints, costs: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """The arrays of a `Hierarchy`."""
    arcs, rank = _contract(count, *(part.astype(np.int32) for part in (tails, heads, costs)))
    head, tail = arcs[:, _END + OUT], arcs[:, _END + IN]
    climbs = rank[tail] <= rank[head]
    slot = np.where(climbs, 2 * tail + OUT, 2 * head + IN)
    order = np.argsort(slot, kind="stable")
    starts = np.append(0, np.bincount(slot, minlength=2 * count).cumsum()).astype(np.int32)
    return starts, np.where(climbs, head, tail)[order], arcs[order, _COST], arcs[order, _VIA]


@njit(cache=True, nogil=True)
def _contract(count: int, tails: Ints, heads: Ints, costs: Ints) -> tuple[Ints, Ints]:
    """All arcs, shortcuts included, and each node's rank, which is highest in the core.

    A node's live arcs are linked lists from `first`.
    """
    arcs, used = np.empty((3 * len(tails) + 1, 7), np.int32), _wide(0)
    first = np.full((count, 2), NONE, np.int32)
    for edge in range(len(tails)):
        used = _link(
            arcs, used, first, _wide(tails[edge]), _wide(heads[edge]), _wide(costs[edge]), _wide(NONE), _wide(1)
        )
    rank, depth, scratch = (
        np.full(count, count + 1, np.int32),
        np.zeros(count, np.int32),
        np.zeros((4, count + _WITNESS_NODES), np.int64),
    )
    shortcuts = [(count, count, count, count)]
    queue, live = list(range(count)), ([count], [count])  # an entry is a priority and a node in one number
    while queue:
        node = heappop(queue) & 0xFFFFFFFF
        for side in range(2):
            _gather(arcs, first, node, side, live[side])
        if len(live[OUT]) * len(live[IN]) > _MOST_PAIRS:
            continue
        growth = _shortcuts(arcs, first, node, live, scratch, shortcuts)
        priority = int(2 * (depth[node] + growth))  # coarse, so that equals go in the order of memory
        if queue and priority > queue[0] >> 32:
            heappush(queue, priority << 32 | node)
            continue
        rank[node] = count - len(queue)
        for side in range(2):
            for arc in live[side]:
                neighbour = arcs[arc, _END + side]
                depth[neighbour] = max(depth[neighbour], depth[node] + 1)
                _unlink(arcs, first, neighbour, 1 - side, arc)
        while used + len(shortcuts) > len(arcs):
            arcs = np.concatenate((arcs, arcs))
        for tail, head, cost, hops in shortcuts:
            used = _link(arcs, used, first, tail, head, cost, node, hops)
    return arcs[:used], rank


@njit(cache=True, nogil=True)
def _link(arcs: Ints, used: int, first: Ints, tail: int, head: int, cost: int, via: int, hops: int) -> int:
    """Add an arc, or replace the dearer one between the same nodes. Returns the number of arcs."""
    arc = first[tail, OUT]
    while arc != NONE and arcs[arc, _END + OUT] != head:
        arc = arcs[arc, _NEXT + OUT]
    if arc == NONE:
        arc, used = used, used + 1
        arcs[arc, _END + OUT], arcs[arc, _NEXT + OUT], first[tail, OUT] = head, first[tail, OUT], arc
        arcs[arc, _END + IN], arcs[arc, _NEXT + IN], first[head, IN] = tail, first[head, IN], arc
    arcs[arc, _COST], arcs[arc, _VIA], arcs[arc, _HOPS] = cost, via, hops
    return used


@njit(cache=True, nogil=True)
def _unlink(arcs: Ints, first: Ints, node: int, side: int, arc: int) -> None:
    earlier = first[node, side]
    if earlier == arc:
        first[node, side] = arcs[arc, _NEXT + side]
        return
    while arcs[earlier, _NEXT + side] != arc:
        earlier = arcs[earlier, _NEXT + side]
    arcs[earlier, _NEXT + side] = arcs[arc, _NEXT + side]


@njit(cache=True, nogil=True)
def _shortcuts(
    arcs: Ints, first: Ints, node: int, live: tuple[list[int], list[int]], scratch: Ints, found: list[_Shortcut]
) -> float:
    """Fill `found` with the shortcuts that removing a node needs. Returns how much they would grow the graph."""
    found.clear()
    exits, entries, through = live[OUT], live[IN], scratch[_THROUGH]
    budget = _WITNESS_NODES if max(len(exits), len(entries)) > 2 else _WITNESS_NODES_IN_A_CHAIN
    removed_hops = added_hops = 0
    for exit_ in exits:
        removed_hops += arcs[exit_, _HOPS]
    for entry in entries:
        removed_hops += arcs[entry, _HOPS]
        tail, wanted, limit = _wide(arcs[entry, _END + IN]), _wide(0), _wide(0)
        for exit_ in exits:
            head = _wide(arcs[exit_, _END + OUT])
            if head != tail:
                through[head] = 1 + arcs[entry, _COST] + arcs[exit_, _COST]
                wanted, limit = wanted + 1, max(limit, through[head])
        _search_around(arcs, first, tail, node, wanted, limit, budget, scratch)
        for exit_ in exits:
            head = _wide(arcs[exit_, _END + OUT])
            if through[head]:
                hops = arcs[entry, _HOPS] + arcs[exit_, _HOPS]
                found.append((tail, head, through[head] - 1, hops))
                through[head], added_hops = 0, added_hops + hops
    return len(found) / (1 + len(entries) + len(exits)) + added_hops / (1 + removed_hops)


@njit(cache=True, nogil=True)
def _search_around(
    arcs: Ints, first: Ints, origin: int, avoided: int, wanted: int, limit: int, budget: int, scratch: Ints
) -> None:
    """Clear the mark of each of the `wanted` nodes that is reached as cheaply without passing through `avoided`."""
    best, through, seen = scratch[_BEST], scratch[_THROUGH], scratch[_SEEN]
    best[origin], seen[0] = 1, origin
    heap, size, count = scratch[_HEAP], 1, 1
    heap[0] = 1 << 32 | origin
    while size and budget and wanted:
        entry, size = heap[0], size - 1
        _sink(heap, size)
        spent, node = entry >> 32, entry & 0xFFFFFFFF
        if spent > best[node]:
            continue
        if spent >= limit:
            break
        budget -= 1
        arc = first[node, OUT]
        while arc != NONE:
            head, cost = arcs[arc, _END + OUT], spent + arcs[arc, _COST]
            if head != avoided and cost <= limit and not 0 < best[head] <= cost:
                if not best[head]:
                    seen[count], count = head, count + 1
                if cost <= through[head]:
                    through[head], wanted, limit = 0, wanted - 1, 0
                    exit_ = first[avoided, OUT]  # search on only as far as the dearest that is still wanted
                    while exit_ != NONE:
                        limit = max(limit, through[arcs[exit_, _END + OUT]])
                        exit_ = arcs[exit_, _NEXT + OUT]
                best[head] = cost
                if size < len(heap):
                    _rise(heap, size, cost << 32 | head)
                    size += 1
            arc = arcs[arc, _NEXT + OUT]
    for index in range(count):
        best[seen[index]] = 0


@njit(cache=True, nogil=True)
def _gather(arcs: Ints, first: Ints, node: int, side: int, found: list[int]) -> None:
    """Fill `found` with a node's live arcs."""
    found.clear()
    arc = first[node, side]
    while arc != NONE:
        found.append(_wide(arc))
        arc = arcs[arc, _NEXT + side]


@njit(cache=True, nogil=True)
def _rise(heap: Ints, at: int, entry: int) -> None:
    """Add to a heap of `at` entries. With `heapq` and its lists, the whole contraction takes 60% longer."""
    while at and heap[(at - 1) >> 1] > entry:
        heap[at], at = heap[(at - 1) >> 1], (at - 1) >> 1
    heap[at] = entry


@njit(cache=True, nogil=True)
def _sink(heap: Ints, size: int) -> None:
    """Let the entry at `size`, the last, take the place of the least."""
    at, entry = 0, heap[size]
    while 2 * at + 1 < size:
        child = 2 * at + 1
        child += _wide(heap[child + 1] < heap[child])
        if heap[child] >= entry:
            break
        heap[at], at = heap[child], child
    heap[at] = entry
