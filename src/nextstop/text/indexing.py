"""Building the postings: how strongly each word and each topic describes each place, and by which of its texts."""

import numpy as np
import polars as pl

from nextstop.core.arrays import Bundle, Ints, nested
from nextstop.core.ids import Ids
from nextstop.core.places import NO_CATEGORY, Places
from nextstop.text.postings import TOPIC, Source
from nextstop.text.topics import LONGEST_PHRASE, evidence_of, head_of, topics
from nextstop.text.words import WORD, stem

_MOST_CHARACTERS = 1000  # of each text
# For each field: a word's strength, and how many words share that, since a "Beer Garden" is less a garden than a
# "Garden"; then the strength of a phrase that says what a place is, and of one that is only a sign of the topic.
_FIELDS = {
    Source.NAME: (0.85, 2, 0.85, 0.65),
    Source.CATEGORY: (0.95, 1, 0.95, 0.8),
    Source.CUISINE: (0.95, 3, 0.95, 0.8),
    Source.DESCRIPTION: (0.7, 20, 0.45, 0.4),
}
_BY_REVIEWS, _BY_PRICE, _WEAK_SIGN = 0.85, 0.9, 0.45
_PRIOR_WRITERS, _PRIOR_CATEGORY_WRITERS = 8, 30
_TOP_SHARE = 0.7  # of the share of writers at the five places where a word is commonest, from which it counts in full
_DENIALS = ("no", "not", "never", "without", "t", "nao", "sem", "kein", "keine", "nicht", "pas", "sans", "sin")
_BITS = 15  # of a word's number within a phrase's


def word_index(places: Places, reviews: pl.DataFrame, fewest_visitors: int) -> Bundle:
    """`reviews` has a `user`, a `place` and a `text`. What under `fewest_visitors` wrote is left out, or a wish could
    ask where one person had been."""
    listed = np.flatnonzero(places.listed).tolist()
    attributes, categories = [places.attributes(place) for place in listed], list(places.categories)
    named = [(place, name) for place in listed for name in {places.names[place], *places.other_names(place)}]
    fields = {
        Source.NAME: named,
        Source.CATEGORY: [(place, categories[places.category[place]]) for place in listed],
        Source.CUISINE: [(p, ", ".join(known.get("cuisine", ()))) for p, known in zip(listed, attributes, strict=True)],
        Source.DESCRIPTION: [(place, places.descriptions[place]) for place in listed],
    }
    priced = [
        (TOPIC + topic.name, place, _BY_PRICE)
        for topic in topics().values()
        if topic.least_price
        for place, known in zip(listed, attributes, strict=True)
        if known.get("price", 0) >= topic.least_price
    ]
    found = {source: _in_field(texts, source) for source, texts in fields.items()}
    found[Source.PRICE] = pl.DataFrame(
        priced, {"key": pl.String, "place": pl.Int32, "strength": pl.Float64}, orient="row"
    )
    found |= _in_reviews(reviews.filter(places.listed[reviews["place"].to_numpy()]), places.category, fewest_visitors)
    postings = pl.concat(
        each.select(
            "key",
            pl.col("place").cast(pl.Int32),
            pl.col("strength").cast(pl.Float32),
            source=pl.lit(int(source), pl.UInt8),
        )
        for source, each in found.items()
    ).sort("key", "source", "place")
    keys = postings["key"].rle().struct.unnest()
    return nested("keys", Ids.of(keys["value"]).bundle) | {
        "starts": np.concatenate(([0], keys["len"].to_numpy().cumsum(dtype=np.int64))),
        "places": postings["place"].to_numpy(),
        "strengths": postings["strength"].to_numpy(),
        "sources": postings["source"].to_numpy(),
    }


def _in_field(texts: list[tuple[int, str]], source: Source) -> pl.DataFrame:
    strength, sharing, if_is, sign = _FIELDS[source]
    frame = pl.DataFrame([each for each in texts if each[1]], {"place": pl.Int32, "text": pl.String}, orient="row")
    words, phrases, keys = _read(frame["text"], is_prose=source == Source.DESCRIPTION)
    words = words.unique().select("row", "key", strength=strength * (sharing / pl.len().over("row")).clip(0, 1).sqrt())
    # A dish in a name says what is served, but a singer or a child in one says little.
    if_has = pl.when("is_food").then(sign).otherwise(min(sign, _WEAK_SIGN) if source == Source.NAME else sign)
    doubt = (1 - pl.when("is").then(if_is).otherwise(if_has)).log().sum().exp()  # different phrases bear each other out
    phrases = phrases.unique().group_by("row", "key").agg(strength=(1 - doubt).clip(0, max(if_is, 0.75)))
    both = pl.concat([words, phrases])
    both = both.with_columns(place=frame["place"].gather(both["row"]), key=keys.gather(both["key"]))
    return both.group_by("key", "place").agg(pl.col("strength").max())


