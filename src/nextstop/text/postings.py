"""The inverted index that wishes are looked up in: for each word and topic, the places that it describes."""

from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property

import numpy as np

from nextstop.core.arrays import Bundle, Floats, Ints, within
from nextstop.core.ids import Ids

TOPIC = "#"  # before a topic's name, to tell it from a word


class Source(IntEnum):
    """Where a word was found, in the order in which evidence is quoted."""

    CUISINE = 0
    CATEGORY = 1
    NAME = 2
    PRICE = 3
    REVIEWS = 4
    DESCRIPTION = 5
    CATEGORY_REVIEWS = 6  # its postings hold categories, not places


class Postings:
    def __init__(self, arrays: Bundle) -> None:
        self._arrays, self._keys = arrays, Ids(within("keys", arrays))

    def __contains__(self, key: str) -> bool:
        return self._keys.find(key) is not None

    def of(self, key: str) -> Iterator[tuple[Source, Ints, Floats]]:
        """For each source, the places in ascending order, and how strongly each is described, from 0 to 1."""
        if (number := self._keys.find(key)) is None:
            return
        arrays = self._arrays
        start, end = arrays["starts"][number : number + 2].tolist()
        edges = (start + arrays["sources"][start:end].searchsorted(np.arange(len(Source) + 1))).tolist()
        for source in Source:
            if (span := slice(edges[source], edges[source + 1])).stop > span.start:
                yield source, arrays["places"][span], arrays["strengths"][span]

    def sources(self, key: str, place: int) -> set[Source]:
        """Those of the place's own texts that hold the key."""
        own = ((source, places) for source, places, _ in self.of(key) if source != Source.CATEGORY_REVIEWS)
        return {source for source, places in own if places[places.searchsorted(place) % len(places)] == place}

    @cached_property
    def name_words(self) -> list[str]:
        named = np.unique(
            self._arrays["starts"].searchsorted(np.flatnonzero(self._arrays["sources"] == Source.NAME), "right")
        )
        return [self._keys[number - 1] for number in named.tolist()]
