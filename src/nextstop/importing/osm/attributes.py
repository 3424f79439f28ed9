"""What OpenStreetMap's tags say of the things that travellers ask about."""

import json
import re
from typing import Any
from urllib.parse import quote

from nextstop.core import kinds
from nextstop.core.attributes import DIETS
from nextstop.importing.osm.map_file import Tags
from nextstop.importing.osm.tags import MapCategory, names_by_language
from nextstop.places.kinds import kind_of
from nextstop.places.vocabulary import CHAINS

_YES_OR_NO = {"yes": True, "designated": True, "only": True, "limited": False, "no": False}
_NUMBER_FIRST = re.compile(  # as in English and French
    r"(?i)\b(street|road|avenue|boulevard|lane|drive|place|plaza|square|broadway|way)$"
    r"|^(rue|avenue|boulevard|place|quai|chemin|route|allée)\b"
)
_PUBLIC_SPACE = ("Park", "Square", "Fountain", "Artwork", "Memorial")  # free unless the map tells a fee
_COMMONS = "https://commons.wikimedia.org/wiki/"


def attributes_of(tags: Tags, category: MapCategory) -> dict[str, Any]:
    cuisines = [each.strip() for each in tags.get("cuisine", "").split(";")]
    diets = [diet for diet in DIETS if tags.get(f"diet:{diet}") in ("yes", "only") or diet in cuisines]
    seating, names = tags.get("outdoor_seating"), names_by_language(tags)
    return {
        "kind": category.kind.name,
        "names": json.dumps(names) if names else None,
        "wheelchair": _YES_OR_NO.get(tags.get("wheelchair", "")),
        "diet": ", ".join(diets) or None,
        "cuisine": ", ".join(cuisines).replace("_", " ") or None,
        "price": 1 if category.kind == kinds.FAST_FOOD else 4 if _is_starred(tags, category) else None,
        "free": _is_free(tags, category),
        "indoor": _is_indoor(tags, category),
        "kids": _suits_children(tags),
        "outdoor_seating": seating != "no" if seating else tags.get("amenity") == "biergarten" or None,
        "website": _first(tags, "website", "contact:website", "url"),
        "phone": _first(tags, "phone", "contact:phone"),
        "address": _address(tags),
        "wikidata": None
        if is_chain(tags) and tags.get("wikidata") == tags.get("brand:wikidata")
        else tags.get("wikidata"),
        "chain": is_chain(tags) or _is_called_a_chain(tags, category) or None,
        **_image(tags),
    }


def is_chain(tags: Tags) -> bool:
    return "brand" in tags or "brand:wikidata" in tags


def _is_called_a_chain(tags: Tags, category: MapCategory) -> bool:
    return category.kind.group == "food" and kind_of(tags.get("name", ""), [(category.kind, CHAINS)]) is not None


def _is_starred(tags: Tags, category: MapCategory) -> bool:
    return category.kind == kinds.RESTAURANT and any(
        tags.get(key, "")[:1].isdigit() for key in ("award:michelin", "stars")
    )


def _first(tags: Tags, *keys: str) -> str | None:
    return next(filter(None, map(tags.get, keys)), None)


def _is_free(tags: Tags, category: MapCategory) -> bool | None:
    if fee := tags.get("fee"):
        return fee in ("no", "donation")
    if "charge" in tags:
        return False
    return True if category.name in _PUBLIC_SPACE and not tags.keys() & {"building", "indoor", "level"} else None


def _is_indoor(tags: Tags, category: MapCategory) -> bool | None:
    """None leaves it to the kind."""
    if tags.get("museum") == "open_air" or tags.get("amenity") == "biergarten" or tags.get("indoor_seating") == "no":
        return False
    if "ruins" in (tags.get("historic"), tags.get("building")) or tags.get("ruins") == "yes":
        return False
    has_roof = tags.get("building", "no") not in ("no", "roof") and category.kind in (kinds.MARKET, kinds.CASTLE)
    is_inside = tags.get("indoor", "no") != "no" or tags.get("indoor_seating") == "yes"
    return True if has_roof or is_inside or category.name in ("Aquarium", "Library", "Casino") else None


def _suits_children(tags: Tags) -> bool | None:
    if tags.get("min_age", "").isdecimal() and int(tags["min_age"][:3]) > 12:
        return False
    has_room = any(tags.get(key, "no") != "no" for key in ("kids_area", "highchair", "playground"))
    return True if has_room or tags.get("museum") in ("children", "toy", "science") else None


def _address(tags: Tags) -> str | None:
    street, number = _first(tags, "addr:street", "addr:place"), tags.get("addr:housenumber")
    if not street:
        return tags.get("addr:full")
    return " ".join(filter(None, (number, street) if _NUMBER_FIRST.search(street) else (street, number)))


def _image(tags: Tags) -> dict[str, str | None]:
    """A page of Wikimedia Commons is no picture, so it becomes the address of its file."""
    for value in filter(None, (tags.get("wikimedia_commons"), tags.get("image"))):
        if value.startswith(("File:", f"{_COMMONS}File:")):
            file = quote(value.partition("File:")[2].partition(";")[0].replace(" ", "_"), safe="%")
            return {"image": f"{_COMMONS}Special:FilePath/{file}", "image_credit": f"{_COMMONS}File:{file}"}
    return {"image": tags.get("image"), "image_credit": None}
