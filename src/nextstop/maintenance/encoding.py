"""Choosing a guide's encoder, bringing its vectors up to date, and publishing both."""

import logging
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from nextstop.core.arrays import Array, Bundle
from nextstop.core.errors import RequestError
from nextstop.core.ids import Texts
from nextstop.core.progress import Progress
from nextstop.core.text_vectors import NO_TEXT, TextVectors, readable
from nextstop.maintenance.crowds import rebuild_crowd
from nextstop.parallel.executors import TaskExecutor
from nextstop.ranking.reasons import FEWEST_VISITORS
from nextstop.serving.stored_text import LazyEncoder, reviewed_visits, text_vectors
from nextstop.storage.bundles import load_bundle, save_bundle
from nextstop.storage.manifest import PARTS, Manifest
from nextstop.storage.snapshot import Snapshot, read_latest
from nextstop.storage.writer import Draft, writing
from nextstop.text.cache import encode_once, from_bundle, to_bundle
from nextstop.text.choice import can_read
from nextstop.text.search_index import digest_of, search_index
from nextstop.text.sources import AUTO, ENGLISH, MULTILINGUAL, NONE, SENTENCES, FetchError, fetch_encoder, without_path

EncoderChoice = str | os.PathLike[str] | None
CHECKPOINTS = f"{PARTS}/unfinished"
_NO_VECTORS = "none"  # a fingerprint too, so that models fitted without text are refitted when an encoder arrives
_log = logging.getLogger("nextstop")


class _Corpus(NamedTuple):
    reviewed: pl.DataFrame  # the visits that have a text
    reviews: list[str]
    fields: list[tuple[str, str, str]]  # of each place

    @classmethod
    def of(cls, snapshot: Snapshot) -> Self:
        reviewed, places = reviewed_visits(snapshot), snapshot.places
        categories = list(places.categories)
        columns = places.names, (categories[category] for category in places.category.tolist()), places.descriptions
        fields = zip(*(map(readable, column) for column in columns), strict=True)
        return cls(reviewed, list(map(readable, reviewed["text"].to_list())), list(fields))

    def place_texts(self) -> list[str]:
        return list(map(" ".join, self.fields))


