"""When each trip calls where: read compactly, checked, and with blank times filled in."""

from typing import NamedTuple, Self

import numpy as np
import polars as pl

from nextstop.core.arrays import Floats, Ints, Mask, opens_run
from nextstop.core.wording import counted
from nextstop.geo.distance import distance_km
from nextstop.geo.transit.feed import ALIGHTS, BOARDS
from nextstop.importing.gtfs.files import LINE, FeedFiles, index_in, seconds, whole

_FILE = "stop_times.txt"
_REQUIRED = "trip_id stop_id stop_sequence"
_OPTIONAL = (
    "arrival_time departure_time pickup_type drop_off_type stop_headsign shape_dist_traveled "
    "start_pickup_drop_off_window"
)
_BLANK = -1
_DAY_SECONDS = 86_400
_UNSOUND_SHARE = 0.02  # of the trips: up to this they are left out, and past it the feed is broken


class Calls(NamedTuple):
    """Sorted by trip, and then along it."""

    trip: Ints
    stop: Ints
    arrive: Ints
    depart: Ints
    rules: Ints
    headsign: Ints

    def where(self, kept: Mask) -> Self:
        return self if kept.all() else type(self)(*(column[kept] for column in self))


def read_calls(
    files: FeedFiles, trip_ids: pl.Series, stops: pl.DataFrame, near: Mask, notes: list[str]
) -> tuple[Calls, list[str]]:
    """Those of the trips that call at a stop that is `near`, and the headsigns, of which the first is empty."""
    rows = _rows(files, trip_ids, stops["stop_id"], near, notes)
    order = rows["trip_id"].cast(pl.Int64) * 2**31 + rows["stop_sequence"]
    rows = rows if order.is_sorted() else rows[order.arg_sort()]
    headsigns = rows["stop_headsign"].drop_nulls().unique().cast(pl.String).sort()
    columns = rows.select(
        "trip_id",
        "stop_id",
        pl.coalesce("arrival_time", "departure_time", _BLANK),
        pl.coalesce("departure_time", "arrival_time", _BLANK),
        "rules",
        (index_in("stop_headsign", headsigns) + 1).fill_null(0),
    )
    calls = Calls(*(column.to_numpy(writable=True) for column in columns))
    sound = _sound(files, calls, rows, notes)
    if (calls := calls.where(sound)).arrive.min(initial=0) == _BLANK:
        lat, lon = (stops[name].to_numpy()[calls.stop] for name in ("stop_lat", "stop_lon"))
        _interpolate(
            calls, rows["shape_dist_traveled"].to_numpy()[sound], distance_km(lat[:-1], lon[:-1], lat[1:], lon[1:])
        )
    return calls, ["", *headsigns]


def _rows(files: FeedFiles, trip_ids: pl.Series, stop_ids: pl.Series, near: Mask, notes: list[str]) -> pl.DataFrame:
    text = files.scan(_FILE, _REQUIRED, _OPTIONAL)
    values = {
        "trip_id": (index_in("trip_id", trip_ids), "in trips.txt"),
        "stop_id": (index_in("stop_id", stop_ids), "a stop with a position in stops.txt"),
        "stop_sequence": (whole("stop_sequence"), "a whole number"),
        "arrival_time": (seconds("arrival_time"), "a time such as 08:05:00"),
        "departure_time": (seconds("departure_time"), "a time such as 08:05:00"),
    }
    if not near.all():  # a country's trips would not fit in memory
        calling = text.filter(pl.col("stop_id").is_in(stop_ids.filter(near).implode())).select("trip_id").unique()
        text = text.filter(pl.col("trip_id").is_in(files.collect(_FILE, calling).to_series().implode()))
    # One cannot count on a stop at which the agency must be telephoned (2). Telling the driver (3) is no hindrance.
    boards, alights = (~pl.col(name).is_in(["1", "2"]).fill_null(False) for name in ("pickup_type", "drop_off_type"))
    compact = text.select(
        LINE,
        *(value.alias(name) for name, (value, _) in values.items()),
        pl.col("stop_headsign").cast(pl.Categorical),
        pl.col("shape_dist_traveled").cast(pl.Float32, strict=False),
        rules=(BOARDS * boards + ALIGHTS * alights).cast(pl.UInt8),
        on_demand=pl.col("start_pickup_drop_off_window").is_not_null(),
        timed=pl.sum_horizontal(pl.col("arrival_time", "departure_time").is_not_null()).cast(pl.UInt8),
    )
    if (rows := files.collect(_FILE, compact)).is_empty():
        files.check_not_empty(_FILE, files.read(_FILE, "trip_id"))  # or its trips are all far away
    if on_demand := rows["on_demand"].sum():
        notes.append(f"{counted(int(on_demand), 'stop time')} of rides on demand left out")
        rows = rows.filter(~pl.col("on_demand"))
    timed = pl.sum_horizontal(pl.col("arrival_time", "departure_time").is_not_null())
    wrong = rows[LINE].filter(
        rows.select(pl.any_horizontal(pl.col(_REQUIRED.split()).is_null(), timed != pl.col("timed"))).to_series()
    )
    if len(wrong):
        row = files.collect(_FILE, text.filter(pl.col(LINE) == wrong[0]))
        for name, (value, form) in values.items():
            files.parsed(_FILE, row, name, value, form, needed=name in _REQUIRED)
    return rows


