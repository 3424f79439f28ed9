"""Lines of JSON objects as columns of text."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import polars as pl

from nextstop.core.errors import InputError
from nextstop.importing import limits
from nextstop.importing.account import Table
from nextstop.importing.columns import tidy_headers
from nextstop.importing.readers.json.outline import outline
from nextstop.importing.sheet import LINE, RECORD

BOM = b"\xef\xbb\xbf"
REMARK = "#|//|```"  # how a comment or a code fence begins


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
    count, lines = outline(data)
    for is_past, refusal in (
        (lines["end"] - lines["start"] > limits.LINE_BYTES, limits.long_line),
        (lines["depth"] > limits.NESTING, too_deep),
    ):
        if is_past.any():
            return Block(refusal=(lines["number"].filter(is_past)[0], refusal))
    if (lines["keys"] >= 0).all():
        with suppress(pl.exceptions.PolarsError):
            return Block(count, _columns(data, lines, table))
    try:
        written = data.decode().split("\n")
    except UnicodeDecodeError:
        return Block(refusal=(line_of_bad_byte(data), not_utf8))
    mended = ["" if re.match(rf"\s*(?:$|{REMARK})", line) else _standard(line) for line in written]
    broken = {number: written[number].removesuffix("\r") for number, line in enumerate(mended) if line is None}
    data = "\n".join(line or "" for line in mended).encode()
    return Block(count, _columns(data, outline(data)[1], table), broken)


def _columns(data: bytes, lines: pl.DataFrame, table: Table) -> pl.DataFrame:
    """Every value as text, nested ones as JSON, since a key's type can change."""
    kept = lines.select(pl.col("number").alias(LINE))
    if not len(lines):
        return kept
    keys = keys_of(data[lines["start"][0] : lines["end"][0]])
    rows = _as_text(data, keys)
    # Only a line with more keys than values found can have another key.
    fuller = lines.filter(lines["keys"] > rows.select(pl.sum_horizontal(pl.all().is_not_null())).to_series())
    suspects = [data[start:end] for start, end in fuller.select("start", "end").iter_rows()]
    if suspects and (more := [key for key in _all_keys(suspects) if key not in keys]):
        rows = _as_text(data, keys + more)
    rows.columns = tidy_headers(rows.columns)
    if table == "places":
        kept = kept.with_columns(pl.read_lines(data).to_series().gather(kept[LINE]).alias(RECORD))
    return kept.hstack(rows)


def _all_keys(lines: list[bytes]) -> list[str]:
    try:
        return pl.scan_ndjson(b"\n".join(lines), infer_schema_length=None).collect_schema().names()
    except pl.exceptions.PolarsError:  # such as a key that is now an object and now a number
        return list(dict.fromkeys(key for line in lines for key in keys_of(line)))


def _as_text(data: bytes, keys: list[str]) -> pl.DataFrame:
    return pl.read_ndjson(data, schema=dict.fromkeys(keys[: limits.COLUMNS + 1] or ["column 1"], pl.String))


def _standard(line: str) -> str | None:
    """The line in strict JSON, without Python's NaN or a last comma; None if it is no object."""
    try:
        record = json.loads(re.sub(r",\s*+(\}?)\s*+$", r"\1", line), strict=False, parse_constant=lambda _: None)
        return json.dumps(record, allow_nan=False) if isinstance(record, dict) else None
    except ValueError:
        return None


def line_of_bad_byte(data: bytes) -> int:
    return data.decode(errors="replace").partition("\ufffd")[0].count("\n")


def not_utf8(where: str) -> InputError:
    return InputError(f"{where}: this is not UTF-8, as JSON must be. Save the file as UTF-8, or copy it again.")


def too_deep(where: str) -> InputError:
    return limits.past_limit(where, "the nesting", limits.NESTING, "levels", "Flatten the records.")
