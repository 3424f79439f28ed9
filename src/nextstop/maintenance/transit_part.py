"""A guide's timetables: newer feeds replace their older versions, and walks to stops follow the streets."""

from pathlib import Path

import polars as pl

from nextstop.core.arrays import Bundle
from nextstop.core.progress import Progress
from nextstop.core.wording import counted
from nextstop.geo.streets.network import Streets
from nextstop.geo.transit.feed import Feed, feeds_of
from nextstop.geo.transit.preparing import prepare_transit
from nextstop.importing.gtfs.feeds import REACH_KM, read_feed


def read_feeds(
    paths: list[Path], places: pl.DataFrame, encoding: str | None, notes: list[str], progress: Progress
) -> list[Feed]:
    lat, lon = (column.to_numpy() for column in places.select("lat", "lon").drop_nulls())
    feeds = []
    for number, path in enumerate(paths):
        progress("Reading timetables", number / len(paths))
        left_out: list[str] = []
        if (feed := read_feed(path, lat, lon, encoding, left_out)) is None or feed.dates is None:
            notes.append(f"{path} is left out: it has no ride within {REACH_KM} km of the guide's places on any date.")
            continue
        facts = feed.summary()
        sizes = ", ".join(counted(facts[f"{name}s"], name) for name in ("line", "stop", "trip"))
        told = f"{path}: {feed.name}, {sizes}, valid from {facts['first_day']} to {facts['last_day']}"
        notes.append("; ".join([told, *left_out]) + ".")
        if warning := feed.expiry_warning():
            notes.append(warning)
        feeds.append(feed)
    progress("Reading timetables", 1.0)
    return feeds


def transit_part(stored: Bundle | None, new: list[Feed], streets: Bundle | None, notes: list[str]) -> Bundle:
    feeds = feeds_of(stored) if stored else []
    for feed in new:
        older = [each for each in feeds if _is_version_of(feed, each)]
        notes += [f"{feed.file} replaces the earlier timetable of {each.name}, from {each.file}." for each in older]
        feeds = [*(each for each in feeds if each not in older), feed]
    return prepare_transit(feeds, Streets(streets) if streets else None)


def _is_version_of(feed: Feed, other: Feed) -> bool:
    """Feeds have no id. One agency may publish several, and two agencies may each call theirs gtfs.zip."""

    def mostly_shared(*columns: str) -> bool:
        own, others = ({*zip(*map(each.texts, columns), strict=True)} for each in (feed, other))
        return 2 * len(own & others) >= min(len(own), len(others))

    stops, lines = mostly_shared("stop_id", "stop_name"), mostly_shared("line", "vehicle")
    if {name.casefold() for name in feed.agencies} & {name.casefold() for name in other.agencies}:
        return lines or stops
    return stops and lines
