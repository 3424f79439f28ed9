"""From the solver's order of visits to a day with times."""

from dataclasses import replace

from nextstop.planning.days import Outing
from nextstop.planning.itinerary import Break, Day, Point, Stop
from nextstop.planning.journeys import BY, NO_WAY, Journeys
from nextstop.planning.options import Option
from nextstop.planning.trip import Trip
from nextstop.planning.wishes import Wish


def day_of(outing: Outing, tour: list[Option], meals: list[str], trip: Trip, journeys: Journeys) -> Day:
    """Each visit is as early as it can be, and the day begins no earlier than its first visit needs."""
    moment, done = outing.clock.moment, trip.behind.get(outing.clock.date)
    if not outing.minutes:
        past = moment(outing.last)
        return done or Day(outing.clock.date, [], past, past, outing.start, outing.end, 0, [], ["This day is over."])
    if all(option.is_break for option in tour):
        tour, meals = [], []
    stops, breaks = list[Stop](), list[Break]()
    here: Wish | Point = outing.start  # a break is taken on the way, so journeys count from the last stop
    passing, minute, depart, on_the_way = here, outing.first, None, 0
    for wish, window, is_break in tour:
        leg = journeys.minutes(passing, wish)
        begins = max(minute + leg, window.opens)
        times = moment(begins), moment(begins + window.minutes)
        depart = begins - leg if depart is None else depart
        passing, minute, on_the_way = wish, begins + window.minutes, on_the_way + leg
        if is_break:
            breaks.append(Break(window.meal or "", *times))
            continue
        travel = min(on_the_way, journeys.minutes(here, wish))
        reasons = [window.meal] * bool(window.meal) + (wish.reasons or [_plain_reason(travel, trip)])
        details = wish.place_id, wish.name, wish.category, wish.lat, wish.lon
        stops.append(Stop(*details, *times, travel, window.sure or None, reasons, wish.stars, window.meal))  # type: ignore[arg-type]
        here, on_the_way, minute = wish, 0, minute + trip.pace.rest
    end, notes = outing.end, []
    if (leg := journeys.minutes(passing, end)) == NO_WAY:
        end, leg = outing.start, 0
        notes.append(f"No street leads from this day's start to its end {BY[trip.mode]}. Give another end.")
    elif minute + leg > outing.last:
        notes.append(f"The way to this day's end takes {leg} minutes {BY[trip.mode]}, which is more than the day has.")
    elif not stops:
        notes.append("No place that is left is open and within reach on this day.")
    eaten = {option.window.meal for option in tour}
    notes += [f"No {meal} fits into this day." for meal in meals if meal not in eaten]
    home = min(on_the_way + leg, journeys.minutes(here, end))
    back, depart = moment(minute + leg), outing.first if depart is None else depart
    day = Day(outing.clock.date, stops, back, moment(depart), outing.start, end, home, breaks, notes)
    if done is None or not done.stops:
        return day
    return replace(day, stops=done.stops + stops, breaks=done.breaks + breaks, depart=done.depart, start=done.start)


def _plain_reason(travel: int, trip: Trip) -> str:
    return "on the way" if travel <= 10 else f"within reach {BY[trip.mode]}"
