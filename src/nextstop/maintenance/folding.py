"""Folding the event log into a guide's tables, its text and its crowd."""

import logging
import shutil
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import polars as pl

from nextstop.core.feedback import MICROS, REMOVED
from nextstop.core.ids import Ids
from nextstop.core.progress import Progress, silent
from nextstop.core.voices import SMALLEST_GROUP, is_anonymous, voice_of
from nextstop.core.wording import counted
from nextstop.importing.rejects import scrub_rejects
from nextstop.importing.zones import offsets
from nextstop.maintenance.crowds import rebuild_crowd, same_places, store_tables
from nextstop.maintenance.encoding import CHECKPOINTS, refresh_draft
from nextstop.maintenance.homes import without_homes
from nextstop.maintenance.removing import scrub_after, withdrawn_texts
from nextstop.maintenance.uploads import Uploads
from nextstop.places.layers import with_edits
from nextstop.ranking.history import Changes
from nextstop.storage.log.backlog import Backlog
from nextstop.storage.log.decisions import Decisions, text_id
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.log.tombstones import tombstone_name
from nextstop.storage.snapshot import Snapshot, read_latest
from nextstop.storage.tables import ERASED, VISITS, Tables
from nextstop.storage.writer import Draft, writing

_ADDED = {name: VISITS[name] for name in ("user", "place", "has_clock", "rating", "text", "visit_id")} | dict.fromkeys(
    ("instant", "received"), pl.Float64()
)
_AMENDED = {name: VISITS[name] for name in ("key", "rating", "text")}
_log = logging.getLogger("nextstop")


def fold(guide: Path, log: EventLog, progress: Progress = silent, named_wait: bool = True) -> bool:
    """Returns whether there was anything to fold. The log must be open: opening it may need the guide's lock."""
    with writing(guide) as draft:
        return fold_into(draft, log, progress, named_wait=named_wait)


def fold_into(
    draft: Draft, log: EventLog, progress: Progress = silent, leavers: Sequence[int] = (), named_wait: bool = True
) -> bool:
    """`leavers` are stored visitors who may have been erased. Naming them only saves looking for them.

    Whoever compares answers before and after a fold sees what it brought. So feedback stays in the log until it is
    that of a group: anonymous visitors' always, and the others' with `named_wait`. Only a text that its author
    has taken back goes without waiting, since a small guide may never see another group.
    """
    manifest = draft.manifest
    snapshot, backlog, decisions = Snapshot.load(draft.guide, manifest), Backlog.of(log, manifest), Decisions.of(log)
    scrub_after(log, snapshot, chain(*backlog.visits.values()))
    logged = backlog.visits
    backlog, held = _in_a_group(snapshot, decisions, backlog, named_wait)
    withdrawn = withdrawn_texts(
        snapshot, {user: own for user, own in logged.items() if own != backlog.visits.get(user)}
    )
    if not (backlog.visits or backlog.erased or backlog.places or backlog.decided or withdrawn):
        return False
    before = snapshot.tables()
    folded, erased = _folded(snapshot, _without_texts(before, withdrawn), backlog, decisions, leavers)
    after = without_homes(snapshot, log, folded, erased, backlog.erased)
    manifest.folded, manifest.held = backlog.through, held
    manifest.note_erasures(erased)
    manifest.public_columns, manifest.rules = decisions.public_columns, decisions.rules
    named = {event.place_id for events in backlog.visits.values() for event in events if event.kind != REMOVED}
    manifest.lacking = sorted(named.difference(after.places["place_id"], after.aliases["alias"]))
    if manifest.lacking:
        _log.warning(
            "Events at %s wait until this copy of the guide has them. Import them, or copy the folder of a replica.",
            counted(len(manifest.lacking), "unknown place"),
        )
    if backlog.erased:
        if scrub_rejects(draft.guide, lambda user: tombstone_name(manifest.identity, user) in backlog.erased):
            Uploads(draft.guide).drop_account()
        shutil.rmtree(draft.guide / CHECKPOINTS, ignore_errors=True)
    if erased or backlog.visits or backlog.places or after is not folded or not after.visits.equals(before.visits):
        store_tables(draft, after, before)
        crowd = manifest.parts["crowd"]
        same_text = same_places(after, before) and after.reviews().equals(before.reviews())
        if not same_text:
            refresh_draft(draft, progress)
        if manifest.parts["crowd"] == crowd:
            rebuild_crowd(draft)
    return True


def current_tables(guide: Path, log: EventLog) -> Tables:
    """As they would be after folding all that the log holds. Nothing is written."""

    def read(snapshot: Snapshot) -> Tables:
        tables, manifest = snapshot.tables(), snapshot.manifest
        if not log.exists():
            return tables
        return _folded(snapshot, tables, Backlog.of(log, manifest), Decisions.of(log))[0]

    return read_latest(guide, read)


def with_text_ids(tables: Tables, identity: str) -> pl.DataFrame:
    """The anonymous visits that have a text, each with its `row`, its outside ids and the `id` of its text."""
    written = tables.visits.with_row_index("row").filter(tables.anonymous & pl.col("text").is_not_null())
    users, places = tables.users["user_id"].gather(written["user"]), tables.places["place_id"].gather(written["place"])
    ids = pl.Series(map(partial(text_id, identity), users, places, written["text"]), dtype=pl.String)
    return written.with_columns(id=ids, user_id=users, place_id=places)


