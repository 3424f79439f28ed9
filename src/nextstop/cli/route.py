"""`nextstop route`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from nextstop.cli.arguments import Id, Json, Several, open_guide
from nextstop.cli.output import print_suggestions

End = Annotated[str, Parameter(allow_leading_hyphen=True)]


def run(
    guide: Path,
    start: End,
    end: End,
    /,
    *,
    stops: int = 5,
    user: Id = None,
    visited: Several = None,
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
    print_suggestions(open_guide(guide, user).route(start, end, stops, user=user, visited=visited), json)
