"""Checks legs against a GTFS feed, which it reads itself. It shares no code with the product."""

import csv
import io
import math
import zipfile
from collections import defaultdict
from datetime import datetime, time, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

_FASTEST_WALK_METRES_A_SECOND = 1.26


def _seconds(text):
    hours, minutes, seconds = map(int, text.split(":"))
    return 3600 * hours + 60 * minutes + seconds


class RideChecker:
    def __init__(self, path):
        with zipfile.ZipFile(path) as archive:
            self.rows = defaultdict(list)
            for name in archive.namelist():
                self.rows[name.removesuffix(".txt")] = list(
                    csv.DictReader(io.StringIO(archive.read(name).decode("utf-8-sig")))
                )
        self.zone = ZoneInfo(self.rows["agency"][0]["agency_timezone"])
        self.trips, self.stops, self.lines, self.weeks = (
            {row[key]: row for row in self.rows[file]}
            for file, key in (
                ("trips", "trip_id"),
                ("stops", "stop_id"),
                ("routes", "route_id"),
                ("calendar", "service_id"),
            )
        )
        self.exceptions = {
            (row["service_id"], row["date"]): row["exception_type"] for row in self.rows["calendar_dates"]
        }
        self.calls, self.starts = defaultdict(list), defaultdict(list)
        for row in sorted(self.rows["stop_times"], key=lambda row: int(row["stop_sequence"])):
            self.calls[row["trip_id"]].append(row)
        for row in self.rows["frequencies"]:
            self.starts[row["trip_id"]] += range(
                _seconds(row["start_time"]), _seconds(row["end_time"]), int(row["headway_secs"])
            )

    def plan_faults(self, plan):
        """Of a plan's JSON."""
        for day in plan["days"]:
            here, free = day["start"], day["depart"]
            for stop in day["stops"]:
                yield from self.faults(stop["legs"], here, stop, free, stop["arrive"])
                here, free = stop, stop["leave"]
            yield from self.faults(day["legs_back"], here, day["end"], free, day["back"])

    def faults(self, legs, origin, target, free, due):
        """Of the legs between two points, which may begin at `free` and must end by `due`."""
        moments = [free, *(leg[end] for leg in legs for end in ("depart", "arrive")), due]
        if any(a > b for a, b in pairwise(map(datetime.fromisoformat, moments))):
            yield f"out of order: {moments}"
        here = origin["lat"], origin["lon"]
        for ride in (leg for leg in legs if leg.get("trip_id")):
            if not self._exists(ride):
                yield f"no such ride: {ride}"
            if not _in_reach(here, self._position(ride["from_stop_id"]), free, ride["depart"]):
                yield f"missed: {ride}"
            here, free = self._position(ride["to_stop_id"]), ride["arrive"]
        if not _in_reach(here, (target["lat"], target["lon"]), free, due):
            yield f"late at {target}"

    def _position(self, stop):
        return float(self.stops[stop]["stop_lat"]), float(self.stops[stop]["stop_lon"])

    def _runs_on(self, service, day):
        week, text = self.weeks.get(service), f"{day:%Y%m%d}"
        usual = week and week["start_date"] <= text <= week["end_date"] and week[f"{day:%A}".lower()] == "1"
        return self.exceptions.get((service, text), "1" if usual else "2") == "1"

    def _exists(self, ride):
        trip, calls = self.trips[ride["trip_id"]], self.calls[ride["trip_id"]]
        depart, arrive = (datetime.fromisoformat(ride[end]) for end in ("depart", "arrive"))
        first = _seconds(calls[0]["departure_time"])
        zeros = [
            datetime.combine(day, time(12), self.zone).timestamp() - 43_200 + start - first
            for day in (depart.date() - timedelta(back) for back in (-1, 0, 1))
            if self._runs_on(trip["service_id"], day)
            for start in self.starts.get(ride["trip_id"], [first])
        ]
        return ride["line"] == self.lines[trip["route_id"]]["route_short_name"] and any(
            zero + _seconds(on["departure_time"]) == depart.timestamp()
            and zero + _seconds(off["arrival_time"]) == arrive.timestamp()
            for at, on in enumerate(calls)
            if on["stop_id"] == ride["from_stop_id"] and on.get("pickup_type") != "1"
            for off in calls[at + 1 :]
            if off["stop_id"] == ride["to_stop_id"] and off.get("drop_off_type") != "1"
            for zero in zeros
        )


def _in_reach(origin, target, leaving, due):
    metres = 111_195 * math.hypot(origin[0] - target[0], (origin[1] - target[1]) * math.cos(math.radians(origin[0])))
    seconds = (datetime.fromisoformat(due) - datetime.fromisoformat(leaving)).total_seconds()
    return metres <= _FASTEST_WALK_METRES_A_SECOND * seconds + 1
