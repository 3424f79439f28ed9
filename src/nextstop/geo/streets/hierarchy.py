"""Shortest paths by a contraction hierarchy, so that a search visits few of a city's million nodes.

After Geisberger et al., "Contraction Hierarchies: Faster and Simpler Hierarchical Routing in Road Networks".
Every shortest path climbs from both of its ends, to one highest node or to the core. Only the search from its start
goes on through the core, and only until all its targets are reached.
"""

from heapq import heappop, heappush
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numba import njit

from nextstop.core.arrays import Floats, Ints, frozen, opens_run
from nextstop.geo.streets.contraction import IN, NONE, OUT, contract

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_NO_LIMIT = 2**31 - 2
_NODES_BETWEEN_CHECKS = 16  # of whether all targets are reached
_wide: Any = np.int64  # Numba's lists hold one type of integer


class Buckets(NamedTuple):
    """What the searches from some nodes have reached, sorted by the node reached and then by cost."""

    first: Ints  # by node: its first entry plus one, or 0
    node: Ints
    source: Ints  # the number of the search
    cost: Ints


NO_BUCKETS = Buckets(*[frozen(np.empty(0, np.int32))] * 4)


class Hierarchy(NamedTuple):
    """Each node's arcs to and from more important nodes: those at starts[2 * node + OUT] and at [2 * node + IN].

    An arc within the core is only among its tail's.
    """

    starts: Ints
    other: Ints
    cost: Ints
    via: Ints  # the node that a shortcut skips

    @classmethod
    def of(cls, graph: "csr_array") -> Self:
        """`graph` holds positive whole costs, and no loops."""
        edges = graph.tocoo()
        return cls(*map(frozen, contract(graph.shape[0], edges.row, edges.col, edges.data)))

    def graph(self) -> "csr_array":
        """What it was made of, but for arcs that no shortest path takes."""
        from scipy.sparse import csr_array

        count, plain = len(self.starts) // 2, self.via == NONE
        node, side = np.divmod(np.arange(2 * count, dtype=np.int32).repeat(np.diff(self.starts))[plain], 2)
        ends = np.where(side == OUT, (node, self.other[plain]), (self.other[plain], node))
        return csr_array((self.cost[plain], ends), shape=(count, count))

    def buckets(self, nodes: Ints, side: int, limit: int = _NO_LIMIT) -> Buckets:
        """Half of the ways out of these nodes, or into them. `meet` finds the other half."""
        scratch = self.scratch()
        found = [climb(self, node, side, limit, NO_BUCKETS, np.empty(0), scratch) for node in nodes.tolist()]
        node, cost, _ = np.concatenate([np.empty((3, 0), np.int32), *found], axis=1)
        source = np.arange(len(found), dtype=np.int32).repeat([each.shape[1] for each in found])
        order = np.argsort(node.astype(np.int64) << 32 | cost)
        opening = np.flatnonzero(opens_run(node := node[order]))
        first = np.zeros(scratch.shape[1], np.int32)
        first[node[opening]] = opening + 1
        return Buckets(*map(frozen, (first, node, source[order], cost[order])))

    def meet(self, nodes: Ints, side: int, buckets: Buckets, count: int, limit: int = _NO_LIMIT) -> Floats:
        """Costs between each node and the `count` whose `buckets` are of the other side; infinite past `limit`."""
        costs, scratch = np.full((len(nodes), count), np.inf), self.scratch()
        for node, row in zip(nodes.tolist(), costs, strict=True):
            climb(self, node, side, limit, buckets, row, scratch)
        return costs

    def costs(self, origins: Ints, targets: Ints | None = None) -> Floats:
        """From each to each, by default among the origins; infinite without a path."""
        targets = origins if targets is None else targets
        return self.meet(origins, OUT, self.buckets(targets, IN), len(targets))

    def path(self, origin: int, destination: int) -> list[int]:
        """The nodes of the cheapest path, which must exist."""
        if origin == destination:
            return [origin]
        scratch, goal = self.scratch(), self.buckets(np.array([destination]), IN)
        ahead, up, before = climb(self, origin, OUT, _NO_LIMIT, goal, np.full(1, np.inf), scratch)
        behind, down, after = climb(self, destination, IN, _NO_LIMIT, NO_BUCKETS, np.empty(0), scratch)
        tops, in_ahead, in_behind = np.intersect1d(ahead, behind, assume_unique=True, return_indices=True)
        top = int(tops[np.argmin(up[in_ahead] + down[in_behind])])
        return _unpacked(self, np.array([*_way_down(top, behind, after)[:0:-1], *_way_down(top, ahead, before)]))

    def scratch(self) -> Ints:
        """Zeros, for `climb`."""
        return np.zeros((2, len(self.starts) // 2), np.int32)


def _way_down(top: int, nodes: Ints, parents: Ints) -> list[int]:
    parent = dict(zip(nodes.tolist(), parents.tolist(), strict=True))
    way = [top]
    while parent[way[-1]] != NONE:
        way.append(parent[way[-1]])
    return way


@njit(cache=True, nogil=True)
def _unpacked(paths: Hierarchy, backward: Ints) -> list[int]:
    """A path of arcs, given from its end, with each shortcut replaced by what it skips."""
    waiting = list(backward)
    path = [waiting.pop()]
    while waiting:
        via = NONE
        for slot, other in ((2 * path[-1] + OUT, waiting[-1]), (2 * waiting[-1] + IN, path[-1])):
            for arc in range(paths.starts[slot], paths.starts[slot + 1]):
                if paths.other[arc] == other:
                    via = paths.via[arc]
        if via == NONE:
            path.append(waiting.pop())
        else:
            waiting.append(via)
    return path


@njit(cache=True, nogil=True)
def climb(paths: Hierarchy, origin: int, side: int, limit: int, buckets: Buckets, row: Floats, scratch: Ints) -> Ints:
    """Dijkstra's search upward: rows of nodes, their costs and their parents. `scratch` can be used again.

    Where it meets the searches in `buckets`, the whole costs go into `row`.
    """
    starts, other, cost, _ = paths
    best, parent = scratch[0], scratch[1]
    best[origin], parent[origin] = 1, NONE  # costs are kept one too high, so that 0 means unseen
    heap, seen = [1 << 32 | origin], [origin]
    found = seen[:0]
    while heap:
        entry = heappop(heap)
        spent, node = entry >> 32, entry & 0xFFFFFFFF
        if spent > best[node]:
            continue
        stalled = False  # a way down from a higher node is cheaper, so no shortest path climbs through here
        for arc in range(starts[2 * node + 1 - side], starts[2 * node + 2 - side]):
            stalled |= 0 < best[other[arc]] < spent - cost[arc]
        if stalled:
            continue
        found.append(node)
        if len(row):
            at = buckets.first[node] - 1
            while 0 <= at < len(buckets.node) and buckets.node[at] == node and spent - 1 + buckets.cost[at] <= limit:
                row[buckets.source[at]] = min(row[buckets.source[at]], spent - 1 + buckets.cost[at])
                at += 1
            if len(found) % _NODES_BETWEEN_CHECKS == 0 and _all_below(row, spent):
                break
        for arc in range(starts[2 * node + side], starts[2 * node + side + 1]):
            onward = spent + cost[arc]
            if onward - 1 <= limit and not 0 < best[other[arc]] <= onward:
                if not best[other[arc]]:
                    seen.append(_wide(other[arc]))
                best[other[arc]], parent[other[arc]] = onward, node
                heappush(heap, onward << 32 | other[arc])
    table = np.empty((3, len(found)), np.int32)
    for index, node in enumerate(found):
        table[0, index], table[1, index], table[2, index] = node, best[node] - 1, parent[node]
    for node in seen:
        best[node] = 0
    return table


@njit(cache=True, nogil=True)
def _all_below(row: Floats, bound: int) -> bool:
    at = 0
    while at < len(row) and row[at] < bound:
        at += 1
    return at == len(row)
