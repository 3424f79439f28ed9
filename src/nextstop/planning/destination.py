"""What planning needs to know of a guide. It is worked out when first needed, and serves every request after."""

from collections.abc import Callable
from datetime import date
from functools import cached_property

import numpy as np

from nextstop.core.arrays import Floats, Mask
from nextstop.core.context import Context
from nextstop.core.kinds import Role
from nextstop.geo.hours import Span, read_hours, spans_on
from nextstop.geo.routing import Travel, TravelMode
from nextstop.geo.streets.network import Streets
from nextstop.geo.transit.timetable import Transit
from nextstop.planning.bookmarks.matching import BookmarkMatcher
from nextstop.planning.roles import Kinds
from nextstop.ranking.recommender import Recommender

_FOREMOST, _LONGER_AT_FOREMOST = 4, 1.5
_EVENT_DAYS, _EVENT_VISITORS = 45, 5


class Destination:
    def __init__(
        self,
        recommender: Recommender,
        context: Callable[..., Context],
        streets: Streets | None,
        transit: Transit | None,
        stayed: Floats,
    ) -> None:
        """`context` takes a user, visits and `revisits`. `stayed` holds the usual minutes of a visit, by category."""
        self._stayed = stayed
        self.recommender, self.places, self.zone = recommender, recommender.places, recommender.zone
        self.context, self.streets, self.transit = context, streets, transit
        self.kinds = Kinds(self.places, recommender.crowd)
        self.matcher = BookmarkMatcher(self.places, recommender.crowd.arrays.appeal, self.kinds)
        self.opening_times, self.place = recommender.opening_times, recommender.lookup.place

    def travel(self, mode: TravelMode, wheelchair: bool = False, hiking: bool = False) -> Travel:
        return Travel(self.streets, self.transit, self.zone, mode, wheelchair, hiking)

    def usual_minutes(self, place: int) -> int:
        """The place's own, or else its kind's: longer at the foremost sights, and up to double where visits are."""
        if (stated := self.places.dwell_minutes[place]) > 0:
            return int(np.ceil(min(stated, 1e6)))
        default = self.kinds[place].minutes
        stayed = np.minimum(self._stayed[self.places.category[place]], 2 * default)
        return 5 * round(np.fmax(default * (_LONGER_AT_FOREMOST if place in self._foremost else 1), stayed) / 5)

    @cached_property
    def over(self) -> Mask:
        """Fairs and events: several people came within a few weeks, and none has since."""
        facts = self.recommender.crowd.facts
        lasted = facts["age_days"] - facts["idle_days"]
        brief = lasted < min(_EVENT_DAYS, facts["age_days"].max(initial=0) / 6)
        since = facts["idle_days"] > np.maximum(lasted, 30)
        return brief & since & (facts["visitors"] >= _EVENT_VISITORS)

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
