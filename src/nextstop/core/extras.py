"""Libraries that only some users need, and that come with an extra of the package."""

from importlib import import_module
from types import ModuleType

from nextstop.core.errors import NextstopError


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        raise NextstopError(f"This needs {module} ({error}). Install it: pip install 'nextstop[{extra}]'") from error
