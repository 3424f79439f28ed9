"""A large guide's places by appeal and by cell of the map, so that a request need not weigh them all."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.spatial import cKDTree

from nextstop.core.arrays import Floats, Mask
from nextstop.signals.crowd import Regions

_CELL = 64  # places at most, unless they share one position


class Cells:
    def __init__(self, xyz: Floats, located: Mask) -> None:
        tree = cKDTree(xyz.T[located], leafsize=_CELL)
        self._places = np.flatnonzero(located)[tree.indices].astype(np.int32)
        self._starts = np.array([*(_leaf_starts(tree.tree) if tree.n else ()), tree.n], np.int64)
        sums = np.add.reduceat(xyz[:, self._places], self._starts[:-1], axis=1, dtype=np.float64)
        self._centres = sums / np.diff(self._starts)

    def regions(self, appeal: Floats) -> Regions:
        mass = np.sqrt(np.maximum.reduceat(appeal[self._places], self._starts[:-1]))
        by_appeal = np.argsort(-appeal.astype(np.float32), kind="stable").astype(np.int32)
        return Regions(by_appeal, self._starts, self._places, np.vstack([self._centres, mass], dtype=np.float32))


def _leaf_starts(node: Any) -> Iterator[int]:
    if node.lesser is None:
        yield node.start_idx
    else:
        yield from _leaf_starts(node.lesser)
        yield from _leaf_starts(node.greater)
