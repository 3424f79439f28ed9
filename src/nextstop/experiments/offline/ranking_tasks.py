"""`next` and `discover`: where a ranker puts the place that was really visited."""

from typing import ClassVar, cast

import numpy as np
import polars as pl

from nextstop.core.errors import RequestError
from nextstop.evaluation.cases import choose_cases, published_rules, ranking_rules
from nextstop.evaluation.ranks import rank_metrics
from nextstop.evaluation.replay import LISTED, replay
from nextstop.experiments.offline.study import Study
from nextstop.experiments.offline.task import Task
from nextstop.models.base import Model, Ranker, Run
from nextstop.models.rankers.default.ranker import DefaultRanker
from nextstop.models.raters.default import DefaultRater, MeansRater
from nextstop.ranking.recommender import Recommender
from nextstop.training.fitting import fit


class Discover(Task):
    job = "ranker"
    usual_models: ClassVar[tuple[str, ...]] = ("default", "popular", "nearest", "markov")
    revisits: ClassVar[bool] = False
    conditions: ClassVar[tuple[tuple[str, bool], ...]] = (("untimed", False), ("timed", True))

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        visits, protocol = study.data.visits, study.protocol
        rules = ranking_rules(visits, self.revisits)
        if protocol.published:
            rules = published_rules(visits, study.train, self.revisits)
        self._positions, self.left_out = choose_cases(visits, study.held_out, rules, protocol.max_cases)
        if not len(self._positions):
            why = "".join(f" Left out as {reason}: {rows:,}." for reason, rows in self.left_out.items())
            raise RequestError(f"There is no case to score. {study.description}{why} Import more visits.")
        self._cases = study.identify(self._positions).with_columns(
            is_return=~visits.is_discovery[self._positions], known_visitor=study.knows(self._positions)
        )
        ks = sorted(set(protocol.ks))
        main = max((k for k in ks if k <= LISTED), default=ks[0])
        self.metrics = [*(f"{name}@{k}" for name in ("acc", "mrr", "ndcg") for k in ks), "distance_km"]
        shown = [f"ndcg@{main}", *(f"acc@{k}" for k in ks if k <= main), f"mrr@{main}", f"mrr@{ks[-1]}"]
        self.headline = [*dict.fromkeys(shown), "coverage", "distance_km"]
        self.groups = {
            "returns": pl.col("is_return"),
            "new places": ~pl.col("is_return"),
            "known visitors": pl.col("known_visitor"),
            "new visitors": ~pl.col("known_visitor"),
        }

    def measure(self, model: Model, run: Run) -> pl.DataFrame:
        study = self.study
        fit(model, study.past, study.snapshot.zone, run)
        rater = None
        if not np.isnan(study.past.visits.records["rating"]).all():  # as in a guide trained for this ranker
            rater = DefaultRater() if isinstance(model, DefaultRanker) else MeansRater()
            rater.fit(study.past, run)
        recommender = Recommender(
            study.data.places, study.snapshot.zone, study.crowd, cast(Ranker, model), rater, study.data.text
        )
        ids, ks = pl.Series(list(study.data.places.ids)), study.protocol.ks
        frames = []
        for condition, timed in self.conditions:
            outcomes = replay(recommender, study.data.visits, self._positions, self.revisits, timed, max(ks))
            listed = ids.gather(pl.Series(outcomes.listed.ravel()).replace(-1, None)).reshape((-1, LISTED))
            metrics = {name: gain for k in ks for name, gain in rank_metrics(outcomes.above, outcomes.tied, k).items()}
            frames.append(
                self._cases.with_columns(
                    condition=pl.lit(condition),
                    rank=outcomes.ranks,
                    listed=listed.arr.to_list().list.drop_nulls(),
                    distance_km=pl.Series(outcomes.distance_km).fill_nan(None),
                    **metrics,
                )
            )
        return pl.concat(frames)

    def totals(self, cases: pl.DataFrame) -> dict[str, float]:
        places = self.study.data.places
        suggested = cases["listed"].explode().drop_nulls().n_unique()
        return {
            "coverage": suggested / max(1, int((~places.closed).sum())),
            "not_eligible": np.count_nonzero(cases["rank"].is_infinite()) / len(cases),
        }


class Next(Discover):
    usual_models = (*Discover.usual_models, "habit")
    revisits = True
