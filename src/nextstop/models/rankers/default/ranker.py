"""The default ranker: one network for discovering and one for when returns are allowed."""

from typing import NamedTuple, Self

import numpy as np

from nextstop.core.arguments import several
from nextstop.core.arrays import Bundle, Floats, Ints, nested, within
from nextstop.core.context import Context, Dataset
from nextstop.core.errors import RequestError
from nextstop.core.places import Places
from nextstop.core.visits import Visits
from nextstop.models.base import Ranker, Run, Scoring
from nextstop.models.rankers.blend import Blend
from nextstop.models.rankers.default.columns import (
    RECENT_VISITS,
    Column,
    check_names,
    packed_columns,
    unpacked_columns,
    values_of,
)
from nextstop.models.rankers.default.network import Network
from nextstop.models.rankers.rules import Habit, Markov, Nearest, Popular, RuleRanker
from nextstop.models.rankers.signal_ranker import PER_STAR
from nextstop.signals.crowd import Crowd

TASKS = {"discover": False, "next": True}  # to whether returns are allowed
RULES: dict[str, type[Ranker]] = {
    "blend": Blend,
    "popular": Popular,
    "nearest": Nearest,
    "markov": Markov,
    "habit": Habit,
}
_HELD_BACK_SHARE, _MOST_HELD_BACK = 0.1, 3000


class Trial(NamedTuple):
    twin: Ranker  # of a network, fitted without the held-back visits
    trust: float


def held_back_from(visits: Visits) -> float:
    """The instant from which visits are held back, to judge what was learned from the earlier ones."""
    return visits.cuts([1 - min(_HELD_BACK_SHARE, _MOST_HELD_BACK / max(len(visits), 1))])[0]


class DefaultRanker(Ranker):
    """The blend stands in for a network that had too little to learn from, and any rule for one that lost to it."""

    holds_visitors = False

    def __init__(self) -> None:
        self.serving: dict[bool, Ranker] = {revisits: Blend() for revisits in TASKS.values()}
        self.signals: list[str] = []  # the operator's columns to learn from
        self.columns: dict[bool, list[Column]] = {}  # those that were worth it
        self._bins: dict[bool, list[Ints]] = {}

    def with_settings(self, **changes: object) -> Self:
        """`signals` names columns of the places: as a list, or as one text with + between them."""
        names = changes.pop("signals", self.signals)
        if changes:
            raise RequestError(f"This model has no setting {next(iter(changes))!r}. Its settings: signals.")
        names = names.split("+") if isinstance(names, str) else several(names)
        if not all(isinstance(name, str) for name in names):
            raise RequestError(f"`signals` takes the names of columns, not {names!r}.")
        self.signals = list(dict.fromkeys(filter(None, map(str.strip, names))))
        return self

    def fit(self, data: Dataset, run: Run) -> None:
        self.fit_with_trials(data, run)

    def fit_with_trials(self, data: Dataset, run: Run) -> dict[bool, Trial]:
        from nextstop.models.rankers.default.fitting import fit_networks  # requests do without PyTorch

        check_names(data.places, self.signals)
        fitted = fit_networks(data, run, held_back_from(data.visits), self.signals)
        self.serving |= {revisits: Network(network.final) for revisits, network in fitted.items()}
        self.columns = {revisits: network.columns for revisits, network in fitted.items()}
        self.read_places(data.places)
        return {revisits: Trial(Network(network.twin), network.trust) for revisits, network in fitted.items()}

    def read_places(self, places: Places) -> None:
        """Take up the columns' present values, so that an edit or a new place counts without training."""
        values = values_of(places, list({column.name for columns in self.columns.values() for column in columns}))
        self._bins = {task: [each.bins(values[each.name]) for each in kept] for task, kept in self.columns.items()}

    def save(self) -> Bundle:
        arrays: Bundle = {}
        for task, revisits in TASKS.items():
            ranker = self.serving[revisits]
            rules = {name: np.ones(1) for name, rule in RULES.items() if isinstance(ranker, rule)}
            arrays |= nested(task, ranker.save() | rules)
            if columns := self.columns.get(revisits):
                arrays[f"columns.{task}"] = packed_columns(columns)
        return arrays

    def load(self, arrays: Bundle) -> None:
        for task, revisits in TASKS.items():
            stored = within(task, arrays)
            rule = next((RULES[name]() for name in stored if name in RULES), None)
            self.serving[revisits] = rule or Network.from_stored(stored)
        self.columns = {TASKS[task]: unpacked_columns(packed) for task, packed in within("columns", arrays).items()}

    def shortlist(self, context: Context) -> int | None:
        return self.serving[context.revisits].shortlist(context)

    def score(self, crowd: Crowd, context: Context, places: Ints) -> Floats:
        return self.score_in_detail(crowd, context, places).scores

    def score_in_detail(self, crowd: Crowd, context: Context, places: Ints) -> Scoring:
        ranker = self.serving[context.revisits]
        scoring = ranker.score_in_detail(crowd, context, places)
        scores = scoring.scores
        if isinstance(ranker, RuleRanker):  # as log odds, so that the visitor's stars can still steer
            return scoring._replace(scores=-np.log1p(np.searchsorted(np.sort(-scores), -scores)), per_star=PER_STAR)
        for index, column in enumerate(self.columns.get(context.revisits, ())):
            bins = self._bins[context.revisits][index]
            recent = np.bincount(bins[context.history["place"][-RECENT_VISITS:]], minlength=len(column.effects))
            scores = np.add(scores, column.scores(bins[places], recent[bins[places]]))
        return scoring._replace(scores=scores)
