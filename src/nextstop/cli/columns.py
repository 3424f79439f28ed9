"""`nextstop columns`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from nextstop.cli.arguments import DatabaseUrl, Json
from nextstop.cli.output import print_json, print_text
from nextstop.guide import Guide

_Names = Annotated[list[str] | None, Parameter(consume_multiple=True, json_list=False)]


def run(
    guide: Path, /, *, public: _Names = None, private: _Names = None, database: DatabaseUrl = None, json: Json = False
) -> None:
    """Show or choose which of the places' extra columns the service gives to callers without the operator's key.

    Args:
        guide: The guide's folder.
        public: Columns that anyone may see from now on.
        private: Columns to make private again.
    """
    moderation = Guide.open(guide, database).moderation
    columns = moderation.set_columns(public, private) if public or private else moderation.columns()
    if json:
        print_json(columns)
    else:
        for state, names in columns.items():
            print_text(f"{state.capitalize()}: {', '.join(names) or 'none'}")
