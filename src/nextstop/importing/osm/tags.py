"""What OpenStreetMap's tags say of a place: its kind, its names, whether it is open to all, and how much it matters."""

import math
import re
from typing import NamedTuple

from nextstop.importing.osm.map_file import Tags

SIGHT, FOOD, LODGING, STATION = "sight", "food", "lodging", "station"


class OsmKind(NamedTuple):
    category: str
    points: float  # toward importance
    group: str = SIGHT
    only_if_notable: bool = False


# An object is of the first kind that it matches. The bare "attraction" says least, so it comes late.
_KINDS = {
    "tourism=museum": OsmKind("Museum", 0.4),
    "tourism=zoo": OsmKind("Zoo", 0.4),
    "tourism=aquarium": OsmKind("Aquarium", 0.4),
    "tourism=theme_park": OsmKind("Theme Park", 0.4),
    "tourism=hotel": OsmKind("Hotel", 0.05, LODGING),
    "tourism=motel": OsmKind("Hotel", 0.02, LODGING),
    "tourism=hostel": OsmKind("Hostel", 0.05, LODGING),
    "tourism=guest_house": OsmKind("Guest House", 0.05, LODGING),
    "castle_type=palace": OsmKind("Palace", 0.5),
    "historic=palace": OsmKind("Palace", 0.5),
    "historic=castle": OsmKind("Castle", 0.4),
    "historic=fort": OsmKind("Fort", 0.2),
    "building=cathedral": OsmKind("Cathedral", 0.45),
    "amenity=place_of_worship": OsmKind("Place of Worship", 0.1),
    "amenity=marketplace": OsmKind("Market", 0.15),
    "amenity=restaurant": OsmKind("Restaurant", 0.08, FOOD),
    "amenity=cafe": OsmKind("Café", 0.08, FOOD),
    "amenity=fast_food": OsmKind("Fast Food", 0.02, FOOD),
    "amenity=food_court": OsmKind("Fast Food", 0.02, FOOD),
    "amenity=ice_cream": OsmKind("Ice Cream", 0.05, FOOD),
    "amenity=bar": OsmKind("Bar", 0.05, FOOD),
    "amenity=pub": OsmKind("Pub", 0.05, FOOD),
    "amenity=biergarten": OsmKind("Pub", 0.05, FOOD),
    "shop=bakery": OsmKind("Bakery", 0.03, FOOD),
    "amenity=planetarium": OsmKind("Planetarium", 0.25),
    "amenity=fountain": OsmKind("Fountain", 0.05),
    "historic=monument": OsmKind("Monument", 0.2),
    "historic=ruins": OsmKind("Ruins", 0.2),
    "historic=archaeological_site": OsmKind("Ruins", 0.2),
    "historic=memorial": OsmKind("Memorial", 0.05),
    "historic=tomb": OsmKind("Memorial", 0.0),
    "tourism=artwork": OsmKind("Artwork", 0.05),
    "tourism=gallery": OsmKind("Gallery", 0.12),
    "garden:type=botanical": OsmKind("Garden", 0.35),
    "leisure=garden": OsmKind("Garden", 0.15),
    "leisure=park": OsmKind("Park", 0.05),
    "leisure=nature_reserve": OsmKind("Nature Reserve", 0.1),
    "natural=beach": OsmKind("Beach", 0.2),
    "waterway=waterfall": OsmKind("Waterfall", 0.25),
    "tourism=viewpoint": OsmKind("Viewpoint", 0.2),
    "man_made=lighthouse": OsmKind("Lighthouse", 0.15),
    "place=square": OsmKind("Square", 0.1),
    "amenity=arts_centre": OsmKind("Arts Centre", 0.1),
    "amenity=theatre": OsmKind("Theatre", 0.02),
    "amenity=casino": OsmKind("Casino", 0.05, only_if_notable=True),
    "amenity=library": OsmKind("Library", 0.1, only_if_notable=True),
    "amenity=public_bath": OsmKind("Baths", 0.2, only_if_notable=True),
    "leisure=stadium": OsmKind("Stadium", 0.0, only_if_notable=True),
    "leisure=marina": OsmKind("Harbour", 0.15, only_if_notable=True),
    "landuse=cemetery": OsmKind("Cemetery", 0.0, only_if_notable=True),
    "man_made=tower": OsmKind("Tower", 0.15, only_if_notable=True),
    "man_made=bridge": OsmKind("Bridge", 0.0, only_if_notable=True),
    "natural=peak": OsmKind("Viewpoint", 0.05, only_if_notable=True),
    "shop=mall": OsmKind("Shopping Centre", 0.0, only_if_notable=True),
    "shop=department_store": OsmKind("Shopping Centre", 0.0, only_if_notable=True),
    "tourism=attraction": OsmKind("Attraction", 0.1),
    "railway=station": OsmKind("Station", 0.0, STATION),
    "building=train_station": OsmKind("Station", 0.0, STATION),
    "amenity=bus_station": OsmKind("Station", 0.0, STATION),
    "amenity=ferry_terminal": OsmKind("Station", 0.0, STATION),
    "amenity=townhall": OsmKind("Landmark", 0.0, only_if_notable=True),
}
_PRECEDENCE = {tag: position for position, tag in enumerate(_KINDS)}
_HISTORIC_SITE, _LANDMARK = OsmKind("Historic Site", 0.1), OsmKind("Landmark", 0.0)
_HOUSES_OF_WORSHIP = {
    "christian": "Church", "muslim": "Mosque", "jewish": "Synagogue", "buddhist": "Temple", "hindu": "Temple",
    "sikh": "Temple", "taoist": "Temple", "jain": "Temple", "shinto": "Shrine",
}  # fmt: skip
_CATHEDRAL = re.compile(r"(?i)\b(cath?[eé]dral|cattedral|kathedral|katedra|duomo\b|bas[ií]li[ckq])")
_NAME_IN_A_LANGUAGE = re.compile(r"name:[a-z]{2,3}([-_][A-Za-z]+)*")
_OTHER_NAME = re.compile(r"(alt|int|loc|short|official)_name(:.+)?")
_BUILDING_KM, _OPEN_SPACE_KM = 0.035, 0.12  # radii at which size starts to count
_SLIGHT_MEMORIALS = {"plaque", "blue_plaque", "stolperstein", "stone", "grave", "bust", "bench", "ghost_bike"}

