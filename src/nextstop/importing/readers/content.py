"""A file's bytes, unpacked."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
from typing import IO, cast
from zipfile import ZipFile, is_zipfile

from xopen import xopen

from nextstop.core.errors import InputError
from nextstop.core.wording import some
from nextstop.importing import limits

BLOCK_BYTES = 3_000_000


def is_archive(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(2) == b"PK" and is_zipfile(path)


@contextmanager
def unpacked(path: Path) -> Iterator[BufferedIOBase]:
    try:
        with _only_member(path) if is_archive(path) else xopen(path, "rb", threads=0) as stream:
            yield cast(BufferedIOBase, stream)
    except InputError:
        raise
    except Exception as error:  # each decompressor has errors of its own
        raise InputError(f"{path} cannot be unpacked ({error}). Copy or download it again.") from error


def _only_member(path: Path) -> IO[bytes]:
    with ZipFile(path) as archive:
        members = [name for name in archive.namelist() if not (name.endswith("/") or name.startswith("__MACOSX/"))]
        if len(members) != 1:
            raise InputError(f"{path} holds {len(members)} files ({some(members)}). Unpack it, and name the files.")
        return archive.open(members[0])


def blocks(path: Path, whole_lines: bool = False) -> Iterator[bytes]:
    """With `whole_lines`, a block ends at the end of a line, unless that line is past the limit."""
    with unpacked(path) as stream:
        while block := stream.read(BLOCK_BYTES):
            yield block + stream.readline(limits.LINE_BYTES + 1) if whole_lines else block


def beginning(path: Path, size: int) -> bytes:
    with unpacked(path) as stream:
        return stream.read(size)


def whole(path: Path, in_lines: bool) -> bytes:
    """With `in_lines`, a line past the limit is refused as soon as it is met."""
    parts: list[bytes] = []
    size = line_start = 0
    for block in blocks(path):
        if in_lines:
            ends = [end for mark in (b"\n", b"\r") for end in (block.find(mark), block.rfind(mark)) if end >= 0]
            if size + min(ends, default=len(block)) - line_start > limits.LINE_BYTES:
                line = 1 + sum(part.count(b"\n") for part in parts)
                raise limits.long_line(f"{path}, line {line}")
            line_start = size + max(ends) + 1 if ends else line_start
        parts.append(block)
        size += len(block)
        if size > limits.WHOLE_FILE_BYTES:
            raise limits.large_file(str(path))
    return b"".join(parts)
