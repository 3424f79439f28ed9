"""Shortest paths by a contraction hierarchy, so that a search visits hundreds of a city's million nodes.

After Geisberger et al., "Contraction Hierarchies: Faster and Simpler Hierarchical Routing in Road Networks".
Nodes are removed one by one, least important first, and shortcuts keep the distances between the rest.
Every shortest path then climbs from both of its ends to one highest node.
"""

from heapq import heappop, heappush
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeAlias

import numpy as np
from numba import njit

from nextstop.core.arrays import Floats, Ints, frozen

if TYPE_CHECKING:
    from scipy.sparse import csr_array

OUT, IN = 0, 1
_NONE = -1
# Columns of the table of arcs while it grows. _END + OUT is an arc's head, and _END + IN its tail.
_END, _NEXT, _VIA, _COST, _HOPS = 0, 2, 4, 5, 6
# Rows of the scratch table. Costs there are kept one too high, so that 0 means none.
_BEST, _THROUGH, _SEEN, _HEAP = 0, 1, 2, 3
_WITNESS_NODES = 120  # a shorter search for a way round only adds needless shortcuts

_Shortcut: TypeAlias = tuple[int, int, int, int]  # tail, head, cost and hops
_wide: Any = np.int64  # Numba's lists hold one type of integer


class Hierarchy(NamedTuple):
    """Each node's arcs to and from more important nodes: those at starts[2 * node + OUT] and at [2 * node + IN]."""

    starts: Ints
    other: Ints
    cost: Ints
    via: Ints  # the node that a shortcut skips

    @classmethod
    def of(cls, graph: "csr_array") -> Self:
        """`graph` holds positive whole costs, and no loops."""
        edges = graph.tocoo()
        arcs, rank = _contract(graph.shape[0], *(part.astype(np.int32) for part in (edges.row, edges.col, edges.data)))
        head, tail = arcs[:, _END + OUT], arcs[:, _END + IN]
        climbs = rank[tail] < rank[head]
        slot = np.where(climbs, 2 * tail + OUT, 2 * head + IN)
        order = np.argsort(slot, kind="stable")
        starts = np.searchsorted(slot[order], np.arange(2 * len(rank) + 1))
        columns = starts, np.where(climbs, head, tail)[order], arcs[order, _COST], arcs[order, _VIA]
        return cls(*(frozen(column.astype(np.int32)) for column in columns))

    def costs(self, nodes: Ints) -> Floats:
        """From each node to each; infinite without a path."""
        scratch = self._scratch()
        forward = [_climb(*self[:3], int(node), OUT, scratch) for node in nodes]
        backward = [_climb(*self[:3], int(node), IN, scratch) for node in nodes]
        tops, down = (np.concatenate([search[part] for search in backward]) for part in (0, 1))
        target = np.repeat(np.arange(len(nodes)), [len(search[0]) for search in backward])
        order = np.argsort(tops)
        tops, down, target = tops[order], down[order], target[order]
        costs = np.full((len(nodes), len(nodes)), np.inf)
        for row, (reached, up, _) in zip(costs, forward, strict=True):
            _descend(tops.searchsorted(reached), tops.searchsorted(reached, "right"), up, target, down, row)
        return costs

    def path(self, origin: int, destination: int) -> list[int]:
        """The nodes of the cheapest path, which must exist."""
        scratch = self._scratch()
        (ahead, up, before), (behind, down, after) = (
            _climb(*self[:3], node, side, scratch) for node, side in ((origin, OUT), (destination, IN))
        )
        tops, in_ahead, in_behind = np.intersect1d(ahead, behind, return_indices=True)
        top = int(tops[np.argmin(up[in_ahead] + down[in_behind])])
        waiting = [*_way_down(top, behind, after)[:0:-1], *_way_down(top, ahead, before)]
        path = [waiting.pop()]
        while waiting:
            via = self._skipped(path[-1], waiting[-1])
            if via == _NONE:
                path.append(waiting.pop())
            else:
                waiting.append(via)
        return path

    def _scratch(self) -> Ints:
        return np.zeros(len(self.starts) // 2, np.int64)

    def _skipped(self, tail: int, head: int) -> int:
        return next(
            int(self.via[arc])
            for slot, other in ((2 * tail + OUT, head), (2 * head + IN, tail))
            for arc in range(self.starts[slot], self.starts[slot + 1])
            if self.other[arc] == other
        )


def _way_down(top: int, nodes: Ints, parents: Ints) -> list[int]:
    parent = dict(zip(nodes.tolist(), parents.tolist(), strict=True))
    way = [top]
    while parent[way[-1]] != _NONE:
        way.append(parent[way[-1]])
    return way


@njit(cache=True, nogil=True)
def _climb(starts: Ints, other: Ints, cost: Ints, origin: int, side: int, best: Ints) -> tuple[Ints, Ints, Ints]:
    """Dijkstra's search upward: nodes, their costs and their parents. `best` is zeros, and is left so."""
    best[origin] = 1  # costs are kept one too high, so that 0 means unseen
    heap, settled = [(1, origin, _wide(_NONE))], [origin]
    found = [heap[0]][:0]
    while heap:
        entry = heappop(heap)
        spent, node, _ = entry
        if spent > best[node]:
            continue
        settled.append(node)
        stalled = False  # a way down from a higher node is cheaper, so no shortest path climbs through here
        for arc in range(starts[2 * node + 1 - side], starts[2 * node + 2 - side]):
            stalled |= 0 < best[other[arc]] < spent - cost[arc]
        if stalled:
            continue
        found.append(entry)
        for arc in range(starts[2 * node + side], starts[2 * node + side + 1]):
            if not 0 < best[other[arc]] <= spent + cost[arc]:
                best[other[arc]] = spent + cost[arc]
                heappush(heap, (spent + cost[arc], _wide(other[arc]), node))
    for node in settled:
        best[node] = 0
    table = np.empty((3, len(found)), np.int64)
    for index, (spent, node, parent) in enumerate(found):
        table[0, index], table[1, index], table[2, index] = node, spent - 1, parent
    return table[0], table[1], table[2]


@njit(cache=True, nogil=True)
def _descend(first: Ints, last: Ints, up: Ints, target: Ints, down: Ints, row: Floats) -> None:
    for top in range(len(up)):
        for entry in range(first[top], last[top]):
            row[target[entry]] = min(row[target[entry]], up[top] + down[entry])


@njit(cache=True, nogil=True)
def _contract(count: int, tails: Ints, heads: Ints, costs: Ints) -> tuple[Ints, Ints]:
    """All arcs, shortcuts included, and each node's rank. A node's live arcs are linked lists from `first`."""
    arcs, used = np.empty((2 * len(tails) + 1, 7), np.int32), _wide(0)
    first = np.full((count, 2), _NONE, np.int32)
    for edge in range(len(tails)):
        used = _link(
            arcs, used, first, _wide(tails[edge]), _wide(heads[edge]), _wide(costs[edge]), _wide(_NONE), _wide(1)
        )
    rank, depth, scratch = (
        np.zeros(count, np.int64),
        np.zeros(count, np.int64),
        np.zeros((4, count + _WITNESS_NODES), np.int64),
    )
    shortcuts = [(count, count, count, count)]
    queue = [(0, node) for node in range(count)]
    while queue:
        node = heappop(queue)[1]
        growth = _shortcuts(arcs, first, node, scratch, shortcuts)
        priority = int(1000 * (depth[node] + growth))
        if queue and priority > queue[0][0]:
            heappush(queue, (priority, node))
            continue
        rank[node] = count - len(queue)
        for side in range(2):
            for arc in _live(arcs, first, node, side):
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
    while arc != _NONE and arcs[arc, _END + OUT] != head:
        arc = arcs[arc, _NEXT + OUT]
    if arc == _NONE:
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
def _shortcuts(arcs: Ints, first: Ints, node: int, scratch: Ints, found: list[_Shortcut]) -> float:
    """Fill `found` with the shortcuts that removing a node needs. Returns how much they would grow the graph."""
    found.clear()
    exits, entries, through = _live(arcs, first, node, OUT), _live(arcs, first, node, IN), scratch[_THROUGH]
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
        _search_around(arcs, first, tail, node, wanted, limit, scratch)
        for exit_ in exits:
            head = _wide(arcs[exit_, _END + OUT])
            if through[head]:
                hops = arcs[entry, _HOPS] + arcs[exit_, _HOPS]
                found.append((tail, head, through[head] - 1, hops))
                through[head], added_hops = 0, added_hops + hops
    return len(found) / (1 + len(entries) + len(exits)) + added_hops / (1 + removed_hops)


@njit(cache=True, nogil=True)
def _search_around(arcs: Ints, first: Ints, origin: int, avoided: int, wanted: int, limit: int, scratch: Ints) -> None:
    """Clear the mark of each of the `wanted` nodes that is reached as cheaply without passing through `avoided`."""
    best, through, seen = scratch[_BEST], scratch[_THROUGH], scratch[_SEEN]
    best[origin], seen[0] = 1, origin
    heap, size, count, budget = scratch[_HEAP], 1, 1, _WITNESS_NODES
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
        while arc != _NONE:
            head, cost = arcs[arc, _END + OUT], spent + arcs[arc, _COST]
            if head != avoided and cost <= limit and not 0 < best[head] <= cost:
                if not best[head]:
                    seen[count], count = head, count + 1
                if cost <= through[head]:
                    through[head], wanted, limit = 0, wanted - 1, 0
                    exit_ = first[avoided, OUT]  # search on only as far as the dearest that is still wanted
                    while exit_ != _NONE:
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
def _live(arcs: Ints, first: Ints, node: int, side: int) -> list[int]:
    found = []
    arc = first[node, side]
    while arc != _NONE:
        found.append(arc)
        arc = arcs[arc, _NEXT + side]
    return found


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
