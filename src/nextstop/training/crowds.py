"""Rebuilding a guide's crowd after its tables or its text have changed."""

from nextstop.signals.census import Census
from nextstop.storage.bundles import save_bundle
from nextstop.storage.snapshot import Snapshot
from nextstop.storage.writer import Draft
from nextstop.training.stored_text import stored_text


def rebuild_crowd(draft: Draft) -> None:
    snapshot = Snapshot.load(draft.guide, draft.manifest)
    crowd = Census(snapshot.places, stored_text(snapshot)).crowd(snapshot.visits)
    save_bundle(draft.replace_part("crowd"), crowd.to_bundle())
