"""The FIT signals: how a candidate suits the visitor's position, path, tastes and time."""

import numpy as np

from nextstop.core.arrays import Array, Floats, Ints
from nextstop.core.visits import Records
from nextstop.signals.clock import Local, hour_likeness, month_of
from nextstop.signals.compiled import step
from nextstop.signals.crowd import (
    HOURLY_VISITORS,
    MONTHS,
    MOVES,
    MOVES_BACK,
    SAME_TRIP,
    SIMILAR,
    WEEKDAYS,
    WEEKEND_HOURS,
    WORKDAY_HOURS,
    CrowdArrays,
)
from nextstop.signals.own import time_of, trip_start
from nextstop.signals.situation import Point, heaviest, is_somewhere, km_if_known, point_of, squared_km
from nextstop.signals.slots import slot_of

_RANK_SAMPLE = 256  # places by which the number of nearer ones is estimated
_DISCOUNT = 0.7  # taken off the visitors behind a link, since a link of one is mostly chance
_PRIOR_MOVES = 20


@step
def add_distance(rows: Array, places: Ints, crowd: CrowdArrays, here: Point) -> None:
    size = len(crowd.appeal)
    sample = np.empty(min(size, _RANK_SAMPLE), np.float32)
    for i in range(len(sample)):
        sample[i] = squared_km(here, point_of(crowd, i * size // len(sample)))
    for slot, place in enumerate(places):
        squared, nearer = squared_km(here, point_of(crowd, place)), np.int32(0)
        for i in range(len(sample)):
            nearer = np.int32(nearer + (sample[i] < squared))
        rows[slot]["distance_km"] = km_if_known(here, point_of(crowd, place))
        rows[slot]["distance_rank"] = nearer if is_somewhere(here) else len(sample) / 4


@step
def add_own_area(rows: Array, places: Ints, crowd: CrowdArrays, known: Ints, weights: Floats) -> None:
    anchors, shares = heaviest(known, weights, 64)
    count = len(places)
    x, y, z = np.empty(count, np.float32), np.empty(count, np.float32), np.empty(count, np.float32)
    on_street, in_quarter, nearest = np.zeros_like(x), np.zeros_like(x), np.full_like(x, 1e4)
    for slot, place in enumerate(places):
        x[slot], y[slot], z[slot] = point_of(crowd, place)
    one, street, quarter = np.float32(1), np.float32(0.25**-2), np.float32(1.2**-2)
    for i, anchor in enumerate(anchors):
        point, share = point_of(crowd, anchor), shares[i]
        for slot in range(count):
            squared = squared_km(point, (x[slot], y[slot], z[slot]))
            on_street[slot] += share / (one + squared * street)
            in_quarter[slot] += share / (one + squared * quarter)
            nearest[slot] = squared if (places[slot] != anchor) & (squared < nearest[slot]) else nearest[slot]
    base, previous = point_of(crowd, known[weights.argmax()]), point_of(crowd, known[min(1, len(known) - 1)])
    for slot in range(count):
        row, point = rows[slot], (x[slot], y[slot], z[slot])
        row["base_km"], row["previous_km"] = km_if_known(base, point), km_if_known(previous, point)
        if is_somewhere(point):
            row["on_street"], row["in_quarter"] = on_street[slot], in_quarter[slot]
            row["nearest_known_km"] = np.sqrt(nearest[slot])


@step
def add_moves(rows: Array, lookup: Ints, places: Ints, crowd: CrowdArrays, history: Records, now: Local) -> None:
    size, trip = len(crowd.appeal), trip_start(history, now)
    for steps in range(min(len(history), 6)):
        fading, on_trip = 0.6**steps, len(history) - 1 - steps >= trip
        for table in (MOVES, MOVES_BACK, SAME_TRIP):
            if table == MOVES_BACK and steps > 0:
                continue
            source = table * size + history[-1 - steps]["place"]
            scale = 1 / (crowd.link_totals[source] + 5)
            for link in range(crowd.link_starts[source], crowd.link_starts[source + 1]):
                slot = slot_of(lookup, places, crowd.link_to[link])
                if slot < 0:
                    continue
                row, chance = rows[slot], crowd.link_weights[link] * scale
                if table == MOVES_BACK:
                    row["moves_back"] = chance
                elif table == MOVES and steps == 0:
                    row["moves"], row["move_chance"] = crowd.link_weights[link], chance
                    row["shrunk_move_chance"] = (row["moves"] - _DISCOUNT) / (crowd.link_totals[source] + _PRIOR_MOVES)
                elif table == MOVES:
                    row["recent_moves"] += fading * chance
                elif steps == 0:
                    row["with_last"] = chance
                else:
                    row["with_trip"] += on_trip * chance


@step
def add_similar(rows: Array, lookup: Ints, places: Ints, crowd: CrowdArrays, known: Ints, weights: Floats) -> None:
    seeds, shares = heaviest(known, weights, 40)
    for i, place in enumerate(seeds):
        source = SIMILAR * len(crowd.appeal) + place
        norm = crowd.norms[place]
        for link in range(crowd.link_starts[source], crowd.link_starts[source + 1]):
            slot = slot_of(lookup, places, crowd.link_to[link])
            if slot >= 0:
                row, cosine = rows[slot], crowd.link_weights[link]
                row["like_history"] += shares[i] * cosine
                row["like_best"] = max(row["like_best"], cosine)
                shared = cosine * norm * crowd.norms[crowd.link_to[link]]
                row["shared_visitors"] = max(row["shared_visitors"], shared + 0.01)
                row["shrunk_likeness"] += shares[i] * cosine * (shared - _DISCOUNT) / (shared + 1)
                row["like_last"] += cosine * (place == known[0])


@step
def add_taste(rows: Array, places: Ints, crowd: CrowdArrays, history: Records, known: Ints, now: Local) -> None:
    visits, distinct, at_hour, after_last, on_trip = np.zeros((5, len(crowd.category_moves)), np.float32)
    last, trip = crowd.category[history[-1]["place"]], trip_start(history, now)
    for place in known:
        distinct[crowd.category[place]] += 1
    for i in range(len(history)):
        category = crowd.category[history[i]["place"]]
        visits[category] += 1
        on_trip[category] += i >= trip
        after_last[category] += i > 0 and crowd.category[history[i - 1]["place"]] == last
        if now.clocked:
            at_hour[category] += hour_likeness(time_of(history[i], now), now, 2.5)
    for slot, place in enumerate(places):
        row, category = rows[slot], crowd.category[place]
        row["category_after"] = crowd.category_moves[last, category]
        if category > 0:
            row["category_visits"], row["category_places"] = visits[category], distinct[category]
            row["category_at_hour"], row["own_category_after"] = at_hour[category], after_last[category]
            row["category_on_trip"], row["same_category"] = on_trip[category], category == last


@step
def add_rhythm(rows: Array, places: Ints, crowd: CrowdArrays, now: Local, last: Local) -> None:
    """Without the time of asking, that of the last visit says something about the hours and the season."""
    today = now if now.dated else last
    hours, month = WEEKEND_HOURS if today.weekend else WORKDAY_HOURS, MONTHS + month_of(today.day)
    for slot, place in enumerate(places):
        row, rhythm = rows[slot], crowd.rhythm[place]
        row["hour_lift"] = rhythm[hours + int(now.hour) % 24] if now.clocked else 1.0
        row["visitors_at_hour"] = rhythm[HOURLY_VISITORS + int(now.hour) % 24] * now.clocked
        row["weekday_lift"] = rhythm[WEEKDAYS + today.weekday] if today.dated else 1.0
        row["month_lift"] = rhythm[month] if today.dated else 1.0
        row["later_lift"] = 1.0
        if last.clocked and not now.clocked:
            hour = int(last.hour)
            soon, later = rhythm[hours + (hour + 1) % 24], rhythm[hours + (hour + 4) % 24]
            row["later_lift"] = 0.7 * soon + 0.3 * later
