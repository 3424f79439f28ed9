"""The operations of a trip that is under way. Only these change the past, and only by the traveller's own word."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import pairwise
from time import perf_counter
from typing import Any

from nextstop.core.arguments import several
from nextstop.core.errors import RequestError
from nextstop.core.progress import Progress
from nextstop.messages import say
from nextstop.planning.asking import candidate_of_stop
from nextstop.planning.editing.day_edit import DayEdit
from nextstop.planning.editing.document import request_as_json, request_from, spares_of
from nextstop.planning.editing.draft import PlanDraft, Refusal
from nextstop.planning.editing.operations import mark, take_out
from nextstop.planning.itinerary import Resumed, Stop
from nextstop.planning.outings import date_of, point_of
from nextstop.planning.planner import plan
from nextstop.planning.request import Where
from nextstop.planning.resuming import SoFar, after, has_begun, moved_on, past_of


def done(draft: PlanDraft, stop: str) -> None:
    """Tick a stop off. No time changes."""
    mark(draft, *draft.find(stop), done=True)


def not_done(draft: PlanDraft, stop: str) -> None:
    """Take a tick back."""
    mark(draft, *draft.find(stop), done=False)


def missed(draft: PlanDraft, stop: str) -> None:
    """Take out a stop that did not happen. It joins those left out, and can be added again."""
    number, found = draft.find(stop)
    draft.leave_out(candidate_of_stop(found, draft.destination), say("missed"))
    edit = DayEdit(draft, number)
    if not has_begun(found, draft.now):
        return take_out(edit, found)
    is_over, day = edit.is_finished or draft.is_over(number), draft.day(number)
    draft.set_day(number, replace(day, stops=[each for each in day.stops if each is not found]))
    if is_over:
        return None
    return take_out(DayEdit(draft, number, on_course=found is not edit.past.stops[-1]), found)


def go_on(draft: PlanDraft, done: Iterable[str] | None = None, here: Where | None = None) -> None:
    """Plan the rest of today from `here` and now, with the stops that are not ticked off or named as `done`."""
    for stop in several(done):
        mark(draft, *draft.find(stop), done=True)
    if (number := draft.today()) is None:
        raise Refusal("not_a_day_of_the_trip")
    day, now = draft.day(number), draft.now
    ticked = []
    for before, stop in pairwise([None, *day.stops]):
        if stop and stop.done:  # the way that was planned to it holds only if it was taken
            way = stop if before is None or before.done else replace(stop, travel_minutes=0, legs=[])
            ticked.append(
                way if has_begun(stop, now) else replace(way, arrive=now, leave=now, travel_minutes=0, legs=[])
            )
    past = moved_on(replace(past_of(day, now), stops=ticked), now)
    if here is None:
        point = after(draft.hours(number), past).start
    else:
        point = point_of(here, "here", draft.destination, draft.known())
    goal = next((each.start for each in day.booked_journeys[len(past.booked_journeys) :]), day.end)
    if not draft.trip.travel.journey(point, goal, now):
        raise Refusal("no_way_from_here", mode=draft.trip.mode)
    edit = DayEdit(draft, number, replace(past, resumed=Resumed(point, now)), on_course=False, lenient=True)
    edit.commit(*edit.settled(edit.at_once(edit.slots), anywhere=True), cause="too_late")


def replan(draft: PlanDraft, progress: Progress, options: Mapping[str, Any] | None = None) -> None:
    """Plan all that lies ahead afresh, with any `options` of `Guide.plan` changed. Pinned stops stay."""
    if not isinstance(options, Mapping | None):
        raise RequestError('`options` maps the options of a plan to their new values, as in {"pace": "relaxed"}.')
    destination, now, changes = draft.destination, draft.now, request_as_json(options or {})
    request = draft.request | {"per_day": _own_hours(draft, changes)} | changes
    request = {name: value for name, value in request.items() if value not in ([], {}, "")}
    asked = [destination.places.ids[destination.place(each)] for each in several(request.get("must"))]
    avoided = [each for each in map(str, several(request.get("avoid"))) if each not in asked]
    if "avoid" in request:
        request["avoid"] = avoided
    unmatched = frozenset(each for each in avoided if each.startswith("bookmark:"))
    settings = request_from(request | {"avoid": [each for each in avoided if each not in unmatched]}, draft.user)
    days = list(map(draft.day, range(len(draft.dates))))
    behind = {day.date: past_of(day, now) for day in days if day.depart.timestamp() < now.timestamp() or day.resumed}
    ahead = [stop for day in days for stop in day.stops if not has_begun(stop, now)]
    booked_anew = "bookings" in changes
    held = tuple(each for each in ahead if each.pinned and not (booked_anew and _is_booked(each)))
    settled = unmatched | {stop.place_id for stop in ahead if stop.done}
    planned = plan(settings, destination, perf_counter(), progress, SoFar(now, behind, None, held, settled))
    draft.request, draft.plan, draft.spares = request, planned.itinerary.to_dict(), spares_of(planned.offered)
    lost = [each for each in planned.itinerary.skipped if each.asked]
    draft.problems += [
        say("cannot_be_planned", place=each.name or each.place_id, place_id=each.place_id, cause=each.why)
        for each in lost
    ]


def _own_hours(draft: PlanDraft, changes: dict[str, Any]) -> dict[str, Any]:
    """What single days keep of their own: not the hours that the whole trip now gets anew."""
    first_day = date_of(changes.get("first_day", draft.dates[0]), "first_day", draft.destination.zone)
    renewed = {name for name in ("from", "until") if name in changes and changes[name] != draft.request.get(name)}
    own = {draft.day_number(key): each for key, each in (draft.request.get("per_day") or {}).items()}
    days = changes.get("days", len(draft.dates))
    return {
        str(draft.dates[number]): {name: value for name, value in each.items() if name.rstrip("_") not in renewed}
        for number, each in own.items()
        if first_day == draft.dates[0] and isinstance(days, int) and number < days
    }


def _is_booked(stop: Stop) -> bool:
    return any(why["code"] == "booked" for why in stop.why)
