"""All that a guide holds of one visitor, for them to see and take away."""

from datetime import datetime
from typing import Any

from nextstop.core.feedback import Event
from nextstop.core.voices import is_anonymous
from nextstop.ranking.history import Changes
from nextstop.storage.log.backlog import events_of
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.snapshot import Snapshot

Row = dict[str, Any]


def personal_data(snapshot: Snapshot, log: EventLog, user: str) -> dict[str, list[Row]]:
    events = events_of(log, user) if log.exists() else []
    manifest = snapshot.manifest
    news = log.news(user, manifest.folded, insist=True, after=manifest.folded_for(is_anonymous(user)))
    number = None if news.erased else snapshot.users.find(user)
    changes = Changes.of(snapshot, number, news.visits)
    visits = [] if number is None else _stored_visits(snapshot, number)
    for position, opinion in changes.amended.items():
        visits[position] |= {
            name: value for name in ("rating", "text") if (value := getattr(opinion, name)) is not None
        }
    visits = [visit for position, visit in enumerate(visits) if position not in changes.retracted]
    visits += [
        {"place": place, "left": None, "visit_id": event.event_id, "trip_id": None} | event._asdict()
        for place, event in changes.added
    ]
    visits.sort(key=lambda visit: visit["instant"])
    return {
        "visits": [_described_visit(snapshot, visit) for visit in visits],
        "events": [_described_event(snapshot, event) for event in events],
    }


def _stored_visits(snapshot: Snapshot, user: int) -> list[Row]:
    import polars as pl

    from nextstop.storage.tables import visits_of

    seconds = pl.col("instant", "left").dt.epoch("us") / 1e6
    return visits_of(snapshot.folder("tables"), user).with_columns(seconds).to_dicts()


def _described_visit(snapshot: Snapshot, visit: Row) -> Row:
    places, place = snapshot.places, visit["place"]
    return {
        "place_id": places.ids[place],
        "name": places.names[place] or None,
        "names": places.names_by_language(place),
        "kind": places.kind_of(place).name or None,
        "category": places.categories[int(places.category[place])] or None,
        "lat": float(places.lat[place]) if places.located[place] else None,
        "lon": float(places.lon[place]) if places.located[place] else None,
        "time": _written(snapshot, visit["instant"], visit["has_clock"]),
        "left": None if visit["left"] is None else _written(snapshot, visit["left"]),
    } | {name: visit[name] or None for name in ("rating", "text", "visit_id", "trip_id")}


def _described_event(snapshot: Snapshot, event: Event) -> Row:
    return {name: getattr(event, name) for name in ("event_id", "kind", "place_id", "rating", "text", "list_id")} | {
        "time": _written(snapshot, event.instant, event.has_clock),
        "received": _written(snapshot, event.received),
    }


def _written(snapshot: Snapshot, instant: float, has_clock: bool = True) -> str:
    local = datetime.fromtimestamp(instant, snapshot.zone)
    return (local if has_clock else local.date()).isoformat()
