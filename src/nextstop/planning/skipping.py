"""Why a place is not in the plan."""

from datetime import date, timedelta

from nextstop.geo.hours import DAY_MINUTES
from nextstop.planning.candidates import Candidate, Need, Windows
from nextstop.planning.days import Outing
from nextstop.planning.destination import Destination
from nextstop.planning.journeys import BY, EASY_MINUTES, NO_WAY, Journeys
from nextstop.planning.trip import Trip

_WEEKDAYS = ("Mondays", "Tuesdays", "Wednesdays", "Thursdays", "Fridays", "Saturdays", "Sundays")
_CROWDED_OUT = {
    Need.BOOKED: "it clashes with another booking",
    Need.MUST: "no time is left beside the bookings and other must-sees",
    Need.BOOKMARKED: "the days have no room for it beside the other stops",
    Need.OFFERED: "other places make better use of the time",
}


class Skipping:
    def __init__(self, trip: Trip, destination: Destination, windows: Windows, journeys: Journeys) -> None:
        self._trip, self._destination, self._windows, self._journeys = trip, destination, windows, journeys
        self._outings = [outing for outing in trip.outings if outing.minutes]

    def reason(self, candidate: Candidate, of_its_kind: int) -> str:
        """`of_its_kind` is how many like it are in the plan."""
        windows = self._windows[candidate]
        if not self._outings:
            return "the trip is over"
        if not any(windows):
            return self._unbookable(candidate) if candidate.booked else self._shut(candidate)
        if not any(self._journeys.in_time(candidate, windows)):
            return self._too_far(candidate)
        reason = _CROWDED_OUT[candidate.need]
        if candidate.need == Need.OFFERED and of_its_kind >= (candidate.kind.most_a_day or NO_WAY) * len(self._outings):
            reason = f"left out for variety, as the plan has {of_its_kind} of its kind ({candidate.kind.name})"
        elif (
            candidate.need == Need.OFFERED and (there := self._both_ways(candidate)[0]) > EASY_MINUTES[self._trip.mode]
        ):
            reason = f"{there} minutes away {BY[self._trip.mode]}, and nearer places make better use of the time"
        closed = [] if candidate.booked else self._closed_days(candidate)
        return f"{self._closed_on(candidate, closed)}; on the other days, {reason}" if closed else reason

    def _shut(self, candidate: Candidate) -> str:
        if len(closed := self._closed_days(candidate)) == len(self._outings):
            return self._closed_on(candidate, closed)
        outing = next(outing for outing in self._outings if outing.clock.date not in closed)
        stretches = self._windows.opening(candidate, outing)
        known = "open" if all(sure for *_, sure in stretches) else "taken to be open"
        times = " and ".join(dict.fromkeys(_from_to(outing, opens, closes) for opens, closes, _ in stretches))
        dark = " in daylight" * (candidate.kind.needs_daylight and candidate.need == Need.OFFERED)
        return f"{known} {times}, which leaves no {candidate.minutes} minutes{dark} within the day's hours"

    def _unbookable(self, candidate: Candidate) -> str:
        assert candidate.booked
        booked = f"booked for {candidate.booked:%Y-%m-%d %H:%M}"
        for outing in self._outings:
            if outing.first <= (minute := outing.clock.minute(candidate.booked)) <= outing.last:
                if any(opens <= minute < closes for opens, closes, _ in self._windows.opening(candidate, outing)):
                    return f"{booked}, and its {candidate.minutes} minutes would run past that day's `until`"
                return f"{booked}, when it is closed"
        return f"{booked}, which is outside the hours of the trip's days; widen that day's `from` or `until`"

    def _too_far(self, candidate: Candidate) -> str:
        (there, back), by = self._both_ways(candidate), BY[self._trip.mode]
        if NO_WAY in (there, back):
            return f"no street leads there {by}; it may need a ferry"
        if candidate.booked:
            return f"booked for {candidate.booked:%Y-%m-%d %H:%M}, with too little time to get there and back {by}"
        if there <= EASY_MINUTES[self._trip.mode]:
            return f"its hours and the day's leave no {candidate.minutes} minutes for it, with the way there and back"
        span = "more than a day" if there > DAY_MINUTES else f"{there} minutes"
        return f"{span} away {by}: too far to get there and back within its hours and the day's"

    def _both_ways(self, candidate: Candidate) -> tuple[int, int]:
        minutes = self._journeys.minutes
        return min(
            ((minutes(outing.start, candidate), minutes(candidate, outing.end)) for outing in self._outings), key=sum
        )

    def _closed_days(self, candidate: Candidate) -> list[date]:
        days = zip(self._trip.outings, self._windows[candidate], strict=True)
        return [
            day.clock.date for day, fits in days if day.minutes and not (fits or self._windows.opening(candidate, day))
        ]

    def _closed_on(self, candidate: Candidate, days: list[date]) -> str:
        def shut(day: date) -> bool:
            return candidate.place is not None and not self._destination.timetable.spans(candidate.place, day)

        weekly = {day.weekday(): day for day in days}
        every_week = all(shut(day + timedelta(weeks=weeks)) for day in days for weeks in (-1, 1, 2))
        if every_week and not all(shut(days[0] + timedelta(days=later)) for later in range(7)):
            return "closed on " + " and ".join(_WEEKDAYS[weekday] for weekday in weekly)
        if len(days) > 2 and len(days) == len(self._outings):
            return f"closed from {days[0]} to {days[-1]}"
        return "closed on " + " and ".join(map(str, days))


def _from_to(outing: Outing, opens: int, closes: int) -> str:
    return f"{outing.clock.moment(opens):%H:%M}–{outing.clock.moment(closes):%H:%M}"
