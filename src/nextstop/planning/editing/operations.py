"""What a traveller can do to a saved plan. Each operation alters as little as it can, or raises `Refusal`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import time
from functools import partial

import numpy as np

from nextstop.core.arguments import check_number, several
from nextstop.core.errors import RequestError
from nextstop.core.kinds import Role
from nextstop.geo.distance import distance_km
from nextstop.geo.hours import DAY_MINUTES
from nextstop.messages import say
from nextstop.places.caveats import caveats
from nextstop.planning.asking import candidate_for, candidate_of_stop, unfit
from nextstop.planning.candidates import Candidate, Need
from nextstop.planning.days import END_OF_NIGHT, wall_minutes
from nextstop.planning.editing.day_edit import DayEdit
from nextstop.planning.editing.day_left import LATE_MEAL_MINUTES
from nextstop.planning.editing.draft import PlanDraft, Refusal, label
from nextstop.planning.itinerary import Stop
from nextstop.planning.resuming import has_begun
from nextstop.planning.timing import Slot
from nextstop.planning.trip import booked_minutes

_LONGEST_STAY = 12 * 60


def remove(draft: PlanDraft, stop: str) -> None:
    """Take a stop out. The others keep their times, and a meal's time is left free."""
    number, found = _ahead(draft, stop)
    draft.reject(found.place_id)
    take_out(DayEdit(draft, number), found, out=False)


def swap(draft: PlanDraft, stop: str, place: str | None = None) -> None:
    """Put another place in a stop's slot: the one named, or else the best that fits."""
    number, found = _ahead(draft, stop)
    edit = DayEdit(draft, number)
    if (old := edit.slot_of(found)) is None:
        raise Refusal("nothing_to_swap", place=label(found))
    draft.reject(found.place_id)
    if place is None:
        if (order := edit.replaced(edit.slots, old)) is None:
            raise Refusal("nothing_to_swap", place=label(found))
        return edit.commit(order)
    candidate = _newcomer(draft, place)
    edit.include([candidate])
    new = replace(edit.new_slot(candidate, old.meal if candidate.role == Role.MEAL else None), wanted=old.wanted)
    if (order := edit.squeezed([new if slot is old else slot for slot in edit.slots])) is None:
        raise Refusal("does_not_fit" if new.openings else "not_open_then", place=label(candidate))
    return edit.commit(order)


def add(
    draft: PlanDraft, place: str, day: object = None, at: time | str | None = None, minutes: int | None = None
) -> None:
    """Fit a place in: on the day and at the time given, or else where it costs least. A set time is pinned."""
    if minutes is not None:
        check_number(minutes, "minutes", 1, _LONGEST_STAY, whole=True)
    if at is not None and day is None and len(draft.dates) > 1:
        raise RequestError("`at` is a time of day. Say which `day` is meant, by its number or its date.")
    candidate = _newcomer(draft, place)
    if at is not None and candidate.place is not None:
        candidate.minutes = booked_minutes(candidate.place, draft.destination)
    days = range(len(draft.dates)) if day is None else [draft.day_number(day)]
    _fit_in(draft, candidate, sorted(days, key=partial(_km_from_day, draft, candidate)), at, minutes)


def move(draft: PlanDraft, stop: str, day: object = None, at: time | str | None = None) -> None:
    """Take a stop to another day, to a set time, or both. A set time is pinned."""
    if day is None and at is None:
        raise RequestError("Say where the stop moves to: a `day`, a time as `at`, or both.")
    origin, found = _ahead(draft, stop)
    target, candidate = origin if day is None else draft.day_number(day), candidate_of_stop(found, draft.destination)
    if candidate.need == Need.BOOKED and at is None:
        raise Refusal("is_booked", place=label(found))
    if target == origin and at is None:
        return
    candidate.need = max(candidate.need, Need.BOOKMARKED)  # the traveller's choice outweighs what is sensible
    _fit_in(draft, candidate, [target], at, candidate.minutes, found.meal if target == origin else None)
    if candidate.need == Need.BOOKED:
        moved = next(each for each in draft.day(target).stops if each.place_id == found.place_id)
        draft.rebook(found.place_id, moved.arrive, moved.minutes)
    if target != origin:
        take_out(DayEdit(draft, origin), found)


