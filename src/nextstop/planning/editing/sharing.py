"""A plan as a companion sees it: where it goes and when, and nothing of its owner."""

from dataclasses import replace
from typing import Any

from nextstop.core.places import Places
from nextstop.geo.legs import Leg, Point
from nextstop.messages import say
from nextstop.planning.editing.document import Document, Json, request_from
from nextstop.planning.itinerary import Day, Itinerary, Passage, Stop
from nextstop.planning.outings import hours_of
from nextstop.planning.reading import itinerary_from

_SHARED_OPTIONS = ("first_day", "days", "from", "until", "mode", "pace", "lunch", "dinner")
# Other reasons and notes tell of the owner's visits, taste and needs.
_SHARED_REASONS = ("meal", "booked", "outside_only", "closed_outside_only")
_SHARED_NOTES = (
    "no_meal", "nothing_planned", "end_too_far", "end_days_away", "journey_out_of_reach",
    "untimed_ferry", "no_timetable", "timetable_assumed", "timetable_lacking",
)  # fmt: skip
_BLURRED = 2  # decimals of a degree, which is about a kilometre


def as_shared(document: Document, places: Places) -> Document:
    """Without ticks, stars, reasons, what was left out, where the owner went on from, and unlisted places."""
    plan = itinerary_from(document.plan)
    days = [_day(day, places) for day in plan.days]
    return Document(_request(document.request, days), Itinerary(days, [], [], plan.timezone).to_dict(), None)


def _day(day: Day, places: Places) -> Day:
    def is_private(point: Point) -> bool:
        """A bare position is often a phone's, at home. A flat can have the position of the shop below it."""
        listed = ((places.lat == point.lat) & (places.lon == point.lon) & places.listed).nonzero()[0].tolist()
        return not any(point.name in (None, places.label(place)) for place in listed)

    def blurred(point: Point) -> Point:
        return Point(round(point.lat, _BLURRED), round(point.lon, _BLURRED)) if is_private(point) else point

    def is_shown(stop: Stop) -> bool:
        return (place := places.ids.find(stop.place_id)) is None or bool(places.listed[place])

    stops = list(filter(is_shown, day.stops))
    passages = [replace(each, start=blurred(each.start), end=blurred(each.end)) for each in day.booked_journeys]
    start, end = blurred(day.start), blurred(day.end)
    shown = [start, end, *(stop.point for stop in stops), *(at for each in passages for at in (each.start, each.end))]

    def legs(way: list[Leg]) -> list[Leg]:
        """A way that begins or ends anywhere else would give that spot away, as would a car left there."""
        ends = [Point(*leg.path[at], name) for leg in way for at, name in ((0, leg.from_), (-1, leg.to))]
        ends = [ends[0], ends[-1]] if any(leg.is_ride for leg in way) else ends
        return way if all(any(_is_at(end, point) for point in shown) for end in ends) else []

    return replace(
        day,
        stops=[replace(stop, why=_reasons(stop), stars=None, done=False, legs=legs(stop.legs)) for stop in stops],
        start=start,
        end=end,
        why=[why for why in day.why if why["code"] in _SHARED_NOTES],
        legs_back=legs(day.legs_back),
        booked_journeys=[replace(each, legs=legs(each.legs)) for each in passages],
        resumed=None,
    )


def _reasons(stop: Stop) -> list[Any]:
    return [why for why in stop.why if why["code"] in _SHARED_REASONS] or [say("shared")]


def _is_at(end: Point, point: Point) -> bool:
    return end.name in (None, point.name) and max(abs(end.lat - point.lat), abs(end.lon - point.lon)) < 2e-5


def _request(request: Json, days: list[Day]) -> Json:
    """Enough for a companion to change the plan, or to plan again."""
    zone, own = days[0].depart.tzinfo, {}
    hours = hours_of(request_from(request, ""), [day.date for day in days], zone)  # type: ignore[arg-type]
    for day, (clock, first, last) in zip(days, hours, strict=True):
        times = {name: f"{clock.moment(minute):%H:%M}" for name, minute in (("from", first), ("until", last))}
        own[str(day.date)] = times | {"start": list(day.start[:2]), "end": list(day.end[:2])}
    shared = {name: request[name] for name in _SHARED_OPTIONS if name in request}
    if booked := [_as_booked(each) for day in days for each in day.booked_journeys]:
        shared["booked_journeys"] = booked
    return shared | {"start": list(days[0].start[:2]), "first_day": str(days[0].date), "per_day": own}


def _as_booked(passage: Passage) -> Json:
    ends = {"start": list(passage.start[:2]), "end": list(passage.end[:2])}
    times = {"depart": passage.depart.isoformat(), "arrive": passage.arrive.isoformat()}
    return ends | times | {"name": passage.name, "early_minutes": passage.early_minutes}
