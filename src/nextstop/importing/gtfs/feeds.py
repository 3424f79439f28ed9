"""From a feed's files to a `Feed`, keeping what is near a guide's places."""

from collections.abc import Iterable
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
from scipy.spatial import KDTree

from nextstop.core.arrays import Array, Bundle, Floats, Ints, Mask, nested, opens_run
from nextstop.core.ids import Texts
from nextstop.core.wording import counted
from nextstop.geo.distance import in_space
from nextstop.geo.transit.feed import Feed, Patterns, Runs, Stops, Timings, offsets
from nextstop.importing.gtfs.calendars import read_calendar
from nextstop.importing.gtfs.files import FeedFiles, index_in, open_feed, seconds, whole
from nextstop.importing.gtfs.stop_times import Calls, read_calls
from nextstop.importing.gtfs.stops import accessibility, read_stops, read_transfer_rules, stops_by_line

REACH_KM = 25  # from the nearest place; far enough for an airport, and for a change of trains outside the town
MOST_RUNS = 20_000_000
_VEHICLES = {  # by route_type, and by the hundreds of the extended types
    0: "tram", 1: "metro", 2: "train", 3: "bus", 4: "ferry", 5: "tram", 6: "cable_car", 7: "funicular",
    11: "trolleybus", 12: "monorail", 100: "train", 200: "coach", 300: "train", 400: "metro", 405: "monorail",
    500: "metro", 600: "metro", 700: "bus", 800: "trolleybus", 900: "tram", 1000: "ferry", 1100: "plane",
    1200: "ferry", 1300: "cable_car", 1400: "funicular", 1500: "taxi",
}  # fmt: skip


def read_feed(path: Path, lat: Floats, lon: Floats, encoding: str | None, notes: list[str]) -> Feed | None:
    """None if nothing of it runs near the points, of which there may be none. `notes` gets what was left out."""
    with open_feed(path, encoding) as files:
        about, stops, lines = _about(files), read_stops(files), _lines(files)
        services, calendar = read_calendar(files)
        trips = _trips(files, lines["route_id"], services)
        near = _near(stops, lat, lon)
        calls, headsigns = read_calls(files, trips["trip_id"], stops, near, notes)
        trips = _with_ends(trips, calls, stops["stop_name"])
        if far := int(np.count_nonzero(~near)):
            notes.append(f"{counted(far, 'stop')} over {REACH_KM} km from every place left out")
        calls = calls.where(near[calls.stop])
        calls = calls.where(np.bincount(calls.trip)[calls.trip] > 1)
        if not len(calls.trip):
            return None
        starts = np.append(np.flatnonzero(opens_run(calls.trip)), len(calls.trip))
        rules = read_transfer_rules(files, stops, trips, lines["route_id"])
        trips = trips[calls.trip[starts[:-1]]]
        shape, bundle = _shapes(files, trips["shape_id"])
        patterns, pattern = _patterns(calls, starts, trips["line_number"].to_numpy(), shape)
        stop, original, transfers = stops_by_line(rules, patterns.stop, patterns.line.repeat(np.diff(patterns.starts)))
        used_lines, line = np.unique(patterns.line, return_inverse=True)
        timings, timing = _timings(calls, starts, trips["start"].to_numpy())
        signs = trips["trip_headsign"].unique().sort()
        trips = trips.with_columns(
            pattern=pattern, timing=timing, headsign=index_in("trip_headsign", signs) + len(headsigns)
        )
        runs, stops, lines = _runs(files, trips), stops[original], lines[used_lines]
    station = np.unique(stops["station"].to_numpy(), return_inverse=True)[1]
    tables = {
        "stops": Stops(
            stops["stop_lat"].to_numpy(), stops["stop_lon"].to_numpy(), station, stops["wheelchair"].to_numpy()
        ),
        "patterns": patterns._replace(stop=stop, line=line),
        "runs": runs,
        "timings": timings,
        "transfers": transfers,
        "calendar": calendar,
    }
    texts: dict[str, Iterable[str | None]] = {
        "about": about,
        "headsign": [*headsigns, *signs],
        "trip_id": trips["trip_id"],
        "stop_id": stops["stop_id"],
        "stop_name": stops["stop_name"],
        "platform": stops["platform_code"],
        "line": lines["name"],
    } | {name: lines[name] for name in ("vehicle", "colour", "text_colour")}
    for name, table in tables.items():
        bundle |= nested(name, table._asdict())  # type: ignore[attr-defined]
    for name, values in texts.items():
        bundle |= nested(name, Texts.of(values).bundle)
    return Feed(bundle)


