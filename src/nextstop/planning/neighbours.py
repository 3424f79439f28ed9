"""Keeping next-door sights on one day. A cost on legs cannot: a quarter that is returned to may lie on the way."""

import numpy as np

from nextstop.core.arrays import Ints
from nextstop.geo.distance import distance_km
from nextstop.planning.candidates import Candidate

_NEIGHBOURS = 4
_NEXT_DOOR_KM, _NEXT_DOOR_MINUTES = 0.8, 12
_PARTED = 0.25  # of the lesser prize: what each of two adjoining sights loses if they fall on different days
_MOST_LOST = 0.6  # of a sight's prize, so that seeing it on another day still beats not seeing it


def costs_of_parting(sights: list[Candidate | None], prize: Ints, group: Ints, travel: Ints, days: int) -> Ints:
    """The problem's `apart`. The arguments go by option, and `sights` has None for those that are no sight."""
    options = np.flatnonzero([each is not None for each in sights])
    _, firsts, row_of = np.unique(group[options], return_index=True, return_inverse=True)
    once = options[firsts]
    apart = np.zeros((len(sights), min(_NEIGHBOURS, len(once)) * (days > 1), 2), np.int64)
    if not apart.size:
        return apart
    lat, lon = np.array([(each.lat, each.lon) for each in sights if each])[firsts].T
    nearness = (1 - distance_km(lat[:, None], lon[:, None], lat, lon) / _NEXT_DOOR_KM).clip(0)
    nearness *= (travel[np.ix_(once, once)] <= _NEXT_DOOR_MINUTES) & ~np.eye(len(once), dtype=bool)
    costs = _PARTED * np.minimum.outer(prize[once], prize[once]) * nearness
    others = np.argsort(-costs, axis=1, kind="stable")[:, :_NEIGHBOURS]
    costs = np.take_along_axis(costs, others, axis=1)
    at_stake = costs.sum(axis=1) + np.bincount(others.ravel(), costs.ravel(), len(once))
    bearable = np.minimum(1, _MOST_LOST * prize[once] / at_stake.clip(1))
    costs *= np.minimum(bearable[:, None], bearable[others])
    apart[options] = np.stack((group[once][others], costs), axis=2)[row_of]
    return apart
