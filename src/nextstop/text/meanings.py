"""Wishes, topics and places as vectors, for what words alone would miss."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TypeAlias

import numba
import numpy as np

from nextstop.core.arrays import Array, Bundle, Floats, Ints, nested, within
from nextstop.core.ids import Texts
from nextstop.core.places import Places
from nextstop.core.progress import Progress
from nextstop.core.text_vectors import Packed, TextVectors, blocks_of, unit
from nextstop.text.cache import encode_once, from_bundle, to_bundle
from nextstop.text.pooling import review_sums
from nextstop.text.topics import Topic, spellings, topics

Encode: TypeAlias = Callable[[Sequence[str]], Floats]
MOST_DESCRIBED = 5_000  # places that are encoded one by one; any other is known by its category
_MOST_CHARACTERS = 200
_PRIOR_WRITERS = 8
_EXAMPLES = 6  # of a topic's phrases of each sort. The first are English, and the others would add little
_EXEMPLARS = 40


def examples() -> dict[str, str]:
    """The phrases that are encoded, each with its topic."""
    asking = spellings()
    chosen = (
        text for each in topics().values() for texts in (each.is_, each.asks, each.has) for text in texts[:_EXAMPLES]
    )
    return {text: asking[text] for text in chosen}


def meaning_arrays(places: Places, encode: Encode, earlier: Bundle | None, progress: Progress) -> Bundle:
    """`earlier` is what this gave for the same encoder, so that only new texts are encoded."""
    categories = list(places.categories)
    has_more = places.descriptions.present.astype(float) + places.importance
    described = np.argsort(-has_more - 9.0 * places.public, kind="stable")[: min(MOST_DESCRIBED, places.listed.sum())]
    numbers = {"": 0}

    def numbered(texts: Sequence[str]) -> Ints:
        return np.array([numbers.setdefault(text[:_MOST_CHARACTERS], len(numbers)) for text in texts], np.int32)

    def document(place: int) -> str:
        cuisines = ", ".join(places.attributes(place).get("cuisine", ()))
        parts = places.names[place], categories[places.category[place]], cuisines, places.descriptions[place]
        return ". ".join(filter(None, parts))

    phrases, of_categories, of_places = (
        numbered(list(examples())),
        numbered(categories),
        np.zeros(len(places), np.int32),
    )
    of_places[described] = numbered([document(place) for place in described.tolist()])
    known = from_bundle(within("encoded", earlier)) if earlier else None
    vectors = encode_once(list(numbers), encode, known, None, progress)
    # Centred, since all of an encoder's vectors share a direction, and all of a town's places another.
    centre = vectors.take(phrases).mean(axis=0)
    usual = (centre + vectors.take(of_places[described]).sum(axis=0) / max(len(described), 1)) / 2

    def centred(rows: Ints, around: Floats) -> Floats:
        return unit(vectors.take(rows) - around) * (rows > 0)[:, None]

    blocks = zip(blocks_of(of_categories[places.category]), blocks_of(of_places), strict=True)
    joined = _packed(
        [Packed.of(unit(centred(kind, centre) + centred(own, usual))) for kind, own in blocks], len(centre)
    )
    return (
        nested("encoded", to_bundle(Texts.of(numbers), vectors))
        | nested("places", joined._asdict())
        | nested("phrases", Packed.of(centred(phrases, centre))._asdict())
        | {"centre": centre}
    )


def review_profiles(text: TextVectors, size: int, places: Ints, reviews: Ints) -> Packed:
    """What each place's reviews say that reviews in general do not. Few reviews give a short vector."""
    sums, counts = review_sums(text, places, reviews, size)
    usual = sums.sum(axis=0) / max(counts.sum(), 1)
    blocks = zip(blocks_of(sums), blocks_of(counts), strict=True)
    said = [
        Packed.of(unit(total - count * usual) * np.sqrt(count / (count + _PRIOR_WRITERS))) for total, count in blocks
    ]
    return _packed(said, text.dimensions)


def _packed(blocks: list[Packed], dimensions: int) -> Packed:
    return Packed(*map(np.concatenate, zip(Packed.of(np.zeros((0, dimensions), np.float32)), *blocks, strict=True)))


class Meanings:
    """Reads what `meaning_arrays` and `review_profiles` built. Its answers are cosines, one for each place."""

    def __init__(self, index: Bundle, encode: Encode, encode_reviews: Encode) -> None:
        arrays, profiles = within("meanings", index), within("profiles", index)
        self._places, self._phrases = Packed(**within("places", arrays)), Packed(**within("phrases", arrays))
        self._centre, self._encode = arrays["centre"], encode
        self._profiles, self._encode_reviews = Packed(**profiles) if profiles else None, encode_reviews

    def of_text(self, text: str) -> Floats:
        return unit(self._encode([text])[0] - self._centre)

    def of_topic(self, topic: Topic) -> Floats:
        rows = [row for row, name in enumerate(self._topic_of_phrase) if name in topic.family]
        return unit(self._phrases.take(np.array(rows, np.int32)).sum(axis=0))

    def nearest_topic(self, meant: Floats) -> tuple[str, float]:
        cosines = _cosines(self._phrases, meant)
        return self._topic_of_phrase[nearest := int(cosines.argmax())], float(cosines[nearest])

    def by_fields(self, meant: Floats) -> Floats:
        return _cosines(self._places, meant)

    def by_reviews(self, words: str, fits: Floats | None = None) -> Floats | None:
        """How much reviews sound like the words, and like the reviews of the places that are known to fit."""
        if self._profiles is None:
            return None
        meant = self._encode_reviews([words])[0]
        if fits is not None:
            best = np.argsort(-fits * (self._profiles.scales > 0), kind="stable")[:_EXEMPLARS]
            weights = fits[best] * (fits[best] > 0.6)
            meant = unit(meant + (weights @ self._profiles.take(best)) * 2.5 / (weights.sum() + 2))
        return _cosines(self._profiles, meant)

    @cached_property
    def _topic_of_phrase(self) -> list[str]:
        return list(examples().values())


def _cosines(vectors: Packed, meant: Floats) -> Floats:
    codes, scales = Packed.of(meant[None].astype(np.float32))
    return _products(vectors.codes, codes[0].astype(np.int16)) * (vectors.scales * scales[0])


@numba.njit(cache=True, nogil=True)
def _products(codes: Array, wish: Array) -> Floats:
    """On the stored bytes, which processes share. As floats they would take four times the memory, in each."""
    products = np.empty(len(codes), np.float32)
    for row in range(len(codes)):
        total = np.int32(0)
        for dimension in range(len(wish)):
            total = np.int32(total + np.int32(codes[row, dimension]) * np.int32(wish[dimension]))
        products[row] = total
    return products