def agency_zone(path: Path, encoding: str | None) -> str:
    with open_feed(path, encoding) as files:
        return _about(files)[1]


def _about(files: FeedFiles) -> list[str]:
    agencies = files.read("agency.txt", "agency_name agency_timezone")
    files.check_key("agency.txt", agencies.unique("agency_name", maintain_order=True), "agency_name")
    try:
        zone = ZoneInfo(agencies["agency_timezone"][0]).key
    except (KeyError, ValueError, OSError, TypeError):
        files.check("agency.txt", agencies, pl.lit(True), "agency_timezone", "is not a time zone such as Europe/Paris")
    return [files.path.name, zone, *agencies["agency_name"].unique(maintain_order=True)]


def _lines(files: FeedFiles) -> pl.DataFrame:
    rows = files.read(
        "routes.txt", "route_id route_type", "route_short_name route_long_name route_color route_text_color"
    )
    files.check_key("routes.txt", rows, "route_id")
    kinds = files.parsed("routes.txt", rows, "route_type", whole("route_type"), "a whole number")

    def colour(column: str) -> pl.Expr:
        return "#" + pl.col(column).str.extract("^#?([0-9A-Fa-f]{6})$").str.to_lowercase()

    return rows.select(
        "route_id",
        name=pl.coalesce("route_short_name", "route_long_name", "route_id"),
        vehicle=pl.Series([_VEHICLES.get(kind, _VEHICLES.get(kind // 100 * 100 or 3, "bus")) for kind in kinds]),
        colour=colour("route_color"),
        text_colour=colour("route_text_color"),
    )


def _trips(files: FeedFiles, line_ids: pl.Series, services: pl.Series) -> pl.DataFrame:
    rows = files.read("trips.txt", "trip_id route_id service_id", "trip_headsign shape_id wheelchair_accessible")
    files.check_key("trips.txt", rows, "trip_id")
    calendars = "in calendar.txt or calendar_dates.txt"
    return rows.select(
        "trip_id",
        "trip_headsign",
        "shape_id",
        line_number=files.parsed("trips.txt", rows, "route_id", index_in("route_id", line_ids), "in routes.txt"),
        service=files.parsed("trips.txt", rows, "service_id", index_in("service_id", services), calendars),
        wheelchair=accessibility("wheelchair_accessible"),
    )


def _with_ends(trips: pl.DataFrame, calls: Calls, stop_names: pl.Series) -> pl.DataFrame:
    """When each trip starts, and its last stop where it has no headsign: both may lie beyond what is kept."""
    first = opens_run(calls.trip)
    start, terminus = np.zeros((2, len(trips)), np.int32)
    start[calls.trip[first]], terminus[calls.trip[first]] = calls.depart[first], calls.stop[np.roll(first, -1)]
    return trips.with_columns(pl.col("trip_headsign").fill_null(stop_names[terminus]), start=start)


def _near(stops: pl.DataFrame, lat: Floats, lon: Floats) -> Mask:
    if not len(lat):
        return np.ones(len(stops), bool)
    positions = in_space(stops["stop_lat"].to_numpy(), stops["stop_lon"].to_numpy()).T
    return np.isfinite(KDTree(in_space(lat, lon).T).query(positions, distance_upper_bound=REACH_KM)[0])


def _shapes(files: FeedFiles, wanted: pl.Series) -> tuple[Ints, Bundle]:
    """The number of each wanted shape, or -1, and their points."""
    rows = files.scan("shapes.txt", "shape_id shape_pt_lat shape_pt_lon shape_pt_sequence")
    ids = wanted.drop_nulls().unique().sort()
    numbers = pl.col("shape_pt_sequence", "shape_pt_lat", "shape_pt_lon").cast(pl.Float64, strict=False)
    rows = rows.select("line", index_in("shape_id", ids), numbers).drop_nulls("shape_id")
    points = files.collect("shapes.txt", rows).sort("shape_id", "shape_pt_sequence")
    for column, most in (("shape_pt_lat", 90), ("shape_pt_lon", 180), ("shape_pt_sequence", 2**63)):
        if len(wrong := points.filter(~(pl.col(column).abs() <= float(most)).fill_null(False))):
            files.fail("shapes.txt", wrong["line"][0], f"{column} is not a number, or is out of range")
    sizes = np.bincount(points["shape_id"].to_numpy(), minlength=len(ids) + 1)
    shape = wanted.to_frame().select(index_in("shape_id", ids).fill_null(-1)).to_series().to_numpy()
    positions = points.select("shape_pt_lat", "shape_pt_lon").to_numpy()
    return np.where(sizes[shape] > 1, shape, -1), {"shapes.starts": offsets(sizes), "shapes.points": positions}


def _alike(starts: Ints, by_call: list[Array], by_trip: list[Array]) -> tuple[Ints, Ints, Mask]:
    """Groups of trips that are alike in these columns: each one's first, each trip's group, and the firsts' calls."""
    lengths = np.diff(starts)
    step = np.arange(starts[-1], dtype=np.int32) - starts[:-1].astype(np.int32).repeat(lengths)
    hashes = np.add.reduceat(pl.DataFrame([step, *by_call]).hash_rows().to_numpy(), starts[:-1])
    keys = pl.DataFrame([pl.Series(f"column{at}", each) for at, each in enumerate((hashes, *by_trip))]).hash_rows()
    _, first, group = np.unique(keys.to_numpy(), return_index=True, return_inverse=True)
    chosen = np.zeros(len(lengths), bool)
    chosen[first] = True
    return np.sort(first), np.argsort(np.argsort(first))[group], chosen.repeat(lengths)


def _patterns(calls: Calls, starts: Ints, line: Ints, shape: Ints) -> tuple[Patterns, Ints]:
    by_call = [calls.stop, calls.rules, calls.headsign]
    first, pattern, kept = _alike(starts, by_call, [line, shape])
    return Patterns(
        offsets(np.diff(starts)[first]), line[first], shape[first], *(each[kept] for each in by_call)
    ), pattern


def _timings(calls: Calls, starts: Ints, start: Ints) -> tuple[Timings, Ints]:
    times = [each - start.repeat(np.diff(starts)) for each in (calls.arrive, calls.depart)]
    first, timing, kept = _alike(starts, times, [])
    return Timings(*(each[kept] for each in times)), offsets(np.diff(starts)[first])[timing]


def _runs(files: FeedFiles, trips: pl.DataFrame) -> Runs:
    """A trip in frequencies.txt runs at those intervals, and not at the times of its own."""
    name, time = "frequencies.txt", "a time such as 08:05:00"
    rows = files.read(name, "trip_id start_time end_time headway_secs", "exact_times")
    headway = pl.when(whole("headway_secs") > 0).then(whole("headway_secs"))
    repeated = rows.select(
        *(files.parsed(name, rows, column, seconds(column), time) for column in ("start_time", "end_time")),
        files.parsed(name, rows, "headway_secs", headway, "a number of seconds above 0"),
        trip=index_in("trip_id", trips["trip_id"]),
        interval=pl.when(pl.col("exact_times") == "1").then(0).otherwise(headway),
    ).drop_nulls("trip")
    departures = ((pl.col("end_time") - pl.col("start_time")).clip(0) // pl.col("headway_secs")).cast(pl.Int64)
    if repeated.select(departures.sum()).item() > MOST_RUNS:
        files.fail(name, rows["line"][-1], f"there are over {MOST_RUNS:,} departures by here, which is the limit")
    expanded = repeated.select("trip", "interval", every=pl.int_ranges("start_time", "end_time", "headway_secs"))
    runs = (
        trips.with_columns(trip=pl.int_range(pl.len(), dtype=pl.Int32))
        .join(expanded, "trip", "left")
        .with_columns(pl.col("interval").fill_null(0), start=pl.col("every").fill_null(pl.concat_list("start")))
        .select(Runs._fields)
        .explode("start")
        .drop_nulls("start")
        .sort("pattern", "start", "trip")
    )
    return Runs(*(column.to_numpy().astype(np.int32) for column in runs))
