"""What a visitor should know of a plan as a whole: why it is thin, and how far its travel times can be trusted."""

from collections.abc import Iterator
from datetime import timedelta

import numpy as np

from nextstop.geo.distance import distance_km
from nextstop.geo.travel import DETOUR
from nextstop.places.kinds import Role
from nextstop.planning.candidates import Candidate
from nextstop.planning.destination import Destination
from nextstop.planning.itinerary import Day, Point
from nextstop.planning.journeys import BY, Journeys
from nextstop.planning.shortlist import Shortlist
from nextstop.planning.trip import Trip
from nextstop.ranking.reasons import distance_in_words

_FAR_KM = 5
_THIN = 0.35  # of the days' hours spent at stops other than meals
_ESTIMATE = f"estimated as {DETOUR} times the straight line"


def notes_on(
    days: list[Day],
    trip: Trip,
    destination: Destination,
    offered: Shortlist,
    journeys: Journeys,
    planned: list[Candidate],
) -> list[str]:
    if not any(outing.minutes for outing in trip.outings):
        return ["The trip's last day is over, so nothing is left to plan."]
    places, notes = destination.places, []
    if unplaced := np.count_nonzero(places.public & ~places.located):
        notes.append(f"Places without coordinates are left out of plans: {unplaced:,} of this guide's {len(places):,}.")
    if not trip.only and (places.public & places.located).any():
        notes += _on_sights(days, trip, destination, offered)
    if destination.streets is not None:
        ends = [point for outing in trip.outings for point in (outing.start, outing.end)]
        spots: list[Point | Candidate] = [*ends, *planned]
        if off := dict.fromkeys(spot.name or f"{spot.lat}, {spot.lon}" for spot in spots if not journeys.on_map(spot)):
            notes.append(f"Off the guide's map: {'; '.join(off)}. Travel there is {_ESTIMATE}, even over water.")
    elif any(day.stops or day.start != day.end for day in days):
        notes.append(f"Travel is {_ESTIMATE}, as the guide has no streets. Import a map file to follow them.")
    return notes


def _on_sights(days: list[Day], trip: Trip, destination: Destination, offered: Shortlist) -> Iterator[str]:
    places, by = destination.places, BY[trip.mode]
    shown = places.public & places.located
    if any(candidate.role == Role.SIGHT for candidate in offered.candidates):
        visits = [stop.leave - stop.arrive for day in days for stop in day.stops if not stop.meal]
        if sum(visits, timedelta()) < _THIN * timedelta(minutes=sum(outing.minutes for outing in trip.outings)):
            yield f"The days are not full: few sights here are open, new to you and within easy reach {by}."
    elif trip.categories or destination.kinds.with_role(Role.SIGHT)[shown].any():
        yield f"No sight that is new to you is open and within reach of the start {by}."
    else:
        yield "This guide has no sights. Name what to visit with `categories`, `must` or `bookmarks`."
    if not any(day.stops for day in days):
        km = distance_km(*days[0].start[:2], places.lat[shown], places.lon[shown]).min()
        if km > _FAR_KM:
            yield f"The nearest place is {distance_in_words(km)} from the start. Check that its latitude comes first."
