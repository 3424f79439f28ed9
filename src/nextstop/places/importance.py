"""How well known a place is, from 0 to 1, apart from the guide's own visits."""

import polars as pl

NOTABLE = 0.45  # from here on a place is worth seeing even if it cannot be entered

_FAME_SHARE = 0.6  # against what the place's own source says
_FAME_RANGE = 1_000  # a place with this many times fewer counts than the best known gets nothing for them
_FEATURED = 0.35  # of the way to 1


def importance_of(table: pl.DataFrame, is_sight: pl.Series) -> pl.Series:
    """The stated `importance`, moved toward the place's `fame` among the guide's sights, and raised if `featured`."""
    stated = pl.col("importance").fill_null(0.0)
    counts = pl.col("fame").log1p()
    best = counts.filter(is_sight).max().fill_null(counts.max())
    span = pl.min_horizontal(best, pl.lit(_FAME_RANGE).log())
    fame = (1 - (best - counts) / span).clip(0, 1).fill_nan(None) * pl.when(is_sight).then(1.0).otherwise(0.5)
    known = pl.coalesce(_FAME_SHARE * fame + (1 - _FAME_SHARE) * pl.coalesce("importance", fame), stated)
    return table.select(known + (1 - known) * _FEATURED * pl.col("featured").fill_null(False)).to_series()
