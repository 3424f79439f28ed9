"""The default ranker has to stand comparison with the simple rules on the latest visits before it is handed over."""

from dataclasses import replace
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from nextstop.core.arrays import Array
from nextstop.core.context import Dataset
from nextstop.evaluation.cases import choose_cases, ranking_rules
from nextstop.evaluation.ranks import rank_metrics
from nextstop.evaluation.replay import replay
from nextstop.models.base import Run
from nextstop.models.rankers.default.ranker import RULES, TASKS, DefaultRanker, held_back_from
from nextstop.ranking.recommender import Recommender
from nextstop.signals.aggregator import Aggregator

MOST_CASES = 600
FEWEST_VISITORS = 30  # among the cases, for a rule to take over
HANDOVER_ERRORS = 3.0  # standard errors; five rules are tried at every training
METRIC = "ndcg@10"


def fit_and_check(model: DefaultRanker, data: Dataset, zone: ZoneInfo, run: Run) -> dict[str, Any]:
    """Fit, and judge each network by a twin that never saw the latest visits. A rule that clearly wins takes over."""
    visits, cut = data.visits, held_back_from(data.visits)
    earlier = data.before(cut)
    trials = model.fit_with_trials(data, run)
    recommender = Recommender(
        data.places, zone, Aggregator(data.places, data.text).crowd(earlier.visits), model, text=data.text
    )
    validation = {}
    for done, (task, revisits) in enumerate(TASKS.items()):
        run.progress("Checking against the rules", done / len(TASKS))
        rules = ranking_rules(visits, revisits)
        cases = choose_cases(visits, visits.records["instant"] >= cut, rules, MOST_CASES).positions
        contenders = {name: rule() for name, rule in RULES.items()}
        if revisits in trials:
            contenders = {"network": trials[revisits].twin, **contenders}
        gains = {}
        for name, ranker in contenders.items() if len(cases) else ():
            outcomes = replay(replace(recommender, ranker=ranker), visits, cases, revisits, timed=False)
            gains[name] = rank_metrics(outcomes.above, outcomes.tied, 10)[METRIC]
        visitors, served_by = np.unique(visits.records["user"][cases], return_inverse=True)[1], next(iter(contenders))
        if visitors.max(initial=0) + 1 >= FEWEST_VISITORS:  # one visitor's cases are not independent
            served_by = _winner({name: np.bincount(visitors, gain) for name, gain in gains.items()})
        if served_by in RULES:
            model.serving[revisits] = contenders[served_by]
            if served_by != "blend":  # a column's effect is in log odds, which a rule's scores are not
                model.columns.pop(revisits, None)
        figures = {name: round(float(gain.mean()), 4) for name, gain in gains.items()}
        validation[task] = {"served_by": served_by, "cases": len(cases), METRIC: figures}
        if served_by == "network":
            validation[task]["trust"] = round(trials[revisits].trust, 2)
        if model.signals:
            learned = {column.name for column in model.columns.get(revisits, ())}
            validation[task]["signals"] = {name: name in learned for name in model.signals}
    run.progress("Checking against the rules", 1.0)
    return validation


def _winner(gains: dict[str, Array]) -> str:
    """The first contender keeps its place unless the best is ahead by more than chance would put it."""
    holder, best = next(iter(gains)), max(gains, key=lambda name: gains[name].mean())
    lead = gains[best] - gains[holder]
    return best if lead.mean() > HANDOVER_ERRORS * lead.std() / np.sqrt(len(lead)) else holder
