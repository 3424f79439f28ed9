"""Why a place is not in the plan."""

from datetime import date, timedelta

from nextstop.geo.hours import DAY_MINUTES
from nextstop.messages import Why, say
from nextstop.places.caveats import why_shut
from nextstop.planning.candidates import Candidate, Need, Windows
from nextstop.planning.days import Outing
from nextstop.planning.destination import Destination
from nextstop.planning.journeys import NO_WAY, Journeys, easy_minutes
from nextstop.planning.trip import Trip

_CROWDED_OUT = {
    Need.BOOKED: "booking_clashes",
    Need.MUST: "no_time_for_must_see",
    Need.BOOKMARKED: "no_room",
    Need.OFFERED: "others_are_better",
}


class Skipping:
    def __init__(self, trip: Trip, destination: Destination, windows: Windows, journeys: Journeys) -> None:
        self._trip, self._destination, self._windows, self._journeys = trip, destination, windows, journeys
        self._outings = [outing for outing in trip.outings if outing.minutes]

    def reason(self, candidate: Candidate, of_its_kind: int) -> Why:
        """`of_its_kind` is how many like it are in the plan."""
        windows = self._windows[candidate]
        if not self._outings:
            return say("trip_is_over")
        if not any(windows):
            return self._unbookable(candidate) if candidate.booked else self._shut(candidate)
        if not any(self._journeys.in_time(candidate, windows)):
            return self._too_far(candidate)
        reason = say(_CROWDED_OUT[candidate.need])
        if candidate.need == Need.OFFERED and of_its_kind >= (candidate.kind.most_a_day or NO_WAY) * len(self._outings):
            reason = say("for_variety", count=of_its_kind, kind=candidate.kind.name)
        elif candidate.need == Need.OFFERED and (there := self._both_ways(candidate)[0]) > easy_minutes(self._trip):
            reason = say("nearer_are_better", minutes=there, mode=self._trip.mode)
        closed = [] if candidate.booked else self._closed_days(candidate)
        return say("closed_and", closed=self._closed_on(candidate, closed), otherwise=reason) if closed else reason

    def _shut(self, candidate: Candidate) -> Why:
        days = [outing.clock.date for outing in self._outings]
        if candidate.place is not None and all(self._windows.is_shut(candidate, day) for day in days):
            return why_shut(self._destination.places, candidate.place, days[0])
        if len(closed := self._closed_days(candidate)) == len(self._outings):
            return self._closed_on(candidate, closed)
        outing = next(outing for outing in self._outings if outing.clock.date not in closed)
        stretches = self._windows.opening(candidate, outing)
        spans = list(dict.fromkeys(_from_to(outing, opens, closes) for opens, closes, _ in stretches))
        hours = say("hours_known" if all(sure for *_, sure in stretches) else "hours_assumed", spans=spans)
        needs_daylight = candidate.kind.needs_daylight and candidate.need == Need.OFFERED
        return say(
            "daylight_too_short" if needs_daylight else "hours_too_short", hours=hours, minutes=candidate.minutes
        )

    def _unbookable(self, candidate: Candidate) -> Why:
        assert candidate.booked
        at = candidate.booked.isoformat()
        for outing in self._outings:
            if outing.first <= (minute := outing.clock.minute(candidate.booked)) <= outing.last:
                if any(opens <= minute < closes for opens, closes, _ in self._windows.opening(candidate, outing)):
                    return say("booking_overruns", at=at, minutes=candidate.minutes)
                return say("booked_when_closed", at=at)
        return say("booked_outside_trip", at=at)

    def _too_far(self, candidate: Candidate) -> Why:
        (there, back), mode = self._both_ways(candidate), self._trip.mode
        if NO_WAY in (there, back):
            return say("no_way", mode=mode)
        if candidate.booked:
            return say("booked_too_far", at=candidate.booked.isoformat(), mode=mode)
        if there <= easy_minutes(self._trip):
            return say("no_time_with_travel", minutes=candidate.minutes)
        return say("days_away", mode=mode) if there > DAY_MINUTES else say("too_far", minutes=there, mode=mode)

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

    def _closed_on(self, candidate: Candidate, days: list[date]) -> Why:
        def shut(day: date) -> bool:
            return candidate.place is not None and not self._destination.opening_times.spans(candidate.place, day)

        weekly = list(dict.fromkeys(day.weekday() for day in days))
        every_week = all(shut(day + timedelta(weeks=weeks)) for day in days for weeks in (-1, 1, 2))
        if every_week and not all(shut(days[0] + timedelta(days=later)) for later in range(7)):
            return say("closed_weekly", weekdays=weekly)
        if len(days) > 2 and len(days) == len(self._outings):
            return say("closed_between", first=str(days[0]), last=str(days[-1]))
        return say("closed_on", days=list(map(str, days)))


def _from_to(outing: Outing, opens: int, closes: int) -> str:
    return "/".join(outing.clock.moment(minute).isoformat() for minute in (opens, closes))
