"""`nextstop evaluate`."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from nextstop.cli.arguments import Cluster, DatabaseUrl, Device, Json, open_guide
from nextstop.cli.output import print_json, print_table, print_text, showing_progress
from nextstop.core.arguments import checked_path
from nextstop.core.errors import RequestError
from nextstop.experiments.offline.study import Protocol, Split


def run(
    guide: Path,
    /,
    *,
    task: str = "discover",
    model: list[str] | None = None,
    seed: list[int] | None = None,
    split: Split = Protocol.split,
    hold_out: float | None = None,
    published: bool = False,
    k: Annotated[list[int] | None, Parameter(name="-k")] = None,
    max_cases: int = Protocol.max_cases,
    curve: bool = False,
    size: list[int] | None = None,
    device: Device = "cpu",
    encoder: str | None = None,
    cluster: Cluster = None,
    report: Path | None = None,
    database: DatabaseUrl = None,
    json: Json = False,
) -> None:
    """Fit models afresh on the earlier visits and compare them on the later ones. No model is kept.

    Args:
        guide: The guide's folder.
        task: next (returns included), discover (new places only), stars, trip, or trace (its paper's experiment).
        model: A model's name, or your own as package:Class. Repeat it; the first is compared with the others.
            Settings may follow a name, as in trace,gamma=0,window=5.
        seed: Repeat it to average over several.
        split: The rows to score. Tune on validation; report test.
        hold_out: Test on this latest share of the visits, such as 0.2, whatever a split column says.
        published: Choose cases as the next-visit literature does.
        k: A list length to score. Repeat it for several.
        max_cases: Beyond this many cases, evenly spaced ones are scored.
        curve: Add a learning curve: fit also on the latest 0, 100, 300, 1,000, ... train rows alone.
        size: A number of rows for that curve. Repeat it for several.
        encoder: The text encoder, as for `train`; "none" leaves text out.
        report: Write an HTML file with every table, and plots.
    """
    report = report and checked_path(report)
    if report and (report.is_dir() or not report.parent.is_dir()):
        raise RequestError(f"Cannot write the report to {report}. Name a file in a folder that exists.")
    sys.path.append("")  # for a user's own model in the current folder
    options = {"split": split, "published": published, "ks": tuple(k or Protocol.ks), "max_cases": max_cases}
    opened = open_guide(guide, database=database)
    with showing_progress() as progress:
        evaluation = opened.evaluate(
            task,
            model,
            seed or [0],
            progress=progress,
            cluster=cluster,
            device=device,
            encoder=encoder,
            hold_out=hold_out,
            curve=curve,
            sizes=tuple(size or ()),
            **options,
        )
    if json:
        print_json(evaluation.to_dict())
    else:
        print_text("\n".join(evaluation.summary()))
        for panel in evaluation.panels(intervals_for=evaluation.headline[:1]):
            print_text(f"\n{panel.title}")
            print_table(panel.header, panel.rows + panel.differences * (panel.group == "all"))
    if report:
        evaluation.report(report)
        print(f"The report is in {report}", file=sys.stderr)
