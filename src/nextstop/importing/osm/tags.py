"""What OpenStreetMap's tags say of a place: its kind, its names, whether it is open to all, and how much it matters."""

import math
import re
from typing import NamedTuple

from nextstop.importing.osm.map_file import Tags

SIGHT, FOOD, LODGING, STATION = "sight", "food", "lodging", "station"


class Kind(NamedTuple):
    category: str
    points: float  # toward importance
    group: str = SIGHT
    only_if_notable: bool = False


# An object is of the first kind that it matches. The bare "attraction" says least, so it comes late.
_KINDS = {
    "tourism=museum": Kind("Museum", 0.4),
    "tourism=zoo": Kind("Zoo", 0.4),
    "tourism=aquarium": Kind("Aquarium", 0.4),
    "tourism=theme_park": Kind("Theme Park", 0.4),
    "tourism=hotel": Kind("Hotel", 0.05, LODGING),
    "tourism=motel": Kind("Hotel", 0.02, LODGING),
    "tourism=hostel": Kind("Hostel", 0.05, LODGING),
    "tourism=guest_house": Kind("Guest House", 0.05, LODGING),
    "castle_type=palace": Kind("Palace", 0.5),
    "historic=palace": Kind("Palace", 0.5),
    "historic=castle": Kind("Castle", 0.4),
    "historic=fort": Kind("Fort", 0.2),
    "building=cathedral": Kind("Cathedral", 0.45),
    "amenity=place_of_worship": Kind("Place of Worship", 0.1),
    "amenity=marketplace": Kind("Market", 0.15),
    "amenity=restaurant": Kind("Restaurant", 0.08, FOOD),
    "amenity=cafe": Kind("Café", 0.08, FOOD),
    "amenity=fast_food": Kind("Fast Food", 0.02, FOOD),
    "amenity=food_court": Kind("Fast Food", 0.02, FOOD),
    "amenity=ice_cream": Kind("Ice Cream", 0.05, FOOD),
    "amenity=bar": Kind("Bar", 0.05, FOOD),
    "amenity=pub": Kind("Pub", 0.05, FOOD),
    "amenity=biergarten": Kind("Pub", 0.05, FOOD),
    "shop=bakery": Kind("Bakery", 0.03, FOOD),
    "amenity=planetarium": Kind("Planetarium", 0.25),
    "amenity=fountain": Kind("Fountain", 0.05),
    "historic=monument": Kind("Monument", 0.2),
    "historic=ruins": Kind("Ruins", 0.2),
    "historic=archaeological_site": Kind("Ruins", 0.2),
    "historic=memorial": Kind("Memorial", 0.05),
    "historic=tomb": Kind("Memorial", 0.0),
    "tourism=artwork": Kind("Artwork", 0.05),
    "tourism=gallery": Kind("Gallery", 0.12),
    "garden:type=botanical": Kind("Garden", 0.35),
    "leisure=garden": Kind("Garden", 0.15),
    "leisure=park": Kind("Park", 0.05),
    "leisure=nature_reserve": Kind("Nature Reserve", 0.1),
    "natural=beach": Kind("Beach", 0.2),
    "waterway=waterfall": Kind("Waterfall", 0.25),
    "tourism=viewpoint": Kind("Viewpoint", 0.2),
    "man_made=lighthouse": Kind("Lighthouse", 0.15),
    "place=square": Kind("Square", 0.1),
    "amenity=arts_centre": Kind("Arts Centre", 0.1),
    "amenity=theatre": Kind("Theatre", 0.02),
    "amenity=casino": Kind("Casino", 0.05, only_if_notable=True),
    "amenity=library": Kind("Library", 0.1, only_if_notable=True),
    "amenity=public_bath": Kind("Baths", 0.2, only_if_notable=True),
    "leisure=stadium": Kind("Stadium", 0.0, only_if_notable=True),
    "leisure=marina": Kind("Harbour", 0.15, only_if_notable=True),
    "landuse=cemetery": Kind("Cemetery", 0.0, only_if_notable=True),
    "man_made=tower": Kind("Tower", 0.15, only_if_notable=True),
    "man_made=bridge": Kind("Bridge", 0.0, only_if_notable=True),
    "natural=peak": Kind("Viewpoint", 0.05, only_if_notable=True),
    "shop=mall": Kind("Shopping Centre", 0.0, only_if_notable=True),
    "shop=department_store": Kind("Shopping Centre", 0.0, only_if_notable=True),
    "tourism=attraction": Kind("Attraction", 0.1),
    "railway=station": Kind("Station", 0.0, STATION),
    "building=train_station": Kind("Station", 0.0, STATION),
    "amenity=bus_station": Kind("Station", 0.0, STATION),
    "amenity=ferry_terminal": Kind("Station", 0.0, STATION),
    "amenity=townhall": Kind("Landmark", 0.0, only_if_notable=True),
}
_PRECEDENCE = {tag: position for position, tag in enumerate(_KINDS)}
_HISTORIC_SITE, _LANDMARK = Kind("Historic Site", 0.1), Kind("Landmark", 0.0)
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


def kind_of(tags: Tags) -> Kind | None:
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


def importance(kind: Kind, tags: Tags, radius_km: float) -> float:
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
