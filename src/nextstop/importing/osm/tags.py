"""What OpenStreetMap's tags say that a place is, and what it is called."""

import re
from typing import NamedTuple

from nextstop.core import kinds
from nextstop.core.kinds import Kind
from nextstop.importing.osm.map_file import Tags
from nextstop.places.kinds import SIGHT_RULES, kind_of
from nextstop.places.vocabulary import CATHEDRAL


class MapCategory(NamedTuple):
    name: str
    kind: Kind
    points: float  # toward importance, with nothing else known
    reach: float = 1.0  # how far its fame draws travellers: encyclopedias describe every statue and office block
    only_if_notable: bool = False


def _if_notable(name: str, kind: Kind, points: float, reach: float) -> MapCategory:
    return MapCategory(name, kind, points, reach, only_if_notable=True)


ATTRACTION = MapCategory("Attraction", kinds.SIGHT, 0.08)
HISTORIC_SITE = MapCategory("Historic Site", kinds.SIGHT, 0.06, 0.8)
LANDMARK = MapCategory("Landmark", kinds.SIGHT, 0.0, 0.65)
VAGUE = (ATTRACTION, HISTORIC_SITE, LANDMARK)
_PALACE, _RUINS = MapCategory("Palace", kinds.CASTLE, 0.3, 1.2), MapCategory("Ruins", kinds.SIGHT, 0.14)
_CATHEDRAL, _WORSHIP = (
    MapCategory("Cathedral", kinds.WORSHIP, 0.1, 1.0),
    MapCategory("Place of Worship", kinds.WORSHIP, 0.08, 0.7),
)
_STATION, _PEAK = MapCategory("Station", kinds.TRANSPORT, 0.0, 0.4), _if_notable("Peak", kinds.NATURE, 0.05, 0.8)
_MALL = _if_notable("Shopping Centre", kinds.MALL, 0.0, 0.6)

