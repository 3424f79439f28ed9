"""Shortest paths by a contraction hierarchy, so that a search visits hundreds of a city's million nodes.

After Geisberger et al., "Contraction Hierarchies: Faster and Simpler Hierarchical Routing in Road Networks".
Nodes are removed one by one, least important first, and shortcuts keep the distances between the rest.
Every shortest path then climbs from both of its ends to one highest node.
"""

from heapq import heappop, heappush
from typing import NamedTuple, Self

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from nextstop.core.arrays import Floats, Ints, frozen

OUT, IN = 0, 1
_NONE = -1
# Columns of the table of arcs while it grows. _END + OUT is an arc's head, and _END + IN its tail.
_END, _NEXT, _VIA, _COST, _HOPS = 0, 2, 4, 5, 6
_WITNESS_NODES = 120  # a shorter search for a way round only adds needless shortcuts


class Hierarchy(NamedTuple):
    """Each node's arcs to and from more important nodes: those at starts[2 * node + OUT] and at [2 * node + IN]."""

    starts: Ints
    other: Ints
    cost: Ints
    via: Ints  # the node that a shortcut skips

    @classmethod
    def of(cls, graph: csr_array) -> Self:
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
    heap, settled = [(1, origin, np.int64(_NONE))], [origin]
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
                heappush(heap, (spent + cost[arc], np.int64(other[arc]), node))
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
    arcs, used = np.empty((2 * len(tails) + 1, 7), np.int32), np.int64(0)
    first = np.full((count, 2), _NONE, np.int32)
    for edge in range(len(tails)):
        used = _link(arcs, used, first, np.int64(tails[edge]), np.int64(heads[edge]), np.int64(costs[edge]), _NONE, 1)
    best, rank, depth = np.zeros(count, np.int64), np.zeros(count, np.int64), np.zeros(count, np.int64)
    queue = [(0, node) for node in range(count)]
    while queue:
        node = heappop(queue)[1]
        shortcuts, growth = _shortcuts(arcs, first, node, best)
        priority = int(1000 * (depth[node] + growth))
        if queue and priority > queue[0][0]:
            heappush(queue, (priority, node))
            continue
        rank[node] = count - len(queue)
        for side in range(2):
            arc = first[node, side]
            while arc != _NONE:
                neighbour = arcs[arc, _END + side]
                depth[neighbour] = max(depth[neighbour], depth[node] + 1)
                _unlink(arcs, first, neighbour, 1 - side, arc)
                arc = arcs[arc, _NEXT + side]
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
def _shortcuts(arcs: Ints, first: Ints, node: int, best: Ints) -> tuple[list[tuple[int, int, int, int]], float]:
    """The shortcuts that removing a node needs, and by what factor they would grow the graph there."""
    entries, exits = _live(arcs, first, node, IN), _live(arcs, first, node, OUT)
    shortcuts = [(node, node, node, node)][:0]
    added_hops = removed_hops = dearest_exit = 0
    for _, cost, hops in exits:
        removed_hops, dearest_exit = removed_hops + hops, max(dearest_exit, cost)
    for tail, cost_in, hops_in in entries:
        removed_hops += hops_in
        seen = _search_around(arcs, first, tail, node, cost_in + dearest_exit, best)
        for head, cost_out, hops_out in exits:
            if not 0 < best[head] <= 1 + cost_in + cost_out:
                shortcuts.append((tail, head, cost_in + cost_out, hops_in + hops_out))
                added_hops += hops_in + hops_out
        for reached in seen:
            best[reached] = 0
    return shortcuts, len(shortcuts) / (1 + len(entries) + len(exits)) + added_hops / (1 + removed_hops)


@njit(cache=True, nogil=True)
def _live(arcs: Ints, first: Ints, node: int, side: int) -> list[tuple[int, int, int]]:
    """The other end, cost and hops of each of a node's arcs."""
    found = []
    arc = first[node, side]
    while arc != _NONE:
        found.append((np.int64(arcs[arc, _END + side]), np.int64(arcs[arc, _COST]), np.int64(arcs[arc, _HOPS])))
        arc = arcs[arc, _NEXT + side]
    return found


@njit(cache=True, nogil=True)
def _search_around(arcs: Ints, first: Ints, origin: int, avoided: int, limit: int, best: Ints) -> list[int]:
    """Write into `best` one more than the cost of ways that avoid a node, and return where it wrote."""
    best[origin] = 1
    heap, seen = [(1, origin)], [origin]
    budget = _WITNESS_NODES
    while heap and budget:
        spent, node = heappop(heap)
        if spent > best[node]:
            continue
        budget -= 1
        arc = first[node, OUT]
        while arc != _NONE:
            head, cost = np.int64(arcs[arc, _END + OUT]), spent + arcs[arc, _COST]
            if head != avoided and cost <= limit + 1 and not 0 < best[head] <= cost:
                best[head] = cost
                seen.append(head)
                heappush(heap, (cost, head))
            arc = arcs[arc, _NEXT + OUT]
    return seen
