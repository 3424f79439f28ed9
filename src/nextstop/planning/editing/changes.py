"""What a change did to a plan, in sentences."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from nextstop.messages import Why, say

_MARKS = {"done": ("now_not_done", "now_done"), "pinned": ("now_unpinned", "now_pinned")}


def changes_between(old: dict[str, Any], new: dict[str, Any], problems: list[Why]) -> list[Why]:
    """Of two plans as JSON: first what came and went, and then what moved. What `problems` tell is not told again."""
    before, after = _stops(old, new), _stops(new, old)
    told = {place for each in problems if each["code"] == "had_to_go" for place in each["params"]["places"]}
    gone = [_label(stop) for key, (_, stop) in before.items() if key not in after]
    changes = [say("now_out", place=place) for place in gone if place not in told]
    changes += [
        say("now_in", place=_label(stop), day=day, at=stop["arrive"])
        for key, (day, stop) in after.items()
        if key not in before
    ]
    for key, (day, stop) in after.items():
        if key in before:
            changes += _of_stop(*before[key], day, stop)
    for day, (was, now) in enumerate(zip(old["days"], new["days"], strict=False), 1):
        had = [pause["meal"] for pause in was["breaks"]]
        free = [pause for pause in now["breaks"] if pause["meal"] not in had]
        changes += [say("now_free_for", meal=pause["meal"], at=pause["begin"]) for pause in free]
        if was["back"] != now["back"] and was["date"] == now["date"] and now["stops"]:
            changes.append(say("now_ends", day=day, at=now["back"]))
    return changes


def _stops(plan: dict[str, Any], other: dict[str, Any]) -> dict[str, tuple[int, dict[str, Any]]]:
    """Those of the days that differ, with their day's number."""
    days = [(number, day) for number, day in enumerate(plan["days"], 1) if day not in other["days"]]
    return {stop["place_id"]: (number, stop) for number, day in days for stop in day["stops"]}


def _of_stop(old_day: int, old: dict[str, Any], day: int, new: dict[str, Any]) -> Iterator[Why]:
    place = _label(new)
    for name, codes in _MARKS.items():
        if old[name] != new[name]:
            yield say(codes[new[name]], place=place)
    if new["done"]:
        return
    if old_day != day:
        yield say("now_on", place=place, day=day, at=new["arrive"])
    elif old["arrive"] != new["arrive"]:
        yield say("now_at", place=place, at=new["arrive"], was=old["arrive"])
    if _minutes(old) != _minutes(new):
        yield say("now_lasts", place=place, minutes=_minutes(new))


def _minutes(stop: dict[str, Any]) -> int:
    return round((datetime.fromisoformat(stop["leave"]) - datetime.fromisoformat(stop["arrive"])).total_seconds() / 60)


def _label(stop: dict[str, Any]) -> str:
    return stop["name"] or stop["category"] or stop["place_id"]
