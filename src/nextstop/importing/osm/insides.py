"""Which places are seen as a part of another: a zoo's animals, a cathedral's crypt, the statue on a square."""

import numpy as np
import shapely

from nextstop.core import kinds
from nextstop.geo.distance import distance_km
from nextstop.importing.osm.features import Feature
from nextstop.importing.osm.tags import is_linked, is_vague

_FENCED = (kinds.ZOO, kinds.THEME_PARK)
_GROUNDS_KM = 0.6  # of a zoo or a theme park that is mapped as a point
_AT_A_GLANCE_KM = 0.25  # the radius of grounds that one stop covers
_MODEST, _FAMOUS = 0.45, 0.7  # importance
_EDGE_DEGREES = 0.0003  # about 30 m


def wholes_of(features: list[Feature]) -> dict[Feature, Feature]:
    """For each part, the outermost place that it goes with."""
    areas = sorted((feature for feature in features if feature.area), key=lambda feature: feature.radius_km)
    points = shapely.STRtree(shapely.points([(feature.lat, feature.lon) for feature in features]))
    shapes = shapely.STRtree(
        [feature.area or point for feature, point in zip(features, points.geometries, strict=True)]
    )
    found: dict[Feature, Feature] = {}
    for outer in areas:
        is_open_air = not outer.category.kind.has_door
        covered = set(points.query(outer.area, "covers").tolist())
        beside = shapes.query(outer.area, "dwithin", _EDGE_DEGREES).tolist() if is_open_air else []
        covered |= {index for index in beside if _is_ornament(features[index])}
        for inner in (features[index] for index in sorted(covered)):
            if inner is outer or inner.radius_km > outer.radius_km:
                continue
            if _is_only_its_building(outer, inner):
                found.setdefault(outer, inner)
            elif _goes_with(inner, outer):
                found.setdefault(inner, outer)
    fenced = [feature for feature in features if feature.category.kind in _FENCED and feature not in found]
    for feature in features:
        is_loose = is_exhibit(feature) and feature not in found and feature not in fenced
        if is_loose and (grounds := _grounds_of(feature, fenced)):
            found[feature] = grounds
    return {part: whole for part in found if (whole := _outermost(part, found)) is not part}


def is_exhibit(feature: Feature) -> bool:
    return "attraction" in feature.tags or feature.tags.get("zoo") in ("enclosure", "aviary")


def _is_ornament(feature: Feature) -> bool:
    """Beside a square or a park, it is seen from there."""
    return feature.category.kind in (kinds.MONUMENT, kinds.SQUARE) or "min_height" in feature.tags


def _is_only_its_building(outer: Feature, inner: Feature) -> bool:
    is_plain = (
        is_vague(outer.category) and "building" in outer.tags and outer.importance < max(inner.importance, _MODEST)
    )
    return is_plain and inner.sort == "sight" and inner.category.kind.has_door and not is_vague(inner.category)


def _goes_with(inner: Feature, outer: Feature) -> bool:
    kind, around = inner.category.kind, outer.category.kind
    if around in _FENCED:
        return inner.sort in ("sight", "food")
    if inner.sort != "sight" or around in (kinds.NATURE, kinds.LEISURE) or inner.importance > outer.importance:
        return False
    has_own_door = is_linked(inner.tags) or "opening_hours" in inner.tags or not around.has_door
    if kind in (kinds.MUSEUM, *_FENCED):  # a cathedral's treasury has a ticket and hours of its own
        return around == kinds.MUSEUM and not is_linked(inner.tags) if has_own_door else around != kinds.MALL
    if "building" in outer.tags:
        return True
    if outer.radius_km > _AT_A_GLANCE_KM:
        return not is_linked(inner.tags) and (not kind.has_door or is_vague(inner.category))
    if around.has_door:
        return inner.importance < _FAMOUS
    return inner.importance < _FAMOUS and (
        not kind.has_door or (is_vague(inner.category) and "building" not in inner.tags)
    )


def _grounds_of(exhibit: Feature, fenced: list[Feature]) -> Feature | None:
    km = np.array([distance_km(exhibit.lat, exhibit.lon, each.lat, each.lon) - each.radius_km for each in fenced])
    return fenced[km.argmin()] if len(km) and km.min() <= _GROUNDS_KM else None


def _outermost(part: Feature, found: dict[Feature, Feature]) -> Feature:
    passed = {part}
    while (whole := found.get(part)) and whole not in passed:
        passed.add(part := whole)
    return part
