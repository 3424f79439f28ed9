"""The kinds of place, and what lists and plans assume of each."""

from enum import Enum
from typing import NamedTuple


class Role(Enum):
    """What a place is to a day's plan."""

    SIGHT = "sight"
    MEAL = "meal"
    TREAT = "treat"  # a coffee or a drink, where the day has room
    NEITHER = "neither"  # planned only when asked for


class Kind(NamedTuple):
    name: str
    group: str  # of kinds that appeal to the same people
    role: Role
    minutes: int  # the usual stay
    hours: tuple[int, int] = (9, 18)  # assumed where none are known
    weight: float = 1.0  # against others of its role with the same score
    most_a_day: int | None = None
    indoor: bool | None = None  # None where it varies
    has_door: bool = True  # so that it can be shut
    needs_daylight: bool = False
    best_from: int = 0  # the hour before which no plan offers it
    booked_minutes: int = 0  # the least usual stay with a booking
    often_shut_on_mondays: bool = False


def _open_air(name: str, group: str, minutes: int, most_a_day: int, needs_daylight: bool = False) -> Kind:
    return Kind(name, group, Role.SIGHT, minutes, (9, 20), 1.0, most_a_day, False, False, needs_daylight)


UNKNOWN = Kind("", "", Role.NEITHER, 30, (8, 22))
SIGHT = Kind("sight", "landmarks", Role.SIGHT, 30)
MUSEUM = Kind("museum", "culture", Role.SIGHT, 80, (10, 17), most_a_day=2, indoor=True, often_shut_on_mondays=True)
GALLERY = Kind(
    "gallery", "culture", Role.SIGHT, 40, (11, 17), 0.8, most_a_day=2, indoor=True, often_shut_on_mondays=True
)
CASTLE = Kind("castle", "landmarks", Role.SIGHT, 75, (10, 17), most_a_day=2)
WORSHIP = Kind("worship", "landmarks", Role.SIGHT, 30, most_a_day=2, indoor=True)
MONUMENT = _open_air("monument", "landmarks", 10, 3)
SQUARE = _open_air("square", "landmarks", 20, 3)
VIEWPOINT = _open_air("viewpoint", "outdoors", 20, 2)
PARK = _open_air("park", "outdoors", 40, 3, needs_daylight=True)
NATURE = _open_air("nature", "outdoors", 45, 2, needs_daylight=True)
ZOO = Kind("zoo", "fun", Role.SIGHT, 150, (10, 17), most_a_day=1)
THEME_PARK = Kind("theme park", "fun", Role.SIGHT, 180, (10, 18), most_a_day=1)
VENUE = Kind("venue", "fun", Role.SIGHT, 15, (9, 23), 0.5, most_a_day=2, booked_minutes=150)
MARKET = Kind("market", "shops", Role.SIGHT, 40, (9, 16), most_a_day=2)
MALL = Kind("mall", "shops", Role.SIGHT, 40, (10, 19), 0.5, most_a_day=1, indoor=True)
RESTAURANT = Kind("restaurant", "food", Role.MEAL, 60, (11, 23), indoor=True)
FAST_FOOD = Kind("fast food", "food", Role.MEAL, 40, (11, 21), 0.3)
CAFE = Kind("café", "food", Role.TREAT, 30, (7, 18), most_a_day=1, indoor=True, best_from=14)
BAR = Kind("bar", "drink", Role.TREAT, 60, (17, 24), most_a_day=1, indoor=True, best_from=17)
LEISURE = Kind("leisure", "fun", Role.NEITHER, 60, (9, 22))
SHOP = Kind("shop", "shops", Role.NEITHER, 30, (10, 19), indoor=True)
LODGING = Kind("lodging", "everyday", Role.NEITHER, 20, (0, 24))
TRANSPORT = Kind("transport", "everyday", Role.NEITHER, 20, (0, 24))
OFFICE = Kind("office", "everyday", Role.NEITHER, 20, (7, 20))
ERRAND = Kind("errand", "everyday", Role.NEITHER, 30, (7, 22))

KINDS = (
    UNKNOWN, SIGHT, MUSEUM, GALLERY, CASTLE, WORSHIP, MONUMENT, SQUARE, VIEWPOINT, PARK, NATURE, ZOO, THEME_PARK, VENUE,
    MARKET, MALL, RESTAURANT, FAST_FOOD, CAFE, BAR, LEISURE, SHOP, LODGING, TRANSPORT, OFFICE, ERRAND,
)  # fmt: skip
"""A guide's arrays hold positions in this tuple, so a new kind goes at its end."""

NUMBERS = {kind: number for number, kind in enumerate(KINDS)}
NAMED = {kind.name: kind for kind in KINDS[1:]}
