"""How well known a place is, from 0 to 1, apart from the guide's own visits."""

import polars as pl

NOTABLE = 0.35  # from here on a sight is worth seeing even if it cannot be entered

_FAME_SHARE = 0.65  # against what the place's own source says
_FAME_RANGE = 1_000  # a place with this many times fewer counts than the best known gets nothing for them
_FEATURED = 0.35  # of the way to 1
_BEST_REVIEWED = 0.7


def importance_of(table: pl.DataFrame, is_sight: pl.Series, has_visits: bool) -> pl.Series:
    """The stated `importance`, moved toward the place's `fame` among the guide's sights, and raised if `featured`."""
    stated = table["importance"]
    if not has_visits:  # a publisher's totals hold the future of any visits, and would flatter an evaluation
        stated = stated.fill_null(_by_reviews(table["extra"], is_sight))
    counts = pl.col("fame").log1p()
    best = counts.filter(is_sight).max().fill_null(counts.max())
    span = pl.min_horizontal(best, pl.lit(_FAME_RANGE).log())
    fame = (1 - (best - counts) / span).clip(0, 1).fill_nan(None) * pl.when(is_sight).then(1.0).otherwise(0.5)
    known = pl.coalesce(_FAME_SHARE * fame + (1 - _FAME_SHARE) * pl.coalesce(stated, fame), stated, 0.0)
    return table.select(known + (1 - known) * _FEATURED * pl.col("featured").fill_null(False)).to_series()


def _by_reviews(extras: pl.Series, is_sight: pl.Series) -> pl.Series:
    """From the optional columns `review_count` and `stars`. Sights get fewer reviews, so they are compared apart."""
    count, stars = (
        extras.str.extract(rf'"{key}": ([0-9.]+)').cast(pl.Float64, strict=False) for key in ("review_count", "stars")
    )
    reviews = pl.DataFrame({"count": count.log1p(), "liked": ((stars - 2) / 2.5).clip(0, 1), "is_sight": is_sight})
    known = pl.col("count") / pl.col("count").max().over("is_sight").clip(lower_bound=5)
    return reviews.select(_BEST_REVIEWED * known * pl.col("liked").fill_null(0.8) + 0.01).to_series()
