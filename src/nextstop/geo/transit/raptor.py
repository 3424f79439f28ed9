"""Earliest arrivals, round by round: each round allows one more ride.

After Delling, Pajor and Werneck, "Round-Based Public Transit Routing". Times are whole seconds.
"""

from typing import NamedTuple, Self

import numpy as np
from numba import njit

from nextstop.core.arrays import Ints, Mask
from nextstop.geo.transit.feed import ALIGHTS, BOARDS

MOST_RIDES = 5
NEVER = 2**30
# Riding must save this many seconds over walking, and each change this many more.
WORTH_A_RIDE, WORTH_A_CHANGE = 180, 120
_kernel = njit(cache=True, nogil=True)


class TransitNetwork(NamedTuple):
    """The patterns of all feeds, numbered through."""

    call_starts: Ints  # by pattern
    stop: Ints  # by call, like the next two
    rules: Ints
    pattern: Ints
    boarding_starts: Ints  # by stop
    boardings: Ints  # the calls at which one can board there
    arrive: Ints  # see `Timings`
    depart: Ints


class Links(NamedTuple):
    """Walks out of each of some points: those of point i are from starts[i] to starts[i + 1]."""

    starts: Ints
    other: Ints
    seconds: Ints

    @classmethod
    def of(cls, count: int, origin: Ints, other: Ints, seconds: Ints) -> Self:
        order = np.argsort(origin, kind="stable")
        starts = np.append(0, np.bincount(origin, minlength=count).cumsum())
        return cls(*(each.astype(np.int32) for each in (starts, other[order], seconds[order])))

    def origins(self) -> Ints:
        return np.arange(len(self.starts) - 1).repeat(np.diff(self.starts))


class DayRuns(NamedTuple):
    """The runs around one date. Those of a pattern are in lanes, within which none overtakes another."""

    lane_starts: Ints  # by pattern
    run_starts: Ints  # by lane
    start: Ints  # by run, like the next
    timing: Ints


class Labels(NamedTuple):
    """What a search found. Rows are by the number of rides taken, and columns by stop or by target."""

    reached: Ints  # when each target is reached, if that is sooner than with fewer rides
    last_stop: Ints  # from which it is walked to
    run: Ints  # the ride to each stop, and the calls at which it is boarded and left
    boarded: Ints
    left: Ints
    walked_from: Ints  # the stop from which one changes to each

    @classmethod
    def empty(cls, stops: int, targets: int) -> Self:
        return cls(*(np.empty((MOST_RIDES + 1, size), np.int32) for size in (targets, targets, *[stops] * 4)))


@_kernel
def into_lanes(network: TransitNetwork, pattern: Ints, start: Ints, timing: Ints) -> Ints:
    """A lane for each run, numbered through. The runs are sorted by pattern, and then by their first departure."""
    lane, newest = np.empty(len(pattern), np.int32), np.empty(len(pattern), np.int32)
    first_lane = lanes = 0
    for run in range(len(pattern)):
        if run and pattern[run] != pattern[run - 1]:
            first_lane = lanes
        chosen = first_lane
        while chosen < lanes:
            ahead, overtakes = newest[chosen], False
            if timing[run] != timing[ahead]:
                for call in range(network.call_starts[pattern[run] + 1] - network.call_starts[pattern[run]]):
                    own, other, lead = timing[run] + call, timing[ahead] + call, start[run] - start[ahead]
                    overtakes |= lead + network.arrive[own] < network.arrive[other]
                    overtakes |= lead + network.depart[own] < network.depart[other]
            if not overtakes:
                break
            chosen += 1
        lane[run], newest[chosen], lanes = chosen, run, max(lanes, chosen + 1)
    return lane


