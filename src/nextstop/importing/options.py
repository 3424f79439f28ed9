"""What an import is given. Importable without Polars."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, Self, TypeAlias
from zoneinfo import ZoneInfo, available_timezones

from nextstop.core.arguments import check_options, checked_path, several
from nextstop.core.errors import InputError


class Frame(Protocol):
    """A Polars or a pandas data frame."""

    def head(self) -> object: ...


Source: TypeAlias = str | PathLike[str] | Frame | Sequence[str | PathLike[str] | Frame]


@dataclass(frozen=True)
class ImportOptions:
    timezone: str | None = None  # an IANA name; by default the guide's, or else that of the places' coordinates
    columns: Mapping[str, str | Sequence[str]] = field(default_factory=dict)  # a field to its header in the files
    missing: str | Sequence[str] = ()  # words that stand for an empty cell
    rating_scale: tuple[float, float] | None = None  # the lowest and the highest rating, where not 1 and 5
    day_first: bool | None = None  # how to read 01/02/2024 where the rest of the column does not tell
    encoding: str | None = None  # of CSV files that are not Unicode
    sheet: str | None = None  # of a workbook; by default every sheet that has the columns
    city: str | None = None  # keep only the places whose `city` column says this, and the visits to them
    around: tuple[float, float, float] | None = None  # the same for a circle: latitude, longitude, radius in km
    user: str | None = None  # whose the visits are, in files that name no visitor
    source: str | None = None  # the layer that the places go into; by default "map" for maps and "table" for the rest
    transit: str | PathLike[str] | Sequence[str | PathLike[str]] = ()  # GTFS feeds: zip files or folders
    fame: Source | None = None  # a Wikidata id and a count on each line, such as QRank
    dry_run: bool = False
    force: bool = False  # go on although most rows are rejected
    rejects: str | PathLike[str] | None = None  # where rejected rows go; by default into the guide

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> Self:
        check_options(keywords, cls, "An import", InputError)
        return cls(**{name: value for name, value in keywords.items() if value is not None})

    @property
    def feeds(self) -> list[Path]:
        return [checked_path(each, InputError) for each in several(self.transit)]

    def __post_init__(self) -> None:
        for name in ("day_first", "dry_run", "force"):
            if (flag := getattr(self, name)) not in (True, False, None):
                raise InputError(f"`{name}` is True or False, not {flag!r}.")
        if not isinstance(self.columns, Mapping) or not all(
            headers is not None and all(isinstance(header, str) for header in several(headers))
            for headers in self.columns.values()
        ):
            raise InputError('`columns` maps fields to headers, as in {"user_id": "usuario"}; "" turns a field off.')
        for name in ("user", "source"):
            text = getattr(self, name)
            if text is not None and not (isinstance(text, str) and text.strip() and len(text) <= 200):
                raise InputError(f"`{name}` is a name of up to 200 characters, not {repr(text)[:80]}.")
        if self.timezone is not None:
            _check_zone(self.timezone)
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError, TypeError):
            raise InputError(f"There is no encoding {self.encoding!r}. Give one such as cp1252 or utf-16.") from None
        if (scale := self.rating_scale) is not None and not (_numbers(scale, 2) and -1e6 < scale[0] < scale[1] < 1e6):
            raise InputError(f"The rating scale {scale} needs its lowest and then its highest value, such as 0,10.")
        check_circle(self.around)


def check_circle(circle: tuple[float, float, float] | None) -> None:
    if circle is not None and not (
        _numbers(circle, 3) and abs(circle[0]) <= 90 and abs(circle[1]) <= 180 and circle[2] > 0
    ):
        raise InputError(
            f"--around {circle} needs a latitude, a longitude and a radius in km above 0, such as 60.17,24.94,5."
        )


def _numbers(given: object, count: int) -> bool:
    return isinstance(given, Collection) and len(given) == count and all(isinstance(each, Real) for each in given)


def _check_zone(name: str) -> None:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError, TypeError):
        ending = str(name).lower().replace(" ", "_").rpartition("/")[2]
        alike = sorted(zone for zone in available_timezones() if zone.lower().rpartition("/")[2] == ending)
        example = alike[0] if alike else "Europe/Helsinki"
        raise InputError(f"There is no time zone {name!r}. Give its IANA name, such as {example}.") from None
