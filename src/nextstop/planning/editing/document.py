"""A plan as it is stored: what was asked for, the plan, and what is needed to change it and to take changes back."""

import os
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time
from itertools import pairwise
from typing import Any, NamedTuple, Self, TypeAlias

import orjson

from nextstop.core.arguments import several
from nextstop.core.errors import RequestError
from nextstop.core.visits import Visit
from nextstop.messages import Why
from nextstop.planning.bookmarks.bookmark import Bookmark
from nextstop.planning.candidates import Candidate
from nextstop.planning.destination import Destination
from nextstop.planning.exports.calendar import events_of
from nextstop.planning.reading import itinerary_from
from nextstop.planning.request import PlanRequest
from nextstop.planning.trip import bookmarks_in, trip_without_days

MOST_UNDOS, _MOST_UNDO_BYTES = 50, 1_000_000
_OF_ONE_REQUEST = ("user", "previous", "missed", "now", "here", "keep", "lang")  # these say nothing of the trip itself

Json: TypeAlias = dict[str, Any]


class Spare(NamedTuple):
    """A place that the plan was chosen from."""

    place_id: str
    worth: float
    as_sight: bool
    stars: float | None
    why: list[Why]


class Document(NamedTuple):
    request: Json
    plan: Json  # as `Itinerary.to_dict` gives it
    spares: list[Any] | None  # each a `Spare` as a list; None until they are known

    def parts(self) -> Json:
        """The pieces that a change replaces whole."""
        days = {f"day {number}": day for number, day in enumerate(self.plan["days"])}
        return {"request": self.request, "spares": self.spares, "plan": self.plan | {"days": len(days)}, **days}

    @classmethod
    def of_parts(cls, parts: Json) -> Self:
        days = [parts[f"day {number}"] for number in range(parts["plan"]["days"])]
        return cls(parts["request"], parts["plan"] | {"days": days}, parts["spares"])


@dataclass
class Workings:
    """What is stored beside a plan and never shown."""

    trip: str = field(default_factory=lambda: secrets.token_hex(8))  # makes its calendar's ids its own
    spares: list[Any] | None = None
    undo: list[str] = field(default_factory=list)  # each holds, as JSON, the parts that a change replaced
    redo: list[str] = field(default_factory=list)
    sequences: dict[str, int] = field(default_factory=dict)  # by event, the revision in which it last changed

    @classmethod
    def of(cls, stored: bytes | None) -> Self:
        return cls(**orjson.loads(stored)) if stored else cls()

    def stored(self) -> bytes:
        return orjson.dumps(self, option=orjson.OPT_SERIALIZE_NUMPY)

    def note_change(self, old: Document, new: Document) -> None:
        self.undo, self.redo = [*self.undo, _replaced(old, new)][-MOST_UNDOS:], []
        while len(self.undo) > 1 and sum(map(len, self.undo)) > _MOST_UNDO_BYTES:
            del self.undo[0]

    def stepped(self, document: Document, back: bool) -> Document | None:
        """The document before the last change, or after the last that was undone. None if there is none."""
        taken, given = (self.undo, self.redo) if back else (self.redo, self.undo)
        if not taken:
            return None
        other = Document.of_parts(document.parts() | orjson.loads(taken.pop()))
        given.append(_replaced(document, other))
        return other

    def note_events(self, old: Document | None, new: Document, revision: int) -> None:
        old_days, new_days = old.plan["days"] if old else [], new.plan["days"]
        before = events_of([day for day in old_days if day not in new_days])
        after = events_of([day for day in new_days if day not in old_days])
        self.sequences = {key: number for key, number in self.sequences.items() if key in after or key not in before}
        self.sequences |= {key: revision for key, event in after.items() if before.get(key) != event}


def spares_of(offered: list[Candidate]) -> list[Any]:
    return [[each.place_id, float(each.worth), bool(each.as_sight), each.stars, each.why] for each in offered]


def request_as_json(options: Mapping[str, Any]) -> Json:
    """The options of `Guide.plan`, with a file of bookmarks read."""
    kept = {name.rstrip("_"): value for name, value in options.items() if name not in _OF_ONE_REQUEST}
    if isinstance(kept.get("bookmarks"), str | os.PathLike):
        read = bookmarks_in(kept["bookmarks"])
        kept["bookmarks"] = [each if isinstance(each, Bookmark) else Bookmark(each.name) for each in read]
    for name in ("visited", "bookings", "booked_journeys", "bookmarks"):  # one will do for a list of them
        if hasattr(kept.get(name), "_fields") or isinstance(kept.get(name), Visit):
            kept[name] = [kept[name]]
    given = {name: value for name, value in kept.items() if value is not None or name in ("lunch", "dinner")}
    try:
        return orjson.loads(orjson.dumps(given, _as_json, orjson.OPT_NON_STR_KEYS | orjson.OPT_SERIALIZE_NUMPY))
    except TypeError as error:
        raise RequestError(f"A saved plan's options are kept as JSON, and these cannot be: {error}.") from None


def request_from(request: Json, user: str) -> PlanRequest:
    visited = [Visit(**each) if isinstance(each, dict) else each for each in several(request.get("visited"))]
    return PlanRequest.of(request | {"user": user, "visited": visited})


def document_from(saved: Json, destination: Destination) -> Document:
    """Of a plan that was saved with no workings, by `save_plan` or by an earlier release. Those have no legs."""
    is_pair = isinstance(saved, dict) and "plan" in saved
    itinerary = itinerary_from(saved["plan"] if is_pair else saved)
    first = itinerary.days[0]
    given = {name: value for name, value in ((is_pair and saved.get("request")) or {}).items() if name != "save"}
    request = {"start": first.start[:2]} | given | {"first_day": first.date, "days": len(itinerary.days)}
    request = request_as_json(request)
    travel, days = trip_without_days(request_from(request, ""), destination).travel, []
    for day in itinerary.days:
        if not any(stop.legs for stop in day.stops) and not day.legs_back and not day.booked_journeys:
            marks = [(day.start, day.depart), *((stop.point, stop.leave) for stop in day.stops), (day.end, day.back)]
            journeys = [travel.journey(origin, target, at) for (origin, at), (target, _) in pairwise(marks)]
            *ways, back = [journey.legs if journey else [] for journey in journeys]
            stops = [replace(stop, legs=legs) for stop, legs in zip(day.stops, ways, strict=True)]
            day = replace(day, stops=stops, legs_back=back)
        days.append(day)
    return Document(request, replace(itinerary, days=days).to_dict(), None)


def _replaced(old: Document, new: Document) -> str:
    parts = new.parts()
    lost = {name: part for name, part in old.parts().items() if name not in parts or parts[name] != part}
    return orjson.dumps(lost, option=orjson.OPT_SERIALIZE_NUMPY).decode()


def _as_json(value: Any) -> Any:
    if isinstance(value, date | datetime | time):
        return value.isoformat()
    if hasattr(value, "_asdict"):
        return value._asdict()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable):
        return list(value)
    raise TypeError(type(value).__name__)
