"""`trip`: how much of a real trip a router finds from its ends and its length."""

from copy import deepcopy
from typing import cast

import numpy as np
import polars as pl

from nextstop.core.errors import RequestError
from nextstop.evaluation.cases import evenly_spaced
from nextstop.evaluation.trips import TRIP_METRICS, trip_scores
from nextstop.experiments.offline.study import Study
from nextstop.experiments.offline.task import Task
from nextstop.models.base import Model, Run
from nextstop.models.trips.base import Router
from nextstop.models.trips.trip_index import TripStops
from nextstop.ranking.routes import find_route, journey_of
from nextstop.signals.aggregator import Aggregator

_FOLDS = 10


class TripTask(Task):
    """Long trips are too few for a split by time, so each is scored by a model that never saw its visitor."""

    job = "router"
    usual_models = ("default", "popular", "nearest")

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        tuning = study.protocol.split == "validation"
        self._data = data = study.data.where(study.train | study.held_out) if tuning else study.data
        self.description = f"{_FOLDS} folds by visitor, over {'train and validation' if tuning else 'all'} rows."
        stops, records = TripStops.of(data.visits), data.visits.records
        lengths = np.diff(stops.starts)
        short, impossible = lengths < 3, lengths > np.count_nonzero(data.places.public)
        trips = np.flatnonzero(~short & ~impossible)
        if not len(trips):
            raise RequestError("There is no trip of three places or more to score. Import more visits.")
        scored = trips[evenly_spaced(len(trips), study.protocol.max_cases)]
        left_out = {
            "a return within a trip": len(records) - len(stops.positions),
            "in a trip of under three places": lengths[short].sum(),
            "in a trip longer than any route here": lengths[impossible & ~short].sum(),
            "beyond the limit on cases": lengths[trips].sum() - lengths[scored].sum(),
        }
        self.left_out = {reason: int(rows) for reason, rows in left_out.items() if rows}
        self._taken = [records["place"][stops.positions[slice(*stops.starts[t : t + 2])]].tolist() for t in scored]
        firsts = records.take(stops.positions[stops.starts[scored]])
        users = pl.Series(list(study.snapshot.users))
        self._fold_of_user = (users.rank("dense") % _FOLDS).to_numpy()
        self._folds = self._fold_of_user[firsts["user"]]
        self._cases = pl.DataFrame(
            {"case": firsts["row"].copy(), "user_id": users.gather(firsts["user"].copy()), "stops": lengths[scored]}
        )
        self.metrics, self.headline = list(TRIP_METRICS), list(TRIP_METRICS)
        self.groups = {"three stops": pl.col("stops") == 3, "longer": pl.col("stops") > 3}

    def measure(self, model: Model, run: Run) -> pl.DataFrame:
        data, aggregator = self._data, Aggregator(self._data.places)
        scores = np.zeros((len(self._taken), len(TRIP_METRICS)))
        for fold in np.unique(self._folds):
            others = data.where(self._fold_of_user[data.visits.records["user"]] != fold)
            router, crowd = cast(Router, deepcopy(model)), aggregator.crowd(others.visits)
            router.fit(others, run)
            for case in np.flatnonzero(self._folds == fold):
                taken = self._taken[case]
                journey = journey_of(data.places, taken[0], taken[-1], len(taken), data.visits.history(None))
                scores[case] = trip_scores(find_route(data.places, crowd, router, journey)[0].tolist(), taken)
        return self._cases.with_columns(*pl.DataFrame(scores, TRIP_METRICS, orient="row"), condition=pl.lit(""))
