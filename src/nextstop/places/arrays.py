"""From the places table, which holds what sources state, to the arrays that requests read."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import reduce
from operator import add

import numpy as np
import polars as pl

from nextstop.core.attributes import DIETS, Trait
from nextstop.core.ids import Ids, Texts
from nextstop.core.kinds import KINDS, NATURE, NUMBERS, THEME_PARK, ZOO, Role
from nextstop.core.places import NO_PLACE, Places
from nextstop.places import vocabulary
from nextstop.places.chains import chain_numbers
from nextstop.places.classifying import has_word, kinds_of
from nextstop.places.cuisines import cuisines_in, diets_in
from nextstop.places.importance import NOTABLE, importance_of
from nextstop.storage.tables import IS_HOME

_BRANCHES = 3  # places of one name, from which they are called a chain
_AS_STATED = (
    "wheelchair",
    "price",
    "free",
    "outdoor_seating",
    "image",
    "image_credit",
    "website",
    "phone",
    "address",
    "wikidata",
    "opening_date",
    "end_date",
)


def place_arrays(table: pl.DataFrame, has_visits: bool = False) -> Places:
    kind = kinds_of(table)
    chain = chain_numbers(table, kind)
    branches = pl.Series(np.bincount(chain)[chain] * (chain > 0))
    table = table.with_columns(pl.col("chain").fill_null(branches >= _BRANCHES))
    table = _with_what_follows(table, pl.Series(kind), has_visits)
    categories, category = _numbered(_in_usual_spelling(table["category"].fill_null("")))
    cuisines, cuisine = _numbered(table["cuisine"].str.split(", ").list.first().fill_null(""))
    return Places(
        ids=Ids.of(table["place_id"]),
        names=Texts.of(table["name"]),
        descriptions=Texts.of(table["description"]),
        opening_hours=Texts.of(table["opening_hours"]),
        extras=Texts.of(table["extra"]),
        categories=categories,
        category=category,
        lat=table["lat"].to_numpy(),
        lon=table["lon"].to_numpy(),
        dwell_minutes=table["dwell_minutes"].to_numpy(),
        listed=table.select(pl.col("listed").fill_null(~IS_HOME)).to_series().to_numpy(),
        closed=table["closed"].fill_null(False).to_numpy(),
        kind=kind,
        traits=_traits(table).to_numpy(),
        cuisines=cuisines,
        cuisine=cuisine,
        chain=chain,
        importance=table["importance"].to_numpy(),
        part_of=_wholes(table).to_numpy(),
        first_day=_ordinals(table["opening_date"], date.min).to_numpy(),
        last_day=_ordinals(table["end_date"], date.max).to_numpy(),
        attribute_texts=Texts.of(_attribute_texts(table)),
    )


def _in_usual_spelling(categories: pl.Series) -> pl.Series:
    """`Museum`, `MUSEUM` and `museum.` are one category, spelled as most of its places spell it."""
    spellings = categories.alias("typed").to_frame().group_by("typed", maintain_order=True).len()
    word = pl.col("typed").str.normalize("NFKC").str.to_lowercase().str.strip_suffix(".")
    usual = spellings.select(pl.col("typed").sort_by("len", descending=True, maintain_order=True).first().over(word))
    return categories.replace(spellings["typed"], usual.to_series())


def _numbered(values: pl.Series) -> tuple[Texts, np.ndarray]:
    """The distinct values, the empty one first, and each value's position among them."""
    distinct = pl.concat([pl.Series([""]), values]).unique(maintain_order=True)
    return Texts.of(distinct), values.cast(pl.Enum(distinct)).to_physical().cast(pl.Int32).to_numpy()


def _with_what_follows(table: pl.DataFrame, kind: pl.Series, has_visits: bool) -> pl.DataFrame:
    """Fill in what a place's kind, category, fame and other attributes tell."""

    def by_kind(values: Sequence[bool | str | None]) -> pl.Series:
        return pl.Series(values).gather(kind)

    def of_food(read: Callable[[str], str | None]) -> pl.Expr:
        told = {category: read(category) for category in table["category"].filter(is_food).drop_nulls().unique()}
        return pl.when(is_food).then(pl.col("category").replace_strict(told, default=None, return_dtype=pl.String))

    is_sight = by_kind([each.role == Role.SIGHT for each in KINDS])
    is_food = by_kind([each.role in (Role.MEAL, Role.TREAT) for each in KINDS])
    is_wild = has_word(table["category"].set(kind != NUMBERS[NATURE], None), vocabulary.HIKING)
    table = table.with_columns(importance=importance_of(table, is_sight, has_visits))
    is_seen_shut = pl.col("temporarily_closed") & is_sight & (pl.col("importance") >= NOTABLE)
    table = table.with_columns(
        pl.col("indoor").fill_null(by_kind([each.indoor for each in KINDS])),
        pl.col("kids").fill_null(by_kind([each in (ZOO, THEME_PARK) or None for each in KINDS])),
        pl.col("cuisine").fill_null(of_food(cuisines_in)),
        pl.col("diet").fill_null(of_food(diets_in)),
        pl.col("hiking").fill_null(is_wild),
        pl.col("outside_only").fill_null(is_seen_shut).fill_null(False),
        kind=by_kind([each.name or None for each in KINDS]),
    )
    return table.with_columns(
        pl.when(~pl.col("outside_only")).then("opening_hours"),  # those of its doors would claim that it is open
        indoor=pl.when("outside_only").then(False).otherwise("indoor"),
    )


def _traits(table: pl.DataFrame) -> pl.Series:
    holds = {diet: pl.col("diet").str.contains(diet, literal=True) for diet in DIETS}
    holds["cheap"] = (pl.col("price") == 1) | pl.col("free")
    names = {name.lower(): int(trait) for name, trait in Trait.__members__.items()}
    bits = (holds.get(name, pl.col(name)).fill_null(False).cast(pl.Int32) * bit for name, bit in names.items())
    return table.select(reduce(add, bits).cast(pl.Int32)).to_series()


def _wholes(table: pl.DataFrame) -> pl.Series:
    """The row of the place that each is a part of. The parts of one that has closed stand alone."""
    wholes = table.with_row_index("row").filter(
        pl.col("place_id").is_in(table["part_of"].drop_nulls().implode()), ~pl.col("closed").fill_null(False)
    )
    rows = table["part_of"].replace_strict(wholes["place_id"], wholes["row"], default=NO_PLACE, return_dtype=pl.Int32)
    return rows.fill_null(NO_PLACE).set((table["part_of"] == table["place_id"]).fill_null(False), NO_PLACE)


def _ordinals(days: pl.Series, default: date) -> pl.Series:
    since_epoch = days.str.to_date("%Y-%m-%d", strict=False).cast(pl.Int32)
    return (since_epoch + date(1970, 1, 1).toordinal()).fill_null(default.toordinal())


def _attribute_texts(table: pl.DataFrame) -> pl.Series:
    values = [
        *map(pl.col, ("kind", "indoor", "kids", *_AS_STATED)),
        *(pl.when(pl.col(name) != "").then(pl.col(name).str.split(", ")).alias(name) for name in ("diet", "cuisine")),
        *(pl.when(name).then(True).alias(name) for name in ("outside_only", "temporarily_closed")),
    ]
    members = [
        pl.when(value.is_not_null()).then(pl.struct(value).struct.json_encode().str.slice(1).str.head(-1))
        for value in values
    ]
    inner = pl.concat_str([*members, '"names":' + pl.col("names")], separator=",", ignore_nulls=True)
    return table.select(pl.when(inner != "").then("{" + inner + "}")).to_series()
