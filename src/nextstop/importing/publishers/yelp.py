"""The Yelp Open Dataset's files, rewritten as the two tables."""

import json
import re
from typing import Any

import polars as pl

from nextstop.core import kinds
from nextstop.core.kinds import Kind, Role
from nextstop.importing.calendar_names import day_names
from nextstop.importing.cells import mapped
from nextstop.importing.places.hours_rules import WEEKDAYS, span, weekly
from nextstop.importing.publishers.taxonomy import Taxonomy
from nextstop.importing.sheet import Sheet
from nextstop.places.cuisines import cuisines_in, diets_in
from nextstop.places.kinds import kind_of

_BROAD_CATEGORIES = {
    "Active Life",
    "Arts & Entertainment",
    "Event Planning & Services",
    "Food",
    "Hotels & Travel",
    "Local Flavor",
    "Nightlife",
    "Restaurants",
    "Shopping",
}
# A business lists its own categories with all their parents, in no order. It is of the first kind here that it has.
_TREE = Taxonomy(
    "|",
    zoo="Zoos|Aquariums",
    theme_park="Amusement Parks|Water Parks",
    museum="Museums|Art Museums|Children's Museums|Planetarium",
    lodging="Hotels|Hostels|Bed & Breakfast|Guest Houses|Resorts|Campgrounds|Vacation Rentals",
    errand="""Gas Stations|Gas & Service Stations|Convenience Stores|Drugstores|Grocery|Adult Entertainment|Strip Clubs
        |Adult|Home Services|Automotive|Health & Medical|Financial Services|Real Estate|Pets|Gyms|Wholesale Stores""",
    market="Public Markets|Farmers Market|Flea Markets",
    fast_food="Fast Food|Food Trucks|Food Stands|Street Vendors|Food Court",
    restaurant="Restaurants",
    café="""Coffee & Tea|Cafes|Coffee Roasteries|Tea Rooms|Bakeries|Desserts|Ice Cream & Frozen Yogurt|Gelato|Donuts
        |Bagels|Cupcakes|Juice Bars & Smoothies|Bubble Tea|Patisserie/Cake Shop|Shaved Ice""",
    venue="Performing Arts|Stadiums & Arenas|Opera & Ballet",
    bar="Bars|Breweries|Brewpubs|Beer Gardens|Nightlife",
    castle="Castles",
    park="Parks|Botanical Gardens",
    nature="Beaches|Lakes|Hiking",
    worship="Churches|Synagogues|Mosques|Buddhist Temples|Hindu Temples",
    sight="Landmarks & Historical Buildings",
    monument="Public Art",
    gallery="Art Galleries",
    mall="Shopping Centers",
    leisure="Active Life|Arts & Entertainment|Local Flavor|Tours|Day Spas|Libraries",
    office="Professional Services|Public Services & Government|Mass Media|Religious Organizations",
    shop="Shopping|Specialty Food",
    transport="Transportation|Airports|Train Stations|Hotels & Travel",
)
_AT_A_CAFE = {"Breakfast & Brunch", "Sandwiches", "Internet Cafes", "Vegan", "Vegetarian", "Gluten-Free", "Caterers"}
_AT_A_COUNTER = {"Sandwiches", "Delis", "Hot Dogs", "Salad", "Soup", "Cheesesteaks", "Chicken Wings", "Caterers"}
_CHORES = {"Local Services", "Beauty & Spas", "Education", "Fitness & Instruction", "Home & Garden", "Dog Parks"}
_NO_SIGHT_AFTER_ALL = {
    kinds.BAR: {"Comedy Clubs", "Bars", "Dance Clubs"},
    kinds.LEISURE: {"Festivals", "Haunted Houses", "Swimming Pools", "Social Clubs", "Country Clubs", "Cinema"},
    kinds.SHOP: {"Cheese Shops", "Framing", "Jewelry", "Antiques", "Home Decor", "Meat Shops"},
}
_ATTRIBUTES = {  # the names of 2022 and of 2015
    "wheelchair": ("WheelchairAccessible", "Wheelchair Accessible"),
    "price": ("RestaurantsPriceRange2", "Price Range"),
    "kids": ("GoodForKids", "Good for Kids", "Good For Kids"),
    "outdoor_seating": ("OutdoorSeating", "Outdoor Seating"),
}


def _categories(cell: str) -> list[str]:
    """A JSON array in 2015, and text with commas in 2022."""
    return re.findall(r'"([^"]+)"', cell) if cell.startswith("[") else cell.split(", ")


def _is_sight(kind: Kind | None) -> bool:
    return kind is not None and kind.role == Role.SIGHT


