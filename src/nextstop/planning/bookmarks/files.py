"""Bookmarks from a list of names, CSV, GPX, KML, KMZ or GeoJSON. The content tells which."""

import csv
import json
import re
import zlib
from collections.abc import Iterator
from io import BytesIO, StringIO
from pathlib import Path
from typing import Any, TypeAlias
from xml.etree.ElementTree import Element, ParseError
from zipfile import BadZipFile, ZipFile

import webencodings
from defusedxml import DefusedXmlException, ElementTree

from nextstop.core.arguments import checked_path
from nextstop.core.errors import InputError, RequestError
from nextstop.messages import say
from nextstop.planning.bookmarks.bookmark import LONGEST_NAME, BadRow, Bookmark, bookmark_of, limited
from nextstop.planning.bookmarks.links import name_in, position_in

MOST_BYTES = 5_000_000
_NAME = ("name", "title", "place", "label", "place_id", "id")
_LAT, _LON = ("lat", "latitude", "y"), ("lon", "lng", "long", "longitude", "x")
_WHERE = ("wkt", "url", "google_maps_url", "google maps url")
_DECLARED = re.compile(rb"""\s*<\?xml[^>]*encoding=["'](?!utf-?16)([\w.:-]+)""", re.IGNORECASE)
Entry: TypeAlias = Bookmark | BadRow
_PREAMBLE_LINES = 5  # before a header: Excel's "sep=;", or the description of a list from Google Takeout


def read_bookmarks(path: Path) -> list[Entry]:
    try:
        content = read_small(path)
        files = _unzipped(path, content) if content.startswith(b"PK\3\4") else [content]
        entries = limited(entry for file in files for entry in _entries(file))
        if any(isinstance(entry, Bookmark) and any(entry) for entry in entries):
            return entries
        for entry in (entry for entry in entries if isinstance(entry, BadRow)):
            raise ValueError(f"{entry.name!r}: {entry.why['text']}")
        raise ValueError("it holds no names or points, and tracks and links to other maps do not count")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not text in UTF-8. Save it as that; in Excel, choose CSV UTF-8.") from None
    except DefusedXmlException:
        raise InputError(f"{path} declares XML entities, which are refused. Export it again without them.") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, ParseError, csv.Error) as error:
        mend = "Give names, one a line, or CSV, GPX, KML or GeoJSON."
        raise InputError(f"The bookmarks in {path} cannot be read: {error}. {mend}") from error
    except RequestError as error:
        raise InputError(f"{path}: {error}") from error


def _entries(content: bytes) -> Iterator[Entry]:
    declared = _DECLARED.match(content)
    text = webencodings.decode(content, declared[1].decode() if declared else "utf-8", "strict")[0].lstrip()
    reader = _from_xml if text.startswith("<") else _from_json if re.match(r'\{|\[\s*[{"\]]', text) else _from_table
    return reader(text)


def read_small(path: Path) -> bytes:
    try:
        with checked_path(path, InputError).open("rb") as file:
            _check_size(path, len(content := file.read(MOST_BYTES + 1)))
            return content
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def _check_size(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(f"{path} holds over {MOST_BYTES // 10**6} MB, which is the limit. Keep to this trip's places.")


def _unzipped(path: Path, content: bytes) -> list[bytes]:
    """Every list in it. The first file may only link to the others."""
    try:
        archive = ZipFile(BytesIO(content))
        names = [name for name in archive.namelist() if not name.startswith("__MACOSX/")]
        if not (maps := [name for name in names if name.lower().endswith(".kml")]):
            raise ValueError("it is an archive or a workbook, and not KMZ")
        files, size = [], 0
        for name in maps:
            files.append(archive.open(name).read(MOST_BYTES + 1 - size))
            _check_size(path, size := size + len(files[-1]))
        return files
    except (BadZipFile, RuntimeError, EOFError, zlib.error) as error:
        raise ValueError(error) from error


def _from_xml(text: str) -> Iterator[Entry]:
    root: Element = ElementTree.fromstring(text)
    if root.tag.rpartition("}")[2] not in ("gpx", "kml", "Document"):
        raise ValueError("it is neither GPX nor KML")
    named_turns = [point for point in root.iterfind(".//{*}rtept") if point.findtext("{*}name")]
    for point in root.findall("{*}wpt") or named_turns:
        yield _entry(point.findtext("{*}name"), point.get("lat"), point.get("lon"))
    for mark in root.iterfind(".//{*}Placemark"):
        outline = mark.findtext(".//{*}Point/{*}coordinates") or mark.findtext(".//{*}LinearRing/{*}coordinates")
        points = [point.split(",") for point in re.sub(r", +", ",", outline or "").split()]
        if any(bookmark := _entry(mark.findtext("{*}name"), *_middle(points))):
            yield bookmark


def _from_json(text: str) -> Iterator[Entry]:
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


def _from_table(text: str) -> Iterator[Entry]:
    lines = list(StringIO(text, newline=None))
    for number, line in enumerate(lines[:_PREAMBLE_LINES]):
        separator = max(",;\t", key=line.count)
        header = [cell.strip().lower() for cell in next(csv.reader([line], delimiter=separator), [])]
        if {*_NAME, "lat", "latitude", "wkt", "url"} & {*header} and (number == 0 or len(header) > 1):
            yield from _from_rows(header, lines[number + 1 :], separator)
            return
    yield from (_from_line(line.strip()) for line in lines if line.strip())


def _from_rows(header: list[str], lines: list[str], separator: str) -> Iterator[Entry]:
    if not {*_NAME} & {*header} and header[0] not in (*_LAT, *_LON, *_WHERE):
        header = ["name", *header[1:]]  # in another language
    for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
        if len(header) == 1:
            row = [separator.join(row)]
        if any(map(str.strip, row[len(header) :])):
            yield BadRow(row[0][:LONGEST_NAME], say("row_too_long"))
        elif any(map(str.strip, row)):
            yield _from_fields(dict(zip(header, row, strict=False)))


def _from_line(line: str) -> Entry:
    """A link or a name, perhaps with a bullet before it, or a name with a position or a link after it."""
    line = re.sub(r"^(?:[-*•]|\d+[.)])\s+", "", line[:1000])
    if link := re.search(r"(?:https?://|\bgeo:).*", line):
        return _from_fields({"name": line[: link.start()].strip(" \t,;:-–"), "url": link[0]})
    placed = re.fullmatch(r"(?:(.*?)[,;\t] ?)?(-?\d+\.\d+)[,;\t] ?(-?\d+\.\d+)", line)
    name, *position = placed.groups() if placed else (line,)
    return _entry(re.sub(r'^"(.*)"$', r"\1", name or ""), *position)


def _from_fields(fields: dict[str, Any]) -> Entry:
    """What the fields lack is taken from a link or from well-known text."""
    entry, where = _entry(*(_first(fields, names) for names in (_NAME, _LAT, _LON))), str(_first(fields, _WHERE) or "")
    if isinstance(entry, BadRow) or not where:
        return entry
    entry = _entry(entry.name or name_in(where), *(position_in(where) if entry.lat is None else entry[1:]))
    return entry if any(entry) else BadRow(where[:LONGEST_NAME], say("link_without_place"))


def _entry(name: Any, lat: Any = None, lon: Any = None) -> Entry:
    try:
        return bookmark_of(name, lat, lon)
    except RequestError:
        return BadRow(bookmark_of(name).name, say("wrong_position", position=f"{lat}, {lon}"[:100]))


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
