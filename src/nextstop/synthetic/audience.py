"""Simulated visitors who are shown lists of a guide's places, and choose one or "none of these"."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from nextstop.core.arrays import Floats, Ints, Mask
from nextstop.synthetic.traits import Behaviour, Party, Town

OWN_IDEAS = 0.1  # "none of these" has the appeal of this share of all the places that are left
_USUAL = Behaviour()


@dataclass(frozen=True, eq=False)
class Audience:
    party: Party
    public: Mask
    seed: int

    @classmethod
    def draw(cls, places: pl.DataFrame, past_visitors: Floats, public: Mask, count: int, seed: int) -> Self:
        """Half the variance of a place's fame follows its past visitors, and half is new."""
        rng = np.random.default_rng([seed, count])  # not the stream that may have made the guide's own visits
        town = Town.draw(places if places["lat"].count() else places.drop("lat", "lon"), _USUAL, rng)
        known = np.log1p(past_visitors)
        fame = (town.fame + (known - known.mean()) / max(known.std(), 1e-9)) / np.sqrt(2)
        town = replace(town, fame=fame, quality=town.quality + 0.2 * (fame - town.fame))
        return cls(Party.draw(town, _USUAL, count, rng), public, seed)

    def visitor(self, number: int) -> "Chooser":
        return Chooser(self, number)


class Chooser:
    """One visitor on a day out. Each has random numbers of their own, so two models meet the same person."""

    def __init__(self, audience: Audience, number: int) -> None:
        self._rng = np.random.default_rng([audience.seed, number, 1])
        self._who = np.array([number])
        self._party = replace(audience.party, interest=audience.party.interest.copy())
        self._left = audience.public.copy()
        fame = self._party.town.fame
        self.at = int(np.argmax(np.where(self._left, fame + self._rng.gumbel(size=len(fame)), -np.inf)))
        self._left[self.at] = False

    def choose(self, shown: Ints, hour: float) -> tuple[int, float, bool] | None:
        """The position chosen, the stars that it earns and whether the visitor tells them; or none of these."""
        party, rng, town = self._party, self._rng.spawn(1)[0], self._party.town
        everywhere, km = np.arange(len(town.fame)), np.linalg.norm(town.position - town.position[self.at], axis=1)
        appeal = party.appeal(self._who, everywhere[None], np.array([self.at]), km[None], np.array([hour]))[0]
        attention = 1 / np.log2(np.arange(len(shown)) + 2)
        odds = np.append(np.log(OWN_IDEAS * np.exp(appeal[self._left]).sum()), appeal[shown] + np.log(attention))
        position = int(np.argmax(odds + rng.gumbel(size=len(odds)))) - 1
        if position < 0:
            return None
        self.at = int(shown[position])
        self._left[self.at] = False
        stars = float(party.rate(self._who, shown[position : position + 1], rng)[0])
        party.drift(self._who, rng)
        return position, stars, bool(rng.random() < party.behaviour.rated)
