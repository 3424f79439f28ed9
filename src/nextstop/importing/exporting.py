"""Tables as files for people to take away. Importing a guide's two tables gives the same guide."""

import os
import tempfile
from pathlib import Path
from typing import Literal, TypeAlias

import polars as pl

from nextstop.core.errors import RequestError
from nextstop.importing.layouts import EXPORTED_VISITS
from nextstop.importing.spreadsheet import escaped
from nextstop.importing.zones import local_times, offsets
from nextstop.storage.tables import ERASED, Tables

Format: TypeAlias = Literal["csv", "parquet"]


def export_tables(tables: Tables, folder: Path, form: Format = "csv", overwrite: bool = False) -> list[Path]:
    if form not in ("csv", "parquet"):
        raise RequestError(f"Tables are written as 'csv' or 'parquet', not {form!r}.")
    places = tables.places.filter(~pl.col("place_id").str.starts_with(ERASED))
    frames = {
        folder / f"places.{form}": places.with_columns(timezone=pl.lit(tables.timezone, pl.String)),
        folder / f"visits.{form}": _visits(tables, typed=form == "parquet"),
    }
    for path in frames:
        check_target(path, overwrite)
    for path, frame in frames.items():
        write_table(frame, path)
    return list(frames)


def check_target(path: Path, overwrite: bool) -> None:
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise RequestError(f"{path}: tables are written as CSV or Parquet. End the name in .csv or .parquet.")
    if path.exists() and not overwrite:
        raise RequestError(f"{path} exists. Choose another name, or give --overwrite.")


def write_table(frame: pl.DataFrame, path: Path) -> None:
    """The file appears whole, and only its owner can read it: where someone has been is private."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor, pending = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
        try:
            with os.fdopen(descriptor, "wb") as stream:
                if path.suffix.lower() == ".parquet":
                    frame.write_parquet(stream)
                else:
                    escaped(frame).write_csv(stream, include_bom=True)  # without it Excel garbles accents
            Path(pending).replace(path)
        finally:
            Path(pending).unlink(missing_ok=True)
    except OSError as error:
        raise RequestError(
            f"Cannot write {path}: {error.strerror or error}. Check the path, its permissions and the free space."
        ) from error


def _visits(tables: Tables, typed: bool) -> pl.DataFrame:
    """In order of arrival, which numbers the visitors and breaks ties."""
    visits, zone = tables.visits.sort("key"), tables.timezone
    has_clock = visits["has_clock"]
    time = _iso(visits["instant"], visits["offset"])
    time = time.zip_with(has_clock, time.str.head(len("2024-03-14")))
    left = _iso(visits["left"], offsets(visits["left"], zone) if zone else visits["offset"])
    if typed and zone:
        left = visits["left"].dt.convert_time_zone(zone)
    if typed and not has_clock.any():
        time = time.str.to_date("%Y-%m-%d")
    elif typed and zone and has_clock.all():
        time = visits["instant"].dt.convert_time_zone(zone)
    return visits.with_columns(
        user_id=tables.users["user_id"].gather(visits["user"]),
        place_id=tables.places["place_id"].gather(visits["place"]),
        time=time,
        left=left,
        # An import would take two visitors' rows with one id for the same visit. Without it, all columns tell.
        visit_id=pl.when(pl.col("received").is_null() | pl.col("visit_id").is_unique()).then("visit_id"),
    ).select(EXPORTED_VISITS)


def _iso(instants: pl.Series, ahead: pl.Series) -> pl.Series:
    """Local times, each with its offset if it has one."""

    def suffix(seconds: int) -> str:
        minutes, rest = divmod(abs(seconds), 60)
        return f"{'-' if seconds < 0 else '+'}{minutes // 60:02}:{minutes % 60:02}" + (f":{rest:02}" if rest else "")

    suffixes = {seconds: suffix(seconds) for seconds in ahead.drop_nulls().unique()}
    local = local_times(pl.DataFrame({"instant": instants, "offset": ahead}))
    return local.dt.to_string("%Y-%m-%dT%H:%M:%S%.f") + ahead.replace_strict(
        suffixes, default="", return_dtype=pl.String
    )
