"""The text vectors that a guide holds, and its own copy of their encoder."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, Self, TypeAlias

from nextstop.core.arrays import Bundle, Floats, Ints
from nextstop.core.places import Places
from nextstop.core.text_vectors import TextVectors
from nextstop.ranking.reasons import FEWEST_VISITORS
from nextstop.storage.snapshot import Snapshot, read_latest
from nextstop.text.cache import from_bundle
from nextstop.text.encoder import Encoder, make_encoder
from nextstop.text.matching import WishMatcher

if TYPE_CHECKING:
    import polars as pl

Encode: TypeAlias = Callable[[Sequence[str]], Floats]


def stored_text(snapshot: Snapshot) -> TextVectors | None:
    text, encoder = snapshot.optional_bundle("text"), snapshot.optional_bundle("encoder")
    return text_vectors(text, snapshot.visit_keys(), LazyEncoder(encoder)) if text and encoder else None


def stored_matcher(snapshot: Snapshot, text: TextVectors | None) -> Callable[[], WishMatcher]:
    """A guide without an encoder, or with places newer than its index, is indexed in memory when first asked."""
    stored = snapshot.optional_bundle("search")

    @cache
    def matcher() -> WishMatcher:
        if stored and stored["size"][0] == len(snapshot.places):
            return WishMatcher(stored, text)
        # This version's tables may be gone by now. Later ones hold the same places first.
        reviewed = read_latest(snapshot.guide, reviewed_visits)
        known = reviewed.filter(reviewed["place"] < len(snapshot.places))
        return WishMatcher(search_index(snapshot.places, known, text), text)

    return matcher


def search_index(places: Places, reviewed: "pl.DataFrame", text: TextVectors | None) -> Bundle:
    from nextstop.text.indexing import index_places  # requests do without Polars where they can

    return index_places(places, reviewed, text, FEWEST_VISITORS)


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
