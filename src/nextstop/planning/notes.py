"""What a visitor should know of a plan as a whole: why it is thin, and how far its travel times can be trusted."""

from collections.abc import Iterator
from datetime import timedelta

import numpy as np

from nextstop.core.kinds import Role
from nextstop.geo.distance import distance_km
from nextstop.geo.legs import Point
from nextstop.geo.travel import DETOUR
from nextstop.messages import Why, say
from nextstop.planning.candidates import Candidate
from nextstop.planning.destination import Destination
from nextstop.planning.itinerary import Day
from nextstop.planning.journeys import Journeys
from nextstop.planning.shortlist import Shortlist
from nextstop.planning.trip import Trip

_FAR_KM = 5
_THIN = 0.35  # of the days' hours spent at stops other than meals


def notes_on(
    days: list[Day],
    trip: Trip,
    destination: Destination,
    offered: Shortlist,
    journeys: Journeys,
    planned: list[Candidate],
) -> list[Why]:
    if not any(outing.minutes for outing in trip.outings):
        return [say("last_day_is_over")]
    places, notes = destination.places, []
    if unplaced := np.count_nonzero(places.public & ~places.located):
        notes.append(say("unplaced", count=int(unplaced), total=len(places)))
    if not trip.only and (places.public & places.located).any():
        notes += _on_sights(days, trip, destination, offered)
    if destination.streets is not None:
        ends = [point for outing in trip.outings for point in (outing.start, outing.end)]
        spots: list[Point | Candidate] = [*ends, *planned]
        if off := dict.fromkeys(spot.name or f"{spot.lat}, {spot.lon}" for spot in spots if not journeys.on_map(spot)):
            notes.append(say("off_the_map", places=list(off), detour=DETOUR))
    elif any(day.stops or day.start != day.end for day in days):
        notes.append(say("no_streets", detour=DETOUR))
    return notes


def _on_sights(days: list[Day], trip: Trip, destination: Destination, offered: Shortlist) -> Iterator[Why]:
    places = destination.places
    shown = places.public & places.located
    if any(candidate.role == Role.SIGHT for candidate in offered.candidates):
        visits = [stop.leave - stop.arrive for day in days for stop in day.stops if not stop.meal]
        if sum(visits, timedelta()) < _THIN * timedelta(minutes=sum(outing.minutes for outing in trip.outings)):
            yield say("days_not_full", mode=trip.mode)
    elif trip.categories or destination.kinds.with_role(Role.SIGHT)[shown].any():
        yield say("no_sight_within_reach", mode=trip.mode)
    else:
        yield say("no_sights")
    if not any(day.stops for day in days):
        km = distance_km(*days[0].start[:2], places.lat[shown], places.lon[shown]).min()
        if km > _FAR_KM:
            yield say("start_far_away", km=round(float(km), 1))
