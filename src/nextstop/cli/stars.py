"""`nextstop stars`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from nextstop.cli.arguments import DatabaseUrl, Id, Json, open_guide
from nextstop.cli.output import print_json, print_table


def run(
    guide: Path,
    /,
    *places: Annotated[str, Parameter(allow_leading_hyphen=True, required=True)],
    user: Id = None,
    database: DatabaseUrl = None,
    json: Json = False,
) -> None:
    """Tell the rating that a visitor would give each place.

    Args:
        guide: The guide's folder.
        places: By id or name.
        user: A visitor's id. Without one, or with one never seen, the answer is for a new visitor.
    """
    stars = open_guide(guide, user, database).stars(places, user)
    if json:
        print_json(stars)
    else:
        print_table(["place", "stars"], ([place, f"{value:.2f}"] for place, value in zip(places, stars, strict=True)))
