"""A list for every visitor, in one table."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from nextstop.core.caller import OWNER
from nextstop.core.context import Context
from nextstop.core.progress import Progress
from nextstop.parallel.executors import Cluster
from nextstop.parallel.tasks import map_tasks, open_executor
from nextstop.ranking.list_request import ListRequest
from nextstop.ranking.listing import Listing
from nextstop.ranking.recommender import Recommender
from nextstop.ranking.request import checked_time
from nextstop.serving.loaded_version import LoadedVersion

BATCH = 1000  # visitors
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


class _Order(NamedTuple):
    recommender: Recommender
    request: ListRequest

    def __reduce__(self) -> tuple[type[Self], tuple[Recommender, ListRequest]]:
        """Without what the recommender has cached while it worked here."""
        return type(self), (replace(self.recommender), self.request)


def lists_for_everyone(
    loaded: LoadedVersion,
    request: ListRequest,
    progress: Progress,
    cluster: Cluster,
    recommender: Recommender,
) -> pl.DataFrame:
    """Histories are put together here, so that workers need neither the guide nor its log."""
    snapshot = loaded.snapshot
    at = checked_time(request.at, snapshot.zone, "at")  # "now" is one moment for all
    order = _Order(replace(recommender, matcher=None), request.settled())
    visitors = np.flatnonzero(np.diff(snapshot.histories.starts))
    starts = range(0, len(visitors), BATCH)

    def contexts(start: int) -> dict[str, Context]:
        users = (snapshot.users[visitor] for visitor in visitors[start : start + BATCH].tolist())
        return {user: replace(loaded.context(user, at=at, revisits=request.revisits), text=None) for user in users}

    batches = [_LISTS.to_frame()]
    with open_executor(cluster) as executor:
        progress("Making lists", 0.0)
        for batch in map_tasks(executor, _lists, ((order, contexts(start)) for start in starts), len(starts)):
            progress("Making lists", len(batches) / len(starts))
            batches.append(batch)
    return pl.concat(batches)


def _lists(order: _Order, contexts: dict[str, Context], _: Progress) -> pl.DataFrame:
    recommender, rows = order.recommender, []
    for user, context in contexts.items():
        suggestions = Listing(recommender, replace(context, text=recommender.text), order.request, OWNER).suggestions()
        for rank, place in enumerate(suggestions, 1):
            named = place.place_id, place.name, place.category
            rows.append((user, rank, *named, place.score, place.distance_km, place.stars, "; ".join(place.reasons)))
    return pl.DataFrame(rows, _LISTS, orient="row")
