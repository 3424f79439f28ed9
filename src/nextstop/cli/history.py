"""`nextstop history`."""

from pathlib import Path

from nextstop.cli.arguments import DatabaseUrl, Json, RequiredId
from nextstop.cli.output import print_json, print_table, print_text
from nextstop.core.wording import counted
from nextstop.guide import Guide

_COLUMNS = {
    "visit": ("time", "name", "category", "rating", "text", "place_id"),
    "event": ("time", "kind", "place_id", "rating", "text", "event_id"),
}


def run(guide: Path, user: RequiredId, /, *, database: DatabaseUrl = None, json: Json = False) -> None:
    """Show a visitor's visits, and the events that they sent.

    Args:
        guide: The guide's folder.
        user: The visitor's id.
    """
    history = Guide.open(guide, database).history(user)
    if json:
        print_json(history)
        return
    for what, columns in _COLUMNS.items():
        rows = history[f"{what}s"]
        print_text(counted(len(rows), what))
        if rows:
            print_table(columns, ([row[column] for column in columns] for row in rows))
