"""`nextstop route`."""

from pathlib import Path

from nextstop.cli.arguments import DatabaseUrl, Id, Json, RequiredId, Several, open_guide
from nextstop.cli.output import print_suggestions


def run(
    guide: Path,
    start: RequiredId,
    end: RequiredId,
    /,
    *,
    stops: int = 5,
    user: Id = None,
    visited: Several = None,
    database: DatabaseUrl = None,
    json: Json = False,
) -> None:
    """Suggest a sequence of stops between two places.

    Args:
        guide: The guide's folder.
        start: The first stop, by id or name.
        end: The last stop, by id or name.
        stops: How many stops in all, both ends included.
        user: A visitor's id. One never seen is a new visitor.
        visited: A place already visited, by id or name. Repeat it for several.
    """
    print_suggestions(open_guide(guide, user, database).route(start, end, stops, user=user, visited=visited), json)
