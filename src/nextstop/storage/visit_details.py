"""The columns of the visits table that only a visitor's own history shows, as arrays by row."""

from pathlib import Path

import numpy as np
import polars as pl

from nextstop.core.arrays import Bundle, Ints, nested


def detail_arrays(visits: pl.DataFrame) -> Bundle:
    """Only those that say anything."""
    arrays: Bundle = {}
    if visits["text"].count():
        arrays["has_text"] = visits["text"].is_not_null().to_numpy()
    if visits["left"].count():
        arrays["left"] = (visits["left"].dt.epoch("us") / 1e6).to_numpy()
    if (visits["rating"].cast(pl.Float32) != visits["rating"]).any():  # the records hold single precision
        arrays["rating"] = visits["rating"].to_numpy()
    for name in ("visit_id", "trip_id"):
        if visits[name].count():
            ends = visits[name].str.len_bytes().fill_null(0).cast(pl.Int64).cum_sum().to_numpy()
            content = np.frombuffer(visits[name].str.join("").item().encode(), np.uint8)
            arrays |= nested(name, {"bytes": content, "starts": np.append(0, ends)})
    return arrays


def texts_of(folder: Path, rows: Ints) -> list[str | None]:
    """Of some rows of the visits table, in rising order."""
    first, last = int(rows[0]), int(rows[-1])
    texts = pl.scan_parquet(folder / "visits.parquet", glob=False).select("text").slice(first, last + 1 - first)
    return texts.select(pl.col("text").gather(rows - first)).collect().to_series().to_list()
