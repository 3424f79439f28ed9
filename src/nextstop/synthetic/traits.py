"""What no model can see: the character of places and visitors, and how much a place appeals to someone."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy.spatial import KDTree

from nextstop.core.arrays import Floats, Ints
from nextstop.synthetic.city import KM_PER_DEGREE, generate_places
from nextstop.synthetic.reviews import THEMES

_NEIGHBOURS = 32
_BEST_HOUR = {"Café": 12.0, "Restaurant": 17.0, "Bar": 20.0, "Pub": 20.0}
_SIGHTSEEING_HOUR = 12.0


@dataclass(frozen=True)
class Behaviour:
    """How visitors choose. The first seven are weights in log-odds, and 0 turns one off."""

    fame: float = 1.0  # everyone prefers the same places
    distance: float = 2.0  # against log(1 + km / 0.3) from the last place
    taste: float = 1.0  # a lasting liking for some categories
    theme: float = 1.5  # a lasting liking for one atmosphere, which only reviews mention
    interest: float = 1.5  # a passing interest in one category
    order: float = 3.0  # each place has a sequel that people tend to go on to
    hour: float = 1.0  # sights by day, bars in the evening
    drift: float = 0.2  # the chance, after a visit, that the passing interest changes
    returns: float = 0.15  # the chance of going back to a place of an earlier day
    rated: float = 0.8  # the share of visits with a rating
    reviewed: float = 0.5  # the share with a review
    days: float = 2.5  # a visitor's mean number of days out; each is one trip
    stops: float = 4.0  # a day's mean number of visits


@dataclass(frozen=True, eq=False)
class Town:
    position: Floats  # km, one row a place
    neighbours: Ints  # nearest first
    category: Ints
    theme: Ints
    fame: Floats
    quality: Floats
    best_hour: Floats
    sequel: Ints

    @classmethod
    def draw(cls, places: pl.DataFrame, behaviour: Behaviour, rng: np.random.Generator) -> Self:
        """A table without coordinates gets hidden ones. An `importance` column, 0 to 1, decides fame."""
        count = len(places)
        located = places if "lat" in places else generate_places(count, int(rng.integers(2**32)))
        lat, lon = located.select("lat", "lon").cast(pl.Float64).fill_null(strategy="mean").fill_null(0)
        position = KM_PER_DEGREE * np.column_stack((lat, lon.to_numpy() * np.cos(np.radians(lat[0]))))
        neighbours = KDTree(position).query(position, range(1, min(count, _NEIGHBOURS) + 1))[1]
        category = places.get_column("category", default=pl.Series([""] * count)).cast(pl.String).fill_null("")
        fame = rng.normal(size=count)
        if "importance" in places:
            fame = 0.3 * fame + 6 * (places["importance"].fill_null(0).to_numpy() - 0.3)
        # Sequels lie near only if distance matters, so that turning it off leaves no trace of geography.
        nearby = neighbours[np.arange(count), rng.integers(neighbours.shape[1], size=count)]
        return cls(
            position=position,
            neighbours=neighbours,
            category=category.rank("dense").to_numpy().astype(np.int64) - 1,
            theme=rng.integers(len(THEMES), size=count),
            fame=fame,
            quality=0.2 * fame + rng.normal(0, 0.45, count),
            best_hour=category.replace_strict(_BEST_HOUR, default=_SIGHTSEEING_HOUR).to_numpy(),
            sequel=nearby if behaviour.distance else rng.permutation(count),
        )


@dataclass(frozen=True, eq=False)
class Party:
    """Some visitors, one row each. Methods take the rows `who`, and a row of `places` for each of them."""

    town: Town
    behaviour: Behaviour
    taste: Floats  # visitors by categories
    theme: Ints
    interest: Ints  # changes as they go
    reluctance: Floats  # to travel; about 1
    generosity: Floats  # in stars

    @classmethod
    def draw(cls, town: Town, behaviour: Behaviour, count: int, rng: np.random.Generator) -> Self:
        categories = int(town.category.max()) + 1
        return cls(
            town,
            behaviour,
            taste=rng.normal(size=(count, categories)),
            theme=rng.integers(len(THEMES), size=count),
            interest=rng.integers(categories, size=count),
            reluctance=rng.lognormal(0, 0.25, count),
            generosity=rng.normal(0, 0.35, count),
        )

    def liking(self, who: Ints, places: Ints) -> Floats:
        """The lasting, personal part of a place's appeal."""
        shares_theme = self.town.theme[places] == self.theme[who, None]
        taste = self.taste[who[:, None], self.town.category[places]]
        return self.behaviour.taste * taste + self.behaviour.theme * shares_theme

    def appeal(self, who: Ints, places: Ints, last: Ints, km: Floats, hour: Floats) -> Floats:
        """The log-odds of going to each place, `km` away from the `last` one, at this `hour`."""
        town, weight = self.town, self.behaviour
        return (
            self.liking(who, places)
            + weight.fame * town.fame[places]
            + weight.interest * (town.category[places] == self.interest[who, None])
            + weight.order * (places == town.sequel[last, None])
            - weight.distance * self.reluctance[who, None] * np.log1p(km / 0.3)
            - weight.hour * ((hour[:, None] - town.best_hour[places]) / 4) ** 2
        )

    def rate(self, who: Ints, place: Ints, rng: np.random.Generator) -> Ints:
        liking = self.liking(who, place[:, None])[:, 0]
        stars = 3.3 + self.town.quality[place] + self.generosity[who] + 0.35 * liking + rng.normal(0, 0.5, len(who))
        return stars.round().clip(1, 5).astype(np.int64)

    def drift(self, who: Ints, rng: np.random.Generator) -> None:
        changing = who[rng.random(len(who)) < self.behaviour.drift]
        self.interest[changing] = rng.integers(self.taste.shape[1], size=len(changing))
