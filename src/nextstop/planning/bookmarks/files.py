"""Bookmarks from a list of names, CSV, GPX, KML, KMZ or GeoJSON. The content tells which."""

import csv
import json
import re
import zlib
from collections.abc import Iterator
from io import BytesIO, StringIO
from pathlib import Path
from typing import Any
from urllib.parse import unquote_plus
from xml.etree.ElementTree import Element, ParseError
from zipfile import BadZipFile, ZipFile

import webencodings
from defusedxml import DefusedXmlException, ElementTree

from nextstop.core.arguments import checked_path
from nextstop.core.errors import InputError, RequestError
from nextstop.planning.bookmarks.bookmark import Bookmark, bookmark_of, limited

MOST_BYTES = 5_000_000
_NAME = ("name", "title", "place", "label", "place_id", "id")
_LAT, _LON = ("lat", "latitude", "y"), ("lon", "lng", "long", "longitude", "x")
_WHERE = ("wkt", "url", "google_maps_url", "google maps url")
_NORTH, _EAST = (rf"(?P<{axis}>-?\d+(?:\.\d+)?)" for axis in ("lat", "lon"))
_IN_A_LINK = re.compile(rf"(?:!3d|/search/|[?&](?:q|query|ll|mlat)=|geo:){_NORTH}(?:!4d|, ?|&mlon=){_EAST}")
_NAMED_IN_A_LINK = re.compile(r"(?:/place/|[?&](?:q|query)=)(?!-?\d+[.°])([^/&,]+)")
_WELL_KNOWN_TEXT = re.compile(rf"POINT ?Z? ?\({_EAST} {_NORTH}")
_PREAMBLE_LINES = 5  # before a header: Excel's "sep=;", or the description of a list from Google Takeout


def read_bookmarks(path: Path) -> list[Bookmark]:
    try:
        content = read_small(path)
        if content.startswith(b"PK\3\4"):
            content = _unzipped(path, content)
        text = webencodings.decode(content, "utf-8", "strict")[0].lstrip()
        reader = _from_xml if text.startswith("<") else _from_json if re.match(r'\{|\[\s*[{"\]]', text) else _from_table
        if not any(map(any, bookmarks := limited(reader(text)))):
            raise ValueError("it holds no names or points, and tracks and links to other maps do not count")
        return bookmarks
    except UnicodeDecodeError:
        raise InputError(f"{path} is not text in UTF-8. Save it as that; in Excel, choose CSV UTF-8.") from None
    except DefusedXmlException:
        raise InputError(f"{path} declares XML entities, which are refused. Export it again without them.") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, ParseError, csv.Error) as error:
        mend = "Give names, one a line, or CSV, GPX, KML or GeoJSON."
        raise InputError(f"The bookmarks in {path} cannot be read: {error}. {mend}") from error
    except RequestError as error:
        raise InputError(f"{path}: {error}") from error


def read_small(path: Path) -> bytes:
    try:
        with checked_path(path, InputError).open("rb") as file:
            return _within_limit(path, file.read(MOST_BYTES + 1))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def _within_limit(path: Path, content: bytes) -> bytes:
    if len(content) > MOST_BYTES:
        raise InputError(f"{path} holds over {MOST_BYTES // 10**6} MB, which is the limit. Keep to this trip's places.")
    return content


def _unzipped(path: Path, content: bytes) -> bytes:
    try:
        archive = ZipFile(BytesIO(content))
        if not (maps := [name for name in archive.namelist() if name.lower().endswith(".kml")]):
            raise ValueError("it is an archive or a workbook, and not KMZ")
        return _within_limit(path, archive.open(maps[0]).read(MOST_BYTES + 1))
    except (BadZipFile, RuntimeError, EOFError, zlib.error) as error:
        raise ValueError(error) from error


def _from_xml(text: str) -> Iterator[Bookmark]:
    root: Element = ElementTree.fromstring(text)
    if root.tag.rpartition("}")[2] not in ("gpx", "kml", "Document"):
        raise ValueError("it is neither GPX nor KML")
    named_turns = [point for point in root.iterfind(".//{*}rtept") if point.findtext("{*}name")]
    for point in root.findall("{*}wpt") or named_turns:
        yield bookmark_of(point.findtext("{*}name"), point.get("lat"), point.get("lon"))
    for mark in root.iterfind(".//{*}Placemark"):
        outline = mark.findtext(".//{*}Point/{*}coordinates") or mark.findtext(".//{*}LinearRing/{*}coordinates")
        points = [point.split(",") for point in re.sub(r", +", ",", outline or "").split()]
        if any(bookmark := bookmark_of(mark.findtext("{*}name"), *_middle(points))):
            yield bookmark


