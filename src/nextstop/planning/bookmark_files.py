"""Bookmarks from a list of names, CSV, GPX, KML, KMZ or GeoJSON. The content tells which."""

import csv
import json
import re
import zlib
from collections.abc import Iterator
from io import BytesIO, StringIO
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError
from zipfile import BadZipFile, ZipFile

import webencodings
from defusedxml import DefusedXmlException, ElementTree

from nextstop.core.errors import InputError, RequestError
from nextstop.planning.bookmarks import Bookmark, bookmark_of, limited

MOST_BYTES = 5_000_000
_NAME = ("name", "title", "place", "label", "place_id", "id")
_LAT, _LON = ("lat", "latitude", "y"), ("lon", "lng", "long", "longitude", "x")
_DEGREES = r"(-?\d+(?:\.\d+)?)"
_IN_A_LINK = re.compile(rf"(?:!3d|/search/|[?&](?:q|query|ll)=|geo:){_DEGREES}(?:!4d|, ?){_DEGREES}")
_WELL_KNOWN_TEXT = re.compile(rf"POINT ?Z? ?\({_DEGREES} {_DEGREES}")


def read_bookmarks(path: Path) -> list[Bookmark]:
    try:
        content = read_small(path)
        if content.startswith(b"PK\3\4"):
            content = _unzipped(path, content)
        text = webencodings.decode(content, "utf-8", "strict")[0].lstrip()
        reader = _from_xml if text.startswith("<") else _from_json if re.match(r'\{|\[\s*[{"\]]', text) else _from_table
        return limited(reader(text))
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
        with path.expanduser().open("rb") as file:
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
        pairs = re.sub(r", +", ",", mark.findtext(".//{*}coordinates") or "").split()
        yield bookmark_of(mark.findtext("{*}name"), *_middle([pair.split(",") for pair in pairs]))


def _from_json(text: str) -> Iterator[Bookmark]:
    document = json.loads(text)
    for feature in document.get("features", [document]) if isinstance(document, dict) else document:
        if isinstance(feature, str):
            yield bookmark_of(feature)
            continue
        fields = _lowered(feature.get("properties", feature) or {})
        if isinstance(location := fields.get("location"), dict):  # as Google Takeout nests the name
            fields |= _lowered(location)
        points = (feature.get("geometry") or feature).get("coordinates") or []
        while points and isinstance(points[0], list) and isinstance(points[0][0], list):
            points = points[0]
        if points:
            fields["lat"], fields["lon"] = _middle(points if isinstance(points[0], list) else [points])
        yield bookmark_of(*(_first(fields, names) for names in (_NAME, _LAT, _LON)))


def _from_table(text: str) -> Iterator[Bookmark]:
    lines = list(StringIO(text, newline=None))
    if lines and lines[0].lower().startswith("sep="):  # Excel's
        del lines[0]
    separator = max(",;\t", key=lines[0].count) if lines else ","
    header = [cell.strip().lower() for cell in next(csv.reader(lines[:1], delimiter=separator), [])]
    if not {*_NAME, "lat", "latitude", "wkt"} & {*header}:
        yield from (_from_line(line.strip()) for line in lines if line.strip())
        return
    for row in csv.reader(lines[1:], delimiter=separator, skipinitialspace=True):
        if len(header) == 1:
            row = [separator.join(row)]
        if any(map(str.strip, row[len(header) :])):
            raise ValueError(f"the row of {row[0]!r} has more cells than the header; put its name in quotes")
        fields = dict(zip(header, row, strict=False))
        if point := _WELL_KNOWN_TEXT.search(fields.get("wkt", "")):
            fields["lon"], fields["lat"] = point.groups()
        elif _first(fields, _LAT) is None and (point := _IN_A_LINK.search(fields.get("url", ""))):
            fields["lat"], fields["lon"] = point.groups()
        if any(values := [_first(fields, names) for names in (_NAME, _LAT, _LON)]):
            yield bookmark_of(*values)


def _from_line(line: str) -> Bookmark:
    """A name, perhaps with a bullet before it or a position after it."""
    line = re.sub(r"^(?:[-*•]|\d+[.)])\s+", "", line[:1000])
    placed = re.fullmatch(r"(?:(.*?)[,;\t] ?)?(-?\d+\.\d+)[,;\t] ?(-?\d+\.\d+)", line)
    name, *position = placed.groups() if placed else (line,)
    return bookmark_of(re.sub(r'^"(.*)"$', r"\1", name or ""), *position)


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
