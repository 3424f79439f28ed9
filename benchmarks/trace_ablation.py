"""What each of TRACE's parts is worth to the default ranker: NDCG@10 for new places, on validation rows.

python benchmarks/trace_ablation.py CITIES [CITY ...]

The parts that it has are taken away by holding their signals constant in training, which switches them off.
The two that it lacks are taken from a fitted TRACE and added to its scores.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import torch

import nextstop
from nextstop.evaluation.cases import choose_cases, ranking_rules
from nextstop.evaluation.ranks import rank_metrics
from nextstop.evaluation.replay import replay
from nextstop.experiments.offline.study import Protocol, Study
from nextstop.models.base import Run
from nextstop.models.rankers.default import fitting
from nextstop.models.rankers.default.network import Network
from nextstop.models.rankers.default.ranker import held_back_from
from nextstop.models.rankers.sequence.scorer import tensors
from nextstop.models.trace.ranker import Trace
from nextstop.ranking.recommender import Recommender
from nextstop.signals.catalog import CANDIDATE, Reason
from nextstop.signals.examples import make_examples
from nextstop.storage.snapshot import read_latest

CITIES = ("minas-gerais", "boston", "budapest", "nyc")
SEEDS, CASES, WEIGHTS = (0, 1), 3000, (0.25, 1.0)
REMOVED = {
    "default": (),
    "without review taste": (Reason.THEME,),
    "without distance": (Reason.NEAR, Reason.OWN_AREA),
    "without order": (Reason.FOLLOWS,),
}


class Parts(Trace):
    """TRACE with attention alone. It gives its parts for every place, and remembers them for each case."""

    settings = Trace.settings.changed({"text": False, "distance": False, "order": False})

    def __init__(self):
        self.known = {}

    @torch.inference_mode()
    def parts(self, crowd, context):
        if (case := (context.user, len(context.history))) not in self.known:
            state, logits = self._network.state_and_logits(tensors(self._ask(crowd, context)), self._field)
            attention = (logits[0] - self._field.prior).numpy()
            logits[0, context.history["place"].astype(int)] = -torch.inf
            top, offers = self._network.offers(state, logits, self._field)
            gain, value = self._heads.critic.gain(offers)[0], np.zeros_like(attention)
            value[top[0]] = (gain - gain.mean()).numpy()
            self.known[case] = {"attention state": attention, "critic's value": value}
        return self.known[case]


class Added(nextstop.Ranker):
    def __init__(self, default, trace, part, weight):
        self.default, self.trace, self.part, self.weight = default, trace, part, weight

    def shortlist(self, context):
        return self.default.shortlist(context)

    def score(self, crowd, context, places):
        added = self.trace.parts(crowd, context)[self.part][places]
        return self.default.score(crowd, context, places) + self.weight * added


def variants(study, run):
    rankers, discoveries = {}, [spec for spec in fitting._SPECS if not spec.revisits]
    for name, reasons in REMOVED.items():
        removed = [signal.reason in reasons for signal in CANDIDATE]

        def without(*arguments, removed=removed):
            examples = make_examples(*arguments)
            examples.candidates[..., removed] = 0
            return examples

        with patch.multiple(fitting, make_examples=without, _SPECS=discoveries):
            weights = fitting.fit_networks(study.past, run, held_back_from(study.past.visits), [])[False].final
        weights["blend_weights"][:, removed[: weights["blend_weights"].shape[1]]] = 0
        rankers[name] = Network(weights)
    trace = Parts()
    trace.fit(study.past, run)
    return rankers | {
        f"with {weight} × {part}": Added(rankers["default"], trace, part, weight)
        for part in ("attention state", "critic's value")
        for weight in WEIGHTS
    }


def ablate(city, folder):
    guide = nextstop.Guide.create(folder / "guide", city / "places.csv", city / "visits.parquet")
    study = read_latest(guide.path, lambda snapshot: Study.of(snapshot, Protocol("validation"), with_text=True))
    data, figures = study.data, {}
    cases = choose_cases(data.visits, study.held_out, ranking_rules(data.visits, False), CASES).positions
    for seed in SEEDS:
        for name, ranker in variants(study, Run(seed)).items():
            recommender = Recommender(data.places, study.snapshot.zone, study.crowd, ranker, text=data.text)
            outcomes = replay(recommender, data.visits, cases, revisits=False, timed=False)
            figures.setdefault(name, []).append(rank_metrics(outcomes.above, outcomes.tied, 10)["ndcg@10"].mean())
    print(f"{city.name}: {len(cases):,} cases; the mean over seeds, then the change and its range")
    for name, values in figures.items():
        change = np.subtract(values, figures["default"])
        print(f"  {name:30}{np.mean(values):.4f}  {change.mean():+.4f} [{change.min():+.4f}, {change.max():+.4f}]")


if __name__ == "__main__":
    for name in sys.argv[2:] or CITIES:
        with TemporaryDirectory() as scratch:
            ablate(Path(sys.argv[1]) / name, Path(scratch))
