"""What an import is given. Importable without Polars."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import Protocol, TypeAlias


class Frame(Protocol):
    """A Polars or a pandas data frame."""

    def head(self) -> object: ...


Source: TypeAlias = str | PathLike[str] | Frame | Sequence[str | PathLike[str] | Frame]


@dataclass(frozen=True)
class ImportOptions:
    timezone: str | None = None  # an IANA name; by default the guide's, or else that of the places' coordinates
    columns: Mapping[str, str] = field(default_factory=dict)  # a field, such as "user_id", to the file's header
    missing: str | Sequence[str] = ()  # words that stand for an empty cell
    rating_scale: tuple[float, float] | None = None  # the lowest and the highest rating, where not 1 and 5
    day_first: bool | None = None  # how to read 01/02/2024 where the rest of the column does not tell
    decimal_comma: bool | None = None  # how to read 1,234 where the rest of the column does not tell
    encoding: str | None = None  # of text files, where it is not recognised
    sheet: str | None = None  # of an Excel workbook
    city: str | None = None  # keep only the places whose `city` column says this, and the visits to them
    around: tuple[float, float, float] | None = None  # the same for a circle: latitude, longitude, radius in km
    dry_run: bool = False
    force: bool = False  # go on although most rows are rejected
    rejects: str | PathLike[str] | None = None  # where rejected rows go; by default into the guide
