"""A year of simulated visits. Many visitors take each step together, as arrays."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy.special import softmax

from nextstop.core.arrays import Floats, Ints
from nextstop.synthetic.reviews import write_reviews
from nextstop.synthetic.traits import Behaviour, Party, Town

__all__ = ["Behaviour", "simulate_visits"]

FIRST_DAY = np.datetime64("2025-01-01", "us")
_PARTY_SIZE = 4096
_FAR_PLACES = 48
_MOST_STOPS = 9  # so that a day ends before midnight
_USUAL = Behaviour()


def simulate_visits(places: pl.DataFrame, visitors: int, seed: int = 0, behaviour: Behaviour = _USUAL) -> pl.DataFrame:
    """A visits table in time order, with local times, for visitors `u0`, `u1`, ... A trip is one day out."""
    rng = np.random.default_rng(seed)
    town = Town.draw(places, behaviour, rng)
    visits = pl.concat(
        step.with_columns(pl.col("user") + first)
        for first in range(0, visitors, _PARTY_SIZE)
        for step in _wander(Party.draw(town, behaviour, min(_PARTY_SIZE, visitors - first), rng), rng)
    ).sort("time", "user")
    place, rating = visits["place"].to_numpy(), visits["rating"].to_numpy()
    rated, reviewed = (pl.Series(rng.random(len(visits)) < share) for share in (behaviour.rated, behaviour.reviewed))
    return visits.select(
        user_id=pl.format("u{}", "user"),
        place_id=places["place_id"].gather(place),
        time="time",
        rating=pl.when(rated).then("rating"),
        text=pl.when(reviewed).then(write_reviews(town.theme[place], rating, rng)),
        trip_id=pl.format("u{}-{}", "user", "trip"),
    )


def _wander(party: Party, rng: np.random.Generator) -> Iterator[pl.DataFrame]:
    """Everyone's first visit, then everyone's second, until all have gone home."""
    behaviour, count = party.behaviour, len(party.theme)
    days = rng.geometric(1 / behaviour.days, count)
    day, hour = rng.integers(365, size=count), np.zeros(count)
    trip, stops_left, before_today = np.zeros((3, count), np.int64)
    who: Ints = np.arange(count)
    history: Ints = np.empty((count, 0), np.int64)
    while len(who):
        rising = who[stops_left[who] == 0]
        trip[rising] += 1
        day[rising] += np.where(rng.random(len(rising)) < 0.7, 1, rng.integers(2, 30, len(rising)))
        hour[rising] = rng.uniform(9, 13, len(rising))
        stops = 1 + rng.poisson(behaviour.stops - 1, len(rising))
        stops_left[rising] = stops.clip(max=min(_MOST_STOPS, len(party.town.fame)))
        before_today[rising] = history.shape[1]

        place = _choose(party, who, history, before_today[who], hour[who], rng)
        time = FIRST_DAY + ((24 * day[who] + hour[who]) * 3600).astype("timedelta64[s]")
        rating = party.rate(who, place, rng)
        yield pl.DataFrame({"user": who, "place": place, "time": time, "rating": rating, "trip": trip[who]})

        party.drift(who, rng)
        hour[who] += np.minimum(rng.uniform(0.7, 2.8, len(who)), (23 - hour[who]) / stops_left[who])
        stops_left[who] -= 1
        staying = (stops_left[who] > 0) | (trip[who] < days[who])
        who, history = who[staying], np.column_stack((history, place))[staying]


def _choose(party: Party, who: Ints, history: Ints, before_today: Ints, hour: Floats, rng: np.random.Generator) -> Ints:
    """Draw from the softmax of appeal over all places.

    The nearest places and the sequel are always weighed. The rest are represented by a sample, each
    weighted by the inverse of its chance, so that a step costs the same in a city of any size.
    """
    town, rows = party.town, np.arange(len(who))
    last = history[:, -1] if history.size else rng.integers(len(town.fame), size=len(who))
    chance = softmax(party.behaviour.fame * town.fame)
    far = rng.choice(len(chance), (len(who), _FAR_PLACES), p=chance)
    near, sequel = town.neighbours[last], town.sequel[last, None]
    places = np.hstack((far, near, sequel))
    km = np.linalg.norm(town.position[places] - town.position[last, None], axis=2)
    odds = party.appeal(who, places, last, km, hour) + rng.gumbel(size=places.shape)
    weighed_anyway = (far[:, :, None] == near[:, None]).any(axis=2) | (far == sequel)
    odds[:, :_FAR_PLACES] -= np.where(weighed_anyway, np.inf, np.log(_FAR_PLACES * chance[far]))
    odds[(near == sequel).any(axis=1), -1] = -np.inf

    today = np.arange(history.shape[1]) >= before_today[:, None]
    known = places[:, :, None] == history[:, None]
    odds -= 1e3 * known.any(axis=2) + 1e6 * (known & today[:, None]).any(axis=2)  # only when nothing else is left
    chosen = places[rows, odds.argmax(axis=1)]
    if not history.size:
        return chosen
    old = history[rows, (rng.random(len(who)) * before_today).astype(np.int64)]
    returning = (rng.random(len(who)) < party.behaviour.returns) & ~((history == old[:, None]) & today).any(axis=1)
    return np.where(returning, old, chosen)
