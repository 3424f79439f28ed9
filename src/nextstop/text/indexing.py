"""Building what `like` searches: how strongly each word describes each place, and one vector for each place."""

import numpy as np
import polars as pl

from nextstop.core.arrays import Bundle, Ints, nested
from nextstop.core.ids import Ids
from nextstop.core.places import Places
from nextstop.core.text_vectors import Packed, TextVectors, blocks_of, unit
from nextstop.text.pooling import review_sums
from nextstop.text.words import WORD, stem

MOST_REVIEWS, _MOST_CHARACTERS = 300, 1000  # the latest of each place, and how much of each
# The strength of a word in each field, and how many words share that: a "Beer Garden" is less a garden than a "Garden".
_FIELDS = {"name": (0.8, 2), "category": (0.95, 1), "description": (0.7, 20)}
_PRIOR_STRENGTH = 8  # reviews; a place with fewer is known mostly by its fields


def index_places(places: Places, reviewed: pl.DataFrame, text: TextVectors | None, fewest_visitors: int) -> Bundle:
    """`reviewed` has the `key`, `user`, `place` and `text` of each visit with a review, earliest first.

    What fewer than `fewest_visitors` wrote is left out, or a wish could ask where one person had been.
    """
    latest = reviewed.filter(pl.int_range(pl.len()).reverse().over("place") < MOST_REVIEWS)
    arrays = _word_index(places, latest, fewest_visitors)
    if text is not None:
        latest = latest.unique(["place", "user"], keep="last", maintain_order=True)  # nobody speaks for the others
        latest = latest.filter(pl.len().over("place") >= fewest_visitors)
        indices = text.reviews.take(latest["key"].to_numpy(), mode="clip")
        arrays |= nested("profiles", _profiles(text, len(places), latest["place"].to_numpy(), indices)._asdict())
    return arrays


def _word_index(places: Places, reviews: pl.DataFrame, fewest_visitors: int) -> Bundle:
    categories = pl.Series(list(places.categories), dtype=pl.String).gather(places.category)
    fields: dict[str, list[str] | pl.Series] = {
        "name": list(places.names),
        "category": categories,
        "description": list(places.descriptions),
    }
    strengths = [_in_field(pl.Series(texts, dtype=pl.String), *_FIELDS[field]) for field, texts in fields.items()]
    # "Pizza" fills half of a pizzeria's reviews and "quiet" few of a quiet place's, so each word has its own scale.
    share, mentions = pl.col("share"), pl.col("mentions")
    strengths.append(
        _mentions(reviews)
        .join(reviews.group_by("place").agg(writers=pl.col("user").n_unique()), on="place")
        .with_columns(share=(mentions - 0.5) / (pl.col("writers") + _PRIOR_STRENGTH))
        .with_columns(strength=(share / share.top_k(5).mean().over("word")).clip(0, 1))
        .filter(mentions >= fewest_visitors)
        .select("word", "place", "strength")
    )
    postings = (
        pl.concat(strengths)
        .group_by("word", "place")
        .agg(strength=1 - (1 - pl.col("strength")).clip(1e-6).log().sum().exp())
        .sort("word", "place")
    )
    words = postings["word"].rle().struct.unnest()
    return nested("words", Ids.of(words["value"]).bundle) | {
        "starts": np.concatenate(([0], words["len"].to_numpy().cumsum(dtype=np.int64))),
        "places": postings["place"].to_numpy(),
        "strengths": postings["strength"].to_numpy().astype(np.float32),
        "size": np.array([len(places)]),
    }


def _in_field(texts: pl.Series, strength: float, words: int) -> pl.DataFrame:
    mentions = _mentions(pl.DataFrame({"place": np.arange(len(texts), dtype=np.int32), "user": 0, "text": texts}))
    return mentions.select("word", "place", strength=strength * (words / pl.len().over("place")).clip(0, 1).sqrt())


def _mentions(texts: pl.DataFrame) -> pl.DataFrame:
    """How many visitors wrote each word of each place, in any spelling."""
    words = pl.col("text").str.slice(0, _MOST_CHARACTERS).str.normalize("NFC").str.to_lowercase().str.extract_all(WORD)
    written = (
        texts.lazy()
        .select("place", "user", word=words.list.unique())
        .explode("word")
        .drop_nulls("word")
        .collect(engine="streaming")
    )
    spellings = written["word"].unique()
    stems = pl.Series([stem(word) for word in spellings], dtype=pl.String)
    stemmed = written.lazy().with_columns(pl.col("word").replace(spellings, stems))
    return stemmed.unique().group_by("word", "place").len("mentions").collect(engine="streaming")


def _profiles(text: TextVectors, size: int, places: Ints, reviews: Ints) -> Packed:
    """A place's fields, and what its reviews say that reviews in general do not."""
    sums, counts = review_sums(text, places, reviews, size)
    usual, packed = sums.sum(axis=0) / max(counts.sum(), 1), [Packed.of(sums[:0])]
    for block, total, count in zip(*map(blocks_of, (np.arange(size), sums, counts)), strict=True):
        said = unit(total - count * usual) * (count / (count + _PRIOR_STRENGTH))
        packed.append(Packed.of(unit(text.of_places(block) + 1.5 * said)))
    return Packed(*map(np.concatenate, zip(*packed, strict=True)))
