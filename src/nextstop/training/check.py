"""The default ranker has to stand comparison with the simple rules on the latest visits before it is handed over."""

from dataclasses import replace
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from nextstop.core.arrays import Floats
from nextstop.core.context import Dataset
from nextstop.evaluation.cases import choose_cases, ranking_rules
from nextstop.evaluation.ranks import rank_metrics
from nextstop.evaluation.replay import replay
from nextstop.models.base import Run
from nextstop.models.rankers.default.ranker import RULES, TASKS, DefaultRanker
from nextstop.ranking.recommender import Recommender
from nextstop.signals.aggregator import Aggregator

HELD_BACK_SHARE, MOST_HELD_BACK = 0.1, 3000
MOST_CASES, FEWEST_CASES = 600, 10
METRIC = "ndcg@10"


def fit_and_check(model: DefaultRanker, data: Dataset, zone: ZoneInfo, run: Run) -> dict[str, Any]:
    """Fit, and judge each network by a twin that never saw the latest visits. A rule that wins a task takes it over."""
    visits = data.visits
    (cut,) = visits.cuts([1 - min(HELD_BACK_SHARE, MOST_HELD_BACK / max(len(visits), 1))])
    earlier = data.before(cut)
    twins = model.fit_with_trial(data, run, cut)
    recommender = Recommender(
        data.places, zone, Aggregator(data.places, data.text).crowd(earlier.visits), model, text=data.text
    )
    validation = {}
    for done, (task, revisits) in enumerate(TASKS.items()):
        run.progress("Checking against the rules", done / len(TASKS))
        rules = ranking_rules(visits, revisits)
        cases = choose_cases(visits, visits.records["instant"] >= cut, rules, MOST_CASES).positions
        contenders = {name: rule() for name, rule in RULES.items()}
        if revisits in twins:
            contenders = {"network": twins[revisits], **contenders}
        gains = {}
        for name, ranker in contenders.items() if len(cases) else ():
            outcomes = replay(replace(recommender, ranker=ranker), visits, cases, revisits, timed=False)
            gains[name] = rank_metrics(outcomes.above, outcomes.tied, 10)[METRIC]
        served_by = winner(gains) if len(cases) >= FEWEST_CASES else next(iter(contenders))
        if served_by in RULES:
            model.serving[revisits] = contenders[served_by]
        figures = {name: round(float(gain.mean()), 4) for name, gain in gains.items()}
        validation[task] = {"served_by": served_by, "cases": len(cases), METRIC: figures}
    run.progress("Checking against the rules", 1.0)
    return validation


def winner(gains: dict[str, Floats]) -> str:
    """The first contender keeps its place unless the best is ahead by more than the standard error of its lead."""
    holder, best = next(iter(gains)), max(gains, key=lambda name: gains[name].mean())
    lead = gains[best] - gains[holder]
    return best if lead.mean() > lead.std() / np.sqrt(len(lead)) else holder
