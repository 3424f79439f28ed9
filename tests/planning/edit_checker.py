"""A checker of changes to a plan. Like the checker of plans, it imports nothing from nextstop and sees only JSON."""

from datetime import UTC, datetime, time, timedelta
from itertools import pairwise

from planning.plan_checker import faults_of_stop, instant

ABOUT_THE_PAST = ("done", "not_done", "missed", "go_on", "stay")
LUNCH, BREAK = (time(12), time(14)), timedelta(minutes=45)


def stops_of(plan):
    return {stop["place_id"]: (day["date"], stop) for day in plan["days"] for stop in day["stops"]}


def has_begun(stop, now):
    return instant(stop["arrive"]) < now or (stop["done"] and instant(stop["leave"]) <= now)


def faults_of_plan(town, request, plan, now):
    """What is wrong with the part of a plan that lies ahead."""
    keys = [stop["place_id"] for day in plan["days"] for stop in day["stops"]]
    found = [f"{key} twice" for key in set(keys) if keys.count(key) > 1]
    found += [f"{each['place_id']} both planned and skipped" for each in plan["skipped"] if each["place_id"] in keys]
    for day in plan["days"]:
        found += [f"{day['date']}: {fault}" for fault in _faults_of_day(town, request, day, now)]
    days = [day for day in plan["days"] if day["stops"] and not _is_late(day)]
    return found + ["days overlap" for a, b in pairwise(days) if instant(a["back"]) > instant(b["depart"])]


def faults_of_change(town, before, after, change, now):
    """`before` and `after` are saved plans, and `change` the operation with its arguments."""
    operation, old, new = change["operation"], stops_of(before["plan"]), stops_of(after["plan"])
    if not after["applied"]:
        same = all(before[name] == after[name] for name in ("plan", "request", "revision"))
        return ["a refusal changed the plan"] * (not same) + ["refused without a reason"] * (not after["problems"])
    named = {change.get("stop"), change.get("place"), *change.get("done", []), *change.get("order", [])}
    told, lost = _named_in(after["changes"] + after["problems"]), _named_in(after["problems"])
    today = _today(before["plan"], now)
    found = []
    for key, (day, stop) in old.items():
        place_and_time = key in new and (new[key][0], new[key][1]["arrive"], new[key][1]["leave"])
        unchanged = place_and_time == (day, stop["arrive"], stop["leave"])
        is_reported = operation in ABOUT_THE_PAST and (key in named or (operation == "go_on" and day in today))
        if has_begun(stop, now) and not is_reported and new.get(key) != (day, stop):
            found.append(f"{key} is past, and has changed")
        if stop["pinned"] and not (unchanged or key in named or stop["done"] or stop["name"] in lost):
            found.append(f"{key} is pinned, and has moved")
        if stop["pinned"] and stop["name"] in lost and operation in ("add", "swap", "reorder", "pin", "stay"):
            found.append(f"{key} is pinned, and gave way")
        if not unchanged and stop["name"] not in told and not stop["done"]:
            found.append(f"{key} changed without a word")
        if stop["done"] and operation == "go_on" and key not in new:
            found.append(f"{key} was done, and is gone")
    for key, (_, stop) in new.items():
        if has_begun(stop, now) and not stop["done"] and (key not in old or old[key][1]["arrive"] != stop["arrive"]):
            found.append(f"{key} was planned into the past")
    if operation == "replan":
        return found
    touched = {stops[key][0] for stops in (old, new) for key in named if key in stops}
    touched |= today if operation == "go_on" else set()
    touched |= {before["plan"]["days"][change["day"] - 1]["date"]} if "day" in change else set()
    for was, day in zip(before["plan"]["days"], after["plan"]["days"], strict=True):
        if day["date"] not in touched and was != day:
            found.append(f"{day['date']} was not touched, and has changed")
        elif was != day and operation not in ("pin", "unpin", "done", "not_done"):
            found += _faults_of_hours(town, after["request"], was, day, operation, now)
    if operation == "swap":
        (day, stop), newcomers = old[change["stop"]], [new[key] for key in new.keys() - old.keys()]
        if not any(on == day and (other["meal"] == stop["meal"] or "place" in change) for on, other in newcomers):
            found.append("the swap has no replacement in its slot")
    return found


