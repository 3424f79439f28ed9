"""`stars`: how near a rater comes to the ratings given, and how well it orders each visitor's places."""

from typing import cast

import numpy as np
import polars as pl

from nextstop.core.arrays import Floats, Ints
from nextstop.core.errors import RequestError
from nextstop.evaluation.cases import choose_cases, evenly_spaced, unseen_places
from nextstop.evaluation.ratings import ORDER_METRICS, order_metrics
from nextstop.evaluation.replay import context_before
from nextstop.experiments.offline.study import Study
from nextstop.experiments.offline.task import Task
from nextstop.models.base import Model, Rater, Run
from nextstop.ranking.stars import expected_stars

LIST_LENGTHS = (1, 5, 10, 20)


class Stars(Task):
    """Under the condition "ratings" a case is a rating. Under "top N" it is a visitor with at least N of them."""

    job = "rater"
    usual_models = ("default", "means")
    roots = ("rmse",)

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        visits, most = study.data.visits, study.protocol.max_cases
        records = visits.records
        unrated = np.isnan(records["rating"])
        rules = {"without a rating": unrated}
        if study.protocol.published:
            rules |= unseen_places(visits, study.train)
        self._positions, self.left_out = choose_cases(visits, study.held_out, rules, most)
        if not len(self._positions) or unrated[study.train].all():
            raise RequestError(
                f"Stars need ratings to learn from and to score. {study.description} Import visits with a `rating`."
            )
        rated = np.flatnonzero(study.held_out & ~np.any(list(rules.values()), axis=0))
        lists = np.split(rated, 1 + np.flatnonzero(np.diff(records["user"][rated])))
        self._lists = {n: _spaced([each for each in lists if len(each) >= n], most) for n in LIST_LENGTHS}
        self.description += ' Under "top N", a case is a visitor with at least N ratings among those rows.'
        self.metrics = ["rmse", "mae", *ORDER_METRICS]
        self.headline = self.metrics
        is_rating = pl.col("condition") == "ratings"
        self.groups = {
            "known visitors": is_rating & pl.col("known_visitor"),
            "new visitors": is_rating & ~pl.col("known_visitor"),
        }

    def measure(self, model: Model, run: Run) -> pl.DataFrame:
        study, rater = self.study, cast(Rater, model)
        rater.fit(study.past, run)
        visits, records = study.data.visits, study.data.visits.records

        def ask(positions: Ints) -> Floats:
            """Just before the first of one visitor's visits, so that no rating among them helps to order the rest."""
            context = context_before(visits, int(positions[0]), timed=False, text=study.data.text)
            return expected_stars(rater, study.crowd, context, records["place"][positions])

        expected = np.concatenate([ask(position) for position in self._positions[:, None]])
        given = records["rating"][self._positions]
        errors = expected - given
        figures = pl.DataFrame({"stars": expected, "rating": given, "rmse": errors**2, "mae": np.abs(errors)})
        frames = [self._cases("ratings", self._positions).hstack(figures)]
        for n, lists in self._lists.items():
            if lists:
                rows = np.array([order_metrics(ask(each), records["rating"][each].astype(float), n) for each in lists])
                figures = pl.DataFrame(rows, ORDER_METRICS, orient="row").fill_nan(None)
                frames.append(self._cases(f"top {n}", np.array([each[0] for each in lists])).hstack(figures))
        return pl.concat(frames, how="diagonal")

    def _cases(self, condition: str, positions: Ints) -> pl.DataFrame:
        study = self.study
        known = study.knows(positions)
        return study.identify(positions).with_columns(condition=pl.lit(condition), known_visitor=known)


def _spaced(lists: list[Ints], most: int) -> list[Ints]:
    return [lists[index] for index in evenly_spaced(len(lists), most)]
