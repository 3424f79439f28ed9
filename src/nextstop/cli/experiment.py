"""`nextstop experiment`."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from nextstop.cli.arguments import DatabaseUrl, Json
from nextstop.cli.output import print_json, print_table, print_text
from nextstop.core.errors import RequestError
from nextstop.core.outcomes import UNRATED
from nextstop.evaluation.online import FEWEST_VISITORS
from nextstop.guide import Guide


def run(
    guide: Path,
    /,
    *,
    start: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None,
    stop: bool = False,
    list_: Annotated[bool, Parameter(name="--list")] = False,
    k: Annotated[int, Parameter(name="-k")] = 10,
    id: int | None = None,
    database: DatabaseUrl = None,
    json: Json = False,
) -> None:
    """Split visitors between rankers, and see which they prefer. Without --start or --stop, show the results.

    Args:
        guide: The guide's folder.
        start: Two to four of: a trained ranker's id or name, a rule, or `live` for what the guide serves now.
            The others are compared with the first.
        stop: Give every visitor the active model again. The results stay.
        list_: List every experiment so far.
        k: How many places of each list count.
        id: The experiment to show or to stop. By default the latest.
    """
    if (start is not None) + list_ + (stop or id is not None) > 1:
        raise RequestError("Give only one of --start, --stop and --list, and --id only alone or with --stop.")
    live = Guide.open(guide, database).live
    if list_:
        (print_json if json else _print_experiments)(live.experiments())
        return
    result: dict[str, Any] | None
    if start is not None:
        result = live.start_experiment(start)
    else:
        result = live.stop_experiment(id) if stop else live.experiment_report(k, id)
    if json:
        print_json(result)
    elif result is None:
        print_text(f"There has been no experiment. Start one with `nextstop experiment {guide} --start live popular`.")
    else:
        since = f"ran from {result['started']} to {result['stopped']}" if result["stopped"] else None
        print_text(f"Experiment {result['id']} {since or 'has run since ' + result['started']}.\n")
        if expired := result.get("expired_before"):
            print_text(f"The log no longer keeps lists from before {expired}, so these figures leave them out.")
            print_text("Those for -k 10 include them.\n")
        _print_arms(result)


def _print_experiments(experiments: list[dict[str, Any]]) -> None:
    rows = ([e["id"], e["started"], e["stopped"], ", ".join(arm["name"] for arm in e["arms"])] for e in experiments)
    print_table(["id", "started", "stopped", "arms"], rows)


def _print_arms(result: dict[str, Any]) -> None:
    arms, counts = dict(zip("ABCD", result["arms"], strict=False)), ["model", "visitors", "lists", "choices"]
    print_table(
        ["arm", "name", *counts], ([letter, arm["name"], *map(arm.get, counts)] for letter, arm in arms.items())
    )
    for letter, arm in arms.items():
        if not arm.get("available", True) and not result["stopped"]:
            print_text(f"This copy of the guide lacks the model of arm {letter}, so it serves the active model to all.")
    if any(arm.get("lists") for arm in arms.values()):
        _print_metrics(arms, result["k"])


def _print_metrics(arms: dict[str, Any], k: int) -> None:
    rows = {letter: arm["metrics"] for letter, arm in arms.items()}
    rows |= {f"{letter} − A": arm["difference"] for letter, arm in arms.items() if arm["difference"]}
    print_text("")
    print_table(
        ["arm", "click rate", f"Ave-Rating@{k}", f"MRR@{k}", "mean km"],
        ([name, *(_written(**estimate) for estimate in row.values())] for name, row in rows.items()),
    )
    print_text(
        f"\nIn brackets, 95% intervals that hold however often you look, for arms of {FEWEST_VISITORS} visitors or "
        "more. Each visitor counts once, and so do an address's anonymous sessions. "
        f"An unrated choice counts as {UNRATED:g} stars."
    )


def _written(value: float | None, low: float | None, high: float | None) -> str | None:
    if value is None:
        return None
    return f"{value:.3f}" if low is None else f"{value:.3f} [{low:.3f}, {high:.3f}]"
