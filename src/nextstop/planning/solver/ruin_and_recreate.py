"""Ruin and recreate: insert what pays best for its time, then take out a few stops and insert again, many times over.

Every state on the way keeps all windows and quotas, so there is an answer whenever the search is stopped.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from nextstop.core.arrays import Floats, Ints, Mask
from nextstop.planning.solver.problem import ESSENTIAL, Problem, Tours

_LONGEST_CUT = 7  # stops in a row
_FIRST_HEAT, _LAST_HEAT = 0.5, 0.02  # the loss that is readily accepted, in the mean prize of a stop
# Some rounds go by the prize nearly alone: where quotas bind before time does, long visits are the better ones.
_LAVISH_SHARE, _LAVISH_MINUTES = 0.25, 100.0
_DARING_SHARE = 0.05  # of rounds; several sights far away may pay for the way there, though none does alone
_SWAPPING_SHARE = 0.03  # of rounds; neighbours that hold together can change their day only all at once
_kernel = njit(cache=True, nogil=True, error_model="numpy")


class _Work(NamedTuple):
    """A path is a row: its number of nodes, then the day's start, its stops and its end."""

    paths: Ints
    accepted: Ints
    best: Ints
    leave: Ints  # for each node of `paths`, the earliest time of leaving it
    slack: Ints  # and the latest time of reaching it
    used: Ints  # days × quotas
    turns: Ints  # days × (lowest, highest) turn of their stops
    day_of: Ints  # by group; -1 unless it is taken
    freed: Mask  # by group: taken out in this round
    cut: Mask  # by day: changed in this round
    offers: Ints  # rows of option, day, position, and the cost of parting it from others
    merit: Floats  # of each offer
    whim: Floats  # by option: this round's random factor


class RuinAndRecreate:
    def __init__(self, problem: Problem, seed: int) -> None:
        self._problem, self._rng = problem, np.random.default_rng(seed)
        days, options = problem.allowed.shape
        paths = np.zeros((days, _most_stops(problem) + 3), np.int64)
        paths[:, 0], paths[:, 1:3] = 2, options + np.arange(2 * days).reshape(days, 2)
        groups = int(problem.group.max(initial=0)) + 1
        self._work = _Work(
            paths=paths,
            accepted=paths.copy(),
            best=paths.copy(),
            leave=np.zeros_like(paths),
            slack=np.zeros_like(paths),
            used=np.zeros_like(problem.quota),
            turns=np.zeros((days, 2), np.int64),
            day_of=np.full(groups, -1, np.int64),
            freed=np.zeros(groups, bool),
            cut=np.zeros(days, bool),
            offers=np.zeros((days * options, 4), np.int64),
            merit=np.zeros(days * options),
            whim=np.ones(options),
        )
        _search(problem, self._work, self._rng, 0, 0.0)

    def rebuild(self, rounds: int, progress: float) -> None:
        """As `progress` goes from 0 to 1, fewer changes for the worse are accepted."""
        _search(self._problem, self._work, self._rng, rounds, _FIRST_HEAT * (_LAST_HEAT / _FIRST_HEAT) ** progress)

    @property
    def tours(self) -> Tours:
        """The best so far."""
        return [path[2 : path[0]].tolist() for path in self._work.best]


def _most_stops(problem: Problem) -> int:
    return int(np.count_nonzero(np.cumsum(np.sort(problem.stay)) <= np.ptp(problem.hours, axis=1).max()))


@_kernel
def _search(problem: Problem, work: _Work, rng: np.random.Generator, rounds: int, heat: float) -> None:
    """Simulated annealing. With no rounds it only fills the days."""
    work.cut[:] = True
    _restore(problem, work)
    if rounds == 0:
        _fill(problem, work, 1.0, 1.0, False)
        _copy(work.paths, work.accepted)
        _copy(work.paths, work.best)
    accepted, best = _value(problem, work.accepted), _value(problem, work.best)
    heat *= _mean_prize(problem, work.best)
    for _ in range(rounds):
        work.cut[:], work.freed[:] = False, False
        swaps = problem.apart.size > 0 and len(problem.turn) == 0 and rng.random() < _SWAPPING_SHARE
        if _swap_days(problem, work, rng) if swaps else _cut(problem, work, rng):
            noise = rng.random()
            for option in range(len(work.whim)):
                work.whim[option] = 1 - noise * rng.random()
            _fill(
                problem,
                work,
                rng.random(),
                _LAVISH_MINUTES if rng.random() < _LAVISH_SHARE else 1.0,
                rng.random() < _DARING_SHARE,
            )
            value = _value(problem, work.paths)
            if value > best:
                best = value
                _copy(work.paths, work.best)
            if value - accepted >= heat * np.log(rng.random()):
                accepted = value
                _copy(work.paths, work.accepted)
                continue
        _restore(problem, work)


