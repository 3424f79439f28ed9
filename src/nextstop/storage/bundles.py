"""Named arrays in files, mapped rather than read so that processes share them."""

import json
import posixpath
from pathlib import Path
from threading import Lock

import numpy as np
from safetensors import safe_open

from nextstop.core.arrays import Bundle
from nextstop.storage.manifest import PARTS, Manifest

_READING = Lock()  # NumPy parses headers with `ast`, which two threads cannot use at once before Python 3.11.9


def save_bundle(folder: Path, bundle: Bundle) -> None:
    folder.mkdir(exist_ok=True)
    for name, array in bundle.items():
        np.save(folder / f"{name}.npy", np.ascontiguousarray(array), allow_pickle=False)


def load_bundle(guide: Path, manifest: Manifest, kind: str, inner: str = "") -> Bundle:
    """The arrays of a part, or of a folder inside it.

    The manifest names them, since a part that is being removed would list only some. A draft's new parts, which it
    does not name yet, are under the writer's lock.
    """
    parts, folder = guide / PARTS, posixpath.join(manifest.parts[kind], inner, "")
    files = [parts / name for name in manifest.sizes if name.startswith(folder)] or list((parts / folder).iterdir())
    with _READING:  # plain views: NumPy's memmap subclass is slow to slice and slow for Numba to recognise
        return {file.stem: np.asarray(np.load(file, mmap_mode="r")) for file in files if file.suffix == ".npy"}


def load_weights(file: Path) -> Bundle:
    """From safetensors, whose own readers copy. A model may write to these, and then alone sees the change."""
    with safe_open(file, "numpy") as checked:
        names = checked.keys()
    whole = np.asarray(np.memmap(file, mode="c"))
    start = 8 + int.from_bytes(whole[:8].tobytes(), "little")
    header, bundle = json.loads(whole[8:start].tobytes()), {}
    for name in names:
        kind, (first, end) = header[name]["dtype"], header[name]["data_offsets"]  # a kind such as F32
        dtype = "?" if kind == "BOOL" else f"<{kind[0].lower()}{int(kind[1:]) // 8}"
        bundle[name] = whole[start + first : start + end].view(dtype).reshape(header[name]["shape"])
    return bundle
