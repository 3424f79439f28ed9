"""A feed's stops, and its rules for changing between them."""

import numpy as np
import polars as pl

from nextstop.core.arrays import Ints
from nextstop.geo.transit.feed import FORBIDDEN, TIMED, Transfers
from nextstop.importing.gtfs.files import FeedFiles, index_in, whole

ANY_LINE = -1
_FILE = "stops.txt"


def read_stops(files: FeedFiles) -> pl.DataFrame:
    """Those at which vehicles call, with what they inherit from their stations."""
    optional = "stop_name location_type parent_station wheelchair_boarding platform_code"
    rows = files.read(_FILE, "stop_id stop_lat stop_lon", optional)
    files.check_key(_FILE, rows, "stop_id")
    rows = rows.with_columns(wheelchair=accessibility("wheelchair_boarding"))
    parents = rows.select(parent_station="stop_id", station_name="stop_name", station_wheelchair="wheelchair")
    rows = rows.filter(pl.col("location_type").fill_null("0") == "0")
    for column, most in (("stop_lat", 90), ("stop_lon", 180)):
        degrees = pl.col(column).cast(pl.Float64, strict=False)
        value = pl.when(degrees.abs() <= most).then(degrees)
        rows = rows.with_columns(files.parsed(_FILE, rows, column, value, f"a number from -{most} to {most}"))
    return rows.join(parents, "parent_station", "left", maintain_order="left").select(
        "stop_id",
        "stop_lat",
        "stop_lon",
        "platform_code",
        stop_name=pl.coalesce("stop_name", "station_name", "stop_id"),
        station=pl.coalesce("parent_station", "stop_id"),
        wheelchair=pl.when(pl.col("wheelchair") > 0).then("wheelchair").otherwise("station_wheelchair").fill_null(0),
    )


def accessibility(column: str) -> pl.Expr:
    return pl.col(column).replace_strict({"1": 1, "2": 2}, default=0, return_dtype=pl.Int8)


def read_transfer_rules(
    files: FeedFiles, stops: pl.DataFrame, trips: pl.DataFrame, line_ids: pl.Series
) -> pl.DataFrame:
    """From a stop and a line to a stop and a line, with the rule that wins first.

    A rule for two trips is taken to be one for their lines if it is a restriction, and is passed over if it is not.
    """
    sides = "from_stop_id to_stop_id from_route_id to_route_id from_trip_id to_trip_id min_transfer_time"
    rules = files.read("transfers.txt", "transfer_type", sides)
    least = files.parsed("transfers.txt", rules, "min_transfer_time", whole("min_transfer_time"), "seconds", False)
    kind, for_trips = pl.col("transfer_type"), pl.any_horizontal(pl.col("from_trip_id", "to_trip_id").is_not_null())
    seconds = pl.when(kind == "3").then(FORBIDDEN).when(kind == "2").then(least.clip(0, 86_400))
    rules = rules.with_columns(seconds=seconds.when((kind == "1") & ~for_trips).then(TIMED), for_trips=for_trips)
    numbered = stops.with_row_index("stop")
    named = pl.concat(
        numbered.select("stop", id=column, own=pl.col(column) == pl.col("stop_id")) for column in ("stop_id", "station")
    ).unique()
    for side in ("from", "to"):
        line = pl.coalesce(
            pl.lit(trips["line_number"]).gather(index_in(f"{side}_trip_id", trips["trip_id"])),
            index_in(f"{side}_route_id", line_ids),
            pl.when(pl.all_horizontal(pl.col(f"{side}_trip_id", f"{side}_route_id").is_null())).then(ANY_LINE),
        )
        ends = named.rename({"stop": f"{side}_stop", "id": f"{side}_stop_id", "own": f"{side}_own"})
        rules = rules.with_columns(line.alias(f"{side}_line")).join(ends, f"{side}_stop_id")
    return (
        rules.drop_nulls(["seconds", "from_line", "to_line"])
        .sort(
            pl.sum_horizontal(pl.col("from_line", "to_line") != ANY_LINE),
            pl.sum_horizontal("from_own", "to_own"),
            pl.col("seconds") == FORBIDDEN,
            "seconds",
            descending=True,
        )
        .select(pl.col("from_stop", "from_line", "to_stop", "to_line", "seconds").cast(pl.Int64))
    )


def stops_by_line(rules: pl.DataFrame, stop: Ints, line: Ints) -> tuple[Ints, Ints, Transfers]:
    """Give a line that has rules of its own at a stop a copy of that stop, so that all rules are between two stops.

    From the stop and the line of each call: the call's new stop, each new stop's original, and the transfers.
    """
    special = np.concatenate(
        [(rules[f"{side}_stop"] * 2**31 + rules[f"{side}_line"] + 1).to_numpy() for side in ("from", "to")]
    )
    general = stop.astype(np.int64) * 2**31
    own = general + line + 1
    keys, renumbered = np.unique(np.where(np.isin(own, special), own, general), return_inverse=True)
    copies = pl.DataFrame({"stop": keys // 2**31, "serves": keys % 2**31 - 1, "number": np.arange(len(keys))})
    rules = rules.with_row_index("rank")
    for side in ("from", "to"):
        rules = rules.join(copies.rename(lambda name, side=side: f"{side}_{name}"), f"{side}_stop")  # type: ignore[misc]
        rules = rules.filter(
            (pl.col(f"{side}_line") == ANY_LINE) | (pl.col(f"{side}_line") == pl.col(f"{side}_serves"))
        )
    rules = rules.sort("rank").unique(["from_number", "to_number"], keep="first", maintain_order=True)
    transfers = Transfers(
        *(rules[name].to_numpy().astype(np.int32) for name in ("from_number", "to_number", "seconds"))
    )
    return renumbered.astype(np.int32), keys // 2**31, transfers
