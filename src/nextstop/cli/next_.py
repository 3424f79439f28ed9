"""`nextstop next`."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from nextstop.cli.arguments import DatabaseUrl, Id, Json, Position, Several, open_guide
from nextstop.cli.output import print_suggestions
from nextstop.ranking.wishes import MATCHES


def run(
    guide: Path,
    /,
    *,
    user: Id = None,
    visited: Several = None,
    near: Position = None,
    at: str = "now",
    like: str | None = None,
    category: Several = None,
    within_km: float | None = None,
    only: Several = None,
    exclude: Several = None,
    revisits: bool = False,
    k: Annotated[int, Parameter(name="-k")] = 10,
    database: DatabaseUrl = None,
    json: Json = False,
) -> None:
    """Suggest where to go next.

    Args:
        guide: The guide's folder.
        user: A visitor's id. One never seen is a new visitor.
        visited: A place just visited, by id or name. Repeat it for several, earliest first.
        near: Where the visitor stands, as LAT,LON. By default at the last visit.
        at: A local time such as 2027-04-03T14:00, a date, or "any" to leave hours out of it.
        like: What the visitor is in the mood for, such as "quiet gardens".
        category: Keep to this category. Repeat it for several.
        within_km: Keep within this distance.
        only: Choose among these places. Repeat it for each.
        exclude: Leave this place out. Repeat it for several.
        revisits: Let places that the visitor knows compete.
        k: How many places to suggest.
    """
    suggestions = open_guide(guide, user, database).recommend(
        user,
        visited=visited,
        near=near,
        at=at,
        like=like,
        categories=category,
        within_km=within_km,
        only=only,
        exclude=exclude,
        revisits=revisits,
        k=k,
    )
    if like and not any(reason.startswith(MATCHES) for place in suggestions for reason in place.reasons):
        print(f"No place that can be suggested matches {like!r}.", file=sys.stderr)
    print_suggestions(suggestions, json)
