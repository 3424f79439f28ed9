"""Parquet files, and Polars and pandas frames."""

from pathlib import Path
from typing import Any

import polars as pl

from nextstop.core.errors import InputError
from nextstop.importing import limits
from nextstop.importing.account import FileAccount, Table
from nextstop.importing.columns import tidy_headers
from nextstop.importing.sheet import Sheet, numbered


def read_parquet(path: Path, table: Table) -> Sheet:
    try:
        frame = pl.read_parquet(path.resolve(), glob=False, hive_partitioning=False)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"{path} is a damaged Parquet file ({error}). Copy or download it again.") from error
    return frame_sheet(_with_points(frame), FileAccount(str(path), table, "Parquet"))


def read_frame(source: Any, name: str, table: Table) -> Sheet:
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return frame_sheet(source.lazy().collect(), FileAccount(name, table, "Polars frame"))
    if not hasattr(source, "iloc") or source.ndim != 2:
        raise InputError(f"The {table} are given as {type(source).__name__}. Give paths, or Polars or pandas frames.")
    if any(level is not None and level not in source.columns for level in source.index.names):
        source = source.reset_index(allow_duplicates=True)
    columns = (_from_pandas(source.iloc[:, position]) for position in range(source.shape[1]))
    frame = pl.DataFrame(dict(zip(tidy_headers(source.columns), columns, strict=True)))
    return frame_sheet(frame, FileAccount(name, table, "pandas frame"))


def frame_sheet(frame: pl.DataFrame, account: FileAccount) -> Sheet:
    limits.check_width(account.name, frame.width)
    frame = frame.rename(dict(zip(frame.columns, tidy_headers(frame.columns), strict=True)))
    return Sheet(account, numbered(frame), "row")


def _from_pandas(column: Any) -> pl.Series:
    if column.dtype != object and not column.dtype.name.startswith(("period", "interval")):
        try:
            return pl.Series(pl.from_pandas(column))
        except ImportError:  # pandas without PyArrow
            pass
    # Cell by cell: Arrow would turn a mixture of dates and times into dates, and refuse one of numbers and text.
    cells = column.astype(object).where(column.notna(), None).tolist()
    kinds = set(map(type, cells)) - {type(None)}
    if len(kinds) == 1 and kinds <= {str, bool, float, list, dict}:
        return pl.Series(cells, strict=False)
    return pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)


def _with_points(frame: pl.DataFrame) -> pl.DataFrame:
    """GeoParquet keeps a point as 21 bytes: little-endian order, type 1, longitude, latitude."""
    if frame.schema.get("geometry") != pl.Binary or {"lat", "lon", "latitude"} & set(frame.columns):
        return frame
    point = pl.when(pl.col("geometry").bin.starts_with(b"\x01\x01\0\0\0")).then("geometry")
    lon, lat = (point.bin.slice(start, 8).bin.reinterpret(dtype=pl.Float64) for start in (5, 13))
    return frame.with_columns(lat=lat, lon=lon).drop("geometry")
