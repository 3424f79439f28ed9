"""What OpenStreetMap's tags say of a way or a barrier: who may pass, in which direction, and how fast."""

import re
from typing import NamedTuple

from nextstop.geo.streets.segments import Profile
from nextstop.geo.travel import CYCLING_KMH, WALKING_KMH
from nextstop.importing.osm.map_file import Tags

_DRIVING_KMH = {  # averages, junctions included: in town, on the open road, and the most whatever the limit
    "motorway": (80, 95, 110), "trunk": (55, 75, 95), "primary": (32, 65, 80), "secondary": (28, 58, 72),
    "tertiary": (25, 48, 60), "unclassified": (22, 38, 45), "road": (20, 30, 40), "residential": (18, 18, 30),
    "service": (10, 10, 20), "living_street": (8, 8, 10),
}  # fmt: skip
_TOWN_LIMIT_KMH, _SHARE_OF_LIMIT, _UNPAVED_KMH = 60, 0.85, 35
_NAMED_LIMITS = {"urban": 50, "rural": 90, "nsl_single": 96, "nsl_dual": 112, "motorway": 120, "none": 130, "walk": 7}
_CYCLE_PATHS = {"cycleway", "path", "track"}
_FOOTPATHS = {"footway", "pedestrian", "steps", "bridleway", "corridor", "platform", "elevator", "trail"}
_MOUNTAIN_KMH = {  # by `sac_scale`
    "mountain_hiking": 3.0, "demanding_mountain_hiking": 2.2, "alpine_hiking": 1.6, "demanding_alpine_hiking": 1.2,
    "difficult_alpine_hiking": 1.0,
}  # fmt: skip
_SOFT = {"sand", "mud", "grass", "ground", "dirt", "earth", "rock", "woodchips", "stepping_stones"}
_UNPAVED = _SOFT | {"unpaved", "gravel", "pebblestone"}
_ROUGH = {"very_bad", "horrible", "very_horrible", "impassable"}
_STEEPEST_FOR_WHEELCHAIRS = 12  # per cent

_ON_FOOT = ("foot", "access")
_ACCESS_KEYS: dict[Profile, tuple[str, ...]] = {  # the most specific first
    "walk": _ON_FOOT,
    "hiking": _ON_FOOT,
    "wheelchair": _ON_FOOT,
    "cycle": ("bicycle", "vehicle", "access"),
    "drive": ("motorcar", "motor_vehicle", "vehicle", "access"),
}
_REFUSED = {
    "no", "private", "permit", "military", "agricultural", "forestry", "delivery", "emergency", "psv", "bus",
    "dismount", "residents", "employees",
}  # fmt: skip
_WELCOME = {"yes", "designated", "permissive", "destination"}
_DIRECTIONS = {
    "yes": (True, False), "true": (True, False), "1": (True, False), "forward": (True, False),
    "-1": (False, True), "reverse": (False, True), "backward": (False, True),
}  # fmt: skip

_OPEN_TO_CARS = {
    "gate", "lift_gate", "swing_gate", "sliding_gate", "sliding_beam", "bump_gate", "hampshire_gate", "cattle_grid",
    "toll_booth", "border_control", "entrance", "height_restrictor", "sally_port", "arch", "kerb", "no",
}  # fmt: skip
_WALKERS_ONLY = {"stile", "horse_stile", "turnstile", "full-height_turnstile", "kissing_gate", "log", "debris"}
_SOLID = {"wall", "fence", "hedge", "retaining_wall", "city_wall", "ditch"}
_WALKED_ROUND = {"lift_gate", "swing_gate", "bollard", "chain", "block"}  # locked or private, they stop only cars
NODE_KEYS = ("barrier", "access", "foot", "bicycle", "vehicle", "motor_vehicle", "motorcar", "kerb", "highway")

FERRY_KMH = 15.0
_FERRY_WAIT_MINUTES, _LONGEST_WAIT_MINUTES = 15.0, 60.0


class Speeds(NamedTuple):
    """In km/h; 0 where the way may not be used."""

    along: float
    against: float


def is_ferry(tags: Tags) -> bool:
    return tags.get("route") == "ferry"


def speeds(tags: Tags, profile: Profile, open_road: bool = False) -> Speeds:
    """`open_road` is for a way with few junctions, where cars go faster unless a limit says otherwise."""
    if "yes" in (tags.get("disused"), tags.get("abandoned"), tags.get("impassable")):
        return Speeds(0, 0)
    pushing = speeds(tags, "walk") if profile == "cycle" else Speeds(0, 0)
    return Speeds(
        *(
            max(_speed(tags, profile, side, open_road) * allowed, pushed)
            for side, allowed, pushed in zip(("forward", "backward"), _directions(tags, profile), pushing, strict=True)
        )
    )


def blocks(tags: Tags, profile: Profile) -> bool:
    """Whether a node with these tags stops the way that it is on."""
    barrier = tags.get("barrier")
    if profile == "wheelchair" and (barrier or "kerb" in tags or tags.get("highway") == "elevator"):
        too_hard = barrier in _WALKERS_ONLY or tags.get("kerb") == "raised"
        if tags.get("wheelchair", "no" if too_hard else "yes") == "no":
            return True
    if not barrier and tags.keys() & {"highway", "railway", "crossing", "amenity"}:
        return False  # the access of a crossing or a car park is not that of the street
    if profile == "cycle" and barrier not in _WALKERS_ONLY and not blocks(tags, "walk"):
        return False
    refused, invited = _access(tags, profile)
    if profile != "drive" and barrier in _WALKED_ROUND:
        return tags.get("foot") in _REFUSED
    if refused or (tags.get("locked") == "yes" and (profile == "drive" or not invited)):
        return True
    if invited or not barrier:
        return False
    if profile == "drive":
        return barrier not in _OPEN_TO_CARS and tags.get("access") not in _WELCOME
    return barrier in _SOLID or (profile == "cycle" and barrier in _WALKERS_ONLY)