@_kernel
def _cut(problem: Problem, work: _Work, rng: np.random.Generator) -> bool:
    """Take a run of stops out of up to three days. False if a day is then too slow, as a detour can be a short cut."""
    for _ in range(1 + int(rng.random() * min(len(work.paths) + 1, 3))):
        day = int(rng.random() * len(work.paths))
        path, stops = work.paths[day], work.paths[day, 0] - 2
        longest = stops if rng.random() < 0.05 else min(stops, _LONGEST_CUT)
        length = min(stops, 1 + int(rng.random() * longest))
        first = 2 + int(rng.random() * (stops - length + 1))
        for position in range(first, path[0] + 1):
            if position < first + length:
                group = problem.group[path[position]]
                work.day_of[group], work.freed[group] = -1, True
            else:
                path[position - length] = path[position]
        path[0] -= length
        work.cut[day] = True
        if not _schedule(problem, work, day):
            return False
    return True


@_kernel
def _swap_days(problem: Problem, work: _Work, rng: np.random.Generator) -> bool:
    """Give each of two days the other's stops, as far as they fit there."""
    days = len(work.paths)
    one = int(rng.random() * days)
    other = (one + 1 + int(rng.random() * (days - 1))) % days
    for day, source in ((one, work.accepted[other]), (other, work.accepted[one])):
        path, end = work.paths[day], len(problem.prize) + 2 * day + 1
        path[0], path[2], work.cut[day] = 2, end, True
        for option in source[2 : source[0]]:
            path[path[0]], path[path[0] + 1] = option, end
            path[0] += 1
            fits = problem.allowed[day, option] and _schedule(problem, work, day)
            for kind in range(problem.quota.shape[1]):
                fits &= work.used[day, kind] <= problem.quota[day, kind]
            work.day_of[problem.group[option]], work.freed[problem.group[option]] = day if fits else -1, not fits
            if not fits:
                path[0] -= 1
                path[path[0]] = end
    return _schedule(problem, work, one) and _schedule(problem, work, other)


@_kernel
def _fill(problem: Problem, work: _Work, thrift: float, overhead: float, daring: bool) -> None:
    """Insert the offer that gains most for its time until none is left.

    With no `thrift`, the time of the visit itself counts least. `overhead` is added to every offer's time.
    An offer that does not pay may do so beside a later stop. If `daring`, one of those goes in first.
    """
    travel, cost, opens, latest, stay, prize, group, allowed, uses, quota, _, turn, apart = problem
    paths, leave, slack, used, day_of = work.paths, work.leave, work.slack, work.used, work.day_of
    offers, merit, whim = work.offers, work.merit, work.whim
    count = 0
    for day in range(len(paths)):
        for option in range(len(prize)):
            # What did not fit into a day before fits now only if the day has changed.
            may_fit = work.cut[day] or work.freed[group[option]] or (len(turn) > 0 and turn[option] > 0)
            if may_fit and allowed[day, option] and day_of[group[option]] < 0:
                offers[count, 0], offers[count, 1] = option, day
                count += 1
    changed = -1
    while True:
        kept, chosen = 0, -1
        for offer in range(count):
            option, day, position, worth = offers[offer, 0], offers[offer, 1], offers[offer, 2], merit[offer]
            if day_of[group[option]] >= 0:
                continue
            in_turn = len(turn) > 0 and turn[option] > 0
            parting = 0
            for near in range(apart.shape[1]):
                other_day = day_of[apart[option, near, 0]]
                parting += 2 * apart[option, near, 1] * (0 <= other_day != day)  # the other mostly pays as much
            if changed in (-1, day) or in_turn or parting != offers[offer, 3]:
                worth, within_quotas = -np.inf, True
                for kind in range(uses.shape[1]):
                    within_quotas &= used[day, kind] + uses[option, kind] <= quota[day, kind]
                first, last = _span_in_turn(problem, work, day, turn[option]) if in_turn else (1, paths[day, 0])
                for at in range(first, last if within_quotas else 0):
                    if leave[day, at] > latest[option]:
                        break
                    before, after = paths[day, at], paths[day, at + 1]
                    starts = max(leave[day, at] + travel[before, option], opens[option])
                    onward = starts + stay[option] + travel[option, after]
                    if starts <= latest[option] and onward <= slack[day, at + 1]:
                        gain = prize[option] - cost[before, option] - cost[option, after] + cost[before, after]
                        detour = travel[before, option] + travel[option, after] - travel[before, after]
                        delay = onward - leave[day, at] - travel[before, after]
                        spent = overhead + max(0, detour + 0.2 * stay[option] + thrift * (delay - detour))
                        ratio = (gain - parting) / spent
                        if ratio > worth:
                            worth, position = ratio, at + 1
                worth *= whim[option]
            if worth > -np.inf:
                offers[kept, 0], offers[kept, 1], offers[kept, 2], offers[kept, 3] = option, day, position, parting
                merit[kept] = worth
                if daring:
                    if worth <= 0 and (chosen < 0 or whim[option] > whim[offers[chosen, 0]]):
                        chosen = kept
                elif worth > 0 and (chosen < 0 or worth > merit[chosen]):
                    chosen = kept
                kept += 1
        if chosen < 0:
            if not daring:
                return
            count, daring = kept, False
            continue
        daring = False
        count, option, changed, position = kept, offers[chosen, 0], offers[chosen, 1], offers[chosen, 2]
        for at in range(paths[changed, 0], position - 1, -1):
            paths[changed, at + 1] = paths[changed, at]
        paths[changed, position] = option
        paths[changed, 0] += 1
        work.cut[changed], day_of[group[option]] = True, changed
        _schedule(problem, work, changed)


