"""`nextstop copy`."""

from pathlib import Path

from nextstop.cli.arguments import DatabaseUrl, Json
from nextstop.cli.output import print_json, print_text
from nextstop.guide import Guide
from nextstop.storage.manifest import Manifest


def run(guide: Path, target: Path, /, *, database: DatabaseUrl = None, json: Json = False) -> None:
    """Copy a guide's folder, even while it is served. The operator's key is left out.

    Args:
        guide: The guide's folder.
        target: A new folder.
    """
    opened = Guide.open(guide, database)
    opened.copy(target)
    if json:
        print_json({"copy": str(target)})
    else:
        print_text(f"The copy is in {target}")
        if Manifest.read(opened.path).log == "postgresql":
            print_text("It shares the guide's log in PostgreSQL: feedback, edits and erasures count in both.")
