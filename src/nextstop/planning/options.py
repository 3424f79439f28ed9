"""From wishes to the solver's problem: prizes, costs and the daily quotas that keep a plan varied."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from nextstop.core.arrays import Ints
from nextstop.core.kinds import Role
from nextstop.planning.candidates import BREAK_MINUTES, Candidate, Need, Window, Windows
from nextstop.planning.journeys import NO_WAY, Journeys, easy_minutes
from nextstop.planning.neighbours import costs_of_parting
from nextstop.planning.shortlist import SETTLING_MINUTES
from nextstop.planning.solver.problem import ESSENTIAL, Problem
from nextstop.planning.trip import MOST_MUST, Trip

# Prizes and costs are in minutes at the visitor's best sight, times UNIT.
UNIT = 10_000
_MEAL, _BREAK, _BOOKMARK = 600, 560, 200
_UNSURE = 0.6  # a restaurant that may be shut, or a museum on a Monday, against one that is known to be open
_TRAVEL = 1.0  # a minute of it, against one at the least of the sights that the days have room for
_ENOUGH_A_DAY = 4  # sights; with fewer there is time to spare, so travel costs less and longer legs are easy
_HIKING = 0.1  # the same, for those to whom the way is the point
_REPEAT_MINUTES = 4  # the detour that it is worth not to see two of a kind in a row
_SETTING_OFF_MINUTES = 5  # these count twice, so that a day lingers in one quarter
_SLOG = 2.5  # for each minute by which a leg that nobody asked for is longer than is easy
_FIRST = {Need.MUST: ESSENTIAL, Need.BOOKED: (MOST_MUST + 1) * ESSENTIAL}
_SIGHTS = "sights"


class Option(NamedTuple):
    candidate: Candidate
    window: Window
    is_break: bool = False  # free time for a meal, near the candidate

    def stay(self, trip: Trip) -> int:
        """Minutes, with the rest after a visit."""
        return self.window.minutes + trip.pace.rest * (not self.is_break)


def options_of(
    candidates: list[Candidate], anchors: list[Candidate], windows: Windows, journeys: Journeys
) -> dict[Option, list[int]]:
    """Every way to visit a candidate that some day has time for, with those days."""
    journeys.allow_for_departures([candidate for candidate in candidates if candidate.need > Need.OFFERED])
    options: dict[Option, list[int]] = {}
    for candidate in candidates:
        for day, window in journeys.in_time(candidate, windows[candidate]):
            options.setdefault(Option(candidate, window), []).append(day)
    breaks = [[Window(*times, BREAK_MINUTES, True, meal) for meal, times in meals.items()] for meals in windows.meals]
    for candidate in anchors:
        for day, window in journeys.in_time(candidate, breaks):
            options.setdefault(Option(candidate, window, is_break=True), []).append(day)
    return options


def problem_of(options: dict[Option, list[int]], trip: Trip, journeys: Journeys) -> Problem:
    days, count = len(trip.outings), len(options)
    travel = journeys.between([option.candidate for option in options])
    allowed = np.zeros((days, count), bool)
    for number, on_days in enumerate(options.values()):
        allowed[on_days, number] = True
    quotas = _daily_quotas(list(dict.fromkeys(option.candidate for option in options)), trip)
    uses = [[name in used for name in quotas] for used in map(_quotas_used, options)]
    # A day that has no time even to reach its end is planned empty, and must not count as a broken rule.
    direct = travel[count::2, count + 1 :: 2].diagonal()
    hours = [(each.first, max(each.last, each.first + leg)) for each, leg in zip(trip.outings, direct, strict=True)]
    prize = _column([_prize(option) for option in options])
    group = _numbered([option if option.is_break else option.candidate for option in options])
    sights = [None if each.is_break or each.candidate.role != Role.SIGHT else each.candidate for each in options]
    return Problem(
        travel=travel,
        cost=_costs(list(options), travel, trip),
        opens=_column([option.window.opens for option in options]),
        latest=_column([option.window.latest for option in options]),
        stay=_column([option.stay(trip) for option in options]),
        prize=prize,
        group=group,
        allowed=allowed,
        uses=_column(uses).reshape(count, len(quotas)),
        quota=_column(list(zip(*quotas.values(), strict=True))).reshape(days, len(quotas)),
        hours=_column(hours),
        apart=costs_of_parting(sights, prize.clip(max=UNIT * _BOOKMARK), group, travel, days),
    )


def _daily_quotas(candidates: list[Candidate], trip: Trip) -> dict[str, list[int]]:
    """By name, the most that each day may hold. A kind's rises where the other kinds could not fill the days."""
    offered = [candidate for candidate in candidates if candidate.need == Need.OFFERED]
    kinds, days = Counter(candidate.kind for candidate in offered if candidate.role == Role.SIGHT), len(trip.outings)
    stretch = [max(1, outing.minutes / 540) for outing in trip.outings]
    quotas = {meal: [1] * days for meal in trip.meals}
    quotas[_SIGHTS] = [round(trip.pace.most_sights * longer) for longer in stretch]
    for kind in dict.fromkeys(candidate.kind for candidate in offered):
        if kind.most_a_day:
            others = (kinds.total() - kinds[kind]) / days
            room = math.ceil(trip.pace.most_sights * (0.6 if kind in kinds else 0.3) - others)
            quotas[kind.name] = [max(kind.most_a_day, room)] * days
    for name, most in quotas.items():  # what was asked for is never refused, but leaves less room for its like
        asked = sum(candidate.need > Need.OFFERED and candidate.kind.name == name for candidate in candidates)
        quotas[name] = [max(0, each - asked // days) for each in most]
    return quotas


def _quotas_used(option: Option) -> tuple[str, ...]:
    if option.window.meal:
        return (option.window.meal,)
    if option.candidate.need > Need.OFFERED:
        return ()
    return (
        (option.candidate.kind.name, _SIGHTS) if option.candidate.role == Role.SIGHT else (option.candidate.kind.name,)
    )


def _prize(option: Option) -> int:
    candidate, window, is_break = option
    if is_break:
        return UNIT * _BREAK
    length = candidate.minutes + SETTLING_MINUTES if candidate.need == Need.OFFERED else _BOOKMARK
    visit = candidate.worth * length * (_UNSURE if window.likely_shut or (window.meal and not window.sure) else 1)
    return max(1, round(UNIT * (visit + _MEAL * bool(window.meal)))) + _FIRST.get(candidate.need, 0)


def _costs(options: list[Option], travel: Ints, trip: Trip) -> Ints:
    days, count = len(trip.outings), len(options)
    worths = sorted({each.candidate: each.candidate.worth for each in options if each.candidate.as_sight}.values())
    plenty = min(1, len(worths) / (_ENOUGH_A_DAY * days) or 1)
    least = min(worths[-2 * _ENOUGH_A_DAY * days :] or [0.05])
    per_minute = max(1, round(UNIT * (_HIKING if trip.travel.hiking else _TRAVEL * plenty) * least))
    minutes = np.arange(NO_WAY + 1)
    costs = (per_minute * (minutes + minutes.clip(0, _SETTING_OFF_MINUTES))).take(travel)
    costs[:count, :count] += np.int64(per_minute * _REPEAT_MINUTES) * _alike(options)
    # The way in from an outlying hotel cannot be helped, so it is allowed for.
    way_in = np.sort(travel[count:, :count], axis=1)[:, : 1 + count // 10].max(axis=1, initial=0)
    allowance = np.concatenate(([NO_WAY * (each.candidate.need > Need.OFFERED) for each in options], way_in)).astype(
        int
    )
    if not any(each.is_break for each in options):  # nor can the way to the only restaurants
        meals = np.flatnonzero([each.window.meal is not None for each in options])
        allowance[meals] = np.maximum(allowance[meals], travel[count:, meals].min(initial=NO_WAY))
    slog = travel - (round(easy_minutes(trip) * (2 - plenty)) + allowance[:, None])
    slog -= allowance
    costs += round(UNIT * _SLOG) * slog.clip(0, out=slog)
    return costs


def _alike(options: list[Option]) -> Ints:
    """1 between two sights of a kind, and more between two stops for food or drink."""
    eating = np.array([option.is_break or option.candidate.role in (Role.MEAL, Role.TREAT) for option in options], bool)
    kind = _numbered(
        [each.candidate.kind if each.candidate.kind.most_a_day else each.candidate.category for each in options]
    )
    kind[eating] = -1
    return (kind[:, None] == kind) * np.where(eating, 5, 1).astype(np.int8)


def _numbered(keys: list[object]) -> Ints:
    numbers: dict[object, int] = {}
    return _column([numbers.setdefault(key, len(numbers)) for key in keys])


def _column(values: object) -> Ints:
    return np.array(values, np.int64)
