"""Named arrays as a folder of `.npy` files, mapped rather than read so that processes share them."""

from pathlib import Path

import numpy as np

from nextstop.core.arrays import Bundle


def save_bundle(folder: Path, bundle: Bundle) -> None:
    folder.mkdir(exist_ok=True)
    for name, array in bundle.items():
        np.save(folder / f"{name}.npy", np.ascontiguousarray(array), allow_pickle=False)


def load_bundle(folder: Path) -> Bundle:
    # Plain views: NumPy's memmap subclass is slow to slice and slow for Numba to recognise.
    return {file.stem: np.asarray(np.load(file, mmap_mode="r")) for file in folder.iterdir() if file.suffix == ".npy"}
