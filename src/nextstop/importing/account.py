"""What an import understood and did. Importable without Polars."""

from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from nextstop.core.feedback import Event
from nextstop.core.wording import counted, shortened, some
from nextstop.importing.change import Change, change_lines

if TYPE_CHECKING:
    import polars as pl

Table: TypeAlias = Literal["places", "visits"]


class RejectedRowsWarning(UserWarning):
    """An import went through without some of its rows."""


@dataclass
class Rejection:
    """The rows of one file that were rejected for one reason, and the first of them."""

    reason: str
    mend: str
    rows: int
    where: str  # the file, line and column
    value: str | None

    def __str__(self) -> str:
        value = "" if self.value is None else f" {shortened(self.value)}"
        others = f" (and {counted(self.rows - 1, 'more row')})" if self.rows > 1 else ""
        return f"{self.where}:{value} {self.reason}{others}. {self.mend}"


@dataclass
class FileAccount:
    """Every row that is read is counted once: as kept, logged, updated, merged, skipped, left out or rejected."""

    name: str
    table: Table
    form: str = ""
    columns: dict[str, str] = field(default_factory=dict)  # a field to the header that it was read from
    extra: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    read: int = 0
    kept: int = 0  # new to the guide
    logged: int = 0  # views, bookings and other events that are no visits
    updated: int = 0  # places that the guide had
    merged: int = 0  # with another row: a place that is given twice, photos of one visit
    skipped: int = 0  # visits that the guide has
    left_out: int = 0  # outside the city or the circle that was asked for
    rejected: int = 0
    rejections: list[Rejection] = field(default_factory=list)
    unread_hours: dict[str, str] = field(default_factory=dict)  # a place's id to what the file says

    def __post_init__(self) -> None:
        self.events: list[Event] = []  # those yet to be logged
        self.lifted: list[tuple[str, str]] = []  # visitors, each with a place that they dismissed and then visited


@dataclass
class ImportAccount:
    files: list[FileAccount] = field(default_factory=list)
    places: int = 0  # in the guide afterwards, like the next two
    visits: int = 0
    users: int = 0
    first_day: str | None = None  # of the visits that were added; ISO 8601
    last_day: str | None = None
    timezone: str | None = None
    timezone_source: str = ""
    changes: list[Change] = field(default_factory=list)  # to the places that the guide had
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # what is probably wrong
    dry_run: bool = False
    rejects_file: str | None = None

    def __post_init__(self) -> None:
        self.rejected_rows: pl.DataFrame | None = None  # what the rejects file holds

    @property
    def rejected(self) -> int:
        return sum(file.rejected for file in self.files)

    @property
    def rejections(self) -> list[Rejection]:
        return sorted((each for file in self.files for each in file.rejections), key=lambda each: -each.rows)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"rejected": self.rejected}

    def __str__(self) -> str:
        lines = [line for file in self.files for line in _file_lines(file)]
        lines += change_lines(self.changes)
        if self.first_day:
            lines.append(f"Dates: {self.first_day} to {self.last_day}")
        lines.append(f"Time zone: {self.timezone or 'UTC'} ({self.timezone_source})")
        lines += [f"Note: {note}" for note in self.notes]
        lines += [f"Check: {warning}" for warning in self.warnings]
        if self.rejects_file:
            lines.append(f"The rejected rows are in {self.rejects_file}")
        totals = f"{counted(self.places, 'place')} and {counted(self.visits, 'visit')}"
        state = "Dry run: nothing changed. The guide would have" if self.dry_run else "The guide has"
        return "\n".join([*lines, f"{state} {totals} by {counted(self.users, 'visitor')}."])


def _file_lines(file: FileAccount) -> list[str]:
    columns = (name if name == header else f"{name} = {shortened(header)}" for name, header in file.columns.items())
    outcomes = {
        "logged as other feedback": file.logged,
        "updated": file.updated,
        "merged with another row": file.merged,
        "skipped as already known": file.skipped,
        "left out as elsewhere": file.left_out,
        "rejected": file.rejected,
    }
    counts = [f"{file.read:,} read", f"{file.kept:,} kept", *(f"{n:,} {what}" for what, n in outcomes.items() if n)]
    lines = [f"{file.name}: {file.table}, {file.form}", f"  columns: {', '.join(columns)}"]
    if file.extra:
        lines.append(f"  kept as extra: {some(file.extra, 20)}")
    if file.ignored:
        lines.append(f"  ignored: {some(file.ignored, 20)}")
    lines.append(f"  rows: {', '.join(counts)}")
    lines += [f"  rejected: {rejection}" for rejection in file.rejections]
    if file.unread_hours:
        wordings = list(dict.fromkeys(file.unread_hours.values()))
        lines.append(f"  opening hours not understood at {counted(len(file.unread_hours), 'place')}: {some(wordings)}")
    return lines
