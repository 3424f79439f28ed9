"""The OWN signals: each past visit votes for its place, as strongly as its circumstances resemble the present.

`slots` holds each visit's row among the candidates, or -1, and `which` its number among the visitor's places.
"""

from typing import Any

import numpy as np

from nextstop.core.arrays import Array, Ints
from nextstop.core.visits import Records
from nextstop.signals.clock import Local, bell, days_between, gap_likeness, hour_likeness, local
from nextstop.signals.compiled import step
from nextstop.signals.crowd import CrowdArrays
from nextstop.signals.situation import is_somewhere, point_of, squared_km


@step
def time_of(visit: Any, now: Local) -> Local:
    return local(visit["instant"], visit["offset"], visit["precision"], now.finest)


@step
def trip_start(history: Records, now: Local) -> int:
    """Where the visits of the last day of a history begin."""
    start = len(history)
    while start > 0 and days_between(time_of(history[start - 1], now), time_of(history[-1], now)) < 0.9:
        start -= 1
    return start


@step
def add_own_visits(rows: Array, slots: Ints, history: Records, now: Local) -> None:
    last, trip = time_of(history[-1], now), trip_start(history, now)
    today = now if now.dated else last
    latest_day = np.full(len(rows), np.iinfo(np.int64).min)
    for i in range(len(history)):
        slot = slots[i]
        if slot < 0:
            continue
        row, then = rows[slot], time_of(history[i], now)
        age, steps = days_between(then, last), len(history) - 1 - i
        if row["visits"] == 0:
            row["known_days"] = age
        row["visits"] += 1
        row["days"] += then.day != latest_day[slot]
        row["twice_a_day"] += then.day == latest_day[slot]
        latest_day[slot] = then.day
        row["visits_3d"] += 1 / (1 + age / 3) ** 3
        row["visits_14d"] += 1 / (1 + age / 14) ** 3
        row["visits_60d"] += 1 / (1 + age / 60) ** 3
        row["visits_of_late"] += 1 / (1 + steps / 15) ** 3
        row["days_since"], row["steps_since"], row["is_last"] = days_between(then, today), steps, steps == 0
        row["on_trip"] += i >= trip
        row["on_day"] += then.day == today.day
        like_day = 1.0 if then.weekend == today.weekend else 0.3
        at_hour = hour_likeness(then, now, 1.0) * like_day
        row["at_hour"] += at_hour
        row["at_minute"] += hour_likeness(then, now, 0.25) / (1 + steps / 100)
        row["about_hour"] += hour_likeness(then, now, 3.5)
        row["at_hour_of_late"] += hour_likeness(then, now, 2.0) * like_day / (1 + steps / 30) ** 2
        if today.dated and then.weekday == today.weekday and then.day != today.day:
            row["on_weekday"] += 1
            row["at_weekday_hour"] += hour_likeness(then, now, 2.0)
        if then.clocked and last.clocked:
            row["later_in_day"] += like_day / (1 + (then.hour - last.hour) % 24 / 5) ** 2 / (1 + steps / 100)


@step
def add_own_intervals(rows: Array, slots: Ints, history: Records, now: Local) -> None:
    """Whether a place is due: how the wait since its last visit compares with the waits before its earlier ones."""
    final, earlier = np.full(len(rows), -1), np.full(len(rows), -1)
    for i in range(len(history)):
        if slots[i] >= 0:
            final[slots[i]] = i
    last = time_of(history[-1], now)
    for i in range(len(history)):
        slot = slots[i]
        if slot < 0:
            continue
        if earlier[slot] >= 0:
            row, fresh = rows[slot], 1 / (1 + (len(history) - 1 - i) / 100)
            was, latest = time_of(history[earlier[slot]], now), time_of(history[final[slot]], now)
            lag, wait = days_between(was, time_of(history[i - 1], now)), days_between(was, time_of(history[i], now))
            row["like_steps"] += fresh * gap_likeness(i - earlier[slot] + 0.5, len(history) - final[slot] + 0.5)
            row["like_lag"] += fresh * gap_likeness(lag + 0.05, days_between(latest, last) + 0.05)
            row["like_wait"] += fresh * gap_likeness(wait, days_between(latest, now)) * now.dated
        earlier[slot] = i


@step
def add_own_order(rows: Array, slots: Ints, which: Ints, crowd: CrowdArrays, history: Records, now: Local) -> None:
    last_place, last = history[-1]["place"], time_of(history[-1], now)
    previous_place = history[-2]["place"] if len(history) > 1 else -1
    here, gap_now = point_of(crowd, last_place), days_between(last, now)
    on_trip = np.zeros(len(history), np.bool_)
    for i in range(trip_start(history, now), len(history)):
        on_trip[which[i]] = True
    after_last, overlap = 0.0, 0.0
    then = time_of(history[0], now)
    for i in range(1, len(history)):
        before, then = then, time_of(history[i], now)
        origin, place, gap = history[i - 1]["place"], history[i]["place"], days_between(before, then)
        same_trip = 1.0 if gap <= 1 else 0.0
        after_last = same_trip * (1.0 if origin == last_place else 0.6 * after_last)
        overlap = same_trip * (0.7 * overlap + on_trip[which[i - 1]])
        if place == last_place and slots[i - 1] >= 0:
            rows[slots[i - 1]]["before_last"] += same_trip
        if slots[i] < 0:
            continue
        row = rows[slots[i]]
        fresh = 1 / (1 + (len(history) - 1 - i) / 100)
        vote = fresh * (0.2 + 0.8 * same_trip)
        like_gap = gap_likeness(gap, gap_now) if now.dated else 0.0
        like_hour = hour_likeness(before, last, 2.5) * (1.0 if before.weekend == last.weekend else 0.4)
        row["mid_trip"] += same_trip
        row["day_start"] += fresh * (gap > 0.25) * like_hour
        from_last, like_now = origin == last_place, hour_likeness(then, now, 2.5)
        same_way = i > 1 and history[i - 2]["place"] == previous_place
        row["best_match"] += (vote * (0.1 + like_hour) * (0.1 + from_last) * (0.5 + same_way)) ** 2
        row["best_timed_match"] += fresh * (0.1 + from_last) * like_gap * like_now
        row["soon_after_last"] += fresh * after_last
        row["on_like_trips"] += fresh * overlap**2
        row["after_like_hour"] += vote * like_hour
        row["after_like_day"] += vote * (before.weekday == last.weekday and last.dated)
        row["after_like_gap"] += fresh * like_gap
        row["after_category"] += vote * (crowd.category[origin] == crowd.category[last_place])
        if is_somewhere(here):
            row["after_nearby"] += vote * bell(np.sqrt(squared_km(here, point_of(crowd, origin))) / 0.8)
        if from_last:
            row["after_last_hour_now"] += vote * like_now
            row["after_last"] += 0.2 + 0.8 * same_trip
            row["after_last_of_late"] += vote * fresh**4
            row["after_last_two"] += vote * same_way
            row["after_last_at_hour"] += vote * like_hour
            row["after_last_like_gap"] += fresh * like_gap
