"""One place's new fields, read as an import would read them."""

import json
from collections.abc import Collection
from typing import Any

import polars as pl
from rapidfuzz import fuzz, process

from nextstop.core.errors import RequestError
from nextstop.core.feedback import LONGEST_TEXT
from nextstop.importing import cells
from nextstop.importing.account import FileAccount
from nextstop.importing.columns import ATTRIBUTE_HEADERS, match
from nextstop.importing.options import ImportOptions
from nextstop.importing.places.attributes import accepted
from nextstop.importing.places.rows import BASICS, DETAILS, details, with_osm_hours
from nextstop.importing.sheet import Sheet, numbered
from nextstop.places.edits import Edit
from nextstop.places.layers import to_json

UNREAD_HOURS = (
    "Cannot read `opening_hours`. Write days and times, such as Tue-Sun 10am-5pm, or as OpenStreetMap does: "
    "Tu-Su 10:00-17:00."
)


def read_edit(fields: dict[str, Any], own_columns: Collection[str]) -> Edit:
    """The columns that `fields` set. Any other goes into `extra`, unless it looks like a slip for a known one."""
    if (fields.get("lat") is None) != (fields.get("lon") is None) or ("lat" in fields) != ("lon" in fields):
        raise RequestError("Give `lat` and `lon` together.")
    if not isinstance(extra := fields.get("extra") or {}, dict):
        raise RequestError(f"`extra` holds names with their values, not {repr(extra)[:80]}.")
    for name in fields:
        if name not in (*DETAILS, "extra", *own_columns) and (meant := likely_field(name, own_columns)):
            raise RequestError(
                f"Places have no field {name[:80]!r}. Did you mean {meant!r}? For a new column of your own, give it "
                "inside `extra`."
            )
    given = {name: value for name, value in extra.items() if name in ATTRIBUTE_HEADERS} | fields
    written = {name: _cell(name, given[name]) for name in DETAILS if name in given}
    edit = _read(written) if written else {}
    for name in written.keys() & ATTRIBUTE_HEADERS.keys():
        if edit[name] is None and cells.stated(pl.Series([(written[name] or "").strip("[]{} ") or None])).count():
            if name in fields and name != "price":  # an amount is kept in `extra` alone
                raise RequestError(f"`{name}` takes {accepted(name)}; not {str(written[name])[:80]!r}.")
            del edit[name]
    if "names" in edit:  # a language that is given as None loses its name
        removed = (
            [code for code, name in given["names"].items() if not name] if isinstance(given["names"], dict) else []
        )
        edit["names"] = json.dumps(json.loads(edit["names"] or "{}") | dict.fromkeys(removed))
    if extra := extra | {name: value for name, value in fields.items() if name not in (*BASICS, "extra", "names")}:
        edit["extra"] = _cell("extra", to_json({str(key): value for key, value in extra.items()}, with_nulls=True))
    return edit


def likely_field(name: str, own_columns: Collection[str]) -> str | None:
    """The field that a header of this name would fill, or else the one that is spelled nearly so."""
    if synonyms := match([name], "places", ImportOptions()).keys() & set(DETAILS):
        return synonyms.pop()
    best = process.extractOne(name.lower(), [*DETAILS, *own_columns], scorer=fuzz.ratio, score_cutoff=75)
    return best[0] if best and (best[1] >= 82 or sorted(best[0]) == sorted(name.lower())) else None


def _read(written: dict[str, str | None]) -> Edit:
    row = pl.DataFrame([written], dict.fromkeys(written, pl.String))
    sheet = Sheet(FileAccount("the edit", "places"), numbered(row), columns={name: name for name in written})
    read = details(sheet, ImportOptions())
    if sheet.account.rejections:
        fault = sheet.account.rejections[0]
        raise RequestError(f"{(fault.value or '')[:80]!r} {fault.reason}. {fault.mend.partition('. ')[0].rstrip('.')}.")
    read = with_osm_hours(sheet, read.with_columns(place_id=pl.lit("")))
    if sheet.account.unread_hours:
        raise RequestError(UNREAD_HOURS)
    return {name: read[name][0] for name in written}


def _cell(name: str, value: object) -> str | None:
    if name == "names" and isinstance(value, dict):
        value = {code: each for code, each in value.items() if each}
    if name in ATTRIBUTE_HEADERS and isinstance(value, list | tuple | dict):
        value = json.dumps(value, default=str, ensure_ascii=False)
    if name in ("opening_date", "end_date") and value is not None:
        value = str(value)
    if not isinstance(value, str | int | float | None):
        raise RequestError(f"`{name}` must be text, a number or a truth value, not {repr(value)[:80]}.")
    if len(cell := str(value)) > LONGEST_TEXT:
        raise RequestError(f"`{name}` has {len(cell):,} characters, and the limit is {LONGEST_TEXT:,}. Shorten it.")
    return None if value is None else cell.encode(errors="replace").decode()
