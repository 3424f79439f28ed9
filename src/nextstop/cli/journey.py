"""`nextstop journey`."""

from math import ceil
from pathlib import Path

from nextstop.cli.arguments import DatabaseUrl, Json, RequiredId, Several, open_guide
from nextstop.cli.output import print_json, print_table, print_text
from nextstop.geo.routing import TravelMode


def run(
    guide: Path,
    start: RequiredId,
    end: RequiredId,
    /,
    *,
    at: str | None = None,
    by: str | None = None,
    mode: TravelMode = "walk",
    needs: Several = None,
    hiking: bool = False,
    database: DatabaseUrl = None,
    json: Json = False,
) -> None:
    """Find the quickest way from one place to another.

    Args:
        guide: The guide's folder.
        start: A place, by id or name, or LAT,LON.
        end: A place, by id or name, or LAT,LON.
        at: When to leave, such as 2027-04-03T10:00. By default now.
        by: When to arrive at the latest, in place of --at.
        mode: How to get there.
        needs: wheelchair, to avoid steps and rides that take none.
        hiking: Allow demanding mountain paths.
    """
    found = open_guide(guide, None, database).journey(start, end, at=at, by=by, mode=mode, needs=needs, hiking=hiking)
    if json:
        print_json(found.to_dict())
        return
    rows = [
        [f"{leg.depart:%H:%M}", f"{leg.arrive:%H:%M}", leg.how()["text"], leg.from_ or start, leg.to or end]
        for leg in found.legs
    ]
    if rows:
        print_table(["leave", "arrive", "how", "from", "to"], rows)
    print_text(f"{ceil(found.minutes)} min from {found.at:%Y-%m-%d %H:%M}, arriving {found.arrive:%Y-%m-%d %H:%M}.")
    for note in found.notes:
        print_text(note["text"])