@_kernel
def search(
    network: TransitNetwork,
    service: DayRuns,
    changes: Links,
    access: Links,
    egress: Links,
    origin: int,
    leave: int,
    on_foot: Ints,
    labels: Labels,
) -> None:
    """From one origin of `access` to every target of `egress`, whose links lead from stops.

    `on_foot` has the seconds that it takes to walk to each target. No later arrival is looked for.
    """
    stops, patterns = len(changes.starts) - 1, len(network.call_starts) - 1
    arrival, ready = np.full(stops, NEVER, np.int32), np.full(stops, NEVER, np.int32)
    walked, marked = np.zeros(stops, np.int32), np.zeros(stops, np.bool_)
    first_call, best = np.full(patterns, NEVER, np.int32), np.empty(len(on_foot), np.int32)
    for target in range(len(on_foot)):
        best[target] = labels.reached[0, target] = min(NEVER, leave + on_foot[target])
    for link in range(access.starts[origin], access.starts[origin + 1]):
        stop = access.other[link]
        ready[stop], walked[stop], marked[stop] = leave + access.seconds[link], access.seconds[link], True
    for rides in range(1, MOST_RIDES + 1):
        bound = -NEVER
        for target in range(len(best)):
            bound, labels.reached[rides, target] = max(bound, best[target]), NEVER
        for stop in range(stops):
            if marked[stop] and ready[stop] < bound:
                for at in range(network.boarding_starts[stop], network.boarding_starts[stop + 1]):
                    call = network.boardings[at]
                    first_call[network.pattern[call]] = min(first_call[network.pattern[call]], call)
            marked[stop] = False
        for pattern in range(patterns):
            if first_call[pattern] != NEVER:
                for lane in range(service.lane_starts[pattern], service.lane_starts[pattern + 1]):
                    _ride(
                        network,
                        service,
                        lane,
                        first_call[pattern],
                        ready,
                        walked,
                        bound,
                        arrival,
                        marked,
                        labels,
                        rides,
                    )
                first_call[pattern] = NEVER
        alighted = np.flatnonzero(marked)
        marked[:] = False
        for stop in alighted:
            for link in range(egress.starts[stop], egress.starts[stop + 1]):
                target, there = egress.other[link], arrival[stop] + egress.seconds[link]
                if there < best[target]:
                    best[target], labels.reached[rides, target], labels.last_stop[rides, target] = there, there, stop
            for link in range(changes.starts[stop], changes.starts[stop + 1]):
                other, there = changes.other[link], arrival[stop] + changes.seconds[link]
                if there < ready[other]:
                    ready[other], walked[other], marked[other] = there, changes.seconds[link], True
                    labels.walked_from[rides, other] = stop


@njit(cache=True, nogil=True, inline="always")
def _ride(
    network: TransitNetwork,
    service: DayRuns,
    lane: int,
    first_call: int,
    ready: Ints,
    walked: Ints,
    bound: int,
    arrival: Ints,
    marked: Mask,
    labels: Labels,
    rides: int,
) -> None:
    """Follow a pattern from a call on, always aboard the first of the lane's runs that can be caught."""
    pattern = network.pattern[first_call]
    first_run, none = service.run_starts[lane], service.run_starts[lane + 1]
    run, boarded = none, first_call
    for call in range(first_call, network.call_starts[pattern + 1]):
        stop, step = network.stop[call], call - network.call_starts[pattern]
        if run != none and network.rules[call] & ALIGHTS:
            there = service.start[run] + network.arrive[service.timing[run] + step]
            if there < arrival[stop] and there < bound:
                arrival[stop], marked[stop] = there, True
                labels.run[rides, stop], labels.boarded[rides, stop], labels.left[rides, stop] = run, boarded, call
        if ready[stop] >= bound or not network.rules[call] & BOARDS:
            continue
        latest = min(run, none - 1)
        if service.start[latest] + network.depart[service.timing[latest] + step] < ready[stop]:
            continue
        low, high = first_run, latest
        middle = max(low, high - 1)  # most often no earlier run can be caught
        while low < high:
            if service.start[middle] + network.depart[service.timing[middle] + step] < ready[stop]:
                low = middle + 1
            else:
                high = middle
            middle = (low + high) >> 1
        if high < run or walked[stop] < walked[network.stop[boarded]]:  # the same run, for a shorter walk
            run, boarded = high, call


@_kernel
def preferred_rides(reached: Ints, target: int) -> int:
    """The number of rides that arrives first, once each is charged for the bother."""
    chosen, least = 0, reached[0, target]
    for rides in range(1, MOST_RIDES + 1):
        cost = reached[rides, target] + WORTH_A_RIDE + (rides - 1) * WORTH_A_CHANGE
        if cost < least:
            chosen, least = rides, cost
    return chosen


@_kernel
def fill_table(
    network: TransitNetwork,
    service: DayRuns,
    changes: Links,
    access: Links,
    egress: Links,
    leave: int,
    on_foot: Ints,
    labels: Labels,
    seconds: Ints,
) -> None:
    """From every origin to every target."""
    for origin in range(len(seconds)):
        search(network, service, changes, access, egress, origin, leave, on_foot[origin], labels)
        for target in range(seconds.shape[1]):
            seconds[origin, target] = labels.reached[preferred_rides(labels.reached, target), target] - leave