@dataclass(frozen=True, eq=False)
class Encoding:
    """A guide's text under one encoder, not yet published. Without an encoder it holds only its record."""

    record: dict[str, Any]  # for the manifest
    parts: dict[str, Callable[[], Bundle]]  # made only if they are published
    vectors: TextVectors | None
    digest: Array | None = None  # of the places that its search index is made from

    @classmethod
    def of(
        cls,
        snapshot: Snapshot,
        choice: EncoderChoice,
        progress: Progress,
        executor: TaskExecutor | None = None,
        resumable: bool = True,
    ) -> Self:
        """Without a choice: the guide's own encoder, else NEXTSTOP_ENCODER, else the default for its language.

        An encoding that is not `resumable` is for one evaluation, and will answer no wish.
        """
        if not isinstance(choice, str | os.PathLike | None):
            raise RequestError(f"`encoder` is a name or a folder, not {choice!r}.")
        recorded = snapshot.manifest.encoder
        if choice is None and not recorded.get("name"):
            choice = os.environ.get("NEXTSTOP_ENCODER") or AUTO
        name = recorded["name"] if choice is None else os.fspath(choice)
        if name == NONE:
            return cls({"name": NONE, "automatic": False, "fingerprint": _NO_VECTORS}, {}, None)
        corpus, own = _Corpus.of(snapshot), snapshot.optional_bundle("encoder")
        automatic = recorded["automatic"] if choice is None else name == AUTO
        name = ENGLISH if name == AUTO else name
        try:
            encoder = own if own and name == recorded["name"] else fetch_encoder(name, progress)
            if automatic and name == ENGLISH and not can_read(encoder, corpus.reviews, corpus.place_texts()):
                name, encoder = MULTILINGUAL, fetch_encoder(MULTILINGUAL, progress)
        except FetchError as error:
            if not automatic or (any(corpus.reviews) and not own):
                raise
            if not own:  # no name is recorded, so the next training tries again
                _log.warning("Cannot fetch %s. The guide has no reviews, so this goes on without text.", error.model)
                return cls({"name": None, "fingerprint": _NO_VECTORS}, {}, None)
            name, encoder = recorded["name"], own
            _log.warning("Cannot fetch %s, so this goes on with the guide's own encoder, %s.", error.model, name)
        fingerprint = encoder["fingerprint"].tobytes().hex()
        record = {"name": without_path(name), "automatic": automatic, "fingerprint": fingerprint}
        for_wishes = _wish_encoder(snapshot, progress) if automatic and resumable else None
        if for_wishes:
            record["wishes"] = for_wishes["fingerprint"].tobytes().hex()
        return cls._encode(snapshot, corpus, record, encoder, for_wishes, progress, executor, resumable)

    @classmethod
    def refreshed(cls, snapshot: Snapshot, progress: Progress, resumable: bool = True) -> Self | None:
        """With the guide's own encoder, if it has one."""
        if not (encoder := snapshot.optional_bundle("encoder")):
            return None
        record, for_wishes = snapshot.manifest.encoder, snapshot.optional_bundle("wish_encoder")
        return cls._encode(snapshot, _Corpus.of(snapshot), record, encoder, for_wishes, progress, None, resumable)

    @classmethod
    def _encode(
        cls,
        snapshot: Snapshot,
        corpus: _Corpus,
        record: dict[str, Any],
        encoder: Bundle,
        for_wishes: Bundle | None,
        progress: Progress,
        executor: TaskExecutor | None = None,
        resumable: bool = True,
    ) -> Self:
        index = {"": NO_TEXT}
        of_places = [[index.setdefault(text, len(index)) for text in each] for each in (*corpus.fields, ("", "", ""))]
        keys, encode = snapshot.visit_keys(), LazyEncoder(encoder)
        reviewed_keys = corpus.reviewed["key"].to_numpy()
        of_keys = np.full(reviewed_keys.max(initial=-1) + 2, NO_TEXT, np.int32)
        of_keys[reviewed_keys] = [index.setdefault(text, len(index)) for text in corpus.reviews]
        unchanged = snapshot.manifest.encoder.get("fingerprint") == record["fingerprint"]
        stored = snapshot.optional_bundle("text") if unchanged else None
        checkpoints = snapshot.guide / CHECKPOINTS / record["fingerprint"] if resumable else None
        known = from_bundle(stored) if stored else None
        try:
            packed = encode_once(list(index), encode, known, checkpoints, progress, executor)
        finally:
            if checkpoints and Manifest.read(snapshot.guide).erased > snapshot.manifest.erased:
                shutil.rmtree(checkpoints, ignore_errors=True)  # they may hold what an erased visitor wrote
        text = to_bundle(Texts.of(index), packed) | {"fields": np.array(of_places, np.int32), "reviews": of_keys}
        vectors = text_vectors(text, keys, encode)
        is_same = all(snapshot.manifest.encoder.get(key) == record.get(key) for key in ("fingerprint", "wishes"))
        earlier = snapshot.optional_bundle("search") if is_same else None
        encode_wish = LazyEncoder(for_wishes) if for_wishes else encode
        reviewed = corpus.reviewed
        search = partial(
            search_index, snapshot.places, reviewed, FEWEST_VISITORS, vectors, encode_wish, earlier, progress
        )
        parts: dict[str, Callable[[], Bundle]] = {"encoder": lambda: encoder, "text": lambda: text, "search": search}
        if for_wishes:
            parts["wish_encoder"] = lambda: for_wishes
        return cls(record, parts, vectors, digest_of(snapshot.places))

    @property
    def fingerprint(self) -> str:
        return self.record["fingerprint"]

    def is_stored(self, guide: Path, manifest: Manifest) -> bool:
        """Whether the guide holds this very text, and so also the search index and the crowd that follow from it."""
        if manifest.encoder != self.record or "text" not in self.parts:
            return manifest.encoder == self.record
        stored = load_bundle(guide, manifest, "text") | load_bundle(guide, manifest, "search")
        own = self.parts["text"]() | {"digest": self.digest}
        return all(np.array_equal(array, stored[name]) for name, array in own.items())  # type: ignore[arg-type]

    def publish(self, draft: Draft) -> None:
        """A model that was fitted on another encoder's vectors stops being active."""
        manifest = draft.manifest
        if self.is_stored(draft.guide, manifest):
            return
        for kind, key in {"encoder": "fingerprint", "wish_encoder": "wishes", "text": None, "search": None}.items():
            if kind not in self.parts:
                manifest.parts.pop(kind, None)
            elif key is None or manifest.encoder.get(key) != self.record[key]:
                save_bundle(draft.replace_part(kind), self.parts[kind]())
        manifest.encoder = self.record
        for job in manifest.jobs_on_other_encoders(self.fingerprint):
            del manifest.active[job]
        rebuild_crowd(draft)
        shutil.rmtree(draft.guide / CHECKPOINTS, ignore_errors=True)


def _wish_encoder(snapshot: Snapshot, progress: Progress) -> Bundle | None:
    try:
        return snapshot.optional_bundle("wish_encoder") or fetch_encoder(SENTENCES, progress)
    except FetchError as error:
        _log.warning("Cannot fetch %s, so wishes are read with the encoder of reviews for now.", error.model)
        return None


def refresh_draft(draft: Draft, progress: Progress) -> None:
    """As `refresh_text`, but before anything is published, so that erased reviews do not outlive their visits."""
    if encoding := Encoding.refreshed(Snapshot.load(draft.guide, draft.manifest), progress):
        encoding.publish(draft)


def refresh_text(guide: Path, progress: Progress) -> None:
    """After the tables have changed: encode what is new with the guide's own encoder, and drop what is gone."""

    def changes(now: Snapshot) -> tuple[dict[str, str], Encoding | None]:
        encoding = Encoding.refreshed(now, progress)
        return now.manifest.parts, None if encoding and encoding.is_stored(guide, now.manifest) else encoding

    parts, encoding = read_latest(guide, changes)
    if encoding:
        with writing(guide) as draft:
            if all(draft.manifest.parts.get(kind) == parts[kind] for kind in ("tables", "encoder")):
                encoding.publish(draft)
