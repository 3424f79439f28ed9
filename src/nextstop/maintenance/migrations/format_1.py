"""What format 2 holds differently from format 1, beyond the parts that are rebuilt.

Models, streets and the basemap keep their files, since the log knows a model by its folder and the map file is gone.
Weights without names are read through `models.format_1`, and the log has migrations of its own.
"""

from dataclasses import replace

import polars as pl

from nextstop.importing.places.attributes import with_attributes_from_extra
from nextstop.importing.places.sources import as_layers
from nextstop.places.edits import Edit
from nextstop.places.layers import with_edits
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.log.places import edits_through
from nextstop.storage.manifest import Manifest
from nextstop.storage.tables import Tables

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
    tables = as_layers(replace(tables, places=with_attributes_from_extra(tables.places)))
    edits = edits_through(log, manifest.folded) if manifest.log else []
    return with_edits(tables, [(place, _with_attributes(fields)) for place, fields in edits])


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
