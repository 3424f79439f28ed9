"""Bookmarks, checked."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from nextstop.core.arguments import several
from nextstop.core.errors import RequestError
from nextstop.messages import Why
from nextstop.ranking.request import checked_position

MOST_BOOKMARKS = 1_000
LONGEST_NAME = 300
Entry = TypeVar("Entry")


class Bookmark(NamedTuple):
    name: str | None
    lat: float | None = None
    lon: float | None = None


class BadRow(NamedTuple):
    """An entry of a file that cannot be read. The others are."""

    name: str | None
    why: Why


def bookmark_of(name: object = None, lat: Any = None, lon: Any = None) -> Bookmark:
    lat, lon = (value.replace(",", ".") if isinstance(value, str) else value for value in (lat, lon))
    text = "" if name is None else " ".join(str(name)[:LONGEST_NAME].encode(errors="replace").decode().split())
    try:
        position = None if {str(lat), str(lon)} <= {"None", "nan"} else checked_position((lat, lon))
    except RequestError as error:
        raise RequestError(f"The bookmark {text!r} has a wrong position. {error}") from None
    return Bookmark(text or None, *position or ())


def bookmarks_of(given: object) -> list[Bookmark]:
    """From a list of names, of tuples or of mappings."""

    def bookmark(each: Any) -> Bookmark:
        try:
            return bookmark_of(**each) if isinstance(each, Mapping) else bookmark_of(*several(each))
        except TypeError:
            raise RequestError(f"A bookmark is a name, or a name, lat and lon, not {each!r}.") from None

    if hasattr(given, "columns"):  # a data frame would be read column by column
        raise RequestError('`bookmarks` is a table. Give its rows, as `to_dicts()` or `to_dict("records")` does.')
    return limited(map(bookmark, [given] if isinstance(given, Bookmark) else several(given)))


def limited(bookmarks: Iterable[Entry]) -> list[Entry]:
    if len(kept := list(islice(bookmarks, MOST_BOOKMARKS + 1))) > MOST_BOOKMARKS:
        raise RequestError(f"There are over {MOST_BOOKMARKS:,} bookmarks, which is the limit. Keep to this trip's.")
    return kept
