"""Small GTFS feeds, with stops in metres north and east like the maps of `map_files`."""

import csv
import io
import zipfile
from collections import defaultdict

from support.map_files import point

WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]


def clock(seconds):
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


class FeedSketch:
    def __init__(self, agency="Town Buses", zone="UTC", first="20300101", last="20301231"):
        self.rows = defaultdict(list)
        self.add("agency", agency_name=agency, agency_url="https://example.org", agency_timezone=zone)
        self.service("daily", "1111111", first, last)

    def add(self, file, **cells):
        self.rows[file].append(cells)

    def service(self, name, days, first, last):
        self.add("calendar", service_id=name, **dict(zip(WEEKDAYS, days, strict=True)), start_date=first, end_date=last)

    def stop(self, name, north, east, **cells):
        lat, lon = point(north, east)
        self.add("stops", stop_id=name, stop_name=f"{name} Street", stop_lat=lat, stop_lon=lon, **cells)

    def trip(self, line, calls, service="daily", **cells):
        """A call is a stop, a time as HH:MM, seconds or "", and perhaps more cells."""
        if all(row["route_id"] != line for row in self.rows["routes"]):
            self.add("routes", route_id=line, route_short_name=line, route_type=3, route_color="C4362C")
        trip = f"{line}-{len(self.rows['trips'])}"
        self.add("trips", route_id=line, service_id=service, trip_id=trip, **cells)
        for number, (stop, when, *more) in enumerate(calls):
            text = clock(when) if isinstance(when, int) else when and f"{when}:00"
            call = {"trip_id": trip, "stop_id": stop, "stop_sequence": 10 * number}
            self.rows["stop_times"].append(call | {"arrival_time": text, "departure_time": text} | dict(*more))
        return trip

    def save(self, path, inside="", encoding="utf-8"):
        with zipfile.ZipFile(path, "w") as archive:
            for file, rows in self.rows.items():
                text = io.StringIO()
                writer = csv.DictWriter(text, list({name: None for row in rows for name in row}))
                writer.writeheader()
                writer.writerows(rows)
                archive.writestr(f"{inside}{file}.txt", text.getvalue().encode(encoding))
        return path


def on_a_line(**options):
    """Stops A to D, 10 km apart: too far to walk between."""
    feed = FeedSketch(**options)
    for number, name in enumerate("ABCD"):
        feed.stop(name, 0, 10_000 * number)
    return feed
