"""`nextstop texts`."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from nextstop.cli.arguments import DatabaseUrl, Json
from nextstop.cli.output import print_json, print_text, printable
from nextstop.guide import Guide

_Ids = Annotated[list[str] | None, Parameter(consume_multiple=True, json_list=False)]


def run(
    guide: Path,
    /,
    *,
    approve: _Ids = None,
    reject: _Ids = None,
    state: Literal["waiting", "approved", "rejected"] = "waiting",
    database: DatabaseUrl = None,
    json: Json = False,
) -> None:
    """List what anonymous travellers wrote. It counts for nobody else until it is approved.

    Args:
        guide: The guide's folder.
        approve: The ids of texts that may count for others.
        reject: The ids of texts that stay private, or become so again.
        state: Which texts to list afterwards.
    """
    moderation = Guide.open(guide, database).moderation
    if approve:
        moderation.approve(approve)
    if reject:
        moderation.reject(reject)
    texts = moderation.texts(state)
    if json:
        return print_json(texts)
    for each in texts:
        stars = f", {each['rating']:g} of 5" if each["rating"] else ""
        print_text(printable(f"{each['id']}  {each['name'] or each['place_id']}{stars}, {each['time']}"))
        print_text(f"  {printable(each['text'])}")
    return None if texts else print_text(f"No text is {state}.")
