"""Generated towns and requests, and a checker of plans that imports nothing from nextstop.

It has its own opening hours (tables, read minute by minute on the local clock) and its own streets (a grid, searched
breadth first), and sees a plan only as JSON.
"""

import math
import random
from collections import deque
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import pairwise, product
from zoneinfo import ZoneInfo

SIDE, BLOCK_KM, KM_PER_DEGREE = 24, 0.15, 111.195
CANAL, BRIDGE, STRAIT = 9, 20, 19  # one bridge crosses after column 9; nothing does after column 19
TOP_KMH = {"walk": 4.6, "cycle": 20, "drive": 60}
WEEKDAYS = ["Mo", "Tu", "We", "Th", "Fr", "Sa", "Su"]
SIGHTS = ["Museum", "Church", "Park", "Monument", "Castle", "Viewpoint", "Gallery", "Attraction"]
NEVER_OFFERED = ["Office", "Hotel", "Train Station"]
HOURS = [[(9, 17)], [(10, 18)], [(9, 12), (14, 18)], [(11, 14.5), (18, 23)], [(17, 26)], [(20, 27.5)], [(22, 29)]]
HOURS += [[(0, 24)], [(13, 13.75)], [(2.5, 11)], [(11, 24)], [(8, 23.5)]]
# The corner, the zone, whether there is a map, public holidays, and the days on which the clocks change.
SETTINGS = {
    "helsinki": ((60.17, 24.90), "Europe/Helsinki", True, ["2027-12-06", "2027-03-29"], ["2027-03-28", "2027-10-31"]),
    "new-york": ((40.75, -73.99), "America/New_York", True, ["2027-11-25"], ["2027-03-14", "2027-11-07"]),
    "santiago": ((-33.45, -70.67), "America/Santiago", False, ["2027-09-18"], ["2027-04-04", "2027-09-05"]),
}


@dataclass
class Place:
    cell: tuple
    category: str
    week: list | None  # for each weekday, hours from its midnight
    shut_on_holidays: bool
    dwell: int | None
    barred: str | None  # "closed" or "unlisted"


class Town:
    def __init__(self, name, size=160):
        self.corner, zone, self.has_streets, holidays, changes = SETTINGS[name]
        self.name, self.zone = name, ZoneInfo(zone)
        self.holidays, self.changes = ([date.fromisoformat(day) for day in days] for days in (holidays, changes))
        rng = random.Random(name)
        cells = rng.sample(list(product(range(SIDE), repeat=2)), size)
        self.places = {f"p{number}": _place(cell, rng) for number, cell in enumerate(cells)}
        self._blocks = {}

    def position(self, cell):
        north, east = (BLOCK_KM * steps / KM_PER_DEGREE for steps in cell)
        return round(self.corner[0] + north, 7), round(
            self.corner[1] + east / math.cos(math.radians(self.corner[0])), 7
        )

    def cell(self, point):
        north, east = point["lat"] - self.corner[0], point["lon"] - self.corner[1]
        east *= math.cos(math.radians(self.corner[0]))
        return round(north * KM_PER_DEGREE / BLOCK_KM), round(east * KM_PER_DEGREE / BLOCK_KM)

    def rows(self):
        return [
            {"place_id": key, "name": f"Place {key}", "category": place.category, "opening_hours": _wording(place)}
            | dict(zip(("lat", "lon"), self.position(place.cell), strict=True))
            | {"dwell_minutes": place.dwell, "closed": place.barred == "closed", "listed": place.barred != "unlisted"}
            for key, place in self.places.items()
        ]

    def map_xml(self):
        number = {cell: n for n, cell in enumerate(product(range(SIDE), repeat=2), 1)}
        hotel = '<tag k="tourism" v="hotel"/><tag k="name" v="Corner Hotel"/>'
        nodes = [
            '<node id="{}" lat="{}" lon="{}">{}</node>'.format(n, *self.position(cell), hotel * (n == 1))
            for cell, n in number.items()
        ]
        links = [(n, number[other]) for cell, n in number.items() for other in _neighbours(cell) if other > cell]
        street = '<way id="{}"><nd ref="{}"/><nd ref="{}"/><tag k="highway" v="residential"/></way>'
        ways = [street.format(n, *link) for n, link in enumerate(links, 1)]
        return f'<?xml version="1.0"?><osm version="0.6">{"".join(nodes + ways)}</osm>'

    def least_minutes(self, origin, target, mode):
        if not self.has_streets:
            return math.dist(origin, target) * BLOCK_KM / TOP_KMH[mode] * 60
        if origin not in self._blocks:
            self._blocks[origin], queue = {origin: 0}, deque([origin])
            while queue:
                for other in _neighbours(cell := queue.popleft()):
                    if other not in self._blocks[origin]:
                        self._blocks[origin][other] = self._blocks[origin][cell] + 1
                        queue.append(other)
        return self._blocks[origin].get(target, math.inf) * BLOCK_KM / TOP_KMH[mode] * 60

    def is_open(self, place, instant):
        local = instant.astimezone(self.zone)
        for days_ago in (0, 1):
            day, hour = local.date() - timedelta(days_ago), local.hour + local.minute / 60 + 24 * days_ago
            shut = place.shut_on_holidays and day in self.holidays and not days_ago
            if not shut and any(opens <= hour < closes for opens, closes in place.week[day.weekday()]):
                return True
        return False


