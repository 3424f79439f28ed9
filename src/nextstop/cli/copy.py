"""`nextstop copy`."""

from pathlib import Path

from nextstop.cli.arguments import DatabaseUrl
from nextstop.guide import Guide


def run(guide: Path, target: Path, /, *, database: DatabaseUrl = None) -> None:
    """Copy a guide's folder, even while it is served. A log in PostgreSQL stays there.

    Args:
        guide: The guide's folder.
        target: A new folder.
    """
    Guide.open(guide, database).copy(target)
