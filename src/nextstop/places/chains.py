"""Which places are branches of one chain, as their names tell."""

import numpy as np
import polars as pl

from nextstop.core.arrays import Ints
from nextstop.core.kinds import KINDS, Role

_LONGEST_STEM = 4  # words
_FEWEST_WITH_SUFFIXES = 3  # places of exactly one name, for "Starbucks Coffee" to be taken for a "Starbucks"


def chain_numbers(table: pl.DataFrame, kind: Ints) -> Ints:
    """A number from 1 for each chain, and 0 for a place that is the only one of its name.

    Sights are no chains, however many churches share a saint. Nor is a name that is only a category, such as "Bar".
    """

    def plain(column: str) -> pl.Expr:
        text = pl.col(column).str.normalize("NFKD").str.to_lowercase().str.replace_all(r"['’\p{M}]", "")
        text = text.str.replace(r"( [-–|@] |\(|, | #).*", "")  # "Wagamama - Faneuil Hall"
        return text.str.replace_all(r"\W+", " ").str.strip_chars().str.strip_prefix("the ")

    is_sight = np.array([each.role == Role.SIGHT for each in KINDS])[kind]
    named = table.select(
        plain("name"), plain("category"), pl.col("chain").fill_null(False), is_sight=pl.Series(is_sight)
    )
    is_name = ~pl.col("name").is_in(named["category"].drop_nulls().unique().implode()) & (pl.col("name") != "")
    named = named.with_columns(name=pl.when(is_name & ~pl.col("is_sight")).then("name"))
    enough = (pl.len().over("name") >= _FEWEST_WITH_SUFFIXES) | pl.col("chain")
    known, words = named.filter(enough)["name"].drop_nulls().unique().implode(), pl.col("name").str.split(" ")
    beginnings = (words.list.head(count).list.join(" ") for count in range(1, _LONGEST_STEM + 1))
    named = named.select(name=pl.coalesce(*(pl.when(each.is_in(known)).then(each) for each in beginnings), "name"))
    number = pl.when(pl.len().over("name") > 1).then(pl.col("name").rank("dense"))
    return named.select(number.fill_null(0).cast(pl.Int32)).to_series().to_numpy()
