"""`trace`: the offline experiment of the TRACE paper, with the default ranker and the simple rules beside it."""

from dataclasses import replace

import polars as pl

from nextstop.experiments.offline.ranking_tasks import Discover
from nextstop.experiments.offline.study import Protocol, Study
from nextstop.models.base import Model, Run

_OF_THE_PAPER = ("trace", "trace-no-attention", "trace-no-location", "fm", "lr", "ncf", "rnn", "dqn")


class TraceExperiment(Discover):
    usual_models = (*_OF_THE_PAPER, *Discover.usual_models)
    conditions = (("untimed", False),)  # none of the paper's models is told the time

    @classmethod
    def adapt(cls, protocol: Protocol) -> Protocol:
        ks = (5, 10) if protocol.ks == Protocol.ks else protocol.ks
        return replace(protocol, ks=ks, hold_out=protocol.hold_out or 0.2)

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        longest_first = sorted(set(study.protocol.ks), reverse=True)
        self.metrics = [*(f"{name}@{k}" for k in longest_first for name in ("mrr", "recall")), "distance_km"]
        self.headline = self.metrics

    def measure(self, model: Model, run: Run) -> pl.DataFrame:
        """With one right answer, equation 24's recall is accuracy. Equation 25 is `mrr@k` as it stands."""
        return super().measure(model, run).rename(lambda column: column.replace("acc@", "recall@"))
