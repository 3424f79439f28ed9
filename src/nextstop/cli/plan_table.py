"""A plan as the terminal shows it."""

from collections.abc import Iterator
from datetime import datetime

from nextstop.cli.output import print_table, print_text
from nextstop.planning.itinerary import Day, Itinerary, Point


def print_plan(plan: Itinerary) -> None:
    for day in plan.days:
        print(f"{day.date:%A} {day.date}")
        print_table(["time", "travel", "place", "category", "hours", "why"], _rows(day))
        print_text("".join(f"{note}\n" for note in day.notes))
    if plan.skipped:
        print_table(["left out", "why"], ([each.name or each.place_id, each.reason] for each in plan.skipped))
        print()
    print_text("\n".join([*plan.notes, f"Times are local ({plan.timezone})."]))


def _rows(day: Day) -> Iterator[list[object]]:
    def span(begin: datetime, end: datetime) -> str:
        return f"{begin:%H:%M}–{end:%H:%M}"

    def label(point: Point) -> str:
        return point.name or f"{point.lat:.5f}, {point.lon:.5f}"

    rows: dict[datetime, list[object]] = {}
    for stop in day.stops:
        times, name = span(stop.arrive, stop.leave), stop.name or stop.place_id
        hours, reasons = "open" if stop.open else "unknown", "; ".join(["done"] * stop.done + stop.reasons)
        rows[stop.arrive] = [times, f"{stop.travel_minutes} min", name, stop.category, hours, reasons]
    for pause in day.breaks:
        rows[pause.begin] = [span(pause.begin, pause.end), None, f"(free for {pause.meal})", None, None, None]
    yield [f"{day.depart:%H:%M}", None, f"from {label(day.start)}", None, None, None]
    yield from (rows[moment] for moment in sorted(rows, key=datetime.timestamp))
    yield [f"{day.back:%H:%M}", f"{day.travel_minutes_back} min", f"to {label(day.end)}", None, None, None]
