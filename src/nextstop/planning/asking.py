"""The places that a visitor asked for: bookings, must-sees and bookmarks."""

from typing import NamedTuple

from nextstop.core.kinds import SIGHT, Role
from nextstop.geo.distance import distance_km
from nextstop.messages import say
from nextstop.places.kinds import kind_of
from nextstop.planning.bookmarks.bookmark import BadRow
from nextstop.planning.candidates import Candidate, Need, tells_of_passing
from nextstop.planning.destination import Destination
from nextstop.planning.itinerary import Skipped, Stop
from nextstop.planning.roles import from_outside
from nextstop.planning.trip import Trip

_REASON = {Need.BOOKED: "booked", Need.MUST: "must_see", Need.BOOKMARKED: "bookmarked"}
_NEED = {code: need for need, code in _REASON.items()} | {"added": Need.MUST}
_SAME_BOOKMARK_KM = 0.05


class Asked(NamedTuple):
    candidates: list[Candidate]
    skipped: list[Skipped]  # those that no plan could hold
    bookmarked: list[int]  # these shape taste


def candidate_for(place: int, destination: Destination) -> Candidate:
    places = destination.places
    name, category = places.names[place] or None, places.categories[places.category[place]] or None
    lat, lon, minutes = float(places.lat[place]), float(places.lon[place]), destination.usual_minutes(place)
    return Candidate(place, places.ids[place], name, category, lat, lon, destination.kinds[place], minutes)


def candidate_of_stop(stop: Stop, destination: Destination) -> Candidate:
    """With the stay that the plan gives it. Its reasons tell whether the traveller asked for it."""
    place = None if stop.place_id.startswith("bookmark:") else destination.places.ids.find(stop.place_id)
    kind = kind_of(stop.name or "") or SIGHT if place is None else destination.kinds[place]
    why = [each for each in stop.why if each["code"] != "meal"]
    need = max((_NEED.get(each["code"], Need.OFFERED) for each in why), default=Need.OFFERED)
    as_sight = need == Need.OFFERED and not stop.meal and kind.role != Role.TREAT
    details = stop.place_id, stop.name, stop.category, stop.lat, stop.lon
    kind = from_outside(kind) if tells_of_passing(why) else kind
    return Candidate(place, *details, kind, stop.minutes, need, stars=stop.stars, why=why, as_sight=as_sight)


def unfit(candidate: Candidate, destination: Destination, known: set[int]) -> Skipped | None:
    """Why no plan can hold a place, if none can. `known` holds those where the visitor has been."""
    place, places = candidate.place, destination.places
    if place is None:
        return None
    if not (places.listed[place] or place in known):
        return Skipped(candidate.place_id, say("not_public"))
    if places.closed[place] or not places.located[place]:
        reason = say("closed_for_good" if places.closed[place] else "no_coordinates")
        return Skipped(candidate.place_id, reason, candidate.name)
    return None


def asked_for(trip: Trip, destination: Destination, known: set[int], done: set[str]) -> Asked:
    """`known` holds the places where the visitor has ever been, and `done` the ids of those seen on this trip."""
    asked, places, seen = Asked([], [], []), destination.places, set(done)

    def add(candidate: Candidate, need: Need) -> None:
        if candidate.place_id in seen:
            return
        seen.add(candidate.place_id)
        candidate.need, candidate.why = need, [say(_REASON[need])]
        if cause := unfit(candidate, destination, known):
            asked.skipped.append(cause)
        else:
            asked.candidates.append(candidate)

    for place, at, minutes in trip.bookings:
        candidate = candidate_for(place, destination)
        candidate.booked, candidate.minutes = at, minutes
        if candidate.place_id in seen - done:
            reason = say("booked_twice", at=at.isoformat())
            asked.skipped.append(Skipped(candidate.place_id, reason, candidate.name if places.listed[place] else None))
        add(candidate, Need.BOOKED)
    for place in trip.must:
        add(candidate_for(place, destination), Need.MUST)
    for number, bookmark in enumerate(trip.bookmarks, 1):
        if isinstance(bookmark, BadRow):
            asked.skipped.append(Skipped(f"bookmark:{number}", bookmark.why, bookmark.name))
            continue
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
        elif not any(_is_twin(each, name, lat, lon) for each in asked.candidates if each.place is None):
            kind = kind_of(name or "") or SIGHT
            add(Candidate(None, f"bookmark:{number}", name, None, lat, lon, kind, kind.minutes), Need.BOOKMARKED)
    return asked


def _is_twin(other: Candidate, name: str | None, lat: float, lon: float) -> bool:
    """A place that is in two lists has a pin in each, and they are seldom on the same spot."""
    same_name = (other.name or "").casefold() == (name or "").casefold()
    return same_name and bool(distance_km(other.lat, other.lon, lat, lon) <= _SAME_BOOKMARK_KM)


def _is_an_end(place: int, trip: Trip, destination: Destination) -> bool:
    position = destination.places.lat[place], destination.places.lon[place]
    return any(position in (outing.start[:2], outing.end[:2]) for outing in trip.outings)