@_kernel
def _span_in_turn(problem: Problem, work: _Work, day: int, turn: int) -> tuple[int, int]:
    """The range of a day's positions after which an option with this turn may come."""
    for other in range(len(work.paths)):
        if (other < day and work.turns[other, 1] > turn) or (other > day and work.turns[other, 0] < turn):
            return 1, 1
    first, path = 1, work.paths[day]
    for at in range(2, path[0]):
        if problem.turn[path[at]] > turn:
            return first, at
        if problem.turn[path[at]] > 0:
            first = at
    return first, path[0]


@_kernel
def _note_turns(problem: Problem, work: _Work, day: int) -> None:
    lowest, highest = ESSENTIAL, 0
    for at in range(2, work.paths[day, 0]):
        turn = problem.turn[work.paths[day, at]]
        if turn > 0:
            lowest, highest = min(lowest, turn), turn
    work.turns[day, 0] = lowest
    work.turns[day, 1] = highest


@_kernel
def _schedule(problem: Problem, work: _Work, day: int) -> bool:
    """Bring a day's times and quotas up to date, and tell whether it keeps its windows."""
    path, leave, slack, used = work.paths[day], work.leave[day], work.slack[day], work.used[day]
    travel, stay, end = problem.travel, problem.stay, path[0]
    used[:] = 0
    if len(problem.turn):
        _note_turns(problem, work, day)
    leave[1], slack[end] = problem.hours[day, 0], problem.hours[day, 1]
    for at in range(2, end):
        leave[at] = max(leave[at - 1] + travel[path[at - 1], path[at]], problem.opens[path[at]]) + stay[path[at]]
        for kind in range(len(used)):
            used[kind] += problem.uses[path[at], kind]
    for at in range(end - 1, 1, -1):
        slack[at] = min(problem.latest[path[at]], slack[at + 1] - travel[path[at], path[at + 1]] - stay[path[at]])
        if leave[at] - stay[path[at]] > slack[at]:
            return False
    return bool(leave[end - 1] + travel[path[end - 1], path[end]] <= slack[end])


@_kernel
def _restore(problem: Problem, work: _Work) -> None:
    _copy(work.accepted, work.paths)
    work.day_of[:] = -1
    for day in range(len(work.paths)):
        for at in range(2, work.paths[day, 0]):
            work.day_of[problem.group[work.paths[day, at]]] = day
        if work.cut[day]:
            _schedule(problem, work, day)


@_kernel
def _copy(source: Ints, target: Ints) -> None:
    for day in range(len(source)):
        for at in range(source[day, 0] + 1):
            target[day, at] = source[day, at]


@_kernel
def _value(problem: Problem, paths: Ints) -> int:
    value = 0
    for day in range(len(paths)):
        for at in range(1, paths[day, 0]):
            value += (problem.prize[paths[day, at]] if at > 1 else 0) - problem.cost[paths[day, at], paths[day, at + 1]]
    return value - (_cost_of_parting(problem, paths) if problem.apart.size else 0)


@_kernel
def _cost_of_parting(problem: Problem, paths: Ints) -> int:
    cost, apart, day_of = 0, problem.apart, np.full(len(problem.group), -1)
    for day in range(len(paths)):
        for at in range(2, paths[day, 0]):
            day_of[problem.group[paths[day, at]]] = day
    for day in range(len(paths)):
        for at in range(2, paths[day, 0]):
            for near in range(apart.shape[1]):
                cost += apart[paths[day, at], near, 1] * (0 <= day_of[apart[paths[day, at], near, 0]] != day)
    return cost


@_kernel
def _mean_prize(problem: Problem, paths: Ints) -> float:
    """A harmonic mean, which the large prizes of meals hardly move."""
    stops, total = 0, 1e-12
    for day in range(len(paths)):
        for at in range(2, paths[day, 0]):
            stops += 1
            total += 1 / max(problem.prize[paths[day, at]] % ESSENTIAL, 1)
    return stops / total
