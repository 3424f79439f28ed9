"""What format 2 holds differently from format 1, beyond the parts that are rebuilt.

Models, streets and the basemap keep their files, since the log knows a model by its folder and the map file is gone.
Weights without names are read through `models.format_1`, and the log has migrations of its own.
"""

import json
from dataclasses import replace

import polars as pl

from nextstop.importing.places.attributes import with_attributes_from_extra
from nextstop.importing.places.sources import IS_MAPPED, MAP, TABLE, put_source
from nextstop.places.edits import Edit
from nextstop.places.layers import to_json, with_edits
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.log.places import edits_through
from nextstop.storage.manifest import Manifest
from nextstop.storage.tables import Tables

# All that 0.1.0 read from a map. Whatever else such a place has, a table added.
_MAP_COLUMNS = ("name", "category", "description", "opening_hours", "lat", "lon", "website", "cuisine", "importance")
_MAP_EXTRAS = ("other_names", "website", "cuisine", "importance")
_NEVER_LACKING = ("name", "category", "lat", "lon", "importance", "extra")
# A built-in model that was given as a class or an instance is stored under its module.
_MOVED_MODULES = {
    "bipartite": "raters.bipartite",
    "blend": "rankers.blend",
    "bst": "raters.bst",
    "deepconn": "raters.deepconn",
    "default": "rankers.default.ranker",
    "default_rater": "raters.default",
    "factors": "raters.factors",
    "router": "trips.routers",
    "rules": "rankers.rules",
    "sequence.baselines": "rankers.sequence.baselines",
    "sequence.dqn": "rankers.sequence.dqn",
}


def upgraded_tables(tables: Tables, manifest: Manifest, log: EventLog) -> Tables:
    """The log keeps every `update_place`. Those that the tables have taken up become edits, as later ones will."""
    logged = edits_through(log, manifest.folded) if manifest.log else []
    edits = [(place, _with_attributes(fields)) for place, fields in logged]
    places = _without_edited(with_attributes_from_extra(tables.places), edits)
    mapped = places.filter(IS_MAPPED)
    of_the_map, added = (
        pl.Series([_keys(each, wanted) for each in mapped["extra"]], dtype=pl.String) for wanted in (True, False)
    )
    corrections = mapped.drop(_MAP_COLUMNS).with_columns(extra=added)
    corrections = corrections.filter(pl.any_horizontal(pl.exclude("place_id").is_not_null()))
    tables = put_source(tables, mapped.select("place_id", *_MAP_COLUMNS, extra=of_the_map), MAP, MAP)[0]
    tables = put_source(tables, pl.concat([places.remove(IS_MAPPED), corrections], how="diagonal"), TABLE)[0]
    return with_edits(tables, edits)


def _keys(extra: str, of_a_map: bool) -> str | None:
    return to_json({key: value for key, value in json.loads(extra).items() if (key in _MAP_EXTRAS) == of_a_map})


def _without_edited(places: pl.DataFrame, edits: list[tuple[str, Edit]]) -> pl.DataFrame:
    """What the source said beneath an edit is lost, and is not known until the source is imported again."""
    rows = places.filter(pl.col("place_id").is_in([place for place, _ in edits])).rows_by_key(
        "place_id", named=True, include_key=True, unique=True
    )
    for place, edit in edits:
        if row := rows.get(place):
            row |= dict.fromkeys(edit.keys() - {*_NEVER_LACKING})
            edited = json.loads(edit.get("extra") or "{}").keys() - {"importance"}
            row["extra"] = to_json(json.loads(row["extra"] or "{}") | dict.fromkeys(edited))
    return places.update(pl.DataFrame(list(rows.values()), places.schema), on="place_id", include_nulls=True)


def _with_attributes(fields: Edit) -> Edit:
    extra = pl.DataFrame({"extra": [fields.get("extra")]}, {"extra": pl.String})
    stated = with_attributes_from_extra(extra).row(0, named=True)
    return {name: value for name, value in stated.items() if value is not None} | fields


def upgrade_manifest(manifest: Manifest) -> None:
    manifest.format = 2
    manifest.parts = {"basemap" if kind == "scenery" else kind: folder for kind, folder in manifest.parts.items()}
    manifest.models = [replace(model, name=_model_name(model.name)) for model in manifest.models]


def _model_name(name: str) -> str:
    for old, new in _MOVED_MODULES.items():
        name = name.replace(f"nextstop.models.{old}:", f"nextstop.models.{new}:")
    return name
