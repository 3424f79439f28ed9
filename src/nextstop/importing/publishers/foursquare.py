"""Foursquare's open places, whose categories are paths such as `Landmarks and Outdoors > Park > Dog Park`."""

import re

import polars as pl

from nextstop.importing.cells import mapped, present
from nextstop.importing.options import ImportOptions
from nextstop.importing.publishers.taxonomy import Taxonomy
from nextstop.importing.sheet import Sheet

_TREE = Taxonomy(
    "|",
    sight="Historic and Protected Site|Structure|Tower|Windmill",
    museum="Museum|Planetarium",
    gallery="Art Gallery",
    castle="Castle|Palace",
    worship="Spiritual Center",
    monument="Monument|Memorial Site|Public Art|Fountain",
    square="Plaza|Pedestrian Plaza",
    viewpoint="Scenic Lookout|Lighthouse|Bridge|Harbor or Marina|Waterfront",
    park="Park|Garden|Botanical Garden|Sculpture Garden|Cemetery",
    nature="""National Park|State or Provincial Park|Nature Preserve|Beach|Waterfall|Cave|Lake|Forest|Hot Spring
        |Mountain|Volcano|Hiking Trail""",
    zoo="Zoo|Aquarium",
    theme_park="Amusement Park|Water Park",
    venue="Performing Arts Venue|Stadium",
    market="Market|Farmers Market|Flea Market|Night Market",
    mall="Shopping Mall|Shopping Plaza|Outlet Mall",
    restaurant="Dining and Drinking",
    fast_food="Fast Food Restaurant|Food Truck|Food Stand|Food Court|Snack Place|Deli|Sandwich Spot|Cafeteria",
    café="Cafe, Coffee, and Tea House|Bakery|Dessert Shop|Donut Shop|Bagel Shop|Juice Bar|Smoothie Shop|Creperie",
    bar="Bar|Brewery|Night Club|Comedy Club|Music Venue",
    leisure="""Arts and Entertainment|Landmarks and Outdoors|Sports and Recreation|Event|Playground|Dog Park|Zoo Exhibit
        |Attraction|Winery|Vineyard|Distillery|Spa|Library""",
    shop="Retail",
    lodging="Lodging|Campground",
    transport="Travel and Transportation",
    office="Business and Professional Services|Community and Government",
    errand="""Health and Medicine|Education|Residential Building|States and Municipalities|Food and Beverage Retail
        |Convenience Store|Pharmacy|Drugstore|Hardware Store|Automotive Retail|Fuel Station|Gym and Studio|Strip Club
        |Health and Beauty Service|Financial Service|Automotive Service""",
)


def _first_path(cell: str) -> list[str]:
    """A JSON array, or one as Python or DuckDB prints it."""
    first = re.match(r"""\[\s*(?:"([^"]*)"|'([^']*)'|(.*?)(?:, [A-Z][\w ]* > |\]))""", cell)
    return (next(filter(None, first.groups()), "") if first else cell).split(" > ")


def _kind(cell: str) -> str | None:
    return kind.name if (kind := _TREE.kind_of(_first_path(cell))) else None


def places(sheet: Sheet) -> None:
    labels = sheet.rows["fsq_category_labels"]
    labels = labels.list.first() if labels.dtype == pl.List else labels
    sheet.rows = sheet.rows.with_columns(
        category=mapped(labels, lambda cell: _first_path(cell)[-1] or None),
        kind=mapped(labels, _kind),
        closed=present(sheet.rows["date_closed"], ImportOptions()).is_not_null(),
    )
    sheet.derived = {"kind"}