KEYS = sorted(
    {tag.partition("=")[0] for tag in _KINDS} - {"building", "landuse"} | {"wikipedia", "wikidata", "heritage"}
)
"""Objects with none of these keys are not looked at. `building` and `landuse` are too common to sift by."""


def kind_of(tags: Tags) -> OsmKind | None:
    """None for what no traveller would look for."""
    stated = (f"{key}={value.strip()}" for key, values in tags.items() for value in values.split(";"))
    notable = bool(tags.keys() & {"wikipedia", "wikidata", "heritage"}) or tags.get("tourism") == "attraction"
    for tag in sorted(filter(_KINDS.__contains__, stated), key=_PRECEDENCE.__getitem__):
        if tag == "amenity=place_of_worship":
            if any(map(_CATHEDRAL.search, names_of(tags))):
                return _KINDS["building=cathedral"]
            return _KINDS[tag]._replace(category=_HOUSES_OF_WORSHIP.get(tags.get("religion", ""), "Place of Worship"))
        if notable or not _KINDS[tag].only_if_notable:
            return _KINDS[tag]
    if notable and tags.get("historic", "no") != "no" and not tags.keys() & {"highway", "railway", "boundary"}:
        return _HISTORIC_SITE
    in_everyday_use = tags.keys() & {"office", "amenity", "shop"}
    if "building" in tags and "wikipedia" in tags and not in_everyday_use:
        return _LANDMARK
    return None


def names_of(tags: Tags) -> list[str]:
    """All names, starting with the local one, or else the English."""
    keys = ["name", "name:en", *filter(_NAME_IN_A_LANGUAGE.fullmatch, tags), *filter(_OTHER_NAME.fullmatch, tags)]
    names = (" ".join(name.split()) for key in keys for name in tags.get(key, "").split(";"))
    return list(dict.fromkeys(filter(None, names)))


def is_private(tags: Tags) -> bool:
    barred = tags.get("foot", tags.get("access")) in ("private", "no", "military", "members")
    return barred or tags.get("garden:type") in ("private", "residential") or tags.get("landuse") == "military"


def is_gone(tags: Tags) -> bool:
    disused = "yes" in (tags.get("disused"), tags.get("abandoned")) and "historic" not in tags
    return disused or tags.get("opening_hours") in ("closed", "off")


def importance(kind: OsmKind, tags: Tags, radius_km: float) -> float:
    """0 to 1. Links, translations and size are the traces that fame leaves in a map."""
    languages = sum(1 for key in tags if _NAME_IN_A_LANGUAGE.fullmatch(key))
    if "brand" in tags or "brand:wikidata" in tags:  # a chain's links and translations are not this branch's
        return round(-math.expm1(-kind.points), 3)
    size = math.log1p(min(radius_km / (_BUILDING_KM if "building" in tags else _OPEN_SPACE_KM), 3) ** 2)
    fame = (
        0.2 * ("wikipedia" in tags)
        + 0.1 * ("wikipedia" in tags or "wikidata" in tags)
        + 0.35 * (tags.get("tourism") == "attraction")
        + {None: 0.0, "1": 0.6}.get(tags.get("heritage"), 0.15)  # 1 is the World Heritage list
        + 0.18 * math.log1p(max(languages - 2, 0))  # a bilingual town names everything twice
        + (0.25 if kind.category == "Museum" and "building" in tags else 0.1) * size  # a large one has more to see
        + 0.03 * len(tags.keys() & {"website", "opening_hours", "image", "wikimedia_commons", "architect", "cuisine"})
    )
    slight = tags.get("memorial") in _SLIGHT_MEMORIALS or tags.get("tunnel") == "yes" or "level" in tags
    # Encyclopedias describe every station, mall and office block, and few travellers come for them.
    weight = 0.4 if slight or kind.group != SIGHT else 1.0 if kind.points >= 0.05 else 0.6
    return round(-math.expm1(-1.4 * (kind.points + weight * fame)), 3)