def _sound(files: FeedFiles, calls: Calls, rows: pl.DataFrame, notes: list[str]) -> Mask:
    """The calls of the trips whose times make sense."""
    first, blank = opens_run(calls.trip), calls.arrive == _BLANK
    timed = np.flatnonzero(~blank).astype(np.int32)
    _carry_past_midnight(calls, timed)
    backward = calls.depart < calls.arrive
    backward[timed[1:]] |= (calls.arrive[timed[1:]] < calls.depart[timed[:-1]]) & ~opens_run(calls.trip[timed])[1:]
    faults = {
        "the first and the last stop of a trip need a time": blank & (first | np.roll(first, -1)),
        "the trip has this stop_sequence twice": ~first & ~opens_run(rows["stop_sequence"].to_numpy()),
        "the trip's times run backwards": backward,
    }
    unsound = np.unique(calls.trip[np.logical_or.reduce(list(faults.values()))])
    for problem, wrong in faults.items():
        if wrong.any():
            line = int(rows[LINE].to_numpy()[wrong].min())
            if len(unsound) > _UNSOUND_SHARE * first.sum():
                files.fail(_FILE, line, problem)
            trips = counted(len(np.unique(calls.trip[wrong])), "trip")
            notes.append(f"{trips} left out, the first at {_FILE}, line {line}: {problem}")
    return ~np.isin(calls.trip, unsound)


def _carry_past_midnight(calls: Calls, timed: Ints) -> None:
    """Some feeds write 00:10 where the reference asks for 24:10."""
    arrive, depart, trip = calls.arrive[timed], calls.depart[timed], calls.trip[timed]
    standing = depart < arrive - _DAY_SECONDS // 2
    moving = np.append(False, arrive[1:] < depart[:-1] - _DAY_SECONDS // 2) & ~opens_run(trip)
    if standing.any() or moving.any():
        days = np.cumsum(standing | moving)
        days -= np.maximum.accumulate((days - standing) * opens_run(trip))
        calls.arrive[timed] += (_DAY_SECONDS * (days - standing)).astype(np.int32)
        calls.depart[timed] += (_DAY_SECONDS * days).astype(np.int32)


def _interpolate(calls: Calls, stated: Floats, steps_km: Floats) -> None:
    """Blank times, by the distance along the shape where the feed states it, and else from stop to stop."""
    blank, timed = np.flatnonzero(calls.arrive == _BLANK), np.flatnonzero(calls.arrive != _BLANK)
    following = timed.searchsorted(blank)
    before, after = timed[following - 1], timed[following]
    steps = np.diff(stated.astype(float))
    unusable = np.append(0, np.cumsum(~(steps > 0)))
    by_shape, straight = (np.append(0, np.cumsum(each)) for each in (np.where(steps > 0, steps, 0), steps_km + 1e-6))
    with np.errstate(invalid="ignore"):
        shares = [(far[blank] - far[before]) / (far[after] - far[before]) for far in (by_shape, straight)]
    share = np.where(unusable[before] == unusable[after], *shares)
    times = calls.depart[before] + share * (calls.arrive[after] - calls.depart[before])
    calls.arrive[blank] = calls.depart[blank] = times.round()
