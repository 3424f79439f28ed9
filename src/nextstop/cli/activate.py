"""`nextstop activate`."""

from pathlib import Path

from nextstop.cli.arguments import DatabaseUrl, Json
from nextstop.cli.output import print_json, print_models
from nextstop.guide import Guide


def run(guide: Path, model: str, /, *, database: DatabaseUrl = None, json: Json = False) -> None:
    """Make an earlier model active again.

    Args:
        guide: The guide's folder.
        model: An id that `nextstop info` lists, or a name for each job's latest model of that name.
    """
    opened = Guide.open(guide, database)
    opened.activate(model)
    (print_json if json else print_models)(opened.models())
