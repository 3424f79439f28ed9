"""What wishes are looked up in: the postings, and the vectors of places and topics."""

import hashlib
from typing import TYPE_CHECKING

import numpy as np

from nextstop.core.arrays import Array, Bundle, nested, within
from nextstop.core.places import Places
from nextstop.core.progress import Progress, silent
from nextstop.core.text_vectors import TextVectors
from nextstop.text.meanings import Encode, meaning_arrays, review_profiles
from nextstop.text.topics import topics

if TYPE_CHECKING:
    import polars as pl

MOST_REVIEWS = 300  # the latest of each place


def search_index(
    places: Places,
    reviewed: "pl.DataFrame",
    fewest_visitors: int,
    text: TextVectors | None,
    encode: Encode | None,
    earlier: Bundle | None = None,
    progress: Progress = silent,
) -> Bundle:
    """`reviewed` has the `key`, `user`, `place` and `text` of each visit with a review.

    `encode` is the encoder of wishes, and `earlier` an index that was made with it.
    """
    import polars as pl  # requests do without Polars where they can

    from nextstop.text.indexing import word_index

    # Each writer's first review, in whole groups: nobody speaks for the others, and no change shows one text.
    first = reviewed.sort("key").unique(["user", "place"], keep="first", maintain_order=True)
    number, counted = pl.int_range(pl.len()).over("place"), pl.len().over("place") // fewest_visitors * fewest_visitors
    latest = first.filter(number < counted, number + MOST_REVIEWS >= counted)
    arrays = nested("postings", word_index(places, latest, fewest_visitors)) | {"digest": digest_of(places)}
    if text is None or encode is None:
        return arrays
    if len(latest):
        indices = text.reviews.take(latest["key"].to_numpy(), mode="clip")
        arrays |= nested("profiles", review_profiles(text, len(places), latest["place"].to_numpy(), indices)._asdict())
    return arrays | nested("meanings", meaning_arrays(places, encode, within("meanings", earlier or {}), progress))


def digest_of(places: Places) -> Array:
    """Of all that an index is made from, but the reviews."""
    digest = hashlib.sha256(repr(topics()).encode())
    for texts in (places.names, places.descriptions, places.extras, places.categories, places.attribute_texts):
        for _, array in sorted(texts.bundle.items()):
            digest.update(array.data)
    digest.update(places.category.tobytes() + places.listed.tobytes())
    return np.frombuffer(digest.digest(), np.uint8)
