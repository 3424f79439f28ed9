"""What a router is. Like every model it only scores; `ranking.routes` chooses the stops and orders them."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from nextstop.core.arrays import Floats, Ints
from nextstop.core.visits import Records
from nextstop.models.base import Model
from nextstop.signals.catalog import Reason
from nextstop.signals.crowd import Crowd


class RouteQuery(NamedTuple):
    start: int
    end: int
    stops: int  # ends included
    history: Records
    secret: tuple[int, ...] = ()  # ends that are a stranger's home: the stops must not tell where, nor whose


class Router(Model, ABC):
    job = "router"

    @abstractmethod
    def score(self, crowd: Crowd, journey: RouteQuery, places: Ints) -> Floats:
        """For each place, the log-odds of its being one of the stops between the ends."""

    def moves(self, among: Ints) -> Ints:
        """How many visitors went straight from each of these places to each. It helps distance to order the stops."""
        return np.zeros((len(among), len(among)), np.int64)

    def grounds(self, crowd: Crowd, journey: RouteQuery, places: Ints) -> list[list[tuple[Reason, float]]]:
        """For each place, what raised its score, strongest first, with the figure that bears it out."""
        return [[] for _ in places]
