"""`nextstop copy`."""

from pathlib import Path

from nextstop.cli.arguments import DatabaseUrl, Json
from nextstop.cli.output import print_json, print_text
from nextstop.guide import Guide


def run(guide: Path, target: Path, /, *, database: DatabaseUrl = None, json: Json = False) -> None:
    """Copy a guide's folder, even while it is served. A log in PostgreSQL stays there.

    Args:
        guide: The guide's folder.
        target: A new folder.
    """
    Guide.open(guide, database).copy(target)
    if json:
        print_json({"copy": str(target)})
    else:
        print_text(f"The copy is in {target}")
