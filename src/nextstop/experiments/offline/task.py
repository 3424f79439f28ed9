"""What a kind of question must supply for models to be compared on it."""

from abc import ABC, abstractmethod
from typing import ClassVar

import polars as pl

from nextstop.experiments.offline.study import Protocol, Study
from nextstop.models.base import Model, Run


class Task(ABC):
    job: ClassVar[str]
    usual_models: ClassVar[tuple[str, ...]]
    roots: ClassVar[tuple[str, ...]] = ()  # metrics that are the root of their column's mean, such as RMSE

    metrics: list[str]  # columns of `measure`; a null leaves a case out of that metric
    headline: list[str]  # those worth a column in a table
    groups: dict[str, pl.Expr]  # sets of cases to report apart, besides all of them
    left_out: dict[str, int]  # held-out rows that are no case, by reason
    description: str

    def __init__(self, study: Study) -> None:
        self.study, self.description = study, study.description

    @classmethod
    def adapt(cls, protocol: Protocol) -> Protocol:
        """Fill in this task's own defaults."""
        return protocol

    @abstractmethod
    def measure(self, model: Model, run: Run) -> pl.DataFrame:
        """Fit the model and ask it. A row for each `case` under each `condition`, with `user_id` and the metrics."""

    def totals(self, cases: pl.DataFrame) -> dict[str, float]:
        """Figures of one run's cases that are not means over them."""
        return {}
