"""JSON Lines, which is streamed, and JSON documents: GeoJSON, or an array of objects."""

import json
import os
import re
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from nextstop.core.errors import InputError
from nextstop.importing import limits
from nextstop.importing.account import FileAccount, Table
from nextstop.importing.columns import tidy_headers
from nextstop.importing.readers.content import blocks, whole
from nextstop.importing.sheet import LINE, RECORD, Sheet, numbered

Wanted: TypeAlias = Callable[[list[str]], tuple[str, pl.Series] | None]
"""Given a file's keys: the key of the place and the values to keep, or None to keep every line."""

_BOM = b"\xef\xbb\xbf"
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_TEXT = "line"
_REMARK = "#|//|```"  # how a comment or a code fence begins


def is_json(start: bytes) -> bool:
    return re.match(rb'\s*(\{\s*["}]|\[\s*[\[{\]])', _from_first_value(start)) is not None


def _from_first_value(start: bytes) -> bytes:
    return re.sub(rb"\A(?:\s*+(?:%b)[^\r\n]*+)*+\s*" % _REMARK.encode(), b"", start.removeprefix(_BOM))


def read_json(path: Path, start: bytes, table: Table, wanted: Wanted) -> Sheet:
    lines = _from_first_value(start).splitlines()
    is_geo = re.search(rb'"type"\s*:\s*"Feature(Collection)?"|"geometry"\s*:\s*\{', start) is not None
    goes_on = len(lines) > 1 and not lines[0].rstrip().endswith(b"}") and not lines[1].startswith(b"{")
    if is_geo or goes_on or lines[0].startswith(b"["):
        return _read_document(path, table, is_geo)
    return _read_lines(path, table, _keys(lines[0]), wanted)


def _keys(line: bytes) -> list[str]:
    try:
        record = json.loads(line)
        return [key.encode(errors="replace").decode() for key in record] if isinstance(record, dict) else []
    except (ValueError, RecursionError):  # reported with the other lines
        return []


@dataclass
class _Block:
    """Its lines count from 0, since blocks are read side by side."""

    lines: int = 0
    rows: pl.DataFrame = field(default_factory=pl.DataFrame)
    broken: dict[int, str] = field(default_factory=dict)
    refusal: tuple[int, Callable[[str], InputError]] | None = None


def _read_lines(path: Path, table: Table, first_keys: list[str], wanted: Wanted) -> Sheet:
    sieve = None
    if keep := wanted(first_keys):
        from nextstop.importing.readers.sieve import Sieve  # compiled

        sieve = Sieve(*keep)
    sheet = Sheet(FileAccount(str(path), table, "JSON Lines"), pl.DataFrame())
    broken: dict[int, str] = {}
    parts = [numbered(pl.DataFrame(schema=dict.fromkeys(tidy_headers(first_keys), pl.String)))]
    first, keys = 1, set()
    for block in _side_by_side(sieve.blocks(path) if sieve else blocks(path, whole_lines=True), table):
        if block.refusal:
            raise block.refusal[1](sheet.where(first + block.refusal[0]))
        keys |= set(block.rows.columns)
        limits.check_width(str(path), len(keys))
        parts.append(block.rows.with_columns(pl.col(LINE) + first))
        broken |= {first + line: text for line, text in block.broken.items()}
        first += block.lines
    sheet.account.read = sheet.account.left_out = sieve.left_out if sieve else 0
    columns = pl.concat(parts, how="diagonal", rechunk=False).get_columns()
    parts.clear()
    sheet.rows = pl.DataFrame([columns.pop(0).rechunk() for _ in range(len(columns))])  # one copy at a time
    sheet.reject_lines(broken, "is not a whole JSON object", "Mend it; a file's last line may have been cut off.")
    return sheet