def _in_reviews(reviews: pl.DataFrame, category: Ints, fewest_visitors: int) -> dict[Source, pl.DataFrame]:
    """Each word has its own scale: "pizza" fills half of a pizzeria's reviews, and "quiet" few of a quiet place's."""
    words, phrases, keys = _read(reviews["text"], is_prose=True)
    reviews = reviews.select("user", "place", category=pl.Series(category[reviews["place"].to_numpy()]))
    said = pl.concat([words, phrases.select("row", "key")]).unique()
    said = reviews[said["row"]].with_columns(said["key"])

    def shares(by: str, prior: int) -> pl.DataFrame:
        writers = reviews.group_by(by).agg(writers=pl.col("user").n_unique())
        mentions = said.lazy().select("key", by, "user").unique().group_by("key", by).len("mentions")
        enough = mentions.filter(pl.col("mentions") >= fewest_visitors).collect(engine="streaming").join(writers, on=by)
        return enough.with_columns(share=(pl.col("mentions") - 0.5) / (pl.col("writers") + prior), place=by)

    share = pl.col("share")
    scaled = _BY_REVIEWS * (share / (_TOP_SHARE * share.top_k(5).mean().over("key"))).clip(0, 1)
    of_places = shares("place", _PRIOR_WRITERS).with_columns(strength=scaled)
    usual = pl.col("mentions").sum().over("key") / max(reviews.n_unique(["user", "category"]), 1)
    above = (share - usual).clip(0) / share.max().over("key")
    of_categories = shares("category", _PRIOR_CATEGORY_WRITERS).with_columns(strength=above)
    of_categories = of_categories.filter(pl.col("strength") > 0.05, pl.col("category") != NO_CATEGORY)
    found = {Source.REVIEWS: of_places, Source.CATEGORY_REVIEWS: of_categories}
    return {source: each.with_columns(key=keys.gather(each["key"])) for source, each in found.items()}


def _read(texts: pl.Series, is_prose: bool) -> tuple[pl.DataFrame, pl.DataFrame, pl.Series]:
    """The words and the topics' phrases in each row, as numbers of keys; and the keys."""
    split = pl.col("text").str.slice(0, _MOST_CHARACTERS).str.normalize("NFC").str.to_lowercase().str.extract_all(WORD)
    rows = pl.LazyFrame({"text": texts}, {"text": pl.String}).with_row_index("row")
    written = rows.select("row", word=split).explode("word").drop_nulls("word").collect(engine="streaming")
    spellings = written["word"].unique().sort()
    stems, stem_of = np.unique(np.array([stem(word) for word in spellings], object), return_inverse=True)
    row = written["row"].to_numpy()
    word = stem_of.astype(np.int32)[written["word"].cast(pl.Enum(spellings)).to_physical().to_numpy()]
    del written
    phrase, at = _phrases(stems.tolist(), word, row, compounds=not is_prose)
    stated = np.ones(len(word), bool)
    if is_prose:  # "not romantic", "no real view"
        denies = np.isin(stems, _DENIALS)[word]
        for back in (1, 2):
            stated[back:] &= ~(denies[:-back] & (row[back:] == row[:-back]))
    numbers = {name: len(stems) + number for number, name in enumerate(topics())}
    spoken_for = [
        (n, numbers[name], is_, topics()[name].among == "food")
        for n, each in enumerate(evidence_of().values())
        for name, is_ in each.items()
    ]
    meanings = pl.DataFrame(
        spoken_for, {"phrase": pl.Int64, "key": pl.Int32, "is": pl.Boolean, "is_food": pl.Boolean}, orient="row"
    )
    phrases = pl.DataFrame({"row": row[at], "phrase": phrase}).filter(stated[at]).join(meanings, on="phrase")
    keys = pl.Series([*stems.tolist(), *(TOPIC + name for name in topics())], dtype=pl.String)
    return pl.DataFrame({"row": row[stated], "key": word[stated]}), phrases, keys


def _phrases(stems: list[str], word: Ints, row: Ints, compounds: bool) -> tuple[Ints, Ints]:
    """Which of the topics' phrases occur, and at which words. A longer one hides those within it."""
    numbers = {each: n for n, each in enumerate(dict.fromkeys(each for phrase in evidence_of() for each in phrase), 1)}
    packed = np.array(
        [
            sum(numbers[each] << _BITS * n for n, each in enumerate(phrase)) if len(phrase) <= LONGEST_PHRASE else -1
            for phrase in evidence_of()
        ]
    )
    order = packed.argsort()
    of_stem = [numbers.get(each) or (compounds and numbers.get(head_of(each) or "")) or 0 for each in stems]
    known = np.array(of_stem, np.int16)[word]
    starts, phrases, found = np.flatnonzero(known), [], []
    for length in range(LONGEST_PHRASE, 0, -1):
        at = starts[starts + length <= len(known)]
        span = at[:, None] + np.arange(length)
        whole = known[span].all(axis=1) & (row[at] == row[span[:, -1]])
        at, span = at[whole], span[whole]
        key = (known[span].astype(np.int64) << _BITS * np.arange(length)).sum(axis=1)
        nearest = order[packed.searchsorted(key, sorter=order).clip(max=len(order) - 1)]
        is_phrase = packed[nearest] == key
        known[span[is_phrase]] = 0
        phrases.append(nearest[is_phrase])
        found.append(at[is_phrase])
    return np.concatenate(phrases), np.concatenate(found)
