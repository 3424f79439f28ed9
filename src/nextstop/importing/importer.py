"""From files and frames to a guide's next tables."""

from os import PathLike
from pathlib import Path

import polars as pl
from tzfpy import get_tz

from nextstop.core.progress import Progress, silent
from nextstop.importing.account import ImportAccount
from nextstop.importing.options import ImportOptions, Source
from nextstop.storage.tables import PLACES, VISITS, Tables


def _read(source: Source) -> pl.DataFrame:
    if isinstance(source, str | PathLike):
        path = Path(source)
        return pl.read_parquet(path) if path.suffix == ".parquet" else pl.read_csv(path, infer_schema=False)
    return source if isinstance(source, pl.DataFrame) else pl.DataFrame(source)


def _fit(frame: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    def column(name: str) -> pl.Expr:
        if name not in frame.columns:
            return pl.lit(None)
        if schema[name] == pl.Boolean and frame.schema[name] == pl.String:
            return pl.col(name).str.to_lowercase() == "true"
        return pl.col(name)

    return frame.select(column(name).cast(kind).alias(name) for name, kind in schema.items())


def import_into(
    stored: Tables, places: Source | None, visits: Source | None, options: ImportOptions, progress: Progress = silent
) -> tuple[Tables, ImportAccount]:
    """The tables with the sources added, and an account of it. Nothing changes on disk."""
    place_table, users, visit_table = stored.places, stored.users, stored.visits
    if places is not None:
        raw = _read(places)
        if extra := [name for name in raw.columns if name not in PLACES]:
            raw = raw.with_columns(extra=pl.struct(extra).struct.json_encode())
        new = _fit(raw, PLACES).unique("place_id", keep="last", maintain_order=True)
        new = new.with_columns(pl.when((pl.col("lat") != 0) | (pl.col("lon") != 0)).then(pl.col("lat", "lon")))
        place_table = pl.concat([place_table.update(new, on="place_id"), new.join(place_table, "place_id", "anti")])
    zone = options.timezone or stored.timezone
    if zone is None and len(located := place_table.drop_nulls("lat")):
        zone = get_tz(*located.select(pl.col("lon", "lat").median()).row(0))
    if visits is not None:
        raw = _read(visits).with_columns(pl.col("user_id", "place_id").cast(pl.String))
        if raw.schema["time"] == pl.String:
            dates = raw["time"].str.len_bytes().max() == 10
            raw = raw.with_columns(pl.col("time").str.to_date() if dates else raw["time"].str.to_datetime())
        raw = raw.with_columns(has_clock=raw.schema["time"] != pl.Date)
        for name in {"time", "left"} & set(raw.columns):
            times = raw[name].str.to_datetime() if raw.schema[name] == pl.String else raw[name]
            if not getattr(times.dtype, "time_zone", None):
                times = times.cast(pl.Datetime("us")).dt.replace_time_zone(
                    zone or "UTC", ambiguous="earliest", non_existent="null"
                )
            raw = raw.with_columns(times.dt.convert_time_zone(zone or "UTC"))
        raw = raw.drop_nulls("time").unique(maintain_order=True)
        users = pl.concat([users, raw.select("user_id")]).unique(maintain_order=True)
        raw = raw.join(users.with_row_index("user"), "user_id", maintain_order="left")
        raw = raw.join(place_table.select("place_id").with_row_index("place"), "place_id", maintain_order="left")
        time = pl.col("time")
        raw = raw.with_columns(
            key=pl.int_range(pl.len()) + len(visit_table),
            instant=time,
            offset=(time.dt.base_utc_offset() + time.dt.dst_offset()).dt.total_seconds(),
        )
        visit_table = pl.concat([visit_table, _fit(raw, VISITS)]).sort("instant", "key")
    tables = Tables(place_table, users, visit_table, zone)
    return tables, ImportAccount(len(place_table), len(visit_table), len(users), zone)