# An object is of the first category that it matches. The bare "attraction" says least, so it comes late.
_CATEGORIES = {
    "tourism=museum": MapCategory("Museum", kinds.MUSEUM, 0.19),
    "tourism=zoo": MapCategory("Zoo", kinds.ZOO, 0.2),
    "tourism=aquarium": MapCategory("Aquarium", kinds.ZOO, 0.25),
    "tourism=theme_park": MapCategory("Theme Park", kinds.THEME_PARK, 0.15),
    "tourism=hotel": MapCategory("Hotel", kinds.LODGING, 0.05, 0.4),
    "tourism=motel": MapCategory("Hotel", kinds.LODGING, 0.02, 0.4),
    "tourism=hostel": MapCategory("Hostel", kinds.LODGING, 0.05, 0.4),
    "tourism=guest_house": MapCategory("Guest House", kinds.LODGING, 0.05, 0.4),
    "tourism=alpine_hut": MapCategory("Mountain Hut", kinds.LODGING, 0.05, 0.4),
    "castle_type=palace": _PALACE,
    "historic=palace": _PALACE,
    "historic=castle": MapCategory("Castle", kinds.CASTLE, 0.22, 1.1),
    "historic=fort": MapCategory("Fort", kinds.CASTLE, 0.1),
    "building=cathedral": _CATHEDRAL,
    "amenity=place_of_worship": _WORSHIP,
    "amenity=monastery": _if_notable("Monastery", kinds.WORSHIP, 0.1, 0.9),
    "amenity=marketplace": MapCategory("Market", kinds.MARKET, 0.14),
    "amenity=restaurant": MapCategory("Restaurant", kinds.RESTAURANT, 0.08, 0.4),
    "amenity=cafe": MapCategory("Café", kinds.CAFE, 0.08, 0.4),
    "amenity=fast_food": MapCategory("Fast Food", kinds.FAST_FOOD, 0.02, 0.4),
    "amenity=food_court": MapCategory("Fast Food", kinds.FAST_FOOD, 0.02, 0.4),
    "amenity=ice_cream": MapCategory("Ice Cream", kinds.CAFE, 0.05, 0.4),
    "amenity=bar": MapCategory("Bar", kinds.BAR, 0.05, 0.4),
    "amenity=pub": MapCategory("Pub", kinds.BAR, 0.05, 0.4),
    "amenity=biergarten": MapCategory("Pub", kinds.BAR, 0.05, 0.4),
    "shop=bakery": MapCategory("Bakery", kinds.CAFE, 0.03, 0.4),
    "amenity=planetarium": MapCategory("Planetarium", kinds.MUSEUM, 0.15, 0.8),
    "amenity=fountain": MapCategory("Fountain", kinds.MONUMENT, 0.04, 0.7),
    "historic=monument": MapCategory("Monument", kinds.MONUMENT, 0.1, 0.9),
    "historic=city_gate": MapCategory("City Gate", kinds.MONUMENT, 0.14),
    "historic=ruins": _RUINS,
    "historic=archaeological_site": _RUINS,
    "historic=memorial": MapCategory("Memorial", kinds.MONUMENT, 0.02, 0.55),
    "historic=tomb": MapCategory("Memorial", kinds.MONUMENT, 0.0, 0.55),
    "tourism=artwork": MapCategory("Artwork", kinds.MONUMENT, 0.02, 0.55),
    "tourism=gallery": MapCategory("Gallery", kinds.GALLERY, 0.1, 0.7),
    "garden:type=botanical": MapCategory("Garden", kinds.PARK, 0.25),
    "leisure=garden": MapCategory("Garden", kinds.PARK, 0.1, 0.9),
    "leisure=park": MapCategory("Park", kinds.PARK, 0.04, 0.9),
    "leisure=nature_reserve": MapCategory("Nature Reserve", kinds.NATURE, 0.06, 0.7),
    "natural=beach": MapCategory("Beach", kinds.NATURE, 0.14),
    "waterway=waterfall": MapCategory("Waterfall", kinds.NATURE, 0.2),
    "natural=peak": _PEAK,
    "natural=volcano": _PEAK,
    "natural=cave_entrance": _if_notable("Cave", kinds.NATURE, 0.05, 0.8),
    "tourism=viewpoint": MapCategory("Viewpoint", kinds.VIEWPOINT, 0.15),
    "man_made=lighthouse": MapCategory("Lighthouse", kinds.VIEWPOINT, 0.1, 0.8),
    "place=square": MapCategory("Square", kinds.SQUARE, 0.08, 0.9),
    "amenity=theatre": MapCategory("Theatre", kinds.VENUE, 0.02, 0.6),
    "amenity=concert_hall": _if_notable("Concert Hall", kinds.VENUE, 0.02, 0.7),
    "amenity=arts_centre": MapCategory("Arts Centre", kinds.VENUE, 0.06, 0.7),
    "amenity=casino": _if_notable("Casino", kinds.SIGHT, 0.05, 1.1),
    "amenity=library": _if_notable("Library", kinds.SIGHT, 0.0, 0.8),
    "amenity=public_bath": _if_notable("Baths", kinds.LEISURE, 0.1, 0.7),
    "leisure=stadium": _if_notable("Stadium", kinds.VENUE, 0.0, 0.6),
    "leisure=marina": _if_notable("Harbour", kinds.VIEWPOINT, 0.12, 0.9),
    "landuse=cemetery": _if_notable("Cemetery", kinds.PARK, 0.0, 0.6),
    "man_made=tower": _if_notable("Tower", kinds.SIGHT, 0.08, 0.9),
    "man_made=bridge": _if_notable("Bridge", kinds.VIEWPOINT, 0.0, 0.7),
    "shop=mall": _MALL,
    "shop=department_store": _MALL,
    "tourism=attraction": ATTRACTION,
    "railway=station": _STATION,
    "building=train_station": _STATION,
    "amenity=bus_station": _STATION,
    "amenity=ferry_terminal": _STATION,
    "amenity=townhall": LANDMARK._replace(points=0.04, reach=0.7, only_if_notable=True),
}
_PRECEDENCE = {tag: position for position, tag in enumerate(_CATEGORIES)}
_HOUSES_OF_WORSHIP = {
    "christian": "Church", "muslim": "Mosque", "jewish": "Synagogue", "buddhist": "Temple", "hindu": "Temple",
    "sikh": "Temple", "taoist": "Temple", "jain": "Temple", "shinto": "Shrine",
}  # fmt: skip
_NAME_IN_A_LANGUAGE = re.compile(r"name:[a-z]{2,3}([-_][A-Za-z]+)*")
_OTHER_NAME = re.compile(r"(alt|int|loc|short|official)_name(:.+)?")
_BORROWED = re.compile(r"#|^[\w-]+:(List[ae]?|Lijst|Luettelo|Seznam|Elenco|Список)[ _]|:Anexo:")
_FOR_SPORT = {"swimming_pool", "sports_centre", "sports_hall", "water_park", "fitness_centre", "ice_rink", "sauna"}
_NO_LANDMARKS = {"school", "hospital", "industrial", "warehouse", "parking", "dormitory"}
_FOR_EVENTS = {"conference_centre", "events_venue", "exhibition_centre", "cinema", "music_venue"}
_RELICS = {
    "ship", "aircraft", "locomotive", "railway_car", "vehicle", "tank", "cannon", "anchor", "boundary_stone",
    "milestone", "stone", "wayside_cross", "wayside_shrine", "pillory",
}  # fmt: skip
_TOLD_BY_NAME = [rule for rule in SIGHT_RULES if rule[0] in (kinds.MUSEUM, kinds.MARKET, kinds.PARK, kinds.SQUARE)]

