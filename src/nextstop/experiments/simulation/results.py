"""What a simulation found: a table, learning curves, and their plot."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nextstop.core.arguments import checked_path
from nextstop.core.arrays import Floats
from nextstop.core.errors import RequestError
from nextstop.evaluation.online import METRICS
from nextstop.experiments.simulation.deployment import LISTS

PLOT_FORMATS = (".png", ".svg", ".pdf")
_POINTS = 10  # of a learning curve
_REWARD = METRICS.index("ave_rating")


class SimulatedRun(NamedTuple):
    model: str
    k: int
    live: bool
    seed: int
    figures: Floats  # visitors, in order of arrival × METRICS
    updates: int  # that went live


@dataclass(frozen=True, eq=False)
class Simulation:
    guide: str
    trials: list[SimulatedRun]

    @property
    def description(self) -> str:
        seeds = ", ".join(dict.fromkeys(str(trial.seed) for trial in self.trials))
        visitors = len(self.trials[0].figures)
        return f"Simulated visitors, not real ones: {visitors:,} in {self.guide}, {LISTS} lists each, seed {seeds}."

    def rows(self) -> list[dict[str, Any]]:
        """For each model and K, frozen and then live, as means over the seeds.

        `gain` is the share by which Ave-Rating, the reward, exceeds the frozen model's. `curve` is Ave-Rating by
        visitors met.
        """
        groups: dict[tuple[str, int, bool], list[SimulatedRun]] = {}
        for trial in self.trials:
            groups.setdefault(trial[:3], []).append(trial)
        rows = []
        for (model, k, live), trials in groups.items():
            figures = np.stack([trial.figures for trial in trials])
            row: dict[str, Any] = {"model": model, "k": k, "learning": "live" if live else "frozen"}
            row |= {name: _mean(figures[..., column]) for column, name in enumerate(METRICS)}
            if live:
                rewards = figures[..., _REWARD].mean(axis=1)
                frozen = np.array([trial.figures[:, _REWARD].mean() for trial in groups[model, k, False]])
                row["gain"] = _gain(rewards.mean(), frozen.mean())
                row["gain_by_seed"] = list(map(_gain, rewards, frozen))
                row["updates"] = float(np.mean([trial.updates for trial in trials]))
            rows.append(row | {"curve": _curve(figures[..., _REWARD])})
        return rows

    def to_dict(self) -> dict[str, Any]:
        return {"simulated": True, "description": self.description, "rows": self.rows()}

    def plot(self, path: str | os.PathLike[str]) -> None:
        """The learning curves, a chart for each K."""
        from matplotlib.figure import Figure

        rows = self.rows()
        ks, models = (list(dict.fromkeys(row[key] for row in rows)) for key in ("k", "model"))
        figure = Figure(figsize=(1 + 5 * len(ks), 4), layout="constrained")
        charts = figure.subplots(1, len(ks), sharey=True, squeeze=False)[0]
        for row in rows:
            chart, style = charts[ks.index(row["k"])], "-" if row["learning"] == "live" else ":"
            label = f"{row['model']}, {row['learning']}"
            chart.plot(*zip(*row["curve"], strict=True), style, color=f"C{models.index(row['model'])}", label=label)
        for chart, k in zip(charts, ks, strict=True):
            chart.set(xlabel="visitors met", ylabel=f"Ave-Rating@{k}")
            chart.spines[["top", "right"]].set_visible(False)
        for text in charts[0].legend(frameon=False).get_texts():
            text.set_parse_math(False)
        figure.suptitle(self.description, parse_math=False, fontsize=10)
        try:
            figure.savefig(checked_plot(path), dpi=120)
        except OSError as error:
            raise RequestError(f"Cannot write the plot to {path}: {error.strerror}. Choose another path.") from error


def checked_plot(given: object) -> Path:
    path = checked_path(given)
    if path.suffix.lower() not in PLOT_FORMATS or not path.parent.is_dir():
        raise RequestError(f"Cannot plot to {path}. Name a {', '.join(PLOT_FORMATS)} file in a folder that exists.")
    return path


def _mean(values: Floats) -> float | None:
    known = values[np.isfinite(values)]
    return float(known.mean()) if len(known) else None


def _gain(live: float, frozen: float) -> float | None:
    return float(live / frozen - 1) if frozen else None


def _curve(rewards: Floats) -> list[tuple[int, float]]:
    stretches = np.array_split(np.arange(rewards.shape[1]), min(_POINTS, rewards.shape[1]))
    return [(int(stretch[-1]) + 1, float(rewards[:, stretch].mean())) for stretch in stretches]
