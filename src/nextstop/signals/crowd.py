"""The crowd: everyone's visits before a cut-off, as counts that never change."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from nextstop.core.arrays import Array, Bundle, Floats, Ints, Mask, frozen, packed_names
from nextstop.core.errors import GuideError
from nextstop.signals.catalog import PLACE, PLACE_ROW

MOVES, MOVES_BACK, SAME_TRIP, SIMILAR = range(4)
WORKDAY_HOURS, WEEKEND_HOURS, WEEKDAYS, MONTHS, HOURLY_VISITORS = 0, 24, 48, 55, 67
_FEWEST_RIVALS = 5
NOWHERE = 1e7  # the coordinate, in km, of a place without any


class Regions(NamedTuple):
    """Where a shortlist starts looking. Empty in a guide small enough to weigh every place."""

    by_appeal: Ints  # places, the most appealing first
    cell_starts: Ints  # a cell of the map holds cell_places[cell_starts[cell] : cell_starts[cell + 1]]
    cell_places: Ints
    cells: Floats  # 4 × cells: x, y and z of the centre, and the greatest mass


_NO_REGIONS = Regions(
    np.zeros(0, np.int32), np.zeros(1, np.int64), np.zeros(0, np.int32), np.zeros((4, 0), np.float32)
)._asdict()


class CrowdArrays(NamedTuple):
    """What kernels read. Every array is indexed by place unless it says otherwise."""

    facts: Floats  # places × the PLACE signals
    rhythm: Floats  # lifts by hour, weekday and month, then the visitors who first came within an hour of each hour
    appeal: Floats  # the chance of being anyone's next new place; sums to 1
    mass: Floats  # in the shortlist's gravity model: the square root of `appeal`
    xyz: Floats  # 3 × places, in km from `centre`
    centre: Floats
    category: Ints  # the commonest categories keep a number of their own; 0 is none, or a rare one
    category_moves: Floats  # categories × categories: the lift of going from one to the other
    link_starts: Ints  # row `table * places + place` of the links starts here
    link_to: Ints
    link_weights: Floats
    link_totals: Floats  # by row of the links
    norms: Floats  # a SIMILAR weight times those of its two places is the number of visitors that they share
    themes: Floats  # unit vectors of what places are about; of no width in a guide without an encoder
    theme_basis: Floats  # from the encoder's vectors to themes
    usual_review: Floats  # as a theme
    public: Mask
    closed: Mask
    precision: Ints  # one value: CLOCK if most visits have a time of day, otherwise DATE


# Stored with a crowd. One that was counted for other signals or arrays is counted again when its guide is opened.
LAYOUT = packed_names([*(signal.name for signal in PLACE), *CrowdArrays._fields, *Regions._fields])


@dataclass(frozen=True, eq=False)
class Crowd:
    arrays: CrowdArrays
    regions: Regions
    witnesses: Ints  # for reasons: how many first came to a place in each month

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Self:
        arrays = {name: frozen(np.ascontiguousarray(array)) for name, array in (_NO_REGIONS | bundle).items()}
        if not np.array_equal(arrays.pop("layout", LAYOUT), LAYOUT):
            raise GuideError("Another version of nextstop has rebuilt this guide. Open it again.")
        regions = Regions(*map(arrays.pop, Regions._fields))
        witnesses = arrays.pop("witnesses")
        return cls(CrowdArrays(**arrays), regions, witnesses)

    def to_bundle(self) -> Bundle:
        return self.arrays._asdict() | self.regions._asdict() | {"witnesses": self.witnesses, "layout": LAYOUT}

    def __len__(self) -> int:
        return len(self.arrays.appeal)

    @cached_property
    def facts(self) -> Array:
        """The PLACE signals by name, as in `crowd.facts["visitors"][places]`."""
        return self.arrays.facts.view(PLACE_ROW)[:, 0]

    @cached_property
    def leads_category(self) -> Mask:
        """Whether a public place has more visitors than any other of its category, in which it has some rivals."""
        category, visitors = self.arrays.category, self.facts["visitors"] * self.arrays.public
        most = np.zeros(len(self.arrays.category_moves), np.float32)
        np.maximum.at(most, category, visitors)
        leads = (visitors == most[category]) & (category > 0)
        leaders, rivals = (np.bincount(category, counted)[category] for counted in (leads, visitors > 0))
        return leads & (leaders == 1) & (rivals >= _FEWEST_RIVALS)

    @cached_property
    def has_reviews(self) -> bool:
        return bool(self.arrays.usual_review.any())

    def as_themes(self, reviews: Floats | None) -> Floats:
        basis = self.arrays.theme_basis
        return np.zeros((0, basis.shape[1]), np.float32) if reviews is None else reviews @ basis

    def links(self, table: int, place: int) -> tuple[Ints, Floats]:
        """The places most strongly linked to this one in a table, and their weights."""
        row = table * len(self) + place
        span = slice(self.arrays.link_starts[row], self.arrays.link_starts[row + 1])
        return self.arrays.link_to[span], self.arrays.link_weights[span]
