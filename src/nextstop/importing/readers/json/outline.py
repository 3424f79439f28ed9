"""The shape of lines of JSON, from their bytes. A parser must not meet deep nesting, and does not tell of lines."""

from typing import Any

import numpy as np
import polars as pl
from numba import njit, types

from nextstop.core.arrays import Array

QUOTE, BACKSLASH, COLON, SPACE, NEWLINE, OPEN, CLOSE = b'"\\: \n{}'
_OPEN_ARRAY, _CLOSE_ARRAY, _TAB, _RETURN = b"[]\t\r"
_OUTLINE = ["number", "start", "end", "depth", "keys"]
kernel = njit(cache=True, nogil=True)
_memchr: Any = types.ExternalFunction("memchr", types.uintp(types.uintp, types.intc, types.uintp))


def outline(data: bytes) -> tuple[int, pl.DataFrame]:
    """The number of lines, and a row for each that is not blank. Its `keys` are -1 unless it is one object."""
    array = np.frombuffer(data, np.uint8)
    lines, filled = _outline(array, np.empty((len(_OUTLINE), 0), np.int64))
    _outline(array, found := np.empty((len(_OUTLINE), filled), np.int64))
    return lines, pl.DataFrame(dict(zip(_OUTLINE, found, strict=True)))


@kernel
def _outline(data: Array, found: Array) -> tuple[int, int]:
    """Where `found` has no room, it only counts the lines, and those that are not blank."""
    lines = filled = start = 0
    while start < len(data):
        end = find(data, NEWLINE, start, len(data))
        first, last = start, end
        while first < last and _is_space(data[first]):
            first += 1
        while first < last and _is_space(data[last - 1]):
            last -= 1
        if first < last and filled < found.shape[1]:
            found[0, filled], found[1, filled], found[2, filled] = lines, start, end
            found[3, filled], found[4, filled] = _depth_and_keys(data, first, last)
        lines, filled, start = lines + 1, filled + int(first < last), end + 1
    return lines, filled


@kernel
def _is_space(byte: int) -> bool:
    return (byte == SPACE) | (byte == _TAB) | (byte == _RETURN)


@kernel
def _depth_and_keys(data: Array, position: int, end: int) -> tuple[int, int]:
    is_object = data[position] == OPEN
    depth = deepest = keys = 0
    while position < end:
        byte = data[position]
        if byte == QUOTE:
            position = closing_quote(data, position + 1, end)
        position += 1
        depth += int((byte == OPEN) | (byte == _OPEN_ARRAY)) - int((byte == CLOSE) | (byte == _CLOSE_ARRAY))
        deepest = max(deepest, depth)
        keys += int(byte == COLON and depth == 1)
        is_object &= (depth == 0) == (position >= end)
    return deepest, keys if is_object else -1


@kernel
def closing_quote(data: Array, start: int, end: int) -> int:
    close = find(data, QUOTE, start, end)
    while close < end:
        before = close
        while before > start and data[before - 1] == BACKSLASH:
            before -= 1
        if (close - before) % 2 == 0:
            break
        close = find(data, QUOTE, close + 1, end)
    return close


@kernel
def find(data: Array, byte: int, start: int, end: int) -> int:
    address = np.uintp(data.ctypes.data)
    found = _memchr(address + np.uintp(start), np.intc(byte), np.uintp(end - start))
    return np.intp(found - address) if found else end  # type: ignore[return-value]
