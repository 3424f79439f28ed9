"""The visits that a network learns to predict, in blocks of time, and the negatives that each is set against."""

from typing import NamedTuple

import numpy as np

from nextstop.core.arrays import Bundle, Floats, Ints, Mask
from nextstop.core.visits import Records, Visits
from nextstop.signals.reputation import Standing

BLOCKS = 10
MIDDLE_RATING = 3.0  # stands in where a guide has no ratings
_FIRST_SHARE = 0.03  # of the cases; these only ever describe later ones
_FIRST_VISITS = 0.15  # the share that is learned from: they teach little but popularity
_FAME_DAYS = 365
_FEWEST_GROUPS, _SMALLEST_GROUP = 40, 32


class Group(NamedTuple):
    """One mini-batch. Its cases share a block, and so one description of the places."""

    block: int
    positions: Ints  # in the visits' records


class TrainingCases(NamedTuple):
    cuts: Floats  # the instant at which each block begins
    groups: list[Group]  # about earliest first

    @classmethod
    def of(cls, visits: Visits, returns: bool, most: int, batch: int, rng: np.random.Generator) -> "TrainingCases":
        usable = (returns | visits.is_discovery) & ((visits.steps > 0) | (rng.random(len(visits)) < _FIRST_VISITS))
        first = max(_FIRST_SHARE, 1 - most / max(int(usable.sum()), 1))
        cuts = np.unique(visits.where(usable).cuts(np.linspace(first, 1, BLOCKS, endpoint=False).tolist()))
        positions = visits.time_order[usable[visits.time_order]][-most:]
        blocks = np.searchsorted(cuts, visits.records["instant"][positions], side="right") - 1
        size = min(batch, max(_SMALLEST_GROUP, len(positions) // _FEWEST_GROUPS))
        groups = [
            Group(block, members)
            for block in range(len(cuts))
            if len(within := rng.permutation(positions[blocks == block]))
            for members in np.array_split(within, -(-len(within) // size))
        ]
        # The last groups are held back. Mixing neighbouring blocks leaves some of the latest visits to learn from.
        return cls(cuts, sorted(groups, key=lambda group: group.block + 3 * rng.random()))


def latest(visits: Visits, positions: Ints, length: int, through: bool = False) -> tuple[Ints, Mask]:
    """Positions of the `length` records before each of these, or `through` it, and which are the same visitor's."""
    window = positions[:, None] + np.arange(-length, 0) + through
    return window.clip(0), window >= (positions - visits.steps[positions])[:, None]


def recent_visits(records: Records, present: Mask, size: int) -> Bundle:
    """Rows of visits, oldest first, as networks read them. Place `size` is padding, or any newer place."""
    return {
        "places": np.where(present, np.minimum(records["place"], size), size).astype(np.int64),
        "present": present,
        "ratings": np.ascontiguousarray(records["rating"]),
    }


def standing(past: Visits, size: int) -> Bundle:
    """Each place's recent fame as a logarithm, and its expected stars. The last entry is for any newer place."""
    first = past.records.compress(past.is_discovery)
    days_ago = past.days_ago[past.is_discovery]
    days_ago -= days_ago.min(initial=np.inf)
    visitors = np.bincount(first["place"], np.exp(-days_ago / _FAME_DAYS), size + 1) + 0.5
    stars = Standing.of(past, size + 1).rating
    return {
        "fame": np.log(visitors / visitors.mean(), dtype=np.float32),
        "stars": stars if stars.any() else np.full_like(stars, MIDDLE_RATING),
    }


class Negatives:
    """Draws the places that one mini-batch scores, so that a step costs little in a city of any size."""

    def __init__(self, answers: Ints, size: int, count: int) -> None:
        visits = np.bincount(answers, minlength=size)
        weight = np.sqrt(visits + 0.5)
        self._share = visits / max(len(answers), 1)
        self._chance = np.ones(size) if size <= count else np.minimum(1, count * weight / weight.sum())

    def draw(self, answers: Ints, rng: np.random.Generator) -> tuple[Ints, Floats]:
        """Ascending places, the answers among them, and what to add to each one's logit to undo the sampling."""
        drawn = rng.random(len(self._chance)) < self._chance
        drawn[answers] = True
        places = np.flatnonzero(drawn)
        left_out = (1 - self._chance[places]) * (1 - self._share[places]) ** len(answers)
        return places, -np.log1p(-left_out).astype(np.float32)
