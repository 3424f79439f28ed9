"""A plan as the terminal shows it."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from nextstop.cli.output import print_table, print_text
from nextstop.geo.legs import Point
from nextstop.messages import say
from nextstop.planning.itinerary import Day, Itinerary


def print_plan(plan: Itinerary) -> None:
    """What the traveller asked for and did not get comes first."""
    for each in (each for each in plan.skipped if each.asked):
        print_text(say("cannot_be_planned", place=each.name or each.place_id, cause=each.why)["text"])
    for day in plan.days:
        print(f"{day.date:%A} {day.date}")
        print_table(["time", "travel", "place", "category", "hours", "why"], _rows(day))
        print_text("".join(f"{note}\n" for note in day.notes))
    if others := [each for each in plan.skipped if not each.asked]:
        print_table(["left out", "why"], ([each.name or each.place_id, each.reason] for each in others))
        print()
    print_text("\n".join([*plan.notes, f"Times are local ({plan.timezone})."]))


def _rows(day: Day) -> Iterator[list[object]]:
    rows: list[tuple[datetime, list[object]]] = []

    def add(begin: datetime, end: datetime | None, travel: int | None, place: str, *more: object) -> None:
        times = f"{begin:%H:%M}" + (f"–{end:%H:%M}" if end else "")
        rows.append((begin, [times, None if travel is None else f"{travel} min", place, *more, None, None, None][:6]))

    add(day.depart, None, None, f"from {_label(day.start)}")
    for stop in day.stops:
        reasons = ["done"] * stop.done + stop.reasons + ["pinned"] * stop.pinned
        name, hours = stop.name or stop.place_id, "open" if stop.open else "unknown"
        add(stop.arrive, stop.leave, stop.travel_minutes, name, stop.category, hours, "; ".join(reasons))
        if stop.rest_minutes and not stop.done:
            add(stop.leave, stop.leave + timedelta(minutes=stop.rest_minutes), None, "(rest)")
    for pause in day.breaks:
        add(pause.begin, pause.end, None, f"(free for {pause.meal})")
    for each in day.booked_journeys:
        way = f"{_label(each.start)} to {_label(each.end)}"
        add(each.depart, each.arrive, each.travel_minutes, way, each.name, None, "booked")
    ways = [*(each.legs for each in day.stops), *(each.legs for each in day.booked_journeys), day.legs_back]
    for ride in (leg for legs in ways for leg in legs if leg.is_ride):
        add(ride.depart, ride.arrive, None, f"({ride.from_} to {ride.to})", None, None, ride.how()["text"])
    if day.resumed:
        add(day.resumed.at, None, None, f"on from {_label(day.resumed.point)}")
    add(day.back, None, day.travel_minutes_back, f"to {_label(day.end)}")
    return (row for _, row in sorted(rows, key=lambda row: row[0].timestamp()))


def _label(point: Point) -> str:
    return point.name or f"{point.lat:.5f}, {point.lon:.5f}"