def _from_json(text: str) -> Iterator[Bookmark]:
    document = json.loads(text)
    for feature in document.get("features", [document]) if isinstance(document, dict) else document:
        if isinstance(feature, str):
            yield bookmark_of(feature)
            continue
        fields = _lowered(feature.get("properties", feature) or {})
        if isinstance(location := fields.get("location"), dict):  # as Google Takeout nests the name
            fields |= _lowered(location)
        geometry = feature.get("geometry") or feature
        is_line = "LineString" in str(geometry.get("type"))  # its middle is no place to go, but its name may be
        points = [] if is_line else geometry.get("coordinates") or []
        while points and isinstance(points[0], list) and isinstance(points[0][0], list):
            points = points[0]
        if points:
            fields["lat"], fields["lon"] = _middle(points if isinstance(points[0], list) else [points])
        if any(bookmark := _from_fields(fields)) or not is_line:
            yield bookmark


def _from_table(text: str) -> Iterator[Bookmark]:
    lines = list(StringIO(text, newline=None))
    for number, line in enumerate(lines[:_PREAMBLE_LINES]):
        separator = max(",;\t", key=line.count)
        header = [cell.strip().lower() for cell in next(csv.reader([line], delimiter=separator), [])]
        if {*_NAME, "lat", "latitude", "wkt", "url"} & {*header} and (number == 0 or len(header) > 1):
            yield from _from_rows(header, lines[number + 1 :], separator)
            return
    yield from (_from_line(line.strip()) for line in lines if line.strip())


def _from_rows(header: list[str], lines: list[str], separator: str) -> Iterator[Bookmark]:
    if not {*_NAME} & {*header} and header[0] not in (*_LAT, *_LON, *_WHERE):
        header = ["name", *header[1:]]  # in another language
    for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
        if len(header) == 1:
            row = [separator.join(row)]
        if any(map(str.strip, row[len(header) :])):
            raise ValueError(f"the row of {row[0]!r} has more cells than the header; put its name in quotes")
        if any(map(str.strip, row)):
            yield _from_fields(dict(zip(header, row, strict=False)))


def _from_line(line: str) -> Bookmark:
    """A link, or a name, perhaps with a bullet before it or a position after it."""
    line = re.sub(r"^(?:[-*•]|\d+[.)])\s+", "", line[:1000])
    if re.match("https?://|geo:", line):
        return _from_fields({"url": line})
    placed = re.fullmatch(r"(?:(.*?)[,;\t] ?)?(-?\d+\.\d+)[,;\t] ?(-?\d+\.\d+)", line)
    name, *position = placed.groups() if placed else (line,)
    return bookmark_of(re.sub(r'^"(.*)"$', r"\1", name or ""), *position)


def _from_fields(fields: dict[str, Any]) -> Bookmark:
    """What the fields lack is taken from a link or from well-known text. A link is only read, never followed."""
    name, lat, lon = bookmark_of(*(_first(fields, names) for names in (_NAME, _LAT, _LON)))
    where = unquote_plus(str(_first(fields, _WHERE) or "")[:1000])
    if lat is None and (point := _WELL_KNOWN_TEXT.search(where) or _IN_A_LINK.search(where)):
        return bookmark_of(name or _name_in(where), point["lat"], point["lon"])
    return bookmark_of(name or _name_in(where) or (where if lat is None else None), lat, lon)


def _name_in(link: str) -> str | None:
    found = _NAMED_IN_A_LINK.search(link)
    return found[1] if found else None


def _middle(points: list[list[Any]]) -> tuple[float | None, float | None]:
    """Latitude and longitude, from points that give the longitude first."""
    if not points:
        return None, None
    lon, lat = (sum(float(point[axis]) for point in points) / len(points) for axis in (0, 1))
    return lat, lon


def _lowered(fields: dict[str, Any]) -> dict[str, Any]:
    return {name.lower(): value for name, value in fields.items()}


def _first(fields: dict[str, Any], names: tuple[str, ...]) -> Any:
    return next((fields[name] for name in names if fields.get(name) not in (None, "")), None)
