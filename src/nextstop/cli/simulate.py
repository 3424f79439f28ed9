"""`nextstop simulate`."""

import sys
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from nextstop.cli.arguments import DatabaseUrl, Json, open_guide
from nextstop.cli.output import print_json, print_table, print_text, showing_progress
from nextstop.evaluation.online import METRICS
from nextstop.experiments.simulation.results import checked_plot
from nextstop.live import SIMULATED_KS, SIMULATED_VISITORS


def run(
    guide: Path,
    /,
    *,
    model: list[str] | None = None,
    seed: list[int] | None = None,
    k: Annotated[list[int] | None, Parameter(name="-k")] = None,
    visitors: int = SIMULATED_VISITORS,
    plot: Path | None = None,
    database: DatabaseUrl = None,
    json: Json = False,
) -> None:
    """Show lists to simulated visitors, from each model frozen and learning live. The guide does not change.

    Args:
        guide: The guide's folder.
        model: A ranker's name or id; by default the active one. Repeat it. One that the guide lacks is fitted first.
        seed: It draws the visitors and their tastes. Repeat it to average over several.
        k: A list length. Repeat it for several; by default 10 and 20.
        visitors: How many come.
        plot: Draw the learning curves into this .png, .svg or .pdf file.
    """
    plot = plot and checked_plot(plot)
    sys.path.append("")  # for a user's own model in the current folder
    live = open_guide(guide, database=database).live
    with showing_progress() as progress:
        simulation = live.simulate(model, seed or [0], ks=k or SIMULATED_KS, visitors=visitors, progress=progress)
    if json:
        print_json(simulation.to_dict())
    else:
        print_text(simulation.description)
        header = ["model", "K", "learning", "click rate", "Ave-Rating@K", "MRR@K", "km", "gain", "by seed"]
        print_table(header, map(_cells, simulation.rows()))
    if plot:
        simulation.plot(plot)
        print(f"The learning curves are in {plot}", file=sys.stderr)


def _cells(row: dict[str, Any]) -> list[object]:
    figures = (None if row[name] is None else f"{row[name]:.3f}" for name in METRICS)
    gains = [gain for gain in row.get("gain_by_seed", ()) if gain is not None]
    spread = f"{min(gains):+.0%} to {max(gains):+.0%}" if len(gains) > 1 else None
    return [row["model"], row["k"], row["learning"], *figures, f"{row['gain']:+.1%}" if gains else None, spread]
