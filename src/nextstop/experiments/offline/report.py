"""An evaluation as one HTML file that needs nothing else."""

import base64
from io import BytesIO
from pathlib import Path

import polars as pl
from jinja2 import Environment, PackageLoader
from matplotlib.figure import Figure

from nextstop.core.errors import RequestError

_PLOTS_IN_A_ROW = 4
_FIRST, _OTHERS = "#0b6e6e", "#a9b4bd"


def write_report(path: Path, metrics: pl.DataFrame, headline: list[str], **text: object) -> None:
    """`text` fills the template: the task, the summary and the panels."""
    template = Environment(loader=PackageLoader("nextstop.experiments.offline", "."), autoescape=True).get_template(
        "report.html"
    )
    overall = metrics.filter(pl.col("metric").is_in(headline), group="all").drop_nulls("value")
    plots = {name: _plot(rows, headline) for (name,), rows in overall.group_by("condition", maintain_order=True)}
    page = template.render(plots=plots, **text)
    try:
        path.write_text(page, encoding="utf-8")
    except OSError as error:
        raise RequestError(f"Cannot write the report to {path}: {error.strerror}. Choose another path.") from error


def _plot(figures: pl.DataFrame, order: list[str]) -> str:
    """A bar for each model in a chart for each metric, as base64 SVG."""
    metrics = [metric for metric in order if metric in figures["metric"]]
    rows, models = -(-len(metrics) // _PLOTS_IN_A_ROW), figures["model"].unique(maintain_order=True).to_list()
    figure = Figure(figsize=(11, rows * (0.8 + 0.28 * len(models))), layout="constrained")
    charts = figure.subplots(rows, _PLOTS_IN_A_ROW, sharey=True, squeeze=False).ravel()
    for chart, metric in zip(charts, metrics, strict=False):
        for model, value, low, high in figures.filter(metric=metric).select("model", "value", "low", "high").rows():
            chart.barh(models.index(model), value, color=_FIRST if model == models[0] else _OTHERS)
            if low is not None:
                chart.hlines(models.index(model), low, high, color="#1c2530")
        chart.set_title(metric, loc="left", fontsize=11)
        chart.spines[["top", "right"]].set_visible(False)
    charts[0].set_yticks(range(len(models)), models, parse_math=False)
    charts[0].invert_yaxis()
    for unused in charts[len(metrics) :]:
        unused.remove()
    picture = BytesIO()
    figure.savefig(picture, format="svg")
    return base64.b64encode(picture.getvalue()).decode()
