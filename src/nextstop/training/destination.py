"""One published version of a guide, loaded for planning."""

from nextstop.geo.streets import Streets
from nextstop.planning.destination import Destination
from nextstop.storage.bundles import load_bundle
from nextstop.storage.snapshot import Snapshot
from nextstop.training.edition import Edition


def load_destination(snapshot: Snapshot) -> Destination:
    edition, part = Edition.load(snapshot), snapshot.part("streets")
    streets = Streets.from_bundle(load_bundle(part)) if part else None
    stayed = load_bundle(snapshot.required_part("tables") / "stays")["minutes"]
    return Destination(edition.recommender, edition.context, streets, stayed)
