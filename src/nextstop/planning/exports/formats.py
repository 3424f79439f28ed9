"""A plan's JSON as iCalendar, GPX, GeoJSON or a JSON file."""

import json
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, TypeAlias

import polyline

from nextstop.core.errors import RequestError
from nextstop.planning.exports.calendar import remarks, title, to_ics

Plain: TypeAlias = dict[str, Any]


def to_gpx(plan: Plain) -> bytes:
    from gpxpy import gpx

    document, language = gpx.GPX(), plan.get("language")
    document.creator = "nextstop"
    for day in plan["days"]:
        for stop in day["stops"]:
            arrive, leave = (datetime.fromisoformat(stop[name]) for name in ("arrive", "leave"))
            description = f"{arrive:%Y-%m-%d %H:%M} to {leave:%H:%M}. {remarks(stop, language)}"
            document.waypoints.append(
                gpx.GPXWaypoint(
                    stop["lat"], stop["lon"], time=arrive, name=title(stop, language), description=description
                )
            )
        track = gpx.GPXTrack(day["date"])
        track.segments.append(gpx.GPXTrackSegment([gpx.GPXTrackPoint(lat, lon) for lat, lon in _path(day)]))
        document.tracks.append(track)
    return document.to_xml().encode()


def to_geojson(plan: Plain) -> bytes:
    import geojson

    features = []
    for day in plan["days"]:
        for number, stop in enumerate(day["stops"], 1):
            properties = {"date": day["date"], "stop": number} | _without(stop, "lat", "lon", "legs")
            features.append(geojson.Feature(geometry=geojson.Point((stop["lon"], stop["lat"])), properties=properties))
        line = geojson.LineString([(lon, lat) for lat, lon in _path(day)])
        features.append(geojson.Feature(geometry=line, properties=_without(day, "stops", "legs_back")))
    return geojson.dumps(geojson.FeatureCollection(features)).encode()


def to_json(plan: Plain) -> bytes:
    return json.dumps(plan, indent=2).encode()


_WRITERS: dict[str, Callable[[Plain], bytes]] = {"ics": to_ics, "gpx": to_gpx, "geojson": to_geojson, "json": to_json}


def writer_of(form: str) -> Callable[[Plain], bytes]:
    if (writer := _WRITERS.get(str(form).lower().removeprefix("."))) is None:
        raise RequestError(f"A plan cannot be written as {form!r}. End the file's name in .{', .'.join(_WRITERS)}.")
    return writer


def save(export: Callable[[str], bytes], path: Path) -> None:
    """`export` gives the content in a form."""
    content = export(path.suffix or path.name)
    try:
        path.write_bytes(content)
    except OSError as error:
        raise RequestError(f"Cannot write {path}: {error.strerror}. Choose another file.") from error


def _path(day: Plain) -> list[tuple[float, float]]:
    """Along the legs, and straight where there are none."""
    ways = [(stop["arrive"], stop["legs"], [stop]) for stop in day["stops"]]
    ways += [(each["depart"], each["legs"], [each["start"], each["end"]]) for each in day["booked_journeys"]]
    ways.sort(key=lambda way: datetime.fromisoformat(way[0]))
    path = [(day["start"]["lat"], day["start"]["lon"])]
    for _, legs, ends in [*ways, (day["back"], day["legs_back"], [day["end"]])]:
        path += [point for leg in legs for point in polyline.decode(leg["polyline"])[1:]][:-1]
        path += [(end["lat"], end["lon"]) for end in ends]
    return path


def _without(fields: Plain, *names: str) -> Plain:
    return {name: value for name, value in fields.items() if name not in names}
