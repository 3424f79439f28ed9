"""A place as one trip sees it, and the times at which it could be visited."""

from calendar import MONDAY
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from enum import IntEnum
from typing import NamedTuple

from nextstop.core.kinds import BAR, Kind, Role
from nextstop.geo.hours import DAY_MINUTES, OPEN, UNKNOWN_DAY, assumed
from nextstop.messages import Why
from nextstop.planning.days import Outing
from nextstop.planning.destination import Destination
from nextstop.planning.trip import Trip

BREAK_MINUTES = 45
_DINNER_LINGERING = 1.25


class Need(IntEnum):
    OFFERED = 0
    BOOKMARKED = 1
    MUST = 2
    BOOKED = 3


@dataclass(eq=False)
class Candidate:
    place: int | None  # None for a bookmark that matches no place
    place_id: str
    name: str | None
    category: str | None
    lat: float
    lon: float
    kind: Kind
    minutes: int
    need: Need = Need.OFFERED
    worth: float = 0.0  # of a minute there; 1 at the visitor's best sight
    stars: float | None = None
    why: list[Why] = field(default_factory=list)
    booked: datetime | None = None
    as_sight: bool = False  # whatever its kind, as its category was asked for
    ruled_out: frozenset[date] = frozenset()  # days on which the operator does not have it offered

    @property
    def role(self) -> Role:
        return Role.SIGHT if self.as_sight else self.kind.role


def tells_of_passing(why: list[Why]) -> bool:
    """Whether a stop with these reasons is shut and only looked at, so that the hours of its doors do not matter."""
    return any(each["code"] == "closed_outside_only" for each in why)


class Window(NamedTuple):
    opens: int  # the first and the last minute, on the day's clock, at which the visit may begin
    latest: int
    minutes: int
    sure: bool  # that the place is open
    meal: str | None = None
    likely_shut: bool = False  # so that another day is better


