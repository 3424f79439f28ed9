"""From feeds and streets to the arrays that searches read. Only an import does this."""

from collections.abc import Sequence

import numpy as np

from nextstop.core.arrays import Array, Bundle, Ints, nested
from nextstop.geo.distance import distance_km
from nextstop.geo.streets.contraction import OUT
from nextstop.geo.streets.network import VARIANTS, Streets
from nextstop.geo.transit.feed import BOARDS, FORBIDDEN, NOT_ACCESSIBLE, TIMED, Feed, Stops, Transfers, offsets
from nextstop.geo.transit.raptor import Links, TransitNetwork
from nextstop.geo.transit.walks import Doors, StopWalks
from nextstop.geo.travel import estimated_minutes

_LONGEST_CHANGE_MINUTES = 10
_SPARE_SECONDS, _QUICKEST_CHANGE_SECONDS = 60, 120  # on top of the walk, and in all, unless the feed says otherwise


def prepare_transit(feeds: Sequence[Feed], streets: Streets | None) -> Bundle:
    first_stop = offsets([len(feed.stops.lat) for feed in feeds])

    def joined(columns: Sequence[Array], shifts: Ints | None = None) -> Array:
        return np.concatenate(columns if shifts is None else [each + shifts[at] for at, each in enumerate(columns)])

    lat, lon, station, wheelchair = zip(*(feed.stops for feed in feeds), strict=True)
    stations = offsets([each.max() + 1 for each in station])
    stops = Stops(joined(lat), joined(lon), joined(station, stations), joined(wheelchair))
    origin, target, seconds = zip(*(feed.transfers for feed in feeds), strict=True)
    transfers = Transfers(joined(origin, first_stop), joined(target, first_stop), joined(seconds))
    calls = joined([np.diff(feed.patterns.starts) for feed in feeds])
    stop = joined([feed.patterns.stop for feed in feeds], first_stop)
    rules = joined([feed.patterns.rules for feed in feeds])
    boarding = np.flatnonzero(rules & BOARDS)
    at_stops = Links.of(len(stops.lat), stop[boarding], boarding, boarding)
    timings = map(joined, zip(*(feed.timings for feed in feeds), strict=True))
    network = TransitNetwork(offsets(calls), stop, rules, np.arange(len(calls)).repeat(calls), *at_stops[:2], *timings)
    bundle = nested("network", {name: each.astype(np.int32) for name, each in network._asdict().items()})
    bundle["wheelchair_rules"] = np.where(stops.wheelchair[stop] == NOT_ACCESSIBLE, 0, rules).astype(np.int32)
    for number, feed in enumerate(feeds):
        bundle |= nested(f"feed{number}", feed.bundle)
    bundle |= _on_foot("walk", stops, transfers, streets)
    for name in VARIANTS:
        if streets and streets.variant(name) is not streets:
            bundle |= _on_foot(name, stops, transfers, streets.variant(name))
    return bundle


def _on_foot(name: str, stops: Stops, transfers: Transfers, streets: Streets | None) -> Bundle:
    walks = StopWalks.of(Doors.of(stops.lat, stops.lon, streets), streets)
    near = walks.links(walks.stops, OUT, streets, _LONGEST_CHANGE_MINUTES, _LONGEST_CHANGE_MINUTES)
    return nested(name, walks.to_bundle() | nested("changes", _changes(near, stops, transfers)._asdict()))


def _changes(near: Links, stops: Stops, transfers: Transfers) -> Links:
    """Seconds from leaving one ride until another can be caught, at the same stop too.

    The feed's own rules come first. Within a station one walks straight, and otherwise along the streets.
    """

    def straight(origin: Ints, target: Ints) -> Ints:
        km = distance_km(stops.lat[origin], stops.lon[origin], stops.lat[target], stops.lon[target])
        return np.ceil(60 * estimated_minutes(km, "walk")).astype(np.int64)

    count, by_station = len(stops.lat), np.argsort(stops.station, kind="stable")
    first, last = (stops.station[by_station].searchsorted(stops.station, side) for side in ("left", "right"))
    platform = np.arange(count).repeat(last - first)
    sibling = by_station[np.arange(len(platform)) - (offsets(last - first)[:-1] - first)[platform]]
    walked = np.append(straight(platform, sibling), near.seconds)
    stated = np.maximum(straight(*transfers[:2]), np.where(transfers.seconds == TIMED, 0, transfers.seconds))
    stated[transfers.seconds == FORBIDDEN] = FORBIDDEN
    origin = np.concatenate((transfers.origin, platform, near.origins())).astype(np.int64)
    target = np.concatenate((transfers.target, sibling, near.other))
    seconds = np.append(stated, np.maximum(walked + _SPARE_SECONDS, _QUICKEST_CHANGE_SECONDS))
    chosen = np.unique(origin * count + target, return_index=True)[1]
    chosen = chosen[seconds[chosen] != FORBIDDEN]
    return Links.of(count, origin[chosen], target[chosen], seconds[chosen])