def _in_a_group(
    snapshot: Snapshot, decisions: Decisions, backlog: Backlog, named_wait: bool
) -> tuple[Backlog, dict[str, int]]:
    """What may be folded now, and the manifest's `held` after that."""
    manifest, discarded = snapshot.manifest, set(decisions.discarded)
    voices: set[str] = set()
    for user, events in backlog.visits.items():
        new = [each for each in events[len(backlog.overdue.get(user, ())) :] if (user, each.place_id) not in discarded]
        changes = Changes.of(snapshot, snapshot.users.find(user), new)
        if changes.added or changes.amended or changes.retracted:  # a visit that was undone hides nobody
            voices.add(voice_of(user))
        if len(voices) >= SMALLEST_GROUP:
            return backlog, {}
    held = {"anonymous": manifest.folded_for(anonymous=True), "named": manifest.folded_for(anonymous=False)}
    waiting = {"anonymous" if is_anonymous(user) else "named" for user in backlog.visits}
    if named_wait and "named" in waiting:
        return backlog.holding_back(lambda _: True), held
    return backlog.holding_back(is_anonymous), {kind: held[kind] for kind in waiting - {"named"}}


def _without_texts(tables: Tables, keys: list[int]) -> Tables:
    if not keys:
        return tables
    is_withdrawn = pl.col("key").is_in(keys)
    text, amended = pl.when(~is_withdrawn).then("text"), pl.when(is_withdrawn).then(True).otherwise("amended")
    return replace(tables, visits=tables.visits.with_columns(text=text, amended=amended))


def _with_decisions(tables: Tables, decisions: Decisions, identity: str) -> Tables:
    approved = discarded = pl.lit(None, pl.Boolean)
    if ids := [id for id, is_approved in decisions.texts.items() if is_approved]:
        rows = with_text_ids(tables, identity).filter(pl.col("id").is_in(ids))["row"]
        approved = pl.when(pl.int_range(pl.len()).is_in(rows.cast(pl.Int64).implode())).then(True)
    if decisions.discarded:
        pairs = (
            pl.DataFrame(decisions.discarded, ["user_id", "place_id"], orient="row")
            .join(tables.users.with_row_index("user"), "user_id")
            .join(tables.places.select("place_id").with_row_index("place"), "place_id")
            .select(pl.struct(pl.col("user", "place").cast(pl.Int32)))
        )
        is_logged = pl.col("received").is_not_null() | pl.col("amended")
        discarded = pl.when(is_logged & pl.struct("user", "place").is_in(pairs.to_series().implode())).then(True)
    return replace(tables, visits=tables.visits.with_columns(approved=approved, discarded=discarded))


def _folded(
    snapshot: Snapshot, tables: Tables, backlog: Backlog, decisions: Decisions, leavers: Sequence[int] = ()
) -> tuple[Tables, dict[int, int]]:
    """With the id of each erased visitor's tombstone, by their row."""
    gone: dict[int, int] = {}
    for user, name in chain(((user, snapshot.users[user]) for user in leavers), enumerate(snapshot.users)):
        if len(gone) == len(backlog.erased):
            break
        if tombstone := backlog.erased.get(tombstone_name(snapshot.manifest.identity, name)):
            gone[user] = tombstone
    # Events are read against the snapshot's visits, so merges move them only afterwards.
    tables = with_edits(_with_events(snapshot, tables, backlog, set(gone)), backlog.places)
    if gone:  # their rows stay, without ids, since models may know visitors by row
        users = tables.users["user_id"].clone().scatter(list(gone), [f"{ERASED}{user}" for user in gone])
        tables = replace(tables, users=users.to_frame(), visits=tables.visits.filter(~pl.col("user").is_in(list(gone))))
    return _with_decisions(tables, decisions, snapshot.manifest.identity), gone


def _with_events(snapshot: Snapshot, tables: Tables, backlog: Backlog, gone: set[int]) -> Tables:
    places = snapshot.places.ids
    if made := [place for place in dict(backlog.places) if places.find(place) is None]:
        places = tables.with_aliases(Ids.of([*places, *made]))
    keys, newcomers, added, amended = snapshot.visit_keys(), list[str](), [], []
    retracted: list[int] = []
    for name, events in backlog.visits.items():
        user = snapshot.users.find(name)
        user = None if user in gone else user
        changes = Changes.of(snapshot, user, events, places)
        if user is None and changes.added:
            user = len(tables.users) + len(newcomers)
            newcomers.append(name)
        added += [
            (user, at, e.has_clock, e.rating, e.text or None, e.event_id, e.instant, e.received)
            for at, e in changes.added
        ]
        amended += [(keys[changes.stored["row"][at]], e.rating, e.text) for at, e in changes.amended.items()]
        retracted += keys[changes.stored["row"][list(changes.retracted)]].tolist()
    visits = tables.visits.filter(~pl.col("key").is_in(retracted)) if retracted else tables.visits
    if amended:
        visits = visits.update(pl.DataFrame(amended, _AMENDED, orient="row").with_columns(amended=True), on="key")
        visits = visits.with_columns(pl.col("text").replace("", None))
    if added:
        new = pl.DataFrame(added, _ADDED, orient="row")
        new = new.with_columns(
            (pl.col("instant", "received") * MICROS).round().cast(pl.Int64).cast(VISITS["instant"]),
            key=pl.int_range(pl.len()) + tables.next_key(),
        )
        new = new.with_columns(offset=offsets(new["instant"], tables.timezone or "UTC"))
        earlier = visits["instant"].search_sorted(new["instant"].sort()[:1])[0]  # these need no sorting again
        visits = pl.concat(
            [visits[:earlier], pl.concat([visits[earlier:], new], how="diagonal").sort("instant", "key")]
        )
    users = pl.concat([tables.users, pl.DataFrame({"user_id": newcomers}, tables.users.schema)])
    return replace(tables, users=users, visits=visits)