def _neighbours(cell):
    row, column = cell
    for other in ((row + 1, column), (row - 1, column), (row, column + 1), (row, column - 1)):
        west = min(column, other[1]) if other[1] != column else None
        if 0 <= min(other) <= max(other) < SIDE and west != STRAIT and (west != CANAL or row == BRIDGE):
            yield other


def _place(cell, rng):
    category = rng.choice(SIGHTS * 2 + ["Restaurant"] * 6 + ["Café", "Bar"] + NEVER_OFFERED)
    usual = rng.choice(HOURS)
    week = [rng.choices([usual, [], rng.choice(HOURS)], [8, 2, 1])[0] for _ in WEEKDAYS]
    barred = rng.choices([None, "closed", "unlisted"], [30, 1, 1])[0]
    known = any(week) and rng.random() < 0.8
    return Place(cell, category, week if known else None, rng.random() < 0.5, rng.choice([None, 7, 45, 130]), barred)


def _wording(place):
    def clock(hour):
        return f"{int(hour - 24 * (hour > 24)):02}:{round(hour % 1 * 60):02}"

    if place.week is None:
        return None
    days = zip(WEEKDAYS, place.week, strict=True)
    rules = [f"{day} " + ",".join(f"{clock(a)}-{clock(b)}" for a, b in spans) for day, spans in days if spans]
    return ", ".join(rules) + "; PH off" * place.shut_on_holidays


def generate_request(town, seed):
    """Keywords for `Guide.plan`. Most trips span a clock change or a holiday, and a third run past midnight."""
    rng = random.Random(f"{town.name} {seed}")
    days = rng.choices([1, 2, 3, 5, 14], [40, 30, 22, 7, 1])[0]
    special = rng.choice([*town.changes * 2, *town.holidays, date(2027, 1, 1) + timedelta(rng.randrange(365))])
    first_day = special - timedelta(rng.randrange(days + 1))
    public = [key for key, place in town.places.items() if not place.barred]
    keys = rng.sample(list(town.places), 40)
    hours = [("09:00", "18:00"), ("08:30", "22:00"), ("13:00", "15:00"), ("10:00", "24:00")]
    hours += [("16:00", "02:30"), ("19:00", "05:00")]
    request = {"start": rng.choice(public), "first_day": first_day, "days": days, "seed": seed}
    request |= dict(zip(("from_", "until"), rng.choice(hours), strict=True))
    request |= {"mode": rng.choice(["walk", "walk", "cycle", "drive"]), "pace": rng.choice(["full", "relaxed"])}
    request |= {"must": keys[: rng.choice([0, 1, 3, 15])], "avoid": keys[15:20], "per_day": {}, "bookings": []}
    if rng.random() < 0.3:
        request["end"] = rng.choice(public)
    if rng.random() < 0.4:
        changes = dict(zip(("from", "until"), rng.choice(hours), strict=True)) | {"start": rng.choice(public)}
        request["per_day"] = {rng.randint(1, days): changes}
    for key in keys[20 : 20 + rng.choice([0, 0, 1, 3])]:
        at = datetime.combine(first_day + timedelta(rng.randrange(days)), time(rng.randint(9, 23), rng.choice([0, 30])))
        request["bookings"].append({"place": key, "at": at})
    if rng.random() < 0.3:
        request |= {"bookmarks": keys[25 : rng.randint(26, 40)], "only": rng.random() < 0.5}
    return request


def replanned(town, request, plan, seed):
    """The request again, from the end of one of the plan's stops."""
    stops = [stop for day in plan["days"] for stop in day["stops"]]
    if not stops:
        return request
    return request | {"previous": plan, "now": datetime.fromisoformat(random.Random(seed).choice(stops)["leave"])}


