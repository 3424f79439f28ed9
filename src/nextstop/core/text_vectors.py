"""A guide's texts as vectors of one encoder. Each distinct text is held once, in a byte for each dimension."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from nextstop.core.arrays import Array, Floats, Ints
from nextstop.core.ids import Texts
from nextstop.core.visits import Records

NO_TEXT = 0  # the index of the empty text, whose vector is zeros
MOST_CHARACTERS = 4000  # of a text; the rest is stored with its visit, but not read by models
FIELD_WEIGHTS = {"name": 0.6, "category": 1.0, "description": 1.0}  # a name says least about what a place is
_BLOCK = 1024


def unit(vectors: Floats) -> Floats:
    """Each vector at length 1; zeros stay zeros."""
    return vectors / np.maximum(np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True)), 1e-12)


def blocks_of(rows: Array) -> list[Array]:
    """Views to work through in turn. A country's vectors fit in memory once, but not for each step of a formula."""
    return [rows[start : start + _BLOCK] for start in range(0, len(rows), _BLOCK)]


def readable(text: str | None) -> str:
    """The part of a text that models read."""
    return (text or "").strip()[:MOST_CHARACTERS]


class Packed(NamedTuple):
    """Vectors as int8, each with its scale."""

    codes: Array
    scales: Floats

    @classmethod
    def of(cls, vectors: Floats) -> Self:
        scales = (np.abs(vectors).max(axis=1, initial=0) / 127).astype(np.float32)
        return cls(np.rint(vectors / np.maximum(scales, 1e-30)[:, None]).astype(np.int8), scales)

    def take(self, indices: Ints) -> Floats:
        return self.codes.take(indices, axis=0) * self.scales.take(indices)[..., None]


@dataclass(frozen=True, eq=False)
class TextVectors:
    """Vectors are float32 and of length 1. They are zeros where there is no text, or none was encoded yet."""

    texts: Texts
    vectors: Packed  # one for each of `texts`
    fields: Ints  # places × FIELD_WEIGHTS: indices of texts; the last row, NO_TEXT, stands for any newer place
    reviews: Ints  # by a visit's key: the index of its text; the last, NO_TEXT, stands for any newer visit
    keys: Ints  # by row of the visits table, which every import renumbers
    encode: Callable[[Sequence[str]], Floats]  # for texts that are not stored; its first call loads the encoder

    @property
    def dimensions(self) -> int:
        return int(self.vectors.codes.shape[1])

    def of_places(self, places: Ints) -> Floats:
        """From name, category and description."""
        fields = self.fields.take(places.ravel(), axis=0, mode="clip")
        vectors = np.empty((len(fields), self.dimensions), np.float32)
        for block, texts in zip(blocks_of(vectors), blocks_of(fields), strict=True):
            block[:] = unit(self._weights @ self.vectors.take(texts))
        return vectors.reshape(*places.shape, self.dimensions)

    def of_visits(self, records: Records) -> Floats:
        """Of the reviews. For many visits, `review_indices` into `vectors` takes a quarter of the memory."""
        return self.vectors.take(self.review_indices(records))

    def review_indices(self, records: Records) -> Ints:
        """Into `texts` and `vectors`."""
        rows = records["row"]
        indices = np.full(rows.shape, NO_TEXT, np.int32)
        stored = rows >= 0
        indices[stored] = self.reviews.take(self.keys[rows[stored]], mode="clip")
        return indices

    def of_texts(self, texts: Sequence[str]) -> Floats:
        """Exactly the vectors that these texts would have if they were stored."""
        return Packed.of(self.encode(texts)).take(np.arange(len(texts)))

    @cached_property
    def _weights(self) -> Floats:
        return np.array(list(FIELD_WEIGHTS.values()), np.float32)
