"""Overture's places: `taxonomy` and `basic_category` since late 2025, and `categories` before."""

import json

import polars as pl

from nextstop.core import kinds
from nextstop.core.kinds import Kind, Role
from nextstop.importing.cells import mapped, truth
from nextstop.importing.publishers.taxonomy import Taxonomy
from nextstop.importing.sheet import RECORD, Sheet
from nextstop.places.classifying import has_word
from nextstop.places.kinds import kind_of
from nextstop.places.vocabulary import CATHEDRAL

# Both schemes' names. Every sight is under one of these, so any other category is no sight, whatever its words.
_TREE = Taxonomy(
    None,
    sight="""historic_site landmark_and_historical_building cultural_and_historic attractions_and_activities ruin
        historic_tower historic_mission memorial_site observatory""",
    museum="museum planetarium science_attraction",
    gallery="art_gallery",
    castle="castle fort palace",
    worship="""place_of_worship religious_landmark religious_destination shrine pilgrimage_site monastery convent
        convents_and_monasteries church_cathedral mosque synagogue temple""",
    monument="monument sculpture_statue street_art public_fountain fountain",
    square="public_plaza plaza",
    viewpoint="lookout scenic_viewpoint skyline lighthouse bridge pier marina",
    park="park garden botanical_garden sculpture_park memorial_park",
    nature="""national_park state_park nature_reserve beach waterfall cave canyon lake hot_springs sand_dune forest
        mountain hiking_trail trail recreational_trail_or_path land_feature water_feature wildlife_sanctuary""",
    zoo="zoo aquarium petting_zoo animal_attraction",
    theme_park="amusement_park water_park",
    venue="""performing_arts_venue performing_arts theatre theaters_and_performance_venues opera_and_ballet
        stadium_arena cultural_center""",
    market="market farmers_market flea_market public_market night_market bazaar",
    mall="shopping_mall shopping_center",
    restaurant="restaurant food_and_drink eat_and_drink casual_eatery bistro diner gastropub tapas_bar steakhouse",
    fast_food="fast_food_restaurant food_truck food_truck_stand food_stand food_court sandwich_shop delicatessen",
    café="""cafe coffee_shop tea_room non_alcoholic_beverage_venue bakery dessert_shop desserts ice_cream_shop gelato
        bagel_shop donut_shop donuts cupcake_shop smoothie_juice_bar bubble_tea frozen_yoghurt_shop frozen_yogurt_shop
        patisserie_cake_shop shaved_ice_shop""",
    bar="bar pub alcoholic_beverage_venue brewery lounge nightlife_venue dance_club music_venue comedy_club",
    leisure="""arts_and_entertainment sports_and_recreation active_life geographic_entities zoo_exhibit playground
        dog_park skate_park spa winery distillery casino library cemetery cemeteries""",
    shop="""shopping retail candy_store arts_and_crafts sporting_goods electronics fashion outdoor_gear florist
        designer_clothing used_vintage_and_consignment""",
    lodging="lodging accommodation cabin cottage lodge",
    transport="travel_and_transportation airport_lounge",
    office="services_and_business community_and_government religious_organization travel_service",
    errand="""health_care education lifestyle_services adult_entertainment_venue adult_store grocery_store pharmacy
        food_and_beverage_store convenience_store hardware_home_and_garden_store vehicle_dealer vehicle_parts_store
        animal_and_pet_store gas_station fueling_station vehicle_service automotive_service gym fitness_studio
        financial_service home_service community_garden""",
)
_ENDINGS = {
    "_museum": kinds.MUSEUM, "_place_of_worship": kinds.WORSHIP, "_church": kinds.WORSHIP, "_temple": kinds.WORSHIP,
    "_shrine": kinds.WORSHIP, "_stadium": kinds.VENUE, "_planning": kinds.OFFICE, "_photography": kinds.OFFICE,
}  # fmt: skip
# Overture tells no fame, and has every chapel and playing field, so its kind is all that recommends a place.
_IMPORTANCE = {
    **dict.fromkeys((kinds.MUSEUM, kinds.CASTLE, kinds.ZOO), 0.29),
    **dict.fromkeys((kinds.THEME_PARK, kinds.VIEWPOINT, kinds.SQUARE, kinds.NATURE, kinds.PARK, kinds.MONUMENT), 0.24),
    kinds.SIGHT: 0.22,
    kinds.MARKET: 0.15,
    kinds.GALLERY: 0.12,
}
_OTHERS_IMPORTANCE, _CATHEDRAL_IMPORTANCE = 0.08, 0.26
_READ = {
    "names", "categories", "taxonomy", "basic_category", "operating_status", "open", "addresses", "websites", "phones",
    "brand", RECORD,
}  # fmt: skip


