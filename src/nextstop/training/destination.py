"""One published version of a guide, loaded for planning."""

from nextstop.geo.streets import Streets
from nextstop.planning.destination import Destination
from nextstop.storage.bundles import load_bundle
from nextstop.storage.snapshot import Snapshot
from nextstop.training.edition import Edition


def load_destination(snapshot: Snapshot) -> Destination:
    edition, streets = Edition.load(snapshot), snapshot.part("streets")
    return Destination(edition.recommender, edition.context, streets and Streets.from_bundle(load_bundle(streets)))
