"""Noticing bytes that changed on a disk or in a copy."""

import math
from functools import partial
from pathlib import Path
from zlib import crc32

from nextstop.storage.manifest import PARTS, Manifest

CHECKED_ON_OPENING = 64_000_000  # bytes; a city in full, in some milliseconds


def checksum(file: Path) -> int:
    total = 0
    with file.open("rb", buffering=0) as stream:
        for block in iter(partial(stream.read, 1 << 17), b""):
            total = crc32(block, total)
    return total


def verify_sizes(guide: Path, manifest: Manifest) -> None:
    for name, size in manifest.sizes.items():
        if (found := (guide / PARTS / name).stat().st_size) != size:
            raise ValueError(f"{PARTS}/{name} has {found} bytes instead of {size}")


def verify(guide: Path, manifest: Manifest, ending: str = "", most_bytes: float = math.inf) -> None:
    """The files whose names end so, smallest first, until `most_bytes` have been read."""
    for name in sorted((name for name in manifest.checksums if name.endswith(ending)), key=manifest.sizes.__getitem__):
        if (most_bytes := most_bytes - manifest.sizes[name]) < 0:
            return
        if checksum(guide / PARTS / name) != manifest.checksums[name]:
            raise ValueError(f"{PARTS}/{name} is not as it was written")