def _kind(path: list[str]) -> Kind:
    leaf = path[-1]
    ending = next((kind for ending, kind in _ENDINGS.items() if leaf.endswith(ending)), None)
    if kind := _TREE.kind_of([leaf]) or ending or _TREE.kind_of(path):
        return kind
    by_words = kind_of(leaf)  # the older scheme gives no path
    return by_words if by_words and by_words.role != Role.SIGHT else kinds.ERRAND


def _names(cell: str) -> str:
    """A map of Parquet's comes as a list of keys and values."""
    names = json.loads(cell) if cell.startswith("[") else None
    return json.dumps({each["key"]: each["value"] for each in names if isinstance(each, dict)}) if names else cell


def places(sheet: Sheet) -> None:
    """Nested values are structs in Parquet, and JSON in GeoJSON."""
    rows = sheet.rows

    def inner(header: str, path: str = "") -> pl.Expr:
        if header not in rows.columns or rows.schema[header] == pl.Null:
            return pl.lit(None, pl.String)
        if rows.schema[header] == pl.String:
            return pl.col(header).str.json_path_match(f"${path}") if path else pl.col(header)
        return pl.struct(header).struct.json_encode().str.json_path_match(f"$.{header}{path}")

    def column(values: pl.Expr) -> pl.Series:
        return rows.with_columns(values.alias("value"))["value"]

    primary = pl.coalesce(inner("taxonomy", ".primary"), inner("categories", ".primary"), inner("basic_category"))
    above = inner("taxonomy", ".hierarchy").str.replace_all(r"\W+", " ")
    path = column(pl.concat_str(inner("basic_category"), above, primary, separator=" ", ignore_nulls=True))
    kind = mapped(path, lambda each: _kind(each.split()).name if each.strip() else None)
    status = inner("operating_status")
    is_shut = ~truth(rows["open"]) if "open" in rows.columns else None
    confidence = pl.col("confidence").cast(pl.Float64, strict=False)
    usual = kind.replace_strict({each.name: value for each, value in _IMPORTANCE.items()}, default=_OTHERS_IMPORTANCE)
    name = column(inner("names", ".primary"))
    usual = usual.set(
        (has_word(name, CATHEDRAL) & (kind == kinds.WORSHIP.name)).fill_null(False), _CATHEDRAL_IMPORTANCE
    )
    sheet.rows = rows.select(
        pl.nth(0),
        pl.col("^(id|lat|lon)$"),
        confidence,
        name=name,
        names=mapped(column(inner("names", ".common")), _names),
        category=primary.str.replace_all("_", " ").str.to_titlecase(),
        kind=kind.replace(kinds.SIGHT.name, None),  # the name may say more: many "landmarks" are blocks of flats
        importance=(confidence.fill_null(0.5) * usual).round(3),
        closed=pl.coalesce(pl.when(confidence == 0).then(True), status == "permanently_closed", is_shut),
        temporarily_closed=status == "temporarily_closed",
        chain=pl.when(inner("brand", ".names.primary").is_not_null()).then(True),
        address=inner("addresses", "[0].freeform"),
        city=inner("addresses", "[0].locality"),
        region=inner("addresses", "[0].region"),
        website=inner("websites", "[0]"),
        phone=inner("phones", "[0]"),
    )
    sheet.derived = {"names", "kind", "importance", "temporarily_closed", "chain"}
    sheet.account.ignored += [header for header in rows.columns if header not in {*_READ, *sheet.rows.columns}]
