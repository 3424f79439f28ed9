"""Finding an order for what is left of a day: where a stop fits, what gives way, and what takes its place."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from nextstop.core.kinds import Role
from nextstop.geo.distance import distance_km
from nextstop.messages import Why, say
from nextstop.planning.candidates import Need
from nextstop.planning.editing.day_left import DayLeft
from nextstop.planning.editing.document import Spare
from nextstop.planning.editing.draft import label
from nextstop.planning.scheduling import day_of
from nextstop.planning.timing import Schedule, Slot, salvage, timed_anyway

_SMALL_DETOUR_KM = {"walk": 0.6, "transit": 1.5, "cycle": 2.0, "drive": 4.0}
_TRIED_AT_ONCE, _MOST_TRIED = 6, 30  # spare places
_SHIFT = 0.25  # the cost of moving another stop by a minute, against a minute of travel
_CROWDING_POSITIONS = 3
_CUTS, _LEAST_STAY = (5, 10, 15), 0.75  # the minutes that a visit may lose, down to this share of its usual stay
_SHARED_STAYS = (0.85, 0.7, 0.6, 0.5)


class Arrangement(NamedTuple):
    order: list[Slot]
    lost: list[Slot]  # those that gave way


class DayEdit(DayLeft):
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

    def crowded_in(self, order: list[Slot], slot: Slot) -> Arrangement | None:
        """With one more slot, for which the least wanted of the stops that nobody asked for give way."""
        orders = [[*order[:at], slot, *order[at:]] for at in range(len(order) + 1)]
        possible = [each for each in orders if self.fits([one for one in each if one is slot or not may_go(one)])]
        possible.sort(key=lambda each: self._detour(each, each.index(slot)))
        outcomes = filter(None, (self.with_room_for(each, slot) for each in possible[:_CROWDING_POSITIONS]))
        return min(outcomes, key=lambda outcome: sum(each.priority[-1] + 0.1 for each in outcome.lost), default=None)

    def with_room_for(self, order: list[Slot], slot: Slot | None) -> Arrangement | None:
        """None if more would have to give way than stops that nobody asked for."""
        if squeezed := self.squeezed(order, slot):
            return Arrangement(squeezed, [])
        essential = {each for each in order if each is slot or not may_go(each)}
        if not self.fits([each for each in order if each in essential]):
            return None
        return Arrangement(*salvage(order, self.fits, essential=essential))

    def settled(self, order: list[Slot], anywhere: bool = False) -> Arrangement:
        """As much of an order as fits. A pinned stop that cannot be reached in time is let go of its time."""
        if self.fits(order):
            return Arrangement(order, [])
        order = [self._unpinned(slot) if slot.pinned and not self.fits([slot]) else slot for slot in order]
        order = list(map(self._cut_short, order))
        best = Arrangement(*salvage(order, self.fits, anywhere))
        for share in _SHARED_STAYS:  # must-sees that each fit alone share the time
            if not any(map(_is_must_see, best.lost)):
                break
            shorter = [
                self._cut_to(slot, round(share * slot.minutes)) if _is_must_see(slot) else slot for slot in order
            ]
            outcome = Arrangement(*salvage(shorter, self.fits, anywhere))
            best = min(best, outcome, key=lambda each: sum(map(_is_must_see, each.lost)))
        return best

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

    def _shortest(self, slot: Slot) -> float:
        place, destination = slot.candidate.place if slot.candidate else None, self.draft.destination
        if place is None or destination.places.dwell_minutes[place] > 0:  # a tour or a show takes what it takes
            return slot.minutes
        return _LEAST_STAY * destination.usual_minutes(place)

    def _cut_short(self, slot: Slot) -> Slot:
        """Half a visit to a place that the traveller asked for is better than none."""
        if not slot.candidate or slot.candidate.need == Need.OFFERED or slot.is_fixed or self.fits([slot]):
            return slot
        shorter = (self._cut_to(slot, minutes) for minutes in range(slot.minutes - 10, self._half(slot) - 1, -10))
        return next((each for each in shorter if self.fits([each])), slot)

    def _cut_to(self, slot: Slot, minutes: int) -> Slot:
        if not slot.candidate or (minutes := max(minutes, self._half(slot))) >= slot.minutes:
            return slot
        return replace(slot, minutes=minutes, openings=self.openings(slot.candidate, minutes, slot.meal))

    def _half(self, slot: Slot) -> int:
        return int(self._shortest(slot) / _LEAST_STAY / 2)

    def _unpinned(self, slot: Slot) -> Slot:
        if slot.candidate is None or slot.candidate.need == Need.BOOKED or slot.done:
            return slot
        self.draft.problems.append(say("pin_lost", place=label(slot.candidate)))
        slot.candidate.need = max(slot.candidate.need, Need.MUST)
        return replace(slot, pinned=False, openings=self.openings(slot.candidate, slot.minutes, slot.meal))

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


def may_go(slot: Slot) -> bool:
    """Whether it gives way to what the traveller asks for."""
    return not (slot.is_fixed or slot.meal or (slot.candidate and slot.candidate.need > Need.OFFERED))


def _is_must_see(slot: Slot) -> bool:
    """One whose time is not set."""
    return slot.candidate is not None and slot.candidate.need == Need.MUST and not slot.is_fixed


def _travel(schedule: Schedule) -> int:
    return schedule.home.minutes + sum(each.hop.minutes for each in schedule.timed if each.hop)


def _shift(schedule: Schedule, but: int | None = None) -> int:
    """The minutes by which slots begin at another time than they did."""
    moved = ((each.begin, each.slot.wanted) for at, each in enumerate(schedule.timed) if at != but)
    return sum(abs(begin - wanted) for begin, wanted in moved if wanted is not None)
