"""A list for every visitor, in one table."""

import numpy as np
import polars as pl

from nextstop.core.progress import Progress
from nextstop.ranking.recommender import Filters
from nextstop.ranking.request import When, checked_time
from nextstop.training.edition import Edition

_BATCH = 2_000  # visitors
_LISTS = pl.Schema(
    {
        "user_id": pl.String(),
        "rank": pl.Int32(),
        "place_id": pl.String(),
        "name": pl.String(),
        "category": pl.String(),
        "score": pl.Float64(),
        "distance_km": pl.Float64(),
        "stars": pl.Float64(),
        "reasons": pl.String(),
    }
)


def lists_for_everyone(
    edition: Edition, at: When, revisits: bool, k: int, filters: Filters, progress: Progress
) -> pl.DataFrame:
    snapshot, recommender = edition.snapshot, edition.recommender
    at = checked_time(at, snapshot.zone, "at")  # "now" is one moment for all
    visitors = np.flatnonzero(np.diff(snapshot.visits.starts)).tolist()
    batches = [_LISTS.to_frame()]
    for start in range(0, len(visitors), _BATCH):
        progress("Making lists", start / len(visitors))
        rows = []
        for visitor in visitors[start : start + _BATCH]:
            user = snapshot.users[visitor]
            suggestions = recommender.recommend(edition.context(user, at=at, revisits=revisits), k, filters)
            for rank, place in enumerate(suggestions, 1):
                named = place.place_id, place.name, place.category
                rows.append((user, rank, *named, place.score, place.distance_km, place.stars, "; ".join(place.reasons)))
        batches.append(pl.DataFrame(rows, _LISTS, orient="row"))
    progress("Making lists", 1.0)
    return pl.concat(batches)
