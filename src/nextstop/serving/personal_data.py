"""All that a guide holds of one visitor, for them to see and take away."""

from collections.abc import Callable
from copy import copy
from datetime import datetime
from functools import lru_cache, partial
from typing import Any
from weakref import WeakKeyDictionary
from zoneinfo import ZoneInfo

import numpy as np

from nextstop.core.arrays import or_none, within
from nextstop.core.feedback import Event
from nextstop.core.ids import Texts
from nextstop.core.moments import CLOCK
from nextstop.core.places import Places
from nextstop.core.visits import Records
from nextstop.core.voices import is_anonymous
from nextstop.ranking.history import Changes
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.log.polling import events_of
from nextstop.storage.snapshot import Snapshot, read_latest

Row = dict[str, Any]
_PLACES_KEPT = 20_000
_describers: WeakKeyDictionary[Snapshot, Callable[[int], Row]] = WeakKeyDictionary()


def personal_data(snapshot: Snapshot, log: EventLog, user: str) -> dict[str, list[Row]]:
    try:
        return _read(snapshot, log, user)
    except FileNotFoundError:  # the reviews of a version that has just been replaced
        return read_latest(snapshot.guide, partial(_read, log=log, user=user))


def _read(snapshot: Snapshot, log: EventLog, user: str) -> dict[str, list[Row]]:
    events, manifest, zone = events_of(log, user), snapshot.manifest, snapshot.zone
    news = log.news(user, manifest.folded, insist=True, after=manifest.folded_for(is_anonymous(user)))
    changes = Changes.of(snapshot, None if news.erased else snapshot.users.find(user), news.visits)
    if (describe := _describers.get(snapshot)) is None:
        describe = _describers[snapshot] = lru_cache(_PLACES_KEPT)(partial(_described_place, snapshot.places))
    visits = _stored_visits(snapshot, changes.stored, describe)
    for position, opinion in changes.amended.items():
        visits[position]["rating"] = opinion.rating or visits[position]["rating"]
        if opinion.text is not None:
            visits[position]["text"] = opinion.text or None
    timed = [
        each
        for at, each in enumerate(zip(changes.stored["instant"].tolist(), visits, strict=True))
        if at not in changes.retracted
    ]
    for place, event in changes.added:
        details = _written(zone, event.instant, event.has_clock), None, event.rating, event.text, event.event_id, None
        timed.append((event.instant, _visit(describe(place), *details)))
    return {
        "visits": [visit for _, visit in sorted(timed, key=lambda each: each[0])],
        "events": [_described_event(zone, event) for event in events],
    }


def _stored_visits(snapshot: Snapshot, records: Records, describe: Callable[[int], Row]) -> list[Row]:
    """From the arrays, but for the reviews, which only the table holds as they were written."""
    zone, arrays, rows, none = snapshot.zone, snapshot.rows, records["row"], [None] * len(records)

    def ids(column: str) -> list[Any]:
        return list(map(Texts(bundle).__getitem__, rows.tolist())) if (bundle := within(column, arrays)) else none

    texts: list[Any] = none
    if "has_text" in arrays and arrays["has_text"][rows].any():
        from nextstop.storage.visit_details import texts_of

        texts = texts_of(snapshot.folder("tables"), rows)
    times = map(partial(_written, zone), records["instant"].tolist(), (records["precision"] == CLOCK).tolist())
    left = (
        [None if at is None else _written(zone, at) for at in or_none(arrays["left"][rows])]
        if "left" in arrays
        else none
    )
    ratings = or_none(arrays["rating"][rows] if "rating" in arrays else records["rating"].astype(np.float64))
    places = map(describe, records["place"].tolist())
    return list(map(_visit, places, times, left, ratings, texts, ids("visit_id"), ids("trip_id")))


def _visit(place: Row, time: str, left: Any, rating: Any, text: Any, visit_id: Any, trip_id: Any) -> Row:
    return {
        **place,
        "names": copy(place["names"]),  # the caller's own
        "time": time,
        "left": left,
        "rating": rating,
        "text": text or None,
        "visit_id": visit_id or None,
        "trip_id": trip_id or None,
    }


def _described_place(places: Places, place: int) -> Row:
    return {
        "place_id": places.ids[place],
        "name": places.names[place] or None,
        "names": places.names_by_language(place),
        "kind": places.kind_of(place).name or None,
        "category": places.categories[int(places.category[place])] or None,
        "lat": float(places.lat[place]) if places.located[place] else None,
        "lon": float(places.lon[place]) if places.located[place] else None,
    }


def _described_event(zone: ZoneInfo, event: Event) -> Row:
    return {name: getattr(event, name) for name in ("event_id", "kind", "place_id", "rating", "text", "list_id")} | {
        "time": _written(zone, event.instant, event.has_clock),
        "received": _written(zone, event.received),
    }


def _written(zone: ZoneInfo, instant: float, has_clock: bool = True) -> str:
    local = datetime.fromtimestamp(instant, zone)
    return (local if has_clock else local.date()).isoformat()