def _faults_of_day(town, request, day, now):
    meals = [each["meal"] for each in day["stops"] + day["breaks"] if each["meal"]]
    yield from ["a meal twice"] * (len(meals) > len(set(meals)))
    ahead = [stop for stop in day["stops"] if not has_begun(stop, now)]
    if not ahead:
        return
    marks = [(instant(stop["leave"]), stop) for stop in day["stops"] if stop not in ahead]
    marks += [(instant(day["resumed"]["at"]), day["resumed"]["point"])] if day["resumed"] else []
    left, origin = sorted(marks, key=lambda mark: mark[0])[-1] if marks else (instant(day["depart"]), day["start"])
    for target, arrives, leaves in [*((s, s["arrive"], s["leave"]) for s in ahead), (day["end"], day["back"], None)]:
        minutes = (instant(arrives) - left).total_seconds() / 60
        minutes -= sum(45 for pause in day["breaks"] if left <= instant(pause["begin"]) < instant(arrives))
        if minutes < town.least_minutes(town.cell(origin), town.cell(target), request["mode"]):
            yield f"impossible journey from {origin['name']} to {target['name']}"
        left, origin = leaves and instant(leaves), target
    for stop in ahead:
        minutes = int((instant(stop["leave"]) - instant(stop["arrive"])).total_seconds() / 60)
        place = town.places[stop["place_id"]]
        yield from (f"{stop['place_id']} {fault}" for fault in faults_of_stop(town, place, stop, minutes))
        yield from [f"{stop['place_id']} should not be planned"] * bool(place.barred)
        for pause in day["breaks"]:
            if instant(stop["arrive"]) < instant(pause["end"]) and instant(pause["begin"]) < instant(stop["leave"]):
                yield "overlap with a break"


def _faults_of_hours(town, request, was, day, operation, now):
    """A changed day ends in time, unless it ends with a set time, and it has its lunch wherever there is room."""
    ahead = [stop for stop in day["stops"] if not has_begun(stop, now)]
    if not ahead:
        return
    midnight = datetime.fromisoformat(day["date"]).replace(tzinfo=town.zone)
    number = str((midnight.date() - datetime.fromisoformat(request["first_day"]).date()).days + 1)
    own = request.get("per_day", {}).get(day["date"]) or request.get("per_day", {}).get(number, {})
    first, last = (timedelta(hours=int(t[:2]), minutes=int(t[3:])) for t in map((request | own).get, ("from", "until")))
    until = (midnight + last + timedelta(days=last < first)).astimezone(UTC)
    allowed = until if operation == "hours" else max(until, instant(was["back"]))
    if instant(day["back"]) > allowed and not (ahead[-1]["pinned"] or ahead[-1]["done"]):
        yield "overrun"
    if any(each["meal"] == "lunch" for each in day["stops"] + day["breaks"]):
        return
    opens, closes = (datetime.combine(midnight, each, town.zone).astimezone(UTC) for each in LUNCH)
    opens, closes = max(opens, now, (midnight + first).astimezone(UTC)), min(closes, until - 2 * BREAK)
    for earlier, later in pairwise(ahead):
        begin = max(opens, instant(earlier["leave"]) + timedelta(minutes=earlier["rest_minutes"]))
        if begin <= closes and begin + BREAK + timedelta(minutes=later["travel_minutes"]) <= instant(later["arrive"]):
            yield "no lunch, though there is room"


def _named_in(sentences):
    return {name for each in sentences for name in each["params"].get("places", [each["params"].get("place")])}


def _today(plan, now):
    """The dates of the days that may be under way."""
    local = now.astimezone(datetime.fromisoformat(plan["days"][0]["back"]).tzinfo)
    return {str((local - timedelta(hours=hours)).date()) for hours in (-1, 0, 7)}


def _is_late(day):
    return any(why["code"] == "end_too_far" for why in day["why"])
