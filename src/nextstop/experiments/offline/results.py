"""The outcome of a comparison."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl

from nextstop.core.arguments import checked_path
from nextstop.core.errors import RequestError
from nextstop.core.wording import counted


class Panel(NamedTuple):
    """The figures of one group of cases under one condition, laid out for reading."""

    group: str
    title: str
    header: list[str]
    rows: list[list[str]]
    differences: list[list[str]]


@dataclass(frozen=True, eq=False)
class Evaluation:
    task: str
    description: str
    left_out: dict[str, int]  # held-out rows that are no case, by reason
    headline: list[str]
    metrics: pl.DataFrame  # condition, group, cases, model, metric, value, low, high
    differences: pl.DataFrame  # the same, for the first model less each `model`
    cases: pl.DataFrame  # a row for each model, seed, condition and case
    seconds: dict[str, float]  # for each model, to fit it and ask it once
    curve: pl.DataFrame | None = None  # `metrics` of all cases, for each number of `visits` learned from

    @property
    def models(self) -> list[str]:
        return list(self.seconds)

    @property
    def case_count(self) -> int:
        """Under the first condition. Later ones ask the same cases again, or have cases of another kind."""
        return self.metrics["cases"][0]

    def value(self, model: str, metric: str, condition: str | None = None, group: str = "all") -> float:
        """One figure. Without a condition, the first: for rankers, untimed."""
        rows, condition = self.metrics, condition or self.metrics["condition"][0]
        for column, wanted in {"model": model, "metric": metric, "condition": condition, "group": group}.items():
            if wanted not in rows[column]:
                known = ", ".join(rows[column].unique(maintain_order=True))
                raise RequestError(f"There is no {column} {wanted!r} among these figures. Choose {known}.")
            rows = rows.filter(pl.col(column) == wanted)
        return rows["value"].item()

    def to_dict(self) -> dict[str, Any]:
        """Everything but the single cases."""
        return {
            "task": self.task,
            "description": self.description,
            "cases": self.case_count,
            "left_out": self.left_out,
            "metrics": self.metrics.to_dicts(),
            "differences": self.differences.to_dicts(),
            "seconds": self.seconds,
            "curve": None if self.curve is None else self.curve.to_dicts(),
        }

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write one HTML file with the tables and plots. It names no visitor."""
        from nextstop.experiments.offline.report import write_report

        panels = self.panels(self.headline)
        write_report(
            checked_path(path), self.metrics, self.headline, task=self.task, summary=self.summary(), panels=panels
        )

    def summary(self) -> list[str]:
        lines = [self.description, f"{counted(self.case_count, 'case')}. Brackets hold 95% intervals, by visitor."]
        misses = self.metrics.filter(pl.col("value") > 0, metric="not_eligible", group="all")
        for condition, share in misses.select("condition", "value").unique(maintain_order=True).rows():
            lines.append(
                f"Of the {condition} cases, {share:.1%} are misses because their place could not be suggested."
            )
        return lines + [f"Left out, {reason}: {rows:,}" for reason, rows in self.left_out.items()]

    def panels(self, intervals_for: list[str]) -> Iterator[Panel]:
        for (condition, group, cases), table in self.metrics.group_by(
            "condition", "group", "cases", maintain_order=True
        ):
            differences = self.differences.filter(condition=condition, group=group)
            yield Panel(
                group,
                ", ".join(filter(None, (condition, group))) + f": {counted(cases, 'case')}",
                ["model", *self.headline],
                [[model, *self._cells(table, model, intervals_for, "")] for model in self.models],
                [
                    [f"{self.models[0]} − {model}", *self._cells(differences, model, intervals_for, "+")]
                    for model in self.models[1:]
                ],
            )
        if self.curve is not None:
            yield from self._curve_panels(self.curve.filter(metric=self.headline[0]))

    def _curve_panels(self, curve: pl.DataFrame) -> Iterator[Panel]:
        for (condition,), table in curve.group_by("condition", maintain_order=True):
            sizes = table["visits"].unique(maintain_order=True)
            rows = [[model, *(f"{value:.3f}" for value in table.filter(model=model)["value"])] for model in self.models]
            title = f"learning curve, {condition}: {self.headline[0]} by the number of visits learned from"
            yield Panel("all", title, ["model", *(f"{size:,}" for size in sizes)], rows, [])

    def _cells(self, table: pl.DataFrame, model: str, intervals_for: list[str], sign: str) -> list[str]:
        cells = dict.fromkeys(self.headline, "")
        rows = table.filter(pl.col("metric").is_in(self.headline), model=model).drop_nulls("value")
        for metric, value, low, high in rows.select("metric", "value", "low", "high").rows():
            interval = f" [{low:{sign}.3f}, {high:{sign}.3f}]" if metric in intervals_for and low is not None else ""
            cells[metric] = f"{value:{sign}.3f}{interval}"
        return list(cells.values())
