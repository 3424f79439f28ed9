"""Opening hours checked, and laid out as a week."""

from datetime import date, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from nextstop.geo.hours.rules import OPEN, read_hours, spans_on
from nextstop.importing.places.editing import UNREAD_HOURS
from nextstop.importing.places.typed_hours import to_osm
from nextstop.places.layers import with_closures


def week_of(
    text: str, closures: list[list[str]], first: date, zone: ZoneInfo, position: tuple[float, float] | None
) -> dict[str, Any]:
    """`opening_hours` as they would be stored, and seven days of `spans`; or else the `problem`."""
    stored = to_osm(text.strip())
    if stored is None or (hours := read_hours(with_closures(stored, closures), zone, position)) is None:
        return {"opening_hours": None, "week": [], "problem": UNREAD_HOURS.replace("`opening_hours`", "these hours")}
    week = [
        {
            "date": day.isoformat(),
            "spans": [
                {"from": _clock(span.start), "to": _clock(span.end), "certain": span.state == OPEN}
                for span in spans_on(hours, day)
            ],
        }
        for day in (first + timedelta(days) for days in range(7))
    ]
    return {"opening_hours": stored, "week": week, "problem": None}


def _clock(minutes: float) -> str:
    return f"{int(minutes) // 60:02}:{int(minutes) % 60:02}"
