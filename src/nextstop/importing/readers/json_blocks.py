"""Lines of JSON objects as columns of text."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from nextstop.core.errors import InputError
from nextstop.importing import limits
from nextstop.importing.account import Table
from nextstop.importing.columns import tidy_headers
from nextstop.importing.sheet import LINE, RECORD, numbered

BOM = b"\xef\xbb\xbf"
REMARK = "#|//|```"  # how a comment or a code fence begins
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_TEXT = "line"


def keys_of(line: bytes) -> list[str]:
    try:
        record = json.loads(line)
        return [key.encode(errors="replace").decode() for key in record] if isinstance(record, dict) else []
    except (ValueError, RecursionError):  # reported with the other lines
        return []


@dataclass
class Block:
    """Its lines count from 0, since blocks are read side by side."""

    lines: int = 0
    rows: pl.DataFrame = field(default_factory=pl.DataFrame)
    broken: dict[int, str] = field(default_factory=dict)
    refusal: tuple[int, Callable[[str], InputError]] | None = None


def read_block(data: bytes, table: Table) -> Block:
    data = data.removeprefix(BOM)
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    try:
        lines = numbered(pl.read_lines(data), 0)
    except pl.exceptions.ComputeError:
        return Block(refusal=(line_of_bad_byte(data), not_utf8))
    block, text = Block(len(lines)), pl.col(_TEXT)
    for line in lines.filter(text.str.len_bytes() > limits.LINE_BYTES)[LINE]:
        return Block(refusal=(line, limits.long_line))
    written = lines.filter(text.str.len_bytes() > 0)
    lines = written.filter(~written[_TEXT].str.contains(rf"^\s*(?:$|{REMARK})"))
    for line, suspect in lines.filter(lines[_TEXT].str.count_matches(r"[\[{]") > limits.NESTING).iter_rows():
        if depth(suspect.encode()) > limits.NESTING:
            return Block(refusal=(line, too_deep))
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
    keys = keys_of(text[0].encode())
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
        return list(dict.fromkeys(key for line in lines for key in keys_of(line.encode())))


def _standard(line: str) -> str | None:
    """The line in strict JSON, without Python's NaN or a last comma; None if it is no object."""
    try:
        record = json.loads(re.sub(r",\s*+(\}?)\s*+$", r"\1", line), strict=False, parse_constant=lambda _: None)
        return json.dumps(record, allow_nan=False) if isinstance(record, dict) else None
    except ValueError:
        return None


def depth(data: bytes) -> int:
    marks = np.frombuffer(_STRING.sub(b"", data).translate(None, bytes(set(range(256)) - set(b"[]{}"))), np.uint8)
    return int(np.cumsum(np.where(np.isin(marks, list(b"[{")), 1, -1)).max(initial=0))


def line_of_bad_byte(data: bytes) -> int:
    return data.decode(errors="replace").partition("\ufffd")[0].count("\n")


def not_utf8(where: str) -> InputError:
    return InputError(f"{where}: this is not UTF-8, as JSON must be. Save the file as UTF-8, or copy it again.")


def too_deep(where: str) -> InputError:
    return limits.past_limit(where, "the nesting", limits.NESTING, "levels", "Flatten the records.")
