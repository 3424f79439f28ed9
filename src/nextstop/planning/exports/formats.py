"""A plan as iCalendar, GPX, GeoJSON or JSON."""

import json
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path
from uuid import NAMESPACE_URL, uuid5

import geojson
import icalendar
from gpxpy import gpx

from nextstop.core.errors import RequestError
from nextstop.messages import say
from nextstop.planning.itinerary import Day, Itinerary, Stop

_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")  # no form can hold these
_NEAR_A_CHANGE = timedelta(hours=2)


def to_ics(plan: Itinerary) -> bytes:
    calendar = icalendar.Calendar({"PRODID": "-//nextstop//plan//EN", "VERSION": "2.0"})
    for day in plan.days:
        for stop in day.stops:
            event = _event(f"{day.date}/{stop.place_id}", _title(stop), stop.arrive, stop.leave)
            event.add("location", _text(stop.name or stop.place_id))
            event.add("geo", (stop.lat, stop.lon))
            event.add("description", _remarks(stop))
            calendar.add_component(event)
        for pause in day.breaks:
            calendar.add_component(_event(f"{day.date}#{pause.meal}", pause.meal.title(), pause.begin, pause.end))
    margin = timedelta(days=2)
    calendar.add_missing_timezones(plan.days[0].date - margin, plan.days[-1].date + margin)
    return calendar.to_ical()


def to_gpx(plan: Itinerary) -> bytes:
    document = gpx.GPX()
    document.creator = "nextstop"
    for day in plan.days:
        for stop in day.stops:
            remarks = f"{stop.arrive:%Y-%m-%d %H:%M} to {stop.leave:%H:%M}. {_remarks(stop)}"
            document.waypoints.append(
                gpx.GPXWaypoint(stop.lat, stop.lon, time=stop.arrive, name=_title(stop), description=remarks)
            )
        track = gpx.GPXTrack(day.date.isoformat())
        track.segments.append(gpx.GPXTrackSegment([gpx.GPXTrackPoint(lat, lon) for lat, lon in _path(plan, day)]))
        document.tracks.append(track)
    return document.to_xml().encode()


def to_geojson(plan: Itinerary) -> bytes:
    features = []
    for day, plain in zip(plan.days, plan.to_dict()["days"], strict=True):
        for number, stop in enumerate(plain.pop("stops"), 1):
            point = geojson.Point((stop.pop("lon"), stop.pop("lat")))
            features.append(geojson.Feature(geometry=point, properties={"date": plain["date"], "stop": number} | stop))
        line = geojson.LineString([(lon, lat) for lat, lon in _path(plan, day)])
        features.append(geojson.Feature(geometry=line, properties=plain))
    return geojson.dumps(geojson.FeatureCollection(features)).encode()


def to_json(plan: Itinerary) -> bytes:
    return json.dumps(plan.to_dict(), indent=2).encode()


_WRITERS = {"ics": to_ics, "gpx": to_gpx, "geojson": to_geojson, "json": to_json}


def writer_of(form: str) -> Callable[[Itinerary], bytes]:
    if (writer := _WRITERS.get(str(form).lower().removeprefix("."))) is None:
        raise RequestError(f"A plan cannot be written as {form!r}. End the file's name in .{', .'.join(_WRITERS)}.")
    return writer


def save(plan: Itinerary, path: Path) -> None:
    content = writer_of(path.suffix or path.name)(plan)
    try:
        path.write_bytes(content)
    except OSError as error:
        raise RequestError(f"Cannot write {path}: {error.strerror}. Choose another file.") from error


def _event(key: str, title: str, begin: datetime, end: datetime) -> icalendar.Event:
    event = icalendar.Event()
    event.add("uid", str(uuid5(NAMESPACE_URL, f"nextstop:{key!r}")))  # so that importing again updates it
    event.add("dtstamp", datetime.now(UTC))
    event.add("summary", title)
    for name, moment in (("dtstart", begin), ("dtend", end)):
        # Around a clock change a local time can mean two instants, and calendars differ on which.
        changing = (moment - _NEAR_A_CHANGE).utcoffset() != (moment + _NEAR_A_CHANGE).utcoffset()
        event.add(name, moment.astimezone(UTC) if changing else moment)
    return event


def _path(plan: Itinerary, day: Day) -> list[list[float]]:
    points = [day.start[:2], *((stop.lat, stop.lon) for stop in day.stops), day.end[:2]]
    return [list(points[0]), *(point for leg in pairwise(points) for point in plan.draw(*leg)[1:].tolist())]


def _title(stop: Stop) -> str:
    return (f"{stop.meal.title()}: " if stop.meal else "") + _text(stop.name or stop.place_id)


def _remarks(stop: Stop) -> str:
    return _text("; ".join([*stop.reasons, *[say("hours_unknown")["text"]] * (stop.open is None)]))


def _text(text: str) -> str:
    return _NOT_TEXT.sub(" ", text)
