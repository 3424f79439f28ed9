"""What `nextstop place` prints."""

import json
from datetime import date
from typing import Any

from nextstop.cli.output import print_table, print_text

Row = dict[str, Any]


def print_details(details: Row) -> None:
    print_text(f"{_named(details)}: {details['state']}")
    fields = details["fields"] | {
        f"{part}.{key}": each for part in ("names", "extra") for key, each in details[part].items()
    }
    print_table(
        ["field", "from", "value", "beneath the edit"],
        (
            [name, field["origin"], field["value"], field["beneath"]]
            for name, field in fields.items()
            if field["value"] is not None or field["origin"] == "edit"
        ),
    )
    for first, last in details["closures"]:
        print_text(f"Closed from {first} to {last}")
    for key, words in (("merged_into", "Merged into"), ("may_be", "May be the same as")):
        if details[key]:
            print_text(f"{words} {_named(details[key])}")
    for other in details["merged"]:
        print_text(f"Includes {_named(other)}")


def print_found(places: list[Row]) -> None:
    if not places:
        print_text("No place matches.")
    else:
        columns = ["place_id", "name", "category", "address", "state"]
        print_table(["id", *columns[1:]], ([place[name] for name in columns] for place in places))


def print_history(edits: list[Row]) -> None:
    if not edits:
        print_text("Nothing has been edited.")
    else:
        rows = ([each["time"], _named(each), json.dumps(each["changes"], ensure_ascii=False)] for each in edits)
        print_table(["time", "place", "changes"], rows)


def print_todo(tasks: list[Row]) -> None:
    if not tasks:
        print_text("Nothing needs attention.")
    else:
        rows = (
            [number, each["text"], _named(each["place"]), _named(each["other"])] for number, each in enumerate(tasks, 1)
        )
        print_table(["#", "to do", "place", "and"], rows)


def print_week(week: Row) -> None:
    print_text(week["opening_hours"])
    for day in week["week"]:
        spans = (f"{span['from']}-{span['to']}{'' if span['certain'] else ' (not certain)'}" for span in day["spans"])
        print_text(f"  {date.fromisoformat(day['date']):%a %d %b}  {', '.join(spans) or 'closed'}")


def _named(place: Row | None) -> str | None:
    return f"{place['name'] or 'No name'} ({place['place_id']})" if place else None
