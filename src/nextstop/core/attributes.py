"""What travellers ask about a place."""

from dataclasses import dataclass, field, fields
from enum import IntFlag, auto

DIETS = ("vegan", "vegetarian", "halal", "kosher", "gluten_free")
NEEDS = ("wheelchair", *DIETS, "free", "cheap", "indoor", "kids", "outdoor_seating")


class Trait(IntFlag):
    """A bit is set only where it is known to hold. Stored, so a new one goes at the end."""

    WHEELCHAIR = auto()
    VEGAN = auto()
    VEGETARIAN = auto()
    HALAL = auto()
    KOSHER = auto()
    GLUTEN_FREE = auto()
    FREE = auto()
    CHEAP = auto()
    INDOOR = auto()
    KIDS = auto()
    OUTDOOR_SEATING = auto()
    CHAIN = auto()
    FEATURED = auto()  # it is in an editors' list
    OUTSIDE_ONLY = auto()  # it is private or shut, and worth a look all the same
    HIKING = auto()  # a summit or wild land
    TEMPORARILY_CLOSED = auto()


@dataclass(slots=True, kw_only=True)
class Attributes:
    """Shared by a place and a suggestion. None is not known."""

    kind: str | None = None
    names: dict[str, str] = field(default_factory=dict)  # by language code
    wheelchair: bool | None = None  # False where access is only limited, too
    diet: list[str] | None = None  # those of DIETS that it caters for
    cuisine: list[str] | None = None
    price: int | None = None  # from 1, cheap, to 4
    free: bool | None = None  # to enter
    indoor: bool | None = None
    kids: bool | None = None
    outdoor_seating: bool | None = None
    image: str | None = None  # an address on the web, like `website`
    image_credit: str | None = None
    website: str | None = None
    phone: str | None = None
    address: str | None = None
    wikidata: str | None = None
    opening_date: str | None = None  # ISO 8601, like the next: the first and the last day of an event
    end_date: str | None = None
    outside_only: bool = False
    temporarily_closed: bool = False


# The keys of `extra` that anyone may see. Any other is the operator's own, unless they make it public.
TRAVELLERS_COLUMNS = frozenset([*(each.name for each in fields(Attributes)), "other_names"])
