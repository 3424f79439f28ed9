"""What planning needs to know of a guide. It is worked out when first needed, and serves every request after."""

from collections.abc import Callable
from datetime import date
from functools import lru_cache

import numpy as np

from nextstop.core.context import Context
from nextstop.geo.hours import Span, read_hours, spans_on
from nextstop.geo.streets import Streets
from nextstop.planning.bookmarks import Matcher
from nextstop.planning.kinds import Kinds
from nextstop.ranking.recommender import Recommender


class Destination:
    def __init__(self, recommender: Recommender, context: Callable[..., Context], streets: Streets | None) -> None:
        """`context` takes a user, visits and `revisits`."""
        self.recommender, self.places, self.zone = recommender, recommender.places, recommender.zone
        self.context, self.streets = context, streets
        self.kinds = Kinds(self.places, recommender.crowd.facts["category_loyalty"])
        self.matcher = Matcher(self.places, recommender.crowd.arrays.appeal)
        self.spans: Callable[[int, date], list[Span]] = lru_cache(maxsize=20_000)(recommender.timetable.spans)

    def place(self, id_or_name: object) -> int:
        """By its id, its name, or its name in another language."""
        is_name = isinstance(id_or_name, str) and self.places.ids.find(id_or_name) is None
        called = self.matcher.called(str(id_or_name)) if is_name else []
        return called[0] if len(called) == 1 else self.recommender.lookup.place(id_or_name)

    def usual_minutes(self, place: int) -> int:
        """The place's own, or its kind's, which the lengths of visits can raise to at most double."""
        if (stated := self.places.dwell_minutes[place]) > 0:
            return int(np.ceil(min(stated, 1e6)))
        default, stayed = self.kinds[place].minutes, np.nan
        return 5 * round(min(np.fmax(default, stayed), 2 * default) / 5)

    def daylight(self, position: tuple[float, float], day: date) -> list[Span]:
        return spans_on(read_hours("dawn-dusk", self.zone, position), day)
