"""What is left of one day, as slots that can be put in another order and timed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from nextstop.planning.asking import candidate_of_stop
from nextstop.planning.candidates import BREAK_MINUTES, Candidate, Windows
from nextstop.planning.days import Outing
from nextstop.planning.editing.draft import PlanDraft
from nextstop.planning.itinerary import Day, Resumed, Stop
from nextstop.planning.journeys import Journeys
from nextstop.planning.resuming import after, past_of
from nextstop.planning.timing import Opening, Schedule, Slot, slot_of_passage, timed

LATE_MEAL_MINUTES = 60  # by which a meal may leave its time, where the traveller's own choice puts it there


class DayLeft:
    def __init__(
        self,
        draft: PlanDraft,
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
        self._sets_off, self._way_made = self._set_off(), self._way_before_break()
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

    def at_once(self, slots: Iterable[Slot]) -> list[Slot]:
        """So that each begins as early as it can, and a meal before its time only if that is the way to fit it in."""
        mealtimes = {meal: self.meal_times(meal)[0] for meal in self.draft.trip.meals}
        return [replace(slot, wanted=mealtimes.get(slot.meal or "")) for slot in slots]

    def fits(self, order: Sequence[Slot]) -> Schedule | None:
        return timed(self._outing(order), order, self.journeys)

    def _slots_ahead(self) -> list[Slot]:
        day, past, minute, slots = self._day, self.past, self.clock.whole_minute, []
        behind = {stop.place_id for stop in past.stops}
        for stop in (stop for stop in day.stops if stop.place_id not in behind):
            candidate, begin = candidate_of_stop(stop, self.draft.destination), minute(stop.arrive)
            if not stop.done and day.resumed and minute(stop.leave) <= minute(day.resumed.at):
                # Going on cut it short, as it was ticked off then.
                candidate.minutes = max(candidate.minutes, self._usual_minutes(candidate))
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

    def _usual_minutes(self, candidate: Candidate) -> int:
        place = candidate.place
        return candidate.kind.minutes if place is None else self.draft.destination.usual_minutes(place)

    def _break(self, meal: str, wanted: int | None = None) -> Slot:
        first, last = self.meal_times(meal, self._leeway) if meal in self.draft.trip.meals else (wanted or 0,) * 2
        if wanted is not None:
            first, last = min(first, wanted), max(last, wanted)
        return Slot((Opening(max(first, self.now), last),), BREAK_MINUTES, meal=meal, wanted=wanted)

    def _outing(self, order: Sequence[Slot]) -> Outing:
        """The day lengthens for a first or last stop with a set time. Whoever is on their way need not start again."""
        rest, has_begun = self._rest, self.past.stops or self.past.breaks or self.past.booked_journeys
        first = self._bounds[0] if order and order[0].is_fixed and not (has_begun or self.past.resumed) else rest.first
        on_course = _course(order) == self._course
        since = min(self.now, self._sets_off) if on_course else self.now
        last = max(self._bounds[1], self.hours.last) if order and order[-1].is_fixed else self.hours.last
        return replace(rest, first=max(first, since), last=last, way_made=self._way_made if on_course else None)

    def _set_off(self) -> int:
        """When the traveller was to leave for what comes next."""
        if not self.slots:
            return self.clock.whole_minute(self._day.back) - self._day.travel_minutes_back
        return min([self.slots[0].wanted or 0, *(leaves for leaves, _ in self._next_ways())])

    def _way_before_break(self) -> tuple[int, int] | None:
        """The way to what comes next, if the traveller went it first and is taking a break there."""
        breaks = [self.clock.whole_minute(pause.begin) for pause in self.past.breaks]
        return next((way for way in self._next_ways() if any(way[1] <= begin for begin in breaks)), None)

    def _next_ways(self) -> list[tuple[int, int]]:
        """The minutes of leaving for the next stop and the next booked journey, and of arriving."""
        day, past, clock = self._day, self.past, self.clock
        ways = [each.legs for each in day.stops[len(past.stops) :][:1]]
        ways += [each.legs for each in day.booked_journeys[len(past.booked_journeys) :][:1]]
        return [(int(clock.minute(legs[0].depart)), clock.whole_minute(legs[-1].arrive)) for legs in ways if legs]

    def _is_gone(self, candidate: Candidate) -> bool:
        return candidate.place is not None and bool(self.draft.destination.places.closed[candidate.place])


def _course(order: Sequence[Slot]) -> list[object]:
    """What comes next, up to the first slot that has a place."""
    course: list[object] = []
    for slot in order:
        course.append(slot.spot or slot.meal)
        if slot.spot:
            break
    return course
