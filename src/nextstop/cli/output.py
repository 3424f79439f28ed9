"""What commands print: results on standard output, progress on standard error. Users' text stays text."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from datetime import datetime
from threading import Lock
from typing import Any

from nextstop.core.progress import Progress
from nextstop.core.suggestion import Suggestion

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_UNLIMITED_WIDTH = 10_000


def printable(text: str, lines: bool = False) -> str:
    """Without the control characters by which a name could steer a terminal."""
    if lines:
        return "\n".join(map(printable, text.split("\n")))
    return _CONTROL.sub(" ", text)


def print_text(text: str) -> None:
    print(printable(text, lines=True))


def print_json(result: object) -> None:
    print(json.dumps(result, indent=2, allow_nan=False))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns that are empty throughout are left out."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = [["" if cell is None else printable(str(cell)) for cell in row] for row in rows]
    shown = [column for column in range(len(header)) if any(row[column] for row in cells)]
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for column in shown:
        table.add_column(Text(header[column]), overflow="fold")
    for row in cells:
        table.add_row(*(Text(row[column]) for column in shown))
    Console(width=None if sys.stdout.isatty() else _UNLIMITED_WIDTH).print(table)


def print_models(models: list[dict[str, Any]]) -> None:
    fields = ["id", "name", "job", "seed", "trained", "visits"]
    print_table([*fields, "active"], ([*(model[f] for f in fields), "yes" * model["active"]] for model in models))


def print_suggestions(suggestions: list[Suggestion], as_json: bool) -> None:
    if as_json:
        print_json([asdict(suggestion) for suggestion in suggestions])
    elif not suggestions:
        print("No place is left to suggest: each is closed at that time, already visited, or ruled out by a filter.")
    else:
        header = ["#", "place", "category", "km", "stars", "open", "why", "id"]
        print_table(header, (_suggestion_row(*numbered) for numbered in enumerate(suggestions, 1)))


def _suggestion_row(number: int, place: Suggestion) -> list[object]:
    km, stars = (None if value is None else f"{value:.1f}" for value in (place.distance_km, place.stars))
    is_open = {True: "yes", False: "no", None: None}[place.open]
    if place.open_until:
        is_open = f"until {datetime.fromisoformat(place.open_until):%H:%M}"
    return [number, place.name, place.category, km, stars, is_open, "; ".join(place.reasons), place.place_id]


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """Bars on a terminal; elsewhere a line as each stage begins."""
    from rich import progress
    from rich.console import Console

    console, lock = Console(stderr=True), Lock()
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
    )
    bars = progress.Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    tasks: dict[str, progress.TaskID] = {}

    def report(stage: str, done: float) -> None:
        with lock:
            if stage not in tasks:
                tasks[stage] = bars.add_task(printable(stage), total=1)
                if not console.is_terminal:
                    print(f"{printable(stage)}…", file=sys.stderr)
            bars.update(tasks[stage], completed=done)

    if not console.is_terminal:
        yield report
        return
    with bars:
        yield report
