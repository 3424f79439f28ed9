"""`nextstop prepare`."""

from pathlib import Path

from nextstop.cli.arguments import DatabaseUrl, Json, open_guide
from nextstop.cli.output import print_json, print_table, showing_progress


def run(
    guide: Path,
    target: Path,
    /,
    *,
    language: str | None = None,
    min_reviews: int = 0,
    database: DatabaseUrl = None,
    json: Json = False,
) -> None:
    """Make a new guide from the reviews in one language, or from the visitors who wrote many.

    Args:
        guide: The guide's folder. It keeps all its visits.
        target: The new guide's folder.
        language: Keep only visits with a review in this language, such as en or pt.
        min_reviews: Then keep only visitors with at least this many ratings or reviews.
    """
    opened = open_guide(guide, database=database)
    with showing_progress() as progress:
        counts = opened.prepare(target, language=language, min_reviews=min_reviews, progress=progress)
    if json:
        print_json(counts)
    else:
        print_table(["visits", "number"], ([reason, f"{rows:,}"] for reason, rows in counts.items()))
