"""`nextstop export`."""

from pathlib import Path
from typing import Any

from nextstop.cli.arguments import Cluster, DatabaseUrl, Json, open_guide
from nextstop.cli.list_options import with_list_options
from nextstop.cli.output import print_json, print_text, showing_progress
from nextstop.core.arguments import checked_path
from nextstop.core.errors import RequestError
from nextstop.importing.exporting import Format, check_target, write_table
from nextstop.ranking.list_request import SHARED_OPTIONS


@with_list_options(*SHARED_OPTIONS)
def run(
    guide: Path,
    /,
    *,
    tables: Path | None = None,
    format: Format = "csv",
    lists: Path | None = None,
    at: str = "any",
    cluster: Cluster = None,
    overwrite: bool = False,
    database: DatabaseUrl = None,
    json: Json = False,
    **options: Any,
) -> None:
    """Write out the tables, or a list for every visitor.

    Args:
        guide: The guide's folder.
        tables: A folder for the places and the visits.
        format: Of the tables.
        lists: A .csv or .parquet file for every visitor's suggestions.
        at: The local time or date that the lists are for. By default hours play no part.
        overwrite: Replace files that exist.
    """
    if tables is None and lists is None:
        raise RequestError("There is nothing to export. Give --tables FOLDER, --lists FILE or both.")
    opened = open_guide(guide, database=database)
    if lists:
        check_target(lists := checked_path(lists), overwrite)
    files = opened.export(tables, format, overwrite=overwrite) if tables else []
    if lists:
        with showing_progress() as progress:
            rows = opened.recommend_all(at=at, cluster=cluster, progress=progress, **options)
        write_table(rows, lists)
        files.append(lists)
    if json:
        print_json({"files": list(map(str, files))})
    else:
        print_text("\n".join(f"Wrote {file}" for file in files))
