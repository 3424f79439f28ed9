"""One place's new fields, read as an import would read them."""

import json
from dataclasses import replace
from typing import Any

import polars as pl

from nextstop.core.errors import InputError, RequestError
from nextstop.core.feedback import LONGEST_TEXT
from nextstop.core.wording import some
from nextstop.importing.columns import ATTRIBUTE_HEADERS
from nextstop.importing.importer import import_into
from nextstop.importing.options import ImportOptions
from nextstop.importing.places.attributes import accepted
from nextstop.importing.places.rows import BASICS, DETAILS
from nextstop.storage.tables import Tables


def cleaned_fields(tables: Tables, place_id: str, fields: dict[str, Any]) -> dict[str, Any]:
    """The columns of the places table that `fields` set. Any field that is no column goes into `extra`."""
    if (fields.get("lat") is None) != (fields.get("lon") is None) or ("lat" in fields) != ("lon" in fields):
        raise RequestError("Give `lat` and `lon` together.")
    if not isinstance(extra := fields.get("extra") or {}, dict):
        raise RequestError(f"`extra` holds names with their values, not {repr(extra)[:80]}.")
    if place_id not in tables.places["place_id"] and len(called := tables.places.filter(name=place_id)):
        raise RequestError(f"{place_id!r} is a place's name. Give its id: {some(called['place_id'].to_list())}.")
    given = {name: value for name, value in extra.items() if name in ATTRIBUTE_HEADERS} | fields
    cells = {name: _cell(name, given[name]) for name in DETAILS if name in given}
    if extra := extra | {name: value for name, value in fields.items() if name not in (*BASICS, "extra")}:
        cells["extra"] = _cell("extra", json.dumps(extra, default=str))
    row = pl.DataFrame([{"place_id": place_id} | cells], dict.fromkeys(["place_id", *cells], pl.String))
    alone = replace(Tables.empty(), places=tables.places.filter(place_id=place_id), timezone="UTC")
    try:
        changed, account = import_into(
            alone, row, None, ImportOptions(dry_run=True, columns={name: name for name in cells})
        )
    except InputError as error:
        raise RequestError(str(error).rpartition("\n")[2]) from None
    if account.rejections:
        fault = account.rejections[0]
        raise RequestError(f"{(fault.value or '')[:80]!r} {fault.reason}. {fault.mend.partition('. ')[0].rstrip('.')}.")
    if account.files[0].unread_hours:
        raise RequestError("Cannot read `opening_hours`. Write them as OpenStreetMap does: Mo-Fr 09:00-17:00.")
    if cells.get("kind") and not changed.places["kind"][0]:
        raise RequestError(f"`kind` takes {accepted('kind')}; not {str(cells['kind'])[:80]!r}.")
    return {name: cells[name] if name == "extra" else changed.places[name][0] for name in cells}


def _cell(name: str, value: object) -> str | None:
    if name in ATTRIBUTE_HEADERS and isinstance(value, list | tuple | dict):
        value = json.dumps(value, default=str, ensure_ascii=False)
    if not isinstance(value, str | int | float | None):
        raise RequestError(f"`{name}` must be text, a number or a truth value, not {repr(value)[:80]}.")
    if len(cell := str(value)) > LONGEST_TEXT:
        raise RequestError(f"`{name}` has {len(cell):,} characters, and the limit is {LONGEST_TEXT:,}. Shorten it.")
    return None if value is None else cell.encode(errors="replace").decode()
