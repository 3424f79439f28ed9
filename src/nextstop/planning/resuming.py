"""Going on from here and now: what lies behind stays, and the days shrink to what is left of them."""

from dataclasses import replace
from datetime import date, datetime
from typing import NamedTuple

from nextstop.core.arguments import several
from nextstop.core.errors import RequestError
from nextstop.geo.legs import Point
from nextstop.planning.days import Outing
from nextstop.planning.destination import Destination
from nextstop.planning.itinerary import Day, Resumed, Stop
from nextstop.planning.outings import moment_of
from nextstop.planning.reading import days_of
from nextstop.planning.request import PlanRequest

VEHICLES = ("cycle", "drive")


class SoFar(NamedTuple):
    """How far a trip has come."""

    now: datetime
    behind: dict[date, Day]  # each day that has begun, up to now
    here: Point | None = None
    held: tuple[Stop, ...] = ()  # stops ahead that keep their time
    settled: frozenset[str] = frozenset()  # further places that are not to be planned


def so_far_of(request: PlanRequest, here: Point | None, destination: Destination) -> SoFar | None:
    """From `previous`, whose stops so far count as done unless they are `missed`."""
    if several(request.missed) and request.previous is None:
        raise RequestError("`missed` names stops of a previous plan. Give that plan as `previous`.")
    if request.now is None and request.previous is None and here is None:
        return None
    now = moment_of(request.now or "now", "now", destination.zone)
    previous = days_of(request.previous, "previous", destination.zone)
    planned = {stop.place_id for day in previous for stop in day.stops}
    ids = destination.places.ids
    missed = {each if str(each) in planned else ids[destination.place(each)] for each in several(request.missed)}
    behind = {}
    for day in (past_of(day, now) for day in previous if day.depart.timestamp() <= now.timestamp()):
        day = replace(day, stops=[replace(stop, done=True) for stop in day.stops if stop.place_id not in missed])
        behind[day.date] = moved_on(day, now) if here else day
    return SoFar(now, behind, here)


def has_begun(stop: Stop, now: datetime) -> bool:
    return stop.arrive.timestamp() < now.timestamp() or (stop.done and stop.leave.timestamp() <= now.timestamp())


def past_of(day: Day, now: datetime) -> Day:
    """The day with only what has begun. A visit, a meal or a journey that is under way runs its course."""
    return replace(
        day,
        stops=[stop for stop in day.stops if has_begun(stop, now)],
        breaks=[pause for pause in day.breaks if pause.begin.timestamp() < now.timestamp()],
        booked_journeys=[each for each in day.booked_journeys if each.depart.timestamp() < now.timestamp()],
    )


def moved_on(past: Day, now: datetime) -> Day:
    """With whatever was under way ended."""

    def cut(moment: datetime) -> datetime:
        return min(moment, now, key=datetime.timestamp)

    stops = [replace(stop, leave=cut(stop.leave)) for stop in past.stops]
    return replace(past, stops=stops, breaks=[replace(pause, end=cut(pause.end)) for pause in past.breaks])


def resume(days: list[Outing], so_far: SoFar) -> list[Outing]:
    """The days from now on, of which past ones have no minutes. Notes `here` on the day of `so_far` that it is in."""
    now, here, left = so_far.now, so_far.here, []
    for day in days:
        minute, past = day.clock.whole_minute(now), so_far.behind.get(day.clock.date)
        if minute < day.last and (minute >= day.first or now.date() == day.clock.date):
            day = after(day, past) if past else day
            if here:
                day = replace(day, start=here, vehicle=None)
                if past:
                    so_far.behind[past.date] = replace(past, resumed=Resumed(here, now))
            here = None
        ahead = tuple(each for each in day.passages if each.depart.timestamp() >= now.timestamp())
        if gone := [each for each in day.passages if each not in ahead and not (past and past.booked_journeys)]:
            day = replace(day, start=gone[-1].end, first=max(day.first, day.clock.whole_minute(gone[-1].arrive)))
        left.append(replace(day, first=max(minute, day.first), passages=ahead))
    if here is not None:
        raise RequestError(f"`here` needs a `now` within one of the trip's days, and it is {now:%Y-%m-%d %H:%M}.")
    return left


def after(day: Outing, past: Day) -> Outing:
    """From where the traveller last was, once that visit and any break are over."""
    minute = day.clock.whole_minute
    # When the traveller is free, where, and whether the vehicle stands there.
    marks = [
        (minute(stop.leave), stop.rest_minutes, stop.point, any(leg.mode in VEHICLES for leg in stop.legs))
        for stop in past.stops
    ]
    marks += [(minute(each.arrive), 0, each.end, True) for each in past.booked_journeys]
    if past.resumed:
        at_a_stop = any(past.resumed.point[:2] == stop.point[:2] for stop in past.stops)
        marks.append((minute(past.resumed.at), 0, past.resumed.point, not at_a_stop))
    marks.sort(key=lambda mark: mark[0])
    free = [left + rest for left, rest, *_ in marks[-1:]] + [minute(pause.end) for pause in past.breaks]
    eaten = [stop.meal for stop in past.stops] + [pause.meal for pause in past.breaks]
    return replace(
        day,
        first=max(free, default=day.first),
        start=marks[-1][2] if marks else day.start,
        vehicle=next((point for *_, point, parked in reversed(marks) if parked), day.start),
        eaten=frozenset(filter(None, eaten)),
    )