def reorder(draft: PlanDraft, order: Iterable[str]) -> None:
    """Let some stops of a day take each other's turns, in the order given."""
    found = [_ahead(draft, each) for each in several(order)]
    if len({number for number, _ in found}) != 1 or len({stop.place_id for _, stop in found}) < max(2, len(found)):
        raise RequestError("`order` names two or more stops of one day, each once.")
    edit = DayEdit(draft, found[0][0], lenient=True)
    named = [slot for _, stop in found if (slot := edit.slot_of(stop))]
    turns = iter(named)
    slots = [next(turns) if slot in named else slot for slot in edit.slots]
    if not (moved := [at for at, slot in enumerate(slots) if slot is not edit.slots[at]]):
        return None
    slots[moved[0] : moved[-1] + 1] = edit.at_once(slots[moved[0] : moved[-1] + 1])
    if moved[0] == 0:  # the day need not set out earlier than it did
        slots[0] = replace(slots[0], wanted=edit.slots[0].wanted)
    if fitting := edit.squeezed(slots):
        return edit.commit(fitting)
    stops = [slot for slot in slots if slot.spot]  # free time for a meal can go elsewhere
    if not edit.fits(stops) or len(fed := edit.with_meals(stops, out=False)) < len(slots):
        raise Refusal("order_does_not_fit")
    return edit.commit(fed)


def stay(draft: PlanDraft, stop: str, minutes: int) -> None:
    """Make a visit longer or shorter, even one that is under way."""
    check_number(minutes, "minutes", 1, _LONGEST_STAY, whole=True)
    number, found = draft.find(stop)
    edit, candidate = DayEdit(draft, number), candidate_of_stop(found, draft.destination)
    begin = edit.clock.whole_minute(found.arrive)
    if has_begun(found, draft.now):
        if found.leave.timestamp() <= draft.now.timestamp() or begin + minutes < edit.now:
            raise Refusal("is_past", place=label(found))
        if not edit.exactly(candidate, minutes, begin):
            raise Refusal("closes_before", place=label(found), minutes=minutes)
        longer = replace(found, leave=edit.clock.moment(begin + minutes))
        past = replace(edit.past, stops=[longer if each is found else each for each in edit.past.stops])
        edit = DayEdit(draft, number, past)
        outcome = edit.with_room_for(edit.slots, None)
    else:
        openings = edit.exactly(candidate, minutes, begin)
        openings += () if found.pinned or found.done else edit.openings(candidate, minutes, found.meal)
        if not openings or (old := edit.slot_of(found)) is None:
            raise Refusal("closes_before", place=label(found), minutes=minutes)
        new = replace(old, minutes=minutes, openings=openings)
        outcome = edit.with_room_for([new if slot is old else slot for slot in edit.slots], new)
    if outcome is None:
        raise Refusal("stay_does_not_fit", place=label(found), minutes=minutes)
    edit.commit(*outcome)
    if candidate.need == Need.BOOKED:
        draft.rebook(found.place_id, found.arrive, minutes)


def pin(draft: PlanDraft, stop: str) -> None:
    """Hold a stop to its day and time."""
    mark(draft, *_ahead(draft, stop), pinned=True)


def unpin(draft: PlanDraft, stop: str) -> None:
    number, found = _ahead(draft, stop)
    if candidate_of_stop(found, draft.destination).need == Need.BOOKED:
        raise Refusal("is_booked", place=label(found))
    mark(draft, number, found, pinned=False)


def hours(draft: PlanDraft, day: object, from_: time | str | None = None, until: time | str | None = None) -> None:
    """Change when one day starts or ends. A longer day gains stops at its end."""
    given = {
        name: wall_minutes(value, name) for name, value in (("from", from_), ("until", until)) if value is not None
    }
    if not given:
        raise RequestError("Say which of the day's hours change: `from`, `until` or both.")
    if draft.is_over(number := draft.day_number(day)):
        raise Refusal("day_has_passed", day=number + 1)
    old_first, old_last = draft.hours_asked(number)
    draft.set_hours(number, {name: f"{minute // 60:02}:{minute % 60:02}" for name, minute in given.items()})
    first, last = draft.hours_asked(number)
    edit = DayEdit(draft, number, hours=(first, last))
    if edit.is_finished and last <= old_last:
        return
    order, lost = edit.settled(edit.at_once(edit.slots) if first < old_first and edit.now < first else edit.slots)
    if last - first > old_last - old_first and (order or edit.past.stops):
        order = edit.topped_up(edit.with_meals(order))
    if order or not edit.is_finished:
        edit.commit(order, lost, "day_too_short")


