"""Sights too few to fill a trip make fewer, fuller days, and are shared out evenly among those."""

import math
from collections.abc import Iterator

import numpy as np

from nextstop.core.arrays import Ints, Mask
from nextstop.core.kinds import Role
from nextstop.planning.candidates import Need
from nextstop.planning.options import Option
from nextstop.planning.shortlist import SETTLING_MINUTES
from nextstop.planning.solver.problem import ESSENTIAL, Problem, Tours
from nextstop.planning.trip import Trip

_FULL = 0.8  # of a day's minutes
_UNEVEN = 1.25  # times its share, which a day may hold
_NEARLY_ALL = 0.9  # of what the best day has open; any such day is as good, and the earlier goes first
_LEAST_KEPT = 0.97  # of the sights' prizes


class Pacing:
    def __init__(self, problem: Problem, options: list[Option], trip: Trip) -> None:
        self._problem, self._options, self._trip = problem, options, trip
        self._minutes = np.array([outing.minutes for outing in trip.outings])
        self._length: Ints = np.array([_length(option) for option in options], np.int64)
        self.is_thin = np.count_nonzero(self._minutes) > 1 and 0 < self._most_length() < _FULL * self._minutes.sum()

    def tighter(self, tours: Tours) -> Iterator[tuple[Problem, Mask]]:
        """Problems to try in turn in place of the one that gave `tours`, each with the days that it leaves free."""
        planned = [number for tour in tours for number in tour if self._length[number]]
        length, days = int(self._length[planned].sum()), np.count_nonzero(self._minutes)
        offered = sum(self._options[number].candidate.need == Need.OFFERED for number in planned)
        ranked = self._days_by_promise()
        fewest = max(
            1 + int(np.searchsorted(np.cumsum(_FULL * self._minutes[ranked]), length)),
            math.ceil(offered / self._trip.pace.most_sights),
            sum(map(self._is_taken, ranked)),
        )
        for count in dict.fromkeys(min(each, days) for each in (fewest, fewest + 1, days)):
            free = ~np.isin(np.arange(len(self._minutes)), ranked[:count])
            minutes = self._minutes * ~free
            fair = np.maximum(_UNEVEN * length * minutes / minutes.sum(), self._length.max()).astype(np.int64)
            problem = self._problem._replace(
                allowed=self._problem.allowed & ~free[:, None],
                uses=np.column_stack((self._problem.uses, self._length)),
                quota=np.column_stack((self._problem.quota, fair)),
            )
            yield problem, free

    def loses_nothing(self, tighter: Tours, tours: Tours) -> bool:
        (asked, prizes), (asked_before, prizes_before) = map(self._gains, (tighter, tours))
        return asked >= asked_before and prizes >= _LEAST_KEPT * prizes_before

    def _gains(self, tours: Tours) -> tuple[set[str], int]:
        taken = {number: self._options[number] for tour in tours for number in tour}
        asked = {each.candidate.place_id for each in taken.values() if each.candidate.need and not each.is_break}
        sights = [number for number, each in taken.items() if self._length[number] and not each.candidate.need]
        return asked, int(self._problem.prize[sights].sum())

    def _most_length(self) -> int:
        of_group = np.zeros(len(self._options), np.int64)
        np.maximum.at(of_group, self._problem.group, self._length)
        return int(of_group.sum())

    def _days_by_promise(self) -> list[int]:
        """Those with something booked or done, then those on which the most is open, then the earlier."""
        problem = self._problem

        def on_offer(day: int) -> int:
            possible = np.flatnonzero(problem.allowed[day] & (self._length > 0))
            once = possible[np.unique(problem.group[possible], return_index=True)[1]]
            return int((problem.prize[once] % ESSENTIAL).sum())

        prizes = {day: on_offer(day) for day in np.flatnonzero(self._minutes).tolist()}
        nearly_all = _NEARLY_ALL * max(prizes.values())
        return sorted(prizes, key=lambda day: (self._is_taken(day), min(prizes[day], nearly_all)), reverse=True)

    def _is_taken(self, day: int) -> bool:
        booked = (self._options[number].candidate.booked for number in np.flatnonzero(self._problem.allowed[day]))
        return any(booked) or self._trip.outings[day].clock.date in self._trip.behind


def _length(option: Option) -> int:
    """The minutes that a sight takes of a day; none for food and drink."""
    is_treat = option.candidate.role == Role.TREAT and option.candidate.need == Need.OFFERED
    return 0 if option.window.meal or is_treat else option.window.minutes + SETTLING_MINUTES
