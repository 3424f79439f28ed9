"""What format 2 holds differently from format 1, beyond the parts that are rebuilt.

Models, streets and the basemap keep their files, since the log knows a model by its folder and the map file is gone.
Weights without names are read through `models.format_1`, and the log has migrations of its own.
"""

from dataclasses import replace

from nextstop.importing.places.attributes import with_attributes_from_extra
from nextstop.storage.log.event_log import EventLog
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
    return replace(tables, places=with_attributes_from_extra(tables.places))


def upgrade_manifest(manifest: Manifest) -> None:
    manifest.format = 2
    manifest.models = [replace(model, name=_model_name(model.name)) for model in manifest.models]


def _model_name(name: str) -> str:
    for old, new in _MOVED_MODULES.items():
        name = name.replace(f"nextstop.models.{old}:", f"nextstop.models.{new}:")
    return name