def faults(town, request, plan):
    """What is wrong with a plan, in words."""
    found, days = [], plan["days"]
    dates = [request["first_day"] + timedelta(day) for day in range(request["days"])]
    if [day["date"] for day in days] != [day.isoformat() for day in dates]:
        return ["wrong days"]
    for number, (day, when) in enumerate(zip(days, dates, strict=True), 1):
        found += [f"{when}: {fault}" for fault in _faults_of_day(town, request, day, when, number)]
    stops = [stop for day in days for stop in day["stops"]]
    planned = [stop["place_id"] for stop in stops]
    found += [f"{key} twice" for key in set(planned) if planned.count(key) > 1]
    booked = {booking["place"]: booking["at"] for booking in request["bookings"]}
    asked = {*request["must"], *booked, *request.get("bookmarks", [])}
    explained = {skipped["place_id"] for skipped in plan["skipped"] if skipped["reason"]}
    hidden = {key for key in request.get("bookmarks", []) if town.places[key].barred == "unlisted"}
    found += [f"{key} dropped without a reason" for key in asked - explained - hidden - set(planned)]
    found += [f"{key} both planned and skipped" for key in explained & set(planned)]
    for stop in stops:
        key, place = stop["place_id"], town.places[stop["place_id"]]
        unwanted = key not in asked and (place.category in NEVER_OFFERED or request.get("only"))
        if place.barred or key in request["avoid"] or unwanted:
            found.append(f"{key} should not be planned")
        if key in booked and instant(stop["arrive"]) != booked[key].replace(tzinfo=town.zone).astimezone(UTC):
            found.append(f"{key} not at its booked time")
        minutes = (instant(stop["leave"]) - instant(stop["arrive"])).total_seconds() / 60
        if minutes < (1 if key in booked else place.dwell or 1):
            found.append(f"{key} too short")
        found += [f"{key} {fault}" for fault in faults_of_stop(town, place, stop, int(minutes))]
    if "previous" in request:
        before = [stop for day in request["previous"]["days"] for stop in day["stops"]]
        now = request["now"].astimezone(UTC)
        past = [[(s["place_id"], s["arrive"]) for s in each if instant(s["arrive"]) < now] for each in (before, stops)]
        found += ["the past has changed"] * (past[0] != past[1])
    return found


def faults_of_stop(town, place, stop, minutes):
    arrive = instant(stop["arrive"])
    if any(instant(stop[name]).astimezone(town.zone).isoformat() != stop[name] for name in ("arrive", "leave")):
        yield "has the wrong offset"
    if not stop["reasons"]:
        yield "has no reason"
    if stop["open"] is not (None if place.week is None else True):
        yield "is wrongly marked"
    if place.week and not all(town.is_open(place, arrive + timedelta(minutes=m)) for m in range(minutes)):
        yield "visited outside its opening hours"


def _faults_of_day(town, request, day, when, number):
    own, mode = request["per_day"].get(number, {}), request["mode"]
    first, last = (
        int(text[:2]) * 60 + int(text[3:])
        for text in (own.get("from", request["from_"]), own.get("until", request["until"]))
    )
    midnight = datetime.combine(when, time(), town.zone)
    first, last = ((midnight + timedelta(minutes=m)).astimezone(UTC) for m in (first, last + 1440 * (last < first)))
    booked = [instant(each["at"].replace(tzinfo=town.zone).isoformat()) for each in request["bookings"]]
    booked = [at for at in booked if timedelta() <= at - midnight.astimezone(UTC) <= timedelta(hours=30)]
    if any(at < first + timedelta(hours=3) for at in booked):  # a booking lengthens its day
        first = min(first, instant(day["depart"]))
    if any(at > last - timedelta(hours=6) for at in booked):
        last = max(last, *(at + timedelta(hours=6) for at in booked))
    start = town.places[own.get("start", request["start"])].cell
    end = town.places[request.get("end", request["start"]) if number == request["days"] else request["start"]].cell
    if day["notes"] and town.least_minutes(start, end, mode) == math.inf:
        end = start
    if not day["stops"]:
        yield from ["empty without a reason"] * (not day["notes"])
        return
    visits = [(town.places[s["place_id"]].cell, instant(s["arrive"]), instant(s["leave"])) for s in day["stops"]]
    back = instant(day["back"])
    for (origin, _, left), (target, arrives, _) in pairwise([(start, None, first), *visits, (end, back, None)]):
        if arrives < left:
            yield "overlap"
        elif (arrives - left).total_seconds() / 60 < town.least_minutes(origin, target, mode):
            yield f"impossible journey from {origin} to {target}"
    for pause in day["breaks"]:
        if any(arrive < instant(pause["end"]) and instant(pause["begin"]) < leave for _, arrive, leave in visits):
            yield "overlap with a break"
    if back > last:
        yield "overrun"
    meals = [each["meal"] for each in day["stops"] + day["breaks"] if each["meal"]]
    if len(meals) > len(set(meals)):
        yield "a meal twice"


def instant(text):
    return datetime.fromisoformat(text).astimezone(UTC)
