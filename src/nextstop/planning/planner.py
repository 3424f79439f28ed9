"""From a request to an itinerary."""

from collections import Counter
from functools import partial
from time import perf_counter

from nextstop.core.arguments import several
from nextstop.core.arrays import Mask
from nextstop.geo.travel import travel_path
from nextstop.messages import say
from nextstop.planning.asking import asked_for
from nextstop.planning.candidates import Candidate, Windows
from nextstop.planning.destination import Destination
from nextstop.planning.editing.steadying import steadied
from nextstop.planning.itinerary import Itinerary, Skipped
from nextstop.planning.journeys import Journeys
from nextstop.planning.notes import notes_on
from nextstop.planning.options import Option, evened, options_of, problem_of
from nextstop.planning.request import PlanRequest
from nextstop.planning.scheduling import day_of
from nextstop.planning.shortlist import draw_shortlist
from nextstop.planning.skipping import Skipping
from nextstop.planning.solver.search import BACKSTOP_SECONDS, solve
from nextstop.planning.trip import Trip, trip_of

_SOLVING_SHARE = 0.97  # of a time limit; the rest is for writing the plan


def plan(request: PlanRequest, destination: Destination, began: float) -> Itinerary:
    """A time limit counts from `began`, by `perf_counter`."""
    ids, visited = destination.places.ids, several(request.visited)
    history = destination.context(request.user, visited).history["place"].tolist()
    trip = trip_of(request, destination, set(history))
    done = {stop.place_id for day in trip.behind.values() for stop in day.stops}
    if request.now is not None or request.here is not None:
        done |= {ids[place] for place in history[len(history) - len(visited) :]}
    asked = asked_for(trip, destination, set(history), done)
    liked = [ids[place] for place in asked.bookmarked]
    context = destination.context(request.user, visited + liked, revisits=request.revisits)
    windows = Windows(trip, destination)
    offered = draw_shortlist(trip, destination, context, windows, asked.candidates, _barred(trip, destination, done))
    candidates = asked.candidates + offered.candidates
    journeys = Journeys(candidates + offered.top, trip, destination)
    deadline = None if request.time_limit is None else began + _SOLVING_SHARE * request.time_limit
    options = options_of(candidates, offered.anchors, windows, journeys)
    tours, cut_short = _tours(options, trip, journeys, int(request.seed), deadline)
    days = [
        day_of(outing, tour, list(meals), trip, journeys)
        for outing, tour, meals in zip(trip.outings, tours, windows.meals, strict=True)
    ]
    planned = [option.candidate for tour in tours for option in tour if not option.is_break]
    kinds, skipping = Counter(candidate.kind for candidate in planned), Skipping(trip, destination, windows, journeys)
    left_out = [candidate for candidate in asked.candidates + offered.top if candidate not in planned]
    skipped = [
        Skipped(candidate.place_id, skipping.reason(candidate, kinds[candidate.kind]), candidate.name)
        for candidate in left_out
    ]
    notes = notes_on(days, trip, destination, offered, journeys, planned)
    if cut_short:
        notes.append(say("search_stopped", seconds=BACKSTOP_SECONDS))
    draw = partial(travel_path, mode=trip.mode, streets=destination.streets)
    return Itinerary(days, asked.skipped + skipped, notes, destination.zone.key, draw)


def _barred(trip: Trip, destination: Destination, done: set[str]) -> Mask:
    """Not to be offered. Nor is an unlisted place, even to someone who has been there."""
    barred = ~destination.places.listed | destination.over
    barred[trip.avoid] = True
    barred[[place for place in map(destination.places.ids.find, done) if place is not None]] = True
    return barred


def _tours(
    options: dict[Option, list[int]], trip: Trip, journeys: Journeys, seed: int, deadline: float | None
) -> tuple[list[list[Option]], bool]:
    """The options of each day. Few sights are shared out among the days, unless that loses something."""
    numbered, problem = list(options), problem_of(options, trip, journeys)
    problem, even = (
        (steadied(problem, numbered, trip), None) if trip.kept else (problem, evened(problem, numbered, trip))
    )
    halfway = deadline if deadline is None or even is None else (perf_counter() + deadline) / 2
    tours, cut_short = solve(problem, seed, halfway)
    if even is not None:
        shared = solve(even, seed, deadline)

        def wanted(tours: list[list[int]]) -> set[Candidate]:
            return {
                each.candidate
                for tour in tours
                for n in tour
                if (each := numbered[n]).candidate.need and not each.is_break
            }

        prizes = [sum(int(problem.prize[tour].sum()) for tour in each) for each in (shared.tours, tours)]
        if wanted(shared.tours) >= wanted(tours) and prizes[0] >= 0.97 * prizes[1]:
            tours, cut_short = shared.tours, cut_short or shared.cut_short
    return [[numbered[number] for number in tour] for tour in tours], cut_short
