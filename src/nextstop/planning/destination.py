"""What planning needs to know of a guide. It is worked out when first needed, and serves every request after."""

from collections.abc import Callable
from datetime import date
from functools import cached_property

import numpy as np

from nextstop.core.arrays import Floats, Mask
from nextstop.core.attributes import Trait
from nextstop.core.caller import CallerView
from nextstop.core.context import Context
from nextstop.core.kinds import Role
from nextstop.geo.hours import Span, read_hours, spans_on
from nextstop.geo.routing import Travel, TravelMode
from nextstop.geo.streets.network import Streets
from nextstop.geo.transit.timetable import Transit
from nextstop.places.lookup import Lookup
from nextstop.planning.bookmarks.matching import BookmarkMatcher
from nextstop.planning.roles import Kinds
from nextstop.planning.worth import Worth
from nextstop.ranking.recommender import Recommender

_FOREMOST, _FAMOUS, _LONGER_AT_FOREMOST = 4, 0.75, 1.5
_MAJOR, _SHORTER_AT_MINOR = 0.65, 0.65  # importance, below which a museum or a zoo is taken to be small


class Destination(CallerView):
    def __init__(
        self,
        recommender: Recommender,
        context: Callable[..., Context],
        streets: Streets | None,
        transit: Transit | None,
        stayed: Floats,
    ) -> None:
        """`stayed` holds the usual minutes of a visit, by category."""
        self._stayed = stayed
        self.recommender, self.places, self.zone = recommender, recommender.places, recommender.zone
        self._context, self.streets, self.transit = context, streets, transit
        self.kinds = Kinds(self.places, recommender.crowd)
        self.worth = Worth(recommender)
        self.matcher = BookmarkMatcher(self.places, recommender.crowd.arrays.appeal, self.kinds)
        self.opening_times = recommender.opening_times

    @property
    def lookup(self) -> Lookup:
        return self.recommender.lookup.seen_by(self.caller)

    def place(self, id_or_name: object) -> int:
        return self.lookup.place(id_or_name)

    def context(self, user: object, visited: object, revisits: bool = False) -> Context:
        return self._context(user, visited, revisits=revisits, caller=self.caller)

    def travel(self, mode: TravelMode, wheelchair: bool = False, hiking: bool = False) -> Travel:
        return Travel(self.streets, self.transit, self.zone, mode, wheelchair, hiking)

    def usual_minutes(self, place: int) -> int:
        """The place's own, or else its kind's: longer at foremost sights, shorter at minor ones, or as visits tell."""
        if (stated := self.places.dwell_minutes[place]) > 0:
            return int(np.ceil(min(stated, 1e6)))
        kind = self.kinds[place]
        if self.places.traits[place] & Trait.OUTSIDE_ONLY:
            return kind.minutes
        importance = self.places.importance[place]
        if place in self._foremost:
            factor = 1 if 0 < importance < _FAMOUS else _LONGER_AT_FOREMOST
        else:
            factor = _SHORTER_AT_MINOR if kind.role == Role.SIGHT and kind.has_door and 0 < importance < _MAJOR else 1
        stayed = np.minimum(self._stayed[self.places.category[place]], 2 * kind.minutes)
        return 5 * round(np.fmax(kind.minutes * factor, stayed) / 5)

    @property
    def over(self) -> Mask:
        return self.worth.over

    @cached_property
    def _foremost(self) -> set[int]:
        """The best known few of all sights, and the first of each kind that has several."""
        sights = np.flatnonzero(self.kinds.with_role(Role.SIGHT) & self.places.public)
        kinds = np.array([self.kinds[place].name for place in sights.tolist()])
        foremost: set[int] = set()
        for among, most in ((sights, _FOREMOST), *((sights[kinds == kind], 1) for kind in set(kinds))):
            appeal = self.recommender.crowd.arrays.appeal[among]
            runner_up = np.sort(appeal)[::-1][min(most, len(among) // 5) :][:1]
            foremost.update(among[appeal > runner_up].tolist())
        return foremost

    def daylight(self, position: tuple[float, float], day: date) -> list[Span]:
        return spans_on(read_hours("dawn-dusk", self.zone, position), day)
