"""Columns of text held in flat arrays, so that they can be mapped from disk and shared between processes."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Self
from zlib import crc32

import numpy as np

from nextstop.core.arrays import Bundle, Ints, Mask, nested, within


class Texts:
    """A column of optional text. Empty and missing are the same."""

    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self._bytes = bundle["bytes"].data
        self._starts = bundle["starts"].data

    def __reduce__(self) -> tuple[type[Self], tuple[Bundle]]:
        return type(self), (self.bundle,)

    @classmethod
    def of(cls, values: Iterable[str | None]) -> Self:
        return cls(cls._pack([(value or "").encode() for value in values]))

    @staticmethod
    def _pack(encoded: list[bytes]) -> Bundle:
        return {
            "bytes": np.frombuffer(b"".join(encoded), np.uint8),
            "starts": np.append(0, np.fromiter(map(len, encoded), np.int64, len(encoded)).cumsum()),
        }

    @property
    def present(self) -> Mask:
        return np.diff(self.bundle["starts"]) > 0

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, index: int) -> str:
        return str(self._bytes[self._starts[index] : self._starts[index + 1]], "utf-8")

    def __iter__(self) -> Iterator[str]:
        return (str(self._bytes[start:end], "utf-8") for start, end in pairwise(self._starts))


class Ids(Texts):
    """Outside ids by index, and the way back."""

    def __init__(self, bundle: Bundle) -> None:
        super().__init__(bundle)
        self._hashes, self._order = bundle["hashes"].data, bundle["order"].data
        self._aliases = Ids(within("aliases", bundle)) if "aliased" in bundle else None

    def with_aliases(self, aliases: Iterable[str], indices: Ints) -> Self:
        """An alias finds its index, even if it is also another index's own id."""
        return type(self)(self.bundle | nested("aliases", Ids.of(aliases).bundle) | {"aliased": indices})

    @staticmethod
    def _pack(encoded: list[bytes]) -> Bundle:
        hashes = np.fromiter(map(crc32, encoded), np.int64, len(encoded))
        both = np.sort(hashes << 31 | np.arange(len(hashes)))  # many times quicker than a stable argsort
        return Texts._pack(encoded) | {"hashes": both >> 31, "order": both & (2**31 - 1)}

    def find(self, outside_id: str) -> int | None:
        if self._aliases is not None and (alias := self._aliases.find(outside_id)) is not None:
            return int(self.bundle["aliased"][alias])
        hashes, wanted = self._hashes, crc32(outside_id.encode("utf-8", "replace"))
        position = bisect_left(hashes, wanted)
        while position < len(hashes) and hashes[position] == wanted:
            if self[index := self._order[position]] == outside_id:
                return index
            position += 1
        return None
