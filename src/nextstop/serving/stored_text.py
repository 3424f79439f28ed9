"""The text vectors that a guide holds, and its own copy of their encoder."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Self

import numpy as np

from nextstop.core.arrays import Bundle, Floats, Ints, within
from nextstop.core.text_vectors import TextVectors
from nextstop.geo.hours.opening_times import OpeningTimes
from nextstop.ranking.reasons import FEWEST_VISITORS
from nextstop.ranking.wishes import usually_open
from nextstop.storage.snapshot import Snapshot, read_latest
from nextstop.text.cache import from_bundle
from nextstop.text.encoder import Encoder, make_encoder
from nextstop.text.matching import WishMatcher
from nextstop.text.meanings import Encode, Meanings
from nextstop.text.postings import Postings
from nextstop.text.search_index import digest_of, search_index

if TYPE_CHECKING:
    import polars as pl


def stored_text(snapshot: Snapshot) -> TextVectors | None:
    text, encoder = snapshot.optional_bundle("text"), snapshot.optional_bundle("encoder")
    return text_vectors(text, snapshot.visit_keys(), LazyEncoder(encoder)) if text and encoder else None


def stored_matcher(snapshot: Snapshot, text: TextVectors | None) -> Callable[[], WishMatcher]:
    """A guide without an encoder, or with places newer than its index, is indexed in memory when first asked."""
    stored, wish_encoder = snapshot.optional_bundle("search"), snapshot.optional_bundle("wish_encoder")

    @cache
    def matcher() -> WishMatcher:
        places, arrays, meanings = snapshot.places, stored, None
        encode = LazyEncoder(wish_encoder) if wish_encoder else text.encode if text else None
        if not (arrays and np.array_equal(arrays["digest"], digest_of(places))):
            # This version's tables may be gone by now. Later ones hold the same places first.
            reviewed = read_latest(snapshot.guide, reviewed_visits)
            known = reviewed.filter(reviewed["place"] < len(places))
            arrays = search_index(places, known, FEWEST_VISITORS, text, encode, stored)
        if text and encode:
            meanings = Meanings(arrays, encode, text.encode)
        open_at = partial(usually_open, places, OpeningTimes(places, snapshot.zone))
        return WishMatcher(places, Postings(within("postings", arrays)), meanings, open_at)

    return matcher


def reviewed_visits(snapshot: Snapshot) -> "pl.DataFrame":
    return snapshot.tables().reviews()


def text_vectors(text: Bundle, keys: Ints, encode: Encode) -> TextVectors:
    return TextVectors(*from_bundle(text), text["fields"], text["reviews"], keys, encode)


class LazyEncoder:
    """Most requests bring no text, and should not wait for a tokenizer."""

    def __init__(self, arrays: Bundle) -> None:
        self._arrays = arrays

    def __reduce__(self) -> tuple[type[Self], tuple[Bundle]]:
        return type(self), (self._arrays,)

    def __call__(self, texts: Sequence[str]) -> Floats:
        return self._encoder.encode(texts)

    @cached_property
    def _encoder(self) -> Encoder:
        return make_encoder(self._arrays)
