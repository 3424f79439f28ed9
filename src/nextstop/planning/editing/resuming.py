"""Planning again from here and now: what is done stays, and the days shrink to what is left of them."""

import math
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, date, datetime
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from nextstop.core.arguments import several
from nextstop.core.errors import RequestError
from nextstop.geo.streets.network import Mode
from nextstop.geo.travel import travel_path
from nextstop.messages import Why, verbatim
from nextstop.messages.sentences import checked
from nextstop.planning.days import Outing
from nextstop.planning.destination import Destination
from nextstop.planning.itinerary import Break, Day, Itinerary, Point, Skipped, Stop
from nextstop.planning.request import PlanRequest
from nextstop.ranking.request import checked_position, checked_time


def resume(
    outings: list[Outing], request: PlanRequest, here: Point | None, destination: Destination
) -> tuple[list[Outing], dict[date, Day]]:
    """The outings from now on, of which past ones have no minutes, and the days of the previous plan until now."""
    if several(request.missed) and request.previous is None:
        raise RequestError("`missed` names stops of a previous plan. Give that plan as `previous`.")
    if request.now is None and request.previous is None and here is None:
        return outings, {}
    now = checked_time(request.now or "now", destination.zone, "now")
    if not isinstance(now, datetime):
        raise RequestError("`now` needs a date and a time, such as 2027-04-03T14:00.")
    previous = days_of(request.previous, "previous", destination.zone)
    planned = {stop.place_id for day in previous for stop in day.stops}
    ids = destination.places.ids
    missed = {each if str(each) in planned else ids[destination.place(each)] for each in several(request.missed)}
    begun = [day for day in previous if day.depart.timestamp() <= now.timestamp()]
    behind = {day.date: _until(day, now, missed, moved_on=here is not None) for day in begun}
    left = []
    for outing in outings:
        minute, done = math.ceil(outing.clock.minute(now)), behind.get(outing.clock.date)
        if minute < outing.last and (minute >= outing.first or now.date() == outing.clock.date):
            outing = _after(outing, done) if done else outing
            outing, here = replace(outing, start=here or outing.start), None
        left.append(replace(outing, first=max(minute, outing.first)))
    if here is not None:
        raise RequestError(f"`here` needs a `now` within one of the trip's days, and it is {now:%Y-%m-%d %H:%M}.")
    return left, behind


def restored(saved: Mapping[str, Any], destination: Destination, mode: Mode) -> Itinerary:
    """A plan from what its `to_dict` gave, so that it can be exported."""
    skipped = [
        Skipped(each["place_id"], each.get("why") or verbatim(each["reason"]), each["name"])
        for each in saved["skipped"]
    ]
    draw = partial(travel_path, mode=mode, streets=destination.streets)
    return Itinerary(
        days_of(saved, "plan", destination.zone), skipped, _why(saved, "notes"), destination.zone.key, draw
    )


def _why(fields: Any, words: str) -> list[Why]:
    """A plan saved before sentences had codes holds only their words."""
    return checked(fields["why"]) if "why" in fields else [verbatim(str(text)) for text in fields[words]]


def _without(name: str, fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if key != name}


def _after(outing: Outing, done: Day) -> Outing:
    """From the last stop done, once it and any break are over."""
    ends = [stop.leave for stop in done.stops] + [pause.end for pause in done.breaks]
    first = max([outing.first, *(math.ceil(outing.clock.minute(end)) for end in ends)])
    start = Point(done.stops[-1].lat, done.stops[-1].lon, done.stops[-1].name) if done.stops else outing.start
    eaten = [stop.meal for stop in done.stops] + [pause.meal for pause in done.breaks]
    return replace(outing, first=first, start=start, eaten=frozenset(filter(None, eaten)))


def _until(day: Day, now: datetime, missed: set[object], moved_on: bool) -> Day:
    """A visit or a meal that is under way runs its course, unless the visitor has moved on."""

    def cut(moment: datetime) -> datetime:
        return min(moment, now, key=datetime.timestamp) if moved_on else moment

    begun = [stop for stop in day.stops if stop.arrive.astimezone(UTC) < now and stop.place_id not in missed]
    stops = [replace(stop, leave=cut(stop.leave), done=True) for stop in begun]
    breaks = [replace(pause, end=cut(pause.end)) for pause in day.breaks if pause.begin.astimezone(UTC) < now]
    return replace(day, stops=stops, breaks=breaks)


def days_of(plan: Any, name: str, zone: ZoneInfo) -> list[Day]:
    """Of a plan that was given back as the option `name`."""

    def timed(fields: Any, *names: str) -> dict[str, Any]:
        return {**fields, **{name: datetime.fromisoformat(fields[name]).astimezone(zone) for name in names}}

    def placed(fields: Any) -> dict[str, Any]:
        lat, lon = checked_position((fields["lat"], fields["lon"])) or (0.0, 0.0)
        return {**fields, "lat": lat, "lon": lon, "name": fields["name"] and str(fields["name"])}

    def stop(fields: Any) -> Stop:
        texts: dict[str, Any] = {"place_id": str(fields["place_id"]), "why": _why(fields, "reasons")}
        texts["meal"] = fields["meal"] and str(fields["meal"])
        return Stop(**_without("reasons", timed(placed(fields), "arrive", "leave") | texts))

    def day(fields: Any) -> Day:
        parts: dict[str, Any] = {
            "date": date.fromisoformat(fields["date"]),
            "why": _why(fields, "notes"),
            "stops": list(map(stop, fields["stops"])),
            "breaks": [Break(**timed(pause, "begin", "end")) for pause in fields["breaks"]],
            **{end: Point(**placed(fields[end])) for end in ("start", "end")},
        }
        return Day(**_without("notes", timed(fields, "back", "depart") | parts))

    if plan is None:
        return []
    try:
        return list(map(day, (plan.to_dict() if isinstance(plan, Itinerary) else plan)["days"]))
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        mend = "Give one as it was returned, or as `json.load` reads a saved one."
        raise RequestError(f"`{name}` is not a plan ({error!r}). {mend}") from None
