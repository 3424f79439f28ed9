"""`nextstop learn`."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from nextstop.cli.arguments import DatabaseUrl, Json, open_guide
from nextstop.cli.output import print_json, print_table, print_text
from nextstop.core.errors import RequestError

_COLUMNS = ("id", "time", "model", "verdict", "live", "lessons", "weak", "visitors", "held_back", "before", "after")


def run(
    guide: Path,
    /,
    *,
    list_: Annotated[bool, Parameter(name="--list")] = False,
    roll_back: bool = False,
    database: DatabaseUrl = None,
    json: Json = False,
) -> None:
    """Learn from the latest feedback now, and count it into the crowd. A guide also does both by itself.

    Args:
        guide: The guide's folder.
        list_: Only list the updates so far.
        roll_back: Withdraw the live update. No round runs by itself for a day, unless this command runs one.
    """
    if list_ and roll_back:
        raise RequestError("Give --list or --roll-back, not both.")
    opened = open_guide(guide, database=database)
    if list_:
        (print_json if json else _print_updates)(opened.live.updates())
    elif roll_back:
        (print_json if json else _print_rollback)(opened.live.roll_back())
    else:
        outcome = opened.live.learn()
        opened.refresh()
        (print_json if json else _print_round)(outcome)


def _print_updates(updates: list[dict[str, Any]]) -> None:
    if not updates:
        print_text("Nothing has been learned from feedback yet.")
        return
    rows = ([(update | {"live": "yes" * update["live"]}).get(name) for name in _COLUMNS] for update in updates)
    print_table([name.replace("_", " ") for name in _COLUMNS], rows)
    for until in filter(None, (update["paused_until"] for update in updates)):
        print_text(f"After the rollback, learning is paused until {until}.")


def _print_rollback(outcome: dict[str, Any]) -> None:
    serving = f"Update {outcome['live']} is live again" if outcome["live"] else "The ranker is as it was trained"
    print_text(f"Withdrew update {outcome['rolled_back']}. {serving}. Learning pauses until {outcome['paused_until']}.")


def _print_round(outcome: dict[str, Any]) -> None:
    if "reason" in outcome:
        print_text(outcome["reason"])
    else:
        _print_updates([outcome])
