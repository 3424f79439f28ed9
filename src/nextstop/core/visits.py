"""Visits: one as a user gives it, and all of a guide's as arrays."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nextstop.core.arrays import Floats, Ints, Mask, distinct, frozen, steps_in_runs
from nextstop.core.moments import DAY

# Not `align=True`: a .npy file loses that flag, and Numba would compile every kernel a second time.
RECORD = np.dtype(
    [
        ("instant", np.float64),  # with `offset` and `precision`, a Moment
        ("row", np.int64),  # in the visits table, which is in time order; -1 for a visit given with a request
        ("user", np.int32),
        ("place", np.int32),
        ("trip", np.int32),  # the same number for the same visitor's same trip_id; -1 without one
        ("offset", np.int32),
        ("rating", np.float32),  # NaN without one
        ("precision", np.int32),
    ]
)
Records: TypeAlias = NDArray[np.void]


@dataclass(frozen=True)
class Visit:
    """A visit given with a request. Without a time it counts as having just happened."""

    place_id: str
    time: date | None = None
    rating: float | None = None
    text: str | None = None


@dataclass(frozen=True, eq=False)
class Visits:
    """Everyone's visits, visitor after visitor, each in time order."""

    records: Records
    starts: Ints  # visitor u has records[starts[u] : starts[u + 1]]
    imported: Floats | None = None  # the first and the last instant of the imported visits, if others were logged

    @classmethod
    def of(cls, in_time_order: Records, users: int) -> Self:
        return cls._grouped(in_time_order.take(np.argsort(in_time_order["user"], kind="stable")), users)

    @classmethod
    def _grouped(cls, records: Records, users: int) -> Self:
        starts = np.concatenate(([0], np.cumsum(np.bincount(records["user"], minlength=users))))
        return cls(frozen(records), frozen(starts))

    def __len__(self) -> int:
        return len(self.records)

    @property
    def users(self) -> int:
        return len(self.starts) - 1

    def history(self, user: int | None) -> Records:
        return self.records[:0] if user is None else self.records[self.starts[user] : self.starts[user + 1]]

    def history_before(self, position: int) -> Records:
        """What the visitor of `records[position]` had done until then."""
        return self.records[self.starts[self.records[position]["user"]] : position]

    def where(self, keep: Mask) -> Self:
        """The records that `keep` marks. Rows, places and visitors keep their numbers."""
        return replace(self._grouped(self.records.compress(keep), self.users), imported=self.imported)

    @cached_property
    def days_ago(self) -> Floats:
        """For each record, its age at the newest visit.

        Before and after the imported visits, a day passes only as far as people came on it: not at all for one
        visitor, and fully from a tenth of the usual numbers. So nobody's odd date can age everyone else's visits.
        """
        instants = np.ascontiguousarray(self.records["instant"])
        if self.imported is not None:
            first, last = self.imported
            outside = (instants < first) | (instants > last)
            days, day = np.unique(instants[outside] // DAY, return_inverse=True)
            visitors = np.bincount(distinct(np.sort(day * self.users + self.records["user"][outside])) // self.users)
            usual = np.count_nonzero(~outside) / (1 + (last - first) / DAY)
            lengths = DAY * np.minimum((visitors - 1) / max(usual / 10, 1), 1)
            instants = instants.clip(first, last)
            instants[outside] += (np.cumsum(lengths) - lengths[days < first // DAY].sum())[day]
        return (instants.max(initial=-np.inf) - instants) / DAY

    @cached_property
    def time_order(self) -> Ints:
        """Positions in `records`, earliest first."""
        return np.argsort(self.records["row"])

    @cached_property
    def steps(self) -> Ints:
        """For each record, how many visits its visitor had made before."""
        return np.arange(len(self)) - self.starts[self.records["user"]]

    @cached_property
    def gaps(self) -> NDArray[np.float64]:
        """For each record, the seconds since its visitor's previous visit; infinite for a first visit."""
        return np.where(self.steps > 0, np.diff(self.records["instant"], prepend=0.0), np.inf)

    @cached_property
    def is_discovery(self) -> Mask:
        """For each record, whether it is its visitor's first visit to that place."""
        pairs = self.records["user"].astype(np.int64) << 32 | self.records["place"]
        first = np.zeros(len(self), bool)
        first[np.unique(pairs, return_index=True)[1]] = True
        return first

    def moves(self, counted: Mask | bool = True) -> tuple[Ints, Ints, Ints]:
        """Origins, destinations, and how many visitors went straight from one to the other, in `counted` records."""
        place = self.records["place"].astype(np.int64)
        arrivals = np.flatnonzero((self.steps > 0) & (place != np.roll(place, 1)) & counted)
        pairs, move = np.unique(place[arrivals - 1] << 32 | place[arrivals], return_inverse=True)
        movers = np.bincount(distinct(np.sort(move << 32 | self.records["user"][arrivals])) >> 32)
        return pairs >> 32, pairs & 0xFFFFFFFF, movers

    def latest_by_place(self, keep: Mask, most: float = np.inf) -> Ints:
        """Positions of the records that `keep` marks: place after place, each with its `most` latest, newest first."""
        kept = np.flatnonzero(keep)
        kept = kept[np.lexsort((-self.records["row"][kept], self.records["place"][kept]))]
        return kept[steps_in_runs(self.records["place"][kept]) < most]

    def cuts(self, shares: list[float]) -> list[float]:
        """Instants before which about these shares of the visits lie. Visits at one instant stay on one side."""
        instants, counts = np.unique(self.records["instant"], return_counts=True)
        if len(instants) < 2:
            return [np.inf] * len(shares)
        earlier = np.cumsum(counts)[:-1]
        return [float(instants[1 + np.abs(earlier - share * len(self)).argmin()]) for share in shares]
