"""How OpenStreetMap's tags are drawn: as which kind of area, line or name, and from which zoom of tile."""

from typing import NamedTuple

from nextstop.importing.osm.map_file import Tags


class Look(NamedTuple):
    kind: str
    zoom: int
    name_kind: str | None = None
    name_zoom: int = 0


LAND, WATER, BUILDING, COAST = Look("land", 0), Look("water", 0, "water"), Look("building", 14), Look("coast", 0)
_PARK, _GRASS, _WOOD = Look("park", 6), Look("grass", 11), Look("wood", 6)
_PLAZA, _PIER, _TUNNEL = Look("plaza", 13), Look("pier", 12), Look("tunnel", 12)
_AREAS = {
    "natural": {"water": WATER, "wood": _WOOD, "beach": Look("sand", 10), "sand": Look("sand", 10)}
    | dict.fromkeys(("scrub", "heath", "grassland", "wetland"), _GRASS),
    "waterway": dict.fromkeys(("riverbank", "dock"), WATER),
    "leisure": dict.fromkeys(("park", "garden", "golf_course", "common", "dog_park"), _PARK)
    | dict.fromkeys(("pitch", "playground"), Look("pitch", 13)),
    "landuse": dict.fromkeys(("reservoir", "basin", "pond"), WATER)
    | dict.fromkeys(("cemetery", "recreation_ground", "village_green"), _PARK)
    | dict.fromkeys(("grass", "meadow", "allotments", "orchard", "vineyard"), _GRASS)
    | {"forest": _WOOD},
    "place": {"square": _PLAZA},
    "man_made": {"bridge": _PIER},
}
_AREAS_IF_SAID = {  # otherwise a closed way of these is a loop
    "man_made": dict.fromkeys(("pier", "breakwater"), _PIER),
    "highway": dict.fromkeys(("pedestrian", "footway"), _PLAZA),
}
_LINES = {
    "highway": {
        "motorway": Look("highway", 4, "road", 12),
        "trunk": Look("highway", 5, "road", 12),
        "primary": Look("road", 7, "road", 12),
        "secondary": Look("road", 9, "road", 12),
        "tertiary": Look("avenue", 10, "street", 14),
        "pedestrian": Look("promenade", 12, "street", 14),
        "service": Look("lane", 14, "street", 14),
        "steps": Look("steps", 15, "path", 16),
    }
    | dict.fromkeys(("residential", "unclassified", "living_street", "road"), Look("street", 11, "street", 14))
    | dict.fromkeys(("footway", "path", "cycleway", "track", "bridleway"), Look("path", 14, "path", 15)),
    "railway": dict.fromkeys(("rail", "narrow_gauge", "light_rail", "subway", "funicular"), Look("rail", 9))
    | {"tram": Look("tram", 15)},
    "waterway": dict.fromkeys(("river", "canal"), Look("river", 7, "river", 11))
    | {"stream": Look("stream", 13, "river", 15)},
    "man_made": dict.fromkeys(("pier", "breakwater"), Look("jetty", 13)),
    "aeroway": {"runway": Look("runway", 9)},
    "route": {"ferry": Look("ferry", 10)},
    "natural": {"coastline": COAST},
}
_SETTLEMENTS = {
    "city": Look("town", 3), "town": Look("town", 8), "village": Look("district", 11), "suburb": Look("district", 11),
    "quarter": Look("district", 13), "neighbourhood": Look("district", 14), "hamlet": Look("district", 13),
}  # fmt: skip
_POINTS = {"place": _SETTLEMENTS, "railway": {"station": Look("station", 13)}}
_PAVEMENTS = {"sidewalk", "crossing", "traffic_island"}  # they double every street

KEYS = sorted({*_AREAS, *_AREAS_IF_SAID, *_LINES, "building"})
POINT_KEYS = sorted(_POINTS)


def area_look(tags: Tags) -> Look | None:
    if _is_hidden(tags):
        return None
    if tags.get("building", "no") != "no":
        return None if tags["building"] == "roof" else BUILDING
    said = tags.get("area") == "yes" or tags.get("type") == "multipolygon"
    return _find(_AREAS, tags) or (_find(_AREAS_IF_SAID, tags) if said else None)


def line_look(tags: Tags) -> Look | None:
    look = _find(_LINES, tags)
    if look is None or look == COAST:
        return look
    if tags.get("area") == "yes" or tags.get("footway") in _PAVEMENTS or tags.get("cycleway") == "crossing":
        return None
    if _is_hidden(tags):
        return _TUNNEL if look.kind in ("highway", "road", "avenue") else None
    is_siding = "service" in tags and "railway" in tags
    return look._replace(zoom=max(look.zoom, 14)) if is_siding else look


def point_look(tags: Tags) -> Look | None:
    return _find(_POINTS, tags)


def _find(looks: dict[str, dict[str, Look]], tags: Tags) -> Look | None:
    found = (values.get(tags[key].removesuffix("_link")) for key, values in looks.items() if key in tags)
    return next(filter(None, found), None)


def _is_hidden(tags: Tags) -> bool:
    below = tags.get("location") == "underground" or tags.get("level", "").startswith("-")
    return below or tags.get("tunnel", "no") not in ("no", "building_passage") or tags.get("indoor") == "yes"
