"""What an import did to one of the places that a guide had. Importable without Polars."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from nextstop.core.wording import counted

HEADINGS = {
    "added": "New",
    "changed": "Changed",
    "retired": "Retired, as closed or gone from the map",
    "reopened": "Back on the map",
    "redrawn": "Followed to a new id in the source",
    "matched": "Matched by name and position",
    "doubtful": "Kept apart, but perhaps a place that the guide has",
    "overruled": "Changed in the source, but an edit stands",
}
_SHOWN = 10


@dataclass
class Change:
    change: str  # a key of HEADINGS
    place_id: str
    name: str | None
    fields: list[str] = field(default_factory=list)  # that changed
    other_id: str | None = None  # the source's id for the place, or the id of the place that it may be
    other_name: str | None = None

    def __str__(self) -> str:
        text = f"{self.name or ''!r} ({self.place_id})"
        if self.change == "doubtful":
            return f"{text} may be {self.other_name!r} ({self.other_id})"
        if self.change == "redrawn":
            text += f" is now {self.other_id} there"
        elif self.other_name not in (None, self.name):
            text += f" is {self.other_name!r} there"
        return f"{text}: {', '.join(self.fields)}" if self.fields else text


def change_lines(changes: list[Change]) -> Iterator[str]:
    for kind, heading in HEADINGS.items():
        if found := [each for each in changes if each.change == kind]:
            yield f"{heading}: {counted(len(found), 'place')}"
            shown = found if kind in ("retired", "doubtful") and len(found) <= 5 * _SHOWN else found[:_SHOWN]
            yield from (f"  {each}" for each in shown)
            if len(shown) < len(found):
                yield f"  and {len(found) - len(shown):,} more, which --json lists"
