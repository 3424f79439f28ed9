"""Checks of what callers give: lists, ids, numbers, the names of options, and paths."""

import os
from collections.abc import Iterable
from dataclasses import fields
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from nextstop.core.errors import NextstopError, RequestError


def is_id(given: object) -> bool:
    """Text, or a whole number, which stands for its digits."""
    return isinstance(given, str) or (isinstance(given, Integral) and not isinstance(given, bool))


def several(given: object) -> list[Any]:
    """One thing will do where a list of them is asked for."""
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str | bytes | dict) else [given]


def check_number(value: Any, name: str, least: float, most: float, whole: bool = False) -> None:
    is_number = type(value) is int or (isinstance(value, Integral if whole else Real) and not isinstance(value, bool))
    if not is_number or not least <= value <= most:
        raise RequestError(f"`{name}` must be a {'whole ' * whole}number from {least} to {most:,}, not {value!r}.")


def check_options(given: Iterable[str], form: type[Any], what: str, error: type[NextstopError] = RequestError) -> None:
    """Each name must be a field of the dataclass `form`."""
    known = [field.name for field in fields(form)]
    if unknown := [name for name in given if name not in known]:
        raise error(f"{what} has no option {unknown[0]!r}. The options: {', '.join(known)}.")


def checked_path(given: object, error: type[NextstopError] = RequestError) -> Path:
    """With a leading `~` as the home folder. `Path.expanduser` would raise on a name such as Excel's `~$book.xlsx`."""
    if not isinstance(given, str | os.PathLike) or "\0" in (name := os.fsdecode(given)):
        raise error(f"{repr(given)[:80]} is not a path. Give the name of a file or a folder.")
    return Path(os.path.expanduser(name))  # noqa: PTH111
