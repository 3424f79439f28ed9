"""How long work tells its caller where it stands."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[str, float], None]
"""Called with a stage's name and the share of that stage that is done."""


def silent(stage: str, done: float) -> None:
    """Report nothing."""