def _kind(categories: list[str]) -> Kind | None:
    own = set(categories) - _BROAD_CATEGORIES
    if "Restaurants" in categories and "Public Markets" not in own and cuisines_in(", ".join(own)):
        categories = [each for each in categories if not _is_sight(_TREE.kind_of([each]))]
    kind = _TREE.first_among(categories)
    if _is_sight(kind) and kind != kinds.MUSEUM and not own & {"Public Markets", "Parks", "Zoos"}:
        kind = next((other for other, signs in _NO_SIGHT_AFTER_ALL.items() if own & signs), kind)
    if kind in (kinds.RESTAURANT, kinds.FAST_FOOD):  # "Restaurants" is the parent of "Cafes" and "Delis" too
        sweet = {each for each in own if _TREE.kind_of([each]) == kinds.CAFE}
        if sweet and own - {"Fast Food"} <= sweet | _AT_A_CAFE:
            return kinds.CAFE
        return kinds.FAST_FOOD if own and own <= _AT_A_COUNTER else kind
    is_outing = kind in (kinds.MUSEUM, kinds.ZOO, kinds.THEME_PARK, kinds.LODGING, kinds.CAFE, kinds.BAR, kinds.SIGHT)
    if own & _CHORES and not is_outing and not (kind == kinds.PARK and len(own) > 2):
        return kinds.ERRAND
    if kind is None and "Food" in categories and own & _AT_A_COUNTER - {"Caterers"}:
        return kinds.FAST_FOOD
    return kind or (kinds.ERRAND if categories else None)


def _category(cell: str) -> str | None:
    """A cuisine for a restaurant; otherwise the first that is not broad and fits the kind."""
    categories = _categories(cell)
    kind = _kind(categories) or kinds.UNKNOWN

    def misfit(category: str) -> tuple[bool, bool, bool, bool]:
        is_cuisine = kind.role == Role.MEAL and cuisines_in(category) is not None
        own = _TREE.kind_of([category]) or kind_of(category)
        return not is_cuisine, category in _BROAD_CATEGORIES, (own or kind).group != kind.group, own != kind

    return min(categories, key=misfit, default=None)


def _attribute(cells: pl.Series, names: tuple[str, ...]) -> pl.Series:
    found = (cells.str.json_path_match(f"$['{name}']") for name in names)
    return pl.select(pl.coalesce(found)).to_series()


def _hours(cell: str) -> str | None:
    """A day is {"open": "08:00", "close": "17:00"} in 2015, and "8:0-17:0" in 2022.

    Midnight to midnight on a single day is a placeholder, as many businesses have for Monday.
    """

    def minutes(clock: str) -> int:
        hour, minute = clock.split(":")
        return int(hour) * 60 + int(minute)

    def hours(day: Any) -> list[str]:
        return day.split("-") if isinstance(day, str) else [day["open"], day["close"]]

    try:
        days = json.loads(cell).items()
        week = {day_names("en")[name.lower()]: [span(*map(minutes, hours(day)))] for name, day in days}
    except (ValueError, TypeError, KeyError, AttributeError):
        return cell  # to be read as typed hours, or listed as not understood
    whole_days = [day for day, spans in week.items() if spans == [span(0, 0)]]
    if len(whole_days) != 1:
        return weekly(week)
    del week[whole_days[0]]
    return f"{weekly(week)}; {WEEKDAYS[whole_days[0]]} unknown" if week else None


def businesses(sheet: Sheet) -> None:
    rows = sheet.rows
    is_open = next(iter({"is_open", "open"} & set(rows.columns)), None)
    categories = rows["categories"]
    attributes = mapped(rows.get_column("attributes", default=categories.clear(len(rows))), str)
    derived = {name: _attribute(attributes, names) for name, names in _ATTRIBUTES.items()} | {
        "kind": mapped(categories, lambda cell: kind.name if (kind := _kind(_categories(cell))) else None),
        "cuisine": mapped(categories, lambda cell: cuisines_in(cell) if "Restaurants" in cell else None),
        "diet": mapped(categories, diets_in),
    }
    sheet.derived = set(derived)
    sheet.account.ignored += ["type"] * ("type" in rows.columns)
    sheet.rows = rows.with_columns(
        category=mapped(categories, _category),
        description=mapped(categories, lambda cell: ", ".join(_categories(cell))),
        hours=mapped(rows["hours"], _hours),
        closed=pl.col(is_open).cast(pl.String).str.to_lowercase().is_in(["0", "false"]) if is_open else None,
        **derived,
    ).drop("categories", "attributes", "type", "is_open", "open", strict=False)


def visits_of_2022(sheet: Sheet) -> None:
    """The 2022 files give UTC without saying so: their quietest hours are 7 to 11, which is night in America."""
    sheet.utc = True
