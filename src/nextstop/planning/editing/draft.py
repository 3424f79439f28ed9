"""A saved plan while an operation changes it. It stays JSON but for the days that the operation looks at."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from functools import cached_property
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from nextstop.core.arguments import several
from nextstop.core.arrays import Mask
from nextstop.core.errors import RequestError
from nextstop.core.kinds import Role
from nextstop.geo.distance import distance_km
from nextstop.messages import Why, say
from nextstop.places.caveats import caveats
from nextstop.planning.asking import candidate_for
from nextstop.planning.candidates import Candidate, Need, tells_of_passing
from nextstop.planning.days import END_OF_NIGHT, Clock, Outing
from nextstop.planning.destination import Destination
from nextstop.planning.editing.document import Document, Spare, request_from, spares_of
from nextstop.planning.itinerary import Day, Skipped, Stop, plain
from nextstop.planning.outings import day_number, hours_of
from nextstop.planning.planner import plan
from nextstop.planning.reading import day_from
from nextstop.planning.request import PlanRequest
from nextstop.planning.roles import from_outside
from nextstop.planning.trip import MOST_AVOIDED, MOST_MUST, Trip, trip_without_days
from nextstop.ranking.preferences import Preferences
from nextstop.ranking.recommender import best_first

_MOST_LESSER = 100
_NOT_FOR_SPARES = ("end", "per_day", "must", "avoid", "bookings", "booked_journeys", "bookmarks", "visited")


class Refusal(Exception):
    """An operation cannot be done, and the plan stays as it is."""

    def __init__(self, code: str, **params: Any) -> None:
        self.why = say(code, **params)


class Found(NamedTuple):
    day: int
    stop: Stop


class PlanDraft:
    def __init__(self, document: Document, user: str, destination: Destination, now: datetime) -> None:
        self.request, self.plan, self.spares = dict(document.request), dict(document.plan), document.spares
        self.plan["days"] = list(self.plan["days"])
        self.user, self.destination, self.now = user, destination, now
        self.dates = [date.fromisoformat(day["date"]) for day in self.plan["days"]]
        self.problems: list[Why] = []
        self._days: dict[int, Day] = {}

    @property
    def document(self) -> Document:
        planned = self.planned()
        skipped = [each for each in self.plan["skipped"] if each["place_id"] not in planned]
        return Document(self.request, self.plan | {"skipped": skipped}, self.spares)

    @cached_property
    def settings(self) -> PlanRequest:
        return request_from(self.request, self.user)

    @cached_property
    def trip(self) -> Trip:
        return trip_without_days(self.settings, self.destination)

    def day(self, number: int) -> Day:
        if number not in self._days:
            self._days[number] = day_from(self.plan["days"][number], self.destination.zone)
        return self._days[number]

    def set_day(self, number: int, day: Day) -> None:
        self._days[number], self.plan["days"][number] = day, plain(day)

    def day_number(self, day: object) -> int:
        return day_number(day, "day", self.dates, self.destination.zone)

    def hours(self, number: int) -> Outing:
        """A day as it was asked for, or as it has grown for a booking."""
        clock, first, last = self._hours[number]
        day = self.day(number)
        if day.stops or day.booked_journeys:
            first, last = min(first, clock.whole_minute(day.depart)), max(last, clock.whole_minute(day.back))
        return Outing(clock, max(first, self.bounds(number)[0]), last, day.start, day.end)

    def hours_asked(self, number: int) -> tuple[int, int]:
        return self._hours[number][1:]

    def bounds(self, number: int) -> tuple[int, int]:
        """How far a day may grow: from midnight to the end of the night, and not into its neighbours."""
        clock = self._hours[number][0]
        first, last = clock.earliest(0), clock.latest(24 * 60 + END_OF_NIGHT)
        for day in self.plan["days"][:number]:
            if day["stops"] or day["booked_journeys"]:
                first = max(first, clock.whole_minute(datetime.fromisoformat(day["back"])))
        for later in self.plan["days"][number + 1 :][:1]:
            last = min(last, clock.whole_minute(datetime.fromisoformat(later["depart"])))
        return first, last

    def is_over(self, number: int) -> bool:
        clock, _, last = self._hours[number]
        day = self.plan["days"][number]
        back = clock.minute(datetime.fromisoformat(day["back"])) if day["stops"] else last
        return clock.minute(self.now) >= max(last, back)

    def today(self) -> int | None:
        """The day that is under way, which after midnight may be yesterday."""
        begun = [number for number, day in enumerate(self.dates) if day <= self.now.date()]
        going = [number for number in begun if not self.is_over(number)]
        return next(iter(going), begun[-1] if self.now.date() in self.dates else None)

    def set_hours(self, number: int, changes: dict[str, str]) -> None:
        own = {str(self.dates[self.day_number(key)]): each for key, each in (self.request.get("per_day") or {}).items()}
        key = str(self.dates[number])
        self.request["per_day"] = own | {key: own.get(key, {}) | changes}
        for stale in ("settings", "_hours"):
            vars(self).pop(stale, None)

    def planned(self) -> set[str]:
        return {stop["place_id"] for day in self.plan["days"] for stop in day["stops"]}

    def find(self, id_or_name: object) -> Found:
        """A stop, by its id or by a name. Among the plan's stops, a name that several places share is clear enough."""
        stops = [(number, stop) for number, day in enumerate(self.plan["days"]) for stop in day["stops"]]
        text = str(id_or_name)
        matches = [each for each in stops if each[1]["place_id"] == text]
        matches = matches or [each for each in stops if (each[1]["name"] or "").casefold() == text.casefold()]
        if len(matches) != 1:
            place_id = self.destination.places.ids[self.destination.place(id_or_name)]
            matches = [each for each in stops if each[1]["place_id"] == place_id]
        if not matches:
            raise RequestError(f"{text[:100]!r} is not a stop of this plan.")
        number, fields = matches[0]
        return Found(number, next(stop for stop in self.day(number).stops if stop.place_id == fields["place_id"]))

    def leave_out(self, candidate: Candidate, why: Why) -> None:
        entry = plain(Skipped(candidate.place_id, why, candidate.name, candidate.need > Need.OFFERED))
        self.plan["skipped"] = [
            entry,
            *(each for each in self.plan["skipped"] if each["place_id"] != entry["place_id"]),
        ]

    def give_up(self, candidates: list[Candidate], cause: Why) -> None:
        """Leave stops out, and say so: one by one for those that the traveller asked for."""
        for each in candidates:
            self.leave_out(each, cause)
            if each.need > Need.OFFERED:
                self.problems.append(say("had_to_go", places=[label(each)], place_id=each.place_id, cause=cause))
        if others := [label(each) for each in candidates if each.need == Need.OFFERED]:
            self.problems.append(say("had_to_go", places=others, cause=cause))

    def want(self, place_id: str) -> None:
        """From now on the request asks for a place, and so does planning again."""
        self._drop_from("avoid", place_id)
        self._drop_from("must", place_id)
        self.request["must"] = [*several(self.request.get("must")), place_id][:MOST_MUST]

    def reject(self, place_id: str) -> None:
        """From now on the request avoids a place, so that no swap or new plan brings it back."""
        for name in ("must", "bookings", "avoid"):
            self._drop_from(name, place_id)
        self.request["avoid"] = [*several(self.request.get("avoid")), place_id][-MOST_AVOIDED:]

    def rebook(self, place_id: str, at: datetime, minutes: int) -> None:
        self._drop_from("bookings", place_id)
        booking = {"place": place_id, "at": at.isoformat(), "minutes": minutes}
        self.request["bookings"] = [*several(self.request.get("bookings")), booking]

    def known(self) -> set[int]:
        """The places where the traveller has been."""
        return set(self.destination.context(self.user, None).history["place"].tolist())

    def worth(self, place_id: str) -> float:
        return self._worths.get(place_id, 0.0)

    def spare_places(self, role: Role) -> Iterator[tuple[int, Spare]]:
        """The places for a role that the plan was chosen from, and that the traveller may still be offered."""
        destination, free = self.destination, self._free()
        for spare in self._all_spares():
            if (place := destination.places.ids.find(spare.place_id)) is None or not free[place]:
                continue
            if (Role.SIGHT if spare.as_sight else destination.kinds[place].role) == role:
                yield place, spare

    def lesser_places(self, role: Role, number: int) -> Iterator[tuple[int, Spare]]:
        """Places that were not worth planning, for a traveller who wants something else on a day and has no spare."""
        destination, places, trip = self.destination, self.destination.places, self.trip
        if self.settings.only or self.settings.categories:
            return
        day = self.day(number)
        preferences = Preferences(destination.recommender, trip.like, trip.needs, {day.date})
        offered = destination.worth.offered(None, np.zeros(len(places), bool)) & ~destination.over
        among = np.flatnonzero(
            self._free() & offered & preferences.allowed_on(day.date) & destination.kinds.with_role(role)
        )
        km = distance_km(*day.start[:2], places.lat[among], places.lon[among])
        worth = destination.recommender.crowd.arrays.appeal[among] * preferences.weights[among]
        for at in best_first(worth / (1 + km), _MOST_LESSER).tolist():
            place = int(among[at])
            yield place, Spare(places.ids[place], float(worth[at]), role == Role.SIGHT, None, caveats(places, place))

    def candidate_of(self, place: int, spare: Spare) -> Candidate:
        candidate = candidate_for(place, self.destination)
        _, candidate.worth, candidate.as_sight, candidate.stars, candidate.why = spare
        if tells_of_passing(candidate.why):
            candidate.kind = from_outside(candidate.kind)
            candidate.minutes = candidate.kind.minutes
        rules = {day: self.destination.recommender.rules.on(day) for day in self.dates}
        allowed = {day: each.allowed[place] for day, each in rules.items() if each and each.allowed is not None}
        candidate.ruled_out = frozenset(day for day in allowed if not allowed[day])
        return candidate

    @cached_property
    def _hours(self) -> list[tuple[Clock, int, int]]:
        return hours_of(self.settings, self.dates, self.destination.zone)

    @cached_property
    def _worths(self) -> dict[str, float]:
        return {spare.place_id: spare.worth for spare in self._all_spares()}

    def _free(self) -> Mask:
        """The places that are not planned, avoided, visited or dismissed."""
        destination, places = self.destination, self.destination.places
        visited = [
            each for each in several(self.settings.visited) if self._place(getattr(each, "place_id", each)) is not None
        ]
        context = destination.context(self.user, visited, revisits=self.settings.revisits)
        free = destination.recommender.eligible(context) & places.public & places.located
        taken = [*self.planned(), *several(self.request.get("avoid"))]
        free[[place for place in map(self._place, taken) if place is not None]] = False
        return free

    def _place(self, id_or_name: object) -> int | None:
        """None for a bookmark, or a place that has left the guide."""
        with suppress(RequestError):
            return None if str(id_or_name).startswith("bookmark:") else self.destination.place(id_or_name)
        return None

    def _all_spares(self) -> list[Spare]:
        if self.spares is None:  # the plan was made elsewhere: by a companion, or by an earlier release
            request = {name: value for name, value in self.request.items() if name not in _NOT_FOR_SPARES}
            request |= {"start": self.day(0).start[:2], "time_limit": 0.01, "only": False}
            offered = plan(request_from(request, self.user), self.destination, perf_counter()).offered
            self.spares = [] if self.request.get("only") else spares_of(offered)
        return [Spare(*each) for each in self.spares]

    def _drop_from(self, name: str, place_id: str) -> None:
        def is_it(given: Any) -> bool:
            given = given["place"] if isinstance(given, dict) else given[0] if isinstance(given, list) else given
            return given == place_id or (place is not None and self._place(given) == place)

        if name in self.request:
            place = self._place(place_id)
            self.request[name] = [each for each in several(self.request[name]) if not is_it(each)]


def label(place: Candidate | Stop) -> str:
    return place.name or place.category or place.place_id
