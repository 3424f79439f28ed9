"""Encoding each distinct text once, even across runs that were interrupted."""

import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from nextstop.core.arrays import Bundle, Floats, nested, within
from nextstop.core.ids import Texts
from nextstop.core.progress import Progress
from nextstop.core.text_vectors import Packed
from nextstop.parallel.executors import TaskExecutor
from nextstop.parallel.tasks import map_tasks

Encoded = tuple[Texts, Packed]
BATCH = 1024
CHECKPOINT_SECONDS = 10.0


def to_bundle(texts: Texts, vectors: Packed) -> Bundle:
    return nested("texts", texts.bundle) | nested("vectors", vectors._asdict())


def from_bundle(bundle: Bundle) -> Encoded:
    return Texts(within("texts", bundle)), Packed(**within("vectors", bundle))


def encode_once(
    texts: Sequence[str],
    encode: Callable[[Sequence[str]], Floats],
    known: Encoded | None,
    checkpoints: Path | None,
    progress: Progress,
    executor: TaskExecutor | None = None,
) -> Packed:
    """Vectors for distinct texts. Only those that are neither `known` nor in a checkpoint are encoded."""
    dimensions = known[1].codes.shape[1] if known else encode([]).shape[1]
    packed = Packed(np.zeros((len(texts), dimensions), np.int8), np.zeros(len(texts), np.float32))
    missing = {text: index for index, text in enumerate(texts)}
    for earlier, vectors in (*([known] if known else []), *_read(checkpoints)):
        targets = np.fromiter((missing.pop(text, -1) for text in earlier), np.int64, len(earlier))
        found = targets >= 0
        packed.codes[targets[found]], packed.scales[targets[found]] = vectors.codes[found], vectors.scales[found]

    waiting, saved, saved_at = list(missing.values()), 0, time.monotonic()
    batches = [waiting[start : start + BATCH] for start in range(0, len(waiting), BATCH)]
    jobs = ((encode, [texts[index] for index in batch]) for batch in batches)
    # An encoder's own threads use every core of this machine.
    encoded, done = map_tasks(executor, _encode_batch, jobs, len(batches), processes=False), 0
    for batch in batches:
        progress("Encoding text", done / len(waiting))
        packed.codes[batch], packed.scales[batch] = next(encoded)
        done += len(batch)
        if checkpoints and (time.monotonic() - saved_at >= CHECKPOINT_SECONDS or done == len(waiting)):
            fresh = waiting[saved:done]
            _write(checkpoints, Texts.of(texts[i] for i in fresh), Packed(packed.codes[fresh], packed.scales[fresh]))
            saved, saved_at = done, time.monotonic()
    if waiting:
        progress("Encoding text", 1.0)
    return packed


def _encode_batch(encode: Callable[[Sequence[str]], Floats], texts: list[str], _: Progress) -> Packed:
    return Packed.of(encode(texts))


def _read(checkpoints: Path | None) -> Iterator[Encoded]:
    for file in checkpoints.glob("*.safetensors") if checkpoints else ():
        with suppress(SafetensorError, FileNotFoundError):  # cut short by a kill, or cleared by a run that finished
            yield from_bundle(load_file(file))


def _write(checkpoints: Path, texts: Texts, vectors: Packed) -> None:
    with suppress(SafetensorError, OSError):  # only a saving of time; publishing reports a guide that cannot be written
        checkpoints.mkdir(parents=True, exist_ok=True)
        save_file(to_bundle(texts, vectors), checkpoints / f"{secrets.token_hex(8)}.safetensors")
