"""Equations 9 to 14: the places near the visitor, and those that people go on to.

The paper's two matrices are places × places. Here a row holds only its nearest or most frequent places.
"""

import math

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import Tensor, nn

from nextstop.core.arrays import Bundle, Floats, Ints, steps_in_runs
from nextstop.core.moments import DAY
from nextstop.core.visits import Visits
from nextstop.models.rankers.sequence.scorer import LearnedScalar


def softmax_over(scores: Tensor, present: Tensor) -> Tensor:
    """Among the entries that are present. A row without any gives zeros."""
    return scores.masked_fill(~present, -1e9).softmax(dim=1) * present


def softmax_over_all(scores: Tensor, present: Tensor, places: int) -> Tensor:
    """Equations 10 and 13 as published, over all `places`, of which those not present score 0.

    Returns each present one's weight beyond that of such a place. What is left of 1 is spread evenly over all.
    """
    absent = (places - present.sum(dim=1, keepdim=True)).log()
    log_total = torch.cat([scores.masked_fill(~present, -torch.inf), absent], dim=1).logsumexp(dim=1, keepdim=True)
    return ((scores * present - log_total).exp() - (-log_total).exp()) * present


class Surroundings:
    """Equation 9. Points are rows, in kilometres, and infinite where unknown."""

    def __init__(self, points: Floats, count: int) -> None:
        located = np.flatnonzero(np.isfinite(points[:, 0]))
        self._tree, self._count = KDTree(points[located]), count
        self._places = np.append(located, len(points) - 1)  # the tree pads with one past its end

    def around(self, points: Floats, current: Ints) -> Bundle:
        """The places nearest each point, and how far they are: infinitely for padding, and for the `current` one."""
        km, found = self._tree.query(np.nan_to_num(points, posinf=0), self._count + 1)
        near = self._places[found]
        km[np.isinf(points[:, :1]) | (near == current[:, None])] = np.inf
        return {"near": near, "km": km.astype(np.float32)}


class DistanceWeights(nn.Module):
    """Equation 10: a softmax of 1 / distance, with a learned floor and temperature."""

    def __init__(self, floor_km: float = 0.3, sharpness: float = 4.0) -> None:
        super().__init__()
        self.log_floor, self.log_sharpness = LearnedScalar(math.log(floor_km)), LearnedScalar(math.log(sharpness))

    def forward(self, km: Tensor) -> Tensor:
        floor, present = self.log_floor().exp(), km.isfinite()
        return softmax_over(self.log_sharpness().exp() * floor / (km.nan_to_num(posinf=0) + floor), present)


def same_day_moves(visits: Visits, rows: int, count: int) -> Bundle:
    """Equation 12: for each place, the commonest next ones on the same local day, and how many visitors went."""
    day = (visits.records["instant"] + visits.records["offset"]) // DAY
    origin, destination, movers = visits.moves(day == np.roll(day, 1))
    order = np.lexsort((-movers, origin))
    origin, destination = origin[order], destination[order]
    rank = steps_in_runs(origin)
    kept = rank < count
    followers, counts = np.full((rows, count), rows - 1, np.int32), np.zeros((rows, count), np.float32)
    followers[origin[kept], rank[kept]], counts[origin[kept], rank[kept]] = destination[kept], movers[order][kept]
    return {"followers": followers, "movers": counts}


class OrderWeights(nn.Module):
    """Equation 13: a softmax of the logarithms of the counts, over the moves seen, with a learned temperature."""

    def __init__(self) -> None:
        super().__init__()
        self.sharpness = LearnedScalar(1.0)

    def forward(self, movers: Tensor) -> Tensor:
        return softmax_over(self.sharpness() * movers.clamp(min=1).log(), movers > 0)
