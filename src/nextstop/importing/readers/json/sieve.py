"""Passing over the lines of a large JSON Lines file that belong to other places, without parsing them."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from nextstop.core.arrays import Array, Mask
from nextstop.importing import limits
from nextstop.importing.readers.content import BLOCK_BYTES, unpacked
from nextstop.importing.readers.json.outline import (
    BACKSLASH,
    CLOSE,
    COLON,
    NEWLINE,
    OPEN,
    QUOTE,
    SPACE,
    closing_quote,
    find,
    kernel,
)

_READ_BYTES = 1 << 19  # stays in the processor's cache
_SLOTS = 1 << 21  # a line whose id shares a slot with a wanted one is parsed, and left out then


class Sieve:
    def __init__(self, key: str, ids: Iterable[str]) -> None:
        self.left_out = 0
        self._key = np.frombuffer(bytearray(key.encode()), np.uint8)
        self._wanted = np.zeros(_SLOTS, bool)
        for each in ids:
            value = np.frombuffer(bytearray(each.encode()), np.uint8)
            self._wanted[_slot(value, 0, len(value))] = True

    def blocks(self, path: Path) -> Iterator[bytes]:
        """Whole lines. One that is left out stays as an empty line, so that the others keep their numbers."""
        read = np.empty(limits.LINE_BYTES + _READ_BYTES, np.uint8)
        kept = np.empty(BLOCK_BYTES + len(read), np.uint8)
        waiting = filled = 0
        with unpacked(path) as stream:
            while waiting <= limits.LINE_BYTES and (
                size := stream.readinto(read[waiting : waiting + _READ_BYTES].data)
            ):
                size += waiting
                done, filled, left_out = _sift(read[:size], self._key, self._wanted, kept, filled)
                self.left_out += left_out
                waiting = size - done
                read[:waiting] = read[done:size]
                if filled >= BLOCK_BYTES:
                    yield kept[:filled].tobytes()
                    filled = 0
        if filled or waiting:
            yield kept[:filled].tobytes() + read[:waiting].tobytes()


@kernel
def _sift(data: Array, key: Array, wanted: Mask, kept: Array, filled: int) -> tuple[int, int, int]:
    """Append the lines to `kept`. Returns the bytes that are done with, the size of `kept`, and the lines left out."""
    start = left_out = 0
    end = find(data, NEWLINE, 0, len(data))
    while end < len(data):
        if _is_elsewhere(data, start, end, key, wanted):
            left_out += 1
            start = end
        line, room = data[start : end + 1], kept[filled:]
        for position in range(len(line)):
            room[position] = line[position]
        filled += len(line)
        start = end + 1
        end = find(data, NEWLINE, start, len(data))
    return start, filled, left_out


@kernel
def _is_elsewhere(data: Array, start: int, end: int, key: Array, wanted: Mask) -> bool:
    """True only for an object that ends on its line, and whose own `key` is plain text that is not wanted."""
    last = end - 1
    while last > start and data[last] <= SPACE:
        last -= 1
    if last <= start or data[last] != CLOSE or end - start > limits.LINE_BYTES:
        return False
    depth, position, is_value = 0, start, False
    while position < end:
        byte = data[position]
        position += 1
        if byte == QUOTE:
            close = closing_quote(data, position, end)
            if is_value:
                return close < end and _is_plain(data, position, close) and not wanted[_slot(data, position, close)]
            is_value = depth == 1 and close - position == len(key) and close < last and data[close + 1] == COLON
            for offset in range(len(key) if is_value else 0):
                is_value &= data[position + offset] == key[offset]
            position = close + 1
        elif is_value and byte != COLON and byte != SPACE:
            return False
        else:
            depth += int(byte == OPEN) - int(byte == CLOSE)
    return False


@kernel
def _is_plain(data: Array, start: int, end: int) -> bool:
    """Whether these bytes are the id itself, with nothing to unescape, trim or normalise."""
    plain = end > start
    for byte in data[start:end]:
        plain &= (byte > SPACE) & (byte < 127) & (byte != BACKSLASH)
    return plain


@kernel
def _slot(data: Array, start: int, end: int) -> int:
    mixed = 0
    for position in range(start, end):
        mixed = mixed * 33 + data[position]
    return (mixed * 0x2545F4914F6CDD1D >> 32) & (_SLOTS - 1)
