"""Logging many events at once: those that a caller gives, and those that an import found beside its visits."""

from collections.abc import Callable, Iterable, Mapping
from inspect import signature
from typing import Any

from nextstop.core.errors import RequestError
from nextstop.core.feedback import Event
from nextstop.importing.account import ImportAccount
from nextstop.maintenance.removing import scrub_after
from nextstop.serving.loaded_version import LoadedVersion
from nextstop.storage.log.event_log import EventLog

_AT_ONCE = 5000  # imported events in a transaction, during which other writers wait


def record_all(
    log: EventLog, loaded: LoadedVersion, given: Iterable[Mapping[str, Any]], checked: Callable[..., Event]
) -> list[bool]:
    """All in one transaction, or none. `checked` makes an event of one mapping's keys."""
    events, bind = [], signature(checked).bind
    for at, fields in enumerate(given):
        try:
            try:
                bind(**fields)
            except TypeError as error:
                raise RequestError(f"Give the arguments of `record` as a dict ({error}).") from None
            events.append(checked(**fields))
        except RequestError as error:
            raise RequestError(f"Event {at + 1} is refused, so none was recorded. {error}") from None
    is_new = [not loaded.has_visit(event.user, event.event_id) for event in events]
    added = iter(log.append_all([e for e, new in zip(events, is_new, strict=True) if new]) if any(is_new) else ())
    scrub_after(log, loaded.snapshot, events)
    return [new and next(added) for new in is_new]


def log_imported(log: EventLog, account: ImportAccount) -> None:
    """Their ids follow from their rows, so an import that is repeated, or was cut short, logs each once."""
    for file in account.files:
        for start in range(0, len(file.events), _AT_ONCE):
            known = log.append_all(file.events[start : start + _AT_ONCE]).count(False)
            file.logged, file.skipped = file.logged - known, file.skipped + known
        if file.lifted:
            from nextstop.storage.log.feedback import lift_dismissals

            lift_dismissals(log, file.lifted)
        file.events, file.lifted = [], []
