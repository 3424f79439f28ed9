"""An edit's fields, checked against the place and the rest of the guide."""

from typing import Any

import numpy as np

from nextstop.core.errors import RequestError
from nextstop.geo.distance import distance_km
from nextstop.importing.places.editing import read_edit
from nextstop.maintenance.editor.view import PlacesView
from nextstop.places.edits import CLOSURES, DELETED, DISTINCT_FROM, MERGED_INTO, Edit
from nextstop.places.layers import FIELDS

_OPERATIONS = {DELETED: "delete", MERGED_INTO: "merge", CLOSURES: "close", DISTINCT_FROM: "keep_apart"}
_NEAR_KM, _FAR_KM = 20, 200


def checked_edit(view: PlacesView, fields: dict[str, Any], place: int | None = None) -> Edit:
    """`place` is None for a new one."""
    own_columns = view.own_columns if fields.keys() - {*FIELDS} else ()
    for name in sorted(fields.keys() & _OPERATIONS.keys() - {*own_columns}):
        raise RequestError(f"`{name}` is no field that can be set. Use the editor's `{_OPERATIONS[name]}`.")
    edit = read_edit(fields, own_columns)
    if "name" in edit and not edit["name"]:
        raise RequestError("A place needs a name. To go back to its source's, revert `name`.")
    if edit.keys() & {"opening_date", "end_date"}:
        after = edit if place is None else view.tables.places.row(place, named=True) | edit
        first, last = after.get("opening_date"), after.get("end_date")
        if first and last and last < first:
            raise RequestError(f"`end_date` is {last}, before `opening_date`, {first}.")
    if edit.get("lat") is not None:
        _refuse_swapped(view, edit["lat"], edit["lon"])
    if edit.get("part_of"):
        edit["part_of"] = view.ids[view.place(edit["part_of"])]
    if "image" in edit and not edit["image"]:
        edit.setdefault("image_credit", None)
    return edit


def _refuse_swapped(view: PlacesView, lat: float, lon: float) -> None:
    others = view.tables.places.select("lat", "lon").drop_nulls().to_numpy().T
    given, swapped = (distance_km(*point, *others).min(initial=np.inf) for point in ((lat, lon), (lon, lat)))
    if given > _FAR_KM and swapped < _NEAR_KM:
        raise RequestError(f"That is {given:,.0f} km from every other place. Are `lat` and `lon` swapped?")
