"""From the solver's order of visits to a day with times."""

from dataclasses import replace
from itertools import pairwise

from nextstop.messages import Why, say
from nextstop.planning.candidates import Candidate
from nextstop.planning.days import Outing
from nextstop.planning.itinerary import Break, Day, Point, Stop
from nextstop.planning.journeys import Journeys
from nextstop.planning.options import Option
from nextstop.planning.trip import Trip


def day_of(outing: Outing, tour: list[Option], meals: list[str], trip: Trip, journeys: Journeys) -> Day:
    moment, done = outing.clock.moment, trip.behind.get(outing.clock.date)
    if not outing.minutes:
        past = moment(outing.last)
        return done or Day(outing.clock.date, [], past, past, outing.start, outing.end, 0, [], [say("day_is_over")])
    if all(option.is_break for option in tour):
        tour, meals = [], []
    stops, breaks = list[Stop](), list[Break]()
    here: Candidate | Point = outing.start  # a break is taken on the way, so journeys count from the last stop
    passing, minute, depart, on_the_way = here, outing.first, None, 0
    for (candidate, window, is_break), begins in zip(tour, _beginnings(outing, tour, trip, journeys), strict=True):
        leg = journeys.minutes(passing, candidate)
        times = moment(begins), moment(begins + window.minutes)
        depart = begins - leg if depart is None else depart
        passing, minute, on_the_way = candidate, begins + window.minutes, on_the_way + leg
        if is_break:
            breaks.append(Break(window.meal or "", *times))
            continue
        travel = min(on_the_way, journeys.minutes(here, candidate))
        meal = [say("meal", meal=window.meal)] if window.meal else []
        why = meal + (candidate.why or [_plain_reason(travel, trip)])
        details = candidate.place_id, candidate.name, candidate.category, candidate.lat, candidate.lon
        stops.append(Stop(*details, *times, travel, window.sure or None, why, candidate.stars, window.meal))  # type: ignore[arg-type]
        here, on_the_way, minute = candidate, 0, minute + trip.pace.rest
    end, notes, leg = outing.end, list(outing.notes), journeys.minutes(passing, outing.end)
    if minute + leg > outing.last:
        notes.append(say("end_too_far", minutes=leg, mode=trip.mode))
    elif not stops:
        notes.append(say("nothing_left"))
    eaten = {option.window.meal for option in tour}
    notes += [say("no_meal", meal=meal) for meal in meals if meal not in eaten]
    home = min(on_the_way + leg, journeys.minutes(here, end))
    back, depart = moment(minute + leg), outing.first if depart is None else depart
    day = Day(outing.clock.date, stops, back, moment(depart), outing.start, end, home, breaks, notes)
    if done is None or not done.stops:
        return day
    return replace(day, stops=done.stops + stops, breaks=done.breaks + breaks, depart=done.depart, start=done.start)


def _beginnings(outing: Outing, tour: list[Option], trip: Trip, journeys: Journeys) -> list[int]:
    """Each visit is as early as it can be, except that the day sets out later rather than wait in the morning."""
    spots: list[Candidate | Point] = [outing.start, *(option.candidate for option in tour)]
    stays = [0, *(option.stay(trip) for option in tour)]
    steps = [stay + journeys.minutes(*leg) for stay, leg in zip(stays, pairwise(spots), strict=False)]
    begins = [outing.first]
    for option, step in zip(tour, steps, strict=True):
        begins.append(max(begins[-1] + step, option.window.opens))
    del begins[0]
    morning = next((number for number, option in enumerate(tour) if option.window.meal), len(tour) - 1)
    for number in reversed(range(morning)):
        begins[number] = min(tour[number].window.latest, begins[number + 1] - steps[number + 1])
    return begins


def _plain_reason(travel: int, trip: Trip) -> Why:
    return say("on_the_way") if travel <= 15 else say("within_reach", mode=trip.mode)