def _side_by_side(data: Iterator[bytes], table: Table) -> Iterator[_Block]:
    workers = min(os.cpu_count() or 1, 8)
    with ThreadPoolExecutor(workers) as pool:
        waiting: deque[Future[_Block]] = deque()
        for block in data:
            waiting.append(pool.submit(_read_block, block, table))
            if len(waiting) > workers:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def _read_block(data: bytes, table: Table) -> _Block:
    data = data.removeprefix(_BOM)
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    try:
        lines = numbered(pl.read_lines(data), 0)
    except pl.exceptions.ComputeError:
        return _Block(refusal=(_line_of_bad_byte(data), _not_utf8))
    block, text = _Block(len(lines)), pl.col(_TEXT)
    for line in lines.filter(text.str.len_bytes() > limits.LINE_BYTES)[LINE]:
        return _Block(refusal=(line, limits.long_line))
    written = lines.filter(text.str.len_bytes() > 0)
    lines = written.filter(~written[_TEXT].str.contains(rf"^\s*(?:$|{_REMARK})"))
    for line, suspect in lines.filter(lines[_TEXT].str.count_matches(r"[\[{]") > limits.NESTING).iter_rows():
        if _depth(suspect.encode()) > limits.NESTING:
            return _Block(refusal=(line, _too_deep))
    try:
        block.rows = _columns(lines, table, data if len(lines) == len(written) else None)
    except pl.exceptions.PolarsError:
        mended = [_standard(each) for each in lines[_TEXT]]
        block.broken = {line: old for (line, old), new in zip(lines.iter_rows(), mended, strict=True) if new is None}
        block.rows = _columns(lines.with_columns(pl.Series(_TEXT, mended, pl.String)).drop_nulls(), table)
    return block


def _columns(lines: pl.DataFrame, table: Table, data: bytes | None = None) -> pl.DataFrame:
    """Every value as text, nested ones as JSON, since a key's type can change. `data` is the lines, if at hand."""
    if not len(lines):
        return lines.select(LINE)
    text = lines[_TEXT]
    if not text.str.contains(r"^\s*\{").all():
        raise pl.exceptions.ComputeError("a line is no object")
    data = data or _joined(text)
    keys = _keys(text[0].encode())
    rows = _as_text(data, keys)
    if len(rows) != len(text):
        raise pl.exceptions.ComputeError("a line holds several objects")
    # Only a line with more keys than values found can have another key.
    values = rows.select(pl.sum_horizontal(pl.all().is_not_null())).to_series()
    fuller = text.filter(text.str.count_matches(r'"\s*:') > values)
    if len(fuller) and (more := [key for key in _all_keys(fuller) if key not in keys]):
        rows = _as_text(data, keys + more)
    rows.columns = tidy_headers(rows.columns)
    kept = lines.rename({_TEXT: RECORD}) if table == "places" else lines.select(LINE)
    return kept.hstack(rows)


def _joined(lines: pl.Series) -> bytes:
    return lines.str.join("\n").cast(pl.Binary).item()


def _as_text(data: bytes, keys: list[str]) -> pl.DataFrame:
    return pl.read_ndjson(data, schema=dict.fromkeys(keys[: limits.COLUMNS + 1] or ["column 1"], pl.String))


def _all_keys(lines: pl.Series) -> list[str]:
    try:
        return pl.scan_ndjson(_joined(lines), infer_schema_length=None).collect_schema().names()
    except pl.exceptions.PolarsError:  # such as a key that is now an object and now a number
        return list(dict.fromkeys(key for line in lines for key in _keys(line.encode())))


def _standard(line: str) -> str | None:
    """The line in strict JSON, without Python's NaN or a last comma; None if it is no object."""
    try:
        record = json.loads(re.sub(r",\s*+(\}?)\s*+$", r"\1", line), strict=False, parse_constant=lambda _: None)
        return json.dumps(record, allow_nan=False) if isinstance(record, dict) else None
    except ValueError:
        return None


def _depth(data: bytes) -> int:
    marks = np.frombuffer(_STRING.sub(b"", data).translate(None, bytes(set(range(256)) - set(b"[]{}"))), np.uint8)
    return int(np.cumsum(np.where(np.isin(marks, list(b"[{")), 1, -1)).max(initial=0))


def _line_of_bad_byte(data: bytes) -> int:
    return data.decode(errors="replace").partition("\ufffd")[0].count("\n")


def _not_utf8(where: str) -> InputError:
    return InputError(f"{where}: this is not UTF-8, as JSON must be. Save the file as UTF-8, or copy it again.")


def _too_deep(where: str) -> InputError:
    return limits.past_limit(where, "the nesting", limits.NESTING, "levels", "Flatten the records.")


def _read_document(path: Path, table: Table, is_geo: bool) -> Sheet:
    if not (records := _records(path)):
        raise InputError(f"{path} holds no records. Export it again.")
    account = FileAccount(str(path), table, "GeoJSON" if is_geo else "JSON")
    sheet = Sheet(account, pl.DataFrame(), "feature" if is_geo else "item")
    lines = [json.dumps(_flat(record) if is_geo else record) for record in records]
    block = _read_block("\n".join([*lines, ""]).encode(), table)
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
    if _depth(data) > limits.NESTING:
        raise _too_deep(str(path))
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
        raise _not_utf8(f"{path}, line {_line_of_bad_byte(data) + 1}") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON ({error}). Mend it there, or export it again.") from error
    return records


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
