"""The default ranker: one network for discovering and one for when returns are allowed."""

import numpy as np

from nextstop.core.arrays import Bundle, Floats, Ints, nested, within
from nextstop.core.context import Context, Dataset
from nextstop.models.base import Ranker, Run, Scoring
from nextstop.models.rankers.blend import Blend
from nextstop.models.rankers.default.network import Network
from nextstop.models.rankers.rules import Habit, Markov, Nearest, Popular
from nextstop.signals.crowd import Crowd

TASKS = {"discover": False, "next": True}  # to whether returns are allowed
RULES: dict[str, type[Ranker]] = {
    "blend": Blend,
    "popular": Popular,
    "nearest": Nearest,
    "markov": Markov,
    "habit": Habit,
}


class DefaultRanker(Ranker):
    """A rule stands in for a network that had too little to learn from, or that lost to that rule."""

    def __init__(self) -> None:
        self.serving: dict[bool, Ranker] = {revisits: Blend() for revisits in TASKS.values()}

    def fit(self, data: Dataset, run: Run) -> None:
        self.fit_with_trial(data, run, -np.inf)

    def fit_with_trial(self, data: Dataset, run: Run, until: float) -> dict[bool, Ranker]:
        """Fit on everything, and return each network's twin that learned only from the visits before `until`."""
        from nextstop.models.rankers.default.fitting import fit_networks  # requests do without PyTorch

        final, trial = fit_networks(data, run, until)
        self.serving |= {revisits: Network(weights) for revisits, weights in final.items()}
        return {revisits: Network(weights) for revisits, weights in trial.items()}

    def save(self) -> Bundle:
        arrays: Bundle = {}
        for task, revisits in TASKS.items():
            ranker = self.serving[revisits]
            rules = {name: np.ones(1) for name, rule in RULES.items() if isinstance(ranker, rule)}
            arrays |= nested(task, ranker.save() | rules)
        return arrays

    def load(self, arrays: Bundle) -> None:
        for task, revisits in TASKS.items():
            stored = within(task, arrays)
            rule = next((RULES[name]() for name in stored if name in RULES), None)
            self.serving[revisits] = rule or Network.from_stored(stored)

    def shortlist(self, context: Context) -> int | None:
        return self.serving[context.revisits].shortlist(context)

    def score(self, crowd: Crowd, context: Context, places: Ints) -> Floats:
        return self.serving[context.revisits].score(crowd, context, places)

    def score_in_detail(self, crowd: Crowd, context: Context, places: Ints) -> Scoring:
        return self.serving[context.revisits].score_in_detail(crowd, context, places)