def ferry_wait_minutes(tags: Tags) -> float:
    """Half the interval, where the map gives one."""
    return min((minutes_of(tags.get("interval", "")) or 2 * _FERRY_WAIT_MINUTES) / 2, _LONGEST_WAIT_MINUTES)


def minutes_of(duration: str) -> float | None:
    """From mm, hh:mm, hh:mm:ss or ISO 8601's PT1H30M."""
    if found := re.fullmatch(r"(\d+):(\d\d?)(?::(\d\d))?|PT(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?", duration.strip()):
        parts = found.groups("0")
        hours, minutes, seconds = map(float, parts[:3] if found[1] else parts[3:])
        return 60 * hours + minutes + seconds / 60
    return float(found[1]) if (found := re.fullmatch(r"(\d+) ?(?:min\w*)?", duration.strip())) else None


def _access(tags: Tags, profile: Profile, side: str = "") -> tuple[bool, bool]:
    """Whether the most specific tag refuses this traveller, and whether it invites them by name."""
    for key in _ACCESS_KEYS[profile]:
        if value := tags.get(f"{key}:{side}") or tags.get(key):
            values = {each.strip() for each in value.split(";")}
            return values <= _REFUSED, key != "access" and bool(values & _WELCOME)
    return False, False


def _speed(tags: Tags, profile: Profile, side: str, open_road: bool) -> float:
    refused, invited = _access(tags, profile, side)
    if refused or (profile == "wheelchair" and not _suits_wheelchairs(tags)):
        return 0.0
    if is_ferry(tags):
        return FERRY_KMH * (profile != "drive" or invited)
    kind = tags.get("highway", "footway" if tags.get("man_made") == "pier" else "").removesuffix("_link")
    if profile == "drive":
        return _driving_kmh(tags, kind, side, open_road)
    if kind not in _DRIVING_KMH and kind not in _CYCLE_PATHS and kind not in _FOOTPATHS:
        return 0.0
    if (kind == "motorway" or tags.get("motorroad") == "yes") and not invited:
        return 0.0
    mountain_kmh = _MOUNTAIN_KMH.get(tags.get("sac_scale", ""))
    if profile == "cycle":
        rideable = kind != "steps" and not mountain_kmh and tags.get("smoothness") != "impassable"
        return CYCLING_KMH * (rideable and (kind not in _FOOTPATHS or invited))
    is_hard = mountain_kmh and tags["sac_scale"] != "mountain_hiking"
    if profile != "hiking" and (is_hard or tags.get("trail_visibility") in ("horrible", "no")):
        return 0.0
    return min(mountain_kmh or WALKING_KMH, WALKING_KMH / 2 if kind == "steps" else WALKING_KMH)


def _suits_wheelchairs(tags: Tags) -> bool:
    if stated := tags.get("wheelchair"):
        return stated != "no" and (stated != "limited" or tags.get("highway") != "steps")
    if tags.get("highway") == "steps":
        return tags.get("ramp:wheelchair") == "yes"
    incline = re.fullmatch(r"-?(\d+(?:\.\d+)?) ?%", tags.get("incline", ""))
    steep = incline and float(incline[1]) > _STEEPEST_FOR_WHEELCHAIRS
    rough = tags.get("surface") in _SOFT or tags.get("smoothness") in _ROUGH
    return not (steep or rough or tags.get("sac_scale") in _MOUNTAIN_KMH)


def _driving_kmh(tags: Tags, kind: str, side: str, open_road: bool) -> float:
    if kind not in _DRIVING_KMH or tags.get("service") == "emergency_access" or tags.get("smoothness") == "impassable":
        return 0.0
    in_town, in_the_open, most = _DRIVING_KMH[kind]
    kmh: float = in_the_open if open_road else in_town
    if limit := _limit_kmh(tags.get(f"maxspeed:{side}") or tags.get("maxspeed") or tags.get("maxspeed:type", "")):
        kmh = min(most if limit > _TOWN_LIMIT_KMH else kmh, _SHARE_OF_LIMIT * limit)
    return min(kmh, _UNPAVED_KMH) if tags.get("surface") in _UNPAVED else kmh


def _limit_kmh(maxspeed: str) -> float | None:
    """From 80, 50 mph, DE:rural or DE:zone30."""
    if found := re.search(r"(\d+) ?(mph)?", maxspeed):
        return float(found[1]) * (1.609 if found[2] else 1)
    return _NAMED_LIMITS.get(maxspeed.rpartition(":")[2])


def _directions(tags: Tags, profile: Profile) -> tuple[bool, bool]:
    if _ACCESS_KEYS[profile] is _ON_FOOT:  # a plain `oneway` is about vehicles, but steps have none
        implied = tags.get("conveying") or tags.get("oneway", "no") if tags.get("highway") == "steps" else "no"
        one_way = tags.get("oneway:foot", "no" if implied == "yes" and "conveying" in tags else implied)
        return _DIRECTIONS.get(one_way, (True, True))
    is_implied = tags.get("junction") in ("roundabout", "circular") or tags.get("highway") == "motorway"
    one_way = tags.get("oneway", "yes" if is_implied else "no")
    lanes = (tags.get(key, "") for key in ("cycleway", "cycleway:left", "cycleway:right"))
    if profile == "cycle" and any(lane.startswith("opposite") for lane in lanes):
        one_way = "no"
    one_way = next((tags[f"oneway:{key}"] for key in _ACCESS_KEYS[profile] if f"oneway:{key}" in tags), one_way)
    return (False, False) if one_way == "reversible" else _DIRECTIONS.get(one_way, (True, True))