KEYS = sorted(
    {tag.partition("=")[0] for tag in _CATEGORIES} - {"building", "landuse"} | {"wikipedia", "wikidata", "heritage"}
)
"""Objects with none of these keys are not looked at. `building` and `landuse` are too common to sift by."""


def without_borrowed_link(tags: Tags) -> Tags:
    """A link to a list of listed houses, or to a section of the town's article, tells nothing of this place."""
    if _BORROWED.search(tags.get("wikipedia", "")):
        del tags["wikipedia"]
    return tags


def is_linked(tags: Tags) -> bool:
    return "wikipedia" in tags or "wikidata" in tags


def is_attraction(tags: Tags) -> bool:
    return "attraction" in tags.get("tourism", "").split(";")


def is_notable(tags: Tags) -> bool:
    return is_linked(tags) or "heritage" in tags or is_attraction(tags)


def is_relic(tags: Tags) -> bool:
    """An old ship, engine or roadside stone that is only looked at: it has no hours and no fee."""
    return tags.get("historic") in _RELICS and "opening_hours" not in tags and tags.get("fee", "no") == "no"


def category_of(tags: Tags) -> MapCategory | None:
    """None for what no traveller would look for."""
    category = _tagged(tags)
    if category in VAGUE:
        return _closer(category, tags)
    if category == _WORSHIP and kind_of(" ".join(names_of(tags)[:2]), [(kinds.WORSHIP, CATHEDRAL)]):
        return category._replace(name="Cathedral", reach=0.85 if is_linked(tags) else category.reach)
    if category == _WORSHIP:
        return category._replace(name=_HOUSES_OF_WORSHIP.get(tags.get("religion", ""), category.name))
    if category and category.kind == kinds.CASTLE and tags.get("ruins", "no") != "no":
        return category._replace(kind=kinds.SIGHT)
    return category


def _tagged(tags: Tags) -> MapCategory | None:
    stated = (f"{key}={value.strip()}" for key, values in tags.items() for value in values.split(";"))
    for tag in sorted(filter(_CATEGORIES.__contains__, stated), key=_PRECEDENCE.__getitem__):
        category = _CATEGORIES[tag]
        if not category.only_if_notable or is_notable(tags) or (category == _PEAK and "tourism" in tags):
            return category
    if tags.keys() & {"highway", "railway", "boundary", "information"} or tags.get("historic") == "wreck":
        return None
    if is_notable(tags) and tags.get("historic", "no") != "no":
        return HISTORIC_SITE
    in_everyday_use = tags.keys() & {"office", "amenity", "shop", "club"} or tags.get("building") in _NO_LANDMARKS
    return LANDMARK if "building" in tags and "wikipedia" in tags and not in_everyday_use else None


def _closer(vague: MapCategory, tags: Tags) -> MapCategory:
    """What else the tags, or failing them the name, say of an attraction or a notable building."""
    if tags.get("leisure") in _FOR_SPORT or "sport" in tags or "attraction" in tags:
        return (
            vague
            if is_linked(tags) and "attraction" not in tags and "leisure" not in tags
            else _of(vague, kinds.LEISURE)
        )
    if tags.get("amenity") in _FOR_EVENTS:
        return _of(vague, kinds.VENUE)
    if is_relic(tags):
        return _of(vague, kinds.MONUMENT)
    if tags.get("historic") in ("church", "chapel", "monastery") and is_attraction(tags):
        return _of(vague, kinds.WORSHIP)
    if "natural" in tags or "waterway" in tags:
        return _of(vague, kinds.MONUMENT if tags.get("natural") in ("tree", "stone") else kinds.NATURE)
    if "highway" in tags:
        return _of(vague, kinds.SQUARE)
    if "building:part" in tags:
        return vague
    named = kind_of(" ".join(names_of(tags)[:1]), _TOLD_BY_NAME) if vague == ATTRACTION else None
    return _of(vague, named) if named and (named.has_door or "building" not in tags) else vague


def _of(category: MapCategory, kind: Kind) -> MapCategory:
    return category._replace(kind=kind)


def is_vague(category: MapCategory) -> bool:
    return category.name in (each.name for each in VAGUE)


def names_of(tags: Tags) -> list[str]:
    """All names, starting with the local one, or else the English."""
    keys = ["name", "name:en", *filter(_NAME_IN_A_LANGUAGE.fullmatch, tags), *filter(_OTHER_NAME.fullmatch, tags)]
    names = (" ".join(name.split()) for key in keys for name in tags.get(key, "").split(";"))
    return list(dict.fromkeys(filter(None, names)))


def names_by_language(tags: Tags) -> dict[str, str]:
    keys = filter(_NAME_IN_A_LANGUAGE.fullmatch, tags)
    return {key.removeprefix("name:"): " ".join(tags[key].partition(";")[0].split()) for key in keys}
