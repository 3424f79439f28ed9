"""Named arrays as a folder of `.npy` files, mapped rather than read so that processes share them."""

from pathlib import Path
from threading import Lock

import numpy as np

from nextstop.core.arrays import Bundle

_READING = Lock()  # NumPy parses headers with `ast`, which two threads cannot use at once before Python 3.11.9


def save_bundle(folder: Path, bundle: Bundle) -> None:
    folder.mkdir(exist_ok=True)
    for name, array in bundle.items():
        np.save(folder / f"{name}.npy", np.ascontiguousarray(array), allow_pickle=False)


def load_bundle(folder: Path) -> Bundle:
    # Plain views: NumPy's memmap subclass is slow to slice and slow for Numba to recognise.
    files = [file for file in folder.iterdir() if file.suffix == ".npy"]
    with _READING:
        return {file.stem: np.asarray(np.load(file, mmap_mode="r")) for file in files}
