"""`nextstop similar`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from nextstop.cli.arguments import DatabaseUrl, Json, RequiredId, open_guide
from nextstop.cli.output import print_suggestions


def run(
    guide: Path,
    place: RequiredId,
    /,
    *,
    k: Annotated[int, Parameter(name="-k")] = 10,
    lang: str | None = None,
    database: DatabaseUrl = None,
    json: Json = False,
) -> None:
    """List places like a given one.

    Args:
        guide: The guide's folder.
        place: By id or name.
        k: How many places to list.
        lang: The language of names and reasons, such as de.
    """
    found = open_guide(guide, database=database).similar(place, k, lang=lang)
    return print_suggestions(found, json) if found or json else print("No other place is like it.")
