"""The places that a visitor asked for: bookings, must-sees and bookmarks."""

from typing import NamedTuple

from nextstop.messages import say
from nextstop.places.kinds import SIGHT, Role, kind_of
from nextstop.planning.candidates import Candidate, Need
from nextstop.planning.destination import Destination
from nextstop.planning.itinerary import Skipped
from nextstop.planning.trip import Trip

_REASON = {Need.BOOKED: "booked", Need.MUST: "must_see", Need.BOOKMARKED: "bookmarked"}


class Asked(NamedTuple):
    candidates: list[Candidate]
    skipped: list[Skipped]  # those that no plan could hold
    bookmarked: list[int]  # these shape taste


def candidate_for(place: int, destination: Destination) -> Candidate:
    places = destination.places
    name, category = places.names[place] or None, places.categories[places.category[place]] or None
    lat, lon, minutes = float(places.lat[place]), float(places.lon[place]), destination.usual_minutes(place)
    return Candidate(place, places.ids[place], name, category, lat, lon, destination.kinds[place], minutes)


def asked_for(trip: Trip, destination: Destination, known: set[int], done: set[str]) -> Asked:
    """`known` holds the places where the visitor has ever been, and `done` the ids of those seen on this trip."""
    asked, places, seen = Asked([], [], []), destination.places, set(done)

    def add(candidate: Candidate, need: Need) -> None:
        if candidate.place_id in seen:
            return
        seen.add(candidate.place_id)
        candidate.need, candidate.why = need, [say(_REASON[need])]
        if candidate.place is None or (places.located[candidate.place] and places.public[candidate.place]):
            asked.candidates.append(candidate)
        elif not (places.listed[candidate.place] or candidate.place in known):
            asked.skipped.append(Skipped(candidate.place_id, say("not_public")))
        elif places.closed[candidate.place] or not places.located[candidate.place]:
            reason = say("closed_for_good" if places.closed[candidate.place] else "no_coordinates")
            asked.skipped.append(Skipped(candidate.place_id, reason, candidate.name))
        else:
            asked.candidates.append(candidate)

    for place, at, minutes in trip.bookings:
        candidate = candidate_for(place, destination)
        usual = (
            candidate.minutes
            if places.dwell_minutes[place] > 0
            else max(candidate.minutes, candidate.kind.booked_minutes)
        )
        candidate.booked, candidate.minutes = at, minutes or usual
        if candidate.place_id in seen - done:
            reason = say("booked_twice", at=at.isoformat())
            asked.skipped.append(Skipped(candidate.place_id, reason, candidate.name if places.listed[place] else None))
        add(candidate, Need.BOOKED)
    for place in trip.must:
        add(candidate_for(place, destination), Need.MUST)
    for number, bookmark in enumerate(trip.bookmarks, 1):
        name, lat, lon = bookmark
        if (match := destination.matcher.match(bookmark, trip.outings[0].start[:2])) is not None:
            if places.ids[match] in seen:
                asked.bookmarked.append(match)
            elif match in trip.avoid:
                asked.skipped.append(Skipped(places.ids[match], say("bookmarked_and_avoided"), places.names[match]))
            elif destination.kinds[match].role == Role.NEITHER and _is_an_end(match, trip, destination):
                asked.skipped.append(Skipped(places.ids[match], say("is_an_end"), places.names[match]))
            else:
                asked.bookmarked.append(match)
                add(candidate_for(match, destination), Need.BOOKMARKED)
        elif lat is None or lon is None:
            reason = say("bookmark_not_found")
            asked.skipped.append(Skipped(f"bookmark:{number}", reason, name))
        elif trip.bookmarks.index(bookmark) == number - 1:
            kind = kind_of(name or "") or SIGHT
            add(Candidate(None, f"bookmark:{number}", name, None, lat, lon, kind, kind.minutes), Need.BOOKMARKED)
    return asked


def _is_an_end(place: int, trip: Trip, destination: Destination) -> bool:
    position = destination.places.lat[place], destination.places.lon[place]
    return any(position in (outing.start[:2], outing.end[:2]) for outing in trip.outings)