def mark(draft: PlanDraft, number: int, stop: Stop, **marks: bool) -> None:
    day = draft.day(number)
    draft.set_day(number, replace(day, stops=[replace(each, **marks) if each is stop else each for each in day.stops]))  # type: ignore[arg-type]


def take_out(edit: DayEdit, stop: Stop, out: bool = True) -> None:
    """With `out`, a meal that is taken out is made up for at another restaurant."""
    edit.forget(stop)
    edit.commit(*edit.settled(edit.slots), out=out)


def _ahead(draft: PlanDraft, stop: str) -> tuple[int, Stop]:
    number, found = draft.find(stop)
    if has_begun(found, draft.now):
        raise Refusal("is_past", place=label(found))
    return number, found


def _newcomer(draft: PlanDraft, id_or_name: str) -> Candidate:
    destination = draft.destination
    candidate = candidate_for(place := destination.place(id_or_name), destination)
    if candidate.place_id in draft.planned():
        raise Refusal("already_planned", place=label(candidate), day=draft.find(candidate.place_id).day + 1)
    if cause := unfit(candidate, destination, draft.known()):
        raise Refusal("cannot_be_planned", place=cause.name or cause.place_id, cause=cause.why)
    candidate.need, candidate.why = Need.MUST, [say("added"), *caveats(destination.places, place)]
    draft.want(candidate.place_id)
    return candidate


def _fit_in(
    draft: PlanDraft, candidate: Candidate, days: list[int], at: object, minutes: int | None, meal: str | None = None
) -> None:
    """On the first of the days that has room, or else on the first where other stops can give way."""
    if not (ahead := [number for number in days if not draft.is_over(number)]):
        raise Refusal("day_has_passed", day=days[-1] + 1)
    tried: list[tuple[DayEdit, list[Slot], Slot]] = []
    for number in ahead:
        edit = DayEdit(draft, number)
        edit.forget(candidate)
        edit.include([candidate])
        for order, slot in _ways_in(edit, candidate, None if at is None else _minute(edit, at), minutes, meal):
            if longer := edit.inserted(order, slot):
                return edit.commit(longer)
            tried.append((edit, order, slot))
            if slot.meal and (outcome := edit.crowded_in(order, slot)):  # a restaurant is for a meal, if it can be
                return edit.commit(*outcome)
    for edit, order, slot in tried:
        if outcome := edit.crowded_in(order, slot):
            return edit.commit(*outcome)
    raise Refusal("does_not_fit" if tried else "not_open_then", place=label(candidate))


def _ways_in(
    edit: DayEdit, candidate: Candidate, at: int | None, minutes: int | None, own_meal: str | None
) -> Iterator[tuple[list[Slot], Slot]]:
    """A slot for a place, with the order that it would join. A restaurant takes over a meal that nobody asked for."""
    meals: list[str | None] = [own_meal] if own_meal else [None]
    if candidate.kind.role == Role.MEAL and at is None:
        meals[:0] = edit.meals_due()
    elif candidate.kind.role == Role.MEAL and at is not None:
        times = {meal: edit.meal_times(meal, LATE_MEAL_MINUTES) for meal in edit.draft.trip.meals}
        meals[:0] = [meal for meal, (first, last) in times.items() if first <= at <= last and not edit.has_eaten(meal)]
    for meal in dict.fromkeys(meals):
        rivals = [slot for slot in edit.slots if meal and slot.meal == meal]
        is_free = not any(slot.is_fixed or (slot.candidate and slot.candidate.need > Need.OFFERED) for slot in rivals)
        if is_free and (slot := edit.new_slot(candidate, meal, minutes, at)).openings:
            yield [each for each in edit.slots if each not in rivals], slot


def _minute(edit: DayEdit, at: object) -> int:
    wall = wall_minutes(at, "at")
    is_night = wall < END_OF_NIGHT and edit.clock.earliest(wall) < edit.hours.first - END_OF_NIGHT
    if (minute := edit.clock.earliest(wall + DAY_MINUTES * is_night)) < edit.now:
        raise Refusal("time_has_passed", at=edit.clock.moment(minute).isoformat())
    return minute


def _km_from_day(draft: PlanDraft, candidate: Candidate, number: int) -> float:
    day = draft.plan["days"][number]
    spots = day["stops"] or [day["start"]]
    lat, lon = np.array([(spot["lat"], spot["lon"]) for spot in spots]).T
    return float(distance_km(candidate.lat, candidate.lon, lat, lon).min())
