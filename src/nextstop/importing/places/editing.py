"""One place's new fields, read as an import would read them."""

import json
from dataclasses import replace
from typing import Any

import polars as pl

from nextstop.core.errors import InputError, RequestError
from nextstop.core.feedback import LONGEST_TEXT
from nextstop.core.wording import some
from nextstop.importing.importer import import_into
from nextstop.importing.options import ImportOptions
from nextstop.importing.places.rows import DETAILS
from nextstop.storage.tables import Tables


def cleaned_fields(tables: Tables, place_id: str, fields: dict[str, Any]) -> dict[str, Any]:
    """The columns of the places table that `fields` set. Any field that is no column goes into `extra`."""
    if (fields.get("lat") is None) != (fields.get("lon") is None) or ("lat" in fields) != ("lon" in fields):
        raise RequestError("Give `lat` and `lon` together.")
    if not isinstance(extra := fields.get("extra") or {}, dict):
        raise RequestError(f"`extra` holds names with their values, not {repr(extra)[:80]}.")
    if place_id not in tables.places["place_id"] and len(called := tables.places.filter(name=place_id)):
        raise RequestError(f"{place_id!r} is a place's name. Give its id: {some(called['place_id'].to_list())}.")
    cells = {name: _cell(name, fields[name]) for name in DETAILS if name in fields}
    if extra := extra | {name: value for name, value in fields.items() if name not in (*DETAILS, "extra")}:
        cells["extra"] = _cell("extra", json.dumps(extra, default=str))
    row = pl.DataFrame([{"place_id": place_id} | cells], dict.fromkeys(["place_id", *cells], pl.String))
    alone = replace(Tables.empty(), places=tables.places.filter(place_id=place_id), timezone="UTC")
    try:
        changed, account = import_into(alone, row, None, ImportOptions(dry_run=True))
    except InputError as error:
        raise RequestError(str(error).rpartition("\n")[2]) from None
    if account.rejections:
        fault = account.rejections[0]
        raise RequestError(f"{(fault.value or '')[:80]!r} {fault.reason}. {fault.mend.partition('. ')[0].rstrip('.')}.")
    if account.files[0].unread_hours:
        raise RequestError("Cannot read `opening_hours`. Write them as OpenStreetMap does: Mo-Fr 09:00-17:00.")
    return {name: cells[name] if name == "extra" else changed.places[name][0] for name in cells}


def _cell(name: str, value: object) -> str | None:
    if not isinstance(value, str | int | float | None):
        raise RequestError(f"`{name}` must be text, a number or a truth value, not {repr(value)[:80]}.")
    if len(cell := str(value)) > LONGEST_TEXT:
        raise RequestError(f"`{name}` has {len(cell):,} characters, and the limit is {LONGEST_TEXT:,}. Shorten it.")
    return None if value is None else cell.encode(errors="replace").decode()
