"""What can be imported, but is probably wrong."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl

from nextstop.core.wording import counted, some
from nextstop.geo.distance import distance_km
from nextstop.importing.sheet import Sheet
from nextstop.importing.zones import land_zones

_FAR_KM = 100.0
_FAR_TIMES_USUAL = 10
_EARLY = datetime(1990, 1, 1, tzinfo=UTC)


def odd_places(places: pl.DataFrame, zones: Counter[str | None]) -> Iterator[str]:
    located = places.drop_nulls("lat")
    if not len(located):
        return
    if zones[None] > zones.total() / 2:
        swapped = land_zones(located["lon"], located["lat"])
        likely = "are probably" if swapped[None] < swapped.total() / 2 else "may be"
        yield (
            f"Most places lie at sea or on Antarctica, so latitude and longitude {likely} swapped. "
            "If so, import the places again with --column lat=HEADER --column lon=HEADER the other way round."
        )
    yield from _far_places(located)
    now = pl.Series([datetime.now(UTC)])
    common = [zone for zone, count in zones.items() if zone and count > zones.total() / 10]
    if len({now.dt.convert_time_zone(zone).dt.replace_time_zone(None).item() for zone in common}) > 1:
        yield (
            f"The places lie in several time zones ({some(common)}), and a guide has one. "
            "Make a guide for each destination, with --city or --around."
        )


def _far_places(located: pl.DataFrame) -> Iterator[str]:
    lat, lon = located["lat"].to_numpy(), located["lon"].to_numpy()
    centre = np.median(lat), np.median(lon)
    away = distance_km(lat, lon, *centre)
    reach = max(_FAR_KM, _FAR_TIMES_USUAL * float(np.quantile(away, 0.75, method="lower")))
    fit_when_swapped = distance_km(lon, lat, *centre) <= reach
    for found, what in (
        (fit_when_swapped, "would lie with the rest if latitude and longitude were swapped"),
        (~fit_when_swapped, f"more than {reach:,.0f} km from the rest"),
    ):
        if len(far := located["place_id"].filter(found & (away > reach))):
            yield f"{counted(len(far), 'place')} {what}: {some(far.to_list())}."


def nameless(added: pl.DataFrame, sheets: list[Sheet]) -> Iterator[str]:
    """Places that a file of visits makes with no details have a note of their own."""
    if (files := [sheet for sheet in sheets if sheet.account.table == "places"]) and added["name"].has_nulls():
        ids = added.filter(pl.col("name").is_null())["place_id"].to_list()
        unused = [header for sheet in files if "name" not in sheet.columns for header in sheet.account.extra]
        mend = f" If one of {some(unused)} holds the names, give --column name=HEADER." if unused else ""
        yield f"{counted(len(ids), 'new place')} without a name, for which travellers see an id: {some(ids)}.{mend}"


def odd_times(visits: pl.DataFrame) -> Iterator[str]:
    instant = visits["instant"]
    if len(future := instant.filter(instant > datetime.now(UTC) + timedelta(days=1))):
        yield f"{counted(len(future), 'visit')} in the future, up to {future.max():%Y-%m-%d}."  # type: ignore[str-bytes-safe]
    if len(early := instant.filter(instant < _EARLY)):
        yield (
            f"{counted(len(early), 'visit')} before {_EARLY.year}, from {early.min():%Y-%m-%d}: "  # type: ignore[str-bytes-safe]
            "a clock that was never set?"
        )
