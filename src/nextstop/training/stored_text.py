"""The text vectors that a guide holds, and its own copy of their encoder."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TypeAlias

from nextstop.core.arrays import Bundle, Floats, Ints
from nextstop.core.text_vectors import TextVectors
from nextstop.storage.bundles import load_bundle
from nextstop.storage.snapshot import Snapshot
from nextstop.text.cache import from_bundle
from nextstop.text.encoder import make_encoder

Encode: TypeAlias = Callable[[Sequence[str]], Floats]


def stored_part(snapshot: Snapshot, kind: str) -> Bundle | None:
    return load_bundle(folder) if (folder := snapshot.part(kind)) else None


def stored_text(snapshot: Snapshot) -> TextVectors | None:
    text, encoder = stored_part(snapshot, "text"), stored_part(snapshot, "encoder")
    return text_vectors(text, snapshot.visit_keys(), lazily(encoder)) if text and encoder else None


def text_vectors(text: Bundle, keys: Ints, encode: Encode) -> TextVectors:
    return TextVectors(*from_bundle(text), text["fields"], text["reviews"], keys, encode)


def lazily(encoder: Bundle) -> Encode:
    """Most requests bring no text, and should not wait for a tokenizer."""
    loaded = cache(lambda: make_encoder(encoder))
    return lambda texts: loaded().encode(texts)
