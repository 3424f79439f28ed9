"""Telling JSON Lines from a JSON document, and streaming the first."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeAlias

import polars as pl

from nextstop.importing import limits
from nextstop.importing.account import FileAccount, Table
from nextstop.importing.columns import match, tidy_headers
from nextstop.importing.options import ImportOptions
from nextstop.importing.readers.content import blocks
from nextstop.importing.readers.json.blocks import BOM, REMARK, Block, keys_of, read_block
from nextstop.importing.readers.json.documents import read_document
from nextstop.importing.readers.json.sieve import Sieve
from nextstop.importing.sheet import LINE, Sheet, numbered

Wanted: TypeAlias = Callable[[list[str]], tuple[str, pl.Series] | None]
"""Given a file's keys: the key of the place and the values to keep, or None to keep every line."""


def is_json(start: bytes) -> bool:
    return re.match(rb'\s*(\{\s*["}]|\[\s*[\[{\]])', _from_first_value(start)) is not None


def _from_first_value(start: bytes) -> bytes:
    return re.sub(rb"\A(?:\s*+(?:%b)[^\r\n]*+)*+\s*" % REMARK.encode(), b"", start.removeprefix(BOM))


def read_json(path: Path, start: bytes, table: Table, options: ImportOptions, wanted: Wanted) -> Sheet:
    lines = _from_first_value(start).splitlines()
    is_geo = re.search(rb'"type"\s*:\s*"Feature(Collection)?"|"geometry"\s*:\s*\{', start) is not None
    goes_on = len(lines) > 1 and not lines[0].rstrip().endswith(b"}") and not lines[1].startswith(b"{")
    keys = keys_of(lines[0])
    holds_an_array = (
        not any(line.strip(b"` ") for line in lines[1:]) and re.search(rb":\s*\[\s*\{", lines[0]) is not None
    )
    is_wrapper = holds_an_array and "place_id" not in match(keys, table, options)
    if is_geo or goes_on or is_wrapper or lines[0].startswith(b"["):
        return read_document(path, table, options, is_geo)
    return _read_lines(path, table, keys, wanted)


def _read_lines(path: Path, table: Table, first_keys: list[str], wanted: Wanted) -> Sheet:
    keep = wanted(first_keys)
    sieve = Sieve(*keep) if keep else None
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


def _side_by_side(data: Iterator[bytes], table: Table) -> Iterator[Block]:
    workers = min(os.cpu_count() or 1, 8)
    with ThreadPoolExecutor(workers) as pool:
        waiting: deque[Future[Block]] = deque()
        for block in data:
            waiting.append(pool.submit(read_block, block, table))
            if len(waiting) > workers:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
