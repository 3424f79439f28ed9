"""What a place's edits add up to. An edit is a JSON object of columns and of the keys named here."""

import json
from collections.abc import Iterable
from typing import Any, TypeAlias

import polars as pl

Edit: TypeAlias = dict[str, Any]

TIME = "time"  # seconds since 1970; edits made in format 1 have none
REVERT = "revert"  # fields, or keys such as names.de, that go back to what the sources say; none for all of them
CLOSURES = "closures"  # pairs of a first and a last day, as 2026-11-01 or, for every year, as 11-01
DELETED = "deleted"
MERGED_INTO = "merged_into"  # a place's id
DISTINCT_FROM = "distinct_from"  # ids of places that only look like it
CHECKED = "checked"  # the operator has seen what the last import changed
BY_KEY = ("extra", "names")  # JSON objects. An edit names only the keys that change, so that two at once both hold


def in_force(edits: Iterable[Edit]) -> Edit:
    """Of one place's edits, oldest first. The columns BY_KEY come as objects, with None for a removed key."""
    held: Edit = {}
    for edit in edits:
        if REVERT in edit:
            _revert(held, edit[REVERT])
        for name, value in edit.items():
            if name in BY_KEY:
                held[name] = held.get(name, {}) | json.loads(value or "{}")
            elif name == DISTINCT_FROM:
                held[name] = sorted({*held.get(name, ()), *value})
            elif name not in (TIME, REVERT, CHECKED):
                held[name] = value
    return held


def _revert(held: Edit, fields: list[str]) -> None:
    for name in fields or list(held):
        held.pop(name, None)
        column, _, key = name.partition(".") if name.startswith(("extra.", "names.")) else ("extra", "", name)
        held.get(column, {}).pop(key, None)


def by_place(edits: pl.DataFrame) -> dict[int, list[Edit]]:
    grouped: dict[int, list[Edit]] = {}
    for place, fields in edits.select("place", "fields").iter_rows():
        grouped.setdefault(place, []).append(json.loads(fields))
    return grouped
