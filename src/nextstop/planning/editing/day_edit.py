"""What is left of one day, as slots that can be put in another order and timed."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from nextstop.core.kinds import Role
from nextstop.geo.distance import distance_km
from nextstop.messages import Why, say
from nextstop.planning.asking import candidate_of_stop
from nextstop.planning.candidates import BREAK_MINUTES, Candidate, Need, Windows
from nextstop.planning.days import Outing
from nextstop.planning.editing.document import Spare
from nextstop.planning.editing.draft import Draft, label
from nextstop.planning.itinerary import Day, Resumed, Stop
from nextstop.planning.journeys import Journeys
from nextstop.planning.resuming import after, past_of
from nextstop.planning.scheduling import day_of
from nextstop.planning.timing import Opening, Schedule, Slot, salvage, slot_of_passage, timed, timed_anyway

LATE_MEAL_MINUTES = 60  # by which a meal may leave its time, where the traveller's own choice puts it there
_SMALL_DETOUR_KM = {"walk": 0.6, "transit": 1.5, "cycle": 2.0, "drive": 4.0}
_TRIED_AT_ONCE, _MOST_TRIED = 6, 30  # spare places
_SHIFT = 0.25  # the cost of moving another stop by a minute, against a minute of travel
_CROWDING_POSITIONS = 3
_CUTS, _LEAST_STAY = (5, 10, 15), 0.75  # the minutes that a visit may lose, down to this share of its usual stay


class Outcome(NamedTuple):
    order: list[Slot]
    lost: list[Slot]  # those that gave way


class DayEdit:
    def __init__(
        self,
        draft: Draft,
        number: int,
        past: Day | None = None,
        *,
        on_course: bool = True,
        lenient: bool = False,
        hours: tuple[int, int] | None = None,
    ) -> None:
        """`past` is by default all that has begun. Unless `on_course`, the traveller has yet to set off again."""
        self.draft, self.number, self._day = draft, number, draft.day(number)
        self.hours, self._bounds = draft.hours(number), draft.bounds(number)
        if hours:
            self.hours = replace(self.hours, first=max(hours[0], self._bounds[0]), last=hours[1])
        day, self.clock, self._leeway = self._day, self.hours.clock, LATE_MEAL_MINUTES * lenient
        self.now = self.clock.whole_minute(draft.now)
        self.past = past or past_of(day, draft.now)
        self._whole = replace(self.hours, first=self._bounds[0], last=self._bounds[1])
        self._windows = Windows(replace(draft.trip, days=[self._whole], outings=[self._whole]), draft.destination)
        slots = self._slots_ahead()
        self._shut = [slot for slot in slots if not slot.openings]
        self.slots = [slot for slot in slots if slot.openings]
        self.is_finished = on_course and not slots and self.now >= self.clock.minute(day.back) and bool(day.stops)
        if self.is_finished:
            self.past = replace(self.past, resumed=Resumed(day.end, day.back))
        passages = tuple(slot.passage for slot in slots if slot.passage)
        self._rest = replace(after(self.hours, self.past), passages=passages)
        self._course = _course(self.slots) if on_course and not self.is_finished else None
        self._sets_off = self._set_off()
        self._spots = [slot.candidate for slot in slots if slot.candidate]
        self._journeys: Journeys | None = None

    @property
    def journeys(self) -> Journeys:
        if self._journeys is None:
            day, rest = self._day, [self._rest]
            self._journeys = Journeys(self._spots, replace(self.draft.trip, days=rest, outings=rest))
            if not (day.resumed or day.booked_journeys):
                points = pairwise([day.start, *(stop.point for stop in day.stops), day.end])
                for ends, legs in zip(points, [*(stop.legs for stop in day.stops), day.legs_back], strict=True):
                    self._journeys.remember(*ends, legs)
        return self._journeys

    def include(self, candidates: Iterable[Candidate]) -> None:
        """Places that an order may hold, beside the day's own."""
        self._spots, self._journeys = [*self._spots, *candidates], None

    def forget(self, place: Candidate | Stop) -> None:
        """Leave a stop out of `slots`, if it is among them."""
        self.slots, self._shut = (
            [slot for slot in slots if not (slot.candidate and slot.candidate.place_id == place.place_id)]
            for slots in (self.slots, self._shut)
        )

    def slot_of(self, stop: Stop) -> Slot | None:
        """None if the stop has begun, or its place has shut since it was planned."""
        return next((each for each in self.slots if each.candidate and each.candidate.place_id == stop.place_id), None)

    def new_slot(
        self, candidate: Candidate, meal: str | None, minutes: int | None = None, at: int | None = None
    ) -> Slot:
        """By default with the usual stay at this pace. One `at` a set minute is pinned to it."""
        if minutes is None:
            usual = [each.minutes for each in self._windows[candidate][0] if each.meal == meal]
            minutes = max(usual, default=candidate.minutes)
        openings = self.openings(candidate, minutes, meal) if at is None else self.exactly(candidate, minutes, at)
        return Slot(openings, minutes, candidate, meal=meal, rest=self.draft.trip.pace.rest, pinned=at is not None)

    def openings(self, candidate: Candidate, minutes: int, meal: str | None) -> tuple[Opening, ...]:
        if self._is_gone(candidate):
            return ()
        if meal in self.draft.trip.meals:
            first, last = self.meal_times(meal or "", self._leeway)
            spans = self._windows.opening(candidate, self._whole)
            found = [(max(opens, first), min(closes - minutes, last), sure) for opens, closes, sure in spans]
        else:
            windows = self._windows[replace(candidate, minutes=1)][0]
            found = [(each.opens, each.latest + each.minutes - minutes, each.sure) for each in windows if not each.meal]
        clipped = (Opening(max(opens, self.now), latest, sure) for opens, latest, sure in found)
        return tuple(each for each in clipped if each.opens <= each.latest)

    def exactly(self, candidate: Candidate, minutes: int, at: int) -> tuple[Opening, ...]:
        """A time that the traveller chose holds unless the place is known to be closed."""
        if self._is_gone(candidate):
            return ()
        spans = self._windows.opening(replace(candidate, booked=self.clock.moment(at)), self._whole)
        return tuple(Opening(at, at, sure) for opens, closes, sure in spans if opens <= at <= closes - minutes)

    def meal_times(self, meal: str, leeway: int = 0) -> tuple[int, int]:
        first, last = self.draft.trip.meals[meal]
        return self.clock.earliest(first) - leeway, self.clock.latest(last) + leeway

    def meals_due(self) -> list[str]:
        """Those that the day has time for, and that are not behind the traveller."""
        times = {meal: self.meal_times(meal, self._leeway) for meal in self.draft.trip.meals}
        return [
            meal
            for meal, (first, last) in times.items()
            if meal not in self._rest.eaten
            and max(first + self._leeway, self.hours.first, self.now) <= min(last, self.hours.last - 2 * BREAK_MINUTES)
        ]

    def has_eaten(self, meal: str) -> bool:
        return meal in self._rest.eaten

    def fits(self, order: Sequence[Slot]) -> Schedule | None:
        return timed(self._outing(order), order, self.journeys)

    def squeezed(self, order: list[Slot], spared: Slot | None = None) -> list[Slot] | None:
        """The order if it fits, as it is or with one visit a few minutes shorter. Full days have none to spare."""
        if self.fits(order):
            return order
        loose = [slot for slot in order if slot.candidate and not slot.is_fixed and slot is not spared]
        loose.sort(key=lambda slot: (slot.priority[2], -slot.minutes))
        shortest = {slot: self._shortest(slot) for slot in loose}
        for cut in _CUTS:
            for slot in (slot for slot in loose if slot.minutes - cut >= shortest[slot]):
                shorter = [replace(slot, minutes=slot.minutes - cut) if each is slot else each for each in order]
                if self.fits(shorter):
                    return shorter
        return None

    def inserted(self, order: list[Slot], slot: Slot) -> list[Slot] | None:
        """With one more slot, where it costs least in travel and in moving others."""
        schedules = filter(None, (self.fits([*order[:at], slot, *order[at:]]) for at in range(len(order) + 1)))
        best = min(schedules, key=lambda schedule: _travel(schedule) + _SHIFT * _shift(schedule), default=None)
        return best.slots if best else None

    def crowded_in(self, order: list[Slot], slot: Slot) -> Outcome | None:
        """With one more slot, for which the least wanted of the stops that nobody asked for give way."""
        orders = [[*order[:at], slot, *order[at:]] for at in range(len(order) + 1)]
        possible = [each for each in orders if self.fits([one for one in each if one is slot or not may_go(one)])]
        possible.sort(key=lambda each: self._detour(each, each.index(slot)))
        outcomes = filter(None, (self.with_room_for(each, slot) for each in possible[:_CROWDING_POSITIONS]))
        return min(outcomes, key=lambda outcome: sum(each.priority[-1] + 0.1 for each in outcome.lost), default=None)

    def with_room_for(self, order: list[Slot], slot: Slot | None) -> Outcome | None:
        """None if more would have to give way than stops that nobody asked for."""
        if squeezed := self.squeezed(order, slot):
            return Outcome(squeezed, [])
        essential = {each for each in order if each is slot or not may_go(each)}
        if not self.fits([each for each in order if each in essential]):
            return None
        return Outcome(*salvage(order, self.fits, essential=essential))

    def settled(self, order: list[Slot], anywhere: bool = False) -> Outcome:
        """As much of an order as fits. A pinned stop that cannot be reached in time is let go of its time."""
        if self.fits(order):
            return Outcome(order, [])
        order = [self._unpinned(slot) if slot.pinned and not self.fits([slot]) else slot for slot in order]
        return Outcome(*salvage(list(map(self._cut_short, order)), self.fits, anywhere))

    def replaced(self, order: list[Slot], old: Slot) -> list[Slot] | None:
        """With the best spare place that fits in the slot of another; if possible, one that moves no other stop."""
        at = order.index(old)
        others = [*order[:at], *order[at + 1 :]]
        is_treat = old.candidate and old.candidate.role == Role.TREAT
        role = Role.MEAL if old.meal else Role.TREAT if is_treat else Role.SIGHT
        offers = self.draft.spare_places(role), self.draft.lesser_places(role, self.number) if old.candidate else []
        for batch in (batch for each in offers for batch in self._spares(each, old.meal, others, at)):
            tried = (self.fits([*others[:at], replace(slot, wanted=old.wanted), *others[at:]]) for slot in batch)
            fitting = list(filter(None, tried))
            if fitting:
                return min(fitting, key=lambda schedule: _shift(schedule, but=at) > 0).slots
            for slot in batch[:2] if old.candidate else ():
                if squeezed := self.squeezed([*others[:at], replace(slot, wanted=old.wanted), *others[at:]]):
                    return squeezed
        return None

    def topped_up(self, order: list[Slot]) -> list[Slot]:
        """With spare sights after the last stop, for as long as they fit."""
        while sum(slot.meal is None for slot in order) + len(self.past.stops) < self._most_stops():
            batch = next(self._spares(self.draft.spare_places(Role.SIGHT), None, order, len(order)), [])
            longer = next((each for slot in batch if (each := self.fits([*order, slot])) and not _shift(each)), None)
            if longer is None:
                break
            order = [*order, replace(longer.slots[-1], wanted=longer.timed[-1].begin)]
        return order

    def with_meals(self, order: list[Slot], out: bool = True) -> list[Slot]:
        """With each meal that is missing and fits: at a restaurant if `out` and one fits, or else as free time."""
        if not any(slot.candidate for slot in order) and not self.past.stops:
            return [slot for slot in order if slot.passage]
        for meal in self.meals_due():
            if all(slot.meal != meal for slot in order) and (paused := self.inserted(order, self._break(meal))):
                pause = next(slot for slot in paused if slot.meal == meal)
                order = (out and self.replaced(paused, pause)) or paused
        return order

    def commit(self, order: list[Slot], lost: Sequence[Slot] = (), cause: str = "gave_way", out: bool = True) -> None:
        """Write an order that fits into the draft."""
        draft, order = self.draft, self.with_meals(order, out)
        for slots, code in ((self._shut, "shut_by_then"), (lost, cause)):
            draft.give_up([slot.candidate for slot in slots if slot.candidate and not slot.done], say(code))
        notes: list[Why] = [why for why in self._day.why if why["code"] == "end_unreachable"]
        outing = self._outing(order)
        outing = replace(outing, notes=(*notes, *([] if order or self.past.stops else [say("nothing_planned")])))
        schedule = self.fits(order) or timed_anyway(outing, order, self.journeys)
        draft.set_day(self.number, day_of(outing, schedule, self.meals_due(), draft.trip, self.journeys, self.past))

    def _slots_ahead(self) -> list[Slot]:
        day, past, minute, slots = self._day, self.past, self.clock.whole_minute, []
        behind = {stop.place_id for stop in past.stops}
        for stop in (stop for stop in day.stops if stop.place_id not in behind):
            candidate, begin = candidate_of_stop(stop, self.draft.destination), minute(stop.arrive)
            candidate.worth, minutes = self.draft.worth(stop.place_id), candidate.minutes
            as_it_is = self.exactly(candidate, minutes, begin)
            if stop.done:
                openings: tuple[Opening, ...] = (Opening(begin, begin, bool(stop.open)),)
            elif stop.pinned and as_it_is:
                openings = as_it_is
            else:
                openings = as_it_is + self.openings(candidate, minutes, stop.meal)
            pinned = stop.pinned and bool(as_it_is)
            slots.append(
                Slot(openings, minutes, candidate, None, stop.meal, stop.rest_minutes, begin, pinned, stop.done)
            )
        for pause in (pause for pause in day.breaks if all(pause.meal != each.meal for each in past.breaks)):
            slots.append(self._break(pause.meal, minute(pause.begin)))
        for passage in day.booked_journeys[len(past.booked_journeys) :]:
            slot = slot_of_passage(passage, self.clock)
            slots.append(replace(slot, wanted=slot.openings[0].opens))
        return sorted(slots, key=lambda slot: slot.wanted or 0)

    def _break(self, meal: str, wanted: int | None = None) -> Slot:
        first, last = self.meal_times(meal, self._leeway) if meal in self.draft.trip.meals else (wanted or 0,) * 2
        if wanted is not None:
            first, last = min(first, wanted), max(last, wanted)
        return Slot((Opening(max(first, self.now), last),), BREAK_MINUTES, meal=meal, wanted=wanted)

    def _shortest(self, slot: Slot) -> float:
        place, destination = slot.candidate.place if slot.candidate else None, self.draft.destination
        if place is None or destination.places.dwell_minutes[place] > 0:  # a tour or a show takes what it takes
            return slot.minutes
        return _LEAST_STAY * destination.usual_minutes(place)

    def _cut_short(self, slot: Slot) -> Slot:
        """Half a visit to a place that the traveller asked for is better than none."""
        if not slot.candidate or slot.candidate.need == Need.OFFERED or slot.is_fixed or self.fits([slot]):
            return slot
        for minutes in range(slot.minutes - 10, int(self._shortest(slot) / _LEAST_STAY / 2) - 1, -10):
            shorter = replace(slot, minutes=minutes, openings=self.openings(slot.candidate, minutes, slot.meal))
            if self.fits([shorter]):
                return shorter
        return slot

    def _unpinned(self, slot: Slot) -> Slot:
        if slot.candidate is None or slot.candidate.need == Need.BOOKED or slot.done:
            return slot
        self.draft.problems.append(say("pin_lost", place=label(slot.candidate)))
        slot.candidate.need = max(slot.candidate.need, Need.MUST)
        return replace(slot, pinned=False, openings=self.openings(slot.candidate, slot.minutes, slot.meal))

    def _outing(self, order: Sequence[Slot]) -> Outing:
        """The day lengthens for a first or last stop with a set time. Whoever is on their way need not start again."""
        rest, has_begun = self._rest, self.past.stops or self.past.breaks or self.past.booked_journeys
        first = self._bounds[0] if order and order[0].is_fixed and not (has_begun or self.past.resumed) else rest.first
        since = min(self.now, self._sets_off) if _course(order) == self._course else self.now
        last = max(self._bounds[1], self.hours.last) if order and order[-1].is_fixed else self.hours.last
        return replace(rest, first=max(first, since), last=last)

    def _set_off(self) -> int:
        """When the traveller was to leave for what comes next."""
        day, minute = self._day, self.clock.whole_minute
        if not self.slots:
            return minute(day.back) - day.travel_minutes_back
        legs = [each.legs for each in day.stops[len(self.past.stops) :][:1]]
        legs += [each.legs for each in day.booked_journeys[len(self.past.booked_journeys) :][:1]]
        return min([self.slots[0].wanted or 0, *(int(self.clock.minute(each[0].depart)) for each in legs if each)])

    def _spares(
        self, offers: Iterable[tuple[int, Spare]], meal: str | None, order: list[Slot], at: int
    ) -> Iterator[list[Slot]]:
        """A few at a time, the best for their detour first. None is of a kind that the day has enough of."""
        draft, places = self.draft, self.draft.destination.places
        own = [slot.candidate for slot in order if slot.candidate]
        behind = map(places.ids.find, (stop.place_id for stop in self.past.stops))
        kinds = Counter([each.kind for each in own] + [draft.destination.kinds[at] for at in behind if at is not None])
        spares = [each for each in offers if all(each[0] != mine.place for mine in own)]
        before, later = self._neighbours(order[:at], order[at:])
        indices = [place for place, _ in spares]
        lat, lon = places.lat[indices], places.lon[indices]
        km = distance_km(*before, lat, lon) + distance_km(*later, lat, lon) - distance_km(*before, *later)
        merit = np.array([spare.worth for _, spare in spares]) / (1 + (km / _SMALL_DETOUR_KM[draft.trip.mode]) ** 2)
        candidates = (draft.candidate_of(*spares[number]) for number in np.argsort(-merit, kind="stable").tolist())
        varied = (each for each in candidates if kinds[each.kind] < (each.kind.most_a_day or len(order) + 99))
        slots = islice((slot for each in varied if (slot := self.new_slot(each, meal)).openings), _MOST_TRIED)
        while batch := list(islice(slots, _TRIED_AT_ONCE)):
            self.include(slot.candidate for slot in batch if slot.candidate)
            yield batch

    def _neighbours(self, earlier: list[Slot], later: list[Slot]) -> list[tuple[float, float]]:
        before = [each.passage.end if each.passage else each.spot for each in earlier if each.spot]
        spots = [self._rest.start, *before][-1], next((each.spot for each in later if each.spot), self._rest.end)
        return [(spot.lat, spot.lon) for spot in spots if spot]

    def _detour(self, order: list[Slot], at: int) -> float:
        before, later = self._neighbours(order[:at], order[at + 1 :])
        (spot,) = self._neighbours([], order[at:])[1:]
        return float(distance_km(*before, *spot) + distance_km(*spot, *later) - distance_km(*before, *later))

    def _most_stops(self) -> int:
        return round(self.draft.trip.pace.most_sights * max(1, self.hours.minutes / 540))

    def _is_gone(self, candidate: Candidate) -> bool:
        return candidate.place is not None and bool(self.draft.destination.places.closed[candidate.place])


def may_go(slot: Slot) -> bool:
    """Whether it gives way to what the traveller asks for."""
    return not (slot.is_fixed or slot.meal or (slot.candidate and slot.candidate.need > Need.OFFERED))


def _course(order: Sequence[Slot]) -> list[object]:
    """What comes next, up to the first slot that has a place."""
    course: list[object] = []
    for slot in order:
        course.append(slot.spot or slot.meal)
        if slot.spot:
            break
    return course


def _travel(schedule: Schedule) -> int:
    return schedule.home.minutes + sum(each.hop.minutes for each in schedule.timed if each.hop)


def _shift(schedule: Schedule, but: int | None = None) -> int:
    """The minutes by which slots begin at another time than they did."""
    moved = ((each.begin, each.slot.wanted) for at, each in enumerate(schedule.timed) if at != but)
    return sum(abs(begin - wanted) for begin, wanted in moved if wanted is not None)
