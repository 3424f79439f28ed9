"""JSON that is read whole: GeoJSON, or an array of objects, alone or inside a wrapper."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from nextstop.core.errors import InputError
from nextstop.importing import limits
from nextstop.importing.account import FileAccount, Table
from nextstop.importing.columns import match
from nextstop.importing.options import ImportOptions
from nextstop.importing.readers.content import whole
from nextstop.importing.readers.json.blocks import line_of_bad_byte, not_utf8, read_block, too_deep
from nextstop.importing.readers.json.outline import outline
from nextstop.importing.sheet import LINE, Sheet

_WRAPPERS = 4  # objects around the records, at most


def read_document(path: Path, table: Table, options: ImportOptions, is_geo: bool) -> Sheet:
    records = _records(path)
    if len(records) == 1 and isinstance(records[0], dict) and not is_geo:
        records = _unwrapped(records[0], table, options)
    if not records:
        raise InputError(f"{path} holds no records. Export it again.")
    account = FileAccount(str(path), table, "GeoJSON" if is_geo else "JSON")
    sheet = Sheet(account, pl.DataFrame(), "feature" if is_geo else "item")
    lines = [json.dumps(_flat(record) if is_geo else record) for record in records]
    block = read_block("\n".join([*lines, ""]).encode(), table)
    if block.refusal:
        raise block.refusal[1](sheet.where(block.refusal[0] + 1))
    limits.check_width(str(path), block.rows.width)
    sheet.rows = block.rows.with_columns(pl.col(LINE) + 1)
    broken = {line + 1: text for line, text in block.broken.items()}
    sheet.reject_lines(broken, "is not a JSON object", "Write each row as an object.")
    return sheet


def _records(path: Path) -> list[Any]:
    """The members of each array or feature collection in the file; a file of features has one on each line."""
    data = whole(path, in_lines=False)
    if (outline(data.replace(b"\n", b" "))[1]["depth"] > limits.NESTING).any():
        raise too_deep(str(path))
    decoder, space = json.JSONDecoder(strict=False, parse_constant=lambda _: None), re.compile(r"\s*")
    records, position = [], 0
    try:
        text = data.decode("utf-8-sig").rstrip()
        while position < len(text):
            value, position = decoder.raw_decode(text, space.match(text, position).end())  # type: ignore[union-attr]
            is_collection = isinstance(value, dict) and value.get("type") == "FeatureCollection"
            members = value.get("features") if is_collection else value
            records += members if isinstance(members, list) else [value]
    except UnicodeDecodeError:
        raise not_utf8(f"{path}, line {line_of_bad_byte(data) + 1}") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON ({error}). Mend it there, or export it again.") from error
    return records


def _unwrapped(outer: dict[str, Any], table: Table, options: ImportOptions) -> list[Any]:
    """The array inside `outer` whose objects have the most of the table's fields, if they have more than it does."""
    arrays = [[outer], *_arrays(outer, _WRAPPERS)]
    records = max(arrays, key=lambda array: len(match({key for each in array[:100] for key in each}, table, options)))
    visitor = match(outer, table, options).get("user_id")
    return [{visitor: outer[visitor]} | record for record in records] if visitor else records


def _arrays(value: Any, depth: int) -> Iterator[list[dict[str, Any]]]:
    if isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
        yield value
    elif isinstance(value, dict) and depth:
        for inner in value.values():
            yield from _arrays(inner, depth - 1)


def _flat(feature: Any) -> Any:
    """A feature as a row. A line or an area stands at the middle of its extent."""
    if not isinstance(feature, dict):
        return None
    properties = feature.get("properties", {key: value for key, value in feature.items() if key != "geometry"}) or {}
    if not isinstance(properties, dict):
        return None
    row = ({"id": feature["id"]} if "id" in feature else {}) | properties
    if points := list(_points(feature.get("geometry"))):
        lon, lat = ((min(axis) + max(axis)) / 2 for axis in zip(*points, strict=True))
        row |= {"lat": lat, "lon": lon}
    return row


def _points(shape: Any) -> Iterator[tuple[float, float]]:
    if isinstance(shape, dict):
        shape = shape.get("coordinates") or shape.get("geometries")
    if isinstance(shape, list):
        if len(shape) >= 2 and all(isinstance(number, int | float) for number in shape[:2]):
            yield shape[0], shape[1]
        else:
            for part in shape:
                yield from _points(part)