class Windows:
    """When each candidate could be visited on each of a trip's days, travel aside."""

    def __init__(self, trip: Trip, destination: Destination) -> None:
        self._trip, self._destination = trip, destination
        self._known: dict[object, list[list[Window]]] = {}
        self._first, self._last = min(each.first for each in trip.outings), max(each.last for each in trip.outings)
        self._daylight = [self._daylight_of(outing) for outing in trip.outings]
        self._shut = {each.clock.date: destination.places.shut_on(each.clock.date) for each in trip.outings}
        self.meals = [self._meals_of(outing) for outing in trip.outings]

    def __getitem__(self, candidate: Candidate) -> list[list[Window]]:
        hours = None if candidate.place is None else self._destination.opening_times.wording(candidate.place)
        alike = (
            hours,
            tuple(self.is_shut(candidate, day) for day in self._shut),
            candidate.kind,
            candidate.minutes,
            candidate.need,
            candidate.as_sight,
            tells_of_passing(candidate.why),
            candidate.booked and candidate.booked.timestamp(),
        )
        if alike not in self._known:
            windows = [self._on(candidate, day) for day in range(len(self._trip.outings))]
            self._known[alike] = windows if hours else self._sparing_mondays(candidate, windows)
        return self._known[alike]

    def is_shut(self, candidate: Candidate, day: date) -> bool:
        """On one of the trip's days, whatever its hours. A booking is the visitor's word that it is not."""
        if day in candidate.ruled_out:
            return True
        return candidate.place is not None and not candidate.booked and bool(self._shut[day][candidate.place])

    def opening(self, candidate: Candidate, outing: Outing) -> list[tuple[int, int, bool]]:
        """From when to when the place is open, or assumed to be, and whether that is sure. Midnight is no break."""
        clock, stretches = outing.clock, list[tuple[int, int, bool]]()
        if self.is_shut(candidate, clock.date):
            return []
        for later in (0, 1) if outing.last > clock.latest(DAY_MINUTES) else (0,):
            day = clock.date + timedelta(days=later)
            place = None if tells_of_passing(candidate.why) else candidate.place
            spans = UNKNOWN_DAY if place is None else self._destination.opening_times.spans(place, day)
            for start, end, state in spans if candidate.booked else assumed(spans, candidate.kind.hours):
                opens, closes = clock.earliest(start + later * DAY_MINUTES), clock.latest(end + later * DAY_MINUTES)
                if stretches and stretches[-1][1] >= opens and stretches[-1][2] == (state == OPEN):
                    opens = stretches.pop()[0]
                if opens < closes:
                    stretches.append((opens, closes, state == OPEN))
        return stretches

    def _sparing_mondays(self, candidate: Candidate, windows: list[list[Window]]) -> list[list[Window]]:
        """For a place without hours. Where another day will do, Monday is left only to what was asked for."""
        days = [
            (outing.clock.date.weekday() == MONDAY, fits)
            for outing, fits in zip(self._trip.outings, windows, strict=True)
        ]
        if not candidate.kind.often_shut_on_mondays or not any(fits for is_monday, fits in days if not is_monday):
            return windows
        return [
            [each._replace(likely_shut=True) for each in fits if candidate.need > Need.OFFERED] if is_monday else fits
            for is_monday, fits in days
        ]

    def _on(self, candidate: Candidate, day: int) -> list[Window]:
        outing, windows = self._trip.outings[day], []
        for opens, closes, sure in self.opening(candidate, outing) if outing.minutes else []:
            if candidate.booked:
                windows += self._booked(
                    candidate, day, opens, closes, sure, round(outing.clock.minute(candidate.booked))
                )
                continue
            if candidate.kind.role == Role.MEAL:
                for meal, (first, last) in self.meals[day].items():
                    lingering = _DINNER_LINGERING if meal == "dinner" else 1
                    windows += self._within(candidate, max(opens, first), closes, last, sure, lingering, meal)
            if candidate.need == Need.OFFERED:
                if candidate.role == Role.MEAL or (
                    candidate.role == Role.TREAT and candidate.kind.name == BAR.name and not sure
                ):
                    continue
                opens, closes = self._sensible(candidate, day, opens, closes)
            windows += self._within(candidate, opens, closes, closes, sure)
        return [
            each for each in windows if max(each.opens, outing.first) <= min(each.latest, outing.last - each.minutes)
        ]

    def _within(
        self,
        candidate: Candidate,
        opens: int,
        closes: int,
        latest: int,
        sure: bool,
        longer: float = 1,
        meal: str | None = None,
    ) -> list[Window]:
        leisurely = max(candidate.minutes, 5 * round(candidate.minutes * longer * self._trip.pace.lingering / 5))
        minutes = min(leisurely if longer * self._trip.pace.lingering > 1 else candidate.minutes, closes - opens)
        # Cut to the trip's hours, so that days which differ only outside them share one window.
        opens, latest = max(opens, self._first), min(latest, closes - minutes, self._last - minutes)
        return [Window(opens, latest, minutes, sure, meal)] if minutes >= candidate.minutes else []

    def _booked(self, candidate: Candidate, day: int, opens: int, closes: int, sure: bool, at: int) -> list[Window]:
        """A booking near closing time is cut short, and one at a restaurant near a meal's time is that meal."""
        if not opens <= at < closes:
            return []
        eaten = [meal for meal, (first, last) in self.meals[day].items() if first - 60 <= at <= last + 60]
        meal = eaten[0] if eaten and candidate.kind.role == Role.MEAL else None
        return [Window(at, at, min(candidate.minutes, closes - at), sure, meal)]

    def _sensible(self, candidate: Candidate, day: int, opens: int, closes: int) -> tuple[int, int]:
        """Open is not enough for what nobody asked for: no park after dark, no bar at noon, no café at night."""
        clock = self._trip.outings[day].clock
        if candidate.kind.needs_daylight:
            return max(opens, self._daylight[day][0]), min(closes, self._daylight[day][1])
        if candidate.role == Role.TREAT:
            closes = (
                closes if candidate.kind.name == BAR.name else min(closes, clock.latest(60 * candidate.kind.hours[1]))
            )
            return max(opens, clock.earliest(60 * candidate.kind.best_from)), closes
        return opens, closes

    def _daylight_of(self, outing: Outing) -> tuple[int, int]:
        """In whole half hours, so that the days of a trip mostly share it."""
        spans = self._destination.daylight(outing.start[:2], outing.clock.date)
        start, end, _ = max(spans, key=lambda span: span.end - span.start, default=(0, 0, 0))
        return outing.clock.earliest(-(-start // 30) * 30), outing.clock.latest(end // 30 * 30)

    def _meals_of(self, outing: Outing) -> dict[str, tuple[int, int]]:
        """The meals that fall within the day, and when each may begin."""
        clock = outing.clock
        times = {meal: (clock.earliest(first), clock.latest(last)) for meal, (first, last) in self._trip.meals.items()}
        return {
            meal: (first, last)
            for meal, (first, last) in times.items()
            if meal not in outing.eaten and max(first, outing.first) <= min(last, outing.last - 2 * BREAK_MINUTES)
        }
