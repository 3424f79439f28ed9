"""The name and the position in a link to a map. A link is only read, never followed."""

import re
from urllib.parse import unquote_plus

_LONGEST = 2000
_NORTH, _EAST = (rf"(?P<{axis}>-?\d+(?:\.\d+)?)" for axis in ("lat", "lon"))
# First the place's own position, and last the middle of the view, which is only near it.
_POSITIONS = [
    re.compile(pattern)
    for pattern in (
        rf"POINT ?Z? ?\({_EAST} {_NORTH}",  # well-known text
        rf"!3d{_NORTH}!4d{_EAST}",
        rf"yandex\..*?[?&](?:pt|whatshere\[point\]|poi\[point\])={_EAST},{_NORTH}",
        rf"yandex\..*?[?&]ll={_EAST},{_NORTH}",
        rf"[?&](?:q|query|coordinate|daddr|destination|to)=(?:loc:|ll\.)? ?{_NORTH}, ?{_EAST}",
        rf"[?&]mlat={_NORTH}&mlon={_EAST}",
        rf"[?&]mlon={_EAST}&mlat={_NORTH}",
        rf"(?:/search/|/place/|geo:){_NORTH}, ?{_EAST}",
        rf"[?&#]lat={_NORTH}&(?:lon|lng)={_EAST}",
        rf"(?:@|[?&](?:ll|sll|center|map)=){_NORTH}, ?{_EAST}",
        rf"[?&]cp={_NORTH}~{_EAST}",
        rf"#(?:map=)?\d+(?:\.\d+)?/{_NORTH}/{_EAST}",
    )
]
_NAME = re.compile(
    r"(?:/place/|/search/|[?&](?:name|q|query)=)(?!(?:loc:)? ?-?\d+[.°]|[@?]|data=|place_id:)([^/&,?#]+)"
)


def position_in(link: str) -> tuple[str, str] | tuple[()]:
    """Latitude and longitude, as they are written."""
    text = unquote_plus(link[:_LONGEST])
    found = next(filter(None, (pattern.search(text) for pattern in _POSITIONS)), None)
    return (found["lat"], found["lon"]) if found else ()


def name_in(link: str) -> str | None:
    found = _NAME.search(re.sub("%2C", ",", link[:_LONGEST], flags=re.IGNORECASE).replace("%C2%B0", "°"))
    return unquote_plus(found[1]) if found else None
