"""From a request to an itinerary."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial
from statistics import mean
from time import perf_counter
from typing import NamedTuple

import numpy as np

from nextstop.core.arguments import several
from nextstop.core.arrays import Mask
from nextstop.core.context import Context
from nextstop.core.kinds import SIGHT, Role
from nextstop.core.progress import Progress, silent
from nextstop.messages import say
from nextstop.planning.asking import asked_for, candidate_of_stop
from nextstop.planning.candidates import Candidate, Need, Windows
from nextstop.planning.days import Outing
from nextstop.planning.destination import Destination
from nextstop.planning.itinerary import Day, Itinerary, Skipped, Stop
from nextstop.planning.journeys import Journeys
from nextstop.planning.notes import notes_on
from nextstop.planning.options import Option, options_of, problem_of
from nextstop.planning.pacing import Pacing
from nextstop.planning.reading import localised
from nextstop.planning.request import PlanRequest
from nextstop.planning.resuming import SoFar
from nextstop.planning.scheduling import day_of, day_over
from nextstop.planning.shortlist import draw_shortlist
from nextstop.planning.skipping import Skipping
from nextstop.planning.solver.problem import Problem
from nextstop.planning.solver.retiming import retimed
from nextstop.planning.solver.search import BACKSTOP_SECONDS, Solved, solve
from nextstop.planning.steadying import steadied
from nextstop.planning.timing import Opening, Slot, salvage, slot_of_passage, timed, timed_anyway, without_morning_wait
from nextstop.planning.trip import Trip, trip_of

_POOR_STARS = 2
_SOLVING_SHARE = 0.97  # of a time limit; the rest is for writing the plan


class Planned(NamedTuple):
    itinerary: Itinerary  # in English, with local names
    shown: Itinerary  # in the language that was asked for
    offered: list[Candidate]  # the places that it was chosen from, which edits choose from too


class _Tours(NamedTuple):
    options: list[list[Option]]  # of each outing
    free: list[bool]  # whether each is left empty on purpose
    cut_short: bool


def plan(
    request: PlanRequest,
    destination: Destination,
    began: float,
    progress: Progress = silent,
    so_far: SoFar | None = None,
) -> Planned:
    """A time limit counts from `began`, by `perf_counter`."""
    ids, visited = destination.places.ids, several(request.visited)
    history = destination.context(request.user, visited).history["place"].tolist()
    trip = trip_of(request, destination, set(history), so_far)
    held = {_held(stop, destination): stop for stop in (so_far.held if so_far else ())}
    done = {stop.place_id for day in trip.behind.values() for stop in day.stops}
    done |= {candidate.place_id for candidate in held} | (so_far.settled if so_far else set())
    if request.now is not None or request.here is not None:
        done |= {ids[place] for place in history[len(history) - len(visited) :]}
    asked = asked_for(trip, destination, set(history), done)
    wanted = [*held, *asked.candidates]
    liked = [ids[place] for place in asked.bookmarked]
    context = destination.context(request.user, visited + liked, revisits=request.revisits)
    windows = Windows(trip, destination)
    barred = _barred(trip, destination, done) | _disliked(trip, destination, context)
    offered = draw_shortlist(trip, destination, context, windows, wanted, barred)
    journeys = Journeys([*wanted, *offered.candidates, *offered.top], trip)
    deadline = None if request.time_limit is None else began + _SOLVING_SHARE * request.time_limit
    options = options_of(wanted + offered.candidates, offered.anchors, windows, journeys)
    in_turn = _in_turn(asked.candidates, trip) if request.ordered else []
    tours = _tours(
        options, in_turn, trip, journeys, deadline, partial(solve, seed=int(request.seed), progress=progress)
    )
    days = [_day(day, tours, held, trip, windows, journeys) for day in trip.days]
    in_plan = {stop.place_id for day in days for stop in day.stops}
    planned = [candidate for candidate in wanted + offered.candidates if candidate.place_id in in_plan]
    kinds, skipping = Counter(candidate.kind for candidate in planned), Skipping(trip, destination, windows, journeys)
    skipped = [replace(each, asked=True) for each in asked.skipped] + [
        Skipped(each.place_id, skipping.reason(each, kinds[each.kind]), each.name, each.need > Need.OFFERED)
        for each in wanted + offered.top
        if each.place_id not in in_plan
    ]
    notes = notes_on(days, trip, destination, offered, journeys, planned)
    if not trip.behind and request.now is None and days[0].date < datetime.now(destination.zone).date():
        notes.append(say("in_the_past", day=str(days[0].date)))
    if tours.cut_short:
        notes.append(say("search_stopped", seconds=BACKSTOP_SECONDS))
    itinerary = Itinerary(days, skipped, notes, destination.zone.key)
    shown = localised(itinerary, request.lang, destination.recommender.lookup.localiser)
    return Planned(itinerary, shown, offered.candidates)


def _held(stop: Stop, destination: Destination) -> Candidate:
    """To the solver, a pinned stop is a booking."""
    return replace(candidate_of_stop(stop, destination), need=Need.BOOKED, booked=stop.arrive)


def _barred(trip: Trip, destination: Destination, done: set[str]) -> Mask:
    """Not to be offered. Nor is an unlisted place, even to someone who has been there."""
    barred = ~destination.places.listed | destination.over
    barred[trip.avoid] = True
    barred[[place for place in map(destination.places.ids.find, done) if place is not None]] = True
    return barred


def _disliked(trip: Trip, destination: Destination, context: Context) -> Mask:
    """Sights of a kind that the visitor keeps rating poorly. A low score would not do, as a day with room takes any."""
    stars = defaultdict(list)
    for place, rating in zip(context.history["place"].tolist(), context.history["rating"].tolist(), strict=True):
        if rating > 0 and (kind := destination.kinds[place]).role == Role.SIGHT and kind != SIGHT:
            stars[kind].append(rating)
    kinds = [kind for kind, given in stars.items() if len(given) > 1 and mean(given) <= _POOR_STARS]
    return destination.places.of_kinds([] if trip.categories or trip.like else kinds)


def _in_turn(asked: list[Candidate], trip: Trip) -> list[Candidate]:
    """The must-sees as they were given, and then the bookmarks."""
    must = sorted(
        (each for each in asked if each.place in trip.must), key=lambda each: trip.must.index(each.place or 0)
    )
    return must + [each for each in asked if each.need == Need.BOOKMARKED]


def _tours(
    options: dict[Option, list[int]],
    in_turn: list[Candidate],
    trip: Trip,
    journeys: Journeys,
    deadline: float | None,
    search: Callable[..., Solved],
) -> _Tours:
    def solved_within_half(problem: Problem) -> Solved:
        return search(problem, deadline=None if deadline is None else (perf_counter() + deadline) / 2)

    numbered, problem = list(options), problem_of(options, trip, journeys)
    if turns := {candidate: turn for turn, candidate in enumerate(in_turn, 1)}:
        turn = [0 if option.is_break else turns.get(option.candidate, 0) for option in numbered]
        problem = problem._replace(turn=np.array(turn, np.int64))
    pacing, free = Pacing(problem, numbered, trip), [False] * len(trip.outings)
    if trip.kept:
        solved = search(steadied(problem, numbered, trip), deadline=deadline)
    elif not pacing.is_thin:
        solved = search(problem, deadline=deadline)
    else:
        solved = solved_within_half(problem)
        for tighter, left_free in pacing.tighter(solved.tours):
            if pacing.loses_nothing((fuller := solved_within_half(tighter)).tours, solved.tours):
                solved, free = Solved(fuller.tours, solved.cut_short or fuller.cut_short), left_free.tolist()
                break
    tours = solved.tours
    if journeys.timetabled and not trip.kept:
        tours = retimed(problem, tours, partial(_minutes_under_way, numbered, trip, journeys))
    return _Tours([[numbered[number] for number in tour] for tour in tours], free, solved.cut_short)


def _minutes_under_way(options: list[Option], trip: Trip, journeys: Journeys, part: int, tour: list[int]) -> int | None:
    outing = trip.outings[part]
    if (schedule := timed(outing, [_slot(options[number], None, trip) for number in tour], journeys)) is None:
        return None
    hops = [(each.hop, each.free) for each in schedule.timed if each.hop] + [(schedule.home, schedule.free)]
    return sum(journeys.reach(hop, outing.clock, free)[0] - free for hop, free in hops)


def _day(
    day: Outing, tours: _Tours, held: dict[Candidate, Stop], trip: Trip, windows: Windows, journeys: Journeys
) -> Day:
    """The solver goes by typical travel times. Where the real ones leave no room for a stop, it is left out."""
    past = trip.behind.get(day.clock.date)
    if not day.minutes:
        return past or day_over(day)
    parts = [number for number, outing in enumerate(trip.outings) if outing.clock == day.clock]
    slots = []
    for part, passage in zip(parts, [*day.passages, None], strict=True):
        slots += [_slot(option, held.get(option.candidate), trip) for option in tours.options[part]]
        slots += [slot_of_passage(passage, day.clock)] if passage else []
    slots = salvage(slots, partial(timed, day, journeys=journeys))[0]
    if not any(slot.candidate for slot in slots):
        slots = [slot for slot in slots if slot.passage]
    if all(tours.free[part] for part in parts):
        day = replace(day, notes=(*day.notes, say("left_free")))
    schedule = timed(day, slots, journeys)
    schedule = without_morning_wait(day, schedule, journeys) if schedule else timed_anyway(day, slots, journeys)
    return day_of(day, schedule, [meal for part in parts for meal in windows.meals[part]], trip, journeys, past)


def _slot(option: Option, held: Stop | None, trip: Trip) -> Slot:
    candidate, window, is_break = option
    opening = (Opening(window.opens, window.latest, window.sure),)
    if is_break:
        return Slot(opening, window.minutes, meal=window.meal)
    pinned, done = (held.pinned, held.done) if held else (candidate.need == Need.BOOKED, False)
    return Slot(opening, window.minutes, candidate, meal=window.meal, rest=trip.pace.rest, pinned=pinned, done=done)
